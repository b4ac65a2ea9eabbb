//! The one cargo driver, which both a file of loops and a crate's benchmarks are built with.

mod driver;
mod linking;
mod lock;
mod tables;
mod toolchain;

pub use driver::{CargoBuild, CargoOutput, PROFILE, get_feature_flags, query_rustflags};
pub use linking::LinkCommand;
pub use lock::BuildLock;
pub use tables::{change_paths, get_section, read_table};
pub(crate) use toolchain::Compiler;
pub use toolchain::Toolchain;
