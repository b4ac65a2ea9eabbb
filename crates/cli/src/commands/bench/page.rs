//! Builds the site that presents a crate's benchmarks as a lesson.

use super::plan::Plan;
use crate::{
    args,
    pipeline::UserListings,
    site::{CrateFiles, Site, UserSite},
};
use anyhow::Result;
use lanebench_measure::benchmarks::Hosted;
use lanebench_model::{ExperimentInfo, GroupName, SizeRange};
use lanebench_site::catalogue::ModuleFile;
use std::env;

/// With no `groups`, a browser only lists the benchmarks.
pub fn create_site(
    args: &args::Bench,
    plan: &Plan,
    groups: &[GroupName],
    listings: &UserListings,
) -> Result<Site> {
    let mut site = UserSite {
        title: plan.modules[0].bench.get_package_name().to_owned(),
        question: "How fast are its benchmarks in this browser?".to_owned(),
        code_digest: plan.digest,
        ..UserSite::default()
    };
    for module in plan.modules.iter().filter(|module| module.artifact.target.is_wasm()) {
        let [path, hosted_path, files] = ["", ".json", "/="].map(|suffix| {
            format!("api/benchmarks/{:016x}/{}.wasm{suffix}", plan.secret, module.artifact_index)
        });
        let forwarded = args
            .variables
            .iter()
            .filter_map(|name| Some(format!("{name}={}", env::var(name).ok()?)));
        // The crate's directory is the module's root.
        let variables = forwarded.chain(["CARGO_MANIFEST_DIR=/".to_owned()]).collect();
        site.crates.push(CrateFiles {
            address: files.clone(),
            directory: module.bench.get_directory().into(),
        });
        let hosted = Hosted {
            suite: module.suite.clone(),
            lists_as: groups.is_empty().then_some(module.artifact_index),
            variables,
            files,
        };
        site.files.insert(hosted_path.clone(), serde_json::to_vec(&hosted)?);
        let file = ModuleFile {
            path,
            target: module.artifact.target,
            experiments: Vec::new(),
            benchmarks: Some(hosted_path),
        };
        site.add_module(module.artifact_index, file, module.artifact.read_stripped()?);
    }
    for info in merge_experiments(plan, groups) {
        site.add_experiment(&info, &listings.get_newest(&info.name))?;
    }
    site.into_site(None)
}

/// One experiment for each name, with all its sizes and variants.
fn merge_experiments(plan: &Plan, groups: &[GroupName]) -> Vec<ExperimentInfo> {
    let mut merged: Vec<ExperimentInfo> = Vec::new();
    let experiments = plan.modules.iter().flat_map(|module| &module.suite.description.experiments);
    for group in groups {
        for info in experiments
            .clone()
            .filter(|info| info.name == group.experiment && info.sizes.allow(group.size))
        {
            let entry = match merged.iter().position(|entry| entry.name == info.name) {
                Some(index) => &mut merged[index],
                None => merged.push_mut(info.clone()),
            };
            if !entry.default_sizes.contains(&group.size) {
                entry.default_sizes.push(group.size);
                let counts = entry.default_sizes.iter().map(|size| size.elements());
                entry.sizes = SizeRange::Count {
                    min: counts.clone().min().unwrap_or(0),
                    max: counts.max().unwrap_or(0),
                };
            }
            for variant in &info.variants {
                if !entry.variants.contains(variant) {
                    entry.variants.push(variant.clone());
                }
            }
        }
    }
    merged
}
