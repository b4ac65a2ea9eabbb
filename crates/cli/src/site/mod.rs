//! The page's files: embedded, extended with user code, and exported.

mod crate_files;
pub mod export;
mod files;
mod user_site;

pub use crate_files::CrateFiles;
pub use files::{Site, get_media_type};
pub use user_site::UserSite;
