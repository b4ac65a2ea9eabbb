//! A lesson's sentences, made from the reader's own figures.

use super::{
    group::{Analysis, Row},
    relative::Relative,
    verdict::Verdict,
};
use crate::units;
use lanebench_model::{Case, Size};
use lanebench_site::catalogue::{Finding, Prediction, Step};

/// Under this, a gain is not one that a class would notice.
const NO_GAIN: f64 = 1.2;

pub struct Found<'a, 'b> {
    /// The slow side and the fast side: each an analysis and its row.
    pub sides: [(&'b Analysis<'a>, usize); 2],
    pub slow: &'a Case,
    pub fast: &'a Case,
    /// The slow side's time over the fast side's.
    pub speed_up: Relative,
    /// Where that lies, if the two were told apart or found to be close.
    pub interval: Option<(f64, f64)>,
    /// It is at the finding's own size, and not at the nearest that was run.
    pub is_as_asked: bool,
    /// Such as "The new loop was 4.0× faster than the old loop".
    pub result: String,
    /// The same, with the size and the cases.
    pub comparison: String,
    /// The same, and what it means.
    pub sentence: String,
}

/// The case of `variant` to set against the row `fast`. That is its baseline if it can be, so that
/// a sentence agrees with its bar. Otherwise it is on the same target, so only the variant differs.
pub fn counterpart(analysis: &Analysis, fast: usize, variant: &str) -> Option<usize> {
    let target = analysis.rows[fast].case.target;
    (analysis.rows[fast]
        .anchor
        .map(|it| it.0)
        .filter(|&row| analysis.rows[row].case.variant == variant))
    .or_else(|| analysis.fastest(|case| case.variant == variant && case.target == target))
    .or_else(|| analysis.fastest(|case| case.variant == variant))
}

/// What one runtime's analyses of an experiment say, if they have both sides with a time.
pub fn find<'a, 'b>(finding: &Finding, analyses: &'b [Analysis<'a>]) -> Option<Found<'a, 'b>> {
    let usable =
        analyses.iter().filter(|it| !it.runtime.baseline_tier && it.fastest(|_| true).is_some());
    let by_size = |analysis: &&Analysis| analysis.group.size_in_elements();
    let at = |size: Size| usable.clone().find(|it| it.group.size == size);
    let is_as_asked = finding.size.iter().chain(&finding.fast_size).all(|&it| at(it).is_some());
    let large = finding.size.and_then(at).or(usable.clone().max_by_key(by_size))?;
    let across_sizes = finding.fast_size.is_some();
    let small = match finding.fast_size {
        Some(size) => at(size)
            .or(usable.clone().min_by_key(by_size))
            .filter(|it| by_size(it) < by_size(&large))?,
        None => large,
    };

    let fast = small.fastest(|case| match finding.fast.0.as_str() {
        "" => small.is_ranked(case),
        variant => case.variant == variant,
    })?;
    let target = small.rows[fast].case.target;
    let slow = match finding.slow.0.as_str() {
        "" => {
            let all = large.timed().filter(|it| large.is_ranked(it.1) && it.1.target == target);
            all.max_by(|a, b| a.2.total_cmp(&b.2))?.0
        }
        variant if across_sizes => large.fastest(|case| case.variant == variant)?,
        variant => counterpart(large, fast, variant)?,
    };
    let speed_up = match across_sizes {
        true => Relative::unpaired(
            large.rows[slow].timing.as_ref()?,
            small.rows[fast].timing.as_ref()?,
        )?,
        false => large.ratio(slow, fast)?,
    };

    // Two sizes have no ratio with an interval, so the ends of their times' intervals serve.
    let ends = |analysis: &Analysis, row: usize| analysis.rows[row].timing.as_ref()?.bounds;
    let apart = ends(large, slow)
        .zip(ends(small, fast))
        .map(|(slow, fast)| (slow.0 / fast.1, slow.1 / fast.0));
    // With no verdict, an interval may still be narrow enough to say that the two are close.
    let spread = speed_up.bounds.map(|(low, high)| high.max(1.0 / low)).filter(|&it| it < NO_GAIN);
    let interval = speed_up
        .bounds
        .or(apart)
        .filter(|_| speed_up.verdict != Verdict::Unsure || spread.is_some());
    let sides = [(large, slow), (small, fast)];
    let (slow, fast, size) = (large.rows[slow].case, small.rows[fast].case, &large.group.size);
    let (slow_name, fast_name) = (&finding.slow.1, &finding.fast.1);
    let comparison = match speed_up.verdict {
        Verdict::Same | Verdict::Baseline => {
            format!("{fast_name} and {slow_name} took the same time")
        }
        Verdict::Unsure => match spread {
            Some(spread) => format!(
                "{fast_name} was within {}% of {slow_name}",
                ((spread - 1.0) * 100.0).ceil()
            ),
            None => format!("{fast_name} could not be told apart from {slow_name}"),
        },
        Verdict::Withheld | Verdict::Uncompared => {
            let [slow, fast] = [slow_name, fast_name].map(|name| name.trim_end_matches(','));
            format!("{slow} took {} the time of {fast}", units::factor(speed_up.ratio))
        }
        _ => {
            format!("{fast_name} was {} than {slow_name}", units::difference(1.0 / speed_up.ratio))
        }
    };
    let place = match (across_sizes, speed_up.paired) {
        (true, _) => format!(", at sizes {} and {size}", small.group.size),
        (_, true) => format!(" at size {size} (`{fast}` against `{slow}`)"),
        (_, false) => format!(" at size {size} (`{slow}` against `{fast}`, not paired)"),
    };
    let (first, rest) = comparison.split_at_checked(1).unwrap_or(("", &comparison));
    let result = format!("{}{rest}", first.to_ascii_uppercase());
    let comparison = format!("{result}{place}.");
    let sentence = format!("{comparison} {}", meaning(finding, speed_up));
    Some(Found { slow, fast, speed_up, interval, sides, is_as_asked, result, comparison, sentence })
}

