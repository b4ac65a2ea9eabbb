use crate::{
    Case, Digest, Group, MAX_CASES, MAX_CASES_IN_GROUP, Outcome, ReadError, Runtime, Settings,
    Time, migration,
    serde_helpers::{is_default, or_empty},
};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "lanebench-run";
const VERSION: u32 = 1;

const MAX_BLOCKS: usize = 1_024;

/// One machine's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    format: String,
    version: u32,
    /// A commit, a date or any other name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: String,
    /// When it started, in RFC 3339.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recorded: String,
    /// The origin of the results, if lanebench did not measure them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: String,
    /// It was stopped or it failed, so it lacks cases or rounds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// It came in a link, so it has no samples, and anyone may have written it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub linked: bool,
    /// For a user's code: identifies its version.
    #[serde(default, with = "or_empty", skip_serializing_if = "is_default")]
    pub code_digest: Option<Digest>,
    #[serde(default)]
    pub machine: Machine,
    #[serde(default)]
    pub settings: Settings,
    pub runtimes: Vec<Runtime>,
}

/// The machine's type, without anything that identifies its owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Machine {
    pub os: String,
    pub cpu: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cores: Option<u32>,
}

impl Run {
    pub fn new(machine: Machine) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            label: String::new(),
            recorded: String::new(),
            source: String::new(),
            partial: false,
            linked: false,
            code_digest: None,
            machine,
            settings: Settings::default(),
            runtimes: Vec::new(),
        }
    }

    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
            version: u32,
        }
        let check_format = |format: &str, version| match (format, version) {
            (FORMAT, ..=VERSION) => Ok(()),
            (FORMAT, _) => Err(ReadError::Newer(version)),
            _ => Err(ReadError::OtherJson),
        };
        match serde_json::from_str::<Self>(text) {
            Ok(run) => check_format(&run.format, run.version).and_then(|()| run.validated()),
            // The rest of a newer file may be anything, so its header is read by itself.
            Err(error) => match serde_json::from_str::<Header>(text) {
                Ok(header) => check_format(&header.format, header.version).and(Err(error.into())),
                Err(header_error)
                    if header_error.is_data()
                        && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() =>
                {
                    Err(ReadError::OtherJson)
                }
                Err(header_error) => Err(header_error.into()),
            },
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("serialisation cannot fail") + "\n"
    }

    /// Migrates it, and rejects it if it violates an invariant that analyses rely on.
    pub fn validated(mut self) -> Result<Self, ReadError> {
        let cases: usize = self.groups().map(|group| group.cases.len().max(1)).sum();
        if cases.max(self.runtimes.len()) > MAX_CASES
            || self.groups().any(|group| group.cases.len() > MAX_CASES_IN_GROUP)
        {
            return Err(ReadError::TooManyCases);
        }
        migration::upgrade(&mut self.runtimes, !self.source.is_empty());
        let damaged = self.groups().find(|group| !has_valid_times(group));
        match damaged.map(Group::format_name) {
            Some(name) => {
                Err(ReadError::Damaged(format!("the times of {name:?} are not possible")))
            }
            None => Ok(self),
        }
    }

    pub fn without_results(&self) -> Self {
        let [format, label, recorded, source] =
            [&self.format, &self.label, &self.recorded, &self.source].map(String::clone);
        let (machine, settings) = (self.machine.clone(), self.settings.clone());
        Self { format, label, recorded, source, machine, settings, runtimes: Vec::new(), ..*self }
    }

    pub fn of_code(self, code_digest: Digest) -> Self {
        Self { code_digest: Some(code_digest), ..self }
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.runtimes.iter().flat_map(|runtime| &runtime.groups)
    }

    pub fn cases(&self) -> impl Iterator<Item = &Case> {
        self.groups().flat_map(|group| &group.cases)
    }

    /// Whether any case gave a wrong output, or none.
    pub fn has_faults(&self) -> bool {
        self.cases().any(|case| matches!(case.outcome, Outcome::Wrong { .. } | Outcome::Failed(_)))
    }

    /// Its label, or else its CPU, or else what ran it.
    pub fn name(&self) -> &str {
        let runtime = self.runtimes.first().map_or("", |runtime| &runtime.name);
        [&self.label, &self.machine.cpu, runtime]
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or("unnamed")
    }
}

fn has_valid_times(group: &Group) -> bool {
    let is_factor = |factor: f64| (1e-6..1e15).contains(&factor);
    let is_time = |time: Time| is_factor(time.as_nanos());
    let is_valid = |case: &Case| match &case.outcome {
        Outcome::Timed(samples) => {
            let bins = &samples.histogram.0;
            (1..=MAX_BLOCKS).contains(&samples.blocks.len())
                && (group.blocks.is_empty() || group.blocks.len() == samples.blocks.len())
                && samples.blocks.iter().copied().all(is_time)
                && samples.by_layout.is_none_or(|(fast, slow)| is_time(fast) && is_time(slow))
                && samples.offsets.iter().copied().all(is_factor)
                && bins.is_sorted_by(|a, b| a.0 < b.0)
                && bins.iter().all(|&(bin, count)| (-700..1800).contains(&bin) && count > 0)
        }
        Outcome::Summary(summary) => {
            let (low, high) = summary.confidence_interval.unzip();
            let times = [summary.error, summary.stddev, summary.mean, summary.median, low, high];
            times.into_iter().flatten().all(|time| (0.0..1e15).contains(&time.as_nanos()))
                && summary.mean.or(summary.median).is_some()
                && summary
                    .ratio
                    .is_none_or(|ratio| ratio.is_sorted() && ratio.into_iter().all(is_factor))
        }
        _ => true,
    };
    group.blocks.iter().all(|block| is_time(block.cycle) && block.contention.is_none_or(is_factor))
        && group.cases.iter().all(is_valid)
}

impl std::fmt::Display for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cores = self
            .cores
            .map(|cores| format!("{cores} {}", if cores == 1 { "core" } else { "cores" }));
        let parts = [&*self.cpu, cores.as_deref().unwrap_or(""), &self.os];
        f.write_str(
            &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "),
        )
    }
}
