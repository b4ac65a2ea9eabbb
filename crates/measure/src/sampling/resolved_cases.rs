//! Finds a group's cases in all the modules, and orders them.

use crate::{Location, Module};
use lanebench_guest::Offsets;
use lanebench_model::{
    Author, Case, CaseId, CompactSort, DataSource, ExperimentInfo, Failure, FailureKind, Group,
    GroupName, Outcome, Reference, Request, Role,
};
use std::rc::Rc;

pub struct ResolvedCases {
    pub name: GroupName,
    pub request: Rc<Request>,
    /// One for each of the record's cases.
    pub locations: Vec<Location>,
    /// For each case, the index of the first one that must have the same output.
    pub classes: Vec<usize>,
    /// One location in each module that has any of the cases.
    pub modules: Vec<Location>,
    /// Set if the modules generate their own arguments.
    pub source: Option<DataSource>,
    pub fixed_offsets: Option<Offsets>,
    pub has_user_code: bool,
    /// The cases exist only within a call of their module.
    pub is_scoped: bool,
}

/// The experiments of a group, each with its module's index and its own. An experiment's identity
/// includes its origin: a user's is merged with the built-in one of its name only if it uses that oracle.
pub fn find_experiments<'a>(
    name: &GroupName,
    modules: &'a [Module],
) -> Vec<(usize, usize, &'a ExperimentInfo)> {
    let is_user_code = |module: &Module| module.description().author == Author::User;
    let user_modules = modules.iter().filter(|module| is_user_code(module));
    let mut user_experiments = user_modules.flat_map(|module| &module.description().experiments);
    let excludes_built_in = user_experiments.any(|info| info.reference != Reference::Oracle);
    let find_in_module = |(module_index, module): (usize, &'a Module)| {
        let mut experiments = module.description().experiments.iter().enumerate();
        let (index, info) = experiments
            .find(|(_, info)| info.name == name.experiment && info.sizes.allow(name.size))?;
        (is_user_code(module) || !excludes_built_in).then_some((module_index, index, info))
    };
    modules.iter().enumerate().filter_map(find_in_module).collect()
}

impl ResolvedCases {
    /// Also returns the group's record, in which every case is `Checked` unless it is known to crash.
    pub fn new(name: &GroupName, request: &Rc<Request>, modules: &[Module]) -> (Self, Group) {
        let mut record = Group::new(&name.experiment, name.size);
        let mut fixed_offsets =
            request.settings.align.map(|offset| Offsets { input: offset, output: offset });
        let mut candidates = Vec::new();
        for (module, experiment, info) in find_experiments(name, modules) {
            if candidates.is_empty() {
                (record.elements, record.bytes) = info.work(name.size);
            }
            if info.fixed_alignment {
                fixed_offsets = Some(Offsets::default());
            }
            for (index, case_info) in (0..).zip(&info.cases) {
                let case = Case {
                    target: Some(case_info.target),
                    build: case_info.build.clone(),
                    role: case_info.role,
                    ..Case::new(&case_info.variant, Outcome::Checked)
                };
                let rank = info.variants.iter().position(|variant| *variant == case.variant);
                let location = Location { module, experiment, case: index };
                candidates.push(((rank, case_info.target, module, index), case, location));
            }
            let absent =
                info.absent.iter().filter(|case| request.selects(&case.variant, case.target));
            record.absent.extend(absent.cloned());
        }
        candidates.order_by_key(|&(sort_key, ..)| sort_key);

        let baseline = request.settings.baseline.as_ref();
        let baseline = baseline.and_then(|name| name.find(candidates.iter().map(|entry| &entry.1)));
        let mut locations = Vec::new();
        for (index, ((_, target, ..), mut case, location)) in candidates.into_iter().enumerate() {
            let is_requested = request.selects(&case.variant, target) || baseline == Some(index);
            if is_requested && !(request.check_only && case.role == Role::Ceiling) {
                let id = CaseId::new(name, &case);
                if let Some((_, failure)) = request.crashed.iter().find(|crash| crash.0 == id) {
                    case.outcome = Outcome::Failed(failure.clone());
                }
                record.cases.push(case);
                locations.push(location);
            }
        }
        let mut distinct = locations.clone();
        distinct.order_by_key(|location| location.module);
        distinct.dedup_by_key(|location| location.module);
        let used_modules = || distinct.iter().map(|location| &modules[location.module]);
        let cases = Self {
            name: name.clone(),
            request: Rc::clone(request),
            classes: assign_classes(&locations, modules),
            source: locations.first().and_then(|first| first.get_experiment(modules).data),
            locations,
            fixed_offsets,
            has_user_code: used_modules().any(|module| module.description().author == Author::User),
            is_scoped: used_modules().any(|module| module.get_scope().is_some()),
            modules: distinct,
        };
        (cases, record)
    }

    /// The failures of earlier attempts in this group, and timeouts at smaller sizes, which would recur.
    pub fn list_crashes(&self) -> impl Iterator<Item = &(CaseId, Failure)> {
        self.request.crashed.iter().filter(|(id, failure)| {
            id.group == self.name
                || (failure.cause == FailureKind::Stopped && id.group.size < self.name.size)
        })
    }
}

/// Untagged outputs form one class. A function with an unreadable result is only compared with itself.
fn assign_classes(locations: &[Location], modules: &[Module]) -> Vec<usize> {
    let get_key = |location: &Location| {
        let case = location.get_case(modules);
        location.get_experiment(modules).data.map(|_| case.class.as_ref().ok_or(&case.variant))
    };
    let keys: Vec<_> = locations.iter().map(get_key).collect();
    keys.iter().map(|key| keys.iter().take_while(|other| *other != key).count()).collect()
}
