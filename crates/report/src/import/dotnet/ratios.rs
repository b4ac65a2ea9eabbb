//! Works out which row each of a table's ratios is against. A table seldom says: several rows may
//! read 1.00, and the blank rows between its groups are lost in a CSV file or a paste.

use super::{
    benchmark::Benchmark,
    claim::{Claim, ROUNDING},
};
use indexmap::IndexMap;

/// A stated ratio is a mean over iterations, so it is only near the ratio of the means.
const SLACK: f64 = 0.01;
/// The misfit of a row that has no baseline, or whose stated ratio the baseline does not reproduce.
const UNEXPLAINED: f64 = 1.0;
/// Caps the misfit of a row whose noise accounts for it.
const MAX_EXPLAINED: f64 = 0.5;
/// For a row that states no spread.
const DEFAULT_VARIATION: f64 = 0.05;
/// The misfit of a baseline that no row is against, which is odd but happens.
const UNUSED: f64 = 0.05;
/// Keeps a huge table of equal times quick.
const MOST_CANDIDATES: usize = 16;

/// The rows that share a baseline, among those of one class and parameters.
#[derive(Clone, Copy)]
enum Grouping {
    Block,
    Method,
    CategoryAndJob,
    Job,
    Category,
    All,
    /// Each 1.00 starts a group, as where the column that parted them is hidden.
    Sequence,
}

/// Each row's baseline, under the grouping in which the times best reproduce the stated ratios.
/// `None` where the baseline is missing, or has no time.
pub fn baselines(rows: &[Benchmark]) -> Vec<Option<usize>> {
    use Grouping::*;
    let has_blocks = rows.windows(2).any(|pair| pair[0].claim.block != pair[1].claim.block);
    // The likeliest come first, and win a tie.
    let groupings = has_blocks.then_some(Block).into_iter();
    let groupings = groupings.chain([Method, CategoryAndJob, Job, Category, All, Sequence]);
    let readings = groupings.map(|grouping| {
        let (mut misfit, mut baselines) = (0.0, vec![None; rows.len()]);
        for group in groups(rows, grouping) {
            let best = best_baseline(rows, &group);
            misfit += best.map_or(UNEXPLAINED * group.len() as f64, |(_, misfit)| misfit);
            for row in group {
                baselines[row] = best.map(|(baseline, _)| baseline).filter(|&baseline| {
                    let is_reproduced =
                        row == baseline || get_misfit(&rows[row], &rows[baseline]) < UNEXPLAINED;
                    is_reproduced && rows[baseline].time().is_some()
                });
            }
        }
        (baselines, misfit)
    });
    least_misfit(readings).map(|(baselines, _)| baselines).unwrap_or_default()
}

/// The first of them, but for the rounding of sums.
fn least_misfit<T>(choices: impl Iterator<Item = (T, f64)>) -> Option<(T, f64)> {
    choices.reduce(|best, next| if next.1 < best.1 - 1e-9 { next } else { best })
}

/// Of the rows that state a ratio, or whether they are a baseline.
fn groups(rows: &[Benchmark], grouping: Grouping) -> impl Iterator<Item = Vec<usize>> {
    let (mut groups, mut started) = (IndexMap::<_, Vec<usize>>::new(), 0);
    for (index, row) in rows.iter().enumerate() {
        let claim = &row.claim;
        if claim.ratio.is_none() && claim.is_baseline.is_none() {
            continue;
        }
        started += usize::from(claim.may_be_baseline());
        let (number, name, job) = match grouping {
            Grouping::Block => (claim.block, "", None),
            Grouping::Method => (0, &*row.method, None),
            Grouping::CategoryAndJob => (0, &*row.category, Some(&row.job)),
            Grouping::Job => (0, "", Some(&row.job)),
            Grouping::Category => (0, &*row.category, None),
            Grouping::All => (0, "", None),
            Grouping::Sequence => (started, "", None),
        };
        groups.entry((&row.class, &row.parameters, number, name, job)).or_default().push(index);
    }
    groups.into_values()
}

fn best_baseline(rows: &[Benchmark], group: &[usize]) -> Option<(usize, f64)> {
    let candidates = group.iter().filter(|&&row| rows[row].claim.may_be_baseline());
    least_misfit(candidates.take(MOST_CANDIDATES).map(|&baseline| {
        let others = group.iter().filter(|&&row| row != baseline);
        let sum = others.map(|&row| get_misfit(&rows[row], &rows[baseline])).sum();
        let own_misfit = rows[baseline].claim.get_baseline_misfit();
        (baseline, own_misfit + if group.len() == 1 { UNUSED } else { sum })
    }))
}

/// How far the times are from the row's stated ratio, as a fraction.
fn get_misfit(row: &Benchmark, baseline: &Benchmark) -> f64 {
    match (&row.claim, row.time().zip(baseline.time())) {
        (Claim { is_baseline: Some(true), .. }, _) => UNEXPLAINED,
        (&Claim { ratio: Some(stated), .. }, Some((time, base))) => {
            // A noisy baseline inflates every stated ratio by the factor that it states for itself.
            let actual = time / base * baseline.claim.ratio.unwrap_or(1.0);
            let misfit =
                (((actual - stated).abs() - ROUNDING) / actual.max(stated) - SLACK).max(0.0);
            let noise: f64 = [row, baseline]
                .iter()
                .map(|row| row.claim.variation.unwrap_or(DEFAULT_VARIATION))
                .sum();
            if misfit <= SLACK + noise { misfit.min(MAX_EXPLAINED) } else { UNEXPLAINED }
        }
        _ => 0.0,
    }
}
