//! A history as a regression report, ready to file.

use super::{
    History, Kind, LASTING, Series,
    concerns::{Concern, Trouble},
    details::{NOT_YET, percent},
    text_charts::sparkline,
};
use crate::{
    cells,
    document::{Cell, Document, Part, Table, Tone},
    tables::describe_code_versions,
    units::{self, number},
};
use indexmap::IndexSet;

/// More than this would not fit an issue. The table still lists them all.
const MOST_DETAILS: usize = 20;

impl History {
    pub fn document(&self) -> Document {
        let concerns = self.concerns();
        let is_too_short = self.series.iter().all(Series::is_too_short);
        let mut parts = vec![Part::Heading(headline(&concerns, is_too_short))];
        parts.extend((!concerns.is_empty()).then(|| Part::Table(self.summary(&concerns))));
        parts.push(Part::Lines(self.information()));
        parts.extend(self.get_gate_input().get_warning());
        let digests = self.entries.iter().map(|entry| entry.code_digest);
        parts.extend(describe_code_versions(digests).map(Part::Warning));
        if is_too_short {
            let advice = format!(
                "A step needs {LASTING} runs on each side, and CPUs that take turns count apart. With fewer, compare two of them."
            );
            parts.push(Part::Warning(advice));
        }
        if !self.left_out.is_empty() {
            let labels = self.left_out.iter().take(10).map(|&run| &self.entries[run].label);
            parts.push(Part::Warning(format!(
                "{} of the runs were contended throughout or ran unoptimised code, among them {}. A contended time counts only beyond drift, and an unoptimised one never.",
                self.left_out.len(),
                units::list(labels)
            )));
        }
        parts.extend(concerns.iter().take(MOST_DETAILS).flat_map(|concern| self.details(concern)));
        parts.extend([Part::Heading("Every case".to_owned()), Part::Table(self.overview())]);
        Document(parts)
    }

    fn summary(&self, concerns: &[Concern]) -> Table {
        let row = |concern: &Concern| {
            let tone = if concern.trouble == Trouble::Recent { Tone::Plain } else { Tone::Bad };
            let history = sparkline(&concern.cases[0].series.points);
            cells![concern.title(), history, Cell { text: self.in_words(concern), tone }]
        };
        Table::new("Case,History:1,Finding", concerns.iter().map(row))
    }

    fn information(&self) -> Vec<String> {
        let (Some(first), Some(last)) = (self.entries.first(), self.entries.last()) else {
            return Vec::new();
        };
        let mut lines = vec![format!(
            "{} runs, from {} to {}. A step counts from {}%, once it has lasted {LASTING} runs.",
            self.entries.len(),
            first.label,
            last.label,
            number(100.0 * self.threshold)
        )];
        let machines: IndexSet<_> = self.entries.iter().map(|it| it.machine.to_string()).collect();
        lines.extend(machines.into_iter().filter(|it| !it.is_empty()).take(MOST_DETAILS));
        lines.extend(
            last.runtimes.iter().map(|runtime| {
                format!("{} {}", runtime.name, runtime.compiler).trim_end().to_owned()
            }),
        );
        lines
    }

    fn overview(&self) -> Table {
        let row = |series: &Series| {
            let findings = self.findings_of(series);
            let words = findings.iter().take(3).map(|found| match (found.verdict, found.ratio) {
                (Kind::Flips, Some(ratio)) => {
                    format!("flips between two modes, {} apart", units::factor(ratio))
                }
                (Kind::Undone, Some(ratio)) => {
                    format!("{} at {}, undone later", units::difference(ratio), found.first_after)
                }
                (Kind::NewlySlower | Kind::NewlyFaster, Some(ratio))
                    if !series.shape.is_recent_regression =>
                {
                    format!("{} from {}{NOT_YET}", units::difference(ratio), found.first_after)
                }
                (fault @ (Kind::Wrong | Kind::Failed), _) => {
                    format!("{} from {}", fault.name(), found.first_after)
                }
                (_, Some(ratio)) => {
                    format!("{} from {}", units::difference(ratio), found.first_after)
                }
                (Kind::Spike, _) => format!("spike at {}", found.first_after),
                (verdict, _) => verdict.name().to_owned(),
            });
            let more = (findings.len() > 3).then(|| format!("{} more", findings.len() - 3));
            let tone = if series.is_bad() { Tone::Bad } else { Tone::Plain };
            let latest = series.points.last().filter(|_| series.broken.is_none());
            let noise = (series.points.len() > 2).then(|| percent(series.shape.noise));
            let finding = Cell { text: words.chain(more).collect::<Vec<_>>().join("; "), tone };
            let history = sparkline(&series.points);
            cells![series.title(), history, latest.map(|point| point.time), noise, finding]
        };
        Table::new("Case,History:1,#Latest:2,#Noise:3,Finding", self.series.iter().map(row))
    }
}

fn headline(concerns: &[Concern], is_too_short: bool) -> String {
    let kinds = concerns.chunk_by(|a, b| a.trouble == b.trouble).map(|same| {
        let (count, plural) = (same.len(), if same.len() == 1 { "" } else { "s" });
        match same[0].trouble {
            Trouble::Broken => format!("{count} broken variant{plural}"),
            Trouble::Regression => format!("{count} regression{plural}"),
            Trouble::Recent => format!("{count} slowdown{plural} too new to have lasted"),
        }
    });
    match concerns {
        [] if is_too_short => "Too few runs to tell".to_owned(),
        [] => "No lasting regression".to_owned(),
        _ => units::list(kinds),
    }
}
