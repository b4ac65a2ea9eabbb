use super::{
    data_notes::describe_uncompared_jobs,
    figures::{group_parts, legend},
    machines::{agreement, pivot, side_by_side},
    notes::environment,
};
use crate::{
    Analysis, View, Warning,
    analysis::against_native,
    document::{Column, Document, Part, Table},
    units, why,
};
use lanebench_model::RuntimeKind;

/// Past this many, machines get rows rather than columns.
const MOST_COLUMNS: usize = 6;

/// The whole of a view.
pub fn document(view: &View) -> Document {
    let (groups, is_one_set) = (view.groups(), view.sets.len() == 1);
    let mut parts: Vec<_> = view.sets.iter().map(|set| Part::Lines(environment(set))).collect();
    parts.extend(if is_one_set { Vec::new() } else { agreement(&groups) });
    for group in &groups {
        parts.push(Part::Heading(group[0].heading()));
        let name =
            |it: &Analysis| if is_one_set { it.runtime.name.clone() } else { it.title.to_string() };
        match group.len() {
            2..=MOST_COLUMNS if !is_one_set => parts.push(Part::Table(side_by_side(group))),
            _ => parts.extend(group_parts(group, name)),
        }
        let mut lines = Vec::new();
        if is_one_set {
            parts.extend(by_engine(group).map(Part::Table));
            for analysis in group {
                let whose = if group.len() > 1 { name(analysis) + ": " } else { String::new() };
                lines.extend(why::within(analysis).into_iter().map(|it| format!("{whose}{it}")));
            }
            lines.extend(why::across_runtimes(group));
        }
        lines.extend(browsers_against_native(group, name));
        parts.extend((!lines.is_empty()).then_some(Part::Lines(lines)));
    }
    let baseline = (0..view.sets.len()).find_map(|set| view.baseline_of(set));
    let mut legends: Vec<_> =
        baseline.iter().map(|name| format!("The baseline is {name}.")).collect();
    legends.extend(
        view.analyses.iter().any(|it| it.runtime.kind != RuntimeKind::Imported).then(legend),
    );
    legends.extend(describe_uncompared_jobs(&view.analyses));
    legends.extend((!is_one_set).then(|| "Times from different runs are not paired.".to_owned()));
    parts.extend((!legends.is_empty()).then_some(Part::Lines(legends)));
    for own in view.runtimes() {
        let whose =
            if is_one_set { String::new() } else { view.sets[own[0].set].shown_name() + ": " };
        parts.extend(Warning::all(own).iter().map(|it| Part::Warning(format!("{whose}{it}"))));
    }
    Document(parts)
}

/// Each case's time in each of several engines.
fn by_engine(group: &[&Analysis]) -> Option<Table> {
    let browsers: Vec<_> = group.iter().copied().filter(|it| it.runtime.is_browser()).collect();
    let create_column = |analysis: &Analysis| Column::number(&analysis.runtime.name);
    (browsers.len() > 1 && browsers.iter().any(|analysis| !analysis.group.cases.is_empty()))
        .then(|| pivot("By engine", &browsers, create_column, |row| row.time().into()))
}

fn browsers_against_native(
    group: &[&Analysis],
    name: impl Fn(&Analysis) -> String,
) -> Option<String> {
    let native = group
        .iter()
        .find(|analysis| analysis.runtime.is_native() && !analysis.runtime.uncompared)?;
    let browsers = group.iter().filter(|it| it.runtime.is_browser()).take(MOST_COLUMNS);
    let distances = units::list(browsers.filter_map(|browser| {
        let (.., relative) = against_native(browser, native)?;
        Some(format!("{} takes {}", name(browser), relative.verdict.in_words(relative.ratio)))
    }));
    (!distances.is_empty())
        .then(|| format!("Best case against the native best on one core, not paired: {distances}."))
}
