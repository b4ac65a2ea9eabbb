//! Tells whether the engine optimises hot code, which open developer tools keep it from doing.

use super::{
    engine::yield_now,
    error::WorkerError,
    instance::{Instance, compile, fetch, instantiate},
};
use js_sys::Object;
use lanebench_measure::{Host, between_ticks};
use lanebench_model::Time;

/// The wasteful loop takes about as long as the lean one once optimised, and 20 times as long if not.
const OPTIMISED_BELOW: f64 = 4.0;
/// How long to wait for an engine's background compiler, even on a busy machine.
const PATIENCE: Time = Time::seconds(1.0);

pub struct TierProbe(Instance);

impl TierProbe {
    pub async fn new() -> Result<Self, WorkerError> {
        let module = compile(&fetch("assets/tier-probe.wasm").await?).await?;
        Ok(Self(instantiate(&module, &Object::new())?))
    }

    pub async fn is_held_back(
        &self,
        host: &dyn Host,
        clock_step: Time,
    ) -> Result<bool, WorkerError> {
        let window = (clock_step * 3.0).max(Time::micros(300.0));
        let time = |name| between_ticks(host, window, || self.0.call(name, &[10_000]).map(drop));
        let (start, mut streak) = (host.now(), 0);
        // An interruption could starve the lean loop once, but hardly three times running.
        while streak < 3 && (streak > 0 || host.now() - start < PATIENCE) {
            let times = time("wasteful")?.zip(time("lean")?);
            if times.is_some_and(|(wasteful, lean)| wasteful < lean * OPTIMISED_BELOW) {
                streak += 1;
            } else {
                streak = 0;
                yield_now().await;
            }
        }
        Ok(streak < 3)
    }
}
