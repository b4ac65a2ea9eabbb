use crate::{Host, order::median_time};
use lanebench_model::Time;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the clock does not advance, so nothing can be timed")]
pub struct ClockStalled;

/// Returns the clock's next increment.
pub(crate) fn wait_for_tick(host: &dyn Host) -> Result<Time, ClockStalled> {
    // At 10 ns a reading this outlasts the coarsest clock that a browser has, 100 ms.
    const MAX_READINGS: u32 = 20_000_000;
    let start = host.now();
    (0..MAX_READINGS)
        .map(|_| host.now() - start)
        .find(|&step| step > Time::ZERO)
        .ok_or(ClockStalled)
}

/// The smallest difference that the clock can show: its tick, or else the cost of reading it.
pub(crate) fn measure_step(host: &dyn Host) -> Result<Time, ClockStalled> {
    Ok(median_time((0..9).map(|_| wait_for_tick(host)).collect::<Result<Vec<_>, _>>()?))
}

/// The time of `action`, from how often it fits between two ticks that are at least `window` apart.
/// Unless the clock jitters, its step adds no error. `None` if the clock stops.
pub fn between_ticks<E>(
    host: &dyn Host,
    window: Time,
    mut action: impl FnMut() -> Result<(), E>,
) -> Result<Option<Time>, E> {
    const MAX_ITERATIONS: u32 = 100_000;
    let Ok(start) = wait_for_tick(host).map(|_| host.now()) else { return Ok(None) };
    for iterations in 1..MAX_ITERATIONS {
        action()?;
        let elapsed = host.now() - start;
        // A tick may be a rounding error short of its round number.
        if elapsed > window * 0.99 {
            return Ok(Some(elapsed / f64::from(iterations)));
        }
    }
    Ok(None)
}
