//! Any two cases side by side: their Rust, and what it compiled to.

use super::listing::{Glossary, Style, rust};
use crate::{
    app::App,
    state::Set,
    widgets::{Language, group, heading, paragraph, plain_options, select},
};
use lanebench_explain::{CaseListing, Function};
use lanebench_model::{Case, CompactSort, HotLoop};
use lanebench_report::{
    View,
    analysis::{Relative, are_outputs_uncompared},
    why::{self, Subject},
};
use lanebench_site::catalogue::Sources;
use yew::prelude::*;

#[derive(Clone, Copy)]
pub struct Panes<'a> {
    pub app: &'a App,
    pub experiment: &'a str,
    pub variants: &'a [String],
    /// The variants to open on, in place of the first and the last.
    pub contrast: Option<[&'a str; 2]>,
    pub listings: &'a [CaseListing],
    pub sources: &'a Sources,
    pub glossary: &'a Glossary,
    pub sets: &'a [&'a Set],
    /// `None` while the results are held back.
    pub view: Option<&'a View<'a>>,
}

fn name(listing: &CaseListing) -> String {
    format!("{}@{}", listing.variant, listing.target)
}

impl Panes<'_> {
    pub fn view(self) -> Html {
        let Self { app, experiment, variants, contrast, listings, sources, glossary, sets, view } =
            self;
        let mut ordered: Vec<&CaseListing> = listings.iter().collect();
        ordered.order_by_key(|listing| {
            (variants.iter().position(|variant| *variant == listing.variant), listing.target)
        });
        // Machine code is the easier to read.
        let chosen = [(0, "left"), (1, "right")].map(|(side, setting)| {
            let ends = [variants.first(), variants.last()];
            let usual = contrast.map(|it| it[side]).or(ends[side].map(String::as_str));
            let matching = |wanted: Option<&str>| {
                let all = ordered
                    .iter()
                    .filter(|it| [Some(&*name(it)), Some(&*it.variant)].contains(&wanted));
                all.min_by_key(|it| {
                    (it.target.is_wasm(), it.target.vector_bits().abs_diff(256), it.target)
                })
            };
            matching(app.route.get(setting)).or(matching(usual)).or(ordered.first()).copied()
        });
        let whole = app.route.get("whole").is_some();
        let pane = |(listing, (setting, label)): (Option<&CaseListing>, (_, _))| {
            let listing = listing?;
            let options = plain_options(ordered.iter().map(|listing| name(listing)));
            let picker = select(label, options, &name(listing), app.setter(setting));
            let architecture = listing.target.architecture();
            let source = sources.get_variant_text(experiment, &listing.variant, architecture);
            let (title, language) = match listing.target.is_wasm() {
                true => ("wasm text".to_owned(), Language::Wasm),
                false => (format!("{} assembly", listing.target), Language::Assembly),
            };
            let style = Style::new(listing, glossary, whole);
            let findings = |hot: &Option<HotLoop>| {
                hot.as_ref()
                    .map(|it| paragraph("small", &format!("Findings: {}.", why::in_words(it))))
                    .unwrap_or_default()
            };
            let about = [
                heading("h3", &title),
                paragraph("faint small", &provenance(sets, experiment, listing)),
                findings(&listing.findings),
            ];
            let mut parts = Vec::new();
            let is_shown =
                |it: &&Function| whole || listing.hot_loop().is_none() || it.hot_loop().is_some();
            parts.extend(
                listing.all_functions().filter(is_shown).map(|it| style.instructions(it, language)),
            );
            for own in &listing.engines {
                parts.extend([
                heading("h3", &format!("x64, as {} compiles it", own.engine)),
                paragraph("faint small", "Recorded from that engine's optimising tier, for this very wasm. Yours may differ."),
                findings(&own.findings),
                style.instructions(&own.function, Language::Assembly),
            ]);
            }
            let rust = group("source", [style.rust(source)]);
            Some(group("pane", [picker, rust, group("", about), group("", parts)]))
        };
        let panes = chosen
            .into_iter()
            .zip([("left", "First case"), ("right", "Second case")])
            .filter_map(pane);

        let file =
            sources.files.iter().find(|source| Some(source.name.as_str()) == app.route.get("file"));
        let files = std::iter::once((String::new(), "none".to_owned()))
            .chain(plain_options(sources.files.iter().map(|source| &source.name)));
        let extents = [("", "the hot loop"), ("1", "the whole function")];
        let (extent, file_name) =
            (if whole { "1" } else { "" }, file.map_or("", |file| &file.name));
        let settings = [
            select("Instructions", extents, extent, app.setter("whole")),
            select("Whole source file", files, file_name, app.setter("file")),
        ];
        group(
            "",
            [
                view.and_then(|view| difference(app, view, chosen)).unwrap_or_default(),
                group("actions", settings),
                group("panes", panes),
                file.map(|file| rust(&file.text, |_| "")).unwrap_or_default(),
            ],
        )
    }
}

