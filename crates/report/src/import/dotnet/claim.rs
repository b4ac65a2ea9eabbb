//! The Ratio and Baseline cells of a row.

use super::times::split;

/// Ratios have two decimals.
pub const ROUNDING: f64 = 0.005;

/// What a row says of its baseline.
#[derive(Default)]
pub struct Claim {
    pub ratio: Option<f64>,
    /// Where it says so in a word.
    pub is_baseline: Option<bool>,
    /// The blank rows above it.
    pub block: usize,
    pub alloc_ratio: Option<f64>,
    /// The row's standard deviation over its mean.
    pub variation: Option<f64>,
}

impl Claim {
    /// From the cells of the Ratio and Baseline columns.
    pub fn new(ratio: &str, baseline: &str) -> Self {
        let is_baseline = match &*baseline.to_ascii_lowercase() {
            "yes" | "true" => Some(true),
            "no" | "false" => Some(false),
            _ => ratio.eq_ignore_ascii_case("baseline").then_some(true),
        };
        Self { ratio: parse_ratio(ratio), is_baseline, ..Self::default() }
    }

    pub fn may_be_baseline(&self) -> bool {
        self.is_baseline.unwrap_or_else(|| {
            let max_excess = match (self.alloc_ratio, self.variation) {
                (Some(1.0), Some(variation)) => variation.max(3.0 * variation.powi(2)),
                (Some(1.0), None) => 0.1,
                (Some(_), _) => return false,
                (None, variation) => 2.0 * variation.unwrap_or(0.0).powi(2),
            };
            self.ratio.is_some_and(|ratio| (1.0..=1.0 + max_excess + ROUNDING).contains(&ratio))
        })
    }

    /// How far the stated ratio is from what this row would state as the baseline. Ratio is the mean
    /// of all quotients of two rows' iterations, so a noisy baseline states about 1 + `variation`².
    pub fn get_baseline_misfit(&self) -> f64 {
        match (self.ratio, self.is_baseline) {
            (Some(ratio), None) if ratio != 1.0 => {
                let expected = 1.0 + self.variation.unwrap_or(0.0).powi(2);
                ((ratio - expected).abs() - ROUNDING).max(0.0)
            }
            _ => 0.0,
        }
    }
}

/// In any of BenchmarkDotNet's styles: `0.75`, `-25%` or `1.33x faster`.
pub fn parse_ratio(cell: &str) -> Option<f64> {
    let cell = cell.to_ascii_lowercase();
    if cell == "baseline" {
        return Some(1.0);
    }
    let (number, style) = split(cell.trim_start_matches(['+', '-']));
    // Only a percentage has no decimals, so elsewhere the last mark is the decimal one.
    let (whole, decimals) =
        number.rsplit_once(['.', ',']).filter(|_| style != "%").unwrap_or((&number, ""));
    let value: f64 = format!("{}.{decimals}", whole.replace(['.', ','], "")).parse().ok()?;
    match style {
        "%" if cell.starts_with('-') => Some(1.0 - value / 100.0),
        "%" => Some(1.0 + value / 100.0),
        "x faster" | "x less" => Some(1.0 / value),
        "x slower" | "x more" | "" => Some(value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_read_in_any_style_and_culture() {
        for cell in ["0.25", "0,25", "0.250", "-75%", "4.00x faster"] {
            assert_eq!(parse_ratio(cell), Some(0.25), "{cell}");
        }
        for cell in ["1,201.00", "1.201,00", "+120,000%", "1,201.00x slower"] {
            assert_eq!(parse_ratio(cell), Some(1201.0), "{cell}");
        }
        assert_eq!(["?", "", "NA", "-"].map(parse_ratio), [None; 4]);
    }
}
