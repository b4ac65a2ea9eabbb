use crate::{
    args,
    output::{Listings, NamedListing, Results, terminal},
    runtimes::{Runtimes, engines, native},
    selection,
    site::Site,
    status::Status,
};
use anyhow::{Result, bail};
use lanebench_explain::CaseListing;
use lanebench_model::{ExperimentInfo, GroupName, Request, Target, link};
use lanebench_site::catalogue::Experiment;

pub fn run(args: &args::Asm) -> Result<Status> {
    let mut kernels = native::load_built_in();
    let description = &kernels.module.description().clone();
    let selected =
        selection::select_experiments(description, std::slice::from_ref(&args.experiment))?;
    selection::check_variants(&selected, args.cases.variants.iter())?;
    let filter = args.cases.to_request();
    // Listings for targets that this binary lacks are embedded with the page. Those of another
    // architecture are shown only on request.
    let is_requested_foreign =
        |target: &Target| filter.targets.contains(target) && !description.targets.contains(target);
    let embedded_targets: Vec<Target> = Target::ALL
        .into_iter()
        .filter(|target| target.is_wasm() || is_requested_foreign(target))
        .collect();
    if embedded_targets.iter().any(is_requested_foreign) {
        Site::require_page()?;
    }

    let mut entries = Vec::new();
    for (index, info) in description.experiments.iter().enumerate() {
        if !selected.iter().any(|&(other, _)| other == info) {
            continue;
        }
        let cases =
            (0..).zip(&info.cases).filter(|(_, case)| filter.selects(&case.variant, case.target));
        let native =
            cases.map(|(case, _)| kernels.listing(index, case)).collect::<Result<Vec<_>, _>>()?;
        let embedded = read_embedded_listings(info)?.into_iter().filter(|case| {
            embedded_targets.contains(&case.target) && filter.selects(&case.variant, case.target)
        });
        entries.extend(native.into_iter().chain(embedded).map(|listing| NamedListing {
            experiment: info.name.clone(),
            reference: !listing.target.is_wasm() && embedded_targets.contains(&listing.target),
            listing,
        }));
    }
    if entries.is_empty() {
        bail!("there is no code for that case: {}", explain_missing_case(selected[0].0, &filter)?);
    }
    let runtimes = Runtimes::find(&args::RuntimeOptions {
        browsers: args.browsers.clone(),
        ..Default::default()
    })?;
    entries.iter_mut().for_each(|entry| entry.listing.engines.clear());
    if runtimes.has_browsers() {
        let site = Site::default();
        let modules = site.read_catalogue()?.modules;
        let mut wasm_listings = Vec::new();
        for NamedListing { listing, .. } in &mut entries {
            if let Some(module) = modules.iter().find(|module| module.target == listing.target) {
                wasm_listings.push((module.path.clone(), listing));
            }
        }
        let groups = selected.iter().filter_map(|(info, _)| select_warm_up_group(info)).collect();
        let request = Request { groups, ..filter };
        for warning in engines::add_machine_code(&runtimes, &site, &request, &mut wasm_listings)? {
            terminal::print_note(&warning);
        }
    }
    Listings(entries).print(args.print.format).map(|()| Status::Success)
}

/// Selects the largest default size that fits in cache, so that the engine optimises its loops
/// early.
fn select_warm_up_group(info: &ExperimentInfo) -> Option<GroupName> {
    let size = info
        .default_sizes
        .iter()
        .rfind(|size| size.elements() <= 1 << 18)
        .or(info.default_sizes.first())?;
    Some(GroupName { experiment: info.name.clone(), size: *size })
}

fn read_embedded_listings(info: &ExperimentInfo) -> Result<Vec<CaseListing>> {
    let site = Site::default();
    let Some(file) = site.read_file(&Experiment::code_path(&info.name)) else {
        return Ok(Vec::new());
    };
    Ok(serde_json::from_str(&link::expand(std::str::from_utf8(&file)?)?)?)
}

fn explain_missing_case(info: &ExperimentInfo, filter: &Request) -> Result<String> {
    let catalogue = Site::default().read_catalogue()?;
    let in_browser = catalogue.experiments.iter().filter(|other| other.name == info.name);
    let mut absent = in_browser.flat_map(|other| &other.absent).chain(&info.absent);
    if let Some(absent) = absent.find(|absent| filter.selects(&absent.variant, absent.target)) {
        return Ok(absent.reason.clone());
    }
    let is_requested =
        |variant: &String| filter.variants.is_empty() || filter.variants.contains(variant);
    let available: Vec<_> = info
        .cases
        .iter()
        .filter(|case| is_requested(&case.variant))
        .map(|case| format!("{}@{}", case.variant, case.target))
        .collect();
    Ok(format!("this machine has {}", available.join(", ")))
}
