//! The host's side of a benchmark executable.
//!
//! Each benchmark runs in a process or a wasm instance of its own, so it has its own globals. Its
//! routine exists only until its `iter` returns, and rounds need a whole group at once. So the host
//! launches each benchmark from within the previous one's notice, and takes the samples innermost.

mod launcher;
mod listing;
mod module;
mod suite;
pub mod wasi;

pub use lanebench_criterion::runner::protocol;
pub use launcher::{Launcher, NoticeListener, Runner};
pub use listing::enumerate_benchmarks;
pub use module::Benchmarks;
pub use suite::{Benchmark, Hosted, Id, Listing, Suite};
