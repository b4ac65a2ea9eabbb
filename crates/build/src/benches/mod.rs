//! Builds a crate's criterion benchmarks.
//!
//! Cargo builds a mirror of the workspace, under its `target` directory. The bench executables there
//! are the crate's own, with the shim in place of criterion.

mod compile;
mod mirror;
mod overlay;
mod selection;
mod shim;

pub use compile::{BuiltBenches, FailedBuild, WASI};
pub use selection::{Bench, CargoOptions, SkippedTarget, Workspace};
