//! The operations on a group's cases that checking, input selection and sampling share.

use super::{
    batch_timer::{BatchTimer, Fault, TimedRoutine},
    checker::Checker,
    offsets::OFFSETS,
    resolved_cases::ResolvedCases,
};
use crate::{Host, Module, ModuleError};
use lanebench_guest::{Offsets, Routine, data::DataPlan};
use lanebench_model::{
    Author, CaseId, DataSource, Group, InputDistribution, Outcome, Reference, Role, Size, Time,
    ValidationRun,
};

/// Up to this many bytes of data, a built-in case is checked at every offset.
const MAX_BYTES_FOR_ALL_OFFSETS: u64 = 1 << 16;

/// A `case` parameter is an index into the cases of `record`.
pub struct GroupContext<'a> {
    pub host: &'a dyn Host,
    pub timer: &'a mut BatchTimer,
    pub cases: &'a ResolvedCases,
    pub record: &'a mut Group,
    pub checker: &'a mut Checker,
}

impl GroupContext<'_> {
    pub fn get_case_id(&self, case: usize, validation_run: Option<ValidationRun>) -> CaseId {
        CaseId { validation_run, ..CaseId::new(&self.cases.name, &self.record.cases[case]) }
    }

    /// The plan for the input that is timed.
    pub fn get_timed_plan(&self) -> DataPlan {
        let default = DataPlan::of(InputDistribution::Random);
        self.record.data.as_ref().map_or(default, |input| DataPlan {
            versions: input.versions,
            keeps_destination: input.keeps_destination,
            ..DataPlan::of(input.timed_on)
        })
    }

    /// `plan` only applies to modules that generate their own arguments.
    pub fn load_input(&mut self, size: Size, plan: DataPlan) -> Result<(), ModuleError> {
        self.checker.clear_expected_outputs();
        for location in &self.cases.modules {
            let module = &mut self.timer.modules[location.module];
            module.prepare(location.experiment, size)?;
            if self.cases.source.is_some() {
                module.set_data(plan)?;
            }
        }
        Ok(())
    }

    pub fn load_timed_input(&mut self) -> Result<(), ModuleError> {
        self.load_input(self.cases.name.size, self.get_timed_plan())
    }

    /// Resets `case`, and passes its module and the result of [`Module::reset`] to `action`.
    pub fn reset_case<T>(
        &mut self,
        case: usize,
        validation_run: Option<ValidationRun>,
        action: impl FnOnce(&mut Module, Option<u32>) -> Result<T, ModuleError>,
    ) -> Result<T, Fault> {
        let (id, location) = (self.get_case_id(case, validation_run), self.cases.locations[case]);
        self.timer.run_supervised(self.host, location.module, Some(&id), false, |module| {
            let calls_per_reset = module.reset(Routine::Case(location.case))?;
            action(module, calls_per_reset)
        })
    }

    pub fn create_routine(
        &mut self,
        case: usize,
        validation_run: Option<ValidationRun>,
        batch_time: Time,
    ) -> Result<TimedRoutine, Fault> {
        let location = self.cases.locations[case];
        let mut routine =
            TimedRoutine::new(location.module, Routine::Case(location.case), batch_time);
        routine.case = Some(self.get_case_id(case, validation_run));
        if self.cases.source.is_some() || self.cases.is_scoped {
            routine.calls_per_reset =
                self.reset_case(case, validation_run, |_, calls| Ok(calls))?;
        }
        Ok(routine)
    }

    /// Checks the timed input at the offsets that will be timed.
    pub fn check_all_offsets(&mut self) -> Result<(), Fault> {
        for case in self.record.list_checked_cases() {
            let is_small = self.record.bytes <= Some(MAX_BYTES_FOR_ALL_OFFSETS);
            let offsets = match &self.cases.fixed_offsets {
                Some(fixed) => std::slice::from_ref(fixed),
                None if is_small || self.is_user_code(case) => &OFFSETS,
                None => &OFFSETS[OFFSETS.len() - 1..],
            };
            self.check_case(case, self.cases.name.size, None, offsets)?;
        }
        Ok(())
    }

    /// User code may depend on its process, or corrupt its state while it is timed.
    pub fn recheck_user_code(&mut self) -> Result<(), Fault> {
        if self.cases.has_user_code {
            let offsets = [self.cases.fixed_offsets.unwrap_or_default()];
            for case in self.record.list_checked_cases() {
                self.check_case(case, self.cases.name.size, None, &offsets)?;
            }
        }
        Ok(())
    }

    /// Checks `case` on the loaded input, and records its digest and its outcome.
    pub fn check_case(
        &mut self,
        case: usize,
        size: Size,
        validation_run: Option<ValidationRun>,
        all_offsets: &[Offsets],
    ) -> Result<(), Fault> {
        let (location, class) = (self.cases.locations[case], self.cases.classes[case]);
        let reference = location.get_experiment(&self.timer.modules).reference;
        if self.record.cases[case].role == Role::Ceiling || reference == Reference::None {
            return Ok(());
        }
        let id = self.get_case_id(case, validation_run);
        let is_first_check = self.record.cases[case].digest.is_none();
        let announce = is_first_check && self.is_user_code(case);
        let distribution = match validation_run {
            Some(ValidationRun::Data(distribution)) => distribution,
            _ => self.get_timed_plan().data,
        };
        for &offsets in all_offsets {
            let check = |module: &mut Module| {
                self.checker.check_output(module, location, class, size, offsets)
            };
            let (digest, mut outcome) = self.timer.run_supervised(
                self.host,
                location.module,
                Some(&id),
                announce,
                check,
            )?;
            self.record.own_reference = self.checker.has_own_reference;
            let record = &mut self.record.cases[case];
            if let Outcome::Wrong { difference, .. } = &mut outcome {
                if let Some(DataSource::Generated(_)) = self.cases.source {
                    *difference += &format!(", on {} data", distribution.name());
                }
                (record.digest, record.outcome) = (Some(digest), outcome);
                break;
            }
            if validation_run.is_none() || is_first_check {
                record.digest = Some(digest);
            }
        }
        Ok(())
    }

    fn is_user_code(&self, case: usize) -> bool {
        self.timer.modules[self.cases.locations[case].module].description().author == Author::User
    }
}
