//! What the figures of a group do not say by themselves.

use super::data_notes::{cautions, details};
use crate::{
    Analysis, Set,
    analysis::{Row, modes::Cause},
    units,
};
use itertools::Itertools;
use lanebench_model::{Digest, Outcome, Runtime, Time};

/// What the figures alone do not say, apart from [`list_variant_failures`].
pub fn notes(analysis: &Analysis) -> Vec<String> {
    let mut notes = [
        list_case_failures(analysis),
        list_absences(analysis),
        cautions(analysis),
        details(analysis),
    ]
    .concat();
    let same_code =
        list_rows(analysis, |index, _| Some(format!("= {}", analysis.same_code_as(index)?)));
    notes.extend(same_code.map(|list| format!("Same code: {list}.")));
    notes.extend(when_busy(analysis));
    let without_baseline =
        analysis.rows.iter().filter(|row| row.timing.is_some() && row.baseline.is_none());
    let names = units::list(without_baseline.map(|row| row.case.to_string()));
    if !names.is_empty() {
        notes.push(format!("No ratio for {names}: the baseline is missing or has no result."));
    }
    let aligned = list_rows(analysis, |_, row| row.relative?.when_aligned.map(units::ratio));
    notes.extend(aligned.map(|list| format!("Ratio on 64-byte aligned data alone: {list}.")));
    let moved = list_rows(analysis, |_, row| {
        let (fastest, slowest) = row.by_layout()?;
        let percent = 100.0 * (slowest / fastest - 1.0);
        Some(format!("from {} to {} ({percent:.0}%)", units::time(fastest), units::time(slowest)))
    });
    notes.extend(moved.map(|list| format!("Where the linker puts the code alone moves {list}.")));
    let modes = analysis.rows.iter().filter(|row| row.by_layout().is_none());
    let modes: Vec<_> = modes.filter_map(|row| Some((row.case, row.modes()?.cause))).collect();
    for (cause, why) in [
        (Cause::DataOffset, "by data offset"),
        (Cause::Time, "between replicates (a slow spell, or the addresses that each one got)"),
        (Cause::Unknown, "for no cause that the samples show"),
    ] {
        let cases = modes.iter().filter(|mode| mode.1 == cause).map(|(case, _)| case);
        let list = match cases.clone().count() {
            0 => continue,
            1..=3 => cases.format(", ").to_string(),
            count => format!("{count} of the {} cases", analysis.rows.len()),
        };
        notes.push(format!("Several modes {why}: {list}."));
    }
    if analysis.rows.iter().flat_map(|row| &row.timing).any(|timing| timing.was_busy) {
        notes.push("The machine was busy for most of these rounds.".to_owned());
    }
    let shortest = analysis.timed().map(|(.., time)| time).reduce(Time::min);
    if let Some(overhead) = analysis.group.overhead.filter(|&it| Some(it * 100.0) > shortest) {
        notes.push(format!(
            "Each time includes the repeat loop and the call, which take {} by themselves.",
            units::time(overhead)
        ));
    }
    notes
}

/// What a † means, if any ratio has one.
pub fn when_busy(analysis: &Analysis) -> Vec<String> {
    let list = list_rows(analysis, |_, row| row.relative?.when_busy.map(units::ratio));
    Vec::from_iter(
        list.map(|list| format!("† Depends on the machine's state. While it was busy: {list}.")),
    )
}

/// Each case for which `describe` has a text, followed by that text.
fn list_rows(
    analysis: &Analysis,
    describe: impl Fn(usize, &Row) -> Option<String>,
) -> Option<String> {
    let rows = analysis.rows.iter().enumerate();
    let list = rows
        .filter_map(|(index, row)| Some(format!("{} {}", row.case, describe(index, row)?)))
        .join(", ");
    (!list.is_empty()).then_some(list)
}

/// Why cases gave no time.
pub fn failures(analysis: &Analysis) -> Vec<String> {
    [list_variant_failures(&[analysis]), list_case_failures(analysis)].concat()
}

/// One note for each of a user's variants that fails anywhere.
pub fn list_variant_failures(analyses: &[&Analysis]) -> Vec<String> {
    let mut notes = Vec::<String>::new();
    for row in analyses.iter().flat_map(|analysis| &analysis.rows) {
        if let Some(note) = row.get_failure_note()
            && !notes.iter().any(|other| other == note)
        {
            notes.push(note.to_owned());
        }
    }
    notes
}

/// The failures that apply to one case only.
fn list_case_failures(analysis: &Analysis) -> Vec<String> {
    let failure = |row: &Row| {
        let case = row.case;
        Some(match (row.get_outcome(), &case.digest) {
            (Outcome::Wrong { difference, .. }, _) if !difference.is_empty() => {
                format!("{case} gave {difference}.")
            }
            (Outcome::Wrong { expected: Some(expected), .. }, Some(it)) => {
                format!("{case} gave {it} and not {expected}.")
            }
            (Outcome::Wrong { .. }, _) => format!("{case} gave a wrong output."),
            (Outcome::Failed(failure), _) => format!("{case}: {}.", failure.reason),
            _ => return None,
        })
    };
    analysis
        .rows
        .iter()
        .filter(|row| row.get_failure_note().is_none())
        .filter_map(failure)
        .collect()
}

/// Why cases have no time, or do not exist.
pub fn faults(analysis: &Analysis) -> Vec<String> {
    [failures(analysis), list_absences(analysis)].concat()
}

/// The absent variants, and whether the usual reference output is absent.
fn list_absences(analysis: &Analysis) -> Vec<String> {
    let (group, mut notes) = (analysis.group, Vec::new());
    if group.own_reference {
        notes.push("This engine changes NaN payloads, so outputs were checked against its own scalar variant.".to_owned());
    }
    for same in group.absent.chunk_by(|a, b| a.reason == b.reason && a.target == b.target) {
        let variants = units::list(same.iter().map(|absent| &absent.variant));
        notes
            .push(format!("Absent on {}: {variants}, because {}.", same[0].target, same[0].reason));
    }
    notes
}

/// A note if the runs' code `digests` differ. A run without a digest is ignored.
pub fn describe_code_versions(digests: impl IntoIterator<Item = Option<Digest>>) -> Option<String> {
    (!digests.into_iter().flatten().all_equal()).then(|| {
        "The code differs between these runs, so a change in time may come from the code."
            .to_owned()
    })
}

/// What ran where: a line for the machine, and one for each runtime.
pub fn environment(set: &Set) -> Vec<String> {
    let joined = |parts: &[&str]| parts.iter().copied().filter(|part| !part.is_empty()).join("; ");
    let runtime = |runtime: &Runtime| {
        let targets: Vec<_> = runtime.targets.iter().map(|target| target.name()).collect();
        let clock = runtime.clock_step.map(|step| format!("clock step {}", units::time(step)));
        let [core, clock] = [&runtime.core, &clock].map(|it| it.as_deref().unwrap_or_default());
        let details = joined(&[&runtime.compiler, &targets.join(", "), core, clock]);
        (!details.is_empty()).then(|| format!("{}: {details}", runtime.name))
    };
    let (run, name) = (set.run, set.shown_name());
    let name = if name == run.machine.cpu { "" } else { &name };
    let state = if run.partial { "cut short, so not complete" } else { "" };
    let machine = joined(&[name, &run.machine.to_string(), &run.source, &run.recorded, state]);
    [machine].into_iter().chain(run.runtimes.iter().filter_map(runtime)).collect()
}