/// At the size on show, from results that both cases have in one runtime if there are any.
fn difference(app: &App, view: &View, [first, second]: [Option<&CaseListing>; 2]) -> Option<Html> {
    let groups = view.groups();
    let asked = groups.iter().find(|group| Some(&*group[0].group.size) == app.route.get("size"));
    let at_size = asked.or(groups.iter().max_by_key(|group| group[0].group.size_in_elements()))?;
    let place = |listing: &CaseListing| {
        let hash = listing.summary().hash;
        let is_it = |case: &Case| {
            case.variant == listing.variant
                && case.code.as_ref().is_some_and(|it| it.hash == hash)
                && case.target == Some(listing.target)
        };
        at_size.iter().find_map(|&it| Some((it, it.fastest(is_it)?)))
    };
    let (listings, (a, row), (b, base)) = ([first?, second?], place(first?)?, place(second?)?);
    let [first, second] =
        [(a, row, listings[0]), (b, base, listings[1])].map(|(analysis, row, listing)| {
            let subject = Subject::of(analysis, row);
            Subject { hot: subject.hot.or(listing.findings.as_ref()), ..subject }
        });
    let relative = match std::ptr::eq(a, b) {
        true => a.ratio(row, base),
        false => Relative::unpaired(first.timing?, second.timing?)
            .filter(|_| a.set == b.set || app.runner.has_companion),
    };
    let is_advice = first.case.variant == second.case.variant
        || !(a.runtime.uncompared || are_outputs_uncompared(first.case, second.case));
    let sentence = why::between(&first, &second, relative.filter(|_| is_advice)?);
    let sentence = sentence.as_deref().unwrap_or("The times show no clear difference to explain.");
    let place = format!("{}; {}", a.heading(), a.title);
    Some(group("", [paragraph("", sentence), paragraph("faint small", &place)]))
}

/// Whether this is known to be the code behind the results on show.
fn provenance(sets: &[&Set], experiment: &str, listing: &CaseListing) -> String {
    let summary = listing.summary();
    let groups =
        sets.iter().flat_map(|set| set.run.groups()).filter(|group| group.experiment == experiment);
    let same_case = groups
        .flat_map(|group| &group.cases)
        .filter(|case| case.variant == listing.variant && case.target == Some(listing.target));
    let matches: Vec<bool> = same_case
        .map(|case| case.code.as_ref().is_some_and(|code| code.hash == summary.hash))
        .collect();
    let standing = match (matches.contains(&true), matches.contains(&false)) {
        (true, false) => "This is the code that was timed.",
        (true, true) => "Only some of the results shown are known to be from this code.",
        (false, true) => "For reference: the results shown may be from other code.",
        (false, false) => "For reference: this case has no result here.",
    };
    let caveat =
        if listing.target.is_wasm() { " An engine compiles it to machine code first." } else { "" };
    format!("{} bytes. {standing}{caveat}", summary.bytes)
}
