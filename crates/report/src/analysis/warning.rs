use super::group::Analysis;
use crate::units;
use lanebench_model::{Role, Runtime, Target, Time};
use std::fmt;

/// A browser that is not isolated rounds its clock to this or more.
const COARSE: Time = Time::micros(50.0);

/// Something that makes results less than they seem. Each names a cause and a remedy.
#[derive(Clone, Debug, PartialEq)]
pub enum Warning {
    CoarseClock { runtime: String, step: Time },
    DebugBuild { runtime: String },
    Emulated,
    BaselineTier { runtime: String },
    NoSimd128 { runtime: String },
    NoSlowerThanEmpty { cases: Vec<String> },
}

impl Warning {
    /// For analyses of one runtime.
    pub fn all(analyses: &[Analysis]) -> Vec<Self> {
        let cases: Vec<String> = analyses.iter().flat_map(no_slower_than_empty).collect();
        let mut all = analyses.first().map_or(Vec::new(), |it| Self::of_runtime(it.runtime));
        all.extend((!cases.is_empty()).then_some(Self::NoSlowerThanEmpty { cases }));
        all
    }

    /// Those that hold for all its groups.
    pub fn of_runtime(runtime: &Runtime) -> Vec<Self> {
        let name = || runtime.name.clone();
        let has = |target| runtime.targets.contains(&target);
        let coarse = runtime.clock_step.filter(|&step| step >= COARSE);
        let all = [
            coarse.map(|step| Self::CoarseClock { runtime: name(), step }),
            runtime.debug.then(|| Self::DebugBuild { runtime: name() }),
            runtime.emulated.then_some(Self::Emulated),
            runtime.baseline_tier.then(|| Self::BaselineTier { runtime: name() }),
            (has(Target::Wasm) && !has(Target::WasmSimd128))
                .then(|| Self::NoSimd128 { runtime: name() }),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn cause(&self) -> String {
        match self {
            Self::CoarseClock { runtime, step } => {
                format!(
                    "The clock of {runtime} moves in steps of {}, so small differences stay unsure.",
                    units::time(*step)
                )
            }
            Self::DebugBuild { runtime } => {
                format!("A debug build took the times of {runtime}, so short cases read too slow.")
            }
            Self::Emulated => {
                "The CPU is emulated, so these times say nothing about real hardware.".to_owned()
            }
            Self::BaselineTier { runtime } => {
                format!(
                    "{runtime} never optimised the wasm code, so its times are several times too slow and get no verdict."
                )
            }
            Self::NoSimd128 { runtime } => {
                format!("{runtime} lacks simd128, so only the scalar wasm build ran.")
            }
            Self::NoSlowerThanEmpty { cases } => {
                let names = units::first_few(cases.iter().cloned(), 3);
                format!(
                    "No slower than an empty call: {names}. The work may have been optimised away."
                )
            }
        }
    }

    fn remedy(&self) -> &'static str {
        match self {
            Self::CoarseClock { .. } => {
                "Open the page over HTTPS or on localhost, where it can be cross-origin isolated."
            }
            Self::DebugBuild { .. } => "Build with --release.",
            Self::Emulated => "Run a build made for this machine's own architecture.",
            Self::BaselineTier { .. } => {
                "Close the developer tools, turn off any mode that disables the JIT, and run again."
            }
            Self::NoSimd128 { .. } => {
                "Use a current Chromium, Firefox or Safari to see the vector variants."
            }
            Self::NoSlowerThanEmpty { .. } => {
                "Use a larger size, or read the code with `lanebench asm`."
            }
        }
    }
}

/// A few elements can really hide in the shadow of the call, and the table shows its cost. With
/// more than a few vectors' worth, they cannot.
fn no_slower_than_empty<'a>(analysis: &'a Analysis) -> impl Iterator<Item = String> + 'a {
    let group = analysis.group;
    let overhead = group.overhead.filter(|_| group.bytes > Some(512)).unwrap_or_default();
    (analysis.timed())
        .filter(move |&(_, case, time)| case.role != Role::Ceiling && time < overhead * 1.05)
        .map(move |(_, case, _)| format!("{} {case}", group.format_name()))
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cause(), self.remedy())
    }
}
