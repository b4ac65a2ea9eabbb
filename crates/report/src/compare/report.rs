//! A comparison as a document for people, and as a table for programs.

use super::{Change, Comparison, Row};
use crate::{
    Set, cells,
    document::{Cell, Document, Part, Table, Tone},
    gate::MIN_CHANGE,
    tables::environment,
    units::{self, number},
};
use itertools::Itertools;
use lanebench_model::{CodeSummary, CompactSort, Time};

impl Comparison<'_> {
    pub fn document(&self) -> Document {
        let of = |change| self.rows.iter().filter(move |row| row.verdict == change);
        let mut changes: Vec<_> = self.rows.iter().map(|row| row.verdict).collect();
        changes.order_by(Ord::cmp);
        changes.dedup();
        let counts = changes.iter().map(|&change| {
            let count = format!("{} {}", of(change).count(), change.name());
            match of(change).filter(|row| row.uncompared).count() {
                0 => count,
                uncompared_count => {
                    format!("{count} ({uncompared_count} with output not compared)")
                }
            }
        });
        let mut summary = format!("{}.", counts.format(", "));
        summary.extend(
            self.geometric_mean
                .map(|mean| format!(" Geometric mean of new over old: {}.", units::ratio(mean))),
        );
        let headings = ["Old", "New"]
            .into_iter()
            .zip(self.runs)
            .map(|(which, run)| format!("{which}: {}", environment(&Set::from_run(run))[0]));
        let mut parts = vec![Part::Lines(headings.collect()), Part::Lines(vec![summary])];
        parts.extend(self.get_gate_input().get_warning());
        parts.extend(self.notes.iter().cloned().map(Part::Warning));
        for change in changes {
            parts
                .push(Part::Heading(change.name()[..1].to_ascii_uppercase() + &change.name()[1..]));
            parts.push(Part::Table(table(of(change))));
            let failures: Vec<_> =
                of(change).filter_map(|row| row.failure_note.clone()).unique().collect();
            if !failures.is_empty() {
                parts.push(Part::Notes(failures));
            }
        }
        let changed =
            self.rows.iter().filter(|row| matches!(row.verdict, Change::Slower | Change::Faster));
        let why = |row: &Row| Some(format!("{} {}.", row.format_case(), row.findings.as_ref()?));
        let why: Vec<_> = changed.filter_map(why).take(10).collect();
        parts.extend((!why.is_empty()).then_some(Part::Lines(why)));
        let mut worst_first = Vec::from_iter(&self.rows);
        worst_first.order_by_key(|row| row.verdict);
        parts.extend(worst_first.into_iter().filter_map(Row::code_change).take(10).flatten());
        parts.push(Part::Notes(vec![format!(
            "Separate runs are not paired. Slower means that the whole interval is past {}% and the change is at least {} ns.",
            number(100.0 * self.threshold), MIN_CHANGE.as_nanos()
        )]));
        Document(parts)
    }

    pub fn records(&self) -> Table {
        let header = "experiment,size,variant,target,runtime,#ratio,#ratio_low,#ratio_high,verdict,#old_ns,#new_ns,code_changed,paired,uncompared";
        let create_record = |row: &Row| {
            let ((low, high), changed) = (row.bounds.unzip(), row.code_changed.to_string());
            let [old, new] = [row.old, row.new].map(|time| time.map(Time::as_nanos));
            let figures = cells![
                row.ratio,
                low,
                high,
                row.verdict.name(),
                old,
                new,
                changed,
                "false",
                row.uncompared.to_string()
            ];
            [row.get_name_cells(), figures].concat()
        };
        Table::new(header, self.rows.iter().map(create_record))
    }
}

fn table<'a>(rows: impl Iterator<Item = &'a Row<'a>>) -> Table {
    let create_row = |row: &Row| {
        let format_time = |time: Option<Time>, label: &Option<String>| match label {
            Some(label) => Cell { text: label.clone(), tone: Tone::Bad },
            None => time.into(),
        };
        let tone = match row.verdict {
            _ if row.uncompared => Tone::Faint,
            Change::Slower => Tone::Bad,
            Change::Faster => Tone::Good,
            _ => Tone::Plain,
        };
        let codes = row.get_changed_code();
        let figures = cells![
            format_time(row.old, &row.untimed_labels[0]),
            format_time(row.new, &row.untimed_labels[1]),
            Cell { tone, ..row.ratio.map(units::ratio).into() },
            row.bounds.map(units::interval),
            row.uncompared.then_some("output not compared"),
            codes.map(|[old, new]| format!("changed, {} B to {} B", old.bytes, new.bytes)),
        ];
        [row.get_name_cells(), figures].concat()
    };
    let header =
        "Experiment,Size,Variant,Target,Runtime:1,#Old:2,#New:2,#Ratio,#Interval:3,Note,Code:4";
    Table::new(header, rows.map(create_row)).without_empty_columns()
}

impl Row<'_> {
    fn get_name_cells(&self) -> Vec<Cell> {
        cells![self.experiment, self.size, self.variant, self.target, self.runtime]
    }

    fn get_changed_code(&self) -> Option<[&CodeSummary; 2]> {
        self.code_changed.then_some([self.cases.0?.code.as_ref()?, self.cases.1?.code.as_ref()?])
    }

    fn code_change(&self) -> Option<[Part; 2]> {
        const LONGEST: usize = 4096;
        let [old, new] = self.get_changed_code()?.map(|code| &code.hot_loop);
        if old == new || [old, new].iter().any(|text| !(1..LONGEST).contains(&text.len())) {
            return None;
        }
        let lines = diff::lines(old, new).into_iter().map(|line| match line {
            diff::Result::Left(line) => format!("- {line}\n"),
            diff::Result::Right(line) => format!("+ {line}\n"),
            diff::Result::Both(line, _) => format!("  {line}\n"),
        });
        let heading = format!("The hot loop of {}", self.format_case());
        Some([Part::Heading(heading), Part::Code(lines.collect())])
    }
}
