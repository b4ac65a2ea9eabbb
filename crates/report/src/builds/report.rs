//! The comparison of two builds as a conclusion, or as a comment on a pull request.

use super::pairs::{Builds, Pair, format_case_name};
use crate::{
    Warning, cells,
    document::{Document, Part, Table},
    gate::Classification,
    tables::{environment, failures, legend, relative_cell},
    units::{self, number},
    why::{self, Subject},
};
use indexmap::IndexSet;
use lanebench_model::{Build, CompactSort};

const MOST_NAMED: usize = 12;

impl Pair<'_> {
    fn why(&self) -> Vec<Part> {
        let [main, pr] = [self.main, self.pr].map(|row| Subject::of(self.analysis, row));
        let sentence = why::between(&pr, &main, self.relative)
            .map(|it| format!("{}: {it}", self.analysis.heading()));
        let loops = why::side_by_side([main.case, pr.case]).map(Part::Code);
        sentence.map(|it| Part::Lines(vec![it])).into_iter().chain(loops).collect()
    }

    fn line(&self) -> String {
        let name = format_case_name(self.analysis, self.get_case());
        format!("{name}: {}.", units::difference(self.relative.ratio))
    }
}

impl<'a> Builds<'a> {
    fn with(&self, classification: Classification) -> impl Iterator<Item = &Pair<'a>> {
        self.pairs.iter().filter(move |pair| pair.classification == classification)
    }

    /// What keeps an answer from being a plain all-clear, after the `known` reasons.
    fn gaps(&self, known: &[String]) -> Vec<String> {
        let mut unpaired = IndexSet::new();
        for analysis in &self.view.analyses {
            let cases = &analysis.group.cases;
            for case in cases.iter().filter(|case| case.build != Build::Only) {
                if !cases.iter().any(|other| {
                    other.build != case.build && (other.is_twin_of(case) || case.is_twin_of(other))
                }) {
                    unpaired.insert(analysis.job_of(&case.variant));
                }
            }
        }
        let mut gaps = known.to_vec();
        if !unpaired.is_empty() {
            let names = units::first_few(unpaired.into_iter(), MOST_NAMED);
            gaps.push(format!("In only one build, and so not compared: {names}."));
        }
        if self.view.sets.iter().any(|set| set.run.has_faults()) {
            gaps.push("Some cases were wrong or failed, and were not compared.".to_owned());
        }
        gaps
    }

    /// The answer, with `regressions` to show any that there are.
    fn answer(&self, regressions: Part, known_gaps: &[String]) -> Vec<Part> {
        let (percent, count, gaps) =
            (number(100.0 * self.threshold), self.pairs.len(), self.gaps(known_gaps));
        let unconfirmed: Vec<_> = self.with(Classification::Unconfirmed).map(Pair::line).collect();
        let may_be_slower = |pair: &&Pair| {
            pair.relative.bounds.is_none_or(|(_, high)| high > 1.0 + self.threshold)
                || pair.analysis.runtime.baseline_tier
        };
        let doubtful = self.pairs.iter().filter(may_be_slower).count();
        let line = |text| vec![Part::Lines(vec![text])];
        let is_partial = self.view.sets.iter().any(|set| set.run.partial);
        let mut parts = match doubtful {
            _ if self.with(Classification::Slower).next().is_some() => {
                let mut worst: Vec<_> = self.with(Classification::Slower).collect();
                worst.order_by(|a, b| b.relative.ratio.total_cmp(&a.relative.ratio));
                let heading = Part::Heading(format!("Regressions past {percent}%"));
                [heading, regressions]
                    .into_iter()
                    .chain(worst.into_iter().take(3).flat_map(Pair::why))
                    .collect()
            }
            _ if is_partial => line("The run was cut short, so it gives no answer.".to_owned()),
            _ if !unconfirmed.is_empty() => line(format!(
                "No regression past {percent}% was confirmed, but this is no all-clear."
            )),
            _ if count == 0 => line("Nothing was compared.".to_owned()),
            0 if gaps.is_empty() => line(format!("No regression past {percent}%.")),
            0 => line(format!(
                "None of the {count} cases that were compared is more than {percent}% slower, but this is no all-clear."
            )),
            _ => line(format!(
                "No regression past {percent}% was shown, but the intervals of {doubtful} of the {count} cases do not rule one out."
            )),
        };
        if !unconfirmed.is_empty() {
            let heading = format!(
                "Slower by their own intervals, though not by ones that allow for all {count} cases:"
            );
            parts.push(Part::Lines([vec![heading], unconfirmed].concat()));
        }
        parts.into_iter().chain(gaps.into_iter().map(Part::Warning)).collect()
    }

    /// To follow the usual tables. Nothing unless the run has two builds.
    pub fn conclusion(&self, known_gaps: &[String]) -> Vec<Part> {
        if self.view.sets.iter().flat_map(|set| set.run.cases()).all(|it| it.build == Build::Only) {
            return Vec::new();
        }
        self.answer(
            Part::Lines(self.with(Classification::Slower).map(Pair::line).collect()),
            known_gaps,
        )
    }

    /// In place of those, as a comment on a pull request: the changes, and the rest folded.
    pub fn comment(&self, known_gaps: &[String], conditions: Vec<Part>) -> Document {
        let mut parts = self.answer(table(self.with(Classification::Slower)), known_gaps);
        if self.with(Classification::Faster).next().is_some() {
            parts.extend([
                Part::Heading("Faster".to_owned()),
                table(self.with(Classification::Faster)),
            ]);
        }
        let rest = || self.pairs.iter().filter(|it| it.classification > Classification::Faster);
        let mut details: Vec<_> = rest().next().map(|_| table(rest())).into_iter().collect();
        let mut notes: Vec<_> =
            self.view.sets.iter().flat_map(environment).chain([legend()]).collect();
        if self.pairs.iter().any(|pair| pair.relative.when_busy.is_some()) {
            notes.push("† The ratio was different while the machine was busy.".to_owned());
        }
        // A failure fails the gate, so it is never folded away.
        for analysis in &self.view.analyses {
            let describe = |fault| Part::Warning(format!("{}: {fault}", analysis.heading()));
            parts.extend(failures(analysis).into_iter().map(describe));
        }
        details.extend([Part::Notes(notes)].into_iter().chain(conditions));
        let warnings = self.view.runtimes().flat_map(|own| Warning::of_runtime(own[0].runtime));
        parts.extend(warnings.map(|it| Part::Warning(it.to_string())));
        let title = match rest().count() {
            0 => "How this was measured".to_owned(),
            count => format!("{count} of {} cases showed no clear change", self.pairs.len()),
        };
        parts.push(Part::Folded(title, Document(details)));
        Document(parts)
    }
}

fn table<'a>(pairs: impl Iterator<Item = &'a Pair<'a>>) -> Part {
    let row = |pair: &Pair| {
        let (analysis, case) = (pair.analysis, pair.get_case());
        let engine = if analysis.runtime.is_browser() { analysis.runtime.family() } else { "" };
        cells![
            analysis.job_of(&case.variant),
            &analysis.group.size,
            format!("{} {engine}", case.target_name()).trim_end(),
            analysis.rows[pair.main].time(),
            analysis.rows[pair.pr].time(),
            pair.relative.bounds.map(units::interval),
            relative_cell(pair.relative, case),
        ]
    };
    let header = "Benchmark,#Size,Target,#Main,#PR,#Interval,Verdict";
    Part::Table(Table::new(header, pairs.map(row)).without_empty_columns())
}
