//! Which differences to explain, and in what words.

use super::{Subject, causes};
use crate::{Analysis, Verdict, analysis::Relative, units};
use itertools::{EitherOrBoth, Itertools};
use lanebench_model::{Author, Build, Case, CompactSort, Role};

/// A smaller difference seldom has a cause that code shows.
const WORTH_EXPLAINING: f64 = 1.1;
/// The same for times that are not paired.
const BEYOND_DRIFT: f64 = 1.4;

/// Completes a `claim` that `slow` is slower. Nothing where the code of either is not known.
fn explained(claim: &str, slow: &Subject, fast: &Subject) -> Option<String> {
    let (own, other) = (slow.case.code.as_ref()?, fast.case.code.as_ref()?);
    let is_only_wasm = |it: &Subject| {
        it.case.target.is_some_and(|it| it.is_wasm())
            && it.hot.is_none_or(|it| it.instructions.is_none())
    };
    let cause = match causes::find(slow, fast) {
        _ if own.is_same_as(other) == Some(true)
            && slow.hot.map(|it| it.instructions) == fast.hot.map(|it| it.instructions)
            && !is_only_wasm(slow) =>
        {
            ", with the same code. Where it or its data lies may be why.".to_owned()
        }
        Some(causes::Cause { contrast, advice }) => {
            let remark = causes::remark(slow, fast).map(|remark| remark + " ");
            format!(": {contrast}. {}{advice}", remark.unwrap_or_default())
        }
        None if slow.hot.is_none() && fast.hot.is_none() => return None,
        None if is_only_wasm(slow) => {
            ". The wasm shows no cause, but the engine's machine code may.".to_owned()
        }
        None => ". The code shows no cause.".to_owned(),
    };
    Some(format!("{claim}{}", cause.trim_end()))
}

/// Any two cases, with the first's time over the second's.
pub fn between(first: &Subject, second: &Subject, relative: Relative) -> Option<String> {
    let (slow, fast) = if relative.ratio >= 1.0 { (first, second) } else { (second, first) };
    let factor = relative.ratio.max(1.0 / relative.ratio);
    let name =
        |own: &Case, other: &Case| match (own.target == other.target, own.build == other.build) {
            (true, true) => own.variant.clone(),
            _ => own.to_string(),
        };
    let (slow_name, fast_name) = (name(slow.case, fast.case), name(fast.case, slow.case));
    let claim = match relative.verdict {
        Verdict::Faster | Verdict::Slower => {
            format!("`{slow_name}` is {} than `{fast_name}`", units::difference(factor))
        }
        _ if !relative.paired && factor > BEYOND_DRIFT => {
            format!(
                "`{slow_name}` takes {} the time of `{fast_name}`, not paired",
                units::factor(factor)
            )
        }
        _ => return None,
    };
    explained(&claim, slow, fast)
}

/// What the code shows of why one case is the slower, for beside a sentence that says by how much.
pub fn reason(first: &Subject, second: &Subject, relative: Relative) -> Option<String> {
    let (slow, fast) = if relative.ratio >= 1.0 { (first, second) } else { (second, first) };
    between(first, second, relative).filter(|_| slow.case.variant != fast.case.variant)?;
    let causes::Cause { contrast, .. } = causes::find(slow, fast)?;
    Some(format!("Why `{}` is the slower: {contrast}.", slow.case.variant))
}

fn is_explained(analysis: &Analysis, case: &Case) -> bool {
    case.role == Role::Variant && case.build != Build::Main && analysis.is_ranked(case)
}

