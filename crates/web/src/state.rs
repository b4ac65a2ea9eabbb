//! The result sets, and whatever else outlives a view.

use lanebench_model::{Group, Run, stored::Origin};
use lanebench_report::{analysis::list_code_versions, tables::selftest::Tally};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, rc::Rc};
use yew::Reducible;

#[derive(Clone, Debug)]
pub struct Set {
    pub id: String,
    pub name: String,
    pub origin: Origin,
    pub hidden: bool,
    /// The same for all the sets of one link, or of one click. Empty for any other.
    pub sender: String,
    pub run: Rc<Run>,
}

/// A run is compared by identity, as comparing 20 of them whole would take longer than drawing.
impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.name, self.hidden, &self.sender)
            == (&other.id, &other.name, other.hidden, &other.sender)
            && Rc::ptr_eq(&self.run, &other.run)
    }
}

impl Set {
    pub fn new(id: String, name: String, origin: Origin, run: Run) -> Self {
        Self { id, name, origin, hidden: false, sender: String::new(), run: Rc::new(run) }
    }

    pub fn has(&self, experiment: &str) -> bool {
        self.run.groups().any(|group| group.experiment == experiment && !group.cases.is_empty())
    }

    /// Its own sender's link counts for more than that of someone who passed it on.
    pub fn heads_its_link(&self) -> bool {
        !self.sender.is_empty() && self.id.ends_with(&self.sender)
    }

    pub fn for_view(&self) -> lanebench_report::Set<'_> {
        lanebench_report::Set { name: self.name.clone(), run: &self.run }
    }

    /// A link carries all that was on its sender's screen, and that may be what the site ships.
    pub fn is_copy_of(&self, shipped: &Self) -> bool {
        let (own, theirs) = (&self.run, &shipped.run);
        let is_same = if own.recorded.is_empty() {
            self.name == shipped.name
        } else {
            own.recorded == theirs.recorded
        };
        !self.origin.is_shipped() && is_same && own.machine == theirs.machine
    }
}

/// The sets of each `code_digest`, in the order of the version numbers.
pub fn split_by_code<'a>(sets: &[&'a Set]) -> Vec<Vec<&'a Set>> {
    let select_sets =
        |digest| sets.iter().copied().filter(|set| set.run.code_digest == digest).collect();
    list_code_versions(sets.iter().map(|set| &*set.run).collect())
        .into_iter()
        .map(select_sets)
        .collect()
}

/// Whether the reader's newest browser run or native run is partial. `sets` are newest first.
pub fn is_last_run_partial(sets: &[&Set]) -> bool {
    [Origin::Browser, Origin::Companion].into_iter().any(|origin| {
        sets.iter().find(|set| set.origin == origin).is_some_and(|set| set.run.partial)
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub text: String,
    pub fraction: f64,
}

/// What a notice is about, so that it can go when that is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Run,
    Import,
    Storage,
    Room,
    Build,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub cause: Cause,
    pub text: String,
}

/// Where the reader stands on a lesson's question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub choice: Option<usize>,
    /// The result has been on show.
    pub is_final: bool,
    /// A room's number for the last time that it cleared the lesson.
    pub round: u32,
    /// Sets with ids before this one are from before that.
    pub since: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Oldest first.
    pub sets: Vec<Set>,
    pub activity: Option<Activity>,
    pub notices: Vec<Notice>,
    /// By lesson.
    pub answers: Rc<BTreeMap<String, Answer>>,
    pub tallies: Vec<Tally>,
}

pub enum Action {
    /// Replaces any set with the same id, but keeps what the reader did to it.
    Add(Vec<Set>),
    /// A set that is being measured. Once it is complete, earlier sets of the same origin and code that it covers are hidden, and so kept.
    Measured(Set),
    /// A set as another tab has left it.
    Mirror(Set),
    Rename(String, String),
    Hide(String, bool),
    Remove(String),
    Activity(Option<Activity>),
    Notify(Notice),
    Withdraw(Cause),
    Dismiss(usize),
    Answers(Rc<BTreeMap<String, Answer>>),
    Tallies(Vec<Tally>),
}

impl State {
    pub fn visible(&self) -> impl DoubleEndedIterator<Item = &Set> {
        self.sets.iter().filter(|set| !set.hidden)
    }