impl<'a, 'b> Found<'a, 'b> {
    /// The fast side's, which also stands for the set and the runtime.
    pub fn analysis(&self) -> &'b Analysis<'a> {
        self.sides[1].0
    }

    /// For a chart of the two cases alone, with the slow side as its baseline.
    pub fn sections(&self) -> Vec<Analysis<'a>> {
        let [(large, slow), (small, fast)] = self.sides;
        let row = |analysis: &Analysis<'a>, row: usize, relative| {
            let Row { case, ref timing, .. } = analysis.rows[row];
            let baseline = Some((large.runtime, self.slow));
            let (timing, relative) = (timing.clone(), Some(relative));
            Row { case, variant_failure: None, timing, relative, baseline, anchor: None }
        };
        let rows =
            [row(large, slow, Relative::BASELINE), row(small, fast, self.speed_up.inverse())];
        if std::ptr::eq(large, small) {
            return vec![Analysis { title: large.title.clone(), rows: rows.into(), ..*large }];
        }
        let section = |(row, own): (Row<'a>, &Analysis<'a>)| {
            let title = format!("Size {}. {}", own.group.size, own.title).into();
            Analysis { title, rows: vec![row], ..*own }
        };
        rows.into_iter().zip([large, small]).map(section).collect()
    }
}

/// Each step's time over that of the one before, on the target where the last is fastest.
pub fn gains(steps: &[Step], analysis: &Analysis) -> Vec<Option<Relative>> {
    let last = steps.last().and_then(|step| analysis.fastest(|case| case.variant == step.variant));
    let row = |step: &Step| {
        let target = analysis.rows[last?].case.target;
        let alike = analysis.fastest(|case| case.variant == step.variant && case.target == target);
        alike.or_else(|| counterpart(analysis, last?, &step.variant))
    };
    steps.windows(2).map(|pair| analysis.ratio(row(&pair[1])?, row(&pair[0])?)).collect()
}

