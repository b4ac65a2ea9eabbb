//! SIGINT or SIGTERM ends the current step, and the command then reports what it has.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn install_handler() {
    // This fails only if the handler is already installed.
    let _ = ctrlc::set_handler(|| IS_REQUESTED.store(true, Ordering::Relaxed));
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

/// Calls `poll` ten times a second until an interrupt.
pub fn poll_until_requested(mut poll: impl FnMut()) {
    while !is_requested() {
        std::thread::sleep(Duration::from_millis(100));
        poll();
    }
}
