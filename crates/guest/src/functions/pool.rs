//! The arguments for all the calls of a batch. Variants with the same parameters share one.

use super::{
    super::{data::DataPlan, interface::Offsets},
    allocations::counted,
    generator::{Generator, OwnInput},
    held::{Held, Used},
    output::Report,
};
use std::{
    any::Any,
    mem::{needs_drop, size_of},
};

/// Copies of this many bytes stay within a second-level cache. A browser's clock needs longer
/// stretches between resets.
const FRESH_BYTES: usize = if cfg!(target_family = "wasm") { 1 << 19 } else { 1 << 17 };
/// Miri interprets each copy, and four of them cover the same code.
const MAX_COPIES: usize = if cfg!(miri) { 4 } else { 1024 };

pub struct Setting {
    pub size: usize,
    pub plan: DataPlan,
    pub offsets: Offsets,
    pub own: &'static [OwnInput],
}

pub struct Pool<S, U> {
    pub versions: Vec<(S, U)>,
    pub copies: Vec<U>,
    /// Each call needs a copy that no other has used.
    pub uses_up: bool,
    pub version: usize,
    pub copy: usize,
    /// Of one version.
    pub bytes: usize,
    pub scalars: Vec<String>,
}

pub trait AnyPool {
    fn as_any(&mut self) -> &mut dyn Any;
    fn move_to(&mut self, offsets: Offsets);
}

impl<S: Held, U: Used> Pool<S, U> {
    pub fn new(setting: &Setting, make: fn(&mut Generator) -> (S, U), lends: bool) -> Self {
        let (mut versions, mut bytes, mut scalars) = (Vec::new(), 0, Vec::new());
        for version in 0..setting.plan.versions as usize {
            let mut generator = Generator::new(setting.size, setting.plan, version, setting.own);
            versions.push(make(&mut generator));
            (bytes, scalars) = (generator.bytes, generator.scalars);
        }
        let original = &versions[0].1;
        let uses_up = original.is_taken() || (lends && !setting.plan.keeps_destination);
        let (first, [_, allocated]) = counted(|| original.copy(0));
        let each = match (bytes, allocated) {
            // The user's own allocator counts nothing.
            (0, 0) if needs_drop::<U>() => 8 * setting.size,
            (0, _) => allocated,
            _ => bytes,
        };
        let count = if uses_up { FRESH_BYTES / (each + size_of::<U>()).max(1) } else { 1 };
        let mut copies = vec![first];
        copies.extend((1..count.min(MAX_COPIES)).map(|index| original.copy(index)));
        let mut pool = Self { versions, copies, uses_up, version: 0, copy: 0, bytes, scalars };
        if pool.versions.len() > 1 {
            // Moving them all for each round would take long, so each has one offset for good.
            (0..)
                .step_by(20)
                .zip(&mut pool.versions)
                .for_each(|(at, it)| it.0.move_to((at % 64) as u8));
        }
        pool.move_to(setting.offsets);
        pool
    }

    /// Returns how many calls it is good for, or 0 for any number.
    pub fn restore(&mut self) -> usize {
        let originals = self.versions.iter().cycle().skip(self.version);
        self.copies
            .iter_mut()
            .zip(originals)
            .for_each(|(copy, (_, original))| copy.restore(original));
        self.copy = 0;
        if self.uses_up { self.copies.len() } else { 0 }
    }

    pub fn cancelling_magnitude(&self) -> f64 {
        let mut report = Report::default();
        self.versions[0].write_input(&mut report);
        report.cancelling_magnitude()
    }
}

impl<S: Held, U: Used> AnyPool for Pool<S, U> {
    fn as_any(&mut self) -> &mut dyn Any {
        self
    }

    fn move_to(&mut self, offsets: Offsets) {
        if let [(shared, _)] = &mut self.versions[..] {
            shared.move_to(offsets.input);
        }
        self.copies.iter_mut().for_each(|copy| copy.move_to(offsets.output));
    }
}
