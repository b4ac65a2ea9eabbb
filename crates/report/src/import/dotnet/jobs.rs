//! Names each benchmark's runtime from its job's settings.

use super::benchmark::{Batch, Benchmark};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// The columns that describe a job. Any other before the times is a parameter.
const SETTINGS: &str = "job runtime toolchain affinity allowverylargeobjects analyzelaunchvariance arguments \
    buildconfiguration clock concurrent cpugroups enginefactory environmentvariables evaluateoverhead force \
    heapaffinitizemask heapcount invocationcount ismutator iterationcount iterationtime jit largeaddressaware \
    launchcount maxabsoluteerror maxiterationcount maxrelativeerror maxwarmupiterationcount memoryrandomization \
    mininvokecount miniterationcount miniterationtime minwarmupiterationcount noaffinitize nugetreferences \
    outliermode platform powerplanmode removeoutliers retainvm runstrategy server targetcount unrollfactor warmupcount";

pub fn is_setting(column: &str) -> bool {
    SETTINGS.split_whitespace().any(|setting| setting.eq_ignore_ascii_case(column))
}

/// The shortest names that tell the jobs apart.
pub fn names(batch: &Batch) -> Vec<String> {
    let mut values: HashMap<String, HashSet<&str>> = HashMap::new();
    for (setting, value) in batch.benchmarks.iter().flat_map(|benchmark| &benchmark.job) {
        values.entry(setting.to_ascii_lowercase()).or_default().insert(value);
    }
    let varies = |setting: &str| {
        values.get(&setting.to_ascii_lowercase()).is_some_and(|values| values.len() > 1)
    };
    // A toolchain is often a path. Only the folders in which the paths differ tell anything.
    let toolchains = values.get("toolchain").into_iter().flatten();
    let shared = toolchains.clone().flat_map(|path| path.split(['/', '\\']).unique()).counts();
    let paths = toolchains.count();
    let short_toolchain = |path: &str| {
        let own: Vec<_> = path
            .split(['/', '\\'])
            .filter(|part| !part.is_empty() && shared[part] < paths)
            .collect();
        if own.is_empty() {
            path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()
        } else {
            own.join("/")
        }
    };

    let name = |benchmark: &Benchmark| {
        let get = |wanted: &str| {
            let found =
                benchmark.job.iter().find(|(setting, _)| setting.eq_ignore_ascii_case(wanted));
            found
                .map(|(_, value)| value.as_str())
                .filter(|value| !["", "Default", "DefaultJob"].contains(value))
        };
        let (job, runtime) = (get("job"), get("runtime"));
        let is_random = job.is_some_and(|job| job.starts_with("Job-"));
        let mut parts: Vec<String> = runtime.map(String::from).into_iter().collect();
        parts.extend(
            job.filter(|&job| {
                !is_random && Some(job) != runtime && (varies("job") || runtime.is_none())
            })
            .map(String::from),
        );
        if is_random || job.is_none() {
            parts.extend(
                get("toolchain")
                    .filter(|_| !varies("runtime") && (varies("toolchain") || parts.is_empty()))
                    .map(short_toolchain),
            );
            let others = benchmark.job.iter().filter(|(setting, _)| {
                varies(setting)
                    && !["job", "runtime", "toolchain"].contains(&&*setting.to_ascii_lowercase())
            });
            parts.extend(others.map(|(setting, value)| format!("{setting}={value}")));
        }
        if is_random
            && varies("job")
            && values.values().filter(|values| values.len() > 1).count() == 1
        {
            parts.extend(job.map(String::from));
        }
        match (&parts[..], batch.host.as_str()) {
            ([], "") => ".NET".to_owned(),
            ([], host) => host.to_owned(),
            _ => parts.join(" "),
        }
    };
    batch.benchmarks.iter().map(name).collect()
}
