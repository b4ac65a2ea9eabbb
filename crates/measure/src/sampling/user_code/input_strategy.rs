//! Selects the timed input from rough timings: a distribution on which no function exits early, and
//! enough versions of it that a branch predictor cannot learn it.

use super::growth::{Growth, list_probe_sizes};
use crate::{
    Module,
    sampling::{batch_timer::Fault, context::GroupContext, values},
};
use lanebench_guest::data::DataPlan;
use lanebench_model::{
    CompactSort, DataSource, InputChoice, InputConfig,
    InputDistribution::{self, Equal, Small, Sorted, Text, Zeros},
    Size, Time, ValidationRun,
};

/// Below this size, a short call is mostly set-up and tail.
const MIN_BASE_SIZE: u64 = 8192;
/// If timing the base size takes longer, the input is too slow to generate at a larger one.
const MAX_BASE_TIME: Time = Time::millis(50.0);
const LONG_CALL: Time = Time::micros(20.0);
/// No predictor has the capacity for this many branches.
const UNLEARNABLE_SIZE: u64 = 1 << 18;
const MAX_VERSIONS: u64 = 2048;
/// The limit for one call on each version.
const MAX_CYCLE_TIME: Time = Time::millis(3.0);
const READING_COUNT: usize = 2;
/// A case that is faster by this factor on a repeated input has a learnt branch.
const MIN_LEARNING_GAIN: f64 = 1.2;

/// Completes the record's `InputConfig` and each case's `Behaviour`, and loads the selected input.
pub fn select_input(group: &mut GroupContext, slowest_call: Time) -> Result<(), Fault> {
    let (cases, name) = (group.record.list_checked_cases(), &group.cases.name);
    let (Some(&first), Some(input)) = (cases.first(), group.record.data.clone()) else {
        return Ok(());
    };
    let metrics = group.reset_case(first, None, |module, _| module.read_metrics())?;
    let is_generated = matches!(input.source, DataSource::Generated(_));
    let has_size = !is_generated || metrics.data_bytes >= name.size.elements();
    let mut crashes = group.cases.list_crashes();
    let is_resizable = crashes.all(|(id, _)| id.validation_run != Some(ValidationRun::OtherSize));
    let mut adopted_choices = group.cases.request.input_choices.iter();
    if let Some(choice) = adopted_choices.find(|choice| choice.group == *name) {
        choice.apply_to(group.record);
    } else if has_size && is_resizable {
        select_distribution(group, &input, slowest_call)?;
    }
    let keeps_destination = input.source != DataSource::Supplied && is_write_only(group)?;
    let plan = DataPlan { keeps_destination, ..group.get_timed_plan() };
    let versions = if has_size && is_generated { select_version_count(group, plan)? } else { 1 };
    if let Some(input) = &mut group.record.data {
        (input.keeps_destination, input.versions) = (keeps_destination, versions);
        input.scalars = metrics.scalars;
    }
    group.load_timed_input()?;
    for case in cases {
        let metrics = group.reset_case(case, None, |module, _| module.read_metrics())?;
        let behaviour = &mut group.record.cases[case].behaviour;
        (behaviour.allocations, behaviour.allocated_bytes) =
            (metrics.allocations, metrics.allocated_bytes);
    }
    group.record.bytes = Some(metrics.data_bytes).filter(|&bytes| bytes > 0);
    group.record.elements = group.record.elements.filter(|_| has_size);
    Ok(())
}

/// The time per call of each of `cases`. `min_batch_times` has one entry for each, or none.
fn time_cases(
    group: &mut GroupContext,
    cases: &[usize],
    size: u64,
    plan: DataPlan,
    min_batch_times: &[Time],
) -> Result<Vec<Time>, Fault> {
    let is_other_size = Size::Count(size) != group.cases.name.size;
    let validation_run =
        if is_other_size { ValidationRun::OtherSize } else { ValidationRun::Data(plan.data) };
    group.load_input(Size::Count(size), DataPlan { is_quiet: is_other_size, ..plan })?;
    let default_time = group.timer.config.get_batch_time(cases.len());
    let mut times = Vec::new();
    for (index, &case) in cases.iter().enumerate() {
        let batch_time =
            min_batch_times.get(index).map_or(default_time, |min| min.max(default_time));
        let mut routine = group.create_routine(case, Some(validation_run), batch_time)?;
        // Preemption can only lengthen a reading.
        let mut shortest = Time::nanos(f64::INFINITY);
        for _ in 0..READING_COUNT {
            group.timer.calibrate(group.host, &mut routine)?;
            shortest = shortest.min(routine.calibration.call_time);
        }
        times.push(shortest);
    }
    Ok(times)
}

