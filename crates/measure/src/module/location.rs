use super::adapter::Module;
use lanebench_model::{CaseInfo, ExperimentInfo};

/// The indices of a case within a list of modules.
#[derive(Clone, Copy)]
pub struct Location {
    pub module: usize,
    pub experiment: usize,
    pub case: u32,
}

impl Location {
    pub(crate) fn get_experiment(self, modules: &[Module]) -> &ExperimentInfo {
        &modules[self.module].description().experiments[self.experiment]
    }

    pub(crate) fn get_case(self, modules: &[Module]) -> &CaseInfo {
        &self.get_experiment(modules).cases[self.case as usize]
    }
}
