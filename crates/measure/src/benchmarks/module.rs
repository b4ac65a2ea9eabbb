//! A benchmark executable behind the module interface.

use super::{
    Benchmark, Launcher, Runner, Suite,
    protocol::{NOT_REPORTED, Notice, Plan, Request, hash_name},
};
use crate::{
    Module,
    module::{Exports, Memory, Scope, Trap},
};
use lanebench_guest::Function;
use lanebench_model::{Failure, FailureKind, Time};
use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

pub struct Benchmarks<L: Launcher> {
    launcher: L,
    pub suite: Suite,
    /// By case index, for the cases of the current group.
    runners: RefCell<HashMap<u32, Rc<L::Runner>>>,
    /// Prerequisites that crashed on the way to another benchmark. wasm cannot catch a panic.
    crashed: RefCell<HashSet<u64>>,
}

impl<L: Launcher> Benchmarks<L> {
    pub fn new(launcher: L, suite: Suite) -> Rc<Self> {
        let (runners, crashed) = Default::default();
        Rc::new(Self { launcher, suite, runners, crashed })
    }

    pub fn to_module(self: &Rc<Self>) -> Module {
        let (exports, scope) = (BenchmarkExports(Rc::clone(self)), Rc::clone(self));
        Module::scoped(exports, self.suite.description.clone(), scope)
    }

    /// `case` is `None` for any runner.
    pub fn get_runner(&self, case: Option<u32>) -> Result<Rc<L::Runner>, Trap> {
        let runners = self.runners.borrow();
        let runner = case.map_or_else(|| runners.values().next(), |case| runners.get(&case));
        runner.cloned().ok_or_else(|| Trap(format!("case {case:?} has no runner")))
    }
}

impl<L: Launcher> Scope for Benchmarks<L> {
    fn within(
        &self,
        (experiment, case): (usize, u32),
        heap_padding: u32,
        work: &mut dyn FnMut(),
    ) -> Result<(), Failure> {
        let (listing, index) = (&self.suite.listing, self.suite.indices[experiment][case as usize]);
        let id = &listing.benchmarks[index].id;
        loop {
            let mut prerequisites = listing.get_prerequisites(index);
            prerequisites.retain(|hash| !self.crashed.borrow().contains(hash));
            let plan =
                Plan { heap_padding: heap_padding.into(), benchmark: id.get_hash(), prerequisites };
            let (mut function, mut reached, mut panic, mut outcome) =
                (String::new(), None, None, None);
            let exit = self.launcher.launch(Some(&plan), &mut |notice, text, runner| {
                match notice {
                    _ if outcome.is_some() => {}
                    Notice::Function => {
                        (function, reached, panic) =
                            (text.to_owned(), Some(hash_name(&[text])), None);
                    }
                    Notice::Benchmark => {
                        (reached, panic) =
                            (Some(Benchmark::parse(&function, text).id.get_hash()), None);
                    }
                    Notice::Panic => panic = panic.take().or(Some(Trap::from_panic(text))),
                    Notice::Untimeable if reached == Some(plan.benchmark) => {
                        outcome = Some(Err(Failure::new(FailureKind::Absent, text)));
                    }
                    Notice::Routine => {
                        self.runners.borrow_mut().insert(case, Rc::clone(runner));
                        work();
                        self.runners.borrow_mut().remove(&case);
                        outcome = Some(Ok(()));
                    }
                    Notice::Untimeable | Notice::Response => {}
                }
                false
            });
            let own_hashes = [plan.benchmark, hash_name(&[&id.declarer])];
            let Trap(reason) = match (outcome, exit, reached) {
                (Some(outcome), ..) => return outcome,
                (None, Err(_), Some(hash)) if !own_hashes.contains(&hash) => {
                    self.crashed.borrow_mut().insert(hash);
                    continue;
                }
                (None, exit, _) if let Some(trap) = panic.or(exit.clone().err()) => trap,
                _ if reached == Some(plan.benchmark) => Trap("it never calls `iter`".into()),
                _ => {
                    return Err(Failure::new(
                        FailureKind::Absent,
                        "this build has no such benchmark",
                    ));
                }
            };
            // A benchmark that fails only in a browser needs what that lacks, such as threads.
            return Err(Failure::new(
                if L::IS_PROCESS { FailureKind::Crash } else { FailureKind::Absent },
                reason,
            ));
        }
    }
}

/// Benchmarks own their data, and their outputs are not read.
struct BenchmarkExports<L: Launcher>(Rc<Benchmarks<L>>);

impl<L: Launcher> Memory for BenchmarkExports<L> {
    fn read(&self, _: usize, _: &mut [u8]) -> Result<(), Trap> {
        Err(Trap::out_of_bounds())
    }

    fn write(&mut self, _: usize, _: &[u8]) -> Result<(), Trap> {
        Err(Trap::out_of_bounds())
    }
}

impl<L: Launcher> Exports for BenchmarkExports<L> {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap> {
        match function {
            Function::Reset => {
                Ok(self.0.get_runner(Some(arguments[0]))?.send_request(0, Request::Refill, 0)?
                    as usize)
            }
            _ => Ok((function == Function::Prepare).into()),
        }
    }

    fn copies(&self) -> usize {
        self.0.launcher.get_copy_count()
    }

    fn is_process(&self) -> bool {
        L::IS_PROCESS
    }

    fn run(&mut self, copy: usize, routine: i32, calls: u32) -> Result<Option<Time>, Trap> {
        let case = u32::try_from(routine).ok();
        let request = if case.is_some() { Request::Run } else { Request::RunEmpty };
        let reported = self.0.get_runner(case)?.send_request(copy, request, calls)?;
        Ok((reported != NOT_REPORTED).then_some(Time::nanos(reported)))
    }

    fn refill(&mut self, case: u32, calls: u32) -> Result<usize, Trap> {
        Ok(self.0.get_runner(Some(case))?.send_request(0, Request::Refill, calls)? as usize)
    }
}
