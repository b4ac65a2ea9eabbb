//! The built product, as its users meet it. `cargo xtask test` builds the page first, and installs
//! the browsers. It has their drivers only on Linux, so only there is the page tested. Nothing here
//! asserts a speed.

mod benchmark_isolation;
mod benchmarks;
#[cfg(target_os = "linux")]
mod classroom;
mod commands;
mod crate_fixture;
#[cfg(target_os = "linux")]
mod editor;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod findings;
mod gate;
mod harness;
mod own_data;
mod own_files;
mod own_loops;
#[cfg(target_os = "linux")]
mod page;
mod paired_gate;
#[cfg(target_os = "linux")]
mod result_sets;
mod serving;
#[cfg(target_os = "linux")]
mod static_site;
#[cfg(target_os = "linux")]
mod webdriver;
