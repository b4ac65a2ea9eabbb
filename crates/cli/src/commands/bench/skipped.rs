//! Collects warnings about benchmarks that were not timed or not compared.

use crate::{output::terminal, pipeline::notes};
use anyhow::Result;
use lanebench_build::{
    Revision,
    benches::{Bench, BuiltBenches, FailedBuild, Workspace},
};
use lanebench_measure::benchmarks::Listing;
use lanebench_model::Build;
use lanebench_report::{View, units};
use std::collections::BTreeMap;

const MAX_NAMED: usize = 8;

#[derive(Default)]
pub struct SkippedBenchmarks {
    /// Any of these qualifies a verdict of no regression.
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The bench targets and benchmarks that only the revision has.
    pub removed: Vec<String>,
    /// A bench target of the working tree fails to build or start natively.
    pub is_broken: bool,
}

fn describe_side(build: &Build) -> &'static str {
    if *build == Build::Main { " at the revision" } else { "" }
}

impl SkippedBenchmarks {
    /// Prints the compiler's errors.
    pub fn from_build(
        workspace: &Workspace,
        built: &BuiltBenches,
        revision: Option<&Revision>,
    ) -> Self {
        let mut skipped = Self::default();
        if let Some(Revision { name, .. }) = revision {
            skipped.notes.push(format!("Main is {name}, and PR is the working tree. Both ran the working tree's benchmarks."));
        }
        skipped.notes.push("The builds have the crate's own bench profile and flags.".to_owned());
        for target in &workspace.skipped {
            skipped.add_warning(format!("Skipped: {target}."));
        }
        let mut printed = Vec::new();
        for FailedBuild { bench_index, build, target, diagnostics } in &built.failed_builds {
            if !printed.contains(&diagnostics) {
                eprint!("{diagnostics}");
                printed.push(diagnostics);
            }
            skipped.is_broken |= *build != Build::Main && !target.is_wasm();
            skipped.add_warning(format!(
                "`{}` does not build for {target}{}, so it was not timed there.",
                workspace.benches[*bench_index].get_name(),
                describe_side(build)
            ));
        }
        skipped.add_removed(built.removed_benches.clone());
        if !built.changed_settings.is_empty() {
            let files =
                units::list(built.changed_settings.iter().map(|file| file.display().to_string()));
            skipped.notes.push(format!(
                "Each side was built under its own {files}, which may explain a change."
            ));
        }
        if let [pr, .., main] = &built.artifacts[..]
            && pr.compiler != main.compiler
        {
            skipped
                .notes
                .push(format!("Main was built by {}, and PR by {}.", main.compiler, pr.compiler));
        }
        if !built.shared_packages.is_empty() {
            skipped.add_warning(format!("Both builds share {}, from outside the repository, so no change to that was timed.", units::list(&built.shared_packages)));
        }
        if let Some(revision) = revision.filter(|_| !built.sides_differ) {
            skipped.add_warning(format!("No source file or locked dependency of these benchmarks differs from {}, so the same library was timed twice.", revision.name));
        }
        skipped
    }

    pub fn add_removed(&mut self, names: Vec<String>) {
        if !names.is_empty() {
            let list = units::first_few(names.iter().cloned(), MAX_NAMED);
            self.add_warning(format!("Only in the revision, and so not compared: {list}."));
            self.removed.extend(names);
        }
    }

    pub fn add_warning(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn check_listing(
        &mut self,
        bench: &Bench,
        build: &Build,
        listing: Result<Listing>,
    ) -> Listing {
        let listing = listing.unwrap_or_else(|error| Listing {
            panics: vec![format!("{error:#}")],
            ..Listing::default()
        });
        for reason in &listing.panics {
            self.is_broken |= *build != Build::Main;
            let warning = format!(
                "`{}` failed outside any benchmark{}, so some may be missing: {reason}.",
                bench.get_name(),
                describe_side(build)
            );
            if listing.benchmarks.is_empty() {
                terminal::print_note(&warning);
            }
            self.add_warning(warning);
        }
        listing
    }

    pub fn add_mislabelled(&mut self, bench: &Bench) {
        self.add_warning(notes::describe_mislabelled(&format!("`{}`", bench.get_name())));
    }
}

/// A line for each reason that a benchmark could not be timed.
pub fn describe_absent(view: &View) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, Vec<String>>::new();
    for analysis in &view.analyses {
        for absent in &analysis.group.absent {
            let names = by_reason.entry((&analysis.runtime.name, &absent.reason)).or_default();
            let name = analysis.job_of(&absent.variant);
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    let format_line = |((runtime, reason), names): ((&String, &String), Vec<String>)| {
        format!(
            "Skipped ({runtime}): {}, because {reason}.",
            units::first_few(names.into_iter(), MAX_NAMED)
        )
    };
    by_reason.into_iter().map(format_line).collect()
}
