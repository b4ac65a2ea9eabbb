//! Plants known differences, and counts the verdicts that ordinary runs give them.

use crate::{
    Verdict, View, cells,
    document::{Document, Part, Table},
};
use lanebench_measure::order::median;
use lanebench_model::{GroupName, Machine, Request, Run, Runtime, Settings, Size, Time};
use serde::Serialize;

const LOOPS: [&str; 2] = ["selftest-latency", "selftest-throughput"];
/// The differences that the loops come with, in percent.
pub const PLANTED: [f64; 5] = [0.0, 0.5, 1.0, 2.0, 5.0];
const STEPS: Size = Size::Count(6400);

/// The difference that a place should be able to find.
pub fn planted_percent(in_browser: bool, isolated: bool) -> f64 {
    match (in_browser, isolated) {
        (false, _) => 1.0,
        (true, true) => 2.0,
        (true, false) => 5.0,
    }
}

/// The variant that does this many percent more work.
fn planted(percent: f64) -> String {
    format!("plus-{percent}")
}

/// A whole run for each trial: unchanged and planted code in turn, on each loop in turn.
pub fn requests(trials: u32, percent: f64, settings: &Settings) -> Vec<Request> {
    let request = |(trial, percent): (u32, f64)| Request {
        groups: vec![GroupName { experiment: LOOPS[trial as usize % 2].to_owned(), size: STEPS }],
        variants: vec!["original".to_owned(), planted(percent)],
        settings: settings.clone(),
        ..Request::default()
    };
    (0..trials).flat_map(|trial| [(trial, 0.0), (trial, percent)]).map(request).collect()
}

/// The trials of one planted difference on one runtime.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub runtime: String,
    pub planted_percent: f64,
    pub trials: u32,
    /// Unchanged code called faster or slower, or planted code called slower.
    pub called: u32,
    pub unsure: u32,
    pub median_ms: f64,
    pub median_ratio: f64,
    #[serde(skip)]
    seen: Vec<(f64, f64)>,
}

/// Counts one finished trial of [`requests`].
pub fn count(tallies: &mut Vec<Tally>, trial: Runtime, took: Time) {
    let mut runs = [Run::new(Machine::default())];
    runs[0].runtimes.push(trial);
    let (view, trial) = (View::of(&runs, None), &runs[0].runtimes[0]);
    let Some(row) = view.analyses.first().and_then(|analysis| analysis.rows.get(1)) else { return };
    let Some(planted_percent) = PLANTED.into_iter().find(|&it| planted(it) == row.case.variant)
    else {
        return;
    };
    let is_own =
        |tally: &Tally| tally.runtime == trial.name && tally.planted_percent == planted_percent;
    let tally = match tallies.iter().position(is_own) {
        Some(index) => &mut tallies[index],
        None => tallies.push_mut(Tally {
            runtime: trial.name.clone(),
            planted_percent,
            ..Tally::default()
        }),
    };
    tally.trials += 1;
    match row.relative.map_or(Verdict::Unsure, |relative| relative.verdict) {
        Verdict::Slower => tally.called += 1,
        Verdict::Faster if planted_percent == 0.0 => tally.called += 1,
        Verdict::Unsure => tally.unsure += 1,
        _ => {}
    }
    tally.seen.extend(row.relative.map(|relative| (took / Time::millis(1.0), relative.ratio)));
    tally.median_ms = median(tally.seen.iter().map(|&(milliseconds, _)| milliseconds));
    tally.median_ratio = median(tally.seen.iter().map(|&(_, ratio)| ratio));
}

pub fn document(tallies: &[Tally]) -> Document {
    let row = |tally: &Tally| {
        let planted = match tally.planted_percent {
            0.0 => "nothing".to_owned(),
            percent => format!("{percent}% more work"),
        };
        let [trials, called, unsure] = [tally.trials, tally.called, tally.unsure].map(f64::from);
        let (ratio, time) = (format!("{:.4}", tally.median_ratio), Time::millis(tally.median_ms));
        cells![&tally.runtime, planted, trials, called, unsure, ratio, time]
    };
    let header = "Runtime,Planted,#Trials,#Called different,#Unsure,#Median ratio,#Time a verdict";
    let note =
        "With nothing planted, a call is a false alarm. With work planted, only \"slower\" counts.";
    let table = Table::new(header, tallies.iter().map(row));
    Document(vec![Part::Table(table), Part::Notes(vec![note.to_owned()])])
}

pub fn records(tallies: &[Tally]) -> Table {
    let row = |tally: &Tally| {
        let &Tally { planted_percent, median_ms, median_ratio, .. } = tally;
        let [trials, called, unsure] = [tally.trials, tally.called, tally.unsure].map(f64::from);
        cells![&tally.runtime, planted_percent, trials, called, median_ms, unsure, median_ratio]
    };
    let header = "runtime,#planted_percent,#trials,#called,#median_ms,#unsure,#median_ratio";
    Table::new(header, tallies.iter().map(row))
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::{Case, Group, Outcome, Summary};

    #[test]
    fn false_alarms_finds_and_doubts_are_each_counted() {
        let [same, slower, faster, unsure] =
            [[0.999, 1.0, 1.001], [1.02, 1.03, 1.04], [0.9, 0.91, 0.92], [0.5, 1.0, 2.0]];
        let mut tallies = Vec::new();
        for percent in [0.0, 2.0] {
            for ratio in [same, slower, slower, faster, unsure] {
                let summary = Summary {
                    median: Some(Time::nanos(9.0)),
                    ratio: Some(ratio),
                    ratio_against: Some(0),
                    ..Summary::default()
                };
                let cases = ["original".to_owned(), planted(percent)]
                    .map(|name| Case::new(name, Outcome::Summary(summary.clone())));
                let groups = vec![Group { cases: cases.to_vec(), ..Group::default() }];
                count(&mut tallies, Runtime { groups, ..Runtime::default() }, Time::ZERO);
            }
        }
        let counts: Vec<_> = tallies
            .iter()
            .map(|it| (it.planted_percent, it.trials, it.called, it.unsure))
            .collect();
        assert_eq!(counts, [(0.0, 5, 3, 1), (2.0, 5, 2, 1)]);
    }
}
