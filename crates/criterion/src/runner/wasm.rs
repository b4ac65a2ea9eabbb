//! The transport in a browser: the host makes its requests during the call that announces a routine.

use super::{
    protocol::{Notice, Request, NOT_REPORTED},
    EmptyRoutine, Routine,
};

#[link(wasm_import_module = "lanebench")]
extern "C" {
    fn notice(notice: Notice, text: *const u8, length: usize, number: usize) -> bool;
}

pub fn connect() {}

pub fn send(kind: Notice, text: &str, expects_reply: bool) -> bool {
    // SAFETY: the host only reads `text`.
    (unsafe { notice(kind, text.as_ptr(), text.len(), 0) }) || !expects_reply
}

pub fn serve(mut routine: &mut dyn Routine) {
    let address = &mut routine as *mut &mut dyn Routine as usize;
    // SAFETY: the text is empty, and the host uses `address` only until this call returns.
    unsafe { notice(Notice::Routine, "".as_ptr(), 0, address) };
}

/// # Safety
/// `address` is from a call of `serve` that has not returned.
#[no_mangle]
unsafe extern "C" fn lanebench_request(request: Request, address: usize, count: u32) -> f64 {
    // SAFETY: the caller guarantees that the routine is alive, and `serve` does not touch it.
    let routine = unsafe { &mut *(address as *mut &mut dyn Routine) };
    match request {
        Request::Run => routine.run(count),
        Request::RunEmpty => EmptyRoutine.run(count),
        Request::Refill => routine.refill(count).into(),
        Request::CodeAddress => routine.get_code_address() as f64,
        _ => NOT_REPORTED,
    }
}
