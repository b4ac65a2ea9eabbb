use crate::{
    app::App,
    state::{Answer, Set},
};
use lanebench_model::{Runtime, Size};
use lanebench_report::{
    View,
    analysis::lesson::{Found, find},
};
use lanebench_site::catalogue::{Experiment, Lesson};

/// A lesson at one of its experiments, with the results that bear on it.
pub struct Question<'a> {
    pub app: &'a App,
    pub lesson: &'a Lesson,
    pub experiment: &'a Experiment,
    pub answer: Answer,
    /// Without the reader's own that say nothing of it, or that a room has cleared.
    pub sets: Vec<&'a Set>,
    /// The reader's last run of it.
    pub was_cut_short: bool,
    /// The reader typed sizes, so their last run is the one to show, whatever its size.
    pub has_own_sizes: bool,
}

impl<'a> Question<'a> {
    pub fn new(app: &'a App, lesson: &'a Lesson, experiment: &'a Experiment) -> Self {
        let answer = app.state.answers.get(&lesson.id).cloned().unwrap_or_default();
        let sizes = lesson
            .findings
            .first()
            .into_iter()
            .flat_map(|it| it.size.into_iter().chain(it.fast_size));
        let bears_on_it = |set: &Set| {
            let groups = || set.run.groups().filter(|it| it.experiment == experiment.name);
            let has_variant =
                |variant| groups().flat_map(|it| &it.cases).any(|it| it.variant == variant);
            let has_size = |size: Size| groups().any(|it| it.size == size && !it.cases.is_empty());
            lesson.contrast().into_iter().flatten().all(has_variant)
                && (!set.run.partial || sizes.clone().all(has_size))
        };
        let mut sets = app.sets_of(&experiment.name);
        sets.retain(|set| !set.origin.is_own() || set.id > answer.since);
        let was_cut_short = sets.first().is_some_and(|it| it.origin.is_own() && it.run.partial)
            && !app.is_running();
        sets.retain(|set| !set.origin.is_own() || bears_on_it(set));
        let has_own_sizes = app.route.get("sizes").is_some();
        Self { app, lesson, experiment, answer, sets, was_cut_short, has_own_sizes }
    }

    /// Shipped results would give the answer away, so they wait until the reader has some or asks.
    pub fn is_revealed(&self) -> bool {
        self.app.route.get("reveal").is_some()
            || self.sets.iter().any(|set| !set.origin.is_shipped())
    }

    pub fn view(&self) -> View<'a> {
        self.app.analyse_for_chart(&self.sets, &self.experiment.name)
    }

    /// What a browser and what native code say to it. Each is from the first set that has the
    /// question's size and was not cut short, if there is one of the first set's origin.
    pub fn found<'b>(&self, view: &'b View<'a>) -> Vec<Found<'a, 'b>> {
        let best = |is_kind: fn(&Runtime) -> bool| {
            let runtimes = view.runtimes().filter(|own| is_kind(own[0].runtime));
            runtimes.filter_map(|own| find(self.lesson.findings.first()?, own)).min_by_key(
                |found| {
                    let set = self.set_of(found);
                    (set.origin, !found.is_as_asked && !self.has_own_sizes, set.run.partial)
                },
            )
        };
        [Runtime::is_browser, Runtime::is_native].into_iter().filter_map(best).collect()
    }

    pub fn set_of(&self, found: &Found) -> &'a Set {
        self.sets[found.analysis().set]
    }
}
