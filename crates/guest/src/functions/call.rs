//! One function, and how to call it.

use super::{
    allocations::counted,
    generator::Generator,
    held::{Held, Used},
    json::JsonObject,
    observer::{Observer, Probe},
    output::{Output, Report},
    parameter::Parameter,
    pool::{AnyPool, Pool, Setting},
};
use std::{hint::black_box, marker::PhantomData};

pub type Pools = Vec<Box<dyn AnyPool>>;

pub struct Case {
    /// Without its `class`.
    pub(super) description: JsonObject,
    /// Cases of one class must have the same output. `None` if it cannot be read.
    pub(super) class: Option<String>,
    pub(super) address: usize,
    pub(super) calls: Box<dyn Calls>,
}

pub trait Calls {
    fn reset(&self, pools: &mut Pools, setting: &Setting) -> usize;
    fn repeat(&self, pools: &mut Pools, setting: &Setting, calls: u32);
    /// Makes one call. Returns its output, and the number and bytes of its allocations.
    fn observe(&self, pools: &mut Pools, setting: &Setting) -> (Report, [usize; 2]);
    /// The arguments' bytes, their magnitude if they can cancel, and the scalars among them.
    fn facts(&self, pools: &mut Pools, setting: &Setting) -> (usize, f64, Vec<String>);
}

/// `F` is a pointer to the function, `S` and `U` hold its arguments, and `R` is its result.
pub struct Call<F, S, U, R, C> {
    function: F,
    make: fn(&mut Generator) -> (S, U),
    /// Of the parameters.
    shape: String,
    lends: bool,
    call: C,
    result: PhantomData<R>,
}

type Uncalled<F, S, U> = Call<F, S, U, (), ()>;

impl<F> Uncalled<F, (), ()> {
    /// `call` takes the arguments as nested pairs.
    #[allow(clippy::type_complexity, reason = "an alias cannot name a closure")]
    pub fn generated<P: Parameter + 'static, R>(
        function: F,
        call: impl Fn(F, P) -> R,
    ) -> Call<F, P::Shared, P::Used, R, impl Fn(F, &'static P::Shared, &'static mut P::Used) -> R>
    {
        let call = move |function, shared, used| call(function, P::pass(shared, used));
        let lends = P::LENDS;
        Call { function, make: P::generate, shape: P::shape(), lends, call, result: PhantomData }
    }

    /// For arguments from the user's own `input`. `lent` marks those that it takes by `&mut`.
    pub fn supplied<S: 'static, U: 'static>(
        function: F,
        lent: &[bool],
        make: fn(&mut Generator) -> (S, U),
    ) -> Uncalled<F, S, U> {
        let (shape, lends) = (format!("{lent:?}"), lent.contains(&true));
        Call { function, make, shape, lends, call: (), result: PhantomData }
    }
}

impl<F, S: 'static, U: 'static> Uncalled<F, S, U> {
    pub fn by<R, C: Fn(F, &'static S, &'static mut U) -> R>(self, call: C) -> Call<F, S, U, R, C> {
        Call {
            function: self.function,
            make: self.make,
            shape: self.shape,
            lends: self.lends,
            call,
            result: PhantomData,
        }
    }
}

impl<F: Copy + 'static, S: Held, U: Used, R: 'static, C> Call<F, S, U, R, C>
where
    C: Fn(F, &'static S, &'static mut U) -> R + 'static,
{
    pub fn result(&self) -> Probe<R> {
        Probe(PhantomData)
    }

    /// A result that can only be compared is compared with that of `first`.
    pub fn case(
        self,
        description: JsonObject,
        address: usize,
        observer: Observer<R>,
        first: F,
    ) -> Case {
        let class = observer.shape.as_ref().map(|result| format!("{} -> {}", self.shape, result));
        Case {
            description,
            class,
            address,
            calls: Box::new(Observed { call: self, observer, first }),
        }
    }

    fn pool<'a>(&self, pools: &'a mut Pools, setting: &Setting) -> &'a mut Pool<S, U> {
        let known = pools.iter_mut().position(|pool| pool.as_any().is::<Pool<S, U>>());
        let index = known.unwrap_or_else(|| {
            pools.push(Box::new(Pool::new(setting, self.make, self.lends)));
            pools.len() - 1
        });
        pools[index].as_any().downcast_mut().expect("it has this type")
    }

    /// # Safety
    /// The result is dropped before `shared` or `used` is touched again.
    #[inline(always)]
    unsafe fn once(&self, function: F, shared: *const S, used: *mut U) -> R {
        // SAFETY: only the result can keep these references, unless the function itself asks for
        // `'static` ones, and then it is in a process or a worker of its own.
        (self.call)(function, unsafe { &*shared }, unsafe { &mut *used })
    }
}

struct Observed<F, S, U, R, C> {
    call: Call<F, S, U, R, C>,
    observer: Observer<R>,
    first: F,
}

impl<F: Copy + 'static, S: Held, U: Used, R: 'static, C> Calls for Observed<F, S, U, R, C>
where
    C: Fn(F, &'static S, &'static mut U) -> R + 'static,
{
    fn reset(&self, pools: &mut Pools, setting: &Setting) -> usize {
        self.call.pool(pools, setting).restore()
    }

    /// Each case has a loop of its own, which calls through a pointer that the compiler cannot see
    /// through, so the call is neither inlined nor hoisted. A browser's engine may inline it all the same,
    /// and would then drop the work behind a result that is not stored.
    fn repeat(&self, pools: &mut Pools, setting: &Setting, calls: u32) {
        let (function, pool) = (black_box(self.call.function), self.call.pool(pools, setting));
        if let ([(shared, _)], [used]) = (&pool.versions[..], &mut pool.copies[..]) {
            // SAFETY: the result is dropped at once.
            return (0..calls)
                .for_each(|_| drop(black_box(unsafe { self.call.once(function, shared, used) })));
        }
        let (versions, copies, mut version, mut copy) =
            (&pool.versions[..], &mut pool.copies[..], pool.version, pool.copy);
        for _ in 0..calls {
            // SAFETY: the result is dropped at once.
            let result =
                unsafe { self.call.once(function, &versions[version].0, &mut copies[copy]) };
            drop(black_box(result));
            version = if version + 1 == versions.len() { 0 } else { version + 1 };
            copy = if copy + 1 == copies.len() { 0 } else { copy + 1 };
        }
        (pool.version, pool.copy) = (version, copy);
    }

    fn observe(&self, pools: &mut Pools, setting: &Setting) -> (Report, [usize; 2]) {
        let (pool, mut report) = (self.call.pool(pools, setting), Report::default());
        let ((shared, original), used) = (&pool.versions[0], &mut pool.copies[0]);
        used.restore(original);
        // SAFETY: the result is dropped below, before `used` is read.
        let (result, allocations) =
            counted(|| unsafe { self.call.once(black_box(self.call.function), shared, used) });
        (self.observer.write)(&result, &mut report);
        if let Some(equal) = self.observer.equal {
            let mut other = original.copy(0);
            // SAFETY: its result is dropped within this statement.
            equal(&result, &unsafe { self.call.once(self.first, shared, &mut other) })
                .write(&mut report);
        }
        drop(result);
        used.write_output(&mut report);
        (report, allocations)
    }

    fn facts(&self, pools: &mut Pools, setting: &Setting) -> (usize, f64, Vec<String>) {
        let pool = self.call.pool(pools, setting);
        (pool.bytes, pool.cancelling_magnitude(), pool.scalars.clone())
    }
}
