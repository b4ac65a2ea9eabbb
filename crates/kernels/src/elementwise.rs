//! The variants of any job that turns each source element into a destination element.

use crate::{
    ceilings,
    harness::{Context, Kernel, Variant},
    scalar,
};
use bytemuck::Pod;
use fearless_simd::prelude::*;
use lanebench_model::Size::{self, Count};

pub const SIZES: &[Size] = &[Count(128), Count(3079)];

/// One element a step.
#[inline(always)]
pub fn scalar<T: Copy>(source: &[T], destination: &mut [T], operation: impl Fn(T) -> T) {
    for (to, from) in destination.iter_mut().zip(source) {
        scalar::store(to, operation(*from));
    }
}

/// The plain loop, left to the compiler.
#[inline(always)]
pub fn auto<T: Copy>(source: &[T], destination: &mut [T], operation: impl Fn(T) -> T) {
    for (to, from) in destination.iter_mut().zip(source) {
        *to = operation(*from);
    }
}

/// A vector a step, and then the elements that are left, one at a time.
#[inline(always)]
pub fn simd_plain<S: Simd, V: SimdBase<S>>(
    simd: S,
    source: &[V::Element],
    destination: &mut [V::Element],
    operation: impl Fn(V) -> V,
    one: impl Fn(V::Element) -> V::Element,
) {
    let (mut from, mut to) = (source.chunks_exact(V::LEN), destination.chunks_exact_mut(V::LEN));
    for (from, to) in from.by_ref().zip(to.by_ref()) {
        operation(V::from_slice(simd, from)).store_slice(to);
    }
    scalar(from.remainder(), to.into_remainder(), one);
}

struct LibraryCopy;
struct VectorCopy;

impl<T: Pod> Kernel<T, [T]> for LibraryCopy {
    const BODY: &str = "destination.copy_from_slice(source)";

    #[inline(always)]
    fn run<S: Simd>(_: S, source: &[T], destination: &mut [T], _: &mut Context<T, [T]>) {
        destination.copy_from_slice(source);
    }
}

impl<T: Pod> Kernel<T, [T]> for VectorCopy {
    const BODY: &str = "ceilings::copy(simd, source, destination)";

    #[inline(always)]
    fn run<S: Simd>(simd: S, source: &[T], destination: &mut [T], _: &mut Context<T, [T]>) {
        ceilings::copy(simd, bytemuck::cast_slice(source), bytemuck::cast_slice_mut(destination));
    }
}

pub fn library_copy<T: Pod>() -> Variant<T, [T]> {
    Variant::without_vectors::<LibraryCopy>("limit").into_ceiling()
}

pub fn vector_copy<T: Pod>() -> Variant<T, [T]> {
    ceilings::widest(Variant::simd::<VectorCopy>("limit"))
}

/// Defines such an experiment from its operation on one element, on a vector, and bit by bit.
macro_rules! experiment {
    (
        $name:literal, $summary:literal, $element:ty, $vector:ident,
        scalar: $reach:ident, one: $one:expr, lanes: $lanes:expr, oracle: $oracle:expr $(,)?
    ) => {{
        use $crate::harness::{BYTES, Experiment, WORDS, variant};
        Experiment {
            summary: $summary,
            default_sizes: $crate::elementwise::SIZES,
            sizes: if size_of::<$element>() == 1 { BYTES } else { WORDS },
            variants: vec![
                variant!($reach, "scalar", |_, from: &[$element], to: &mut [$element]| {
                    $crate::elementwise::scalar(from, to, $one);
                }),
                variant!(auto, "auto", |_, from: &[$element], to: &mut [$element]| {
                    $crate::elementwise::auto(from, to, $one);
                }),
                variant!(simd, "simd-plain", |simd, from: &[$element], to: &mut [$element]| {
                    $crate::elementwise::simd_plain::<S, S::$vector>(
                        simd,
                        from,
                        to,
                        #[inline(always)]
                        |v| $lanes(simd, v),
                        $one,
                    );
                }),
                variant!(simd, "simd", |simd, from: &[$element], to: &mut [$element]| {
                    $crate::lanes::convert::<S, S::$vector>(
                        simd,
                        from,
                        to,
                        #[inline(always)]
                        |v| $lanes(simd, v),
                        $one,
                    );
                }),
                $crate::elementwise::library_copy(),
                $crate::elementwise::vector_copy(),
            ],
            ..Experiment::new($name, |from: &[$element], to: &mut [$element], _| {
                for (to, &from) in to.iter_mut().zip(from) {
                    let oracle: fn(u32, u32) -> u32 = $oracle;
                    *to = oracle(from.into(), <$element>::BITS) as $element;
                }
            })
        }
        .into()
    }};
}

pub(crate) use experiment;
