//! What sets a slow case apart from a fast one. A wrong cause is worse than none, so each needs
//! evidence in the slow case that the fast one lacks.

use super::tags::{Subject, counts, of_data};
use crate::units;
use lanebench_model::{Evidence, Hazard, HotLoop, Time};

/// An allocation and its release take at least this long.
const ALLOCATION: Time = Time::nanos(10.0);
/// Cycles an instruction. A slower loop is waiting for something that its length does not explain.
const STALLED: f64 = 1.4;
const MANY_MORE: f64 = 1.25;

pub struct Cause {
    pub contrast: String,
    /// Empty if there is nothing in the source to change.
    pub advice: &'static str,
}

fn at(evidence: &Evidence) -> String {
    if evidence.source_location.is_empty() {
        String::new()
    } else {
        format!(" ({})", evidence.source_location)
    }
}

fn width(hot: &HotLoop) -> Option<String> {
    Some(match hot.vector_bits? {
        0 => "one value at a time".to_owned(),
        bits => format!("{bits}-bit vectors"),
    })
}

fn instructions_a_byte(hot: &HotLoop) -> Option<f64> {
    Some(f64::from(hot.instructions?) / f64::from(hot.step_bytes?))
}

pub fn find(slow: &Subject, fast: &Subject) -> Option<Cause> {
    from_behaviour(slow, fast)
        .or_else(|| slow_instruction(slow, fast))
        .or_else(|| more_instructions(slow, fast))
        .or_else(|| placement(slow, fast))
}

/// The slow one is scalar and the other is not, and nothing else sets them apart.
pub fn is_only_vectors(slow: &Subject, fast: &Subject) -> bool {
    let bits = |it: &Subject| it.hot.and_then(|it| it.vector_bits);
    bits(slow) == Some(0)
        && bits(fast) > Some(0)
        && from_behaviour(slow, fast).or_else(|| slow_instruction(slow, fast)).is_none()
}

fn mispredicts(slow: &Subject, fast: &Subject) -> bool {
    slow.mispredicts && !fast.mispredicts
}

fn from_behaviour(slow: &Subject, fast: &Subject) -> Option<Cause> {
    let (own, other) = (&slow.case.behaviour, &fast.case.behaviour);
    let more = own.allocations.saturating_sub(other.allocations);
    let explains = ALLOCATION * more as f64 * 8.0 > slow.timing?.time - fast.timing?.time;
    let is_outside_loop =
        slow.hot.is_none_or(|it| it.vector_bits.is_none() || it.share.is_some_and(|it| it < 60));
    let (contrast, advice) = if more > 0 && (explains || is_outside_loop) {
        let times = |count| match count {
            0 => "never".to_owned(),
            1 => "once".to_owned(),
            _ => format!("{count} times"),
        };
        let (own_count, other_count) = (times(own.allocations), times(other.allocations));
        let bytes = own.allocated_bytes;
        (
            format!(
                "it allocates {own_count} a call, {bytes} bytes in all, and the other {other_count}"
            ),
            "Try to reuse a buffer, or to do without one.",
        )
    } else if mispredicts(slow, fast) && slow.has(Hazard::Call).is_none() {
        (
            "it branches on its data, and the predictor often guesses wrongly".to_owned(),
            "Try a form with no branch, such as a select or a mask.",
        )
    } else {
        return None;
    };
    Some(Cause { contrast, advice })
}

fn slow_instruction(slow: &Subject, fast: &Subject) -> Option<Cause> {
    let (hot, other) = (slow.hot?, fast.hot?);
    let only = |kind| {
        slow.has(kind).filter(|own| {
            fast.has(kind).is_none_or(|it| kind == Hazard::Call && it.what != own.what)
        })
    };
    let is_narrower = hot.vector_bits < other.vector_bits;
    let against =
        |otherwise: &str| width(other).filter(|_| is_narrower).unwrap_or(otherwise.to_owned());
    let (contrast, advice) =
        if let Some(call) = only(Hazard::Call).filter(|_| hot.vector_bits.is_some()) {
            let names = units::list(slow.details(Hazard::Call).iter().map(|it| format!("`{it}`")));
            let names = if call.what.is_empty() { "a function".to_owned() } else { names };
            (
                format!(
                    "its loop calls {names}{}{}",
                    at(call),
                    if mispredicts(slow, fast) { ", and it branches on its data" } else { "" }
                ),
                "Try a form that needs no call, or one that is inlined.",
            )
        } else if let Some(division) = only(Hazard::Division) {
            (
                format!("it divides in each step{}, against {}", at(division), against("none")),
                "Try a constant divisor, or a multiplication by its reciprocal.",
            )
        } else if let Some(cause) = chain(slow, fast, &against("work that overlaps")) {
            return Some(cause);
        } else if let Some(stride) = only(Hazard::Stride) {
            (
                format!(
                    "it reads single values a stride apart{}, against {}",
                    at(stride),
                    against("neighbours")
                ),
                "Try to walk the data in the order that it lies in.",
            )
        } else {
            let gather = only(Hazard::Gather)?;
            (
                format!("it loads each lane from an address of its own{}", at(gather)),
                "Try to load whole vectors, and to shuffle them.",
            )
        };
    Some(Cause { contrast, advice })
}

