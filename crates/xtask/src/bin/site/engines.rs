//! The machine code that engines made of the kernels, kept so that building the site needs no browser.

use crate::files::workspace;
use anyhow::Result;
use lanebench_explain::{CaseListing, EngineListing, Hot};
use lanebench_model::Digest;
use std::{collections::BTreeMap, fs, io};

const PATH: &str = "www/engines.jsonl";

/// Takes the JSON of `lanebench asm --browser`, and keeps each hot loop under the hash of its wasm.
pub fn record() -> Result<()> {
    let listings: Vec<CaseListing> = serde_json::from_reader(io::stdin().lock())?;
    let kept = |it: CaseListing| {
        (it.summary().hash, it.engines.into_iter().filter_map(hot_loop_alone).collect::<Vec<_>>())
    };
    let all: BTreeMap<_, _> =
        listings.into_iter().map(kept).filter(|it| !it.1.is_empty()).collect();
    let lines = all.into_iter().map(|entry| Ok(serde_json::to_string(&entry)? + "\n"));
    Ok(fs::write(workspace().join(PATH), lines.collect::<Result<String>>()?)?)
}

fn hot_loop_alone(mut listing: EngineListing) -> Option<EngineListing> {
    let function = &mut listing.function;
    let mut hot = function.hot_loop()?.clone();
    function.lines = function.body(&hot).to_vec();
    hot.lines = 0..=function.lines.len() - 1;
    (function.loops, function.hot) = (Vec::new(), Hot::This(hot));
    Some(listing)
}

/// Code that has changed since gets none.
pub fn add_to<'a>(listings: impl Iterator<Item = &'a mut CaseListing>) -> Result<()> {
    let text = fs::read_to_string(workspace().join(PATH))?;
    let recorded: BTreeMap<Digest, Vec<EngineListing>> =
        text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    for listing in listings {
        listing.engines = recorded.get(&listing.summary().hash).cloned().unwrap_or_default();
    }
    Ok(())
}
