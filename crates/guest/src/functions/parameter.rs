//! The types that arguments can be generated for.

use super::{
    generator::{Element, Generator},
    held::{Held, Remade, Shared, Used},
    output::{Numbers::Distinct, Output},
    placed::Placed,
};
use std::{collections::VecDeque, convert::TryInto as _};

/// Its references are to values that outlive each call and its result, whatever their type says.
pub trait Parameter: Sized {
    type Shared: Held;
    type Used: Used;
    /// It has a `&mut`.
    const LENDS: bool;

    /// The same for types that get the same values, and show the same changes.
    fn shape() -> String;
    fn generate(generator: &mut Generator) -> (Self::Shared, Self::Used);
    fn pass(shared: &'static Self::Shared, used: &'static mut Self::Used) -> Self;
}

/// What can be passed by value, by `&` or by `&mut`.
pub trait Value: Output + Clone + 'static {
    fn generate(generator: &mut Generator, is_changed: bool) -> Self;
}

macro_rules! values {
    ($([$($generics:tt)*] $type:ty: |$generator:ident, $is_changed:ident| $generate:expr;)*) => {$(
        impl<$($generics)*> Value for $type {
            fn generate($generator: &mut Generator, $is_changed: bool) -> Self {
                $generate
            }
        }
    )*};
}

macro_rules! parameters {
    ($([$($generics:tt)*] $type:ty: $(lends $lends:expr =>)? shape $shape:expr, |$generator:ident| -> ($held:ty, $changed:ty) $generate:block,
        |$shared:tt, $used:tt| $pass:expr;)*) => {$(
        impl<$($generics)*> Parameter for $type {
            type Shared = $held;
            type Used = $changed;
            const LENDS: bool = false $(|| $lends)?;

            fn shape() -> String {
                $shape
            }

            fn generate($generator: &mut Generator) -> ($held, $changed) $generate

            #[inline(always)]
            fn pass($shared: &'static $held, $used: &'static mut $changed) -> Self {
                $pass
            }
        }
    )*};
}

macro_rules! scalars {
    ($($($type:ident)*: $from:expr;)*) => {$($(
        values!([] $type: |it, is_changed| it.scalar(is_changed, $from););
        parameters!([] $type: shape stringify!($type).into(),
            |it| -> (Shared<$type>, ()) { (<$type as Value>::generate(it, false).into(), ()) }, |shared, _| shared.0;);
    )*)*};
}

scalars! {
    i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize: |small| small as Self;
    f32 f64: |small| Self::from(small) / 4.0;
    bool: |small| small % 2 == 1;
    char: |small| (b'b' + small).into();
}

values! {
    [] String: |it, is_changed| it.text(is_changed);
    [T: Element] Vec<T>: |it, is_changed| { let length = T::length(it.size); it.sequence(length, is_changed).collect() };
    [T: Element] VecDeque<T>: |it, is_changed| <Vec<T> as Value>::generate(it, is_changed).into();
    [T: Element, const N: usize] [T; N]: |it, is_changed| {
        it.sequence(N, is_changed).collect::<Vec<T>>().try_into().ok().expect("it has that many")
    };
}

fn slice<T: Element>(generator: &mut Generator, is_changed: bool) -> Placed<T> {
    let (size, ordinal, version) =
        (T::length(generator.size), generator.sequences, generator.version);
    Placed::new(size, generator.sequence(size, is_changed), ordinal, version)
}

fn text(generator: &mut Generator, is_changed: bool) -> Placed<u8> {
    let (ordinal, text) = (generator.sequences, generator.text(is_changed));
    Placed::new(text.len(), text.bytes(), ordinal, generator.version)
}

fn given<T: Value>(generator: &mut Generator) -> ((), Remade<T>) {
    ((), Remade::cloning(T::generate(generator, false), false))
}

