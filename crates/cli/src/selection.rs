//! Validates the requested experiments, sizes and cases, and turns them into a `Request`.

use crate::{
    args::{CaseOptions, GroupOptions},
    output::terminal,
};
use anyhow::{Result, bail, ensure};
use lanebench_model::{Description, ExperimentInfo, GroupName, Request, Settings, Size};

/// The experiments that `patterns` match, in the order of `patterns`. Each is paired with
/// whether its pattern is its exact name.
pub fn select_experiments<'a>(
    description: &'a Description,
    patterns: &[String],
) -> Result<Vec<(&'a ExperimentInfo, bool)>> {
    let wildcard = ["*".to_owned()];
    let mut selected: Vec<(&ExperimentInfo, bool)> = Vec::new();
    for text in if patterns.is_empty() { &wildcard } else { patterns } {
        let name = text.to_lowercase();
        let pattern = glob::Pattern::new(&name).ok();
        let is_match = |info: &&ExperimentInfo| {
            info.name == name
                || (!info.hidden
                    && pattern.as_ref().is_some_and(|pattern| pattern.matches(&info.name)))
        };
        let matches: Vec<_> = description.experiments.iter().filter(is_match).collect();
        ensure!(!matches.is_empty(), "no experiment matches {text:?}; `lanebench list` names them");
        for info in matches {
            if !selected.iter().any(|(earlier, _)| earlier.name == info.name) {
                selected.push((info, info.name == name));
            }
        }
    }
    Ok(selected)
}

/// `arguments` has the value of each `--size`.
pub fn parse_sizes(arguments: &[String]) -> Result<Vec<Size>> {
    let sizes = Size::parse_list(&arguments.join(";"))?;
    ensure!(arguments.is_empty() || !sizes.is_empty(), "--size has no value");
    Ok(sizes)
}

pub fn list_default_groups(info: &ExperimentInfo) -> Vec<GroupName> {
    info.default_sizes
        .iter()
        .map(|&size| GroupName { experiment: info.name.clone(), size })
        .collect()
}

pub fn create_request(
    description: &Description,
    groups: &GroupOptions,
    cases: &CaseOptions,
    settings: Settings,
    has_browser: bool,
) -> Result<Request> {
    let sizes = parse_sizes(&groups.sizes)?;
    let mut selected = select_experiments(description, &groups.experiments)?;
    check_cases(description, &selected, cases, &settings, has_browser)?;
    selected.retain(|(info, _)| {
        cases.variants.is_empty()
            || cases.variants.iter().any(|variant| info.variants.contains(variant))
    });

    let mut request = Request { settings, ..cases.to_request() };
    let fits_any_experiment =
        |size: Size| selected.iter().any(|(info, _)| info.sizes.fits_kind(size));
    for &(info, is_named) in &selected {
        // Each experiment gets the sizes of its own kind, count or plane. A size that fits no
        // experiment, or a named experiment that fits no size, is kept so that `validate` rejects
        // it.
        let mut experiment_sizes: Vec<Size> = sizes
            .iter()
            .copied()
            .filter(|&size| info.sizes.fits_kind(size) || !fits_any_experiment(size))
            .collect();
        if sizes.is_empty() {
            experiment_sizes.clone_from(&info.default_sizes);
        } else if experiment_sizes.is_empty() && is_named {
            experiment_sizes.clone_from(&sizes);
        } else if experiment_sizes.is_empty() {
            terminal::print_note(&format!(
                "Skipping {}, which takes sizes from {}.",
                info.name, info.sizes
            ));
        }
        request.groups.extend(
            experiment_sizes
                .into_iter()
                .map(|size| GroupName { experiment: info.name.clone(), size }),
        );
    }
    request.validate(&description.experiments)?;
    Ok(request)
}

pub fn check_variants<'a>(
    selected: &[(&ExperimentInfo, bool)],
    mut variants: impl Iterator<Item = &'a String>,
) -> Result<()> {
    let Some(unknown) =
        variants.find(|&variant| !selected.iter().any(|(info, _)| info.variants.contains(variant)))
    else {
        return Ok(());
    };
    match selected {
        [(only, _)] => {
            bail!("{} has no variant {unknown:?}; it has {}", only.name, only.variants.join(", "))
        }
        _ => bail!(
            "none of these experiments has a variant {unknown:?}; `lanebench list` names them"
        ),
    }
}

fn check_cases(
    description: &Description,
    selected: &[(&ExperimentInfo, bool)],
    cases: &CaseOptions,
    settings: &Settings,
    has_browser: bool,
) -> Result<()> {
    let baseline = settings.baseline.as_ref();
    check_variants(
        selected,
        cases.variants.iter().chain(baseline.map(|baseline| &baseline.variant)),
    )?;
    let baseline_target = baseline.and_then(|baseline| baseline.target);
    for target in cases.targets.iter().chain(&baseline_target) {
        ensure!(
            has_browser || !target.is_wasm(),
            "{target} runs in a browser: add --browser chromium"
        );
        let available =
            description.targets.iter().map(|target| target.name()).collect::<Vec<_>>().join(", ");
        ensure!(
            target.is_wasm() || description.targets.contains(target),
            "this machine cannot run {target}; it has {available}"
        );
    }
    let native_cases = || selected.iter().flat_map(|(info, _)| &info.cases);
    if let Some((baseline, target)) =
        baseline.zip(baseline_target).filter(|(_, target)| !target.is_wasm())
    {
        let variant_cases = || native_cases().filter(|case| case.variant == baseline.variant);
        let example =
            variant_cases().next().map(|case| format!("; try {}@{}", case.variant, case.target));
        ensure!(
            variant_cases().any(|case| case.target == target),
            "there is no case {baseline}{}",
            example.unwrap_or_default()
        );
    }
    let filter = cases.to_request();
    let selects_wasm = has_browser
        && (cases.targets.is_empty() || cases.targets.iter().any(|target| target.is_wasm()));
    ensure!(
        selects_wasm || native_cases().any(|case| filter.selects(&case.variant, case.target)),
        "no case has both that variant and that target; `lanebench check` with `--format csv` lists the cases"
    );
    Ok(())
}
