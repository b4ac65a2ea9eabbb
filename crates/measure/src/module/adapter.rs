use super::exports::{Exports, Scope, Trap};
use lanebench_guest::{Function, Offsets, Routine, VERSION, data::DataPlan};
use lanebench_model::{Description, Digest, Element, Failure, FailureKind, Size, Time};
use std::rc::Rc;

/// Outputs are read in chunks, so that a large one is never in memory twice.
const CHUNK_BYTES: usize = 1 << 20;
const MAX_DESCRIPTION_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModuleError {
    #[error("there is not enough memory for this size")]
    OutOfMemory,
    #[error("it crashed: {0}")]
    Trapped(#[from] Trap),
    #[error("this is not a lanebench module, such as `lanebench try --export` builds: {0}")]
    Foreign(String),
    #[error("the module has version {0} of the interface, from a newer lanebench")]
    Newer(usize),
    #[error(
        "the module has interface version {0}, and version {VERSION} is required: export it again with `lanebench try --export`"
    )]
    Older(usize),
    #[error("the module has no experiment {experiment} that takes size {size}")]
    UnsupportedSize { experiment: usize, size: Size },
    #[error("no experiment is prepared")]
    NotPrepared,
    #[error("case index {index} is out of range (case_count = {case_count})")]
    CaseOutOfRange { index: u32, case_count: usize },
    #[error("the input has {length} bytes; the maximum is {max_length}")]
    InputTooLong { length: usize, max_length: usize },
    #[error("no built-in module is loaded, so there are no reference loops")]
    NoReferenceLoops,
}

impl From<ModuleError> for Failure {
    fn from(error: ModuleError) -> Self {
        let cause = match error {
            ModuleError::OutOfMemory => FailureKind::OutOfMemory,
            ModuleError::Trapped(_) => FailureKind::Crash,
            _ => FailureKind::Other,
        };
        Self::new(cause, error.to_string())
    }
}

pub struct CallMetrics {
    pub allocations: u64,
    pub allocated_bytes: u64,
    /// Of the generated sequences among its arguments.
    pub data_bytes: u64,
    /// The magnitude that a sum of its arguments may reach, if they can cancel.
    pub magnitude: f64,
    pub scalars: String,
}

type Result<T> = std::result::Result<T, ModuleError>;

/// A compiled set of experiments, of which one at a time is prepared.
pub struct Module {
    exports: Box<dyn Exports>,
    description: Description,
    /// The case count of the prepared experiment.
    case_count: Option<usize>,
    scope: Option<Rc<dyn Scope>>,
}

impl Module {
    pub fn new(mut exports: impl Exports + 'static) -> Result<Self> {
        match exports.call(Function::Version, &[]).map_err(|trap| ModuleError::Foreign(trap.0))? {
            version if version > VERSION as usize => return Err(ModuleError::Newer(version)),
            version if version < VERSION as usize => return Err(ModuleError::Older(version)),
            _ => {}
        }
        let [start, length] = get_span(&mut exports, Function::Describe)?;
        let mut json = vec![0; length.min(MAX_DESCRIPTION_BYTES)];
        exports.read(start, &mut json)?;
        let description = serde_json::from_slice(&json)
            .map_err(|error| ModuleError::Foreign(error.to_string()))?;
        Ok(Self { exports: Box::new(exports), description, case_count: None, scope: None })
    }

    pub(crate) fn scoped(
        exports: impl Exports + 'static,
        description: Description,
        scope: Rc<dyn Scope>,
    ) -> Self {
        Self { exports: Box::new(exports), description, case_count: None, scope: Some(scope) }
    }

