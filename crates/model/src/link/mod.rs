//! Results and code that are small enough for a URL's fragment, which a browser never sends to a server.

mod code_bundle;
mod packed_statistics;
mod results;
mod text;

pub use code_bundle::{CodeBundle, MAX_FRAGMENT_LENGTH};
pub use packed_statistics::{on_grid, spread_on_grid};
pub use results::{find_each, pack, unpack, unpack_within};
pub use text::{compress, expand};
