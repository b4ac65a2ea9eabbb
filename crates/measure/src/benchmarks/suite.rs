use super::protocol::hash_name;
use lanebench_model::{Description, Time};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The time budget for calling the earlier benchmarks of a benchmark's own function once.
const REPLAY_BUDGET: Time = Time::millis(20.0);
/// A slower earlier function is skipped. It is also the budget for all those functions' benchmarks.
const MAX_FUNCTION_TIME: Time = Time::millis(1.0);
/// Keeps a plan within the length of an environment variable.
const MAX_PREREQUISITES: usize = 1_500;

/// Identifies a benchmark within its target. A part that it lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id {
    /// The target of `criterion_group!` that declares it.
    pub declarer: String,
    pub group: String,
    pub function: String,
    pub parameter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    pub id: Id,
    /// For a call.
    pub bytes: Option<u64>,
    pub elements: Option<u64>,
    /// The time of its set-up and one call, if those succeeded.
    pub replay: Option<Time>,
}

/// The results of one run of `main`, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub benchmarks: Vec<Benchmark>,
    /// Each target of `criterion_group!`, and its time outside its benchmarks.
    pub functions: Vec<(String, Time)>,
    /// Panics outside any benchmark, which may have hidden some.
    pub panics: Vec<String>,
}

/// A module's benchmarks as experiments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    /// It has an experiment for each group, so several may share a name.
    pub description: Description,
    /// For each case of each experiment, its index among the listing's benchmarks.
    pub indices: Vec<Vec<usize>>,
    pub listing: Listing,
}

/// What a browser needs to run a module.
#[derive(Serialize, Deserialize)]
pub struct Hosted {
    pub suite: Suite,
    /// The browser is only to list the benchmarks, under this number.
    pub lists_as: Option<usize>,
    /// As `NAME=VALUE`.
    pub variables: Vec<String>,
    /// Followed by an encoded path, it is the address of one of the crate's files.
    pub files: String,
}

impl Benchmark {
    /// `text` is that of a [`super::protocol::Notice::Benchmark`].
    pub(super) fn parse(declarer: &str, text: &str) -> Self {
        let mut fields = text.split('\0');
        let [group, function, parameter] = [(); 3].map(|()| fields.next().unwrap_or("").to_owned());
        let [bytes, elements] =
            [(); 2].map(|()| fields.next().and_then(|field| field.parse().ok()));
        let id = Id { declarer: declarer.to_owned(), group, function, parameter };
        Self { id, bytes, elements, replay: None }
    }
}

impl Listing {
    /// What may leave state that the benchmark at `index` reads, as far as it is cheap to run: the
    /// functions up to its own, and their earlier benchmarks.
    pub(super) fn get_prerequisites(&self, index: usize) -> Vec<u64> {
        let own = self.benchmarks[index].id.declarer.as_str();
        let earlier = self.functions.iter().take_while(|(name, _)| name != own);
        let cheap: Vec<_> = earlier
            .filter(|(_, time)| *time < MAX_FUNCTION_TIME)
            .map(|(name, _)| &**name)
            .collect();
        let mut hashes = Vec::new();
        for (functions, mut budget) in [(&[own][..], REPLAY_BUDGET), (&cheap, MAX_FUNCTION_TIME)] {
            hashes.extend(functions.iter().map(|name| hash_name(&[name])));
            for Benchmark { id, replay, .. } in &self.benchmarks[..index] {
                if let Some(time) = replay.filter(|&time| time <= budget)
                    && functions.contains(&&*id.declarer)
                {
                    budget = budget - time;
                    hashes.push(id.get_hash());
                }
            }
        }
        hashes.truncate(MAX_PREREQUISITES);
        hashes
    }
}

impl Id {
    pub(super) fn get_hash(&self) -> u64 {
        hash_name(&[&self.declarer, &self.group, &self.function, &self.parameter])
    }
}

/// As criterion names it, and as a filter sees it.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&*self.group, &self.function, &self.parameter];
        f.write_str(
            &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"),
        )
    }
}
