//! Answers a host's calls for a [`Guest`]. Any calls, in any order, are sound.

use super::{
    buffers::{Buffers, OutOfMemory},
    data::DataPlan,
    interface::{Function, Offsets, Routine, VERSION},
};
use std::cell::{Cell, RefCell};

/// A set of experiments.
pub trait Guest {
    /// Its table of contents, as JSON.
    fn describe(&self) -> String;

    /// Makes one experiment's data: in `buffers`, where a host can move it, or in the workload
    /// itself. A count has a height of 0.
    fn prepare(
        &self,
        experiment: usize,
        size: (u32, u32),
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory>;

    /// The address of a case's function, and then those of any that it reaches through a pointer.
    fn code(&self, experiment: usize, case: usize) -> Vec<usize>;

    fn run_reference_loop(&self, _routine: Routine, _calls: u32) {
        panic!("this module has no reference loops");
    }
}

/// A prepared experiment.
pub trait Workload {
    /// Calls a routine `calls` times. This is all that a host times.
    fn run(&mut self, routine: Routine, calls: u32, buffers: &mut Buffers);

    /// Makes the next call of a case a first one. Returns how many calls that is good for, or 0 for
    /// any number.
    fn reset(&mut self, case: usize, buffers: &mut Buffers) -> usize;

    fn set_offsets(&mut self, offsets: Offsets, buffers: &mut Buffers) {
        buffers.set_offsets(offsets);
    }

    fn set_data(&mut self, _plan: DataPlan) {}

    fn facts(&mut self) -> &[u8] {
        &[]
    }

    fn output<'a>(&'a mut self, buffers: &'a mut Buffers) -> &'a [u8] {
        let [_, _, output, _] = buffers.split();
        output
    }
}

pub struct Instance {
    guest: Box<dyn Guest>,
    description: RefCell<String>,
    workload: RefCell<Option<Box<dyn Workload>>>,
    buffers: RefCell<Buffers>,
    span: Cell<[usize; 2]>,
}

impl Instance {
    pub fn new(guest: Box<dyn Guest>) -> Self {
        let (description, workload, buffers, span) = Default::default();
        Self { guest, description, workload, buffers, span }
    }

    pub fn dispatch(&self, function: Function, [a, b, c]: [usize; 3]) -> usize {
        // Held throughout, so that code under test which calls in again panics.
        let mut workload = self.workload.borrow_mut();
        let buffers = &mut *self.buffers.borrow_mut();
        let routine = Routine::from_number(a as i32);
        match (function, workload.as_deref_mut()) {
            (Function::Version, _) => return VERSION as usize,
            (Function::Code, _) => return self.guest.code(a, b).get(c).copied().unwrap_or(0),
            (Function::Describe, _) => {
                self.description.replace(self.guest.describe());
                return self.span(self.description.borrow_mut().as_bytes());
            }
            (Function::Release, _) => (*workload, *buffers) = Default::default(),
            (Function::Prepare, _) => {
                (*workload, *buffers) = Default::default();
                *workload = self.guest.prepare(a, (b as u32, c as u32), buffers).ok();
                return workload.is_some().into();
            }
            (Function::Run, _) if routine.is_reference_loop() => {
                self.guest.run_reference_loop(routine, b as u32);
            }
            (Function::Input, _) => return self.span(&raw mut *buffers.split()[0]),
            (Function::Output | Function::Facts, None) => return self.span(&[][..]),
            (_, None) => {}
            (Function::Output, Some(workload)) => return self.span(workload.output(buffers)),
            (Function::Run, Some(workload)) => workload.run(routine, b as u32, buffers),
            (Function::Reset, Some(workload)) => return workload.reset(a, buffers),
            (Function::Facts, Some(workload)) => return self.span(workload.facts()),
            (Function::SetData, Some(workload)) => {
                workload.set_data(DataPlan::from_numbers([a, b, c]));
            }
            (Function::SetOffsets, Some(workload)) => {
                workload.set_offsets(Offsets { input: a as u8, output: b as u8 }, buffers);
            }
        }
        0
    }

    /// A pointer to the address and length of `bytes`, valid until the next call.
    fn span(&self, bytes: *const [u8]) -> usize {
        self.span.set([bytes as *const u8 as usize, bytes.len()]);
        self.span.as_ptr() as usize
    }
}
