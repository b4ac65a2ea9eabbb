//! What a room's devices, its server and its presenter say to each other.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A lesson, and one of its experiments. The first screen has no lesson, and the editor counts as
/// one with no experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Topic {
    pub lesson: String,
    pub experiment: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub code: String,
    pub device: String,
    pub topic: Topic,
    /// The lesson's round when the vote and the results were made.
    #[serde(default)]
    pub round: u32,
    pub prediction: Option<u8>,
    /// As a link carries them.
    pub results: Option<String>,
}

/// What a device hears back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinResponse {
    /// Where the presenter is, once one has said.
    pub leading: Option<Topic>,
    /// For each lesson that was cleared: a number that changes each time.
    pub rounds: BTreeMap<String, u32>,
    /// Changes when the server starts again, and so has lost what was sent to it.
    pub launch: u32,
}

/// What a presenter's tab says each second.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presenting {
    pub tab: String,
    /// `None` on a view of the presenter's own, which devices do not follow to.
    pub topic: Option<Topic>,
    /// Lead, even if another tab does.
    pub takes_over: bool,
}

/// What the presenter sees of one topic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub address: String,
    pub code: String,
    pub is_led_elsewhere: bool,
    pub devices: usize,
    /// The votes for each prediction.
    pub tally: Vec<usize>,
    /// Each device's name, and its results as a link carries them.
    pub results: Vec<(String, String)>,
}
