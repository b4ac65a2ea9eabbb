//! Reads the user's input as the bytes of a slice. `docs/own-loops.md` gives the rules for text.

mod cells;
mod decimal;
mod input_file;
mod table;
#[cfg(test)]
mod tests;
mod values;

pub use decimal::Decimal;
pub use input_file::InputFile;
pub use table::Column;
pub use values::MAX_ELEMENTS;
