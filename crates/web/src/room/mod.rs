//! A class on the local network: the presenter's side, and each device's.

mod answers;
mod device;
mod opening;
mod presenter;
mod topic;

pub use answers::{class, dots, votes};
pub use device::{banner, use_device};
pub use opening::{invitation, opening, position};
pub use presenter::{Room, use_presenter};
