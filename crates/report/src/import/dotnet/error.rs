use lanebench_model::ReadError;

/// Why a row of a table cannot be read.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RowError {
    #[error("it has {actual} cells, and the header has {expected}")]
    CellCount { actual: usize, expected: usize },
    #[error("it does not have the {expected} times that the header names")]
    TimeCount { expected: usize },
    #[error(
        "only spaces separate {words:?}, so its columns {columns} cannot be told apart: paste the Markdown instead"
    )]
    AmbiguousColumns { words: String, columns: String },
    #[error("{0:?} has no unit, such as ns or ms")]
    MissingUnit(String),
    #[error("{0:?} is not a time")]
    InvalidTime(String),
    #[error(
        "{0:?} could have a decimal mark or a thousands separator: write it with a point and one more digit"
    )]
    AmbiguousDecimalMark(String),
}

impl RowError {
    pub fn into_read_error(self, line: usize) -> ReadError {
        ReadError::Table { line, problem: self.to_string() }
    }
}
