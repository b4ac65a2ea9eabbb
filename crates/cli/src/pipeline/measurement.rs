//! Measures compiled user code, and attaches its listings to the run.

use super::listings::UserListings;
use crate::runtimes::{Listener, Measured, Runtimes, Workload};
use anyhow::Result;
use lanebench_build::Artifacts;
use lanebench_model::{Digest, Request, Run};

pub struct UserCode<'a> {
    pub artifacts: &'a Artifacts,
    pub digest: Digest,
    pub workload: Workload<'a>,
}

pub struct Measurement {
    pub run: Run,
    pub listings: UserListings,
    /// After an error, `run` has what was finished.
    pub result: Result<()>,
}

impl UserCode<'_> {
    /// With `reads_machine_code`, each browser is launched again for its engine's code.
    pub fn measure(
        &self,
        runtimes: &Runtimes,
        request: &Request,
        reads_machine_code: bool,
        observer: Option<Listener>,
    ) -> Result<Measurement> {
        let Measured { mut run, sampled_code, result } =
            runtimes.measure_run(&self.workload, request, observer);
        for runtime in &mut run.runtimes {
            runtime.groups.retain(|group| !group.cases.is_empty() || !group.absent.is_empty());
        }
        run.code_digest = Some(self.digest);
        let mut listings = UserListings::read(self.artifacts, sampled_code, &request.groups)?;
        if reads_machine_code && result.is_ok() {
            listings.add_machine_code(runtimes, &self.workload.site, request)?;
        }
        listings.annotate_run(&mut run);
        Ok(Measurement { run, listings, result })
    }
}
