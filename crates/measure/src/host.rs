use crate::{Event, Location, module::Trap};
use lanebench_model::{CodeSummary, GroupName, Time};

/// The environment that a sampler runs in.
pub trait Host {
    /// Monotonic, from an arbitrary origin.
    fn now(&self) -> Time;

    /// Whether code starts out slow and is recompiled once it is hot, as in a browser.
    fn has_tiers(&self) -> bool;

    /// Starts or stops sampling the program counter, for the next [`Host::code`]. Returns whether it can.
    fn profile(&self, _is_on: bool) -> bool {
        false
    }

    fn code(&self, group: &GroupName, location: Location) -> Option<CodeSummary>;

    /// Called before the benchmarks of a group are launched, each in an instance of its own.
    fn reserve_instances(&self, _count: usize) -> Result<(), Trap> {
        Ok(())
    }

    /// Sends `event` to the supervisor at once, as the current step may never return.
    fn signal(&self, event: Event);
}
