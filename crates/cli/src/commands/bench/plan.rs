//! Turns the built artifacts and their listings into suites and a request.

use super::{
    groups::{CaseLocation, locate_cases},
    skipped::SkippedBenchmarks,
};
use crate::{
    args,
    pipeline::notes,
    runtimes::native::{self, Executable},
    selection,
};
use anyhow::{Result, bail, ensure};
use lanebench_build::{
    Artifact,
    benches::{Bench, BuiltBenches, WASI, Workspace},
};
use lanebench_measure::benchmarks::{Benchmark, Listing, Suite};
use lanebench_model::{
    Author, CaseInfo, Description, Digest, Element, ExperimentInfo, GroupName, Reference, Request,
    Role, SizeRange, Target,
};
use std::collections::{HashMap, HashSet};

/// The native target that rustc builds for without feature flags.
pub const DEFAULT_TARGET: Target =
    if cfg!(target_arch = "aarch64") { Target::Arm64Neon } else { Target::X64 };

pub struct Module<'a> {
    pub artifact_index: usize,
    pub artifact: &'a Artifact,
    pub bench: &'a Bench,
    pub suite: Suite,
}

pub struct Plan<'a> {
    pub modules: Vec<Module<'a>>,
    locations: Vec<CaseLocation>,
    pub digest: Digest,
    /// Makes the modules' URLs on the server unguessable.
    pub secret: u64,
}

/// The default native target comes first.
pub fn select_targets(
    args: &args::Bench,
    workspace: &Workspace,
    needs_wasm: bool,
) -> Result<Vec<Target>> {
    let requested = &args.measurement.cases.targets;
    let available = native::load_built_in().module.description().targets.clone();
    for target in requested {
        ensure!(
            needs_wasm || !target.is_wasm(),
            "{target} runs in a browser: add --browser chromium"
        );
        let can_run = target.is_wasm() || (available.contains(target) && *target >= DEFAULT_TARGET);
        ensure!(can_run, "this machine cannot build and run {target}");
    }
    if needs_wasm && let Some(command) = workspace.toolchain.check_target(WASI)? {
        bail!("a browser needs Rust's WASI target: {command}");
    }
    let all_wasm = needs_wasm && !requested.iter().any(|target| target.is_wasm());
    let others = Target::ALL.into_iter().filter(|target| {
        *target != DEFAULT_TARGET && (requested.contains(target) || (all_wasm && target.is_wasm()))
    });
    Ok([DEFAULT_TARGET].into_iter().chain(others).collect())
}

pub fn get_executable(bench: &Bench) -> Executable {
    Executable { directory: bench.get_directory().into(), variables: bench.get_variables() }
}

impl<'a> Plan<'a> {
    /// `listings` has one element for each artifact.
    pub fn new(
        workspace: &'a Workspace,
        built: &'a BuiltBenches,
        listings: &[Listing],
        skipped: &mut SkippedBenchmarks,
    ) -> Result<Self> {
        let (mut distinct, mut indices) = (Vec::<(&str, &Benchmark)>::new(), HashMap::new());
        for (&bench_index, listing) in built.bench_indices.iter().zip(listings) {
            for benchmark in &listing.benchmarks {
                indices.entry((bench_index, &benchmark.id)).or_insert_with(|| {
                    distinct.push((workspace.benches[bench_index].get_name(), benchmark));
                    distinct.len() - 1
                });
            }
        }
        let (locations, mut modules) = (locate_cases(&distinct), Vec::new());
        for (artifact_index, (artifact, listing)) in
            built.artifacts.iter().zip(listings).enumerate()
        {
            let bench_index = built.bench_indices[artifact_index];
            let bench = &workspace.benches[bench_index];
            if notes::is_mislabelled(artifact) {
                skipped.add_mislabelled(bench);
                continue;
            }
            let members =
                listing.benchmarks.iter().map(|benchmark| indices[&(bench_index, &benchmark.id)]);
            // Every build replays the same earlier benchmarks.
            let (benchmarks, module_locations): (_, Vec<_>) =
                members.map(|index| (distinct[index].1.clone(), &locations[index])).unzip();
            let suite = create_suite(
                artifact,
                Listing { benchmarks, ..listing.clone() },
                &module_locations,
            );
            modules.push(Module { artifact_index, artifact, bench, suite });
        }
        Ok(Self {
            modules,
            locations,
            digest: built.digest,
            secret: getrandom::u64().map_err(anyhow::Error::msg)?,
        })
    }

    pub fn create_request(&self, args: &args::Bench) -> Result<Request> {
        let locations = &self.locations;
        let (options, sizes) = (&args.measurement, selection::parse_sizes(&args.sizes)?);
        let variants = options.cases.variants.clone();
        ensure!(!locations.is_empty() || args.filter.is_none(), "no benchmark matches the filter");
        ensure!(!locations.is_empty(), "no benchmark was found");
        for name in
            variants.iter().chain(options.baseline.as_ref().map(|baseline| &baseline.variant))
        {
            ensure!(
                locations.iter().any(|location| location.variant == *name),
                "no benchmark has the function {name:?}"
            );
        }
        let (mut groups, mut seen) = (Vec::new(), HashSet::new());
        for CaseLocation { group, variant } in locations {
            let is_selected = (sizes.is_empty() || sizes.contains(&group.size))
                && (variants.is_empty() || variants.contains(variant));
            if is_selected && seen.insert(group) {
                groups.push(group.clone());
            }
        }
        ensure!(
            !groups.is_empty(),
            "no benchmark has --size {} as its parameter",
            args.sizes.join(",")
        );
        let settings = options.to_settings();
        Ok(Request {
            groups,
            variants,
            settings,
            threshold: args.comparison.threshold,
            ..Request::default()
        })
    }
}

fn create_suite(artifact: &Artifact, listing: Listing, locations: &[&CaseLocation]) -> Suite {
    let (mut experiments, mut members, mut indices) =
        (Vec::new(), Vec::<Vec<usize>>::new(), HashMap::new());
    for (benchmark_index, (benchmark, CaseLocation { group, variant })) in
        listing.benchmarks.iter().zip(locations).enumerate()
    {
        let index = *indices.entry(group).or_insert(experiments.len());
        if index == experiments.len() {
            let GroupName { experiment, size } = group;
            experiments.push(ExperimentInfo {
                default_sizes: vec![*size],
                stated_work: Some((benchmark.elements, benchmark.bytes)),
                fixed_alignment: true,
                reference: Reference::None,
                ..ExperimentInfo::new(experiment, SizeRange::Only(*size), Element::Integer)
            });
            members.push(Vec::new());
        }
        let (variant, build) = (variant.clone(), artifact.build.clone());
        experiments[index].variants.push(variant.clone());
        experiments[index].cases.push(CaseInfo {
            variant,
            target: artifact.target,
            role: Role::Variant,
            build,
            class: None,
        });
        members[index].push(benchmark_index);
    }
    let (compiler, targets) = (artifact.compiler.clone(), vec![artifact.target]);
    let description =
        Description { author: Author::User, compiler, debug: false, targets, experiments };
    Suite { description, indices: members, listing }
}
