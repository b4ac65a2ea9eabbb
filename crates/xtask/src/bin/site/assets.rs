//! The catalogue, the listings and the results that the site ships.

use crate::{
    arm64, engines,
    files::{workspace, write, write_json},
    lessons, probes, shipped,
};
use anyhow::Result;
use lanebench_explain::{CaseListing, glossary};
use lanebench_measure::module::Listed;
use lanebench_model::{Target, link};
use lanebench_site::catalogue::{self, Catalogue, Experiment, ModuleFile};
use std::{collections::BTreeMap, fs};

pub type Listings = Vec<(String, Vec<CaseListing>)>;

pub fn write_all() -> Result<()> {
    let mut catalogue =
        Catalogue { published: shipped::write_published()?, ..Catalogue::default() };
    let (mut all, mut wasm) = (Listings::new(), Vec::new());
    for target in [Target::Wasm, Target::WasmSimd128] {
        let (file, listed, listings) = wasm_build(target)?;
        catalogue.modules.push(file);
        wasm.push(listed.module.description().clone());
        all.extend(listings);
    }
    // SAFETY: it is the entry point that `export_module!` made.
    let mut native = unsafe { Listed::native(lanebench_kernels::lanebench_dispatch) }?;
    all.extend(native.all_listings()?);
    all.extend(arm64::recorded()?);
    engines::add_to(all.iter_mut().flat_map(|it| &mut it.1))?;
    write_listings(all)?;

    lessons::add_lessons(&mut catalogue, native.module.description(), &wasm)?;
    write_json(catalogue::PATH, &catalogue)?;
    write_json("assets/examples.json", &lessons::examples(&catalogue)?)?;
    write("assets/tier-probe.wasm", wat::parse_str(probes::tier())?)?;
    write("assets/loads-probe.wasm", wat::parse_str(probes::loads())?)?;
    shipped::write_recorded()
}

fn wasm_build(target: Target) -> Result<(ModuleFile, Listed, Listings)> {
    let path = format!("assets/{target}.wasm");
    let bytes = fs::read(workspace().join(format!("target/compiled/kernels-{target}.wasm")))?;
    write(&path, &bytes)?;
    let mut listed = Listed::interpreted(&bytes)?;
    let listings = listed.all_listings()?;
    let summaries = |cases: &[CaseListing]| cases.iter().map(CaseListing::summary).collect();
    let experiments =
        listings.iter().map(|(name, cases)| (name.clone(), summaries(cases))).collect();
    Ok((ModuleFile { path, target, experiments, benchmarks: None }, listed, listings))
}

fn write_listings(all: Listings) -> Result<()> {
    let mut listings = BTreeMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|(name, cases)| listings.entry(name).or_default().extend(cases));
    for (experiment, cases) in &listings {
        write(&Experiment::code_path(experiment), link::compress(&serde_json::to_string(cases)?))?;
    }
    let lines = listings
        .values()
        .flatten()
        .flat_map(|it| it.all_functions().chain(it.engines.iter().map(|it| &it.function)))
        .flat_map(|it| &it.lines);
    let mnemonics: BTreeMap<_, _> =
        lines.filter(|line| line.vector_bits > 0).map(|line| (line.mnemonic(), ())).collect();
    let meanings = mnemonics.into_keys().filter_map(|it| Some((it, glossary::meaning(it)?)));
    write_json("assets/glossary.json", &BTreeMap::from_iter(meanings))
}
