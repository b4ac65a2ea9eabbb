use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// A duration. A call can take a fraction of a nanosecond, which a `Duration` cannot hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Time(f64);

impl Time {
    pub const ZERO: Self = Self(0.0);

    pub const fn nanos(nanoseconds: f64) -> Self {
        Self(nanoseconds)
    }

    pub const fn micros(microseconds: f64) -> Self {
        Self(microseconds * 1e3)
    }

    pub const fn millis(milliseconds: f64) -> Self {
        Self(milliseconds * 1e6)
    }

    pub const fn seconds(seconds: f64) -> Self {
        Self(seconds * 1e9)
    }

    pub const fn as_nanos(self) -> f64 {
        self.0
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.total_cmp(&other.0)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident($right:ty) -> $output:ty = |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl $trait<$right> for Time {
            type Output = $output;
            fn $method(self, $b: $right) -> $output {
                let $a = self.0;
                $body
            }
        }
    )*};
}

operators! {
    Add::add(Time) -> Time = |a, b| Time(a + b.0);
    Sub::sub(Time) -> Time = |a, b| Time(a - b.0);
    Mul::mul(f64) -> Time = |a, b| Time(a * b);
    Div::div(f64) -> Time = |a, b| Time(a / b);
    Div::div(Time) -> f64 = |a, b| a / b.0;
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}
