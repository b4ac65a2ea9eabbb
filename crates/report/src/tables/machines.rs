//! Many runs as one table, and where their machines disagree.

use super::figures::verdict_cell;
use crate::{
    Analysis, Verdict,
    analysis::Row,
    document::{Cell, Column, Part, Table},
    units,
};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

/// Between cases that were not paired, a smaller lead is a tie.
const UNPAIRED_LEAD: f64 = 1.05;

/// A row for each case, and a column for each analysis of `group`.
pub fn pivot(
    corner: &str,
    group: &[&Analysis],
    create_column: fn(&Analysis) -> Column,
    create_cell: fn(&Row) -> Cell,
) -> Table {
    let mut rows = IndexMap::new();
    for (column, analysis) in group.iter().enumerate() {
        for row in &analysis.rows {
            let cells = rows
                .entry(row.case.to_string())
                .or_insert_with(|| vec![Cell::default(); group.len()]);
            cells[column] = create_cell(row);
        }
    }
    let columns = group.iter().map(|analysis| create_column(analysis));
    Table {
        columns: [Column::text(corner)].into_iter().chain(columns).collect(),
        rows: rows.into_iter().map(|(name, cells)| [vec![name.into()], cells].concat()).collect(),
    }
}

pub fn side_by_side(group: &[&Analysis]) -> Table {
    pivot(
        "Case",
        group,
        |analysis| Column::text(&analysis.title),
        |row| {
            let (verdict, time) =
                (verdict_cell(row), row.time().map(|time| units::time(time) + ", "));
            Cell { text: time.unwrap_or_default() + &verdict.text, ..verdict }
        },
    )
}

pub fn agreement(groups: &[Vec<&Analysis>]) -> Vec<Part> {
    let all = groups.len();
    match disagreements(groups) {
        (_, 0) => Vec::new(),
        (lines, compared) if lines.is_empty() => vec![Part::Lines(vec![format!(
            "No run contradicts another on which variant wins, wherever they can be compared ({compared} of {all} groups)."
        )])],
        (lines, compared) => vec![
            Part::Heading(format!(
                "They disagree on the winner in {} of {compared} groups",
                lines.len()
            )),
            Part::Notes(lines),
        ],
    }
}

/// Of the `shared` variants, the fastest and any that it does not clearly beat.
fn winners<'a>(analysis: &Analysis<'a>, shared: &IndexSet<&str>) -> IndexSet<&'a str> {
    let best = analysis.fastest(|case| shared.contains(&*case.variant));
    let ties = |row: usize| match best.and_then(|best| analysis.ratio(row, best)) {
        Some(relative) if relative.paired => relative.verdict != Verdict::Slower,
        relative => relative.is_some_and(|relative| relative.ratio < UNPAIRED_LEAD),
    };
    let rows =
        analysis.timed().filter(|(row, case, _)| shared.contains(&*case.variant) && ties(*row));
    rows.map(|(_, case, _)| case.variant.as_str()).collect()
}

/// A line for each group in which no variant wins everywhere, and how many could be compared.
pub fn disagreements(groups: &[Vec<&Analysis>]) -> (Vec<String>, usize) {
    fn variants<'a>(analysis: &Analysis<'a>) -> IndexSet<&'a str> {
        let cases = analysis.timed().filter(|(_, case, _)| analysis.is_ranked(case));
        cases.map(|(_, case, _)| case.variant.as_str()).collect()
    }
    let (mut lines, mut compared) = (Vec::new(), 0);
    for group in groups {
        let timed: Vec<_> = group.iter().filter(|it| it.fastest(|_| true).is_some()).collect();
        let shared = timed.iter().map(|it| variants(it)).reduce(|a, b| &a & &b).unwrap_or_default();
        if timed.len() < 2 || shared.len() < 2 {
            continue;
        }
        compared += 1;
        let mut camps = Vec::<(_, Vec<&str>)>::new();
        for analysis in &timed {
            let winners = winners(analysis, &shared);
            match camps.iter_mut().find(|(variants, _)| *variants == winners) {
                Some((_, names)) => names.push(&analysis.title),
                None => camps.push((winners, vec![&analysis.title])),
            }
        }
        let wins_everywhere =
            |variant| camps.iter().all(|(variants, _)| variants.contains(variant));
        if !shared.iter().any(wins_everywhere) {
            let camps = camps.into_iter().map(|(variants, names)| {
                format!("{} wins on {}", variants.iter().join(" or "), names.join(" and on "))
            });
            lines.push(format!("{}: {}.", group[0].heading(), camps.format("; ")));
        }
    }
    (lines, compared)
}
