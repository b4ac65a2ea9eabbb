//! Turns one side's events into progress and results.

use crate::state::{Action, Activity, Set};
use lanebench_measure::Event;
use lanebench_model::{CodeSummary, Digest, Request, Run, Runtime, Target, stored::Origin};
use lanebench_report::tables::selftest::{self, Tally};

pub struct Side<'a> {
    pub origin: Origin,
    pub id: &'a str,
    pub code_digest: Option<Digest>,
    pub code: &'a [(String, Target, CodeSummary)],
    pub requests: &'a [Request],
    /// Where this side starts and ends on the progress bar.
    pub share: (f64, f64),
    /// In a self-test, the requests are trials, to be counted rather than kept.
    pub tallies: Option<&'a mut Vec<Tally>>,
    pub finished: usize,
    pub results: Runtime,
}

impl Side<'_> {
    pub fn take(&mut self, machine: &Run, events: Vec<Event>) -> Vec<Action> {
        let (place, name) = match self.origin {
            Origin::Browser => ("In this browser", "This browser"),
            _ => ("Natively", "This machine"),
        };
        let (mut activity, mut has_news) = (None, false);
        for event in events {
            has_news |= !matches!(event, Event::Progress { .. });
            match event {
                Event::Progress { group, fraction } => {
                    let done = (self.finished as f64 + fraction) / self.requests.len() as f64;
                    let fraction = self.share.0 + done * (self.share.1 - self.share.0);
                    activity = Some(Activity { text: format!("{place}: {group}"), fraction });
                }
                Event::Finished { took } => {
                    self.finished += 1;
                    if let Some(tallies) = &mut self.tallies {
                        selftest::count(tallies, std::mem::take(&mut self.results), took);
                    }
                }
                Event::Group(mut group) => {
                    for (variant, target, code) in self.code {
                        let case = group
                            .cases
                            .iter_mut()
                            .find(|it| it.variant == *variant && it.target == Some(*target));
                        case.into_iter().for_each(|case| case.code = Some(code.clone()));
                    }
                    self.results.put(group);
                }
                event => event.apply_to(&mut self.results),
            }
        }
        let results = match &self.tallies {
            Some(tallies) => Some(Action::Tallies(tallies.to_vec())),
            // A run that is stopped before its first result leaves no set.
            None => {
                (has_news && self.results.groups.iter().any(|it| !it.cases.is_empty())).then(|| {
                    let mut run = machine.clone();
                    run.code_digest = self.code_digest;
                    run.settings = self.requests[0].settings.clone();
                    run.partial = self.finished < self.requests.len();
                    run.runtimes = vec![self.results.clone()];
                    let id = format!("{}-{}", self.id, self.origin as u8);
                    Action::Measured(Set {
                        sender: self.id.to_owned(),
                        ..Set::new(id, name.to_owned(), self.origin, run)
                    })
                })
            }
        };
        activity.map(|it| Action::Activity(Some(it))).into_iter().chain(results).collect()
    }
}
