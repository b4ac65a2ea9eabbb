pub mod asm;
pub mod check;
pub mod compare;
pub mod history;
pub mod list;
pub mod run;
pub mod selftest;
pub mod serve;
pub mod show;
pub mod try_file;

use lanebench_interface::{Description, Module};

fn built_in() -> Description {
    lanebench_listing::native::kernels().describe().clone()
}
