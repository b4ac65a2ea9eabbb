//! From samples to a row of figures and a verdict for each case.

mod failures;
mod group;
pub mod lesson;
pub mod modes;
mod relative;
mod statistics;
mod timing;
mod verdict;
mod view;
mod warning;

pub use group::{Analysis, Row, are_outputs_uncompared};
pub use relative::Relative;
pub(crate) use relative::UNCOMPARED_SUFFIX;
pub use statistics::summarise;
pub use timing::{Timing, quiet_limit};
pub(crate) use verdict::get_margin;
pub use verdict::{SAME_MARGIN, Verdict};
pub(crate) use view::analyse_times;
pub use view::{Set, View, against_native, list_code_versions};
pub use warning::Warning;
