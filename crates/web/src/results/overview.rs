//! The whole suite at a glance.

use super::share::share;
use crate::{
    app::App,
    widgets::{distinct, figure, paragraph, section},
};
use lanebench_model::{Runtime, stored::Origin};
use lanebench_report::{
    Warning,
    chart::{self, Strip, overview},
};
use yew::prelude::*;

pub fn overview(app: &App) -> Html {
    let (mut gains, mut distances, mut one_machine) = (Vec::new(), Vec::new(), true);
    let is_own =
        |origin: Origin| origin.is_own() || (origin == Origin::Served && app.catalogue.is_exercise);
    for name in app.catalogue.experiments.iter().map(|experiment| &experiment.name) {
        let mut sets = app.sets_of(name);
        sets.retain(|set| set.run.source.is_empty());
        let view = app.analyse_for_chart(&sets, name);
        gains.push(Strip { name: name.clone(), dots: overview::simd_gain(&view) });
        if let [Some(browser), Some(native)] =
            [Runtime::is_browser, Runtime::is_native].map(|it| overview::first(&view, it))
        {
            let (here, there) = (sets[browser[0].set], sets[native[0].set]);
            one_machine &= here.id == there.id || [here, there].iter().all(|it| is_own(it.origin));
            distances.push(Strip {
                name: name.clone(),
                dots: overview::browser_against_native(browser, native),
            });
        }
    }
    let mut sets = app.state.showing(None);
    sets.retain(|set| app.has_code_of(set));
    let own: Vec<_> = sets.iter().filter(|set| !set.origin.is_shipped()).collect();
    let whose = match own.is_empty() {
        true => "These were recorded on another machine. Run everything to add your own.",
        false => "Point at a dot to see whose it is.",
    };
    let machines = match one_machine {
        true => "Both ran on one machine, one after the other",
        false => "They did not run on one machine, so this compares machines as much as runtimes",
    };
    let plot = |title: &str, caption: String, mut strips: Vec<Strip>, file| {
        strips.retain(|strip| !strip.dots.is_empty());
        let plot = || figure(chart::dots(title, &strips, app.chart_width), file);
        (!strips.is_empty()).then(|| section(title, [paragraph("faint", &caption), plot()]))
    };
    let warnings = own.iter().flat_map(|set| &set.run.runtimes).flat_map(Warning::of_runtime);
    let warnings = distinct(warnings.map(|warning| warning.to_string()));
    let gain = format!("How many times as fast the tuned loop is as the scalar one. {whose}");
    let distance = format!(
        "How many times as long the browser's best case takes as the best native one, at each size. {machines}; the times are not paired."
    );
    let is_empty = gains.iter().chain(&distances).all(|strip| strip.dots.is_empty());
    let nothing = "This tab sets a browser against native code, so it needs a run here. The next tab has each experiment's results.";
    let all = [
        is_empty.then(|| paragraph("faint", nothing)),
        Some(warnings.iter().map(|warning| paragraph("warning", warning)).collect()),
        plot("What SIMD gains", gain, gains, "simd-gain"),
        plot("Browser against native", distance, distances, "against-native"),
        (!own.is_empty()).then(|| section("Share", [share(app, &sets, None)])),
    ];
    all.into_iter().flatten().collect()
}
