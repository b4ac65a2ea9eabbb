//! Compiles user code into artifacts, through cargo and with the user's own toolchain.

mod artifacts;
pub mod benches;
mod cargo;
pub mod loops;
mod revision;

pub use artifacts::{Artifact, Artifacts, create_temporary_directory};
pub use cargo::Toolchain;
pub use revision::Revision;
