//! Is simd128 worth shipping?

use super::figures::relative_cell;
use crate::{
    Analysis, Verdict, View, cells,
    document::{Part, Table},
    units,
};
use indexmap::IndexMap;
use lanebench_model::{Case, CompactSort, Target};

/// Gains under this are not worth a second build, even where they are certain.
const WORTH_IT: f64 = 1.1;
const MOST_NAMED: usize = 5;

/// What a case with simd128 takes the place of: the same function without it, or for one that
/// exists only with it, the fastest that does not need it.
fn without_simd128(analysis: &Analysis, case: &Case) -> Option<usize> {
    let is_plain = |other: &Case| other.target == Some(Target::Wasm) && other.build == case.build;
    let twin = analysis.fastest(|other| is_plain(other) && other.variant == case.variant);
    twin.or_else(|| analysis.fastest(is_plain).filter(|_| !analysis.runtime.uncompared))
}

/// The same source as `wasm` and as `wasm-simd128`, for each function and engine.
pub fn worth_shipping(view: &View, plain_bytes: u64, simd128_bytes: u64) -> Vec<Part> {
    let (mut rows, mut may_gain) = (Vec::new(), 0);
    let [mut gains, mut losses]: [IndexMap<String, f64>; 2] = Default::default();
    for analysis in &view.analyses {
        for (index, case, _) in
            analysis.timed().filter(|(_, case, _)| case.target == Some(Target::WasmSimd128))
        {
            let Some(plain) = without_simd128(analysis, case) else { continue };
            let Some(relative) = analysis.relate(index, plain) else { continue };
            let function = match &analysis.rows[plain].case.variant {
                _ if analysis.runtime.uncompared => analysis.job_of(&case.variant),
                same if *same == case.variant => same.clone(),
                other => format!("{} over {other}", case.variant),
            };
            let names =
                cells![&function, case.build.name(), &analysis.runtime.name, &analysis.group.size];
            let (ratio, interval) =
                (units::ratio(relative.ratio), relative.bounds.map(units::interval));
            rows.push([names, cells![ratio, interval, relative_cell(relative, case)]].concat());
            let is_ruled_out = !analysis.runtime.baseline_tier
                && relative.bounds.is_some_and(|(low, _)| low >= 1.0 / WORTH_IT);
            may_gain += usize::from(!is_ruled_out);
            let list = match relative.verdict {
                Verdict::Faster if relative.ratio < 1.0 / WORTH_IT => &mut gains,
                Verdict::Slower if relative.ratio > WORTH_IT => &mut losses,
                _ => continue,
            };
            let largest = list.entry(function).or_insert(0.0);
            *largest = largest.max(relative.ratio).max(1.0 / relative.ratio);
        }
    }
    if rows.is_empty() {
        return Vec::new();
    }
    let up_to = |factors: &IndexMap<String, f64>| {
        let mut sorted = Vec::from_iter(factors);
        sorted.order_by(|a, b| b.1.total_cmp(a.1));
        let all = sorted
            .into_iter()
            .map(|(name, most)| format!("{name} (up to {})", units::factor(*most)));
        units::first_few(all, MOST_NAMED)
    };
    let is_unknown = view.analyses.iter().any(super::data_notes::reads_nothing_through);
    let mut answer = match gains.len() {
        _ if is_unknown => {
            "No advice: no kind of data was found that the functions read through.".to_owned()
        }
        0 if may_gain == 0 => "No: no function gains 10%.".to_owned(),
        0 => format!(
            "Unsure: no function was shown to gain 10%, but {may_gain} of the {} rows may. Try a longer --max-time.",
            rows.len()
        ),
        _ => format!("Yes: it speeds up {}.", up_to(&gains)),
    };
    if !losses.is_empty() && !is_unknown {
        answer += &format!(" It slows down {}.", up_to(&losses));
    }
    let table = Table::new("Function,Build,Engine,#Size,#Ratio,#Interval,With simd128", rows);
    let sizes = format!(
        "The module is {plain_bytes} bytes as wasm and {simd128_bytes} bytes as wasm-simd128, with the same harness in both."
    );
    vec![
        Part::Heading("Is simd128 worth shipping?".to_owned()),
        Part::Table(table.without_empty_columns()),
        Part::Lines(vec![sizes, answer]),
    ]
}
