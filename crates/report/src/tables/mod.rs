//! Views, and the answers drawn from them, as documents for people and tables for programs.

pub mod coverage;
mod data_notes;
mod figures;
mod machines;
mod notes;
mod outputs;
mod records;
mod results;
pub mod selftest;
mod simd128;

pub use data_notes::{cautions, describe_uncompared_jobs, details};
pub(crate) use figures::relative_cell;
pub use figures::{group_parts, legend, verdict_cell};
pub use machines::disagreements;
pub(crate) use notes::describe_code_versions;
pub use notes::{environment, failures, when_busy};
pub use outputs::{check_document, check_records};
pub use records::records;
pub use results::document;
pub use simd128::worth_shipping;
