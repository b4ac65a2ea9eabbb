//! What is known of the machine's state in two runs of one runtime.

use crate::analysis::quiet_limit;
use lanebench_model::{Runtime, RuntimeKind};

/// Runs whose lowest contention differs by more than this factor were never in the same state.
pub const MAX_CONTENTION_RATIO: f64 = 1.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MachineState {
    /// `allowance` is the factor that the remaining difference in contention could explain.
    Alike {
        allowance: f64,
    },
    OldContended,
    NewContended,
    /// A link or a coarse clock records no contention.
    Unknown,
    /// A run was emulated or not optimised, which could explain any ratio.
    Unoptimised,
}

impl MachineState {
    pub fn compare_runtimes(old: &Runtime, new: &Runtime, is_same_cpu: bool) -> Self {
        let contention_ratio = quiet_limit(new) / quiet_limit(old);
        let is_unoptimised = |runtime: &Runtime| runtime.emulated || runtime.baseline_tier;
        if is_unoptimised(old) || is_unoptimised(new) || old.debug != new.debug {
            Self::Unoptimised
        } else if [old.kind, new.kind].contains(&RuntimeKind::Imported) {
            // Another tool's figures are interpreted as that tool interprets them.
            Self::Alike { allowance: 1.0 }
        } else if contention_ratio.is_nan() {
            Self::Unknown
        } else if !is_same_cpu || old.name != new.name {
            // The uncontended reading is a constant of each CPU and engine.
            Self::Alike { allowance: 1.0 }
        } else if contention_ratio > MAX_CONTENTION_RATIO {
            Self::NewContended
        } else if contention_ratio < 1.0 / MAX_CONTENTION_RATIO {
            Self::OldContended
        } else {
            Self::Alike { allowance: contention_ratio.max(1.0 / contention_ratio) }
        }
    }

    pub fn get_note(self, runtime: &Runtime) -> Option<String> {
        let name = &runtime.name;
        let describe_contention = |side| {
            format!(
                "The {side} run was contended throughout on {name}, so only a change beyond drift counts. Run it again."
            )
        };
        match self {
            Self::Alike { .. } if runtime.kind != RuntimeKind::Imported => None,
            Self::Alike { .. } | Self::Unknown => Some(
                "Links, coarse clocks and other tools leave no record of the machine's state, so drift may pass for a change.".to_owned(),
            ),
            Self::OldContended => Some(describe_contention("old")),
            Self::NewContended => Some(describe_contention("new")),
            Self::Unoptimised => Some(format!(
                "A run of {name} was emulated or not optimised, so its times cannot be compared."
            )),
        }
    }
}
