//! What is compiled into every Rust module: the one implementation of the module interface.
//!
//! A user's own compiler builds these files, as a crate of edition 2021 or as a module of another
//! crate. So they have no dependencies, import through `super`, and use no recent syntax.

mod buffers;
pub mod data;
pub mod functions;
mod instance;
mod interface;
pub mod stream;

pub use self::buffers::{Buffers, Extent, Layout, OutOfMemory};
pub use self::instance::{Guest, Instance, Workload};
pub use self::interface::{Dispatch, Function, LATENCY_CYCLES, Offsets, Routine, VERSION};

/// This crate's files, for a module that is built elsewhere.
pub const SOURCES: [(&str, &str); 18] = {
    macro_rules! sources {
        ($($name:literal),*) => { [$(($name, include_str!($name))),*] };
    }
    sources![
        "lib.rs",
        "buffers.rs",
        "data.rs",
        "instance.rs",
        "interface.rs",
        "stream.rs",
        "functions/allocations.rs",
        "functions/call.rs",
        "functions/generator.rs",
        "functions/held.rs",
        "functions/json.rs",
        "functions/mod.rs",
        "functions/observer.rs",
        "functions/output.rs",
        "functions/parameter.rs",
        "functions/placed.rs",
        "functions/pool.rs",
        "functions/workload.rs"
    ]
};
