use crate::{Analysis, analysis::Timing};
use itertools::Itertools;
use lanebench_model::{Author, Behaviour, Case, Evidence, Group, Hazard, HotLoop, Time};

/// How far measured cycles may lie outside a chain's, as they are an estimate.
const CYCLES_ERROR: f64 = 1.15;

/// A case, with all that is known of it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub group: &'a Group,
    pub case: &'a Case,
    pub timing: Option<&'a Timing>,
    pub hot: Option<&'a HotLoop>,
    /// It is much faster on data that the predictor has learnt, or can foresee.
    pub mispredicts: bool,
}

impl<'a> Subject<'a> {
    pub fn new(group: &'a Group, case: &'a Case, timing: Option<&'a Timing>) -> Self {
        Self {
            group,
            case,
            timing,
            hot: case.code.as_ref().and_then(|code| code.findings.as_ref()),
            mispredicts: case.behaviour.is_learnt,
        }
    }

    pub fn of(analysis: &'a Analysis, row: usize) -> Self {
        let own =
            Self::new(analysis.group, analysis.rows[row].case, analysis.rows[row].timing.as_ref());
        // A built-in experiment may give one loop other data in each variant.
        let text =
            |case: &'a Case| case.code.as_ref().map(|it| &it.hot_loop).filter(|it| !it.is_empty());
        let is_same_but_faster = |(_, other, time): (usize, &'a Case, Time)| {
            text(other).is_some()
                && text(other) == text(own.case)
                && own.timing.is_some_and(|it| it.time > time * 2.0)
        };
        let by_data = analysis.runtime.author == Author::BuiltIn
            && own.has(Hazard::Branch).is_some()
            && analysis.timed().any(is_same_but_faster);
        Self { mispredicts: own.mispredicts || by_data, ..own }
    }

    /// Measured, by each way of counting the steps of a call.
    pub(super) fn cycles_a_step(&self) -> impl Iterator<Item = f64> {
        let cycles = |work: Option<u64>, step: fn(&HotLoop) -> Option<u32>| {
            let share = self.hot?.share.map_or(1.0, |percent| f64::from(percent) / 100.0);
            Some(self.timing?.cycles()? * share * f64::from(step(self.hot?)?) / work? as f64)
        };
        [
            cycles(self.group.elements, |it| it.step_values),
            cycles(self.group.bytes, |it| it.step_bytes),
        ]
        .into_iter()
        .flatten()
    }

    /// A chain counts only if it sets the pace.
    pub(super) fn has(&self, kind: Hazard) -> Option<&'a Evidence> {
        let agrees = |(least, most): (u32, u32)| {
            self.cycles_a_step()
                .any(|it| it * CYCLES_ERROR >= least.into() && it / CYCLES_ERROR <= most.into())
        };
        self.hot?.has(kind).filter(|_| {
            kind != Hazard::Chain || self.hot.and_then(|it| it.chain_cycles).is_some_and(agrees)
        })
    }

    /// Each tag and its detail, which may be empty.
    pub fn tags(&self) -> Vec<(String, String)> {
        let width = self.hot.and_then(|it| it.vector_bits);
        let width = width
            .map(|bits| if bits == 0 { "scalar".to_owned() } else { format!("vector-{bits}") });
        let mut tags: Vec<_> = width.map(|tag| (tag, String::new())).into_iter().collect();
        for (kind, tag) in [
            (Hazard::Chain, "chain"),
            (Hazard::BoundsCheck, "bounds-check"),
            (Hazard::Call, "call"),
            (Hazard::Division, "division"),
            (Hazard::Gather, "gather"),
            (Hazard::Spill, "spill"),
        ] {
            tags.extend(self.has(kind).map(|_| (tag.to_owned(), self.details(kind).join(", "))));
        }
        let flags =
            [(self.mispredicts, "mispredicts"), (self.case.behaviour.is_flat, "early-exit")];
        tags.extend(
            flags.iter().filter(|flag| flag.0).map(|flag| (flag.1.to_owned(), String::new())),
        );
        tags.extend(
            describe_allocations(self.case).map(|detail| ("allocation".to_owned(), detail)),
        );
        tags
    }

    /// The functions of the calls, or else the lines.
    pub(super) fn details(&self, kind: Hazard) -> Vec<&'a str> {
        let all = self.hot.iter().flat_map(|it| &it.evidence).filter(|it| it.kind == kind);
        let get_detail = |evidence: &'a Evidence| match &*evidence.what {
            callee if kind == Hazard::Call && !callee.is_empty() => callee,
            _ => &evidence.source_location,
        };
        all.map(get_detail).filter(|detail| !detail.is_empty()).dedup().collect()
    }

    /// For people.
    pub fn tag_names(&self) -> String {
        self.tags().into_iter().map(|it| it.0).join(", ")
    }

    /// For programs.
    pub fn findings(&self) -> String {
        let whole = |(tag, detail): (String, String)| {
            if detail.is_empty() { tag } else { format!("{tag}:{}", detail.replace(';', ",")) }
        };
        self.tags().into_iter().map(whole).join(";")
    }
}

/// Such as "was vector-256, is now scalar". Nothing if either is not known.
pub fn change_of_tags(old: &str, new: &str) -> Option<String> {
    (old != new && !old.is_empty() && !new.is_empty()).then(|| format!("was {old}, is now {new}"))
}

pub fn describe_allocations(case: &Case) -> Option<String> {
    let Behaviour { allocations, allocated_bytes, .. } = case.behaviour;
    (allocations > 0).then(|| format!("{allocations}, of {allocated_bytes} bytes"))
}

pub fn of_data(bytes: u32) -> String {
    format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" })
}

pub fn counts(hot: &HotLoop) -> Option<String> {
    Some(format!("{} instructions for {} of data", hot.instructions?, of_data(hot.step_bytes?)))
}

/// What the code alone shows, so a chain may or may not set the pace.
pub fn in_words(hot: &HotLoop) -> String {
    let width = hot
        .vector_bits
        .map(|bits| if bits == 0 { "scalar".to_owned() } else { format!("{bits}-bit vectors") });
    let step = counts(hot);
    let one = |Evidence { kind, what, source_location: place }: &Evidence| {
        let text = match kind {
            Hazard::Chain => format!("each {what} waits for the last"),
            Hazard::BoundsCheck => "a bounds check".to_owned(),
            Hazard::Call if what.is_empty() => "a call".to_owned(),
            Hazard::Call => format!("a call of {what}"),
            Hazard::Division => "a division".to_owned(),
            Hazard::Branch => "a branch".to_owned(),
            Hazard::CrossesLine => "it crosses a 64-byte line".to_owned(),
            Hazard::Gather => "a gather".to_owned(),
            Hazard::Widening => "lanes wider than its data".to_owned(),
            Hazard::Spill => "a value that goes through the stack".to_owned(),
            Hazard::Stride => "loads a stride apart".to_owned(),
            Hazard::StackCheck => "a stack check".to_owned(),
            Hazard::NotVectorised => format!("LLVM says: {what}"),
        };
        if place.is_empty() { text } else { format!("{text} ({place})") }
    };
    width.into_iter().chain(step).chain(hot.evidence.iter().map(one)).join("; ")
}
