//! A module in this process. A host can only access the span that it last requested.

use super::exports::{Exports, Memory, Trap};
use lanebench_guest::{Dispatch, Function};
use std::marker::PhantomData;

/// The virtual address of that span's bytes.
const START: usize = 8;

pub struct Native {
    dispatch: Dispatch,
    last_span: Function,
    /// A module's state belongs to one thread.
    _not_send: PhantomData<*mut ()>,
}

impl Native {
    /// # Safety
    /// `dispatch` was made by this version's `export_module!`, and stays loaded.
    pub unsafe fn new(dispatch: Dispatch) -> Self {
        Self { dispatch, last_span: Function::Describe, _not_send: PhantomData }
    }

    fn get_span(&self) -> (*mut u8, usize) {
        // SAFETY: it returns a span that is valid until the next call.
        let [start, length] =
            unsafe { *((self.dispatch)(self.last_span, 0, 0, 0) as *const [usize; 2]) };
        (start as *mut u8, length)
    }

    fn resolve_address(&self, address: usize, length: usize) -> Result<*mut u8, Trap> {
        let (start, span_length) = self.get_span();
        let offset = address
            .checked_sub(START)
            .filter(|offset| offset.saturating_add(length) <= span_length);
        Ok(start.wrapping_add(offset.ok_or_else(Trap::out_of_bounds)?))
    }
}

impl Memory for Native {
    fn span(&self, _: usize) -> Result<[usize; 2], Trap> {
        Ok([START, self.get_span().1])
    }

    fn read(&self, address: usize, into: &mut [u8]) -> Result<(), Trap> {
        let from = self.resolve_address(address, into.len())?;
        // SAFETY: these bytes are within the span.
        unsafe { from.copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap> {
        let to = self
            .resolve_address(address, bytes.len())
            .ok()
            .filter(|_| self.last_span == Function::Input);
        let to = to.ok_or_else(Trap::out_of_bounds)?;
        // SAFETY: these bytes are within the input, which may hold anything.
        unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}

impl Exports for Native {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap> {
        let [a, b, c] =
            [0, 1, 2].map(|index| arguments.get(index).map_or(0, |&argument| argument as usize));
        match function {
            Function::Describe | Function::Input | Function::Output | Function::Facts => {
                self.last_span = function;
            }
            _ => return Ok((self.dispatch)(function, a, b, c)),
        }
        Ok(0)
    }
}
