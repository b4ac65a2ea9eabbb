//! The code that differs between Linux, macOS and Windows.

mod browsers;
mod cores;
mod files;
mod machine;
mod process;

pub use browsers::{Browser, find_browser, find_snap_directory};
pub use cores::{pin_thread, select_core};
pub use files::create_temporary_file;
pub use machine::{create_run, is_emulated};
pub use process::{SupervisedProcess, is_root, spawn_dependent, sum_resident_bytes};
