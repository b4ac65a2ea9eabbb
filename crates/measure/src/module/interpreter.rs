//! A wasm module, run without a browser. It is for checking outputs, not for timing.

use super::exports::{Exports, Memory, Trap};
use lanebench_guest::Function;
use wasmi::{Engine, Instance, Linker, Store, Val};

pub struct Interpreted {
    store: Store<()>,
    instance: Instance,
    memory: wasmi::Memory,
}

fn to_trap(error: impl ToString) -> Trap {
    Trap(error.to_string())
}

impl Interpreted {
    /// A module with any import is rejected.
    pub fn new(bytes: &[u8]) -> Result<Self, Trap> {
        let engine = Engine::default();
        let (mut store, module) = (Store::new(&engine, ()), wasmi::Module::new(&engine, bytes));
        let instance =
            Linker::new(&engine).instantiate_and_start(&mut store, &module.map_err(to_trap)?);
        let instance = instance.map_err(to_trap)?;
        let memory =
            instance.get_memory(&store, "memory").ok_or(to_trap("it exports no memory"))?;
        Ok(Self { store, instance, memory })
    }
}

impl Memory for Interpreted {
    fn read(&self, address: usize, into: &mut [u8]) -> Result<(), Trap> {
        self.memory.read(&self.store, address, into).map_err(to_trap)
    }

    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap> {
        self.memory.write(&mut self.store, address, bytes).map_err(to_trap)
    }
}

impl Exports for Interpreted {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap> {
        let name = function.export_name();
        let function = self.instance.get_func(&self.store, name).ok_or_else(|| to_trap(name))?;
        let arguments: Vec<_> =
            arguments.iter().map(|&argument| Val::I32(argument as i32)).collect();
        let mut results = vec![Val::I32(0); function.ty(&self.store).results().len()];
        function.call(&mut self.store, &arguments, &mut results).map_err(to_trap)?;
        Ok(results.first().and_then(Val::i32).unwrap_or(0) as u32 as usize)
    }
}