    /// The visible sets that hold an experiment, or any: the reader's own first, the shipped last.
    pub fn showing(&self, experiment: Option<&str>) -> Vec<&Set> {
        use Origin::*;
        let wanted = || self.visible().rev().filter(|set| experiment.is_none_or(|it| set.has(it)));
        let is_copied = |set: &Set| {
            experiment.is_some() && set.origin.is_shipped() && wanted().any(|it| it.is_copy_of(set))
        };
        let of = |origin| wanted().filter(move |set| set.origin == origin && !is_copied(set));
        [Browser, Companion, File, Link, Served, Recorded, Published]
            .into_iter()
            .flat_map(of)
            .collect()
    }

    fn set(&mut self, id: &str) -> Option<&mut Set> {
        self.sets.iter_mut().find(|set| set.id == id)
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::Add(sets) => {
                for new in sets {
                    match self.set(&new.id) {
                        Some(old) => {
                            if new.heads_its_link() {
                                old.sender = new.sender;
                            }
                            old.run = new.run;
                        }
                        None => self.sets.push(new),
                    }
                }
            }
            Action::Measured(set) => self.measured(set),
            Action::Mirror(new) => match self.set(&new.id) {
                Some(old) => *old = new,
                None => self.sets.push(new),
            },
            Action::Rename(id, name) => {
                if let Some(set) = self.set(&id).filter(|_| !name.trim().is_empty()) {
                    set.name = name.trim().to_owned();
                }
            }
            Action::Hide(id, hidden) => {
                if let Some(set) = self.set(&id) {
                    set.hidden = hidden;
                }
            }
            Action::Remove(id) => self.sets.retain(|set| set.id != id),
            Action::Activity(activity) => self.activity = activity,
            Action::Notify(notice) => {
                if !self.notices.contains(&notice) {
                    self.notices.push(notice);
                }
            }
            Action::Withdraw(cause) => self.notices.retain(|it| it.cause != cause),
            Action::Dismiss(index) => {
                if index < self.notices.len() {
                    self.notices.remove(index);
                }
            }
            Action::Answers(answers) => self.answers = answers,
            Action::Tallies(tallies) => self.tallies = tallies,
        }
    }

    fn measured(&mut self, mut new: Set) {
        let is_covered = |old: &Group| {
            new.run.groups().any(|own| {
                (&own.experiment, &own.size) == (&old.experiment, &old.size)
                    && old
                        .cases
                        .iter()
                        .all(|case| own.cases.iter().any(|it| it.variant == case.variant))
            })
        };
        for old in self.sets.iter_mut().filter(|old| old.origin == new.origin && old.id != new.id) {
            old.hidden |= !new.run.partial
                && old.run.code_digest == new.run.code_digest
                && old.run.groups().all(is_covered);
        }
        // Both sides of a click get its number.
        let is_earlier = |old: &&Set| old.origin.is_own() && old.sender != new.sender;
        let earlier: Vec<_> = self.sets.iter().filter(is_earlier).collect();
        let clicks = earlier.chunk_by(|a, b| a.sender == b.sender).count();
        let names = (clicks + 1..)
            .map(|it| if it == 1 { new.name.clone() } else { format!("{}, run {it}", new.name) });
        new.name =
            { names }.find(|name| earlier.iter().all(|old| old.name != *name)).unwrap_or_default();
        self.apply(Action::Add(vec![new]));
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Self::clone(&self);
        state.apply(action);
        Rc::new(state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::{Case, Machine, Outcome, Runtime};

    fn measure(state: &mut State, id: &str, origin: Origin, sizes: &[u64]) {
        let group = |&size: &u64| Group {
            cases: vec![Case::new("a", Outcome::Checked)],
            ..Group::new("sum", lanebench_model::Size::Count(size))
        };
        let mut run = Run::new(Machine::default());
        run.recorded = "2027-01-01T00:00:00Z".into();
        run.runtimes
            .push(Runtime { groups: sizes.iter().map(group).collect(), ..Runtime::default() });
        state.apply(Action::Measured(Set {
            sender: id.into(),
            ..Set::new(id.into(), "Mine".into(), origin, run)
        }));
    }

    #[test]
    fn a_shipped_set_that_comes_back_in_a_link_is_shown_once() {
        let mut state = State::default();
        measure(&mut state, "shipped", Origin::Recorded, &[1]);
        measure(&mut state, "linked", Origin::Link, &[1]);
        assert_eq!(
            state.showing(Some("sum")).iter().map(|set| &set.id).collect::<Vec<_>>(),
            ["linked"]
        );
    }

    #[test]
    fn a_new_run_hides_only_the_earlier_ones_that_it_covers() {
        let mut state = State::default();
        measure(&mut state, "wide", Origin::Browser, &[1, 2, 3]);
        measure(&mut state, "narrow", Origin::Browser, &[1]);
        measure(&mut state, "native", Origin::Companion, &[1]);
        measure(&mut state, "new", Origin::Browser, &[1, 2]);
        let hidden: Vec<_> = state.sets.iter().map(|set| (set.id.as_str(), set.hidden)).collect();
        assert_eq!(hidden, [("wide", false), ("narrow", true), ("native", false), ("new", false)]);
        assert_eq!(state.sets[3].name, "Mine, run 4");
    }

    #[test]
    fn a_repeat_that_is_stopped_hides_nothing() {
        let mut state = State::default();
        measure(&mut state, "whole", Origin::Browser, &[1]);
        let mut run = Run::clone(&state.sets[0].run);
        run.partial = true;
        state.apply(Action::Measured(Set::new("cut".into(), "cut".into(), Origin::Browser, run)));
        assert_eq!(state.visible().count(), 2);
    }

    #[test]
    fn dismissing_a_notice_that_has_gone_does_nothing() {
        let notices = ["a", "b"].map(|text| Notice { cause: Cause::Run, text: text.into() }).into();
        let mut state = State { notices, ..State::default() };
        for index in [1, 0, 1] {
            state.apply(Action::Dismiss(index));
        }
        assert!(state.notices.is_empty());
    }

    #[test]
    fn a_set_that_was_passed_on_belongs_to_its_own_sender_in_either_order() {
        let set = |sender: &str| Set {
            sender: sender.into(),
            ..Set::new("1-a".into(), String::new(), Origin::Link, Run::new(Machine::default()))
        };
        for order in [["a", "b"], ["b", "a"]] {
            let mut state = State::default();
            order.into_iter().for_each(|sender| state.apply(Action::Add(vec![set(sender)])));
            assert_eq!(state.sets[0].sender, "a");
        }
    }

    #[test]
    fn links_of_different_code_are_split_into_versions() {
        let sets = [("first", "a"), ("second", "b"), ("third", "a")].map(|(id, digest)| {
            let run = Run::new(Machine::default()).of_code(lanebench_model::Digest::of(digest));
            Set::new(id.into(), String::new(), Origin::Link, run)
        });
        assert_eq!(split_by_code(&sets.each_ref()), [vec![&sets[0], &sets[2]], vec![&sets[1]]]);
    }

    #[test]
    fn versions_are_ordered_by_recorded_time() {
        let sets = ["2027-01-02", "2027-01-01"].map(|date| {
            let mut run = Run::new(Machine::default()).of_code(lanebench_model::Digest::of(date));
            run.recorded = date.into();
            Set::new(date.into(), String::new(), Origin::Link, run)
        });
        assert_eq!(split_by_code(&sets.each_ref()), [[&sets[1]], [&sets[0]]]);
    }

    #[test]
    fn only_the_newest_own_run_of_each_origin_counts_as_interrupted() {
        let [complete, browser, native, linked] = [
            (Origin::Browser, false),
            (Origin::Browser, true),
            (Origin::Companion, true),
            (Origin::Link, true),
        ]
        .map(|(origin, partial)| {
            let mut run = Run::new(Machine::default());
            run.partial = partial;
            Set::new(String::new(), String::new(), origin, run)
        });
        assert!(is_last_run_partial(&[&browser, &complete]));
        assert!(is_last_run_partial(&[&complete, &native]));
        assert!(!is_last_run_partial(&[&complete, &browser, &linked]));
    }

    #[test]
    fn adding_a_set_again_keeps_its_name() {
        let mut state = State::default();
        let set =
            || Set::new("a".into(), "first".into(), Origin::Link, Run::new(Machine::default()));
        for action in [
            Action::Add(vec![set()]),
            Action::Rename("a".into(), " mine ".into()),
            Action::Add(vec![set()]),
        ] {
            state.apply(action);
        }
        assert_eq!(state.sets.iter().map(|set| &set.name).collect::<Vec<_>>(), ["mine"]);
    }
}
