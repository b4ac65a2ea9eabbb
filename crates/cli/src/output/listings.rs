//! Code listings as a command's results.

use super::results::{Results, to_json};
use lanebench_explain::CaseListing;
use lanebench_model::HotLoop;
use lanebench_report::document::{Cell, Document, Part, Table};
use serde::Serialize;

#[derive(Serialize)]
pub struct NamedListing {
    pub experiment: String,
    /// The code comes from a build for another architecture, not from this binary.
    pub reference: bool,
    #[serde(flatten)]
    pub listing: CaseListing,
}

pub struct Listings(pub Vec<NamedListing>);

fn describe_findings(hot_loop: Option<&HotLoop>) -> Option<String> {
    Some(format!("Findings: {}.", lanebench_report::why::in_words(hot_loop?)))
}

impl Results for Listings {
    fn to_document(&self) -> Document {
        let mut parts = Vec::new();
        for NamedListing { experiment, reference, listing } in &self.0 {
            parts.push(Part::Heading(format!(
                "{experiment} {}@{}",
                listing.variant, listing.target
            )));
            let summary = listing.summary();
            let hot_loop = listing
                .hot_loop()
                .map_or("No loop".to_owned(), |hot_loop| format!("Hot loop: {hot_loop}"));
            let mut lines = vec![format!(
                "Code size: {} bytes. Hash: {}. {hot_loop}.",
                summary.bytes, summary.hash
            )];
            lines.extend(describe_findings(listing.findings.as_ref()));
            if listing.target.is_wasm() {
                lines.push(
                    "This is what the engine is given, not the machine code that it makes."
                        .to_owned(),
                );
            } else if *reference {
                lines.push(
                    "Reference: from a build for that architecture, not code that runs here."
                        .to_owned(),
                );
            }
            parts.push(Part::Lines(lines));
            let functions: Vec<_> = listing.functions.iter().map(ToString::to_string).collect();
            let reached: String =
                listing.reached.iter().map(|function| format!("\n{function}")).collect();
            parts.push(Part::Code(functions.join("\n; reached through a pointer:\n") + &reached));
            for engine_listing in &listing.engines {
                parts.push(Part::Heading(format!(
                    "{experiment} {}@{}, as {} compiles it",
                    listing.variant, listing.target, engine_listing.engine
                )));
                if let Some(findings) = describe_findings(engine_listing.findings.as_ref()) {
                    parts.push(Part::Lines(vec![findings]));
                }
                parts.push(Part::Code(engine_listing.function.to_string()));
            }
        }
        Document(parts)
    }

    fn to_records(&self) -> Table {
        let mut table = Table::with_header(
            "experiment,variant,target,#function,#offset,label,instruction,hot_loop,engine,source,#share",
        );
        for NamedListing { experiment, listing, .. } in &self.0 {
            let engines = listing.engines.iter().map(|code| (&*code.engine, &code.function));
            for (number, (engine, function)) in
                listing.all_functions().map(|function| ("", function)).chain(engines).enumerate()
            {
                let hot_loop = function.hot_loop();
                for (index, line) in function.lines.iter().enumerate() {
                    let fields = [
                        experiment.clone(),
                        listing.variant.clone(),
                        listing.target.to_string(),
                        number.to_string(),
                        line.offset.to_string(),
                        line.label.clone().unwrap_or_default(),
                        line.shown().trim().to_owned(),
                        hot_loop
                            .is_some_and(|hot_loop| hot_loop.lines.contains(&index))
                            .to_string(),
                        engine.to_owned(),
                        line.place.clone(),
                        (f64::from(line.share) / 1000.0).to_string(),
                    ];
                    table.rows.push(fields.map(Cell::from).to_vec());
                }
            }
        }
        table
    }

    fn to_json(&self) -> String {
        to_json(&self.0)
    }
}
