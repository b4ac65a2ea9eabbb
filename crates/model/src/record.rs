//! Measurement results. Run files store these types directly, so the compatibility guarantee of
//! `docs/formats.md` covers every field here.

use crate::{
    Absent, Author, Behaviour, Build, CodeSummary, Digest, GroupSize, Histogram, InputConfig, Role,
    Size, Target, Time,
    serde_helpers::{is_default, or_empty},
};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What ran a set of cases, and its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Runtime {
    /// The display name: `native`, or a browser and its version.
    pub name: String,
    pub kind: RuntimeKind,
    pub author: Author,
    pub compiler: String,
    pub targets: Vec<Target>,
    #[serde(rename = "clock_step_ns", skip_serializing_if = "is_default")]
    pub clock_step: Option<Time>,
    /// The core that it was pinned to, and its kind.
    #[serde(skip_serializing_if = "is_default")]
    pub core: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub debug: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub emulated: bool,
    /// The engine never optimised the code.
    #[serde(skip_serializing_if = "is_default")]
    pub baseline_tier: bool,
    /// Outputs were not compared, so the variants of a group may do different jobs.
    #[serde(skip_serializing_if = "is_default")]
    pub uncompared: bool,
    /// The target precision, if each replicate ran in its own process.
    #[serde(skip_serializing_if = "is_default")]
    pub precision_across_processes: Option<f64>,
    /// For a part of a run: the whole run's limit for an uncontended block.
    #[serde(rename = "quiet_limit", skip_serializing_if = "is_default")]
    pub contention_limit: Option<f64>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuntimeKind {
    /// In a file of the first release, until it is migrated.
    #[default]
    Unstated,
    Native,
    Browser(Option<Engine>),
    /// Another tool measured it.
    Imported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Chromium,
    Firefox,
    WebKit,
}

/// The cases of one experiment and size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    pub experiment: String,
    pub size: GroupSize,
    /// For one call.
    #[serde(skip_serializing_if = "is_default")]
    pub elements: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<u64>,
    /// The repeat loop and the call, which every time includes.
    #[serde(rename = "overhead_ns", skip_serializing_if = "is_default")]
    pub overhead: Option<Time>,
    /// This engine changes NaN payloads, so outputs were checked against its own scalar variant.
    #[serde(skip_serializing_if = "is_default")]
    pub own_reference: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub data: Option<InputConfig>,
    /// Empty when the cases were not timed together.
    #[serde(skip_serializing_if = "is_default")]
    pub blocks: Vec<Block>,
    pub cases: Vec<Case>,
    #[serde(skip_serializing_if = "is_default")]
    pub absent: Vec<Absent>,
}

/// The state of the machine during consecutive rounds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u8, Time, Option<f64>)", into = "(u8, Time, Option<f64>)")]
pub struct Block {
    pub replicate: u8,
    /// One clock cycle, from the latency reference loop.
    pub cycle: Time,
    /// The throughput reference loop's time divided by the latency loop's. It rises when another
    /// thread shares the core. `None` if the clock is too coarse to measure it.
    pub contention: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub variant: String,
    /// Another tool's cases have none.
    #[serde(with = "or_empty")]
    pub target: Option<Target>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: Build,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digest: Option<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Option<CodeSummary>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub behaviour: Behaviour,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The output is correct, and it was not timed.
    Checked,
    Timed(Samples),
    /// Statistics without their samples, from a link or another tool.
    Summary(Summary),
    /// The output is wrong, so it has no time.
    Wrong {
        #[serde(with = "or_empty")]
        expected: Option<Digest>,
        /// The first difference, if the expected output was retained.
        #[serde(default, skip_serializing_if = "is_default")]
        difference: String,
    },
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: FailureKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    #[default]
    Other,
    /// The input does not fit in memory. It does not count as a defect of the code.
    OutOfMemory,
    Crash,
    /// It exceeded a timeout or the memory limit.
    Stopped,
    /// It cannot exist here. Results list such a case as absent, so no file holds this.
    Absent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// The time per call in each of the group's blocks.
    pub blocks: Vec<Time>,
    pub histogram: Histogram,
    /// The time at each data offset as a factor of the mean time, if known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offsets: Vec<f64>,
    /// The time in its fastest and its slowest layout, if repeating each layout confirmed them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_layout: Option<(Time, Time)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    #[serde(rename = "mean_ns", skip_serializing_if = "is_default")]
    pub mean: Option<Time>,
    /// Half of the mean's 99.9% interval.
    #[serde(rename = "error_ns", skip_serializing_if = "is_default")]
    pub error: Option<Time>,
    #[serde(rename = "stddev_ns", skip_serializing_if = "is_default")]
    pub stddev: Option<Time>,
    #[serde(rename = "median_ns", skip_serializing_if = "is_default")]
    pub median: Option<Time>,
    /// The median's interval.
    #[serde(rename = "bounds_ns", skip_serializing_if = "is_default")]
    pub confidence_interval: Option<(Time, Time)>,
    /// The index of the case in its group that it was paired with.
    #[serde(skip_serializing_if = "is_default")]
    pub ratio_against: Option<usize>,
    /// The paired ratio to that case: low, value, high.
    #[serde(skip_serializing_if = "is_default")]
    pub ratio: Option<[f64; 3]>,
    /// That ratio in contended blocks, if it differed.
    #[serde(rename = "ratio_when_busy", skip_serializing_if = "is_default")]
    pub ratio_when_contended: Option<f64>,
    /// The row that another tool's report compares this one with. A baseline names itself.
    #[serde(skip_serializing_if = "is_default")]
    pub baseline: Option<Baseline>,
    /// The report states baselines, but this row's is absent or has no time, so it has no ratio.
    #[serde(skip_serializing_if = "is_default")]
    pub is_baseline_missing: bool,
}