fn meaning(finding: &Finding, Relative { ratio, bounds, paired, .. }: Relative) -> &str {
    // Paired rounds lack an interval only when there were too few.
    let (low, high) = bounds.unwrap_or(if paired { (0.0, f64::INFINITY) } else { (ratio, ratio) });
    let (line, wants_gain) = (finding.expect.max(NO_GAIN), finding.expect >= NO_GAIN);
    // A gain that is certain is not put in doubt by an interval that spans the expected size.
    let is_sure = low >= line || high < line || (wants_gain && low >= NO_GAIN);
    match is_sure.then_some((ratio >= line) == wants_gain) {
        Some(true) => &finding.means,
        Some(false) if !wants_gain => "That is more of a gain than most machines show.",
        Some(false) if low > 1.0 => "The effect is there, but weak on this machine.",
        Some(false) => "On this machine there is no such gain.",
        None => "The times were too few or too uneven to be sure of the effect.",
    }
}

/// The prediction that holds the whole interval of a speed-up.
pub fn right_prediction(predictions: &[Prediction], (low, high): (f64, f64)) -> Option<usize> {
    let holding =
        |ratio| predictions.iter().position(|it| it.below.is_none_or(|below| ratio < below));
    holding(low).filter(|&it| Some(it) == holding(high))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::View;
    use lanebench_model::{Group, Machine, Outcome, Run, Runtime, Summary, Time};

    fn sentence(expect: f64, [low, ratio, high]: [f64; 3]) -> String {
        let case = |variant: &str, time: f64, ratio| {
            let (median, ratio_against) = (Some(Time::nanos(time)), Some(0));
            let summary =
                Summary { median, ratio: Some(ratio), ratio_against, ..Summary::default() };
            Case::new(variant, Outcome::Summary(summary))
        };
        let cases = vec![case("a", 100.0, [1.0; 3]), case("b", 100.0 * ratio, [low, ratio, high])];
        let mut runs = [Run::new(Machine::default())];
        let groups = vec![Group { cases, ..Group::new("e", Size::Count(9)) }];
        runs[0].runtimes.push(Runtime { groups, ..Runtime::default() });
        let (slow, fast) =
            (("a".into(), "the old loop".into()), ("b".into(), "the new loop".into()));
        let finding =
            Finding { slow, fast, size: None, fast_size: None, expect, means: "Good.".into() };
        find(&finding, &View::of(&runs, None).analyses).unwrap().sentence
    }

    #[test]
    fn the_sentence_follows_the_figures_and_not_the_lesson() {
        assert_eq!(
            sentence(2.0, [0.24, 0.25, 0.26]),
            "The new loop was 4.0× faster than the old loop at size 9 (`b` against `a`). Good."
        );
        let slower = sentence(2.0, [1.9, 2.0, 2.1]);
        assert!(slower.contains("2.0× slower") && slower.ends_with("there is no such gain."));
        assert!(sentence(2.0, [0.99, 1.0, 1.01]).contains("took the same time"));
        assert!(sentence(1.0, [0.96, 1.0, 1.03]).contains("within 5% of the old loop"));
        assert!(sentence(2.0, [0.7, 0.7, 0.7]).ends_with("but weak on this machine."));
        assert!(sentence(2.05, [0.475, 0.48, 0.498]).ends_with("Good."));
        assert!(sentence(2.0, [0.3, 0.5, 1.2]).contains("could not be told apart"));
    }

    #[test]
    fn an_interval_across_two_answers_bears_out_neither() {
        let answers = [Some(2.0), None].map(|below| Prediction { text: String::new(), below });
        let intervals = [(1.0, 1.9), (1.9, 2.1), (2.0, 9.0)];
        assert_eq!(intervals.map(|it| right_prediction(&answers, it)), [Some(0), None, Some(1)]);
    }

    #[test]
    fn a_lesson_about_no_gain_is_borne_out_by_a_loss() {
        assert!(sentence(1.0, [1.2, 1.3, 1.4]).ends_with("Good."));
        assert!(sentence(1.0, [0.5, 0.5, 0.5]).ends_with("than most machines show."));
    }
}
