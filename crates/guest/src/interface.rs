//! The words that a host and a module share. `docs/formats.md` gives the interface as a whole.

/// A host accepts only this version.
pub const VERSION: u32 = 2;

/// Cycles in one call of [`Routine::Latency`], on a core that adds in one cycle.
pub const LATENCY_CYCLES: u32 = 32;

/// A native module's one entry point. A wasm module exports each [`Function`] by name instead.
pub type Dispatch = extern "C" fn(Function, usize, usize, usize) -> usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Function {
    Version,
    Describe,
    Prepare,
    Release,
    SetOffsets,
    Reset,
    Run,
    Input,
    Output,
    Code,
    /// These two are for a guest that makes its own arguments.
    SetData,
    Facts,
}

impl Function {
    pub fn export_name(self) -> &'static str {
        match self {
            Self::Version => "lanebench_version",
            Self::Describe => "lanebench_describe",
            Self::Prepare => "lanebench_prepare",
            Self::Release => "lanebench_release",
            Self::SetOffsets => "lanebench_set_offsets",
            Self::Reset => "lanebench_reset",
            Self::Run => "lanebench_run",
            Self::Input => "lanebench_input",
            Self::Output => "lanebench_output",
            Self::Code => "lanebench_code",
            Self::SetData => "lanebench_set_data",
            Self::Facts => "lanebench_facts",
        }
    }
}

/// Makes `$guest` this binary's module, with `lanebench_dispatch` as its native entry point.
/// `$this` is the path of this crate.
#[macro_export]
macro_rules! export_module {
    ($this:ident, $guest:expr) => {
        // SAFETY, for every `no_mangle` here: nothing else uses the `lanebench_` prefix.
        #[cfg_attr(not(target_family = "wasm"), unsafe(no_mangle))]
        pub extern "C" fn lanebench_dispatch(function: $this::Function, a: usize, b: usize, c: usize) -> usize {
            thread_local!(static INSTANCE: $this::Instance = $this::Instance::new(Box::new($guest)));
            INSTANCE.with(|instance| instance.dispatch(function, [a, b, c]))
        }
        #[cfg(target_family = "wasm")]
        $crate::export_module! { @wasm $this
            lanebench_version() -> usize = Version(0, 0, 0);
            lanebench_describe() -> usize = Describe(0, 0, 0);
            lanebench_prepare(experiment, width, height) -> usize = Prepare(experiment, width, height);
            lanebench_release() -> usize = Release(0, 0, 0);
            lanebench_set_offsets(input, output) -> usize = SetOffsets(input, output, 0);
            lanebench_reset(case) -> usize = Reset(case, 0, 0);
            lanebench_set_data(data, versions, flags) -> usize = SetData(data, versions, flags);
            lanebench_facts() -> usize = Facts(0, 0, 0);
            lanebench_run(routine, calls) -> usize = Run(routine, calls, 0);
            lanebench_input() -> usize = Input(0, 0, 0);
            lanebench_output() -> usize = Output(0, 0, 0);
            lanebench_code(experiment, case, nth) -> usize = Code(experiment, case, nth);
        }
    };
    (@wasm $this:ident $($name:ident($($parameter:ident),*) -> usize = $function:ident($($argument:expr),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($parameter: usize),*) -> usize {
            lanebench_dispatch($this::Function::$function, $($argument),*)
        }
    )*};
}

/// Something that a module can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    /// A case of the prepared experiment.
    Case(u32),
    /// The experiment's plain definition, which gives the right answer.
    Oracle,
    /// The repeat loop and the call, with nothing in it.
    Empty,
    /// A reference loop bound by latency: its time follows only the clock frequency.
    Latency,
    /// A reference loop bound by throughput: it slows when something else shares the core.
    Throughput,
}

impl Routine {
    pub fn number(self) -> i32 {
        match self {
            Self::Case(index) => index as i32,
            Self::Oracle => -1,
            Self::Empty => -2,
            Self::Latency => -3,
            Self::Throughput => -4,
        }
    }

    pub fn from_number(number: i32) -> Self {
        let special = [Self::Oracle, Self::Empty, Self::Latency, Self::Throughput];
        let found = special.iter().find(|routine| routine.number() == number);
        found.copied().unwrap_or(Self::Case(number as u32))
    }

    pub fn is_reference_loop(self) -> bool {
        matches!(self, Self::Latency | Self::Throughput)
    }
}

/// Where the buffers start within a 64-byte line. Each is rounded down to whole elements.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offsets {
    pub input: u8,
    pub output: u8,
}
