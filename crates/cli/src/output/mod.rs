//! Writes results to the terminal and to files.

pub mod destination;
mod listings;
mod progress;
mod results;
pub mod terminal;

pub use listings::{Listings, NamedListing};
pub use progress::Progress;
pub use results::{
    PlainResults, Report, Results, get_published_site, to_json, write_report, write_stdout,
};
