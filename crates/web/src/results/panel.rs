//! One experiment's results from any number of sets, as charts or as a table.

use crate::{
    app::{App, MAX_CHARTED_SETS},
    state::Set,
    widgets::{choices, distinct, figure, group, heading, paragraph, parts, plain_options, select},
};
use lanebench_model::{CaseName, CompactSort};
use lanebench_report::{
    Analysis, View, Warning,
    chart::{self, Scene},
    document::Part,
    tables, why,
};
use lanebench_site::catalogue::Sweep;
use yew::prelude::*;

pub fn warnings(sections: &[&Analysis]) -> Html {
    let warnings = sections.iter().flat_map(|&it| Warning::all(std::slice::from_ref(it)));
    let texts = distinct(warnings.map(|warning| warning.to_string()));
    texts.iter().map(|text| paragraph("warning", text)).collect()
}

/// `sets` are of one version of the code, and `view` is of the first `MAX_CHARTED_SETS` of the sets.
pub fn panel(app: &App, view: &View, sets: &[&Set], sweep: Option<Sweep>) -> Html {
    let mut groups = view.groups();
    groups.order_by_key(|group| group[0].group.size_in_elements());
    let sizes: Vec<_> = groups.iter().map(|group| &group[0].group.size).collect();
    let chosen = groups.iter().find(|group| Some(&*group[0].group.size) == app.route.get("size"));
    let is_own = |group: &&Vec<&Analysis>| std::ptr::eq(group[0].runtime, view.analyses[0].runtime);
    let Some(sections) = chosen.or(groups.iter().rfind(is_own)) else { return Html::default() };
    let (experiment, size) = (&*sections[0].group.experiment, &*sections[0].group.size);
    let (title, file, width) = (
        sections[0].heading(),
        format!("{experiment}-{size}").trim_end_matches('-').to_owned(),
        app.chart_width,
    );

    let mut tabs = vec![("bars", "Bars")];
    tabs.extend((sweep == Some(Sweep::Offset)).then_some(("offset", "By offset")));
    tabs.extend(view.runtimes().any(|own| own.len() > 1).then_some(("size", "By size")));
    tabs.extend([("histograms", "Histograms"), ("table", "Table")]);
    let usual = if sweep.is_some() && tabs.len() > 3 { tabs[1].0 } else { "bars" };
    let tab = app
        .route
        .get("chart")
        .filter(|tab| tabs.iter().any(|(own, _)| own == tab))
        .unwrap_or(usual);
    let drawn = |scene: Option<Scene>| match scene {
        Some(scene) => figure(scene, &file),
        None => paragraph("faint", "These results hold only summaries, and no samples."),
    };
    let titled = |analysis: &Analysis, body| group("", [heading("h3", &analysis.title), body]);
    let body = match tab {
        "size" => (view.runtimes())
            .filter_map(|own| {
                Some(titled(&own[0], figure(chart::size_sweep(own, width)?, experiment)))
            })
            .collect(),
        "offset" => drawn(chart::offset_sweep(&title, sections, width)),
        "histograms" => drawn(chart::histograms(&title, sections, width)),
        "table" => (sections.iter())
            .map(|it| titled(it, parts(tables::group_parts(&[it], |_| String::new()))))
            .chain([paragraph("faint small", &tables::legend())])
            .collect(),
        _ => drawn(Some(chart::bars(&title, sections, width))),
    };

    let mut settings: Vec<Html> = (tab != "size" && sizes.len() > 1)
        .then(|| select("Size", plain_options(&sizes), size, app.setter("size")))
        .into_iter()
        .collect();
    if matches!(tab, "bars" | "table") && !app.is_presenting() {
        settings.push(baseline_picker(app, sections));
    }
    let controls = [choices("Chart", tabs, tab, app.setter("chart")), group("settings", settings)];

    // A table has its own notes. Any chart must say why a variant has no time.
    let note_kinds: &[fn(&Analysis) -> Vec<String>] = match tab {
        "table" => &[],
        "bars" => &[tables::failures, tables::cautions, tables::details, tables::when_busy],
        _ => &[tables::failures, tables::cautions],
    };
    let notes =
        sections.iter().flat_map(|section| note_kinds.iter().flat_map(|list| list(section)));
    let mut notes = distinct(notes);
    notes.extend(tables::describe_uncompared_jobs(&view.analyses));
    notes.extend(tables::disagreements(std::slice::from_ref(sections)).0);
    notes.extend((sets.len() > view.sets.len()).then(|| {
        format!(
            "Only the first {MAX_CHARTED_SETS} are drawn. Results has a view of many devices at once."
        )
    }));
    let notes = (!notes.is_empty()).then(|| parts(vec![Part::Notes(notes)]));
    group(
        "results",
        [
            group("controls", controls),
            body,
            explanations(sections),
            notes.unwrap_or_default(),
            warnings(sections),
        ],
    )
}

fn explanations(sections: &[&Analysis]) -> Html {
    let of = |it: &&Analysis| {
        why::within(it)
            .into_iter()
            .map(|text| format!("{}: {text}", it.runtime.name))
            .collect::<Vec<_>>()
    };
    distinct(sections.iter().take(2).flat_map(of)).iter().map(|text| paragraph("", text)).collect()
}

fn baseline_picker(app: &App, sections: &[&Analysis]) -> Html {
    let names = sections.iter().flat_map(|it| it.timed()).map(|(_, case, _)| CaseName::of(case));
    let mut options = vec![(String::new(), "each set's own".to_owned())];
    options.extend(plain_options(distinct(names)));
    select("Baseline", options, app.route.get("base").unwrap_or_default(), app.setter("base"))
}
