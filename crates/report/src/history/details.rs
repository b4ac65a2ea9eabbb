//! One concern in full: its cases, the runs to suspect, and how to reproduce it.

use super::{
    History, Point, Series, Step,
    concerns::{Affected, Change, Concern, Trouble},
    text_charts::histogram,
};
use crate::{
    cells,
    document::{Part, Table},
    units,
};
use lanebench_model::{Author, RuntimeKind};

pub(super) const NOT_YET: &str = ", but has not yet lasted";

impl Concern<'_> {
    pub fn title(&self) -> String {
        match &self.cases[..] {
            [only] => only.series.title(),
            several => {
                let key = &several[0].series.key;
                format!("{} {}, in {} cases", key.experiment, key.variant, several.len())
            }
        }
    }
}

impl History {
    /// Such as "20% slower from c7".
    pub(super) fn in_words(&self, concern: &Concern) -> String {
        let Affected { series, change, .. } = concern.cases[0];
        let first_with_it = concern.cases.iter().map(|case| match case.change {
            Change::Broken(broken) => broken.since,
            Change::Slower(step) => case.series.points[step.after.start].run,
        });
        let from = self.run_label(first_with_it.min().unwrap_or(0));
        match change {
            Change::Broken(broken) if series.last_run as usize + 1 < self.entries.len() => {
                let (fault, last) = (broken.fault.name(), self.run_label(series.last_run));
                format!("{fault} from {from}, and not run since {last}")
            }
            Change::Broken(broken) => format!("{} from {from}", broken.fault.name()),
            Change::Slower(step) => format!(
                "{}{} from {from}{}",
                if concern.cases.len() > 1 { "up to " } else { "" },
                units::difference(step.new / step.old),
                if concern.trouble == Trouble::Recent { NOT_YET } else { "" },
            ),
        }
    }

    /// The histogram and the command are the worst case's.
    pub(super) fn details(&self, concern: &Concern) -> Vec<Part> {
        let mut parts = vec![
            Part::Heading(format!("{}: {}", concern.title(), self.in_words(concern))),
            Part::Table(self.cases(concern)),
        ];
        let Affected { series, change, .. } = concern.cases[0];
        let Change::Slower(step) = change else {
            parts.extend(self.command(series).map(Part::Code));
            return parts;
        };
        let (before, after) =
            (&series.points[step.before.clone()], &series.points[step.after.clone()]);
        let mut notes = self.changes(&before[before.len() - 1], &after[0]);
        if concern.cases.len() > 1 {
            notes.insert(0, format!("The rest is of the worst case, {}.", series.title()));
        }
        parts.extend((!notes.is_empty()).then_some(Part::Notes(notes)));
        parts.push(Part::Code(histogram(before, after)));
        parts.extend(self.command(series).map(|command| {
            Part::Code(format!("{command} -o old.json  # built before the suspects\n{command} -o new.json  # built after them\nlanebench compare old.json new.json"))
        }));
        parts
    }

    fn cases(&self, concern: &Concern) -> Table {
        let row = |Affected { series, change, suspects }: &Affected| {
            let figures = match *change {
                Change::Broken(broken) => cells!["", broken.fault.name(), "", ""],
                Change::Slower(&Step { old, new, .. }) => {
                    cells![old, new, units::ratio(new / old), percent(series.shape.noise)]
                }
            };
            let after =
                suspects.start.checked_sub(1).map(|run| format!("after {}, ", self.run_label(run)));
            let suspects =
                format!("{}up to {}", after.unwrap_or_default(), self.run_label(suspects.end - 1));
            let case = (concern.cases.len() > 1).then(|| series.title());
            [cells![case], figures, cells![suspects]].concat()
        };
        let header = "Case,#Baseline,#Test,#Ratio,#Noise,Suspect";
        Table::new(header, concern.cases.iter().map(row)).without_empty_columns()
    }

    /// Only for names that lanebench itself gives, so that nothing from a file reaches a shell.
    fn command(&self, series: &Series) -> Option<String> {
        let super::Key { experiment, size, variant, target, runtime } = &series.key;
        let is_plain = |name: &&str| {
            name.starts_with(|letter: char| letter.is_ascii_alphanumeric())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
        };
        let mut runtimes = self.entries[series.last_run as usize].runtimes.iter();
        let own =
            runtimes.find(|it| it.name.starts_with(runtime) && it.author == Author::BuiltIn)?;
        let browser = match own.kind {
            RuntimeKind::Browser(engine) => {
                format!(" --browser {}", engine?.name().to_ascii_lowercase())
            }
            _ => String::new(),
        };
        [experiment.as_str(), size, variant, target].iter().all(is_plain).then(|| {
            format!("lanebench run {experiment} --size {size} --variant {variant} --target {target}{browser}")
        })
    }

    /// What else changed at the step.
    fn changes(&self, good: &Point, bad: &Point) -> Vec<String> {
        let facts = |point: &Point| {
            let entry = &self.entries[point.run as usize];
            let runtime = &entry.runtimes[usize::from(point.runtime)];
            [
                ("CPU", &entry.machine.cpu),
                ("OS", &entry.machine.os),
                ("runtime", &runtime.name),
                ("compiler", &runtime.compiler),
            ]
        };
        let changed = facts(good).into_iter().zip(facts(bad)).filter(|(old, new)| old != new);
        let mut changes: Vec<_> = changed
            .map(|((what, old), (_, new))| {
                format!("The {what} changed there, from {old} to {new}.")
            })
            .collect();
        let code = match (good.code, bad.code) {
            ((None, ..), _) | (_, (None, ..)) => None,
            ((old, _, was), (new, _, is)) if old != new => {
                let [was, is] = [was, is].map(|it| &self.tags[usize::from(it)]);
                changes.extend(
                    crate::why::change_of_tags(was, is).map(|it| format!("Its hot loop {it}.")),
                );
                Some("The case's code, or code that it calls, changed there.")
            }
            ((_, true, _), (_, true, _)) => Some("The case's code did not change there."),
            _ => Some("The case reaches code that cannot be traced, which may have changed there."),
        };
        changes.extend(code.map(String::from));
        changes
    }
}

pub(super) fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}
