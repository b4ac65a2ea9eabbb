//! The code of a user's cases: as it was sampled natively, as wasm, and as engines compile that.

use crate::{
    output::{Listings, NamedListing, Results},
    runtimes::{Runtimes, engines, native::SampledCode},
    site::Site,
};
use anyhow::Result;
use lanebench_build::{Artifact, loops::pointer_name};
use lanebench_explain::{CaseListing, wasm::WasmFile};
use lanebench_model::{Build, GroupName, GroupSize, Request, Run};
use lanebench_report::document::Part;
use std::collections::HashMap;

pub struct UserListing {
    pub artifact_index: usize,
    build: Build,
    group: GroupName,
    pub listing: CaseListing,
}

#[derive(Default)]
pub struct UserListings {
    entries: Vec<UserListing>,
    /// About machine code that is unavailable.
    warnings: Vec<String>,
}

impl UserListings {
    pub fn read(
        artifacts: &[Artifact],
        sampled_code: Vec<SampledCode>,
        groups: &[GroupName],
    ) -> Result<Self> {
        let (wasm, native): (Vec<_>, Vec<_>) =
            artifacts.iter().enumerate().partition(|(_, artifact)| artifact.target.is_wasm());
        let create_entry = |(artifact_index, artifact): (usize, &Artifact), group, listing| {
            UserListing { artifact_index, build: artifact.build.clone(), group, listing }
        };
        let sampled = sampled_code
            .into_iter()
            .map(|code| create_entry(native[code.library_index], code.group, code.listing));
        let (mut entries, mut wasm_entries): (Vec<_>, _) = (sampled.collect(), Vec::new());
        for (index, artifact) in wasm {
            let file = WasmFile::read(&artifact.path)?;
            for group in groups {
                let is_counterpart =
                    |entry: &&UserListing| entry.group == *group && entry.build == artifact.build;
                let counterparts: Vec<_> =
                    entries.iter().filter(is_counterpart).map(|entry| &entry.listing).collect();
                // A benchmark executable names no variants.
                let mut variants: Vec<_> = match artifact.variants.is_empty() {
                    true => counterparts.iter().map(|listing| &listing.variant).collect(),
                    false => artifact.variants.iter().collect(),
                };
                variants.dedup();
                for variant in variants {
                    let counterpart =
                        counterparts.iter().copied().rfind(|listing| listing.variant == *variant);
                    let exported = file
                        .exported_constant(&pointer_name(variant))
                        .and_then(|pointer| file.pointed_to(pointer).ok());
                    if let Some(function) =
                        exported.or_else(|| file.named(&counterpart?.kernel().name))
                    {
                        let listing =
                            file.listing(variant, artifact.target, vec![function], counterpart);
                        wasm_entries.push(create_entry((index, artifact), group.clone(), listing));
                    }
                }
            }
        }
        entries.extend(wasm_entries);
        Ok(Self { entries, warnings: Vec::new() })
    }

    pub(super) fn add_machine_code(
        &mut self,
        runtimes: &Runtimes,
        site: &Site,
        request: &Request,
    ) -> Result<()> {
        let selected = self
            .entries
            .iter_mut()
            .filter(|entry| request.selects(&entry.listing.variant, entry.listing.target));
        let mut wasm: Vec<_> = selected
            .filter_map(|entry| {
                Some((site.module_paths.get(&entry.artifact_index)?.clone(), &mut entry.listing))
            })
            .collect();
        if runtimes.has_browsers() && !wasm.is_empty() {
            self.warnings = engines::add_machine_code(runtimes, site, request, &mut wasm)?;
        }
        Ok(())
    }

    /// Gives the browsers' cases their findings: from their own engine's code, if that is known.
    pub(super) fn annotate_run(&self, run: &mut Run) {
        let mut listings = HashMap::new();
        for UserListing { group, build, listing, .. } in &self.entries {
            listings.insert(
                (
                    group.experiment.clone(),
                    GroupSize::from(group.size),
                    listing.variant.clone(),
                    Some(listing.target),
                    build.clone(),
                ),
                listing,
            );
        }
        for runtime in run.runtimes.iter_mut().filter(|runtime| runtime.is_browser()) {
            for group in &mut runtime.groups {
                for case in &mut group.cases {
                    let key = (
                        group.experiment.clone(),
                        group.size.clone(),
                        case.variant.clone(),
                        case.target,
                        case.build.clone(),
                    );
                    let Some(listing) = listings.get(&key) else { continue };
                    let code = case.code.insert(listing.summary());
                    if let Some(engine) = listing
                        .engines
                        .iter()
                        .find(|code| code.engine == runtime.name && code.findings.is_some())
                    {
                        (code.findings, code.hot_loop) =
                            (engine.findings.clone(), engine.function.kept_loop());
                    }
                }
            }
        }
    }

    /// Those of each experiment's largest size.
    pub fn iter_largest(&self) -> impl Iterator<Item = &UserListing> {
        let mut largest = HashMap::new();
        for GroupName { experiment, size } in self.entries.iter().map(|entry| &entry.group) {
            largest.entry(experiment).and_modify(|max| *max = size.max(*max)).or_insert(size);
        }
        self.entries
            .iter()
            .filter(move |entry| *largest[&entry.group.experiment] == entry.group.size)
    }

    /// The working tree's, for the page.
    pub fn get_newest(&self, experiment: &str) -> Vec<CaseListing> {
        let newest = self
            .iter_largest()
            .filter(|entry| entry.group.experiment == experiment && entry.build != Build::Main);
        newest.map(|entry| entry.listing.clone()).collect()
    }

    pub fn to_parts(&self, request: &Request) -> Vec<Part> {
        let selected = self
            .iter_largest()
            .filter(|entry| request.selects(&entry.listing.variant, entry.listing.target));
        let named = selected.map(|entry| NamedListing {
            experiment: format!("{} {}", entry.group, entry.build.name()).trim_end().to_owned(),
            reference: false,
            listing: entry.listing.clone(),
        });
        let mut parts = Listings(named.collect()).to_document().0;
        parts.extend(self.warnings.iter().cloned().map(Part::Warning));
        parts
    }
}
