//! The input of user functions, and what was measured of them apart from time.

pub use lanebench_guest::data::InputDistribution;
use serde::{Deserialize, Serialize};

/// The source of the arguments of a module that generates its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataSource {
    /// With the requested distribution, or else one that the sampler selects.
    Generated(Option<InputDistribution>),
    /// The user's files.
    Files,
    /// The user's `input` function.
    Supplied,
}

/// A call on an input that may not be the timed one, so a crash need not fail the case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValidationRun {
    Data(InputDistribution),
    OtherSize,
}

/// The input that a group was checked and timed on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputConfig {
    pub source: DataSource,
    pub timed_on: InputDistribution,
    /// The first variant crashed or timed out on these.
    pub passed_over: Vec<InputDistribution>,
    /// Some variant's time was flat on the first usable distribution.
    pub exits_early: bool,
    /// The number of inputs that calls cycle through. Above 1 if a variant is faster on a repeated input.
    pub versions: u32,
    /// No variant reads what is behind its `&mut`, so that was not restored between calls.
    pub keeps_destination: bool,
    /// The values of the first variant's scalar arguments.
    pub scalars: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Behaviour {
    /// Per call.
    pub allocations: u64,
    pub allocated_bytes: u64,
    /// Its time does not grow with the size.
    pub is_flat: bool,
    /// It is faster on a repeated input, which the branch predictor learns.
    pub is_learnt: bool,
    /// Its output could not be compared with the first variant's.
    pub is_uncompared: bool,
}

impl DataSource {
    /// The distributions to check outputs on, starting with the one to time. A requested
    /// distribution that excludes some values is treated as a precondition of the functions.
    pub fn kinds(self) -> Vec<InputDistribution> {
        match self {
            Self::Generated(None) => InputDistribution::ALL.to_vec(),
            Self::Generated(Some(
                only @ (InputDistribution::Text
                | InputDistribution::Sorted
                | InputDistribution::Small),
            )) => vec![only],
            Self::Generated(Some(first)) => [first]
                .into_iter()
                .chain(InputDistribution::ALL.into_iter().filter(|&other| other != first))
                .collect(),
            Self::Files | Self::Supplied => vec![InputDistribution::Random],
        }
    }
}
