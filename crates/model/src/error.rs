/// A full run with three browsers is about 1.5 MB.
pub const MAX_BYTES: usize = 64 << 20;
/// For all the links of one paste. A whole suite is about 30 KB.
pub const MAX_INFLATED: usize = 16 << 20;
/// A full run with three browsers has about 1,300 cases.
pub const MAX_CASES: usize = 100_000;
/// Some analyses are quadratic in the cases of a group.
pub const MAX_CASES_IN_GROUP: usize = 1_000;

/// Each completes "cannot read this file: ".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("it is empty")]
    Empty,
    #[error("it is larger than the limit of {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error(
        "it has more than the limit of {} cases, or of {} in one group",
        MAX_CASES,
        MAX_CASES_IN_GROUP
    )]
    TooManyCases,
    #[error("it stops in the middle: it was cut off, or is still being written")]
    Truncated,
    #[error("it is JSON, but neither a lanebench run nor a BenchmarkDotNet report")]
    OtherJson,
    #[error("it is in format version {0}, from a newer lanebench: update this one")]
    Newer(u32),
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("the link is cut off or damaged: copy all of it again")]
    BrokenLink,
    #[error("the link holds more than the limit of {} MB", MAX_INFLATED >> 20)]
    LinkTooLarge,
    #[error("the link holds a view but no results")]
    LinkWithoutResults,
    #[error(
        "it is a table that lanebench printed, which has no samples: use the JSON from -o, or a link"
    )]
    OwnTable,
    #[error(
        "it is not a lanebench run or link, and has no BenchmarkDotNet table with a Mean or Median column"
    )]
    Unknown,
    #[error("line {line}: {problem}")]
    Table { line: usize, problem: String },
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() { Self::Truncated } else { Self::Damaged(error.to_string()) }
    }
}
