//! Numbers as people read them.

use lanebench_model::Time;

/// For programs: nine significant digits, without trailing zeros, or nothing.
pub fn number(value: f64) -> String {
    let rounded = format!("{value:.8e}").parse::<f64>().ok().filter(|value| value.is_finite());
    rounded.map(|value| value.to_string()).unwrap_or_default()
}

/// To `digits` significant digits, but never cutting into the whole part.
pub fn significant(value: f64, digits: i32) -> String {
    let magnitude = if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 };
    format!("{value:.*}", (digits - 1 - magnitude).clamp(0, 9) as usize)
}

/// A unit of time that suits a set of times, so that a column can share one.
#[derive(Clone, Copy)]
pub struct TimeUnit {
    name: &'static str,
    length: Time,
}

impl TimeUnit {
    pub fn suiting(time: Time) -> Self {
        let units =
            [("s", Time::seconds(1.0)), ("ms", Time::millis(1.0)), ("µs", Time::micros(1.0))];
        let found = units.into_iter().find(|&(_, length)| time >= length);
        let (name, length) = found.unwrap_or(("ns", Time::nanos(1.0)));
        Self { name, length }
    }

    pub fn format(self, time: Time, decimals: usize) -> String {
        format!("{:.decimals$} {}", time / self.length, self.name)
    }

    /// The decimals that show `time` to four digits.
    pub fn decimals(self, time: Time) -> usize {
        3 - ((time / self.length).max(1.0).log10() as usize).min(3)
    }
}

pub fn time(time: Time) -> String {
    let unit = TimeUnit::suiting(time);
    format!("{} {}", significant(time / unit.length, 3), unit.name)
}

pub fn throughput(bytes: u64, time: Time) -> String {
    format!("{} GB/s", significant(bytes as f64 / time.as_nanos(), 3))
}

pub fn ratio(ratio: f64) -> String {
    significant(ratio, if (1.0..2.0).contains(&ratio) { 4 } else { 3 })
}

pub fn interval((low, high): (f64, f64)) -> String {
    format!("{}–{}", ratio(low), ratio(high))
}

/// Such as "9.3×".
pub fn factor(factor: f64) -> String {
    format!("{}×", significant(factor, if factor < 1.5 { 3 } else { 2 }))
}

/// A ratio of times as a difference in speed, such as "9.3× faster" or "4% slower".
pub fn difference(ratio: f64) -> String {
    let (size, direction) = if ratio < 1.0 { (1.0 / ratio, "faster") } else { (ratio, "slower") };
    match size {
        1.5.. => format!("{} {direction}", factor(size)),
        _ => format!("{}% {direction}", significant(100.0 * (size - 1.0), 2)),
    }
}

/// Such as "a, b and c".
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Such as "a, b and 3 more".
pub fn first_few(mut items: impl Iterator<Item = String>, most: usize) -> String {
    let first: Vec<_> = items.by_ref().take(most).collect();
    let rest_count = items.count();
    list(first.into_iter().chain((rest_count > 0).then(|| format!("{rest_count} more"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_take_the_unit_that_suits_them() {
        assert_eq!(
            [0.25, 12.345, 1234.0, 2.5e7, 4e12].map(Time::nanos).map(time),
            ["0.250 ns", "12.3 ns", "1.23 µs", "25.0 ms", "4000 s"]
        );
    }

    #[test]
    fn small_differences_are_percentages_and_large_ones_factors() {
        assert_eq!(
            [1.01, 0.8, 0.1075, 24.0].map(difference),
            ["1.0% slower", "25% faster", "9.3× faster", "24× slower"]
        );
    }
}
