//! Modules in this process.

use anyhow::{Context, Result};
use lanebench_guest::Dispatch;
use lanebench_measure::module::Listed;
use std::path::Path;

pub fn load_built_in() -> Listed {
    // SAFETY: it is the entry point that `export_module!` generated.
    unsafe { Listed::native(lanebench_kernels::lanebench_dispatch) }.expect("it describes itself")
}

/// # Safety
/// The library was built with this version's guest crate, and its author vouches for its code.
pub(super) unsafe fn load_entry_point(path: &Path) -> Result<Dispatch> {
    // SAFETY: the guest crate exports this name with this type, and the library is never unloaded.
    let load = || unsafe {
        Ok(*Box::leak(Box::new(libloading::Library::new(path)?)).get("lanebench_dispatch")?)
    };
    load().map_err(|error: libloading::Error| error).context("cannot load the compiled file")
}
