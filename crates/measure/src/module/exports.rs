use lanebench_guest::Function;
use lanebench_model::{Failure, Time};

/// Why a call did not return.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Trap(pub String);

impl Trap {
    pub fn from_panic(message: &str) -> Self {
        Self(format!("it panicked: {}", message.replace('\n', " ")))
    }

    pub fn out_of_bounds() -> Self {
        Self("it points outside its memory".to_owned())
    }
}

/// A module's 32-bit address space.
pub trait Memory {
    fn read(&self, address: usize, into: &mut [u8]) -> Result<(), Trap>;
    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap>;

    /// An address and a length that are stored at `address`.
    fn span(&self, address: usize) -> Result<[usize; 2], Trap> {
        let mut words = [[0; 4]; 2];
        self.read(address, words.as_flattened_mut())?;
        Ok(words.map(|word| u32::from_le_bytes(word) as usize))
    }
}

/// Raw calls into one module.
pub trait Exports: Memory {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap>;

    /// How many copies of its code there are, at addresses that the engine chose.
    fn copies(&self) -> usize {
        1
    }

    /// Whether another process runs the calls. It then refills and warms up each batch itself.
    fn is_process(&self) -> bool {
        false
    }

    /// The call that is timed. Returns its time, if the module measures that itself.
    fn run(&mut self, _copy: usize, routine: i32, calls: u32) -> Result<Option<Time>, Trap> {
        self.call(Function::Run, &[routine as u32, calls]).map(|_| None)
    }

    /// A reset that need only cover the next `calls`.
    fn refill(&mut self, case: u32, _calls: u32) -> Result<usize, Trap> {
        self.call(Function::Reset, &[case])
    }
}

/// For a module whose cases exist only within a call of it.
pub trait Scope {
    /// Calls `work` while an experiment's case exists, or returns why it does not. The case has
    /// been called once by then.
    fn within(
        &self,
        case: (usize, u32),
        padding: u32,
        work: &mut dyn FnMut(),
    ) -> Result<(), Failure>;
}
