//! What a case's code and timings show, and what that says of a difference between two.

mod causes;
mod sentences;
mod tags;

pub use sentences::{across_runtimes, between, reason, side_by_side, within};
pub(crate) use tags::describe_allocations;
pub use tags::{Subject, change_of_tags, in_words};
