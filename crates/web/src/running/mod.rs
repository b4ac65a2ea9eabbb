//! One click runs the browser's side and then the native one, never both at once.

mod channel;
mod headless;
mod in_companion;
mod in_worker;
mod runner;
mod side;
mod supervision;

pub use channel::{Channel, ChannelError};
pub use headless::drive;
pub use runner::{Plan, Runner};
