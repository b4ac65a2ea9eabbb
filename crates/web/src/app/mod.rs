//! What every feature is given, and what it can ask of that.

mod context;
mod course;
mod lessons;
mod plans;

pub use context::{App, AppProps, MAX_CHARTED_SETS, use_app};
pub use course::{EDITOR, step_name};
pub use plans::{LESSON_SECONDS, MOST_SIZES, default_groups};
