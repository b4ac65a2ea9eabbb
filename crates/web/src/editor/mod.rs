//! Rust or wasm text that the reader writes or is sent, and its results.

mod draft;
mod outcome;
mod page;
mod rust;
mod sharing;
mod start_from;
mod subject;
mod text_area;
mod wasm_text;

pub use page::Editor;
pub use rust::use_secret;
pub use subject::{open_link, open_source};