/// Where both wait for a chain, the cause is how little the slower gets done in a link of it.
fn chain(slow: &Subject, fast: &Subject, otherwise: &str) -> Option<Cause> {
    let own = slow.has(Hazard::Chain)?;
    let waits = format!("each {} waits for the last{}", own.what, at(own));
    let (hot, other) = (slow.hot?, fast.hot?);
    if fast.has(Hazard::Chain).is_none() || hot.vector_bits < other.vector_bits {
        let advice = match &*own.what {
            "load" => "Try to follow several chains at once, or a layout that needs none.",
            "multiply" => "Try to do it less often. A remainder by a constant is a multiply too.",
            _ => "Try several independent accumulators, and combine them after the loop.",
        };
        return Some(Cause { contrast: format!("{waits}, against {otherwise}"), advice });
    }
    let pace = |it: &HotLoop| Some((it.chain_cycles?.0, it.step_bytes?));
    let ((cycles, bytes), (their_cycles, their_bytes)) = (pace(hot)?, pace(other)?);
    (f64::from(cycles) / f64::from(bytes) > MANY_MORE * f64::from(their_cycles) / f64::from(their_bytes)).then(|| Cause {
        contrast: format!(
            "{waits}. Both have a chain, of at least {cycles} cycles for {} against {their_cycles} for {}",
            of_data(bytes),
            of_data(their_bytes)
        ),
        advice: "Try more chains at once, or more data in each link.",
    })
}

fn more_instructions(slow: &Subject, fast: &Subject) -> Option<Cause> {
    let (hot, other) = (slow.hot?, fast.hot?);
    let each = |it: f64| it / f64::from(hot.instructions.unwrap_or(u32::MAX));
    let is_stalled = slow.cycles_a_step().map(each).reduce(f64::min).is_some_and(|it| {
        !hot.nested && it > if hot.has(Hazard::Branch).is_some() { STALLED / 2.0 } else { STALLED }
    });
    let more =
        instructions_a_byte(hot).zip(instructions_a_byte(other)).map(|(own, other)| own / other);
    if is_stalled
        || more.is_some_and(|it| it < 1.1)
        || hot.share.is_some_and(|it| it < 50)
        || hot.vector_bits? > other.vector_bits?
    {
        return None;
    }
    let only = |kind| slow.has(kind).filter(|_| fast.has(kind).is_none());
    let lines = |kind| match slow.details(kind).join(", ") {
        list if list.is_empty() => list,
        list => format!(" ({list})"),
    };
    let extras = [
        (
            Hazard::BoundsCheck,
            "a bounds check",
            "Try to cut the slices to one length before the loop, or to zip them.",
        ),
        (
            Hazard::Spill,
            "values that go through the stack",
            "Try to keep fewer values alive at once.",
        ),
        (
            Hazard::Widening,
            "lanes that are wider than its data",
            "Try narrower lanes, and widen their totals only now and then.",
        ),
        (Hazard::StackCheck, "the engine's stack check", ""),
    ];
    let extra = extras.into_iter().find(|it| only(it.0).is_some());
    let with = extra.map(|it| format!(", with {}{}", it.1, lines(it.0))).unwrap_or_default();
    let contrast = if hot.vector_bits < other.vector_bits {
        let widths = format!("it works on {}{with}, against {}", width(hot)?, width(other)?);
        let wider = f64::from(other.vector_bits?) / f64::from(hot.vector_bits?);
        // Two widths of vector explain no more than their ratio.
        match (slow.timing?.time / fast.timing?.time > wider * MANY_MORE, more) {
            (false, _) => widths,
            (true, Some(more)) if more > wider => {
                format!("{widths}, and has {}, against {}", counts(hot)?, counts(other)?)
            }
            (true, _) => format!("{widths}, which explains only {}", units::factor(wider)),
        }
    } else if more.is_some_and(|it| it > MANY_MORE) {
        format!("its loop has {}{with}, against {}", counts(hot)?, counts(other)?)
    } else {
        // Where the steps cannot be counted, only the hazard itself is known.
        let (kind, what, _) =
            extra.filter(|it| it.0 != Hazard::StackCheck && hot.instructions.is_some())?;
        format!("its loop has {what}{}, and the other's does not", lines(kind))
    };
    let is_same_source =
        slow.case.variant == fast.case.variant && slow.case.build == fast.case.build;
    let otherwise = if hot.vector_bits == Some(0) && other.vector_bits > Some(0) && !is_same_source
    {
        "Try a form with independent steps and no early exit."
    } else {
        ""
    };
    Some(Cause { contrast, advice: extra.map_or(otherwise, |it| it.2) })
}

/// Only where nothing else sets two short loops apart.
fn placement(slow: &Subject, fast: &Subject) -> Option<Cause> {
    let (hot, other) = (slow.hot?, fast.hot?);
    let is_alike = (hot.vector_bits, hot.step_bytes) == (other.vector_bits, other.step_bytes)
        && hot.instructions?.abs_diff(other.instructions?) <= 1
        && hot.instructions? <= 12;
    let crosses =
        slow.has(Hazard::CrossesLine).is_some() && fast.has(Hazard::CrossesLine).is_none();
    let contrast = "its loop crosses a 64-byte line, and the other's does not".to_owned();
    (is_alike && crosses).then_some(Cause { contrast, advice: "" })
}

/// What LLVM says of a loop that it left scalar, where the other is not.
pub fn remark(slow: &Subject, fast: &Subject) -> Option<String> {
    (fast.hot?.vector_bits? > 0).then_some(())?;
    slow.has(Hazard::NotVectorised)
        .map(|it| format!("LLVM did not vectorise it{}: {}.", at(it), it.what))
}
