//! The steps from compiled user code to an annotated run, which `try`, `bench` and the editor share.

mod listings;
pub mod loops;
pub mod loops_site;
mod measurement;
pub mod notes;

pub use listings::UserListings;
pub use measurement::{Measurement, UserCode};
