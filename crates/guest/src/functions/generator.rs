//! Makes arguments. Each sequence has a stream of its own, and the first has the built-in one.

use super::{
    super::{
        data::{DataPlan, InputDistribution},
        stream,
    },
    output::Output,
};
use std::{any::type_name, convert::TryInto as _, mem::size_of};

/// About as often as English has them.
const LETTERS: &[u8] = b"           eeeeeeetttttaaaaooooiiiinnnnsssshhhrrrddllcumwfgypbvk,.\nTA";
const SCALARS: [u8; 6] = [3, 5, 7, 2, 11, 13];

/// A file of the user's, for the next sequence of its type.
pub struct OwnInput {
    pub element: &'static str,
    pub may_be_changed: bool,
    pub bytes: &'static [u8],
}

pub struct Generator {
    pub size: usize,
    pub(super) version: usize,
    /// The sequences so far, and their bytes.
    pub(super) sequences: usize,
    pub(super) bytes: usize,
    /// Those of the parameter that is being made, as text.
    pub(super) scalars: Vec<String>,
    plan: DataPlan,
    own: &'static [OwnInput],
    state: u32,
    /// What is left of the last word, and how many bytes that is.
    spare: (u32, u8),
    /// The element that is being made, and how many there will be.
    place: (usize, usize),
    scalar_count: usize,
}

impl Generator {
    pub(super) fn new(
        size: usize,
        plan: DataPlan,
        version: usize,
        own: &'static [OwnInput],
    ) -> Self {
        let (sequences, bytes, scalars, state, spare, place, scalar_count) = Default::default();
        Self {
            size,
            version,
            sequences,
            bytes,
            scalars,
            plan,
            own,
            state,
            spare,
            place,
            scalar_count,
        }
    }

    fn word(&mut self) -> u32 {
        self.state = stream::next(self.state);
        self.state
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.word() >> 8) as usize % limit
    }

    #[inline]
    fn byte(&mut self) -> u8 {
        let (word, left) = if self.spare.1 == 0 { (self.word(), 4) } else { self.spare };
        self.spare = (word >> 8, left - 1);
        word as u8
    }

    /// Rises from 0 to 1 along the sequence, in uneven steps.
    fn progress(&mut self) -> f64 {
        (self.place.0 as f64 + self.below(1024) as f64 / 1024.0) / self.place.1 as f64
    }

    fn is_at_peak(&self) -> bool {
        let (index, length) = self.place;
        (self.plan.data == InputDistribution::PeakFirst && index == 0)
            || (self.plan.data == InputDistribution::PeakLast && index + 1 == length)
    }

    #[inline]
    fn integer(&mut self, width: usize, is_signed: bool) -> u128 {
        match self.plan.data {
            InputDistribution::Text => LETTERS[self.below(LETTERS.len())].into(),
            _ if self.is_at_peak() => u128::MAX >> (128 - 8 * width + usize::from(is_signed)),
            InputDistribution::Negative if is_signed => !(self.below(100) as u128),
            InputDistribution::Small
            | InputDistribution::PeakFirst
            | InputDistribution::PeakLast => {
                (self.word() >> 8) as u128 % self.size.clamp(1, 16) as u128
            }
            InputDistribution::Zeros => 0,
            InputDistribution::Sorted => {
                let top = u128::from((self.progress() * 2_f64.powi(64)) as u64) << 64;
                (top ^ u128::from(is_signed) << 127) >> (128 - 8 * width)
            }
            _ => (0..width).fold(0, |all, at| all | u128::from(self.byte()) << (8 * at)),
        }
    }

    #[inline]
    fn float(&mut self) -> f32 {
        let fraction = ((self.word() >> 8) + 1) as f32 / (1 << 24) as f32;
        match self.plan.data {
            _ if self.is_at_peak() => 1000.0,
            InputDistribution::Negative => -fraction,
            InputDistribution::Small
            | InputDistribution::PeakFirst
            | InputDistribution::PeakLast => (fraction * 15.99).floor(),
            InputDistribution::Zeros => 0.0,
            InputDistribution::Sorted => self.progress() as f32,
            InputDistribution::Signed => 2.0 * fraction - 1.0,
            _ => fraction,
        }
    }

    fn letter(&mut self) -> char {
        let data = self.plan.data;
        match data {
            _ if self.is_at_peak() => 'Z',
            InputDistribution::Small
            | InputDistribution::PeakFirst
            | InputDistribution::PeakLast => (b'0' + self.below(10) as u8).into(),
            InputDistribution::Zeros => '0',
            InputDistribution::Sorted => (b'a' + (self.progress() * 26.0) as u8).into(),
            _ if data != InputDistribution::Text && self.below(64) == 0 => 'é',
            _ => LETTERS[self.below(LETTERS.len())].into(),
        }
    }

    fn own_input(&mut self, element: &str, is_changed: bool) -> Option<&'static [u8]> {
        let own = self
            .own
            .first()
            .filter(|it| it.element == element && (it.may_be_changed || !is_changed))?;
        self.own = &self.own[1..];
        (!(is_changed && self.plan.is_scrambled)).then_some(own.bytes)
    }

    pub(super) fn sequence<'a, T: Element>(
        &'a mut self,
        length: usize,
        is_changed: bool,
    ) -> impl Iterator<Item = T> + 'a {
        let (plan, ordinal) = (self.plan, self.sequences as u32);
        let is_alike =
            matches!(plan.data, InputDistribution::Equal | InputDistribution::NearlyEqual);
        let version = if plan.is_repeated { 0 } else { self.version as u32 };
        let seed = (if is_alike { 0 } else { ordinal }) << 20
            ^ version << 1
            ^ u32::from(is_changed && plan.is_scrambled);
        self.state = (stream::SEED ^ seed.wrapping_mul(0x9e37_79b9)).max(1);
        self.spare = (0, 0);
        self.sequences += 1;
        self.bytes += length * size_of::<T>();
        let own =
            if length == self.size { self.own_input(type_name::<T>(), is_changed) } else { None };
        (0..length).map(move |index| {
            self.place = (index, length);
            if plan.data == InputDistribution::NearlyEqual && ordinal > 0 && index + 1 == length {
                self.state = (self.state ^ 0x5555_5555).max(1);
                self.spare = (0, 0);
            }
            let bytes =
                own.and_then(|own| own.get(index * size_of::<T>()..(index + 1) * size_of::<T>()));
            bytes.and_then(T::from_bytes).unwrap_or_else(|| T::generate(self))
        })
    }

    /// Of `size` bytes, or as near as a whole letter allows.
    pub(super) fn text(&mut self, is_changed: bool) -> String {
        let size = self.size;
        let mut text: String = match self.own_input("str", is_changed) {
            Some(own) => String::from_utf8_lossy(own).into_owned(),
            None => {
                let text = self.sequence::<char>(size, is_changed).collect();
                self.bytes -= size * size_of::<char>();
                text
            }
        };
        // Letters of two bytes make it too long, and what sets it apart is at its end.
        let last = text
            .chars()
            .next_back()
            .filter(|last| last.is_ascii() && self.plan.data == InputDistribution::NearlyEqual);
        text.truncate(
            (0..=size.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0),
        );
        if let Some(last) = last.filter(|_| text.ends_with(|it: char| it.is_ascii())) {
            text.pop();
            text.push(last);
        }
        self.bytes += text.len();
        text
    }

    pub(super) fn scalar<T: ToString>(&mut self, is_changed: bool, from: fn(u8) -> T) -> T {
        let value = from(
            SCALARS[self.scalar_count % SCALARS.len()]
                + u8::from(is_changed && self.plan.is_scrambled),
        );
        self.scalar_count += 1;
        self.scalars.push(value.to_string());
        value
    }
}

