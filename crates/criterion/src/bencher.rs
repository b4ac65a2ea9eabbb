//! The `iter` family. Each times what criterion's does: `iter` includes the drop of its output, and
//! the batched forms include neither set-up nor drops.

use crate::{
    measurement::{Measurement, WallTime},
    runner::{protocol::NOT_REPORTED, report_untimeable, serve_routine, Routine},
};
use std::{future::Future, hint::black_box, marker::PhantomData};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BatchSize {
    SmallInput,
    LargeInput,
    PerIteration,
    NumBatches(u64),
    NumIterations(u64),
}

impl BatchSize {
    fn get_max_inputs(self) -> u32 {
        match self {
            Self::SmallInput | Self::NumBatches(_) => 1 << 14,
            Self::LargeInput => 128,
            Self::PerIteration => 1,
            Self::NumIterations(count) => count.clamp(1, 1 << 20) as u32,
        }
    }
}

struct Plain<R>(R);

impl<O, R: FnMut() -> O> Routine for Plain<R> {
    #[inline(never)]
    fn run(&mut self, calls: u32) -> f64 {
        for _ in 0..calls {
            black_box((self.0)());
        }
        NOT_REPORTED
    }

    fn refill(&mut self, _: u32) -> u32 {
        0
    }

    fn get_code_address(&self) -> usize {
        Self::run as *const () as usize
    }
}

struct Batched<I, O, S, B> {
    setup: S,
    /// Turns all the inputs into outputs.
    batch: B,
    inputs: Vec<I>,
    outputs: Vec<O>,
    max_inputs: u32,
}

impl<I, O, S: FnMut() -> I, B: FnMut(&mut Vec<I>, &mut Vec<O>)> Routine for Batched<I, O, S, B> {
    #[inline(never)]
    fn run(&mut self, calls: u32) -> f64 {
        if calls > 0 {
            (self.batch)(&mut self.inputs, &mut self.outputs);
            black_box(&mut self.outputs);
        }
        NOT_REPORTED
    }

    fn refill(&mut self, calls: u32) -> u32 {
        self.outputs.clear();
        self.inputs.clear();
        self.outputs.reserve(calls as usize);
        self.inputs.extend((0..calls).map(|_| (self.setup)()));
        black_box(&mut self.inputs);
        self.max_inputs
    }

    fn get_code_address(&self) -> usize {
        Self::run as *const () as usize
    }
}

struct SelfTimed<R>(R);

impl<R: FnMut(u64) -> f64> Routine for SelfTimed<R> {
    #[inline(never)]
    fn run(&mut self, calls: u32) -> f64 {
        if calls == 0 {
            0.0
        } else {
            (self.0)(calls.into())
        }
    }

    /// Its set-up is untimed work between batches, as a refill is.
    fn refill(&mut self, _: u32) -> u32 {
        u32::MAX
    }

    fn get_code_address(&self) -> usize {
        Self::run as *const () as usize
    }
}

pub struct Bencher<'a, M: Measurement = WallTime>(pub(crate) &'a M);

fn batched<I, O>(
    setup: impl FnMut() -> I,
    size: BatchSize,
    batch: impl FnMut(&mut Vec<I>, &mut Vec<O>),
) {
    let (inputs, outputs) = (Vec::new(), Vec::new());
    serve_routine(&mut Batched {
        setup,
        batch,
        inputs,
        outputs,
        max_inputs: size.get_max_inputs(),
    });
}

impl<'a, M: Measurement> Bencher<'a, M> {
    pub fn iter<O, R: FnMut() -> O>(&mut self, routine: R) {
        serve_routine(&mut Plain(routine));
    }

    pub fn iter_custom<R: FnMut(u64) -> M::Value>(&mut self, mut routine: R) {
        serve_routine(&mut SelfTimed(|calls| self.0.to_f64(&routine(calls))));
    }

    pub fn iter_batched<I, O, S, R>(&mut self, setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(I) -> O,
    {
        batched(setup, size, |inputs, outputs| outputs.extend(inputs.drain(..).map(&mut routine)));
    }

    pub fn iter_batched_ref<I, O, S, R>(&mut self, setup: S, mut routine: R, size: BatchSize)
    where
        S: FnMut() -> I,
        R: FnMut(&mut I) -> O,
    {
        batched(setup, size, |inputs, outputs| outputs.extend(inputs.iter_mut().map(&mut routine)));
    }

    pub fn iter_with_setup<I, O, S: FnMut() -> I, R: FnMut(I) -> O>(
        &mut self,
        setup: S,
        routine: R,
    ) {
        self.iter_batched(setup, routine, BatchSize::PerIteration);
    }

    pub fn iter_with_large_setup<I, O, S: FnMut() -> I, R: FnMut(I) -> O>(
        &mut self,
        setup: S,
        routine: R,
    ) {
        self.iter_batched(setup, routine, BatchSize::NumBatches(1));
    }

    pub fn iter_with_large_drop<O, R: FnMut() -> O>(&mut self, mut routine: R) {
        self.iter_batched(|| (), |()| routine(), BatchSize::SmallInput);
    }

    pub fn to_async<'b, A>(&'b mut self, _runner: A) -> AsyncBencher<'a, 'b, A, M> {
        report_untimeable("it is async");
        AsyncBencher(PhantomData)
    }
}

/// It only lets async benchmarks compile.
pub struct AsyncBencher<'a, 'b, A, M: Measurement = WallTime>(PhantomData<(&'a M, &'b A)>);

impl<A, M: Measurement> AsyncBencher<'_, '_, A, M> {
    pub fn iter<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, _: R) {}
    pub fn iter_with_large_drop<O, R: FnMut() -> F, F: Future<Output = O>>(&mut self, _: R) {}
    pub fn iter_custom<R: FnMut(u64) -> F, F: Future<Output = M::Value>>(&mut self, _: R) {}
    pub fn iter_with_setup<I, F: Future>(&mut self, _: impl FnMut() -> I, _: impl FnMut(I) -> F) {}
    pub fn iter_with_large_setup<I, F: Future>(
        &mut self,
        _: impl FnMut() -> I,
        _: impl FnMut(I) -> F,
    ) {
    }
    pub fn iter_batched<I, F: Future>(
        &mut self,
        _: impl FnMut() -> I,
        _: impl FnMut(I) -> F,
        _: BatchSize,
    ) {
    }
    pub fn iter_batched_ref<I, F: Future>(
        &mut self,
        _: impl FnMut() -> I,
        _: impl FnMut(&mut I) -> F,
        _: BatchSize,
    ) {
    }
}
