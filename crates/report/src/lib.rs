//! Everything between samples and what a person reads, for the CLI and the page alike.
//!
//! Every figure that is shown or exported is read from one [`View`], so no two can disagree.

pub mod analysis;
pub mod builds;
pub mod chart;
pub mod compare;
pub mod document;
pub mod export;
pub mod gate;
pub mod history;
mod import;
pub mod tables;
pub mod units;
pub mod why;

pub use analysis::{Analysis, Set, Verdict, View, Warning};
pub use import::{Reading, group_imported_cases, read, read_apart};