/// The largest differences of one table.
pub fn within(analysis: &Analysis) -> Vec<String> {
    let is_new = |case: &Case| is_explained(analysis, case);
    let mut variants: Vec<_> =
        analysis.timed().filter(|it| is_new(it.1)).map(|it| &it.1.variant).collect();
    variants.dedup();
    let Some(best) = analysis.fastest(is_new) else { return Vec::new() };
    let pair = |variant: &String| {
        let is_it = |case: &Case| is_new(case) && case.variant == *variant;
        let own = analysis.fastest(is_it)?;
        // A function that is alone, or whose neighbours do other jobs, is set against itself.
        let (slow, fast) = if variants.len() == 1 || analysis.runtime.uncompared {
            (analysis.timed().filter(|it| is_it(it.1)).max_by(|a, b| a.2.total_cmp(&b.2))?.0, own)
        } else {
            let target = analysis.rows[best].case.target;
            (analysis.fastest(|case| is_it(case) && case.target == target).unwrap_or(own), best)
        };
        Some((slow, fast, analysis.ratio(slow, fast).filter(|it| it.ratio > WORTH_EXPLAINING)?))
    };
    let mut pairs: Vec<_> = variants.iter().copied().filter_map(pair).collect();
    pairs.order_by(|a, b| b.2.ratio.total_cmp(&a.2.ratio));
    let sentence = |pair| {
        let (slow, fast, relative) = without_vectors(analysis, pair).unwrap_or(pair);
        between(&Subject::of(analysis, slow), &Subject::of(analysis, fast), relative)
    };
    pairs
        .into_iter()
        .filter_map(sentence)
        .take(if analysis.runtime.author == Author::User { 3 } else { 1 })
        .collect()
}

/// The same two variants on the target with no vectors, if most of their difference is there too.
/// Vectors are then not its cause.
fn without_vectors(
    analysis: &Analysis,
    (slow, fast, whole): (usize, usize, Relative),
) -> Option<(usize, usize, Relative)> {
    causes::is_only_vectors(&Subject::of(analysis, slow), &Subject::of(analysis, fast))
        .then_some(())?;
    let plain = |row: usize| {
        let own = analysis.rows[row].case;
        analysis.fastest(|it| {
            (&it.variant, &it.build) == (&own.variant, &own.build)
                && it.target.is_some_and(|it| it.vector_bits() == 0)
        })
    };
    let (slow, fast) = (plain(slow)?, plain(fast)?);
    Some((slow, fast, analysis.ratio(slow, fast).filter(|it| it.ratio * it.ratio > whole.ratio)?))
}

/// The variant that loses most in one runtime against another, each at its best target.
fn widest_gap<'a>(slow: &'a Analysis, fast: &'a Analysis) -> Option<(f64, String)> {
    let best = |it: &'a Analysis, variant: &str| {
        Some(Subject::of(it, it.fastest(|case| is_explained(it, case) && case.variant == variant)?))
    };
    let gap = |(_, case, _): (usize, &Case, _)| {
        let (here, there) = (best(slow, &case.variant)?, best(fast, &case.variant)?);
        Some((here.timing?.time / there.timing?.time, here, there))
    };
    let (ratio, here, there) = slow.timed().filter_map(gap).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let other = if fast.runtime.is_browser() {
        format!("in {}", fast.runtime.name)
    } else {
        "natively".to_owned()
    };
    let claim = format!(
        "`{}` takes {} as long in {} as {other}, not paired",
        here.case.variant,
        units::factor(ratio),
        slow.runtime.name
    );
    Some((ratio, explained(&claim, &here, &there).filter(|_| ratio > BEYOND_DRIFT)?))
}

/// For one experiment and size on one machine: each browser against native code, and the two engines
/// that are furthest apart.
pub fn across_runtimes(group: &[&Analysis]) -> Vec<String> {
    let browsers =
        || group.iter().filter(|it| it.runtime.is_browser() && !it.runtime.baseline_tier);
    let native = group.iter().find(|it| it.runtime.is_native());
    let against_native = browsers().filter_map(|it| widest_gap(it, native?));
    let engines = browsers().flat_map(|slow| browsers().filter_map(|fast| widest_gap(slow, fast)));
    against_native.chain(engines.max_by(|a, b| a.0.total_cmp(&b.0))).map(|it| it.1).collect()
}

/// The hot loops of two cases, if both were kept and they differ.
pub fn side_by_side(cases: [&Case; 2]) -> Option<String> {
    let [left, right] = cases.map(|case| case.code.as_ref().map_or("", |it| &it.hot_loop));
    (left != right && !left.is_empty() && !right.is_empty()).then_some(())?;
    let [left, right] = [(cases[0], left), (cases[1], right)].map(|(case, text)| {
        let lines = text.lines().take(100).map(|line| format!("{line:.48}"));
        [case.build.name().to_owned()].into_iter().chain(lines)
    });
    let width = left.clone().map(|line| line.chars().count()).max().unwrap_or(0);
    let pairs = left.zip_longest(right).map(EitherOrBoth::or_default);
    Some(
        pairs
            .map(|(left, right)| format!("{left:width$} | {right}").trim_end().to_owned())
            .join("\n"),
    )
}
