//! The order in which the pages are stepped through.

use super::context::App;
use crate::route::{Page, Route};

/// The steps of `docs/classroom.md`.
const GUIDE: &str = "sum float-sum branches cache-size histogram editor";
pub const EDITOR: &str = "editor";

pub fn step_name(page: &Page) -> &str {
    match page {
        Page::Lesson(id) => id,
        Page::Editor => EDITOR,
        _ => "",
    }
}

impl App {
    /// All that a plan can hold.
    pub fn possible_steps(&self) -> impl Iterator<Item = Page> {
        self.catalogue.lessons.iter().map(|it| Page::Lesson(it.id.clone())).chain([Page::Editor])
    }

    /// A presenter's plan, which is in the address. A reader has every lesson.
    pub fn steps(&self) -> Vec<Page> {
        if !self.is_presenting() {
            return self.possible_steps().collect();
        }
        let mut steps = Vec::new();
        for name in self.route.get("plan").unwrap_or(GUIDE).split([' ', ',']) {
            steps.extend(
                self.possible_steps()
                    .find(|it| step_name(it) == name)
                    .filter(|it| !steps.contains(it)),
            );
        }
        steps
    }

    pub fn with_steps(&self, steps: &[Page]) -> Route {
        let plan = steps.iter().map(step_name).collect::<Vec<_>>().join(" ");
        // An empty setting would mean the guide's.
        self.route.with(
            "plan",
            match &*plan {
                GUIDE => "",
                "" => "none",
                _ => &plan,
            },
        )
    }

    /// The step before or after this one. The first screen is before the first, and for a reader
    /// also after the last. A presenter stays there, or the class would be taken out of it.
    pub fn neighbour(&self, step: isize) -> Page {
        let steps = if self.catalogue.is_exercise { Vec::new() } else { self.steps() };
        let here = steps.iter().position(|it| *it == self.route.page);
        let there = here.map_or((step > 0).then_some(0), |here| here.checked_add_signed(step));
        if self.is_presenting() && here.is_some() && there == Some(steps.len()) {
            return self.route.page.clone();
        }
        there.and_then(|there| steps.get(there)).cloned().unwrap_or_default()
    }
}
