//! A kernel is written once, generic over a SIMD level. Here it becomes a function per target.

use super::placement::start_at;
use crate::scalar::keep_rolled;
use fearless_simd::Simd;
use lanebench_model::Target;

/// One way to do a job that reads `[I]` and writes `O`.
pub trait Kernel<I, O: ?Sized> {
    const ONE_COPY: bool = false;
    /// The source of `run`.
    const BODY: &str = "";

    fn run<S: Simd>(simd: S, input: &[I], output: &mut O, context: &mut Context<I, O>);
}

/// A kernel of so many loops that no placement suits them all. It gets one fixed placement.
pub struct Large<K>(K);

impl<I, O: ?Sized, K: Kernel<I, O>> Kernel<I, O> for Large<K> {
    const ONE_COPY: bool = true;
    const BODY: &str = K::BODY;

    #[inline(always)]
    fn run<S: Simd>(simd: S, input: &[I], output: &mut O, context: &mut Context<I, O>) {
        K::run(simd, input, output, context);
    }
}

/// What a few kernels need beyond their input and output.
pub struct Context<'a, I, O: ?Sized> {
    pub width: usize,
    pub height: usize,
    /// Working memory, aligned to 64 bytes, holding anything.
    pub scratch: &'a mut [f32],
    /// Kept from call to call, and 0 on fresh input.
    pub cursor: usize,
    /// The variant's second kernel, where the compiler cannot see it.
    pub helper: Entry<I, O>,
}

type Function<I, O> = unsafe fn(&[I], &mut O, &mut Context<I, O>);
type Repeat<I, O> = fn(&[I], &mut O, &mut Context<I, O>, u32);

/// A compiled kernel. It exists only on a CPU that can run it.
pub struct Entry<I, O: ?Sized> {
    function: Function<I, O>,
    repeat: Repeat<I, O>,
}

impl<I, O: ?Sized> Clone for Entry<I, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I, O: ?Sized> Copy for Entry<I, O> {}

impl<I, O: ?Sized> Entry<I, O> {
    /// The call that does nothing.
    pub fn empty() -> Self {
        struct Empty;
        impl<I, O: ?Sized> Kernel<I, O> for Empty {
            #[inline(always)]
            fn run<S: Simd>(_: S, _: &[I], _: &mut O, context: &mut Context<I, O>) {
                // One store, so that no compiler drops the call.
                crate::scalar::store(&mut context.cursor, 0);
            }
        }
        plain::<Large<Empty>, I, O>()[0]
    }

    #[inline(always)]
    pub fn call(self, input: &[I], output: &mut O, context: &mut Context<I, O>) {
        // SAFETY: `plain` needs no CPU feature, and `vector` makes an entry only after it has
        // detected every feature that the entry enables.
        unsafe { (self.function)(input, output, context) }
    }

    pub fn repeat(self, input: &[I], output: &mut O, context: &mut Context<I, O>, calls: u32) {
        (self.repeat)(input, output, context, calls);
    }

    /// Its address, or on wasm its place in the function table.
    pub fn address(self) -> usize {
        self.function as usize
    }
}

