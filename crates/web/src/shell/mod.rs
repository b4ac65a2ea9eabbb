//! What is around every feature, and what the page does by itself.

mod arrivals;
mod layout;
mod root;
mod saving;
mod shipped;
mod window_events;

pub use root::mount_page;
