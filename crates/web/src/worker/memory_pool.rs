//! Creates memories that WebKit treats alike. It omits bounds checks only for the first few of a
//! process: 8 on a desktop, and 3 on iOS. Loads from the others take twice as long.

use super::{
    error::WorkerError,
    instance::{Instance, compile, fetch, instantiate, set},
    shared_memory::{self, Limits},
};
use js_sys::{Object, Uint8Array, WebAssembly};
use lanebench_measure::{Event, Host, between_ticks, module::Trap};
use lanebench_model::Time;
use std::cell::{Cell, RefCell};

/// The largest ratio between the probe's times on memories of one kind.
const MAX_RATIO: f64 = 1.2;
const MAX_PASSES: usize = 12;
/// Once the probe's code is optimised.
const MIN_PASSES: usize = 3;
const MAX_ATTEMPTS: usize = 4;

pub struct MemoryPool {
    probe: WebAssembly::Module,
    min_passes: Cell<usize>,
    /// They suit every benchmark executable.
    limits: Limits,
    reserved: RefCell<Vec<WebAssembly::Memory>>,
}

pub fn create_imports(memory: &WebAssembly::Memory) -> Object {
    set(Object::new(), shared_memory::NAME, &set(Object::new(), shared_memory::NAME, memory))
}

fn create_memory(&Limits { initial, maximum }: &Limits) -> Result<WebAssembly::Memory, Trap> {
    let limits = set(set(Object::new(), "initial", &initial.into()), "maximum", &maximum.into());
    WebAssembly::Memory::new(&limits).map_err(super::instance::to_trap)
}

impl MemoryPool {
    /// `executables` has the limits of each benchmark executable.
    pub async fn new(executables: &[Limits]) -> Result<Self, WorkerError> {
        let initial = executables.iter().map(|limits| limits.initial).max().unwrap_or(1);
        let maximum = executables.iter().filter_map(|limits| limits.maximum).min();
        Ok(Self {
            probe: compile(&fetch("assets/loads-probe.wasm").await?).await?,
            min_passes: Cell::new(MAX_PASSES),
            limits: Limits { initial, maximum },
            reserved: RefCell::default(),
        })
    }

    /// Memories that differ stay alive while the next are created, which leaves only checked ones.
    pub fn create_alike(
        &self,
        host: &dyn Host,
        limits: &[Limits],
    ) -> Result<Vec<WebAssembly::Memory>, Trap> {
        let mut rejected = Vec::new();
        for _ in 0..MAX_ATTEMPTS {
            let memories = limits.iter().map(create_memory).collect::<Result<Vec<_>, _>>()?;
            let probes =
                memories.iter().map(|memory| instantiate(&self.probe, &create_imports(memory)));
            if self.are_alike(host, &probes.collect::<Result<Vec<_>, _>>()?)? {
                return Ok(memories);
            }
            rejected.push(memories);
        }
        Err(Trap("this browser would not give every module the same kind of memory".into()))
    }

    /// Each memory's best time is from optimised code that nothing disturbed.
    fn are_alike(&self, host: &dyn Host, probes: &[Instance]) -> Result<bool, Trap> {
        let (mut best, min_passes) =
            (vec![Time::nanos(f64::INFINITY); probes.len()], self.min_passes.replace(MIN_PASSES));
        for pass in 1..=MAX_PASSES {
            for (best, probe) in best.iter_mut().zip(probes) {
                let time = between_ticks(host, Time::millis(1.0), || {
                    probe.call("loads", &[4000]).map(drop)
                })?;
                *best = time.map_or(*best, |time| time.min(*best));
            }
            host.signal(Event::Heartbeat);
            if pass >= min_passes && best.iter().all(|&a| best.iter().all(|&b| a / b < MAX_RATIO)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn reserve(&self, host: &dyn Host, count: usize) -> Result<(), Trap> {
        self.reserved.take();
        self.reserved.replace(self.create_alike(host, &vec![self.limits; count])?);
        Ok(())
    }

    /// Listing benchmarks reserves none.
    pub fn take_memory(&self) -> Result<WebAssembly::Memory, Trap> {
        self.reserved.borrow_mut().pop().map_or_else(|| create_memory(&self.limits), Ok)
    }

    /// For a launch that trapped, and may be repeated.
    pub fn return_memory(&self, memory: WebAssembly::Memory) {
        let bytes = Uint8Array::new(&memory.buffer());
        bytes.fill(0, 0, bytes.length());
        self.reserved.borrow_mut().push(memory);
    }
}
