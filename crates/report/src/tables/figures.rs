//! One experiment and size as a table of figures.

use super::notes::{list_variant_failures, notes};
use crate::{
    Analysis, Verdict,
    analysis::{Relative, Row, SAME_MARGIN, UNCOMPARED_SUFFIX},
    cells,
    document::{Cell, Column, Part, Table, Tone},
    units::{self, TimeUnit},
    why::Subject,
};
use lanebench_model::{Case, Outcome, Time};

pub fn legend() -> String {
    format!(
        "Ratio is time over the baseline's in the same rounds, with its 99% interval. Same means within {:.0}%, with no difference shown.",
        100.0 * (SAME_MARGIN - 1.0)
    )
}

/// The table and its notes. `name` tells several analyses apart.
pub fn group_parts(group: &[&Analysis], name: impl Fn(&Analysis) -> String) -> Vec<Part> {
    let times = group.iter().flat_map(|analysis| analysis.timed()).map(|(.., time)| time);
    let shortest = times.reduce(Time::min).unwrap_or(Time::nanos(1.0));
    let unit = TimeUnit::suiting(shortest);
    let time = |time: Option<Time>| time.map(|time| unit.format(time, unit.decimals(shortest)));
    // A terminal must show the time that the ratio is of, which for another tool is the mean.
    let mut timings = group.iter().flat_map(|analysis| &analysis.rows).flat_map(|row| &row.timing);
    let uses_mean = timings.any(|timing| timing.columns.median != Some(timing.time));
    let (detail, mean_rank) = (Column::DETAIL, if uses_mean { 0 } else { Column::DETAIL });
    let mut table = Table::with_header(&format!(
        "Runtime,Variant,Target,Build,#Mean:{mean_rank},#Error:{detail},#StdDev:{detail},#Median,\
         #Ratio:1,#Interval:3,Verdict,Against:3,#ns/elem:7,#cyc/elem:4,#Throughput:9,#Of limit:6,\
         #Code Size:6,Findings:2"
    ));
    let mut remarks = list_variant_failures(group);
    for analysis in group {
        let name = (group.len() > 1).then(|| name(analysis));
        let elements = analysis.group.elements.filter(|&count| count > 0);
        let each = |value: Option<f64>| Some(units::significant(value? / elements? as f64, 3));
        let ceiling = analysis.ceiling();
        for (index, row) in analysis.rows.iter().enumerate() {
            let (case, timing) = (row.case, row.timing.as_ref());
            let columns = timing.map(|timing| timing.columns.clone()).unwrap_or_default();
            let bounds =
                row.relative.filter(|it| it.verdict != Verdict::Baseline).and_then(|it| it.bounds);
            let code = case.code.as_ref().filter(|_| !analysis.runtime.uncompared);
            let throughput = analysis.group.bytes.zip(row.time());
            table.rows.push(cells![
                name.as_ref(),
                &case.variant,
                case.target_name(),
                case.build.name(),
                time(columns.mean),
                time(columns.error),
                time(columns.stddev),
                time(columns.median),
                row.relative.map(|relative| units::ratio(relative.ratio)),
                bounds.map(units::interval),
                verdict_cell(row),
                against(analysis, row),
                each(row.time().map(Time::as_nanos)),
                each(timing.and_then(|timing| timing.cycles())),
                throughput.map(|(bytes, time)| units::throughput(bytes, time)),
                ceiling
                    .zip(row.time())
                    .map(|(best, time)| format!("{:.0}%", 100.0 * (best / time))),
                code.map(|code| format!("{} B", code.bytes)),
                Subject::of(analysis, index).tag_names(),
            ]);
        }
        let prefix = name.map(|name| name + ": ").unwrap_or_default();
        remarks.extend(notes(analysis).into_iter().map(|note| format!("{prefix}{note}")));
    }
    let table = Part::Table(table.without_empty_columns());
    if remarks.is_empty() { vec![table] } else { vec![table, Part::Notes(remarks)] }
}

/// What sets a row's baseline apart from it, where a report can give each row its own.
fn against(analysis: &Analysis, row: &Row) -> Option<String> {
    row.case.summary()?.baseline.as_ref()?;
    let (runtime, base) = row.baseline?;
    let names = [(&runtime.name, &analysis.runtime.name), (&base.variant, &row.case.variant)];
    let differing = names.into_iter().filter(|(theirs, own)| theirs != own);
    Some(differing.map(|(theirs, _)| theirs.as_str()).collect::<Vec<_>>().join(" "))
}

pub fn verdict_cell(row: &Row) -> Cell {
    let (text, tone) = match (row.get_outcome(), row.relative) {
        (Outcome::Wrong { .. }, _) => ("wrong output", Tone::Bad),
        (Outcome::Failed(_), _) => ("no result", Tone::Bad),
        (_, Some(relative)) => return relative_cell(relative, row.case),
        // Its baseline is missing, or one of the two times is zero.
        (Outcome::Summary(_), None) => ("no ratio", Tone::Faint),
        (_, None) => ("not timed", Tone::Faint),
    };
    Cell { text: text.to_owned(), tone }
}

pub fn relative_cell(relative: Relative, case: &Case) -> Cell {
    let tone = match relative.verdict {
        Verdict::Faster => Tone::Good,
        Verdict::Slower => Tone::Bad,
        Verdict::Same => Tone::Plain,
        _ => Tone::Faint,
    };
    // A ratio within one variant keeps its verdict, so its words lack the suffix.
    let needs_suffix = case.behaviour.is_uncompared && relative.verdict != Verdict::Uncompared;
    Cell { text: relative.in_words() + if needs_suffix { UNCOMPARED_SUFFIX } else { "" }, tone }
}
