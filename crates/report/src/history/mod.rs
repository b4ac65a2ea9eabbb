//! A series of runs: each case's times, and where they shifted and stayed.

mod concerns;
mod details;
mod entries;
mod findings;
mod kind;
mod order;
mod report;
mod series;
mod shape;
mod text_charts;
mod timeline;
mod verdicts;

pub use entries::{Entries, HistoryEntry, Key, MAX_RUNS};
pub use kind::Kind;
pub use series::{Broken, Point, Series};
pub use shape::{LASTING, Shape, Step};
pub use timeline::History;
