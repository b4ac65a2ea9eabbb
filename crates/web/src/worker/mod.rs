//! The worker that measures: a thin host around the sampler, with `performance.now()` as its clock.

mod benchmarks;
mod engine;
mod error;
mod host;
mod instance;
mod measuring;
mod memory_pool;
mod shared_memory;
mod tier;
mod verifying;

use crate::protocol::{self, Command, Reply, reply};
use error::WorkerError;
use lanebench_measure::Event;
use wasm_bindgen_futures::spawn_local;

pub fn start() {
    protocol::listen(|command| match command {
        Ok(command) => spawn_local(async { execute(command).await.unwrap_or_else(report_failure) }),
        Err(error) => report_failure(error),
    });
}

fn report_failure(error: impl ToString) {
    reply(&Reply::Events(vec![Event::Failed(error.to_string())]));
}

async fn execute(command: Command) -> Result<(), WorkerError> {
    match command {
        Command::Pause(paused) => measuring::PAUSED.set(paused),
        Command::Measure(work) => measuring::measure(work).await?,
        Command::Compute { modules, group, input } => {
            reply(&Reply::Output(measuring::compute(&modules, &group, input).await?));
        }
        Command::Verify { modules, group, guest } => {
            verifying::verify(modules, group, guest).await?;
        }
    }
    Ok(())
}
