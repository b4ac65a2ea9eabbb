//! For modules that generate their own arguments: which inputs to check, and which one to time.

mod growth;
mod input_strategy;
mod validation;

pub use input_strategy::select_input;
pub use validation::check_all_distributions;
