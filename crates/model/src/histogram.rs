use crate::Time;
use serde::{Deserialize, Serialize};

/// Each bin's times are this factor above the last one's.
const GROWTH: f64 = 1.02;

/// The distribution of the time per call over batches: pairs of bin and count, sorted by bin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram(pub Vec<(i16, u32)>);

impl Histogram {
    pub fn bin(time: Time) -> i16 {
        time.as_nanos().log(GROWTH).round() as i16
    }

    /// The time in the middle of a bin.
    pub fn time(bin: i16) -> Time {
        Time::nanos(GROWTH.powi(bin.into()))
    }

    pub fn add(&mut self, bin: i16, count: u32) {
        match self.0.binary_search_by_key(&bin, |&(bin, _)| bin) {
            Ok(index) => self.0[index].1 += count,
            Err(index) => self.0.insert(index, (bin, count)),
        }
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|&(_, count)| u64::from(count)).sum()
    }

    /// The bin that `fraction` of the batches lie in or below.
    pub fn quantile_bin(&self, fraction: f64) -> Option<i16> {
        let mut remaining = (self.total() as f64 * fraction).max(1.0);
        self.0.iter().find_map(|&(bin, count)| {
            remaining -= f64::from(count);
            (remaining <= 0.0).then_some(bin)
        })
    }
}

impl FromIterator<Time> for Histogram {
    fn from_iter<T: IntoIterator<Item = Time>>(times: T) -> Self {
        let mut histogram = Self::default();
        times.into_iter().for_each(|time| histogram.add(Self::bin(time), 1));
        histogram
    }
}