/// What a slice, an array or a `Vec` can be filled with.
pub trait Element: Output + Clone + 'static {
    fn generate(generator: &mut Generator) -> Self;

    /// How many of it make a sequence of this size.
    fn length(size: usize) -> usize {
        size
    }

    fn from_bytes(_: &[u8]) -> Option<Self> {
        None
    }
}

macro_rules! numbers {
    ($($type:ident)*: |$generator:ident| $generate:expr) => {$(
        impl Element for $type {
            #[inline]
            fn generate($generator: &mut Generator) -> Self {
                $generate as Self
            }

            fn from_bytes(bytes: &[u8]) -> Option<Self> {
                bytes.try_into().ok().map(Self::from_le_bytes)
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize: |it| it.integer(size_of::<Self>(), Self::MIN != 0));
numbers!(f32 f64: |it| it.float());

/// Rows make a square.
impl<T: Element> Element for Vec<T> {
    fn generate(generator: &mut Generator) -> Self {
        let length = Self::length(generator.size);
        generator.bytes += length * size_of::<T>();
        (0..length).map(|_| T::generate(generator)).collect()
    }

    fn length(size: usize) -> usize {
        (T::length(size) as f64).sqrt().ceil() as usize
    }
}

macro_rules! elements {
    ($([$($generics:tt)*] $type:ty: |$generator:ident| $generate:expr;)*) => {$(
        impl<$($generics)*> Element for $type {
            fn generate($generator: &mut Generator) -> Self {
                $generate
            }
        }
    )*};
}

elements! {
    [] bool: |it| it.float() > 0.5;
    [] char: |it| it.letter();
    [] String: |it| (0..=it.below(12)).map(|_| it.letter()).collect();
    [] &'static str: |it| Box::leak(String::generate(it).into_boxed_str());
    [T: Element] Option<T>: |it| bool::generate(it).then(|| T::generate(it));
    [T: Element, const N: usize] [T; N]: |it| [(); N].map(|()| T::generate(it));
}
