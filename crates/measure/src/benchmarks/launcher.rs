use super::protocol::{Notice, Plan, Request};
use crate::module::Trap;
use std::rc::Rc;

/// A process or a wasm instance that has announced a routine.
pub trait Runner {
    /// `copy` selects one of [`Launcher::get_copy_count`] copies of the code.
    fn send_request(&self, copy: usize, request: Request, count: u32) -> Result<f64, Trap>;
}

/// Returns the reply. During [`Notice::Routine`] it may use the runner, and launch others.
pub type NoticeListener<'a, R> = &'a mut dyn FnMut(Notice, &str, &Rc<R>) -> bool;

/// Starts one benchmark executable, any number of times.
pub trait Launcher: 'static {
    type Runner: Runner;

    /// Its runners are processes, which time and warm up their own batches.
    const IS_PROCESS: bool;

    /// Runs `main` to its end, in a fresh process or instance.
    fn launch(
        &self,
        plan: Option<&Plan>,
        listener: NoticeListener<Self::Runner>,
    ) -> Result<(), Trap>;

    fn get_copy_count(&self) -> usize {
        1
    }
}
