use super::{
    failures::VariantFailure, modes::Modes, relative::Relative, timing::Timing, verdict::Verdict,
};
use lanebench_measure::paired::{self, ALPHA, Ratio};
use lanebench_model::{Case, Group, Outcome, Role, Runtime, RuntimeKind, Samples, Time};
use std::rc::Rc;

/// One runtime's results for one experiment and size.
pub struct Analysis<'a> {
    /// Its set's index in the view.
    pub set: usize,
    /// Names the set, the runtime and the CPU.
    pub title: Rc<str>,
    /// Numbers its run's code from 1, if the view has several versions of the experiment's code.
    pub code_version: Option<usize>,
    /// Its run's, which may be empty.
    pub label: &'a str,
    pub runtime: &'a Runtime,
    pub group: &'a Group,
    /// One for each of the group's cases.
    pub rows: Vec<Row<'a>>,
    pub(super) quiet_limit: f64,
}

pub struct Row<'a> {
    pub case: &'a Case,
    /// The first failure of its variant, here or elsewhere. The row then has no timing.
    pub(super) variant_failure: Option<Rc<VariantFailure>>,
    pub timing: Option<Timing>,
    pub relative: Option<Relative>,
    pub baseline: Option<(&'a Runtime, &'a Case)>,
    /// The one row of its group that a link pairs it with, and that ratio. It is the baseline,
    /// unless that ran somewhere else.
    pub anchor: Option<(usize, Relative)>,
}

impl<'a> Analysis<'a> {
    /// Such as `sum, size 1000`.
    pub fn heading(&self) -> String {
        let version = self.code_version.map(|number| match self.label {
            "" => format!(" (version {number})"),
            label => format!(" (version {number}, {label})"),
        });
        let name = self.group.experiment.clone() + &version.unwrap_or_default();
        match self.group.size.as_str() {
            "" => name,
            size => format!("{name}, size {size}"),
        }
    }

    /// A variant, after its experiment where that tells a crate's benchmarks apart.
    pub fn job_of(&self, variant: &str) -> String {
        match &self.group.experiment {
            _ if !self.runtime.uncompared => variant.to_owned(),
            group if group == variant || group.ends_with(&format!("/{variant}")) => group.clone(),
            group => format!("{group}/{variant}"),
        }
    }

    /// The rows that have a time.
    pub fn timed(&self) -> impl Iterator<Item = (usize, &'a Case, Time)> + Clone {
        let rows = self.rows.iter().enumerate();
        rows.filter_map(|(index, row)| Some((index, row.case, row.time()?)))
    }

    /// The fastest of the `wanted` cases that do the job.
    pub fn fastest(&self, wanted: impl Fn(&Case) -> bool) -> Option<usize> {
        let rows = self.timed().filter(|(_, case, _)| case.role != Role::Ceiling && wanted(case));
        rows.min_by(|a, b| a.2.total_cmp(&b.2)).map(|(index, ..)| index)
    }

    /// Whether `case` may win or get advice: its output was compared, or it is the reference itself.
    pub fn is_ranked(&self, case: &Case) -> bool {
        let is_reference =
            || self.timed().take(1).any(|(_, first, _)| first.variant == case.variant);
        case.role != Role::Ceiling && (!case.behaviour.is_uncompared || is_reference())
    }

    pub fn ceiling(&self) -> Option<Time> {
        let ceilings = self.timed().filter(|(_, case, _)| case.role == Role::Ceiling);
        ceilings.map(|(.., time)| time).reduce(Time::min)
    }

    /// The same case in Main's build.
    pub fn twin_of(&self, row: usize) -> Option<usize> {
        self.timed()
            .find(|(_, other, _)| other.is_twin_of(self.rows[row].case))
            .map(|(index, ..)| index)
    }

