//! Turns the arguments of `try` into a `Project`.

use crate::{args, pipeline::loops};
use anyhow::{Result, ensure};
use lanebench_build::{
    Revision, Toolchain,
    loops::{BuildConfig, Project, data},
};
use lanebench_model::Build;
use std::path::{Path, PathBuf};

/// Makes `main` the crate at a revision, or with no crate the file at that revision.
fn check_out_revision(
    main: &mut BuildConfig,
    name: &str,
    temporary_directory: &Path,
) -> Result<()> {
    let path = main.manifest.as_mut().unwrap_or(&mut main.file);
    let revision = Revision::find(&std::path::absolute(&path)?.with_file_name(""), name)?;
    let export = temporary_directory.join("revision");
    revision.export(&export)?;
    let exported_path = revision.get_exported_path(&export, path)?;
    ensure!(exported_path.exists(), "{} has no {}", revision.name, path.display());
    *path = exported_path;
    if main.manifest.is_some() {
        main.toolchain = revision.get_toolchain(&export, &main.toolchain)?;
    }
    Ok(())
}

/// An option that is given once applies to every index.
fn get_or_first<T>(values: &[T], index: usize) -> Option<&T> {
    values.get(index).or(values.first())
}

/// `temporary_directory` must outlive the project.
pub fn create_project(args: &args::Try, temporary_directory: &Path) -> Result<Project> {
    let revision_count = if args.comparison.against.is_some() { 2 } else { 1 };
    let build_count =
        revision_count.max(args.files.len()).max(args.toolchains.len()).max(args.rustflags.len());
    ensure!(
        build_count <= 2,
        "there are at most two builds, Main and PR: give one or two files, toolchains and sets of flags"
    );
    ensure!(
        args.columns.len() <= 1 || args.columns.len() == args.inputs.len(),
        "give --column once, or once for each --input"
    );
    let manifest = args.manifest_path.as_deref().map(|manifest| {
        ensure!(manifest.is_file(), "{} is not a Cargo.toml", manifest.display());
        Ok(std::path::absolute(manifest)?.with_file_name(""))
    });
    let working_directory = manifest.transpose()?;
    let create_config = |index: usize| {
        let name = get_or_first(&args.toolchains, index).cloned();
        let config = BuildConfig::new(
            if build_count == 1 { Build::Only } else { [Build::Main, Build::Pr][index].clone() },
            get_or_first(&args.files, index).cloned().unwrap_or_default(),
            Toolchain::new(name, working_directory.clone()),
            get_or_first(&args.rustflags, index).map_or("", String::as_str),
        );
        BuildConfig { manifest: args.manifest_path.clone(), ..config }
    };
    let create_input_file = |(index, path): (usize, &PathBuf)| data::InputFile {
        path: path.clone(),
        column: get_or_first(&args.columns, index).cloned(),
        decimal: args.decimal,
    };
    let mut builds: Vec<_> = (0..build_count).map(create_config).collect();
    if let Some(revision) = &args.comparison.against {
        check_out_revision(&mut builds[0], revision, temporary_directory)?;
    }
    Ok(Project {
        builds,
        inputs: args.inputs.iter().enumerate().map(create_input_file).collect(),
        data: args.data,
        cache_directory: loops::get_harness_cache(),
    })
}
