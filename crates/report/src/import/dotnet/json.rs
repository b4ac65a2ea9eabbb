use super::{
    assemble::assemble,
    benchmark::{Batch, Benchmark, Settings, UNNAMED, short_runtime, unquoted},
    claim::Claim,
};
use crate::analysis::summarise;
use lanebench_measure::order::median;
use lanebench_model::{Machine, ReadError, Run, Summary, Time};
use serde::{Deserialize, de::IgnoredAny};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Report {
    #[serde(default)]
    host_environment_info: Host,
    benchmarks: Vec<JsonBenchmark>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Host {
    os_version: Option<String>,
    processor_name: Option<String>,
    logical_core_count: Option<u32>,
    runtime_version: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonBenchmark {
    display_info: Option<String>,
    #[serde(rename = "Type")]
    class: Option<String>,
    method: String,
    method_title: Option<String>,
    parameters: Option<String>,
    statistics: Option<Reported>,
    measurements: Option<Vec<Measurement>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Reported {
    mean: Figure,
    median: Option<Figure>,
    standard_deviation: Option<Figure>,
    confidence_interval: Option<Interval>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Interval {
    margin: Option<Figure>,
}

/// With too few iterations a figure is NaN, which is written as text.
#[derive(Deserialize)]
#[serde(untagged)]
enum Figure {
    Number(f64),
    Other(IgnoredAny),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Measurement {
    iteration_mode: String,
    iteration_stage: String,
    operations: f64,
    nanoseconds: f64,
}

pub fn from_json(text: &str) -> Result<Run, ReadError> {
    let Report { host_environment_info: host, benchmarks } =
        serde_json::from_str(text).map_err(|_| ReadError::OtherJson)?;
    if benchmarks.is_empty() {
        return Err(ReadError::Damaged("the report has no benchmarks".to_owned()));
    }
    let machine = Machine {
        os: host.os_version.unwrap_or_default(),
        cpu: host.processor_name.unwrap_or_default(),
        cores: host.logical_core_count,
    };
    let host = short_runtime(&host.runtime_version.unwrap_or_default());
    let benchmarks = benchmarks.into_iter().map(benchmark).collect();
    assemble(machine, vec![Batch { benchmarks, states_baselines: false, host, machine: None }])
}

fn benchmark(entry: JsonBenchmark) -> Benchmark {
    let number = |figure: Option<Figure>| match figure {
        Some(Figure::Number(number)) => Some(Time::nanos(number)),
        _ => None,
    };
    let summary = match entry.statistics {
        Some(reported) => Summary {
            mean: number(Some(reported.mean)),
            median: number(reported.median),
            stddev: number(reported.standard_deviation),
            error: number(reported.confidence_interval.and_then(|interval| interval.margin)),
            ..Summary::default()
        },
        None => from_measurements(&entry.measurements.unwrap_or_default()),
    };
    let method = entry.method_title.unwrap_or(entry.method);
    Benchmark {
        class: entry.class.unwrap_or_else(|| UNNAMED.to_owned()),
        parameters: pairs(&entry.parameters.unwrap_or_default(), "&"),
        job: job(&entry.display_info.unwrap_or_default(), &method),
        method: unquoted(&method),
        summary: summary.mean.map(|_| summary),
        category: String::new(),
        claim: Claim::default(),
    }
}

fn from_measurements(measurements: &[Measurement]) -> Summary {
    let actual = |mode: &'static str| {
        measurements.iter().filter(move |it| {
            it.iteration_mode == mode && it.iteration_stage == "Actual" && it.operations > 0.0
        })
    };
    let overhead = Some(median(actual("Overhead").map(|it| it.nanoseconds)))
        .filter(|time| time.is_finite())
        .unwrap_or(0.0);
    summarise(
        actual("Workload")
            .map(|it| Time::nanos((it.nanoseconds - overhead).max(0.0) / it.operations)),
    )
}

fn pairs(text: &str, separator: &str) -> Settings {
    text.split(separator)
        .filter_map(|pair| pair.split_once('='))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// From `Class.Method: Name(Setting=Value, …) [Parameter=Value]`.
fn job(display: &str, method: &str) -> Settings {
    let described = display
        .split_once(&format!("{method}: "))
        .or(display.split_once(": "))
        .map_or("", |(_, job)| job);
    let described = described.split(" [").next().unwrap_or_default();
    let (name, settings) = described.split_once('(').unwrap_or((described, ""));
    let mut job = pairs(settings.strip_suffix(')').unwrap_or(settings), ", ");
    job.push(("Job".to_owned(), name.to_owned()));
    job
}