parameters! {
    [] (): shape String::new(), |_it| -> ((), ()) { ((), ()) }, |_, _| ();
    [T: Element] &'static [T]: shape <[T]>::shape(Distinct), |it| -> (Placed<T>, ()) { (slice(it, false), ()) }, |shared, _| shared.as_slice();
    [T: Element] &'static mut [T]: lends true => shape format!("mut {}", <[T]>::shape(Distinct)), |it| -> ((), Placed<T>) { ((), slice(it, true)) },
        |_, used| used.as_mut_slice();
    [] &'static str: shape "str".into(), |it| -> (Placed<u8>, ()) { (text(it, false), ()) },
        // SAFETY: it was made from a `String`.
        |shared, _| unsafe { std::str::from_utf8_unchecked(shared.as_slice()) };
    [] &'static mut str: lends true => shape "mut str".into(), |it| -> ((), Remade<String>) { ((), Remade::cloning(it.text(true), true)) },
        |_, used| used.lend().as_mut_str();
    [T: Value] &'static T: shape T::shape(Distinct), |it| -> (Shared<T>, ()) { (T::generate(it, false).into(), ()) }, |shared, _| &shared.0;
    [T: Value] &'static mut T: lends true => shape format!("mut {}", T::shape(Distinct)), |it| -> ((), Remade<T>) { ((), Remade::cloning(T::generate(it, true), true)) },
        |_, used| used.lend();
    [] String: shape "str".into(), |it| -> ((), Remade<String>) { given(it) }, |_, used| used.give();
    [T: Element] Vec<T>: shape <[T]>::shape(Distinct), |it| -> ((), Remade<Vec<T>>) { given(it) }, |_, used| used.give();
    [T: Element] VecDeque<T>: shape <[T]>::shape(Distinct), |it| -> ((), Remade<VecDeque<T>>) { given(it) }, |_, used| used.give();
    [T: Element, const N: usize] [T; N]: shape <Self as Output>::shape(Distinct), |it| -> ((), Remade<[T; N]>) { given(it) }, |_, used| used.give();
    [A: Parameter, B: Parameter] (A, B): lends A::LENDS || B::LENDS => shape format!("{},{}", A::shape(), B::shape()),
        |it| -> ((A::Shared, B::Shared), (A::Used, B::Used)) {
            let (first, rest) = (A::generate(it), B::generate(it));
            ((first.0, rest.0), (first.1, rest.1))
        },
        |shared, used| (A::pass(&shared.0, &mut used.0), B::pass(&shared.1, &mut used.1));
}

macro_rules! pairs {
    ($last:tt) => { $last };
    ($first:tt $($rest:tt)+) => { ($first, pairs!($($rest)+)) };
}

/// For each length up to this one. A tuple of three or more is passed as nested pairs are.
macro_rules! tuples {
    ($a:ident $b:ident) => { tuples!(@whole $a $b); };
    (@whole $($type:ident)*) => {
        values!([$($type: Value),*] ($($type),*): |it, is_changed| ($($type::generate(it, is_changed)),*););
        impl<$($type: Element),*> Element for ($($type),*) {
            fn generate(generator: &mut Generator) -> Self {
                ($($type::generate(generator)),*)
            }
        }
    };
    ($($type:ident)*) => {
        tuples!(@whole $($type)*);
        #[allow(non_snake_case)]
        const _: () = {
            parameters! {
                [$($type: Parameter),*] ($($type),*): lends <pairs!($($type)*) as Parameter>::LENDS => shape <pairs!($($type)*) as Parameter>::shape(),
                    |it| -> (<pairs!($($type)*) as Parameter>::Shared, <pairs!($($type)*) as Parameter>::Used) { <pairs!($($type)*) as Parameter>::generate(it) },
                    |shared, used| { let pairs!($($type)*) = <pairs!($($type)*) as Parameter>::pass(shared, used); ($($type),*) };
            }
        };
        shorter_tuples!($($type)*);
    };
}

macro_rules! shorter_tuples {
    ($first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}

tuples!(A B C D E F G H I J K L);
