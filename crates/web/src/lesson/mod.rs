//! A question, a prediction, the run, and the explanation.

mod code;
mod diagram;
mod diagram_steps;
mod findings;
mod listing;
mod loops;
mod page;
mod panes;
mod picture;
mod prediction;
mod question;
mod run_card;
mod slide;
mod steps;

pub use findings::in_brief;
pub use listing::Glossary;
pub use page::page;
pub use panes::Panes;
pub use prediction::{change_answer, kept_answers};
pub use question::Question;
pub use slide::SLIDE_CHART_WIDTH;
