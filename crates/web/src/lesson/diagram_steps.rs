//! What the lanes do, a step at a time. The numbers are worked out here, as the loops do.

pub struct Diagram {
    pub title: &'static str,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub caption: String,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: &'static str,
    pub lanes: Vec<(String, Look)>,
}

/// A lane's CSS class.
type Look = &'static str;

fn row<T: ToString>(
    name: &'static str,
    values: impl IntoIterator<Item = T>,
    look: impl Fn(usize) -> Look,
) -> Row {
    let lanes = values.into_iter().enumerate().map(|(lane, value)| (value.to_string(), look(lane)));
    Row { name, lanes: lanes.collect() }
}

fn active_if(active: bool) -> Look {
    if active { "active" } else { "" }
}

/// Done before `start`, and active from there for `width` lanes.
fn window(start: usize, width: usize) -> impl Fn(usize) -> Look {
    move |lane| if lane < start { "done" } else { active_if(lane < start + width) }
}

const DATA: [u32; 12] = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8];

pub fn named(name: &str) -> Option<Diagram> {
    Some(match name {
        "reduction" => reduction(),
        "tail" => tail(),
        "shuffle" => shuffle(),
        "prefix" => prefix(),
        "divergence" => divergence(),
        _ => return None,
    })
}

fn reduction() -> Diagram {
    let mut totals = vec![0; 4];
    let step = |caption: &str, start, totals: &[u32]| Step {
        caption: caption.to_owned(),
        rows: vec![row("array", DATA, window(start, 4)), row("totals", totals, |_| "active")],
    };
    let mut steps = Vec::new();
    let captions = [
        "One load fills four lanes, and one add takes them all.",
        "Each lane keeps a total of its own.",
        "Twelve numbers have taken three adds.",
    ];
    for (index, caption) in captions.into_iter().enumerate() {
        totals.iter_mut().zip(&DATA[4 * index..]).for_each(|(total, value)| *total += value);
        steps.push(step(caption, 4 * index, &totals));
    }
    for caption in [
        "Only now do lanes meet: the upper half is added to the lower.",
        "Once more, and one lane holds the sum.",
    ] {
        let (lower, upper) = totals.split_at(totals.len() / 2);
        totals = lower.iter().zip(upper).map(|(a, b)| a + b).collect();
        steps.push(step(caption, DATA.len(), &totals));
    }
    Diagram { title: "A sum in four lanes", steps }
}

fn tail() -> Diagram {
    let step = |caption: &str, look: &dyn Fn(usize) -> Look| Step {
        caption: caption.to_owned(),
        rows: vec![row("element", 0..11, look)],
    };
    let steps = vec![
        step("Eleven elements, and vectors of four. The first vector is easy.", &window(0, 4)),
        step("So is the second. A third would run past the end.", &window(4, 4)),
        step(
            "A scalar tail takes the last three one at a time, with a branch for each.",
            &window(8, 1),
        ),
        step(
            "Or one more vector ends exactly at the end. Element 7 is then done twice: harmless for a copy, and masked off for a sum.",
            &|lane| {
                if lane == 7 { "twice" } else { window(8, 3)(lane) }
            },
        ),
    ];
    Diagram { title: "The tail", steps }
}

fn shuffle() -> Diagram {
    let source = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
    let indices = [99, 0, 6, 1, 5, 2, 4, 3];
    let step = |caption: &str, shown: std::ops::Range<usize>, all: bool| {
        let result = indices.iter().enumerate().map(|(lane, &index)| {
            if all || shown.contains(&lane) { *source.get(index).unwrap_or(&'0') } else { ' ' }
        });
        let rows = vec![
            row("source", source, |lane| active_if(indices[shown.clone()].contains(&lane))),
            row("indices", indices, |lane| active_if(shown.contains(&lane))),
            row("result", result, |lane| active_if(shown.contains(&lane))),
        ];
        Step { caption: caption.to_owned(), rows }
    };
    let steps = vec![
        step(
            "Each lane has an index. This one holds 0, so it takes the first byte of the source.",
            1..2,
            false,
        ),
        step("The next holds 6, and takes the seventh.", 2..3, false),
        step("An index that is out of range gives 0.", 0..1, false),
        step(
            "One instruction does all the lanes at once: 16 of them in each 128 bits.",
            0..8,
            true,
        ),
    ];
    Diagram { title: "A byte shuffle", steps }
}

fn prefix() -> Diagram {
    let mut running = DATA[..8].to_vec();
    let mut steps = Vec::new();
    for (distance, caption) in [
        (1, "Move the vector up one lane and add. Each lane now sums two."),
        (2, "Up two lanes, and each sums four."),
        (4, "Up four, and each holds the total so far: three adds in place of seven."),
    ] {
        let moved: Vec<u32> = (0..8_usize)
            .map(|lane| lane.checked_sub(distance).map_or(0, |from| running[from]))
            .collect();
        let sums: Vec<u32> = running.iter().zip(&moved).map(|(a, b)| a + b).collect();
        let rows = vec![
            row("vector", &running, |_| ""),
            row("moved", moved, |lane| active_if(lane >= distance)),
            row("sum", &sums, |lane| active_if(lane < 2 * distance)),
        ];
        steps.push(Step { caption: caption.to_owned(), rows });
        running = sums;
    }
    Diagram { title: "A running total in eight lanes", steps }
}

fn divergence() -> Diagram {
    let needs = [2, 2, 3, 9, 5, 3, 2, 2];
    let step = |now: u32| {
        let busy = needs.iter().filter(|&&need| need >= now).count();
        let useful: u32 = needs.iter().map(|&need| need.min(now)).sum();
        let look = |lane: usize| if needs[lane] >= now { "active" } else { "done" };
        Step {
            caption: format!(
                "Step {now}: {busy} of the 8 lanes still counting. So far {useful} of {} lane-steps were of use.",
                8 * now
            ),
            rows: vec![
                row("needs", needs, |_| ""),
                row("count", needs.map(|need| need.min(now)), look),
            ],
        }
    };
    Diagram {
        title: "Eight points in one vector",
        steps: [1, 3, 5, 9].into_iter().map(step).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_diagrams_end_on_the_right_answers() {
        let last_row = |name| {
            let row = named(name).unwrap().steps.pop().unwrap().rows.pop().unwrap();
            row.lanes.into_iter().map(|(text, _)| text).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(
            ["reduction", "prefix", "shuffle"].map(last_row),
            ["52", "3 4 8 9 14 23 25 31", "0 a g b f c e d"]
        );
    }
}
