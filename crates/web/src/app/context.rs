use crate::{
    browser::{self, FetchError},
    route::Route,
    running::Runner,
    state::{Action, Cause, Notice, Set, State},
};
use gloo_events::EventListener;
use lanebench_model::{Author, RuntimeKind};
use lanebench_report::View;
use lanebench_site::catalogue::Catalogue;
use std::rc::Rc;
use wasm_bindgen::JsValue;
use yew::prelude::*;

/// More sets than this make a chart that nobody can read. The Devices tab is for those.
pub const MAX_CHARTED_SETS: usize = 24;

#[derive(Clone)]
pub struct App {
    pub state: UseReducerHandle<State>,
    pub route: UseStateHandle<Route>,
    pub catalogue: Rc<Catalogue>,
    pub runner: Rc<Runner>,
    /// The width to lay a chart out for.
    pub chart_width: f64,
}

/// An old handle reads the newest state, so comparing two would hide every change from a component.
impl PartialEq for App {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub app: App,
}

impl App {
    /// Goes to a route, so that Back returns to this one.
    pub fn go(&self, route: &Route) {
        let _ = browser::window().location().set_hash(&route.to_string());
    }

    /// Changes the address without a step in the history.
    pub fn replace(&self, route: Route) {
        let _ = browser::window().history().and_then(|history| {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&route.to_string()))
        });
        self.route.set(route);
    }

    /// A callback that has the app.
    pub fn on<E: 'static>(&self, handle: impl Fn(&Self, E) + 'static) -> Callback<E> {
        let app = self.clone();
        Callback::from(move |event| handle(&app, event))
    }

    /// A callback that puts a value in the address.
    pub fn setter(&self, name: &'static str) -> Callback<String> {
        self.on(move |app, value: String| app.go(&app.route.with(name, &value)))
    }

    pub fn notify(&self, cause: Cause, text: impl Into<String>) {
        self.state.dispatch(Action::Notify(Notice { cause, text: text.into() }));
    }

    /// Runs `request` in the background. If it fails, a notice gives `context` and the error.
    pub fn spawn_request(
        &self,
        (cause, context): (Cause, &'static str),
        request: impl AsyncFnOnce(&Self) -> Result<(), FetchError> + 'static,
    ) {
        let app = self.clone();
        wasm_bindgen_futures::spawn_local(async move {
            if let Err(error) = request(&app).await {
                app.notify(cause, format!("{context}: {error}."));
            }
        });
    }

    pub fn withdraw(&self, cause: Cause) {
        if self.state.notices.iter().any(|it| it.cause == cause) {
            self.state.dispatch(Action::Withdraw(cause));
        }
    }

    /// For what is checked again and again. Only a change from `last` is told, so a notice that
    /// was dismissed stays away.
    pub fn report(&self, cause: Cause, last: &mut Option<String>, problem: Option<String>) {
        if *last != problem {
            self.withdraw(cause);
            problem.iter().for_each(|text| self.notify(cause, text));
            *last = problem;
        }
    }

    /// Whether a set's times are from the code that this site holds, and not from the editor's or
    /// from another version of a user's file.
    pub fn has_code_of(&self, set: &Set) -> bool {
        let is_users = set
            .run
            .runtimes
            .iter()
            .any(|it| it.author == Author::User && it.kind != RuntimeKind::Imported);
        set.run.code_digest == self.catalogue.code_digest
            && (self.catalogue.is_exercise || !is_users)
    }

    /// The visible sets with this site's own code for an experiment.
    pub fn sets_of(&self, experiment: &str) -> Vec<&Set> {
        let mut sets = self.state.showing(Some(experiment));
        sets.retain(|set| self.has_code_of(set));
        sets
    }

    pub fn is_running(&self) -> bool {
        self.state.activity.is_some()
    }

    pub fn is_presenting(&self) -> bool {
        self.route.get("present").is_some()
    }

    /// Sets as the address asks for them. What is drawn and what is exported both come from here.
    pub fn analyse<'a>(&self, sets: &[&'a Set], experiment: Option<&str>) -> View<'a> {
        let baseline = self.route.get("base").and_then(|name| name.parse().ok());
        View::new(sets.iter().map(|set| set.for_view()).collect(), baseline, experiment)
    }

    /// Only as many of `sets` as a chart draws.
    pub fn analyse_for_chart<'a>(&self, sets: &[&'a Set], experiment: &str) -> View<'a> {
        self.analyse(&sets[..sets.len().min(MAX_CHARTED_SETS)], Some(experiment))
    }
}

fn current_route() -> Route {
    Route::parse(&browser::window().location().hash().unwrap_or_default())
}

fn window_width() -> f64 {
    browser::document().document_element().map_or(800, |root| root.client_width()).into()
}

#[hook]
pub fn use_app(catalogue: &Rc<Catalogue>, initial: fn() -> State) -> App {
    let state = use_reducer(initial);
    let route = use_state_eq(current_route);
    let width = use_state_eq(window_width);
    let runner = use_memo((), |()| {
        Runner::new(state.dispatcher(), Rc::clone(catalogue), browser::services().companion)
    });
    let (set_route, set_width) = (route.setter(), width.setter());
    use_effect_with((), |()| {
        let listeners = [
            EventListener::new(&browser::window(), "hashchange", move |_| {
                set_route.set(current_route());
            }),
            EventListener::new(&browser::window(), "resize", move |_| {
                set_width.set(window_width());
            }),
        ];
        move || drop(listeners)
    });
    // A presenter's chart is laid out small and shown large.
    let chart_width = (*width - if *width < 600.0 { 52.0 } else { 96.0 }).clamp(280.0, 864.0);
    App { state, route, catalogue: Rc::clone(catalogue), runner: Rc::clone(&runner), chart_width }
}