    /// The first earlier case that compiled to the same instructions.
    pub fn same_code_as(&self, row: usize) -> Option<&'a Case> {
        let code = self.rows[row].case.code.as_ref()?;
        self.group.cases[..row]
            .iter()
            .find(|earlier| earlier.code.as_ref().and_then(|it| it.is_same_as(code)) == Some(true))
    }

    /// Any two rows, from no more than a link carries, so that its reader draws the same conclusions.
    pub fn ratio(&self, row: usize, base: usize) -> Option<Relative> {
        match (self.rows[row].anchor, self.rows[base].anchor) {
            _ if row == base || self.runtime.kind == RuntimeKind::Imported => {
                self.relate(row, base)
            }
            (Some((anchor, relative)), _) if anchor == base => Some(relative),
            (_, Some((anchor, relative))) if anchor == row => Some(relative.inverse()),
            (Some((a, this)), Some((b, that))) if a == b => {
                Some(self.withhold_if_unlike(row, base, this.over(that, self.runtime)))
            }
            _ => Relative::unpaired(
                self.rows[row].timing.as_ref()?,
                self.rows[base].timing.as_ref()?,
            ),
        }
    }

    /// The interval of two rows' paired ratio, with an error probability of `alpha`.
    pub fn get_paired_bounds(&self, row: usize, base: usize, alpha: f64) -> Option<(f64, f64)> {
        let (this, that) = (self.rows[row].get_samples()?, self.rows[base].get_samples()?);
        paired::ratio(&this.blocks, &that.blocks, &self.group.blocks, self.quiet_limit, alpha)
            .confidence_interval
    }

    /// Two rows, from their samples if it has them.
    pub fn relate(&self, row: usize, base: usize) -> Option<Relative> {
        self.as_timed(row, base).map(|relative| self.withhold_if_unlike(row, base, relative))
    }

    /// Work that does not grow with the size is not a faster way to do work that does. Between two
    /// builds of one function, though, a change to that is what a user wants to know of.
    fn withhold_if_unlike(&self, row: usize, base: usize, relative: Relative) -> Relative {
        let [this, that] = [row, base].map(|row| self.rows[row].case);
        let is_unlike = this.behaviour.is_flat != that.behaviour.is_flat && !that.is_twin_of(this);
        if are_outputs_uncompared(this, that) {
            Relative { verdict: Verdict::Uncompared, ..relative }
        } else if is_unlike && relative.paired {
            Relative { verdict: Verdict::Withheld, ..relative }
        } else {
            relative
        }
    }

    fn as_timed(&self, row: usize, base: usize) -> Option<Relative> {
        let (this, that) = (self.rows[row].timing.as_ref()?, self.rows[base].timing.as_ref()?);
        let without_interval =
            Ratio { value: this.time / that.time, confidence_interval: None, when_contended: None };
        let stored = |timing: &Timing, against: usize| {
            (timing.columns.ratio_against == Some(against)).then(|| {
                let [low, value, high] = timing.columns.ratio?;
                let (bounds, when_busy) = (Some((low, high)), timing.columns.ratio_when_contended);
                Some(Relative::paired(
                    Ratio { value, confidence_interval: bounds, when_contended: when_busy },
                    self.runtime,
                ))
            })
        };
        let relative = match (&self.rows[row].case.outcome, &self.rows[base].case.outcome) {
            _ if row == base => return Some(Relative::BASELINE),
            _ if self.runtime.kind == RuntimeKind::Imported => {
                return Relative::imported(this, that);
            }
            (Outcome::Timed(this), Outcome::Timed(that)) if !self.group.blocks.is_empty() => {
                let blocks = &self.group.blocks;
                let ratio =
                    paired::ratio(&this.blocks, &that.blocks, blocks, self.quiet_limit, ALPHA);
                let when_aligned = when_aligned(this, that).map(|factor| factor * ratio.value);
                ratio
                    .confidence_interval
                    .map(|_| Relative { when_aligned, ..Relative::measured(ratio, self.runtime) })
            }
            // A link has no samples, so it has only the pairs that it was made with.
            _ => match (stored(this, base), stored(that, row)) {
                (Some(relative), _) => relative,
                (_, Some(relative)) => relative.map(Relative::inverse),
                _ => return Relative::unpaired(this, that),
            },
        };
        relative.or(Some(Relative::paired(without_interval, self.runtime)))
    }
}

/// Whether two cases are different variants with no evidence that their outputs agree.
pub fn are_outputs_uncompared(first: &Case, second: &Case) -> bool {
    first.variant != second.variant
        && (first.behaviour.is_uncompared || second.behaviour.is_uncompared)
}

/// How far aligned data moves the ratio, if by more than 10%.
fn when_aligned(case: &Samples, baseline: &Samples) -> Option<f64> {
    let factor = case.offsets.first()? / baseline.offsets.first()?;
    (factor.max(1.0 / factor) > 1.1).then_some(factor)
}

impl<'a> Row<'a> {
    /// Use this and not `case.outcome`, which ignores the variant's failures elsewhere.
    pub fn get_outcome(&self) -> &Outcome {
        match (&self.case.outcome, &self.variant_failure) {
            (own @ (Outcome::Wrong { .. } | Outcome::Failed(_)), _) | (own, None) => own,
            (_, Some(failure)) => &failure.outcome,
        }
    }

    /// The same text for every case of a user's variant that fails anywhere.
    pub fn get_failure_note(&self) -> Option<&str> {
        Some(&self.variant_failure.as_ref()?.note)
    }

    pub fn get_samples(&self) -> Option<&'a Samples> {
        self.case.samples().filter(|_| self.variant_failure.is_none())
    }

    pub fn time(&self) -> Option<Time> {
        Some(self.timing.as_ref()?.time)
    }

    pub fn by_layout(&self) -> Option<(Time, Time)> {
        self.get_samples()?.by_layout
    }

    pub fn modes(&self) -> Option<Modes> {
        Modes::of(self.get_samples()?)
    }
}
