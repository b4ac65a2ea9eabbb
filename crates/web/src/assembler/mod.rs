//! The worker that turns a reader's wasm text into a module, and checks any module before it runs.
//! It is a binary of its own so that only those who use it load it.

mod functions;
mod vet;
mod wrapper;

use crate::protocol::{self, Assemble, Bytes};
use lanebench_site::editing::Diagnostic;
pub use wrapper::VARIANT;

pub fn start() {
    protocol::listen(|request| {
        let to_diagnostic = |error: &dyn ToString| Diagnostic::unlocated(error.to_string());
        protocol::reply(&match request {
            Ok(Assemble::Text { text, experiment }) => {
                wrapper::assemble(&text, &experiment).map(|bytes| Bytes(bytes[..].into()))
            }
            Ok(Assemble::Module(bytes)) => {
                vet::vet(&bytes.0.to_vec()).map(|()| bytes).map_err(|error| to_diagnostic(&error))
            }
            Err(error) => Err(to_diagnostic(&error)),
        });
    });
}
