//! Each target, and how far the kernels got.

use crate::gains::{Gain, LIMIT, gain, geometric_mean, most_possible, row, share_of_vector_limit};
use lanebench_model::{Target, Time};
use lanebench_report::{
    Analysis, cells,
    document::{Cell, Part, Table},
    units,
};

/// The bytes of the default upscale's output.
pub const OUTPUT_BYTES: &str = "17318400";

/// In a shorter call, one branch is 5%.
const SHORT_CALL: Time = Time::nanos(10.0);

const STREAMING: [&str; 7] =
    ["sum", "map", "not-i32", "not-u8", "shift-left-i32", "shift-left-u8", "fill-u16"];
const COUNTS: [&str; 6] = [
    "leading-zeros-i32",
    "leading-zeros-u8",
    "trailing-zeros-i32",
    "trailing-zeros-u8",
    "popcount-i32",
    "popcount-u8",
];
/// Where one vector instruction does the count.
const ONE_INSTRUCTION: [(&str, &str); 7] = [
    ("x64-avx512", "leading-zeros-i32"),
    ("x64-avx512", "popcount-i32"),
    ("x64-avx512", "popcount-u8"),
    ("wasm-simd128", "popcount-u8"),
    ("arm64-neon", "leading-zeros-i32"),
    ("arm64-neon", "leading-zeros-u8"),
    ("arm64-neon", "popcount-u8"),
];

#[derive(Default)]
struct Report {
    rows: Vec<Vec<Cell>>,
    misses: Vec<String>,
    bounds: Vec<String>,
}

impl Report {
    fn add(&mut self, what: &str, target: &str, measured: String, met: bool) {
        self.rows.push(cells![what, target, measured, if met { "met" } else { "missed" }]);
    }

    fn at_least(&mut self, what: &str, target: f64, actual: f64) {
        self.add(what, &format!("at least {target}×"), format!("{actual:.2}×"), actual >= target);
    }

    fn at_most(&mut self, what: &str, target: f64, actual: f64) {
        self.add(what, &format!("at most {target}×"), format!("{actual:.2}×"), actual <= target);
    }

    /// All but `spare` of the gains must reach `least`.
    fn each(&mut self, what: &str, target: &str, least: f64, spare: usize, mut gains: Vec<Gain>) {
        gains.sort_by(|a, b| a.0.total_cmp(&b.0));
        let short: Vec<_> = gains
            .iter()
            .filter(|(gain, _)| *gain < least)
            .map(|(gain, place)| format!("{place} {gain:.2}"))
            .collect();
        let measured = format!(
            "{} of {} cases; geometric mean {:.2}×",
            gains.len() - short.len(),
            gains.len(),
            geometric_mean(&gains)
        );
        self.add(what, target, measured, short.len() <= spare);
        self.misses.extend(
            (!short.is_empty())
                .then(|| format!("Short of the target, {what}: {}.", short.join(", "))),
        );
    }
}

