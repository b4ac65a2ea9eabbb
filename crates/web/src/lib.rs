//! The page, the worker that measures for it, and the worker that assembles wasm text.
//!
//! Each feature is a function of the state and the address. What needs no browser, such as `route`
//! and `state`, is tested without one.

mod actions;
mod app;
pub mod assembler;
mod browser;
mod editor;
mod home;
mod lesson;
mod protocol;
mod results;
mod room;
mod route;
mod running;
mod selftest;
mod shell;
mod state;
mod storage;
mod widgets;
mod worker;

/// The page and its measuring worker are one binary, so that their common code loads once.
pub fn start() {
    if web_sys::window().is_none() {
        return worker::start();
    }
    wasm_bindgen_futures::spawn_local(async {
        match browser::window().location().search().unwrap_or_default().strip_prefix("?drive=") {
            Some(token) => running::drive(token).await,
            None => shell::mount_page().await,
        }
    });
}
