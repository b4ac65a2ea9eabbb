//! The names and the debug information of a loaded file.

use crate::places::{DebugInfo, demangled};
use object::{Object, ObjectSymbol, ObjectSymbolTable, RelocationTarget};
use std::{
    cell::RefCell,
    collections::HashMap,
    fs::File,
    path::{Path, PathBuf},
    rc::Rc,
};

pub struct Symbols {
    pub base: usize,
    pub debug: Rc<DebugInfo>,
    /// The address and the name of each function of another file that it calls.
    imports: Vec<(usize, String)>,
}

impl Symbols {
    pub fn load(
        base: usize,
        path: &Path,
        read_pointer: impl Fn(usize) -> Option<usize>,
    ) -> Option<Self> {
        let bytes = object::ReadCache::new(File::open(path).ok()?);
        let file = object::File::parse(&bytes).ok()?;
        (file.kind() == object::ObjectKind::Dynamic).then_some(())?;
        let table = file.dynamic_symbol_table()?;
        let resolve_import = |(offset, relocation): (u64, object::Relocation)| {
            let RelocationTarget::Symbol(index) = relocation.target() else { return None };
            let name = table.symbol_by_index(index).ok()?.name().ok()?.to_owned();
            Some((read_pointer(base + offset as usize)?, name))
        };
        let imports = file.dynamic_relocations()?.filter_map(resolve_import).collect();
        // Each benchmark's process has the same file at another base.
        thread_local!(static LOADED: RefCell<HashMap<PathBuf, Option<Rc<DebugInfo>>>> = RefCell::default());
        let debug = LOADED.with_borrow_mut(|loaded| {
            loaded
                .entry(path.to_owned())
                .or_insert_with(|| DebugInfo::read(path).map(Rc::new))
                .clone()
        })?;
        Some(Self { base, debug, imports })
    }

    pub fn find_import(&self, name: &str) -> Option<usize> {
        self.imports.iter().find(|import| import.1 == name).map(|import| import.0)
    }

    /// The start and the name of the function that an address of this file is in.
    pub fn function_at(&self, address: usize) -> Option<(usize, String)> {
        let symbol = self.debug.0.find_symbol_info(address.checked_sub(self.base)? as u64)?;
        Some((self.base + symbol.address() as usize, demangled(symbol.name())))
    }

    pub fn name_of(&self, start: usize) -> Option<String> {
        let import = self.imports.iter().rfind(|import| import.0 == start).cloned();
        import.or_else(|| self.function_at(start).filter(|own| own.0 == start)).map(|found| found.1)
    }
}
