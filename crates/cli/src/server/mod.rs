//! Serves a site and its room, and under `/api/` the routes of an [`Api`].

mod connections;
mod guard;
pub mod hosting;
mod room;
mod room_file;
mod room_state;
mod routes;

pub use connections::{Server, listen};
pub use guard::{ErrorResponse, parse_body};
pub use routes::{Api, create_router};
