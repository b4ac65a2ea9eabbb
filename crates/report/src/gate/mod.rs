//! The regression gate of `compare`, `history`, `try` and `bench`: one rule classifies the change of
//! a case, and one function turns the verdicts of all cases into an outcome.

mod outcome;
mod rule;

pub use outcome::{CaseVerdict, GateInput, GateOutcome, NotComparedReason, decide_outcome};
pub(crate) use rule::{Classification, MIN_CHANGE, RESIDUAL_DRIFT, RegressionRule};
pub use rule::{DEFAULT_THRESHOLD, DRIFT};
