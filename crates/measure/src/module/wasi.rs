//! The few WASI functions that Rust's standard library needs. None accesses the host: there
//! are no files, arguments or variables, the clock is constant, and output is discarded.

use super::exports::{Memory, Trap};

pub const MODULE: &str = "wasi_snapshot_preview1";

/// Takes its arguments, each truncated to 32 bits, and returns an error number.
pub type Import = fn(&mut dyn Memory, [usize; 4]) -> Result<u32, Trap>;

pub const IMPORTS: [(&str, Import); 8] = [
    ("args_get", |_, _| Ok(0)),
    ("args_sizes_get", write_zero_sizes),
    ("environ_get", |_, _| Ok(0)),
    ("environ_sizes_get", write_zero_sizes),
    ("clock_time_get", |memory, [_, _, time, _]| memory.write(time, &[0; 8]).map(|()| 0)),
    ("fd_write", discard_output),
    ("proc_exit", |_, [status, ..]| Err(Trap(format!("it exited with status {status}")))),
    ("random_get", write_random_bytes),
];

fn write_zero_sizes(memory: &mut dyn Memory, [count, bytes, ..]: [usize; 4]) -> Result<u32, Trap> {
    [count, bytes].into_iter().try_for_each(|address| memory.write(address, &[0; 4])).map(|()| 0)
}

fn discard_output(
    memory: &mut dyn Memory,
    [_, spans, count, written]: [usize; 4],
) -> Result<u32, Trap> {
    let length = (0..count).try_fold(0_u32, |total, index| {
        Ok(total
            .wrapping_add(memory.span(spans.saturating_add(index.saturating_mul(8)))?[1] as u32))
    })?;
    memory.write(written, &length.to_le_bytes()).map(|()| 0)
}

/// The same bytes for every module, so that their hash tables and random inputs are equal.
fn write_random_bytes(
    memory: &mut dyn Memory,
    [start, length, ..]: [usize; 4],
) -> Result<u32, Trap> {
    let mut bytes = (start..start.saturating_add(length)).zip(lanebench_guest::stream::bytes());
    bytes.try_for_each(|(address, byte)| memory.write(address, &[byte])).map(|()| 0)
}
