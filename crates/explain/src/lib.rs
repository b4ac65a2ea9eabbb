//! Bytes in, and the code of a case out: as text, with its hot loop found and its findings named.

#[cfg(feature = "decode")]
mod call_graph;
#[cfg(feature = "decode")]
mod findings;
#[cfg(feature = "decode")]
pub mod glossary;
mod listing;
#[cfg(all(feature = "decode", not(target_family = "wasm")))]
pub mod native;
#[cfg(feature = "decode")]
mod places;
mod printing;
#[cfg(feature = "decode")]
pub mod wasm;

#[cfg(feature = "decode")]
pub use findings::Remark;
pub use listing::{Callees, CaseListing, EngineListing, Function, Hot, Line, Loop};

/// The directory name that marks lanebench's own sources in the debug information of a user's build.
pub const HARNESS_DIRECTORY: &str = "lanebench-harness";
