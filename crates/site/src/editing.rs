//! What the editor and `lanebench serve --edit` say to each other.

use crate::catalogue::Sources;
use serde::{Deserialize, Serialize};

/// Of the editor's text, in bytes.
pub const MAX_TEXT: usize = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// The server makes a new one each time that it starts.
    pub secret: String,
    pub text: String,
    /// The browser's, so that the native side times the same input.
    #[serde(default)]
    pub input_choices: Vec<lanebench_model::InputChoice>,
}

/// Why some code cannot run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub line: Option<usize>,
    pub message: String,
}

/// What a text compiled to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Built<Listing> {
    /// As a link carries them.
    pub loops: String,
    /// A published site for that link to lead to.
    pub site: Option<String>,
    pub variants: Vec<String>,
    pub sources: Sources,
    /// The native ones come once it has run natively.
    pub listings: Vec<Listing>,
}

impl Diagnostic {
    pub fn unlocated(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "Line {line}: "))?;
        f.write_str(&self.message)
    }
}
