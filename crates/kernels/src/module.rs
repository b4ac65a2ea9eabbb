//! The built-in module.

use crate::{
    experiments,
    harness::{AnyExperiment, TARGETS, supported},
    yardsticks,
};
use lanebench_guest::{Buffers, Guest, OutOfMemory, Routine, Workload};
use lanebench_model::{Author, Description, Size};

pub struct Kernels(Vec<AnyExperiment>);

impl Default for Kernels {
    fn default() -> Self {
        Self(experiments::all().into_iter().map(|(_, experiment)| experiment).collect())
    }
}

impl Guest for Kernels {
    fn describe(&self) -> String {
        let description = Description {
            author: Author::BuiltIn,
            compiler: env!("COMPILER").to_owned(),
            debug: cfg!(debug_assertions) || env!("OPT_LEVEL") != "3",
            targets: TARGETS.iter().copied().filter(|&target| supported(target).is_ok()).collect(),
            experiments: self.0.iter().map(|experiment| experiment.info.clone()).collect(),
        };
        description.to_json()
    }

    fn prepare(
        &self,
        experiment: usize,
        (width, height): (u32, u32),
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Workload>, OutOfMemory> {
        let (AnyExperiment { info, code, .. }, size) =
            (&self.0[experiment], Size::from_pair(width, height));
        assert!(info.sizes.allow(size), "the kernels rely on their range of sizes");
        let mut workload = code.clone().prepare(size, buffers)?;
        workload.reset(0, buffers);
        Ok(workload)
    }

    fn code(&self, experiment: usize, case: usize) -> Vec<usize> {
        self.0[experiment].code.addresses(case)
    }

    fn run_reference_loop(&self, routine: Routine, calls: u32) {
        if routine == Routine::Latency {
            yardsticks::latency(calls);
        } else {
            yardsticks::throughput(calls);
        }
    }
}

/// The expression that a variant was declared with, from which the site finds its functions.
pub struct VariantBody {
    /// Under `src/experiments`, where its source and its lesson are.
    pub folder: &'static str,
    pub experiment: String,
    pub variant: &'static str,
    pub body: &'static str,
}

pub fn bodies() -> Vec<VariantBody> {
    let of = |(folder, AnyExperiment { info, bodies, .. })| {
        let body = move |(variant, body)| VariantBody {
            folder,
            experiment: info.name.clone(),
            variant,
            body,
        };
        bodies.into_iter().map(body)
    };
    experiments::all().into_iter().flat_map(of).collect()
}
