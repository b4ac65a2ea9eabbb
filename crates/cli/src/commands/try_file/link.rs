//! A link that carries the loops as well as their results.

use crate::{args, output::terminal, pipeline::loops};
use anyhow::Result;
use lanebench_build::loops::{Project, SourceChanged, SourceSnapshot};
use lanebench_model::{
    Digest, Run,
    link::{CodeBundle, MAX_FRAGMENT_LENGTH},
};
use lanebench_report::{View, export};
use std::slice;

/// Why a link has only the results.
#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("it can carry the loops of one build, and these are two")]
    TwoBuilds,
    #[error("the modules would hold the data of --input. Give --share-input to allow that")]
    PrivateInput,
    #[error("the run was cut short")]
    PartialRun,
    #[error(
        "with the loops it would have {length} characters, past the limit of {MAX_FRAGMENT_LENGTH}. `-o loops.link` writes one file to drop on the page instead"
    )]
    TooLong { length: usize },
    #[error("{0:#}")]
    Build(anyhow::Error),
}

/// It runs before the measurement, so that both use the same sources.
pub fn pack_bundle(
    args: &args::Try,
    project: &Project,
    snapshot: &SourceSnapshot,
) -> Result<Result<String, BundleError>> {
    if project.builds.len() > 1 {
        return Ok(Err(BundleError::TwoBuilds));
    }
    if args.has_private_input() {
        return Ok(Err(BundleError::PrivateInput));
    }
    match loops::compile_bundle(snapshot, args.no_check).and_then(|(bundle, _)| Ok(bundle.pack()?))
    {
        Err(error) if error.is::<SourceChanged>() => Err(error),
        packed => Ok(packed.map_err(BundleError::Build)),
    }
}

/// Returns the part of the link after `#/`. A link that is saved to a file has no length limit.
pub fn format_fragment(
    bundle: Option<Result<String, BundleError>>,
    run: &Run,
    is_for_file: bool,
) -> String {
    // The file's name may identify its author.
    let mut run = run.clone();
    for group in run.runtimes.iter_mut().flat_map(|runtime| &mut runtime.groups) {
        group.experiment = CodeBundle::NAME.to_owned();
    }
    let pack_results = |run: &Run| export::link(&View::of(slice::from_ref(run), None));
    let add_results = |bundle: String| {
        if run.partial {
            return Err(BundleError::PartialRun);
        }
        let run = run.clone().of_code(Digest::of(&bundle));
        let fragment = format!("editor?loops={bundle}&r={}", pack_results(&run));
        if is_for_file || fragment.len() <= MAX_FRAGMENT_LENGTH {
            Ok(fragment)
        } else {
            Err(BundleError::TooLong { length: fragment.len() })
        }
    };
    match bundle.map(|bundle| bundle.and_then(add_results)) {
        Some(Ok(fragment)) => {
            terminal::print_note(
                "The link holds your source, and all that it compiled to. --results-only leaves those out.",
            );
            return fragment;
        }
        Some(Err(error)) => {
            terminal::print_note(&format!("The link has only the results, because {error}."));
        }
        None => {}
    }
    format!("results?r={}", pack_results(&run))
}
