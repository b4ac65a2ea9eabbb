use itertools::Itertools;

/// Maps values to pixels.
#[derive(Clone, Copy)]
pub struct Scale {
    low: f64,
    high: f64,
    start: f64,
    end: f64,
    logarithmic: bool,
}

impl Scale {
    pub fn linear((low, high): (f64, f64), (start, end): (f64, f64)) -> Self {
        let high = if high > low { high } else { low + 1.0 };
        Self { low, high, start, end, logarithmic: false }
    }

    /// Covers positive `values`, with `margin` as a factor to spare at each end.
    pub fn logarithmic(
        values: impl IntoIterator<Item = f64>,
        margin: f64,
        (start, end): (f64, f64),
    ) -> Self {
        let (low, high) =
            extent(values.into_iter().filter(|value| value.is_normal() && *value > 0.0))
                .unwrap_or((1.0, 1.0));
        Self { low: low / margin, high: high * margin.max(1.001), start, end, logarithmic: true }
    }

    pub fn at(self, value: f64) -> f64 {
        let warp = |value: f64| if self.logarithmic { value.ln() } else { value };
        let fraction = (warp(value.clamp(self.low, self.high)) - warp(self.low))
            / (warp(self.high) - warp(self.low));
        self.start + fraction * (self.end - self.start)
    }

    /// Round values, about `spacing` pixels apart or more.
    pub fn ticks(self, spacing: f64) -> Vec<f64> {
        let most = ((self.end - self.start).abs() / spacing).max(2.0);
        let inside = |value: &f64| (self.low..=self.high).contains(value);
        let decades = (self.high / self.low).log10();
        if self.logarithmic && decades > 0.7 {
            let within: &[f64] = if 3.0 * decades <= most { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let powers = (self.low.log10().floor() as i32..=self.high.log10() as i32)
                .step_by((decades / most).ceil() as usize);
            return powers
                .flat_map(|power| within.iter().map(move |factor| factor * 10_f64.powi(power)))
                .filter(inside)
                .collect();
        }
        let rough = (self.high - self.low) / most;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * power);
        (0..=most as u32 + 1)
            .map(|count| ((self.low / step).ceil() + f64::from(count)) * step)
            .filter(inside)
            .collect()
    }
}

pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    values.into_iter().minmax().into_option()
}

/// A round number without the zeros after its point.
pub fn tidy(text: &str) -> String {
    let unit = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    match &text[..text.len() - unit.len()] {
        number if number.contains('.') => {
            number.trim_end_matches('0').trim_end_matches('.').to_owned() + unit
        }
        _ => text.to_owned(),
    }
}

pub fn time_tick(nanoseconds: f64) -> String {
    if nanoseconds == 0.0 {
        "0".to_owned()
    } else {
        tidy(&crate::units::time(lanebench_model::Time::nanos(nanoseconds)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_inside() {
        assert_eq!(
            Scale::linear((0.0, 930.0), (0.0, 500.0)).ticks(100.0),
            [0.0, 200.0, 400.0, 600.0, 800.0]
        );
        assert_eq!(
            Scale::logarithmic([0.9, 30.0], 1.0, (0.0, 500.0)).ticks(50.0),
            [1.0, 2.0, 5.0, 10.0, 20.0]
        );
        assert_eq!(
            Scale::logarithmic([1.0, 2e6], 1.0, (0.0, 200.0)).ticks(50.0),
            [1.0, 1e2, 1e4, 1e6]
        );
    }

    #[test]
    fn a_scale_of_one_value_or_none_still_gives_positions() {
        for scale in [
            Scale::logarithmic([], 1.0, (0.0, 9.0)),
            Scale::logarithmic([5.0], 1.0, (0.0, 9.0)),
            Scale::linear((0.0, 0.0), (0.0, 9.0)),
        ] {
            assert!((0.0..=9.0).contains(&scale.at(5.0)));
        }
    }
}
