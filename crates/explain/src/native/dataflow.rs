//! What the instructions of a loop's step do to each other.

use std::collections::{BTreeMap, HashMap};

pub type Register = u8;

/// Cycles for a load from the first-level cache.
const LOAD: (u32, u32) = (4, 5);
/// What a load from main memory may add.
const ALPHA: u32 = 1000;
const CACHE_LINE: u64 = 64;

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Without those that only make an address.
    pub reads: Vec<Register>,
    pub writes: Vec<Register>,
    /// The least and the most, over current CPUs.
    pub latency: (u32, u32),
    /// What to call it, if it takes several cycles.
    pub slow_work: Option<&'static str>,
    /// It sets the first register to the second plus this.
    pub offsets: Option<(Register, Register, i64)>,
    /// It adds the second register to the first.
    pub adds: Option<(Register, Register)>,
    pub access: Option<Access>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub base: Option<Register>,
    pub index: Option<(Register, i64)>,
    pub displacement: i64,
    /// Of one value, or of one lane if that is known.
    pub value_bytes: Option<u32>,
    pub is_single: bool,
    pub loads: bool,
    pub stores: bool,
    pub is_on_stack: bool,
}

impl Access {
    fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        self.base.into_iter().chain(self.index.map(|it| it.0))
    }
}

/// An instruction may load a value and then work on it, and a chain may pass through either.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Load(usize),
    Work(usize),
}

/// The cycles that a step adds to the longest chain.
fn recurrence(step: &[Effects], cycles: impl Fn(Stage, (u32, u32)) -> u32) -> u32 {
    const STEPS: u32 = 4;
    let mut ready = [0_u32; 256];
    let mut run = || {
        for (index, it) in (0..STEPS).flat_map(|_| step.iter().enumerate()) {
            let address = it.access.iter().filter(|it| it.loads).flat_map(Access::registers);
            let loaded =
                address.map(|it| ready[usize::from(it)] + cycles(Stage::Load(index), LOAD));
            let start =
                it.reads.iter().map(|&it| ready[usize::from(it)]).chain(loaded).max().unwrap_or(0);
            it.writes.iter().for_each(|&to| {
                ready[usize::from(to)] = start + cycles(Stage::Work(index), it.latency);
            });
        }
        ready.into_iter().max().unwrap_or(0)
    };
    // The first steps also wait for what feeds the chain.
    let (_, _, before, after) = (run(), run(), run(), run());
    after.saturating_sub(before) / STEPS
}

/// A slow instruction on the longest chain, what to call it, and that chain's cycles a step.
pub fn chain(step: &[Effects]) -> Option<(usize, &'static str, (u32, u32))> {
    let least = recurrence(step, |_, (least, _)| least);
    let is_on_it =
        |own| recurrence(step, |stage, (least, _)| least + u32::from(stage == own)) > least;
    let slow = step.iter().enumerate().filter_map(|(index, it)| Some((index, it.slow_work?)));
    let mut slow = slow.filter(|it| is_on_it(Stage::Work(it.0)));
    let (index, work, misses) = match slow.next() {
        Some((index, work)) => (index, work, 0),
        None => ((0..step.len()).find(|&it| is_on_it(Stage::Load(it)))?, "load", ALPHA),
    };
    Some((index, work, (least, recurrence(step, |_, (_, most)| most) + misses)))
}

#[derive(Debug, Default, PartialEq)]
pub struct Progress {
    pub bytes: Option<u32>,
    pub values: Option<u32>,
    /// A load of single values that are far apart.
    pub strided: Option<usize>,
}

