//! The small parts that features share.

mod copying;
mod elements;
mod highlight;
mod hooks;
mod running;

pub use copying::{CopyButton, Copying, qr_code};
pub use elements::*;
pub use highlight::{Language, highlighted};
pub use hooks::{use_asset, use_polling};
pub use running::{run_button, run_everything, start_stop_button};
