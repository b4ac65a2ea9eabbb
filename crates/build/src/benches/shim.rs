//! The package that replaces criterion.

use super::mirror::write_if_changed;
use anyhow::Result;
use cargo_metadata::{Dependency, semver::Op};
use std::path::{Path, PathBuf};

pub const REPLACED_PACKAGES: [&str; 2] = ["criterion", "codspeed-criterion-compat"];

/// The features of every criterion version.
const FEATURES: &str = "default async async_futures async_smol async_std async_tokio cargo_bench_support \
    csv_output html_reports plotters rayon real_blackbox stable";

/// Returns the shim's directory. The shim declares the newest version that `dependency` accepts.
pub fn write_package(cache: &Path, dependency: &Dependency) -> Result<PathBuf> {
    let version = dependency.req.comparators.first().map_or("0.8.999".to_owned(), |comparator| {
        let patch = comparator.patch.filter(|_| comparator.op == Op::Exact).unwrap_or(999);
        format!("{}.{}.{patch}", comparator.major, comparator.minor.unwrap_or(8))
    });
    let name = &dependency.name;
    let directory =
        cache.join(lanebench_explain::HARNESS_DIRECTORY).join(format!("{name}-{version}"));
    let features: String =
        FEATURES.split_whitespace().map(|feature| format!("{feature} = []\n")).collect();
    let manifest = format!(
        "[package]\nname = {name:?}\nversion = {version:?}\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[features]\n{features}"
    );
    for (name, text) in lanebench_criterion::SOURCES.into_iter().chain([("Cargo.toml", &*manifest)])
    {
        write_if_changed(&directory.join(name), text.as_bytes())?;
    }
    Ok(directory)
}
