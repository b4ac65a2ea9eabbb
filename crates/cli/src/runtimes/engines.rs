//! Captures the machine code that a browser's engine generates for wasm, from the jitdump of a
//! separate launch. That launch may have no sandbox, so it runs only locally built modules.

use super::{browser::InstalledBrowser, scheduling::Runtimes};
use crate::{interrupt, site::Site};
use anyhow::{Context, Result};
use lanebench_explain::{CaseListing, wasm::renamed};
use lanebench_measure::Event;
use lanebench_model::{Request, Settings};
use linux_perf_data::jitdump::{JitDumpReader, JitDumpRecord};
use std::{collections::HashMap, fs, ops::ControlFlow, path::Path, sync::Arc};

/// Each function is renamed to this prefix, its module index and its function index.
const NAME_PREFIX: &str = "lanebench$";
/// The time budget of a group. The warm-up alone makes the engine optimise the code.
const CAPTURE_SECONDS: f64 = 0.05;

/// Maps a module index and a function index to the code's address and bytes.
type OptimisedCode = HashMap<(usize, u32), (usize, Vec<u8>)>;

/// Adds each engine's code to wasm `listings`, which are paired with their module's path in `site`.
/// Returns warnings about code that is not available.
pub fn add_machine_code(
    runtimes: &Runtimes,
    site: &Site,
    request: &Request,
    listings: &mut [(String, &mut CaseListing)],
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let (site, paths) = rename_functions(site)?;
    for browser in runtimes.browsers.iter().filter(|_| !interrupt::is_requested()) {
        if !browser.supports_jitdump() {
            warnings.push(format!("The machine code of {} is not available here. That of Chromium and WebKit is, on x64 Linux.", browser.get_name()));
            continue;
        }
        let (engine, optimised) = capture_code(browser, runtimes, &site, request)?;
        let mut missing_cases = Vec::new();
        for (path, listing) in listings.iter_mut() {
            let function_index = listing.hot_function().unwrap_or(listing.kernel()).number;
            let module_index = paths.iter().position(|other| other == path);
            match module_index.zip(function_index).and_then(|key| optimised.get(&key)) {
                #[cfg(target_arch = "x86_64")]
                Some((start, code)) => {
                    let engine_listing = lanebench_explain::native::engine_listing(
                        &engine,
                        code,
                        *start,
                        listing.findings.as_ref(),
                    );
                    listing.engines.push(engine_listing);
                }
                _ => missing_cases.push(format!("{}@{}", listing.variant, listing.target)),
            }
        }
        missing_cases.dedup();
        let names = lanebench_report::units::first_few(missing_cases.into_iter(), 5);
        if !names.is_empty() {
            warnings.push(format!("{engine} generated no separate optimised code for {names}."));
        }
    }
    Ok(warnings)
}

/// A jitdump identifies a function only by name and index, so the module index is put into the
/// name.
fn rename_functions(site: &Site) -> Result<(Site, Vec<String>)> {
    let (mut files, catalogue) = ((*site.extra_files).clone(), site.read_catalogue()?);
    for (module_index, module) in catalogue.modules.iter().enumerate() {
        let bytes = site
            .read_file(&module.path)
            .with_context(|| format!("the site has no module {}", module.path))?;
        files.insert(
            module.path.clone(),
            renamed(&bytes, |index| format!("{NAME_PREFIX}{module_index}${index}$")),
        );
    }
    Ok((
        Site { extra_files: Arc::new(files), ..site.clone() },
        catalogue.modules.into_iter().map(|module| module.path).collect(),
    ))
}

fn capture_code(
    browser: &InstalledBrowser,
    runtimes: &Runtimes,
    site: &Site,
    request: &Request,
) -> Result<(String, OptimisedCode)> {
    let (directory, mut engine) = (browser.create_directory()?, String::new());
    let settings = Settings { max_seconds: Some(CAPTURE_SECONDS), ..Settings::default() };
    let listener = &mut |events: Vec<Event>| {
        for event in events {
            if let Event::Runtime(runtime) = event {
                engine = runtime.name;
            }
        }
        ControlFlow::Continue(())
    };
    browser.measure(
        vec![Request { settings, ..request.clone() }],
        site,
        &runtimes.options,
        Some(directory.path()),
        listener,
    )?;
    let mut optimised = OptimisedCode::new();
    // A dump is truncated when its process is killed, so records before a read error are kept.
    for file in fs::read_dir(directory.path())?.flatten() {
        let _ = read_dump(&file.path(), &mut optimised);
    }
    Ok((engine, optimised))
}

fn read_dump(path: &Path, optimised: &mut OptimisedCode) -> Result<()> {
    let mut reader = JitDumpReader::new(fs::File::open(path)?)?;
    while let Some(record) = reader.next_record()? {
        if let JitDumpRecord::CodeLoad(load) = record.parse()?
            && let Some(key) =
                parse_record_name(&String::from_utf8_lossy(&load.function_name.as_slice()))
        {
            optimised
                .insert(key, (load.code_addr as usize, load.code_bytes.as_slice().into_owned()));
        }
    }
    Ok(())
}

/// Returns the module and function indices if `name` is a record of V8's or JavaScriptCore's top
/// tier. On-stack replacement code is ignored, because it serves only one call.
fn parse_record_name(name: &str) -> Option<(usize, u32)> {
    let is_top_tier =
        name.ends_with("-turbofan") || (name.contains("OMG") && !name.contains("OSR"));
    let mut numbers = name.split_once(NAME_PREFIX).filter(|_| is_top_tier)?.1.split('$');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_optimising_tier_counts() {
        let names = [
            "JS:lanebench$1$27$-27-turbofan",
            "JSC-WasmOMG: x[lanebench$1$27$]",
            "JS:lanebench$1$27$-27-liftoff",
            "JSC-WasmBBQ: x[lanebench$1$27$]",
            "JS:other-27-turbofan",
        ];
        assert_eq!(names.map(parse_record_name), [Some((1, 27)), Some((1, 27)), None, None, None]);
    }
}