/// A case of the same run, experiment and size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub runtime: String,
    pub variant: String,
}

impl Engine {
    pub const ALL: [Self; 3] = [Self::Chromium, Self::Firefox, Self::WebKit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "Chromium",
            Self::Firefox => "Firefox",
            Self::WebKit => "WebKit",
        }
    }
}

impl Runtime {
    pub fn is_native(&self) -> bool {
        self.kind == RuntimeKind::Native && !self.emulated
    }

    pub fn is_browser(&self) -> bool {
        matches!(self.kind, RuntimeKind::Browser(_))
    }

    /// Its name without the version.
    pub fn family(&self) -> &str {
        match self.kind {
            RuntimeKind::Browser(Some(engine)) => engine.name(),
            _ => self
                .name
                .trim_end_matches(|last: char| last.is_ascii_digit() || last == '.')
                .trim_end(),
        }
    }

    pub fn without_results(&self) -> Self {
        let (name, compiler, targets) =
            (self.name.clone(), self.compiler.clone(), self.targets.clone());
        Self { name, compiler, targets, core: self.core.clone(), groups: Vec::new(), ..*self }
    }

    /// Adds a group, replacing any earlier results for it.
    pub fn put(&mut self, group: Group) {
        let is_same_group =
            |old: &&mut Group| old.experiment == group.experiment && old.size == group.size;
        match self.groups.iter_mut().find(is_same_group) {
            Some(old) => *old = group,
            None => self.groups.push(group),
        }
    }
}

impl Group {
    pub fn new(experiment: impl Into<String>, size: impl Into<GroupSize>) -> Self {
        Self { experiment: experiment.into(), size: size.into(), ..Self::default() }
    }

    /// Such as `sum 1000`.
    pub fn format_name(&self) -> String {
        format!("{} {}", self.experiment, self.size).trim_end().to_owned()
    }

    /// The indices of the cases that have neither a time nor a failure.
    pub fn list_checked_cases(&self) -> Vec<usize> {
        (0..self.cases.len()).filter(|&case| self.cases[case].outcome == Outcome::Checked).collect()
    }

    /// For ordering. Another tool's parameters count as 0.
    pub fn size_in_elements(&self) -> u64 {
        self.size.to_size().map_or(0, Size::elements)
    }
}

impl Case {
    pub fn new(variant: impl Into<String>, outcome: Outcome) -> Self {
        let (build, role, behaviour) = Default::default();
        Self {
            variant: variant.into(),
            target: None,
            build,
            role,
            digest: None,
            code: None,
            behaviour,
            outcome,
        }
    }

    /// Whether this is the other's counterpart in Main's build.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        (&self.variant, self.target, &self.build) == (&other.variant, other.target, &Build::Main)
    }

    pub fn target_name(&self) -> &'static str {
        self.target.map_or("", Target::name)
    }

    pub fn samples(&self) -> Option<&Samples> {
        if let Outcome::Timed(samples) = &self.outcome { Some(samples) } else { None }
    }

    pub fn summary(&self) -> Option<&Summary> {
        if let Outcome::Summary(summary) = &self.outcome { Some(summary) } else { None }
    }
}

/// Such as `simd@x64-avx2 (pr)`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.variant)?;
        self.target.map_or(Ok(()), |target| write!(f, "@{target}"))?;
        if self.build == Build::Only { Ok(()) } else { write!(f, " ({})", self.build.name()) }
    }
}

impl Outcome {
    /// A wrong output without details.
    pub fn wrong() -> Self {
        Self::Wrong { expected: None, difference: String::new() }
    }
}

impl Failure {
    pub fn new(cause: FailureKind, reason: impl Into<String>) -> Self {
        Self { cause, reason: reason.into() }
    }
}

impl Summary {
    /// Only lanebench gives a median an interval, or pairs cases.
    pub(crate) fn is_measured(&self) -> bool {
        self.confidence_interval.is_some() || self.ratio_against.is_some()
    }
}

impl Block {
    pub fn is_uncontended(&self, limit: f64) -> bool {
        self.contention.is_none_or(|contention| contention <= limit)
    }
}

impl From<(u8, Time, Option<f64>)> for Block {
    fn from((replicate, cycle, contention): (u8, Time, Option<f64>)) -> Self {
        Self { replicate, cycle, contention }
    }
}

impl From<Block> for (u8, Time, Option<f64>) {
    fn from(block: Block) -> Self {
        (block.replicate, block.cycle, block.contention)
    }
}
