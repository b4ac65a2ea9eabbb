//! The interface of criterion 0.3 to 0.8, as a thin layer over `runner`.

mod bencher;
mod group;
mod legacy;
pub mod measurement;
#[doc(hidden)]
pub mod runner;
mod settings;

pub use bencher::{AsyncBencher, BatchSize, Bencher};
pub use group::{BenchmarkGroup, BenchmarkId, Criterion, IntoBenchmarkId, Throughput};
pub use legacy::{Benchmark, BenchmarkDefinition, Fun, ParameterizedBenchmark};
pub use settings::*;
pub use std::hint::black_box;

#[macro_export]
macro_rules! criterion_group {
    (name = $name:ident; config = $config:expr; targets = $($target:path),+ $(,)*) => {
        pub fn $name() {
            let mut criterion: $crate::Criterion<_> = $config;
            $($crate::runner::run_function(
                concat!(module_path!(), "::", stringify!($name), "::", stringify!($target)),
                &mut || { $target(&mut criterion); },
            );)+
        }
    };
    ($name:ident, $($target:path),+ $(,)*) => {
        $crate::criterion_group!(name = $name; config = $crate::Criterion::default(); targets = $($target),+);
    };
}

#[macro_export]
macro_rules! criterion_main {
    ($($group:path),+ $(,)*) => {
        fn main() {
            $($crate::runner::catch_panic(&mut || { $group(); });)+
        }
    };
}

/// This crate's files, for the user's toolchain to compile.
#[doc(hidden)]
pub const SOURCES: [(&str, &str); 12] = {
    macro_rules! sources {
        ($($name:literal)*) => { [$(($name, include_str!($name))),*] };
    }
    sources!("lib.rs" "bencher.rs" "group.rs" "legacy.rs" "measurement.rs" "settings.rs"
        "runner/affinity.rs" "runner/mod.rs" "runner/pipe.rs" "runner/profiler.rs"
        "runner/protocol.rs" "runner/wasm.rs")
};