/// Declares `$name`, a kernel compiled with `$features` and placed at `OFFSET`.
macro_rules! entry_point {
    ($name:ident, $token:expr $(, $features:literal)?) => {
        $(#[target_feature(enable = $features)])?
        #[inline(never)]
        fn $name<K: Kernel<I, O>, I, O: ?Sized, const OFFSET: usize>(
            input: &[I],
            output: &mut O,
            context: &mut Context<I, O>,
        ) {
            start_at::<OFFSET>();
            K::run($token, input, output, context);
        }
    };
}

/// The entry for one copy. Each has its own repeat loop, with a direct call: a shared one would
/// leave it to a branch predictor, or to an engine's inliner, which kernels to favour.
macro_rules! entry {
    ($name:ident, $offset:literal) => {
        Entry {
            function: $name::<K, I, O, $offset>,
            repeat: |input, output, context, calls| {
                let function: Function<I, O> = $name::<K, I, O, $offset>;
                start_at::<0>();
                for _ in 0..calls {
                    keep_rolled();
                    // SAFETY: as in `Entry::call`.
                    unsafe { function(input, output, context) };
                }
            },
        }
    };
}

macro_rules! copies {
    ($name:ident) => {
        if const { K::ONE_COPY || cfg!(target_arch = "wasm32") } {
            vec![entry!($name, 0)]
        } else {
            vec![entry!($name, 0), entry!($name, 16), entry!($name, 32), entry!($name, 48)]
        }
    };
}

/// The kernel compiled with no features beyond the build's own, once for each placement.
pub fn plain<K: Kernel<I, O>, I, O: ?Sized>() -> Vec<Entry<I, O>> {
    copies!(baseline)
}

#[cfg(target_arch = "x86_64")]
mod arch {
    use super::*;
    use fearless_simd::{Avx2, Avx512, Level, Sse2, Sse4_2};

    pub const TARGETS: &[Target] =
        &[Target::X64, Target::X64Sse42, Target::X64Avx2, Target::X64Avx512];

    // `assume_supported` compiles without `unsafe` only where all its level's features are on.
    macro_rules! entry_points {
        (X64Sse42: $sse4_2:literal, X64Avx2: $avx2:literal, X64Avx512: $avx512:literal,) => {
            entry_point!(sse4_2, Sse4_2::assume_supported(), $sse4_2);
            entry_point!(avx2, Avx2::assume_supported(), $avx2);
            entry_point!(avx512, Avx512::assume_supported(), $avx512);
        };
    }
    lanebench_model::with_x64_levels!(entry_points);

    #[inline(always)]
    pub fn baseline_token() -> Sse2 {
        Level::baseline().as_sse2().expect("SSE2 is part of x64")
    }

    pub fn supported(target: Target) -> Result<(), &'static str> {
        let level = Level::new();
        match target {
            Target::X64Sse42 if level.as_sse4_2().is_none() => Err("this CPU lacks SSE4.2"),
            Target::X64Avx2 if level.as_avx2().is_none() => Err("this CPU lacks AVX2"),
            Target::X64Avx512 if level.as_avx512().is_none() => {
                Err("this CPU lacks AVX-512 (Ice Lake, Zen 4 or later)")
            }
            _ => Ok(()),
        }
    }

    pub fn vector<K: Kernel<I, O>, I, O: ?Sized>(
        target: Target,
    ) -> Result<Vec<Entry<I, O>>, &'static str> {
        supported(target)?;
        match target {
            Target::X64Sse42 => Ok(copies!(sse4_2)),
            Target::X64Avx2 => Ok(copies!(avx2)),
            Target::X64Avx512 => Ok(copies!(avx512)),
            _ => Err(NO_VECTORS),
        }
    }
}

/// NEON is part of arm64 and simd128 is on for a whole module, so neither needs detecting.
#[cfg(not(target_arch = "x86_64"))]
mod arch {
    use super::*;

    #[cfg(target_arch = "aarch64")]
    pub const TARGETS: &[Target] = &[Target::Arm64, Target::Arm64Neon];
    #[cfg(target_arch = "wasm32")]
    pub const TARGETS: &[Target] =
        if cfg!(target_feature = "simd128") { &[Target::WasmSimd128] } else { &[Target::Wasm] };

    #[inline(always)]
    pub fn baseline_token() -> impl Simd {
        #[cfg(target_arch = "aarch64")]
        return fearless_simd::Level::baseline().as_neon().expect("NEON is part of arm64");
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        return fearless_simd::Level::baseline().as_wasm_simd128().expect("simd128 is on");
        #[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
        return fearless_simd::Fallback::new();
    }

    pub fn supported(_: Target) -> Result<(), &'static str> {
        Ok(())
    }

    pub fn vector<K: Kernel<I, O>, I, O: ?Sized>(
        target: Target,
    ) -> Result<Vec<Entry<I, O>>, &'static str> {
        const HAS_VECTORS: bool = TARGETS[TARGETS.len() - 1].vector_bits() > 0;
        if HAS_VECTORS && target.vector_bits() > 0 {
            Ok(plain::<K, I, O>())
        } else {
            Err(NO_VECTORS)
        }
    }
}

entry_point!(baseline, arch::baseline_token());

pub fn is_widest(target: Target) -> bool {
    target.vector_bits() > 0
        && TARGETS.iter().rfind(|&&own| supported(own).is_ok()) == Some(&target)
}

const NO_VECTORS: &str = "this target has no vector instructions";

pub use arch::{TARGETS, supported, vector};
