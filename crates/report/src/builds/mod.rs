//! Main against PR: two builds that were timed in the same rounds.

mod pairs;
mod report;

pub use pairs::Builds;
