//! How often the intervals of one run hold what the same code gives in other runs.

use crate::{
    Verdict, View,
    analysis::Relative,
    cells,
    document::{Document, Part, Table},
};
use lanebench_measure::order::median;
use serde::Serialize;
use std::collections::BTreeMap;

/// With fewer, the others' median is too rough to hold an interval to.
pub const MIN_RUNS: usize = 3;

#[derive(Debug, PartialEq, Serialize)]
pub struct Coverage {
    pub runtime: String,
    pub intervals: usize,
    /// Those that hold the median of the same ratio in the other runs.
    pub held: usize,
    pub median_width_percent: f64,
    /// Cases called faster in one run and slower in another.
    pub contradictions: usize,
}

/// For each runtime of a view whose sets are runs of the same cases.
pub fn of(view: &View) -> Vec<Coverage> {
    let mut runtimes = BTreeMap::<_, BTreeMap<_, Vec<Relative>>>::new();
    for analysis in &view.analyses {
        for row in &analysis.rows {
            let cases = runtimes.entry(&analysis.runtime.name).or_default();
            let relative = row.relative.filter(|it| it.paired && it.verdict != Verdict::Baseline);
            cases.entry((analysis.heading(), row.case.to_string())).or_default().extend(relative);
        }
    }
    let coverage = |(runtime, cases): (&String, BTreeMap<_, Vec<Relative>>)| {
        let (mut widths, mut held, mut contradictions) = (Vec::new(), 0, 0);
        for runs in cases.values().filter(|runs| runs.len() >= MIN_RUNS) {
            for (own, (low, high)) in
                runs.iter().enumerate().filter_map(|(at, it)| Some((at, it.bounds?)))
            {
                let others = runs.iter().enumerate().filter(|it| it.0 != own).map(|it| it.1.ratio);
                held += usize::from((low..=high).contains(&median(others)));
                widths.push(100.0 * (high / low - 1.0));
            }
            let was = |verdict| runs.iter().any(|it| it.verdict == verdict);
            contradictions += usize::from(was(Verdict::Faster) && was(Verdict::Slower));
        }
        let (runtime, intervals) = (runtime.clone(), widths.len());
        Coverage { runtime, intervals, held, median_width_percent: median(widths), contradictions }
    };
    runtimes.into_iter().map(coverage).filter(|it| it.intervals > 0).collect()
}

pub fn document(all: &[Coverage]) -> Document {
    let row = |it: &Coverage| {
        let held = format!("{:.1}%", 100.0 * it.held as f64 / it.intervals as f64);
        let width = format!("{:.2}%", it.median_width_percent);
        cells![&it.runtime, it.intervals as f64, held, width, it.contradictions as f64]
    };
    let table = Table::new(
        "Runtime,#Intervals,#Held,#Median width,#Faster and slower",
        all.iter().map(row),
    );
    let note = "Held is the share of 99% intervals that hold the median of the other runs. That median has an error of its own, so with ten runs exact intervals score about 98%, and with fewer runs less. The last column counts cases called faster in one run and slower in another.";
    Document(vec![Part::Table(table), Part::Notes(vec![note.to_owned()])])
}

pub fn records(all: &[Coverage]) -> Table {
    let row =
        |&Coverage { ref runtime, intervals, held, median_width_percent, contradictions }: &_| {
            cells![
                runtime,
                intervals as f64,
                held as f64,
                median_width_percent,
                contradictions as f64
            ]
        };
    Table::new(
        "runtime,#intervals,#held,#median_width_percent,#contradictions",
        all.iter().map(row),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use lanebench_model::{Case, Group, Machine, Outcome, Run, Runtime, Summary, Time};

    #[test]
    fn an_interval_is_held_to_the_other_runs_and_not_to_itself() {
        let run = |ratio: f64| {
            let ratio = Some([ratio - 0.015, ratio, ratio + 0.015]);
            let summary = Summary {
                median: Some(Time::nanos(9.0)),
                ratio,
                ratio_against: Some(0),
                ..Summary::default()
            };
            let cases = ["a", "b"].map(|name| Case::new(name, Outcome::Summary(summary.clone())));
            let (mut run, groups) = (
                Run::new(Machine::default()),
                vec![Group { cases: cases.to_vec(), ..Group::default() }],
            );
            run.runtimes.push(Runtime { groups, ..Runtime::default() });
            run
        };
        let [found] = &of(&View::of(&[1.10, 1.11, 1.10, 0.9].map(run), None))[..] else { panic!() };
        assert_eq!((found.intervals, found.held, found.contradictions), (4, 3, 1));
    }
}