/// How far a step moves through its data.
pub fn progress(step: &[Effects]) -> Progress {
    // Each register that has been written, as one at the start of the step plus a constant.
    let mut known = HashMap::<Register, Option<(Register, i64)>>::new();
    let value = |known: &HashMap<_, _>, register| {
        known.get(&register).copied().unwrap_or(Some((register, 0)))
    };
    let mut accesses = Vec::new();
    for (at, it) in step.iter().enumerate() {
        if let Some(access) = it.access {
            let scaled = access.base.map(|it| (it, 1)).into_iter().chain(access.index);
            let origins = scaled.map(|(register, scale)| Some((value(&known, register)?.0, scale)));
            accesses.push((at, access, origins.collect::<Option<Vec<_>>>()));
        }
        let set = it.offsets.map(|(to, from, by)| {
            (to, value(&known, from).map(|(origin, sum)| (origin, sum + by)))
        });
        known.extend(it.writes.iter().map(|&register| (register, None)).chain(set));
    }
    let increment = |register| value(&known, register).filter(|it| it.0 == register).map(|it| it.1);
    let mut streams = BTreeMap::<_, (u64, Vec<(usize, Access)>)>::new();
    for (at, access, origins) in &accesses {
        let stride = origins
            .iter()
            .flatten()
            .map(|&(origin, scale)| Some(increment(origin)? * scale))
            .sum::<Option<i64>>();
        if let Some(stride) = stride.filter(|&it| it != 0) {
            streams
                .entry(origins)
                .or_insert((stride.unsigned_abs(), Vec::new()))
                .1
                .push((*at, *access));
        }
    }
    let loaded = streams
        .values()
        .filter_map(|(stride, all)| Some((*stride, all.len(), *all.iter().find(|it| it.1.loads)?)));
    let is_far = |&(stride, count, (_, access)): &(u64, usize, (usize, Access))| {
        access.is_single && stride >= CACHE_LINE * count as u64
    };
    let moves_by_register = |register| {
        let mut writers = step.iter().filter(|it| it.writes.contains(&register)).peekable();
        writers.peek().is_some()
            && writers.all(|it| it.adds.is_some_and(|(_, by)| increment(by) == Some(0)))
    };
    let by_register = accesses
        .iter()
        .find(|(_, it, _)| it.loads && it.is_single && it.registers().any(moves_by_register));
    let counter = known
        .keys()
        .filter_map(|&it| increment(it))
        .filter(|&it| it != 0)
        .map(i64::unsigned_abs)
        .min();
    let values = match loaded.clone().next() {
        Some((stride, _, (_, access))) => access.value_bytes.map(|bytes| stride / u64::from(bytes)),
        None => counter.filter(|_| streams.is_empty()),
    };
    let positive = |number: u64| u32::try_from(number).ok().filter(|&it| it > 0);
    Progress {
        bytes: positive(streams.values().map(|it| it.0).sum()),
        values: values.and_then(positive),
        strided: loaded.clone().find(is_far).map(|it| it.2.0).or(by_register.map(|it| it.0)),
    }
}

/// A store to the stack that the step also loads back.
pub fn spill(step: &[Effects]) -> Option<usize> {
    let slot = |it: &Effects| it.access.filter(|it| it.is_on_stack && it.index.is_none());
    let is_loaded = |own: Access| {
        step.iter().filter_map(slot).any(|it| it.loads && it.displacement == own.displacement)
    };
    step.iter().position(|it| slot(it).is_some_and(|own| own.stores && is_loaded(own)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn work(name: &'static str, to: Register, from: &[Register]) -> Effects {
        Effects {
            reads: from.to_vec(),
            writes: vec![to],
            latency: (3, 4),
            slow_work: Some(name),
            ..Effects::default()
        }
    }

    fn load(to: Register, displacement: i64) -> Effects {
        let access = Access {
            base: Some(0),
            index: Some((1, 4)),
            displacement,
            value_bytes: Some(4),
            is_single: true,
            loads: true,
            ..Access::default()
        };
        Effects { writes: vec![to], access: Some(access), ..Effects::default() }
    }

    fn advance(by: i64) -> Effects {
        Effects {
            reads: vec![1],
            writes: vec![1],
            latency: (1, 1),
            offsets: Some((1, 1, by)),
            ..Effects::default()
        }
    }

    #[test]
    fn the_chain_is_what_waits_for_the_last_step_and_not_what_feeds_it() {
        let element = |at| [load(10, at), work("multiply", 10, &[10]), work("add", 11, &[10, 11])];
        let step = [&element(0)[..], &element(4), &[advance(2)]].concat();
        assert_eq!(chain(&step), Some((2, "add", (6, 8))));
        assert_eq!(progress(&step), Progress { bytes: Some(8), values: Some(2), strided: None });
        assert_eq!(chain(&[load(10, 0), work("multiply", 10, &[10]), advance(1)]), None);
    }

    #[test]
    fn a_chain_may_pass_through_the_address_of_an_operand() {
        let xor = |at| Effects { reads: vec![1], writes: vec![1], latency: (1, 1), ..load(1, at) };
        assert_eq!(chain(&[xor(0)]).map(|it| (it.1, it.2.0)), Some(("load", 5)));
        let total = Effects { reads: vec![10], writes: vec![10], ..xor(0) };
        assert_eq!(chain(&[total, advance(1)]), None);
    }

    #[test]
    fn a_load_from_each_cache_line_is_strided() {
        assert_eq!(
            [15, 16].map(|by| progress(&[load(10, 0), advance(by)]).strided),
            [None, Some(0)]
        );
    }
}
