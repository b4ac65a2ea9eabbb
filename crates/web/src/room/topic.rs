use crate::{
    app::{App, EDITOR},
    route::{Page, Route},
};
use lanebench_site::room::Topic;

pub fn topic(app: &App) -> Topic {
    if app.route.page == Page::Editor {
        return Topic { lesson: EDITOR.to_owned(), experiment: String::new() };
    }
    let experiment = app.shown_experiment();
    experiment
        .map(|it| Topic { lesson: it.lesson.clone(), experiment: it.name.clone() })
        .unwrap_or_default()
}

pub fn route_of(app: &App, topic: &Topic) -> Route {
    match app.catalogue.lesson(&topic.lesson) {
        Some(lesson) if !app.catalogue.is_exercise => {
            app.route.to(Page::Lesson(lesson.id.clone())).with("e", &topic.experiment)
        }
        _ if topic.lesson == EDITOR => app.route.to(Page::Editor),
        _ => app.route.to(Page::Home),
    }
}
