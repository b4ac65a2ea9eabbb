//! Native code runs in a measuring process for each pass, so a crash costs one case and no process's
//! layout decides a verdict. User code is never loaded anywhere else.

mod benchmark_process;
pub mod child;
mod connection;
mod library;
mod parent;
mod protocol;

pub use library::load_built_in;
pub use parent::{Libraries, inspect_libraries, list_benchmarks, measure};
pub use protocol::{Executable, LibraryKind, Pinning, SampledCode};
