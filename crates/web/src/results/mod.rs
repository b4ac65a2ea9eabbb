//! Result sets as charts, tables and exports.

mod attempts;
mod devices;
mod overview;
mod page;
mod panel;
mod series;
pub mod sets;
mod share;

pub use attempts::{Reopening, attempts};
pub use devices::device_plot;
pub use page::page;
pub use panel::{panel, warnings};
pub use share::share;
