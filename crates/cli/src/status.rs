use crate::output::terminal;
use anyhow::{Result, bail};
use lanebench_model::{Failure, FailureKind, Outcome, Run};
use lanebench_report::gate::{GateInput, GateOutcome, NotComparedReason, decide_outcome};

/// The outcome of a command that ran to completion. `main` maps it to an exit code.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Success,
    /// A regression or a wrong output.
    CheckFailed,
    /// The gate could not make its comparison.
    NotCompared,
    /// The code cannot be built or compared, so `git bisect` skips the commit.
    Untestable,
}

impl Status {
    /// Prints the reason for `NotCompared`. `allow_missing` is `None` if the command has no such flag.
    pub fn apply_gate(input: &GateInput, allow_missing: Option<bool>) -> Self {
        match decide_outcome(input, allow_missing.unwrap_or(false)) {
            GateOutcome::Passed => Self::Success,
            GateOutcome::Regression => Self::CheckFailed,
            GateOutcome::NotCompared(reason) => {
                let remedy = match (&reason, allow_missing) {
                    (NotComparedReason::LostCases(_), Some(false)) => {
                        "; --allow-missing accepts that"
                    }
                    _ => "",
                };
                terminal::print_note(&format!("error: not compared: {reason}{remedy}"));
                Self::NotCompared
            }
        }
    }

    /// An out-of-memory failure is an input error (the size is too large), not a failed check.
    pub fn from_run(run: &Run) -> Result<Self> {
        for case in run.cases() {
            if let Outcome::Failed(Failure { cause: FailureKind::OutOfMemory, reason }) =
                &case.outcome
            {
                bail!("{reason}");
            }
        }
        Ok(if run.has_faults() { Self::CheckFailed } else { Self::Success })
    }
}
