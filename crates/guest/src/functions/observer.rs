//! Finds the best way to read, or to copy, a value of a type that has no known bounds. Method
//! lookup tries the most references first, so `(&&&&&probe).observer()` takes the first that fits.

use super::{
    super::data::tag,
    output::{Numbers, Output, Report},
};
use std::{
    any::type_name,
    fmt::{Debug, Display},
    marker::PhantomData,
};

pub struct Probe<T>(pub PhantomData<T>);

pub fn probe<T>(_: &T) -> Probe<T> {
    Probe(PhantomData)
}

pub struct Observer<T> {
    /// `None` if its values can be neither written nor compared.
    pub(super) shape: Option<String>,
    pub(super) write: fn(&T, &mut Report),
    /// For one that can only be compared.
    pub(super) equal: Option<fn(&T, &T) -> bool>,
}

macro_rules! observers {
    ($($trait:ident for [$($references:tt)*] $bound:path: $shape:expr, $write:expr, $equal:expr;)*) => {$(
        pub trait $trait<T> {
            fn observer(&self) -> Observer<T>;
        }

        impl<T: $bound> $trait<T> for $($references)* Probe<T> {
            fn observer(&self) -> Observer<T> {
                Observer { shape: $shape, write: $write, equal: $equal }
            }
        }
    )*};
}

observers! {
    ByValues for [&&&&] Output: Some(T::shape(Numbers::Alike)), T::write, None;
    ByDebug for [&&&] Debug: Some(type_name::<T>().into()), |it, report| report.text(tag::PRINTED, &format!("{it:?}")), None;
    ByDisplay for [&&] Display: Some(type_name::<T>().into()), |it, report| report.text(tag::PRINTED, &it.to_string()), None;
    ByEquality for [&] PartialEq: Some(type_name::<T>().into()), |_, _| (), Some(T::eq);
    ByNothing for [] Sized: None, |_, _| (), None;
}

pub trait ByClone<T> {
    fn cloner(&self) -> Option<fn(&T) -> T>;
}

impl<T: Clone> ByClone<T> for &Probe<T> {
    fn cloner(&self) -> Option<fn(&T) -> T> {
        Some(T::clone)
    }
}

pub trait WithoutClone<T> {
    fn cloner(&self) -> Option<fn(&T) -> T> {
        None
    }
}

impl<T> WithoutClone<T> for Probe<T> {}
