//! Where among the lessons the reader is.

use super::context::App;
use crate::route::Page;
use lanebench_site::catalogue::{Experiment, Lesson};

impl App {
    pub fn shown_lesson(&self) -> Option<&Lesson> {
        match &self.route.page {
            Page::Lesson(id) => self.catalogue.lesson(id),
            Page::Home if self.catalogue.is_exercise => self.catalogue.lessons.first(),
            _ => None,
        }
    }

    pub fn shown_experiment(&self) -> Option<&Experiment> {
        let lesson = self.shown_lesson()?;
        let own = || self.catalogue.experiments_of(lesson);
        own()
            .find(|experiment| Some(experiment.name.as_str()) == self.route.get("e"))
            .or(own().next())
    }
}
