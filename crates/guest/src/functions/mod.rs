//! The guest for a user's functions. Generated code names each one and its number of parameters,
//! and traits work out the rest from its type.

mod allocations;
mod call;
mod generator;
mod held;
mod json;
mod observer;
mod output;
mod parameter;
mod placed;
mod pool;
mod workload;

pub use self::allocations::Counting;
pub use self::call::{Call, Case};
pub use self::generator::{Generator, OwnInput};
pub use self::held::{Remade, Shared};
pub use self::json::JsonObject;
pub use self::observer::*;
pub use self::workload::Functions;
