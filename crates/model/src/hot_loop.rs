//! The results of analysing a case's hottest loop.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HotLoop {
    /// The width that it works at, or 0 for one value at a time. `None` if the time is in a library.
    pub vector_bits: Option<u16>,
    /// Per iteration, for machine code.
    pub instructions: Option<u32>,
    /// The percentage of a call's samples that are in it or in what it calls.
    pub share: Option<u8>,
    /// The stride of an iteration: in bytes of all its data, and in values that it loads or counts.
    pub step_bytes: Option<u32>,
    pub step_values: Option<u32>,
    /// The minimum and maximum latency of its longest dependency chain per iteration, over current CPUs.
    pub chain_cycles: Option<(u32, u32)>,
    /// It is within another loop, so it may go over its data many times.
    pub nested: bool,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: Hazard,
    /// The function, the kind of instruction or LLVM's reason, if there is one.
    pub what: String,
    /// Such as `sum.rs:2`, if that is known.
    #[serde(rename = "place")]
    pub source_location: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hazard {
    /// A loop-carried dependency. Only the measured time shows whether it is the bottleneck.
    Chain,
    BoundsCheck,
    Call,
    Division,
    Gather,
    Spill,
    /// It reads single values that are far apart.
    Stride,
    /// An engine's test for an interrupt.
    StackCheck,
    NotVectorised,
    /// An iteration has more than one path.
    Branch,
    /// It touches more 64-byte lines than its size calls for.
    CrossesLine,
    /// It spends instructions on making its lanes wider than its data.
    Widening,
}

impl HotLoop {
    pub fn has(&self, kind: Hazard) -> Option<&Evidence> {
        self.evidence.iter().find(|evidence| evidence.kind == kind)
    }
}
