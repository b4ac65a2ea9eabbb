//! A link's `r` parameter: each case's statistics, without its samples.

use super::{
    packed_statistics::{PackedStatistics, PackedStatisticsV1, shift_ratios},
    text,
};
use crate::{
    Author, Behaviour, Build, Case, CaseName, Digest, Group, GroupSize, MAX_INFLATED, Machine,
    Outcome, ReadError, Role, Run, Runtime, RuntimeKind, Target, Time,
    serde_helpers::{is_default, or_empty},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const VERSION: u32 = 2;

// Tuples, since the names of fields would be most of a link. Version 1 lacks the defaulted ones.

/// Label, recorded, source, OS, CPU, cores, baseline, runtimes, whether it is partial, and its
/// code's digest.
#[derive(Serialize, Deserialize)]
struct PackedRun<F>(
    String,
    String,
    String,
    String,
    String,
    Option<u32>,
    Option<CaseName>,
    Vec<PackedRuntime<F>>,
    #[serde(default)] bool,
    #[serde(default, with = "or_empty", skip_serializing_if = "is_default")] Option<Digest>,
);

/// Name, compiler, targets, clock step, whether debug, emulated and in the baseline tier, groups,
/// kind, author, precision across processes, and whether its outputs are uncompared.
#[derive(Serialize, Deserialize)]
struct PackedRuntime<F>(
    String,
    String,
    Vec<Target>,
    Option<Time>,
    [u8; 3],
    Vec<PackedGroup<F>>,
    #[serde(default)] (RuntimeKind, Author, Option<f64>, bool),
);

/// Experiment, size, elements, bytes, then the cases' names and the cases' statistics.
#[derive(Serialize, Deserialize)]
struct PackedGroup<F>(String, GroupSize, Option<u64>, Option<u64>, Vec<PackedCase>, Vec<F>);

/// Variant, target, build and flags.
#[derive(Serialize, Deserialize)]
struct PackedCase(
    String,
    #[serde(with = "or_empty")] Option<Target>,
    Build,
    #[serde(default, skip_serializing_if = "is_default")] CaseFlags,
);

/// Role, whether its time is flat, and whether its output is uncompared.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct CaseFlags(Role, bool, #[serde(default, skip_serializing_if = "is_default")] bool);

/// The value of `r` for runs that have summaries in place of their samples.
pub fn pack(runs: Vec<Run>) -> String {
    let packed: Vec<_> = runs.into_iter().map(pack_run).collect();
    text::compress_as(VERSION, &serde_json::to_string(&packed).expect("serialisation cannot fail"))
}

fn pack_run(run: Run) -> PackedRun<PackedStatistics> {
    let Run { label, recorded, source, partial, code_digest, .. } = run;
    let (Machine { os, cpu, cores }, baseline) = (run.machine, run.settings.baseline);
    let runtimes = run.runtimes.into_iter().map(pack_runtime).collect();
    PackedRun(label, recorded, source, os, cpu, cores, baseline, runtimes, partial, code_digest)
}

fn pack_runtime(runtime: Runtime) -> PackedRuntime<PackedStatistics> {
    let Runtime { name, compiler, targets, clock_step, kind, author, .. } = runtime;
    let flags = [runtime.debug, runtime.emulated, runtime.baseline_tier].map(u8::from);
    let groups = runtime.groups.into_iter().map(pack_group).collect();
    let details = (kind, author, runtime.precision_across_processes, runtime.uncompared);
    PackedRuntime(name, compiler, targets, clock_step, flags, groups, details)
}

fn pack_group(group: Group) -> PackedGroup<PackedStatistics> {
    let Group { experiment, size, elements, bytes, cases, .. } = group;
    let mut statistics: Vec<_> = cases.iter().map(|case| (&case.outcome).into()).collect();
    shift_ratios(&mut statistics, -1);
    let pack_case = |case: Case| {
        let flags = CaseFlags(case.role, case.behaviour.is_flat, case.behaviour.is_uncompared);
        PackedCase(case.variant, case.target, case.build, flags)
    };
    let cases = cases.into_iter().map(pack_case).collect();
    PackedGroup(experiment, size, elements, bytes, cases, statistics)
}

/// The runs of each link in `text`, or its error, with its line number.
pub fn find_each(text: &str) -> Vec<(usize, Result<Vec<Run>, ReadError>)> {
    let (mut links, mut byte_budget) = (Vec::new(), MAX_INFLATED);
    for (line, text) in (1..).zip(text.lines()) {
        for (_, fragment) in text.split_whitespace().filter_map(|word| word.split_once("#/")) {
            let parameters = fragment.split(['?', '&', ';']);
            let payloads: Vec<_> = parameters.filter_map(|pair| pair.strip_prefix("r=")).collect();
            if payloads.is_empty() {
                links.push((line, Err(ReadError::LinkWithoutResults)));
            }
            for payload in payloads {
                links.push((line, unpack_within(payload, &mut byte_budget)));
            }
        }
    }
    links
}

pub fn unpack(payload: &str) -> Result<Vec<Run>, ReadError> {
    unpack_within(payload, &mut { MAX_INFLATED })
}

/// Subtracts the unpacked length from `byte_budget`.
pub fn unpack_within(payload: &str, byte_budget: &mut usize) -> Result<Vec<Run>, ReadError> {
    match text::expand_within(payload, VERSION, byte_budget)? {
        (1, json) => parse_runs::<PackedStatisticsV1>(&json, |_| ()),
        (_, json) => parse_runs::<PackedStatistics>(&json, |group| shift_ratios(group, 1)),
    }
}

/// `restore` undoes any transformation of a group's statistics.
fn parse_runs<F: DeserializeOwned + Into<Outcome>>(
    json: &str,
    restore: fn(&mut [F]),
) -> Result<Vec<Run>, ReadError> {
    let packed: Vec<PackedRun<F>> =
        serde_json::from_str(json).map_err(|_| ReadError::BrokenLink)?;
    if packed.is_empty() {
        return Err(ReadError::LinkWithoutResults);
    }
    packed.into_iter().map(|run| unpack_run(run, restore).validated()).collect()
}

fn unpack_run<F: Into<Outcome>>(packed: PackedRun<F>, restore: fn(&mut [F])) -> Run {
    let PackedRun(label, recorded, source, os, cpu, cores, baseline, runtimes, partial, digest) =
        packed;
    let mut run = Run::new(Machine { os, cpu, cores });
    (run.label, run.recorded, run.source, run.code_digest) = (label, recorded, source, digest);
    (run.settings.baseline, run.partial, run.linked) = (baseline, partial, true);
    for PackedRuntime(name, compiler, targets, clock_step, flags, groups, details) in runtimes {
        let mut runtime = Runtime { name, compiler, targets, clock_step, ..Runtime::default() };
        [runtime.debug, runtime.emulated, runtime.baseline_tier] = flags.map(|flag| flag != 0);
        (runtime.kind, runtime.author, runtime.precision_across_processes, runtime.uncompared) =
            details;
        runtime.groups = groups.into_iter().map(|group| unpack_group(group, restore)).collect();
        run.runtimes.push(runtime);
    }
    run
}

fn unpack_group<F: Into<Outcome>>(packed: PackedGroup<F>, restore: fn(&mut [F])) -> Group {
    let PackedGroup(experiment, size, elements, bytes, cases, mut statistics) = packed;
    restore(&mut statistics);
    let unpack_case = |(case, statistics): (PackedCase, F)| {
        let PackedCase(variant, target, build, CaseFlags(role, is_flat, is_uncompared)) = case;
        let behaviour = Behaviour { is_flat, is_uncompared, ..Behaviour::default() };
        Case { target, build, role, behaviour, ..Case::new(variant, statistics.into()) }
    };
    let cases = cases.into_iter().zip(statistics).map(unpack_case).collect();
    Group { experiment, size, elements, bytes, cases, ..Group::default() }
}
