//! A user's file of loops: read into a snapshot, joined to the harness, and compiled for each target.

mod compile;
mod compile_error;
pub mod data;
mod generate;
mod harness;
mod manifest;
mod number;
mod signature;
mod snapshot;
pub mod source;

pub use compile::{Compiled, SourceChanged, WASM};
pub use compile_error::CompileError;
pub use generate::pointer_name;
pub use snapshot::{BuildConfig, Project, SourceSnapshot};
