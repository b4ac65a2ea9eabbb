//! Two separate runs, case by case. They are not paired, and a shared machine drifts by far more
//! than most regressions, so each interval is widened by what the difference in state could explain.

mod comparison;
mod report;
mod row;
mod state;

pub use comparison::Comparison;
pub use row::{Change, Row};
pub(crate) use state::MAX_CONTENTION_RATIO;

pub use crate::gate::DEFAULT_THRESHOLD;