    pub(crate) fn get_scope(&self) -> Option<Rc<dyn Scope>> {
        self.scope.clone()
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    pub(crate) fn is_process(&self) -> bool {
        self.exports.is_process()
    }

    pub fn copies(&self) -> usize {
        self.exports.copies()
    }

    /// The address of a case's function, and then those of any that it reaches through a pointer.
    pub fn code(&mut self, experiment: usize, case: u32) -> Result<Vec<usize>> {
        let mut address = |nth| self.exports.call(Function::Code, &[experiment as u32, case, nth]);
        let addresses = (0..16).map(&mut address).take_while(|address| *address != Ok(0));
        Ok(addresses.collect::<std::result::Result<_, _>>()?)
    }

    /// Frees the last experiment's data and generates this one's.
    pub fn prepare(&mut self, experiment: usize, size: Size) -> Result<()> {
        let info =
            self.description.experiments.get(experiment).filter(|info| info.sizes.allow(size));
        let case_count = info.ok_or(ModuleError::UnsupportedSize { experiment, size })?.cases.len();
        let (width, height) = size.to_pair();
        self.case_count = None;
        if self.exports.call(Function::Prepare, &[experiment as u32, width, height])? == 0 {
            return Err(ModuleError::OutOfMemory);
        }
        self.case_count = Some(case_count);
        Ok(())
    }

    pub fn release(&mut self) -> Result<()> {
        if self.case_count.take().is_some() {
            self.exports.call(Function::Release, &[])?;
        }
        Ok(())
    }

    fn get_prepared_exports(&mut self) -> Result<&mut dyn Exports> {
        self.case_count.ok_or(ModuleError::NotPrepared)?;
        Ok(&mut *self.exports)
    }

    fn validate_routine(&self, routine: Routine) -> Result<()> {
        match (routine, self.case_count) {
            (Routine::Case(index), Some(case_count)) if index as usize >= case_count => {
                Err(ModuleError::CaseOutOfRange { index, case_count })
            }
            (_, None) if !routine.is_reference_loop() => Err(ModuleError::NotPrepared),
            _ => Ok(()),
        }
    }

    /// Moves the buffers, keeping the input.
    pub fn set_offsets(&mut self, offsets: Offsets) -> Result<()> {
        let offsets = [offsets.input.into(), offsets.output.into()];
        Ok(self.get_prepared_exports()?.call(Function::SetOffsets, &offsets).map(drop)?)
    }

    /// Restores a case's input. Returns the number of calls until the next reset, if that is limited.
    pub fn reset(&mut self, routine: Routine) -> Result<Option<u32>> {
        let case = if let Routine::Case(case) = routine { case } else { 0 };
        self.validate_routine(routine)?;
        let calls = self.get_prepared_exports()?.call(Function::Reset, &[case])? as u32;
        Ok((calls > 0).then_some(calls))
    }

    pub(crate) fn refill(&mut self, routine: Routine, calls: u32) -> Result<()> {
        let Routine::Case(case) = routine else { return Ok(()) };
        Ok(self.get_prepared_exports()?.refill(case, calls).map(drop)?)
    }

    pub fn set_data(&mut self, plan: DataPlan) -> Result<()> {
        Ok(self.get_prepared_exports()?.call(Function::SetData, &plan.to_numbers()).map(drop)?)
    }

    /// Of a call of the case that was last reset.
    pub fn read_metrics(&mut self) -> Result<CallMetrics> {
        let [start, length] = get_span(self.get_prepared_exports()?, Function::Facts)?;
        let mut bytes = vec![0; length.clamp(32, 4096)];
        self.exports.read(start, &mut bytes)?;
        let [allocations, allocated_bytes, data_bytes, magnitude] =
            [0, 1, 2, 3].map(|index| f64::from_le_bytes(bytes.as_chunks().0[index]));
        let [allocations, allocated_bytes, data_bytes] =
            [allocations, allocated_bytes, data_bytes].map(|count| count as u64);
        Ok(CallMetrics {
            allocations,
            allocated_bytes,
            data_bytes,
            magnitude,
            scalars: String::from_utf8_lossy(&bytes[32..]).into(),
        })
    }

    pub fn run(&mut self, routine: Routine, copy: usize, calls: u32) -> Result<()> {
        self.run_reporting(routine, copy, calls).map(drop)
    }

    /// Calls one copy of a routine `calls` times. This is all that a host times, unless the routine
    /// reports a time of its own.
    pub(crate) fn run_reporting(
        &mut self,
        routine: Routine,
        copy: usize,
        calls: u32,
    ) -> Result<Option<Time>> {
        self.validate_routine(routine)?;
        Ok(self.exports.run(copy, routine.number(), calls)?)
    }

    /// Replaces the start of the input.
    pub fn write_input(&mut self, bytes: &[u8]) -> Result<()> {
        let [start, length] = get_span(self.get_prepared_exports()?, Function::Input)?;
        if bytes.len() > length {
            return Err(ModuleError::InputTooLong { length: bytes.len(), max_length: length });
        }
        Ok(self.exports.write(start, bytes)?)
    }

    /// Passes the output to `reader` in chunks of whole elements.
    fn read_output(&mut self, reader: &mut dyn FnMut(&[u8])) -> Result<()> {
        let [start, length] = get_span(self.get_prepared_exports()?, Function::Output)?;
        let mut buffer = vec![0; length.min(CHUNK_BYTES)];
        for offset in (0..length).step_by(CHUNK_BYTES) {
            let chunk = &mut buffer[..CHUNK_BYTES.min(length - offset)];
            self.exports.read(start.saturating_add(offset), chunk)?;
            reader(chunk);
        }
        Ok(())
    }

    pub fn output(&mut self) -> Result<Vec<u8>> {
        let mut output = Vec::new();
        self.read_output(&mut |bytes| output.extend(bytes)).map(|()| output)
    }

    /// The digest of one call on fresh input.
    pub fn compute_digest(&mut self, routine: Routine, element: Element) -> Result<Digest> {
        self.reset(routine)?;
        self.run(routine, 0, 1)?;
        let mut digest = Digest::default();
        self.read_output(&mut |bytes| digest.add_output(bytes, element)).map(|()| digest)
    }
}

fn get_span(exports: &mut dyn Exports, function: Function) -> Result<[usize; 2]> {
    let address = exports.call(function, &[])?;
    Ok(exports.span(address)?)
}
