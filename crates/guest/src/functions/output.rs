//! Writes results as tagged runs of values, which a host can compare without knowing their types.

use super::super::data::tag;
use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
};

#[derive(Default)]
pub struct Report {
    pub bytes: Vec<u8>,
    /// Where the last run starts.
    last: Option<usize>,
    squares: f64,
    has_negative: bool,
}

impl Report {
    fn run(&mut self, tag: u8, width: usize, count: usize) {
        self.last = Some(self.bytes.len());
        self.bytes.extend_from_slice(&[tag, width as u8]);
        self.bytes.extend_from_slice(&(count as u32).to_le_bytes());
    }

    fn value(&mut self, tag: u8, bytes: &[u8]) {
        match self.last.filter(|&at| self.bytes[at..at + 2] == [tag, bytes.len() as u8]) {
            Some(at) => {
                let count = (self.bytes.len() - at - tag::HEADER_BYTES) / bytes.len() + 1;
                self.bytes[at + 2..at + tag::HEADER_BYTES]
                    .copy_from_slice(&(count as u32).to_le_bytes());
            }
            None => self.run(tag, bytes.len(), 1),
        }
        self.bytes.extend_from_slice(bytes);
    }

    pub fn text(&mut self, tag: u8, text: &str) {
        self.run(tag, 1, text.len());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    fn sequence<T: Output>(&mut self, items: impl ExactSizeIterator<Item = T>) {
        self.value(tag::LENGTH, &(items.len() as u32).to_le_bytes());
        items.for_each(|item| item.write(self));
    }

    /// For a collection whose order means nothing.
    fn unordered<T: Output>(&mut self, items: impl Iterator<Item = T>) {
        let mut items: Vec<_> = items.map(|item| (Self::of(&item).bytes, item)).collect();
        items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.sequence(items.into_iter().map(|(_, item)| item));
    }

    fn of<T: Output>(value: &T) -> Self {
        let mut report = Self::default();
        value.write(&mut report);
        report
    }

    /// How large a sum of its floats may be on the way, if they can cancel. Otherwise 0.
    pub fn cancelling_magnitude(&self) -> f64 {
        if self.has_negative { self.squares.sqrt() } else { 0.0 }
    }
}

/// How a shape names a numeric type.
#[derive(Clone, Copy)]
pub enum Numbers {
    /// Arguments of different types get different values.
    Distinct,
    /// Results of different types are compared by value.
    Alike,
}

impl Numbers {
    fn get_name(self, type_name: &str) -> &str {
        match self {
            Self::Distinct => type_name,
            Self::Alike => "number",
        }
    }
}

pub trait Output {
    /// The same for types whose values can be compared, such as a `Vec` and a slice.
    fn shape(numbers: Numbers) -> String;
    fn write(&self, report: &mut Report);
}

macro_rules! outputs {
    ($([$($generics:tt)*] $type:ty: |$numbers:tt| $shape:expr, |$value:pat, $report:ident| $write:expr;)*) => {$(
        impl<$($generics)*> Output for $type {
            fn shape($numbers: Numbers) -> String {
                $shape.into()
            }

            fn write(&self, $report: &mut Report) {
                let $value = self;
                $write
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ident)*) => {
        outputs! {$([] $type: |numbers| numbers.get_name(stringify!($type)), |value, report| {
            report.value(if $type::MIN == 0 { tag::UNSIGNED } else { tag::SIGNED }, &value.to_le_bytes());
        };)*}
    };
}

macro_rules! floats {
    ($($type:ident)*) => {
        outputs! {$([] $type: |numbers| numbers.get_name(stringify!($type)), |&value, report| {
            report.squares += if value.is_finite() { f64::from(value).powi(2) } else { 0.0 };
            report.has_negative |= value < 0.0;
            report.value(tag::FLOAT, &(value + 0.0).to_le_bytes());
        };)*}
    };
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        const _: () = {
            outputs! {[$first: Output, $($rest: Output),*] ($first, $($rest,)*): |numbers| format!("({})", [$first::shape(numbers), $($rest::shape(numbers)),*].join(",")),
                |($first, $($rest,)*), report| { $first.write(report); $($rest.write(report);)* };}
        };
        tuples!($($rest)*);
    };
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
floats!(f32 f64);
tuples!(A B C D E F G H I J K L);

outputs! {
    [] (): |_| "()", |_, _report| ();
    [] bool: |_| "bool", |&value, report| report.value(tag::UNSIGNED, &[value.into()]);
    [] char: |_| "char", |value, report| report.text(tag::TEXT, value.encode_utf8(&mut [0; 4]));
    [] str: |_| "str", |value, report| report.text(tag::TEXT, value);
    [] String: |_| "str", |value, report| report.text(tag::TEXT, value);
    [T: Output + ?Sized] &T: |numbers| T::shape(numbers), |value, report| T::write(value, report);
    [T: Output + ?Sized] &mut T: |numbers| T::shape(numbers), |value, report| T::write(value, report);
    [T: Output + ?Sized] Box<T>: |numbers| T::shape(numbers), |value, report| T::write(value, report);
    [T: Output + ToOwned + ?Sized] Cow<'_, T>: |numbers| T::shape(numbers), |value, report| T::write(value, report);
    [T: Output] [T]: |numbers| format!("[{}]", T::shape(numbers)), |all, report| report.sequence(all.iter());
    [T: Output] Vec<T>: |numbers| <[T]>::shape(numbers), |all, report| report.sequence(all.iter());
    [T: Output] VecDeque<T>: |numbers| <[T]>::shape(numbers), |all, report| report.sequence(all.iter());
    [T: Output, const N: usize] [T; N]: |numbers| format!("[{};{}]", T::shape(numbers), N), |all, report| all.iter().for_each(|it| it.write(report));
    [T: Output, S] HashSet<T, S>: |numbers| format!("{{{}}}", T::shape(numbers)), |all, report| report.unordered(all.iter());
    [T: Output] BTreeSet<T>: |numbers| <HashSet<T>>::shape(numbers), |all, report| report.unordered(all.iter());
    [K: Output, V: Output, S] HashMap<K, V, S>: |numbers| <HashSet<(K, V)>>::shape(numbers), |all, report| report.unordered(all.iter());
    [K: Output, V: Output] BTreeMap<K, V>: |numbers| <HashSet<(K, V)>>::shape(numbers), |all, report| report.unordered(all.iter());
    [T: Output] Option<T>: |numbers| format!("Option<{}>", T::shape(numbers)), |value, report| {
        report.text(tag::PRINTED, if value.is_some() { "Some" } else { "None" });
        value.iter().for_each(|value| value.write(report));
    };
    [T: Output, E: std::fmt::Debug] Result<T, E>: |numbers| format!("Result<{},{}>", T::shape(numbers), std::any::type_name::<E>()), |value, report| {
        report.text(tag::PRINTED, &value.as_ref().err().map_or("Ok".into(), |error| format!("Err({error:?})")));
        value.iter().for_each(|value| value.write(report));
    };
}
