//! Compares each case's output with the expected output of its class.

use super::values;
use crate::{Location, Module, ModuleError};
use lanebench_guest::{Offsets, Routine};
use lanebench_model::{
    DataSource, Digest, Element, ExperimentInfo, Outcome, Reference, Request, Size,
};

/// Up to this size an oracle's output is retained, to describe how a wrong one differs.
const MAX_RETAINED_SIZE: u64 = 1 << 16;

struct Output {
    digest: Digest,
    /// As tagged runs. Empty if it is not retained.
    values: Vec<u8>,
}

pub struct Checker {
    /// Only differences from an oracle count.
    is_unchecked: bool,
    /// Results must hold no value and no digest, as those derive from the user's own data.
    pub is_private: bool,
    /// By class, for the current input.
    expected_outputs: Vec<(usize, Output)>,
    /// The engine changes NaN payloads, so its own scalar variant replaces the oracle.
    pub has_own_reference: bool,
}

impl Checker {
    pub fn new(request: &Request, source: Option<DataSource>) -> Self {
        Self {
            is_unchecked: request.unchecked,
            is_private: source == Some(DataSource::Files) && !request.shares_input,
            expected_outputs: Vec::new(),
            has_own_reference: false,
        }
    }

    /// Must be called whenever the input changes.
    pub fn clear_expected_outputs(&mut self) {
        self.expected_outputs.clear();
    }

    /// Calls a case once. Its output must equal an oracle's exactly, or else be within the tolerance
    /// of the first output of its `class`.
    pub fn check_output(
        &mut self,
        module: &mut Module,
        location: Location,
        class: usize,
        size: Size,
        offsets: Offsets,
    ) -> Result<(Digest, Outcome), ModuleError> {
        let info = &module.description().experiments[location.experiment];
        let element = info.data.is_none().then_some(info.output);
        let has_oracle = element.is_some() && info.reference == Reference::Oracle;
        let retains_values = !has_oracle || size.elements() <= MAX_RETAINED_SIZE;
        if element.is_some() && self.expected_outputs.is_empty() {
            let info = info.clone();
            let expected = self.run_reference(module, location, &info, size, retains_values)?;
            self.expected_outputs.push((class, expected));
        }
        module.set_offsets(offsets)?;
        let actual = run_once(module, Routine::Case(location.case), element, retains_values)?;
        let digest = actual.digest;
        let Some((_, expected)) = self.expected_outputs.iter().find(|entry| entry.0 == class)
        else {
            self.expected_outputs.push((class, actual));
            return Ok((digest, Outcome::Checked));
        };
        let is_accepted = match has_oracle {
            true => digest == expected.digest,
            false => self.is_unchecked || actual.values == expected.values,
        };
        if is_accepted {
            return Ok((digest, Outcome::Checked));
        }
        let tolerance = match element {
            _ if has_oracle => None,
            Some(_) => Some(values::Tolerance { size, magnitude: 0.0 }),
            None => Some(values::Tolerance { size, magnitude: module.read_metrics()?.magnitude }),
        };
        let difference = match values::find_difference(&expected.values, &actual.values, tolerance)
        {
            None if !has_oracle => return Ok((digest, Outcome::Checked)),
            Some(_) if has_oracle && expected.values.is_empty() => String::new(),
            difference => difference.map_or_default(|first| first.describe(self.is_private)),
        };
        Ok((digest, Outcome::Wrong { expected: Some(expected.digest), difference }))
    }

    /// The expected output of an experiment with untagged outputs: a known digest, the oracle's
    /// output, or else that of the case at `location`.
    fn run_reference(
        &mut self,
        module: &mut Module,
        location: Location,
        info: &ExperimentInfo,
        size: Size,
        retains_values: bool,
    ) -> Result<Output, ModuleError> {
        self.has_own_reference = detect_nan_changes(module, location.experiment, info, size)?;
        let routine = match info.reference {
            _ if self.has_own_reference => Routine::Case(0),
            Reference::Oracle => Routine::Oracle,
            _ => Routine::Case(location.case),
        };
        let known = info.known_digests.iter().find(|entry| entry.0 == size);
        let known = known.filter(|_| routine == Routine::Oracle);
        match known.map(|&(_, digest)| Output { digest, values: Vec::new() }) {
            Some(known) if !retains_values => Ok(known),
            known => {
                let output = run_once(module, routine, Some(info.output), retains_values)?;
                Ok(known.filter(|known| known.digest != output.digest).unwrap_or(output))
            }
        }
    }
}

/// `element` is `None` if the module tags its outputs itself.
fn run_once(
    module: &mut Module,
    routine: Routine,
    element: Option<Element>,
    retains_values: bool,
) -> Result<Output, ModuleError> {
    let Some(element) = element else {
        module.reset(routine)?;
        let values = module.output()?;
        return Ok(Output { digest: values::compute_digest(&values), values });
    };
    let digest = module.compute_digest(routine, element)?;
    let values =
        if retains_values { values::add_header(module.output()?, element) } else { Vec::new() };
    Ok(Output { digest, values })
}

/// The oracle is correct on any engine that preserves NaN payloads. So the engine changes them if the
/// oracle misses the known digest of the longest input, which contains NaNs. Leaves `size` prepared.
fn detect_nan_changes(
    module: &mut Module,
    experiment: usize,
    info: &ExperimentInfo,
    size: Size,
) -> Result<bool, ModuleError> {
    let is_wasm = info.cases.first().is_some_and(|case| case.target.is_wasm());
    let longest = info.known_digests.iter().max().filter(|_| info.nan_payloads && is_wasm);
    let Some(&(longest_size, expected)) = longest else { return Ok(false) };
    module.prepare(experiment, longest_size)?;
    let actual = module.compute_digest(Routine::Oracle, info.output)?;
    module.prepare(experiment, size)?;
    Ok(actual != expected)
}
