//! A host's side of the module interface. A back end makes raw calls, and [`Module`] does the rest.

mod adapter;
mod exports;
#[cfg(feature = "interpreter")]
mod interpreter;
#[cfg(all(feature = "listing", not(target_family = "wasm")))]
mod listed;
mod location;
#[cfg(not(target_family = "wasm"))]
mod native;
pub mod wasi;

pub use adapter::{Module, ModuleError};
pub use exports::{Exports, Memory, Scope, Trap};
#[cfg(feature = "interpreter")]
pub use interpreter::Interpreted;
#[cfg(all(feature = "listing", not(target_family = "wasm")))]
pub use listed::Listed;
pub use location::Location;
#[cfg(not(target_family = "wasm"))]
pub use native::Native;
