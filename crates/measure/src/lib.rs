//! Times the cases of a group in shared rounds. It does no I/O: a host provides a clock and
//! modules, steps it, and passes its events to a supervisor. `docs/method.md` describes the method.

pub mod benchmarks;
mod clock;
mod event;
mod host;
pub mod module;
pub mod order;
pub mod paired;
mod sampling;
mod supervisor;

pub use clock::{ClockStalled, between_ticks};
pub use event::Event;
pub use host::Host;
pub use module::{Location, Module, ModuleError};
pub use sampling::{Sampler, SamplerCheckpoint, Step};
pub use supervisor::{Signal, SupervisionError, Timeouts, supervise};
