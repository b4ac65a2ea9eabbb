//! BenchmarkDotNet's results as a run: the method is the variant, the parameters are the size, and
//! the job is the runtime.

mod assemble;
mod benchmark;
mod claim;
mod error;
mod jobs;
mod json;
mod ratios;
mod rows;
mod table;
mod times;

pub use benchmark::UNNAMED;
pub use json::from_json;
pub use table::from_tables;