pub fn report(
    natives: &[Analysis],
    browsers: &[Analysis],
    peers: &[(String, String, Time)],
) -> Option<Vec<Part>> {
    let native = natives.first()?.runtime;
    let (widest, simd128) = (*native.targets.last()?, Target::WasmSimd128);
    let levels =
        || native.targets[1..].iter().map(|&target| (target, natives)).chain([(simd128, browsers)]);
    let find = |all: &'_ [Analysis], experiment: &str, size: &str| {
        all.iter()
            .position(|it| it.group.experiment == experiment && it.group.size.as_str() == size)
    };
    let best = |all: &[Analysis], experiment: &str, size: &str, variant: &str| {
        let rows =
            all[find(all, experiment, size)?].rows.iter().filter(|row| row.case.variant == variant);
        rows.filter_map(|row| row.time()).reduce(Time::min)
    };
    let mut report = Report::default();

    for (place, in_browser) in [("natively", false), ("in Chromium", true)] {
        let own = levels().filter(|&(target, _)| (target == simd128) == in_browser);
        let gains = own
            .flat_map(|(target, all)| {
                let is_long = move |it: &&Analysis| {
                    row(it, "simd", target).and_then(|at| it.rows[at].time()) > Some(SHORT_CALL)
                };
                all.iter()
                    .filter(is_long)
                    .filter_map(move |analysis| gain(analysis, target, "auto"))
            })
            .collect();
        report.each(
            &format!("simd against auto in calls over 10 ns, {place}"),
            "never over 5% slower",
            1.0 / 1.05,
            0,
            gains,
        );
    }
    let streaming =
        || natives.iter().filter(|analysis| STREAMING.contains(&&*analysis.group.experiment));
    let is_large = |analysis: &&Analysis| {
        let width = [("-u8", 1), ("-u16", 2)]
            .into_iter()
            .find(|(end, _)| analysis.group.experiment.ends_with(end))
            .map_or(4, |(_, width)| width);
        analysis.group.elements >= Some(1024 / width)
    };
    let shares =
        streaming().filter(is_large).filter_map(|analysis| gain(analysis, widest, LIMIT)).collect();
    report.each("streaming loops from 1 KB", "90% of the limit in 47 cases", 0.9, 2, shares);
    let shares = streaming().filter(is_large).filter_map(|it| share_of_vector_limit(it, widest));
    let shares: Vec<_> = shares.collect();
    report.bounds.push(format!(
        "Against the vector loop alone, {} of {} streaming cases reach 90%.",
        shares.iter().filter(|(share, _)| *share >= 0.9).count(),
        shares.len()
    ));
    let short: Vec<_> = streaming()
        .filter(|analysis| analysis.group.elements <= Some(128))
        .filter_map(|analysis| gain(analysis, widest, "auto"))
        .collect();
    report.at_least("the same at 33 to 128 elements, against auto", 1.5, geometric_mean(&short));

    for (target, all) in levels() {
        let lacks = |experiment: &str| {
            COUNTS.contains(&experiment) && !ONE_INSTRUCTION.contains(&(target.name(), experiment))
        };
        let mean = |of: &dyn Fn(&Analysis) -> Option<Gain>| {
            let counts = all.iter().filter(|analysis| lacks(&analysis.group.experiment));
            geometric_mean(&counts.filter_map(of).collect::<Vec<_>>())
        };
        let what = format!("bit counts against auto, {target}");
        report.at_least(&what, 2.0, mean(&|analysis| gain(analysis, target, "auto")));
        let most = mean(&|analysis| most_possible(analysis, target));
        report.bounds.push(format!("A copy in place of the {what}: {most:.2}×."));
    }
    for (place, all, target, least) in
        [("natively", natives, widest, 8.0), ("in Chromium", browsers, simd128, 5.0)]
    {
        report.at_least(
            &format!("sum at 10000 against scalar, {place}"),
            least,
            gain(&all[find(all, "sum", "10000")?], target, "scalar")?.0,
        );
    }

    let picture = |all, job: &str| best(all, &format!("wavelet-{job}"), "600x451", "simd");
    let (upscale, copy) =
        (picture(natives, "upscale")?, best(natives, "not-u8", OUTPUT_BYTES, LIMIT)?);
    report.at_most("upscale's time over copying its output", 1.5, upscale / copy);
    report.at_least("upscale against PyWavelets", 20.0, peers.last()?.2 / upscale);
    report.at_most("deadzone's time over upscale's", 0.75, picture(natives, "deadzone")? / upscale);
    for job in ["upscale", "deadzone"] {
        let default = &natives[find(natives, &format!("wavelet-{job}"), "600x451")?];
        let narrowest = &default.rows[row(default, "simd", native.targets[1])?];
        report.at_most(
            &format!("{job}'s time in Chromium over native 128-bit code"),
            1.15,
            picture(browsers, job)? / narrowest.time()?,
        );
        let large = &natives[find(natives, &format!("wavelet-{job}"), "2400x1804")?];
        report.at_least(
            &format!("{job} with threads at 2400x1804"),
            1.5,
            1.0 / gain(large, widest, "simd-threads")?.0,
        );
    }

    let peer = |(experiment, size, theirs): &(String, String, Time)| {
        let ours = best(natives, experiment, size, "simd")?;
        Some(cells![experiment, size, ours, *theirs, units::factor(*theirs / ours)])
    };
    let peer_rows: Vec<_> = peers.iter().map(peer).collect::<Option<_>>()?;
    let times = format!(
        "At 600x451: upscale {}, deadzone {}, a copy of the upscale's output {}.",
        units::time(upscale),
        units::time(picture(natives, "deadzone")?),
        units::time(copy)
    );
    Some(vec![
        Part::Table(Table::new("What,Target,Measured,Result", report.rows)),
        Part::Notes([report.misses, report.bounds, vec![times]].concat()),
        Part::Table(Table::new("Job,#Size,#simd,#NumPy or PyWavelets,#Gain", peer_rows)),
    ])
}
