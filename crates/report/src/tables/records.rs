//! A view as one flat table, for programs.

use crate::{
    Analysis, View, cells,
    document::{Cell, Table},
    why::Subject,
};
use lanebench_model::{CompactSort, Outcome, Time};

/// Times are in plain nanoseconds.
pub fn records(view: &View) -> Table {
    let mut table = Table::with_header(
        "experiment,size,variant,target,build,runtime,#mean_ns,#error_ns,#stddev_ns,#median_ns,#ratio,#ratio_low,\
         #ratio_high,verdict,digest,paired,#ratio_when_busy,#ratio_when_aligned,#ns_per_element,#cycles_per_element,\
         #gb_per_second,#overhead_ns,#code_bytes,code_hash,same_code_as,#modes,status,run,findings",
    );
    let mut analyses = view.groups().concat();
    analyses.order_by_key(|analysis| analysis.set);
    for analysis in analyses {
        let name = view.sets[analysis.set].shown_name();
        table.rows.extend((0..analysis.rows.len()).map(|row| record(analysis, row, &name)));
    }
    table
}

fn record(analysis: &Analysis, index: usize, set: &str) -> Vec<Cell> {
    let (group, row) = (analysis.group, &analysis.rows[index]);
    let (case, relative, timing) = (row.case, row.relative, row.timing.as_ref());
    let columns = timing.map(|timing| timing.columns.clone()).unwrap_or_default();
    let (time, (low, high)) =
        (row.time().map(Time::as_nanos), relative.and_then(|it| it.bounds).unzip());
    let nanos = |time: Option<Time>| time.map(Time::as_nanos);
    let each = |value: Option<f64>| Some(value? / group.elements? as f64);
    cells![
        &group.experiment,
        &*group.size,
        &case.variant,
        case.target_name(),
        case.build.name(),
        &analysis.runtime.name,
        nanos(columns.mean),
        nanos(columns.error),
        nanos(columns.stddev),
        nanos(columns.median),
        relative.map(|relative| relative.ratio),
        low,
        high,
        relative.map(|relative| relative.verdict.name()),
        case.digest.as_ref(),
        relative.map(|relative| relative.paired.to_string()),
        relative.and_then(|relative| relative.when_busy),
        relative.and_then(|relative| relative.when_aligned),
        each(time),
        each(timing.and_then(|timing| timing.cycles())),
        time.zip(group.bytes).map(|(time, bytes)| bytes as f64 / time),
        nanos(group.overhead),
        case.code.as_ref().map(|code| f64::from(code.bytes)),
        case.code.as_ref().map(|code| &code.hash),
        analysis.same_code_as(index).map(ToString::to_string),
        row.get_samples().map(|_| row.modes().map_or(1, |found| found.modes.len()).to_string()),
        status(row.get_outcome()),
        set,
        Subject::of(analysis, index).findings(),
    ]
}

pub fn status(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Wrong { .. } => "wrong",
        Outcome::Failed(_) => "failed",
        _ => "ok",
    }
}
