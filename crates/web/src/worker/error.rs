use crate::{browser::FetchError, protocol::BrowserError};
use lanebench_measure::{ClockStalled, ModuleError, module::Trap};
use lanebench_model::RequestError;

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("cannot load {path}: {source}")]
    Fetch { path: String, source: FetchError },
    #[error("this browser has no clock")]
    NoClock,
    #[error("there is no module")]
    NoModule,
    #[error("a module must have one memory of its own")]
    NoOwnMemory,
    #[error("there is no such experiment as {name}")]
    UnknownExperiment { name: String },
    #[error("With {input_length} random numbers, {source}")]
    GuestFailed { input_length: usize, source: ModuleError },
    #[error(
        "With {input_length} random numbers, it gave {actual}{}, where {expected} is right",
        .element.map(|(index, input)| format!(" for element {index}, which was {input}")).unwrap_or_default()
    )]
    WrongOutput { input_length: usize, element: Option<(usize, i32)>, actual: i32, expected: i32 },
    #[error(transparent)]
    Browser(#[from] BrowserError),
    #[error(transparent)]
    Clock(#[from] ClockStalled),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Module(#[from] ModuleError),
    #[error(transparent)]
    Request(#[from] RequestError),
    #[error(transparent)]
    Trap(#[from] Trap),
}