/// Selects the first distribution on which the fewest functions are flat.
fn select_distribution(
    group: &mut GroupContext,
    input: &InputConfig,
    mut slowest_call: Time,
) -> Result<(), Fault> {
    // A function exits early on every target or on none, so one case of each is enough.
    let (mut cases, records) = (group.record.list_checked_cases(), &group.record.cases);
    cases.order_by_key(|&case| (&records[case].variant, records[case].build.name()));
    cases.dedup_by_key(|&mut case| (&records[case].variant, &records[case].build));
    let mut base_size = group.cases.name.size.elements();
    let is_generated = matches!(input.source, DataSource::Generated(_));
    while is_generated && base_size < MIN_BASE_SIZE && slowest_call < LONG_CALL {
        // A factor of 4 preserves both a power of two and a square.
        base_size *= 4;
        let times = time_cases(group, &cases, base_size, group.get_timed_plan(), &[])?;
        slowest_call = times.into_iter().fold(Time::ZERO, Time::max);
    }
    let is_long_call = slowest_call >= LONG_CALL;
    if base_size < if is_long_call { 64 } else { MIN_BASE_SIZE } {
        return Ok(());
    }
    let alternatives = [Text, Equal, Small, Sorted, Zeros].into_iter().filter(|other| {
        input.source == DataSource::Generated(None)
            && *other != input.timed_on
            && !input.passed_over.contains(other)
    });
    let (mut best, mut best_flat_cases) = (input.timed_on, cases.clone());
    for distribution in [input.timed_on].into_iter().chain(alternatives) {
        let flat_cases = find_flat_cases(group, &cases, distribution, base_size, is_long_call)?;
        if flat_cases.len() < best_flat_cases.len() {
            (best, best_flat_cases) = (distribution, flat_cases);
        }
        if best_flat_cases.is_empty() {
            break;
        }
    }
    let flat_cases = best_flat_cases.iter().map(|&case| &group.record.cases[case]);
    let choice = InputChoice {
        group: group.cases.name.clone(),
        distribution: best,
        exits_early: best != input.timed_on,
        flat_functions: flat_cases.map(|case| (case.variant.clone(), case.build.clone())).collect(),
    };
    choice.apply_to(group.record);
    Ok(())
}

fn find_flat_cases(
    group: &mut GroupContext,
    cases: &[usize],
    distribution: InputDistribution,
    base_size: u64,
    is_long_call: bool,
) -> Result<Vec<usize>, Fault> {
    let (plan, start) = (DataPlan::of(distribution), group.host.now());
    let limits = group.cases.locations[0].get_experiment(&group.timer.modules).sizes;
    let times = time_cases(group, cases, base_size, plan, &[])?;
    let growths = times.into_iter().map(|time| Growth::new(base_size, time));
    let mut undecided: Vec<_> = cases.iter().copied().zip(growths).collect();
    let max_size = if group.host.now() - start > MAX_BASE_TIME { base_size } else { u64::MAX };
    for size in list_probe_sizes(base_size, is_long_call) {
        if !undecided.is_empty() && size <= max_size && limits.allow(Size::Count(size)) {
            let cases: Vec<_> = undecided.iter().map(|&(case, _)| case).collect();
            let times = time_cases(group, &cases, size, plan, &[])?;
            for ((_, growth), time) in undecided.iter_mut().zip(times) {
                growth.add(size, time);
            }
            undecided.retain(|(_, growth)| !growth.is_clearly_growing());
        }
    }
    undecided.retain(|(_, growth)| growth.is_flat());
    Ok(undecided.into_iter().map(|(case, _)| case).collect())
}

/// Whether every output is independent of the initial values of the `&mut` arguments.
fn is_write_only(group: &mut GroupContext) -> Result<bool, Fault> {
    let (plan, mut outputs) = (group.get_timed_plan(), [Vec::new(), Vec::new()]);
    // These distributions have no alternative initial values.
    if matches!(plan.data, Zeros | Sorted | Equal) {
        return Ok(false);
    }
    let read_output = |module: &mut Module, calls_per_reset: Option<u32>| {
        Ok((calls_per_reset.is_some(), values::compute_digest(&module.output()?)))
    };
    for (is_scrambled, outputs) in [false, true].into_iter().zip(&mut outputs) {
        group.load_input(group.cases.name.size, DataPlan { is_scrambled, ..plan })?;
        for case in group.record.list_checked_cases() {
            outputs.push(group.reset_case(
                case,
                Some(ValidationRun::Data(plan.data)),
                read_output,
            )?);
        }
    }
    Ok(outputs[0] == outputs[1] && outputs[0].iter().any(|&(needs_reset, _)| needs_reset))
}

/// Compares many versions of the input with as many copies of one, which take the same memory.
fn select_version_count(group: &mut GroupContext, plan: DataPlan) -> Result<u32, Fault> {
    let (size, cases) = (group.cases.name.size.elements(), group.record.list_checked_cases());
    if size >= UNLEARNABLE_SIZE || plan.data == Zeros {
        return Ok(1);
    }
    let call_times = time_cases(group, &cases, size, plan, &[])?;
    let affordable = MAX_CYCLE_TIME / call_times.iter().copied().fold(Time::ZERO, Time::max);
    let versions = UNLEARNABLE_SIZE.div_ceil(size).min(MAX_VERSIONS).min(affordable as u64) as u32;
    let two_cycles: Vec<_> =
        call_times.iter().map(|&time| time * f64::from(2 * versions)).collect();
    let mut is_learnt = vec![versions > 1; cases.len()];
    for _ in 0..3 {
        if is_learnt.contains(&true) {
            let mut time_versions = |is_repeated| {
                let plan = DataPlan { versions, is_repeated, ..plan };
                time_cases(group, &cases, size, plan, &two_cycles)
            };
            let (distinct, repeated) = (time_versions(false)?, time_versions(true)?);
            for (index, is_learnt) in is_learnt.iter_mut().enumerate() {
                *is_learnt &= distinct[index] > repeated[index] * MIN_LEARNING_GAIN;
            }
        }
    }
    for (&case, &is_learnt) in cases.iter().zip(&is_learnt) {
        group.record.cases[case].behaviour.is_learnt = is_learnt;
    }
    Ok(if is_learnt.contains(&true) { versions } else { 1 })
}
