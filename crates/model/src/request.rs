use crate::{
    Build, Case, ExperimentInfo, Failure, Group, InputDistribution, Runtime, Size, SizeRange,
    Target, UnknownTarget, ValidationRun,
};
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// What to measure. It refers to the contents of modules by name, and never contains code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    pub groups: Vec<GroupName>,
    /// Empty for all.
    pub variants: Vec<String>,
    /// Empty for all.
    pub targets: Vec<Target>,
    pub settings: Settings,
    /// Check outputs, and time nothing.
    pub check_only: bool,
    /// Time the cases of a user's file even if their outputs differ.
    pub unchecked: bool,
    /// Sample for a few seconds even if the ratios are precise earlier. Two runs are only comparable
    /// if both have uncontended blocks, which a short run may lack.
    pub linger: bool,
    /// The host relinks the modules for each replicate.
    pub relinked: bool,
    /// The smallest slow-down from Main to PR that gets further replicates to confirm it, as a fraction.
    pub threshold: f64,
    /// Messages may quote values that derive from the user's own data.
    pub shares_input: bool,
    /// The decisions of the runtime that ran first, so that all runtimes time the same input.
    pub input_choices: Vec<InputChoice>,
    /// The cases that crashed or timed out in an earlier attempt.
    pub crashed: Vec<(CaseId, Failure)>,
    /// Announce every batch, which is slow, to attribute an earlier attempt's crash to a case.
    pub announce: bool,
    /// Replaces the default time for which a case may run without returning.
    pub call_timeout: Option<std::time::Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GroupName {
    pub experiment: String,
    pub size: Size,
}

/// `variant@target`. Without a target it means the variant's first case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CaseName {
    pub variant: String,
    pub target: Option<Target>,
}

/// One case of one group, to which a supervisor can attribute a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseId {
    pub group: GroupName,
    pub case: CaseName,
    pub build: Build,
    pub validation_run: Option<ValidationRun>,
}

/// The input distribution that a group is timed on, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputChoice {
    pub group: GroupName,
    pub distribution: InputDistribution,
    pub exits_early: bool,
    /// The variants whose time does not grow with the size, each with its build.
    pub flat_functions: Vec<(String, Build)>,
}

impl InputChoice {
    /// `None` if the group has no timed user function.
    pub fn of(group: &Group) -> Option<Self> {
        let input = group.data.as_ref().filter(|_| !group.blocks.is_empty())?;
        let flat_cases = group.cases.iter().filter(|case| case.behaviour.is_flat);
        Some(Self {
            group: GroupName { experiment: group.experiment.clone(), size: group.size.to_size()? },
            distribution: input.timed_on,
            exits_early: input.exits_early,
            flat_functions: flat_cases
                .map(|case| (case.variant.clone(), case.build.clone()))
                .collect(),
        })
    }

    pub fn apply_to(&self, group: &mut Group) {
        if let Some(input) = &mut group.data {
            (input.timed_on, input.exits_early) = (self.distribution, self.exits_early);
        }
        for case in &mut group.cases {
            case.behaviour.is_flat =
                self.flat_functions.contains(&(case.variant.clone(), case.build.clone()));
        }
    }
}

/// `None` selects a default for the clock's resolution.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The half-width of an interval at which rounds stop, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    /// The time for one group, after which rounds stop anyway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_seconds: Option<f64>,
    /// Puts all data at this offset in a 64-byte line, rather than at a cycle of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<CaseName>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RequestError {
    #[error("no experiment is named {0:?}")]
    UnknownExperiment(String),
    #[error("{experiment} takes sizes from {limits}, not {size}")]
    Size { experiment: String, size: Size, limits: SizeRange },
    #[error("a run holds at most {MAX_GROUPS} groups")]
    TooManyGroups,
    #[error("the precision must be from 0.01% to 50%")]
    Precision { fraction: f64 },
    #[error("the time for a group must be from 1 ms to 600 s")]
    MaxSeconds { seconds: f64 },
    #[error("the data offset must be from 0 to 63")]
    Align { offset: u8 },
}

const MAX_GROUPS: usize = 10_000;

impl Request {
    /// Rejects unknown experiments, and sizes and settings that are out of range.
    pub fn validate(&self, experiments: &[ExperimentInfo]) -> Result<(), RequestError> {
        if self.groups.len() > MAX_GROUPS {
            return Err(RequestError::TooManyGroups);
        }
        for GroupName { experiment, size } in &self.groups {
            let matching = experiments.iter().filter(|info| info.name == *experiment);
            let ranges: Vec<_> = matching.map(|info| info.sizes).collect();
            let (experiment, size) = (experiment.clone(), *size);
            match ranges[..] {
                _ if ranges.iter().any(|range| range.allow(size)) => {}
                [] => return Err(RequestError::UnknownExperiment(experiment)),
                [limits, ..] => return Err(RequestError::Size { experiment, size, limits }),
            }
        }
        match self.settings {
            Settings { precision: Some(fraction), .. } if !(0.0001..=0.5).contains(&fraction) => {
                Err(RequestError::Precision { fraction })
            }
            Settings { max_seconds: Some(seconds), .. } if !(0.001..=600.0).contains(&seconds) => {
                Err(RequestError::MaxSeconds { seconds })
            }
            Settings { align: Some(offset @ 64..), .. } => Err(RequestError::Align { offset }),
            _ => Ok(()),
        }
    }

    /// Makes this request time the input that `runtime` was timed on.
    pub fn adopt_inputs(&mut self, runtime: &Runtime) {
        self.input_choices.extend(runtime.groups.iter().filter_map(InputChoice::of));
    }

    pub fn selects(&self, variant: &str, target: Target) -> bool {
        (self.variants.is_empty() || self.variants.iter().any(|requested| requested == variant))
            && (self.targets.is_empty() || self.targets.contains(&target))
    }
}

impl CaseId {
    pub fn new(group: &GroupName, case: &Case) -> Self {
        let (group, build) = (group.clone(), case.build.clone());
        Self { group, case: CaseName::of(case), build, validation_run: None }
    }
}

impl CaseName {
    pub fn of(case: &Case) -> Self {
        Self { variant: case.variant.clone(), target: case.target }
    }

    /// Without a target, it matches every case of its variant.
    pub fn names(&self, case: &Case) -> bool {
        case.variant == self.variant && self.target.is_none_or(|target| case.target == Some(target))
    }

    /// Its index in `cases`, or else that of its variant's first case.
    pub fn find<'a>(&self, mut cases: impl Iterator<Item = &'a Case> + Clone) -> Option<usize> {
        let exact = cases.clone().position(|case| self.names(case));
        exact.or_else(|| cases.position(|case| case.variant == self.variant))
    }
}

impl fmt::Display for GroupName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.experiment, self.size).trim_end())
    }
}

impl fmt::Display for CaseName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.variant)?;
        self.target.map_or(Ok(()), |target| write!(f, "@{target}"))
    }
}

impl FromStr for CaseName {
    type Err = CaseNameError;

    fn from_str(text: &str) -> Result<Self, CaseNameError> {
        let (variant, target) = match text.rsplit_once('@') {
            Some((variant, target)) => (variant, Some(target.parse()?)),
            None => (text, None),
        };
        match variant {
            "" => Err(CaseNameError::MissingVariant),
            _ => Ok(Self { variant: variant.to_owned(), target }),
        }
    }
}

crate::serde_helpers::convert_via_string!(CaseName);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CaseNameError {
    #[error("give a case as VARIANT@TARGET, such as scalar@x64")]
    MissingVariant,
    #[error(transparent)]
    Target(#[from] UnknownTarget),
}
