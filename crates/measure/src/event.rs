use crate::benchmarks::Benchmark;
use lanebench_model::{CaseId, Failure, Group, GroupName, Runtime, Time};
use serde::{Deserialize, Serialize};

/// A message from a sampler to its supervisor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The runtime, without its groups. It is sent again if it changes.
    Runtime(Runtime),
    Progress {
        group: GroupName,
        fraction: f64,
    },
    /// This case is about to run. A crash before the next event is attributed to it.
    CaseStarted(CaseId),
    Heartbeat,
    /// The index of a benchmark executable, and its benchmarks.
    Listed(usize, Vec<Benchmark>),
    /// A group's results so far, which replace any earlier ones.
    Group(Group),
    Finished {
        took: Time,
    },
    /// A module trapped, so its state is undefined.
    Crashed(Failure),
    /// The run cannot continue.
    Failed(String),
}

impl Event {
    /// Whether its sampler has stopped.
    pub fn is_last(&self) -> bool {
        matches!(self, Self::Finished { .. } | Self::Crashed(_) | Self::Failed(_))
    }

    /// Applies it to a runtime's results.
    pub fn apply_to(self, results: &mut Runtime) {
        match self {
            Self::Runtime(runtime) => {
                *results = Runtime { groups: std::mem::take(&mut results.groups), ..runtime };
            }
            Self::Group(group) => results.put(group),
            _ => {}
        }
    }
}
