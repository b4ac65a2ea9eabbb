//! What the page learns from whoever serves it.

use serde::{Deserialize, Serialize};

/// What a server of ours offers this visitor. It is JSON in the page's head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Services {
    /// It runs the native side on request.
    pub companion: bool,
    /// It has runs to show.
    pub runs: bool,
    /// It compiles Rust for whoever has its secret.
    pub edit: bool,
    pub room: bool,
    pub presenter: bool,
    /// Under `try --serve`, counts the times that the file was saved or built.
    pub build: Option<u32>,
}
