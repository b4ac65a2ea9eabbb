//! The dots for a whole suite, or a whole room, at a glance.

use super::dots::{Dot, Strip};
use crate::{
    Analysis, View,
    analysis::{
        against_native,
        lesson::{self, Found},
    },
};
use lanebench_model::{CompactSort, Runtime};
use lanebench_site::catalogue::Finding;
use std::collections::{BTreeMap, HashSet};

/// For a view of one experiment: the first runtime of a kind whose times mean something.
pub fn first<'a, 'b>(
    view: &'b View<'a>,
    is_kind: fn(&Runtime) -> bool,
) -> Option<&'b [Analysis<'a>]> {
    view.runtimes().find(|own| is_kind(own[0].runtime) && !own[0].runtime.baseline_tier)
}

/// How many times as fast `simd` is as `scalar` at the last size, in a browser and natively.
pub fn simd_gain(view: &View) -> Vec<Dot> {
    let dot = |is_kind| {
        let analysis = first(view, is_kind)?.last()?;
        let simd = analysis.fastest(|case| case.variant == "simd")?;
        let scalar = lesson::counterpart(analysis, simd, "scalar")?;
        let (gain, case) = (analysis.ratio(simd, scalar)?, analysis.rows[simd].case);
        let details = vec![
            format!("{}, {case}", analysis.heading()),
            format!("{}, against {}", gain.in_words(), analysis.rows[scalar].case),
            analysis.title.to_string(),
        ];
        Some(Dot { factor: 1.0 / gain.ratio, target: case.target, details })
    };
    [Runtime::is_browser, Runtime::is_native].into_iter().filter_map(dot).collect()
}

/// How many times as long the browser's best takes as the native best, at each size.
pub fn browser_against_native(browser: &[Analysis], native: &[Analysis]) -> Vec<Dot> {
    let dot = |browser: &Analysis| {
        let native = native.iter().find(|native| native.group.size == browser.group.size)?;
        let (here, there, relative) = against_native(browser, native)?;
        let pair = format!("{} against {}", here.case, there.case);
        let details = vec![browser.heading(), pair, relative.in_words()];
        Some(Dot { factor: relative.ratio, target: here.case.target, details })
    };
    browser.iter().filter_map(dot).collect()
}

/// One result for each sender of the view's sets, from a browser if they have one, and all at one
/// size: the finding's, unless nobody ran that.
pub fn one_for_each<'a, 'b>(
    view: &'b View<'a>,
    finding: &Finding,
    senders: &[&str],
) -> Vec<Found<'a, 'b>> {
    let mut all: Vec<_> = view.runtimes().filter_map(|own| lesson::find(finding, own)).collect();
    all.order_by_key(|it| (!it.is_as_asked, !it.analysis().runtime.is_browser()));
    let sizes = |it: &Found<'a, 'b>| it.sides.map(|(analysis, _)| &analysis.group.size);
    let (wanted, mut heard, mut measured) =
        (all.first().map(sizes), HashSet::new(), HashSet::new());
    all.retain(|it| {
        // The same results may come twice, in links that differ in something else.
        let (set, ratio) = (it.analysis().set, it.speed_up.ratio.to_bits());
        let run = view.sets[set].run;
        Some(sizes(it)) == wanted
            && heard.insert(senders[set])
            && measured.insert((&run.recorded, &run.label, ratio))
    });
    all
}

/// A dot for each speed-up, in a strip for each engine.
pub fn devices(all: &[Found]) -> Vec<Strip> {
    let mut engines: BTreeMap<&str, Vec<Dot>> = BTreeMap::new();
    for found in all {
        let details = vec![found.analysis().title.to_string(), found.comparison.replace('`', "")];
        let dot = Dot { factor: found.speed_up.ratio, target: found.fast.target, details };
        engines.entry(found.analysis().runtime.family()).or_default().push(dot);
    }
    let strip = |(engine, dots): (&str, Vec<Dot>)| Strip {
        name: format!("{engine} ({})", dots.len()),
        dots,
    };
    engines.into_iter().map(strip).collect()
}
