//! The outputs of a run that was checked and not timed.

use super::{
    notes::{environment, faults},
    records::status,
};
use crate::{
    View, cells,
    document::{Cell, Document, Part, Table, Tone},
};

/// Outputs alone, as `lanebench check` gives them to programs.
pub fn check_records(view: &View) -> Table {
    let mut table = Table::with_header("experiment,size,variant,target,runtime,digest,status");
    for crate::Analysis { runtime, group, .. } in &view.analyses {
        table.rows.extend(group.cases.iter().map(|case| {
            let names = cells![&group.experiment, &group.size, &case.variant, case.target_name()];
            [names, cells![&runtime.name, case.digest.as_ref(), status(&case.outcome)]].concat()
        }));
    }
    table
}

/// Outputs alone: a row for each group, and a note for each case that is not right.
pub fn check_document(view: &View) -> Document {
    let (mut table, mut notes) =
        (Table::with_header("Experiment,#Size,Runtime,Digest,Cases"), Vec::new());
    for analysis in view.groups().concat() {
        let (group, runtime) = (analysis.group, &analysis.runtime.name);
        let right: Vec<_> =
            group.cases.iter().filter(|case| status(&case.outcome) == "ok").collect();
        let cases = match (right.len(), group.cases.len()) {
            (_, 0) => Cell { text: "none here".into(), tone: Tone::Faint },
            (right, all) if right == all => {
                Cell { text: format!("all {all} right"), tone: Tone::Good }
            }
            (right, all) => {
                Cell { text: format!("{} of {all} not right", all - right), tone: Tone::Bad }
            }
        };
        if cases.tone == Tone::Bad || group.own_reference {
            let prefix = format!("{}, {runtime}: ", analysis.heading());
            notes.extend(faults(analysis).iter().map(|note| format!("{prefix}{note}")));
        }
        let digest = right.first().and_then(|case| case.digest.as_ref());
        table.rows.push(cells![&group.experiment, &group.size, runtime, digest, cases]);
    }
    let notes = (!notes.is_empty()).then_some(Part::Notes(notes));
    let environments = view.sets.iter().map(|set| Part::Lines(environment(set)));
    Document(environments.chain([Part::Table(table)]).chain(notes).collect())
}
