//! Lists the benchmarks of each artifact.

use super::{
    page,
    plan::{DEFAULT_TARGET, Plan, get_executable},
    skipped::SkippedBenchmarks,
};
use crate::{
    args, interrupt,
    pipeline::UserListings,
    runtimes::{Runtimes, Workload, native},
    selection,
};
use anyhow::{Result, ensure};
use lanebench_build::benches::{Bench, BuiltBenches, Workspace};
use lanebench_measure::{
    Event,
    benchmarks::{Id, Listing},
};
use lanebench_model::Request;
use regex_lite::Regex;
use std::{collections::HashSet, ops::ControlFlow, path::Path};

/// Returns one listing for each artifact. A wasm module's listing starts as a copy of its native
/// counterpart's, so that benchmarks missing from wasm are reported.
pub fn list_benchmarks(
    args: &args::Bench,
    workspace: &Workspace,
    built: &BuiltBenches,
    runtimes: &Runtimes,
    skipped: &mut SkippedBenchmarks,
) -> Result<Vec<Listing>> {
    let filter = args.filter.as_ref();
    // The inner error is the executable's. After an interrupt it means nothing.
    let list_natively = |path: &Path, bench: &Bench| {
        let listing =
            native::list_benchmarks(path, &get_executable(bench), filter.map_or("", Regex::as_str));
        ensure!(!interrupt::is_requested(), "interrupted while listing the benchmarks");
        Ok(listing)
    };
    let mut listings = Vec::<Listing>::new();
    let artifacts = built.artifacts.iter().zip(&built.bench_indices);
    for (artifact, bench_index) in artifacts.clone() {
        let bench = &workspace.benches[*bench_index];
        let counterpart = artifacts.clone().position(|(other, index)| {
            (&other.build, other.target, index) == (&artifact.build, DEFAULT_TARGET, bench_index)
        });
        listings.push(match counterpart.filter(|_| artifact.target.is_wasm()) {
            Some(index) => listings[index].clone(),
            None => {
                skipped.check_listing(bench, &artifact.build, list_natively(&artifact.path, bench)?)
            }
        });
    }
    let current_ids = listings
        .iter()
        .flat_map(|listing| &listing.benchmarks)
        .map(|benchmark| benchmark.id.to_string());
    let (current_ids, sizes): (HashSet<_>, _) =
        (current_ids.collect(), selection::parse_sizes(&args.sizes)?);
    let is_removed = |id: &Id| {
        let variants = &args.measurement.cases.variants;
        !current_ids.contains(&id.to_string())
            && (variants.is_empty()
                || [&id.group, &id.function, &id.parameter]
                    .iter()
                    .any(|part| variants.contains(part)))
            && (sizes.is_empty() || id.parameter.parse().is_ok_and(|size| sizes.contains(&size)))
    };
    for (bench_index, path) in &built.revision_executables {
        let bench = &workspace.benches[*bench_index];
        match path.as_deref().map(|path| list_natively(path, bench)).transpose()? {
            Some(Ok(Listing { benchmarks, .. })) => {
                let ids = benchmarks.into_iter().map(|benchmark| benchmark.id).filter(is_removed);
                skipped.add_removed(ids.map(|id| id.to_string()).collect());
            }
            _ => skipped.add_warning(format!(
                "The revision's own `{}` does not build or start, so any benchmark that was removed from it is not reported.",
                bench.get_name()
            )),
        }
    }
    if !runtimes.has_browsers() {
        return Ok(listings);
    }
    // A crate may have benchmarks for wasm alone.
    let empty_plan = Plan::new(
        workspace,
        built,
        &vec![Listing::default(); listings.len()],
        &mut SkippedBenchmarks::default(),
    )?;
    let workload = Workload {
        site: page::create_site(args, &empty_plan, &[], &UserListings::default())?,
        libraries: None,
    };
    let listener = &mut |events: Vec<Event>| {
        for event in events {
            let Event::Listed(index, benchmarks) = event else { continue };
            let listed_ids: HashSet<_> =
                listings[index].benchmarks.iter().map(|benchmark| benchmark.id.clone()).collect();
            listings[index].benchmarks.extend(benchmarks.into_iter().filter(|benchmark| {
                !listed_ids.contains(&benchmark.id)
                    && filter.is_none_or(|filter| filter.is_match(&benchmark.id.to_string()))
            }));
        }
        ControlFlow::Continue(())
    };
    runtimes.stream_events(&workload, false, vec![Request::default()], listener)?;
    Ok(listings)
}
