//! Where requests run: in a native process, or in an installed browser.

mod browser;
mod driver;
pub mod engines;
pub mod native;
mod scheduling;
mod supervision;

pub use scheduling::{Measured, Runtimes, Workload};
pub use supervision::{Listener, POLL_INTERVAL};
