//! The types that all crates share, and the stored formats of `docs/formats.md`.

mod description;
mod digest;
mod error;
mod histogram;
mod hot_loop;
mod input;
pub mod link;
mod migration;
mod record;
mod request;
mod run;
mod serde_helpers;
mod size;
mod sorting;
pub mod stored;
mod target;
mod time;

pub use description::*;
pub use digest::{Digest, DigestError, Element};
pub use error::*;
pub use histogram::Histogram;
pub use hot_loop::{Evidence, Hazard, HotLoop};
pub use input::*;
pub use record::*;
pub use request::*;
pub use run::{Machine, Run};
pub use size::{GroupSize, Size, SizeError, SizeRange};
pub use sorting::CompactSort;
pub use target::{Architecture, Target, UnknownTarget};
pub use time::Time;
