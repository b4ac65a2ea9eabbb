//! The address holds the view and all its settings, so reloading, sharing and Back restore them.

use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Page {
    #[default]
    Home,
    Lesson(String),
    Results,
    Editor,
    Selftest,
    Unknown(String),
}

/// The pages of the header, with their titles.
pub const TITLED_PAGES: [(Page, &str); 3] =
    [(Page::Results, "Results"), (Page::Editor, "Write your own"), (Page::Selftest, "Self-test")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub page: Page,
    /// In the order of their names.
    settings: Vec<(String, String)>,
}

/// Settings that go along from view to view.
const LASTING: [&str; 3] = ["present", "plan", "room"];
/// Settings that are content rather than a way of looking at it.
const CONTENT: [&str; 5] = ["r", "code", "loops", "draft", "key"];

/// No view has nearly so many, and each one read costs a copy of the others.
const MOST_SETTINGS: usize = 64;

impl Route {
    pub fn parse(fragment: &str) -> Self {
        let fragment = fragment.trim_start_matches(['#', '/']);
        let (path, query) = fragment.split_once('?').unwrap_or((fragment, ""));
        let page = match (path.trim_end_matches('/'), path.strip_prefix("lesson/")) {
            (_, Some(id)) => Page::Lesson(id.trim_end_matches('/').to_owned()),
            ("", _) => Page::Home,
            ("results", _) => Page::Results,
            ("editor", _) => Page::Editor,
            ("selftest", _) => Page::Selftest,
            _ => Page::Unknown(path.to_owned()),
        };
        let route = Self { page, settings: Vec::new() };
        form_urlencoded::parse(query.as_bytes())
            .take(MOST_SETTINGS)
            .fold(route, |route, (name, value)| route.with(&name, &value))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|it| it.0 == name).map(|it| &*it.1)
    }

    /// An empty value removes the setting.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut route = self.clone();
        route.settings.retain(|it| it.0 != name);
        if !value.is_empty() {
            let place = route.settings.partition_point(|it| *it.0 < *name);
            route.settings.insert(place, (name.to_owned(), value.to_owned()));
        }
        route
    }

    pub fn to(&self, page: Page) -> Self {
        let route = Self { page, settings: Vec::new() };
        LASTING
            .iter()
            .fold(route, |route, name| route.with(name, self.get(name).unwrap_or_default()))
    }

    /// The view as someone else should get it: without results, code, a secret, or the way it is presented.
    pub fn bare(&self) -> Self {
        LASTING.iter().chain(&CONTENT).fold(self.clone(), |route, name| route.with(name, ""))
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.page {
            Page::Home => write!(f, "#/"),
            Page::Lesson(id) => write!(f, "#/lesson/{id}"),
            Page::Results => write!(f, "#/results"),
            Page::Editor => write!(f, "#/editor"),
            Page::Selftest => write!(f, "#/selftest"),
            Page::Unknown(path) => write!(f, "#/{path}"),
        }?;
        // Results go last, so that a link that is cut off still has its view.
        let (results, others): (Vec<_>, Vec<_>) =
            self.settings.iter().partition(|(name, _)| name == "r");
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(others)
            .extend_pairs(results)
            .finish();
        if query.is_empty() { Ok(()) } else { write!(f, "?{query}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn presenting_goes_along_to_the_next_view_but_not_into_a_shared_link() {
        let route = Route::parse("#/lesson/map?present=1&size=10&key=k&r=1.abc");
        assert_eq!(route.to(Page::Results).to_string(), "#/results?present=1");
        assert_eq!(route.bare().to_string(), "#/lesson/map?size=10");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_setting_survives_the_address(id in "[a-z-]{1,9}", name in "[a-z]{1,5}", value in ".{0,20}") {
            let route = Route::default().to(Page::Lesson(id)).with(&name, &value);
            prop_assert_eq!(Route::parse(&route.to_string()), route);
        }

        #[test]
        fn any_fragment_settles_on_one_route(fragment in "[#/?&=%a-z0-9é]{0,24}") {
            let route = Route::parse(&fragment);
            prop_assert_eq!(Route::parse(&route.to_string()), route);
        }
    }
}
