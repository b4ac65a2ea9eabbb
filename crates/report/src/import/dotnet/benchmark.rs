//! What both kinds of report are read into.

use super::claim::Claim;
use itertools::Itertools;
use lanebench_model::{Summary, Time};

/// For results that do not name their class.
pub const UNNAMED: &str = "benchmarks";

pub type Settings = Vec<(String, String)>;

pub struct Benchmark {
    pub class: String,
    pub category: String,
    pub method: String,
    pub parameters: Settings,
    pub job: Settings,
    /// `None` if it gave no result.
    pub summary: Option<Summary>,
    pub claim: Claim,
}

impl Benchmark {
    pub fn time(&self) -> Option<Time> {
        self.summary.as_ref().and_then(|summary| summary.mean.or(summary.median))
    }

    pub fn size(&self) -> String {
        match &self.parameters[..] {
            [(_, only)] => only.clone(),
            several => several.iter().map(|(name, value)| format!("{name}={value}")).join(", "),
        }
    }
}

/// One report or table, and the runtime that its heading names.
pub struct Batch {
    pub benchmarks: Vec<Benchmark>,
    /// It has a Ratio, Scaled or Baseline column, so no default baseline applies.
    pub states_baselines: bool,
    pub host: String,
    /// Set where one paste holds several machines.
    pub machine: Option<String>,
}

/// BenchmarkDotNet quotes a method's description.
pub fn unquoted(name: &str) -> String {
    name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')).unwrap_or(name).to_owned()
}

/// `.NET 8.0.1` from `.NET 8.0.1 (8.0.123.58001), X64 RyuJIT AVX2`.
pub fn short_runtime(description: &str) -> String {
    description.split(['(', ',']).next().unwrap_or_default().trim().to_owned()
}
