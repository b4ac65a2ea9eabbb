//! The notes and warnings that `try` prints after the results table.

use crate::args;
use lanebench_build::loops::{BuildConfig, Compiled, Project};
use lanebench_model::{DataSource, Outcome, Request, Run};
use lanebench_report::document::Part;
use std::path::Path;

/// The shortest suffix of `path` that distinguishes it from `others`. A report may be published,
/// and the full path may contain a user name.
fn get_unique_suffix(path: &Path, others: &[&Path]) -> String {
    let mut suffixes =
        path.ancestors().skip(1).filter_map(|directory| path.strip_prefix(directory).ok());
    let is_unique =
        |suffix: &&Path| others.iter().all(|&other| other == path || !other.ends_with(suffix));
    suffixes.find(is_unique).unwrap_or(path).display().to_string()
}

/// Describes the builds, and how their outputs were checked.
pub fn describe_conditions(args: &args::Try, project: &Project, compiled: &Compiled) -> Vec<Part> {
    let files: Vec<_> = project.builds.iter().map(|build| build.file.as_path()).collect();
    let toolchains: Vec<_> =
        project.builds.iter().flat_map(|build| &build.toolchain.name).map(Path::new).collect();
    let describe_build = |build: &BuildConfig| {
        let toolchain = build.toolchain.name.as_ref();
        let parts = [
            get_unique_suffix(&build.file, &files),
            toolchain.map(|name| get_unique_suffix(name.as_ref(), &toolchains)).unwrap_or_default(),
            build.flags.join(" "),
        ];
        format!(
            "{} is {}.",
            build.name.name(),
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
        )
    };
    let mut notes: Vec<_> = match &args.comparison.against {
        Some(revision) => vec![format!("main is {revision}, and pr is the working tree.")],
        None if project.builds.len() > 1 => project.builds.iter().map(describe_build).collect(),
        None => Vec::new(),
    };
    let info = &compiled.experiment;
    let kinds = info.data.map_or(Vec::new(), DataSource::kinds);
    notes.push(match kinds[..] {
        _ if args.no_check => "Outputs were not compared.".to_owned(),
        [only] if args.data.is_some() => format!("Outputs were checked on {} data alone.", only.name()),
        [_] => "Outputs must equal those of the first variant with a like signature, or for floats come close.".to_owned(),
        _ => format!("Outputs must equal those of the first variant with a like signature, or for floats come close, on {} kinds of data.", kinds.len()),
    });
    let mut native_targets = compiled.artifacts.iter_native().map(|artifact| artifact.target);
    if let Some(target) = native_targets.find(|target| target.vector_bits() == 0) {
        notes.push(format!("{target} is compiled with vectorising off."));
    }
    vec![Part::Notes(notes)]
}

/// Variants may differ legitimately, so this names the flags that relax the check.
pub fn advise_on_wrong_outputs(run: &Run) -> Vec<Part> {
    let advice = "If the functions need sorted, small or ASCII data, say so with --data. If their outputs may differ, give --no-check.";
    let is_wrong = run.cases().any(|case| matches!(case.outcome, Outcome::Wrong { .. }));
    if is_wrong { vec![Part::Lines(vec![advice.to_owned()])] } else { Vec::new() }
}

/// The functions that exist in no build that was run.
pub fn describe_absent_variants(compiled: &Compiled, request: &Request, run: &Run) -> Vec<Part> {
    let is_absent = |name: &&String| {
        (request.variants.is_empty() || request.variants.contains(name))
            && run.cases().all(|case| case.variant != **name)
    };
    let names =
        lanebench_report::units::list(compiled.experiment.variants.iter().filter(is_absent));
    let text = format!(
        "Not timed, as no build here has the architecture or the CPU features that it asks for: {names}."
    );
    if names.is_empty() || run.partial { Vec::new() } else { vec![Part::Warning(text)] }
}

/// Warns if both builds use the same crate, because they then cannot show a change in it.
pub fn describe_shared_crate(project: &Project) -> Option<String> {
    let [main, pr] = &project.builds[..] else { return None };
    (main.manifest.is_some() && main.manifest == pr.manifest).then(|| {
        "Both builds call the crate as it is now, so no change to its source was timed. For that, give --against REV.".to_owned()
    })
}
