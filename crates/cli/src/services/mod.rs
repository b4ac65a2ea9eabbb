//! The [`Api`](crate::server::Api)s that run native code for the page.

mod companion;
mod compile_service;
mod editing;
mod watching;

pub use companion::CompanionApi;
pub use editing::EditorApi;
pub use watching::WatchApi;
