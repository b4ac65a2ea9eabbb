//! The files and messages that the page shares with the programs that build and serve it.

pub mod catalogue;
pub mod editing;
pub mod room;
pub mod service_worker;
mod services;

pub use services::Services;
