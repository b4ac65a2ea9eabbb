use crate::{
    app::App,
    state::Set,
    widgets::{figure, group, heading, paragraph},
};
use lanebench_report::chart::{self, overview};
use lanebench_site::catalogue::Lesson;
use yew::prelude::*;

/// A dot for each link, for each other set, and for the reader. What the site ships is nobody's.
pub fn device_plot(
    app: &App,
    lesson: &Lesson,
    experiment: &str,
    sets: &[&Set],
    width: f64,
) -> Option<Html> {
    let shipped: Vec<_> = app.state.sets.iter().filter(|it| it.origin.is_shipped()).collect();
    let is_theirs =
        |set: &&Set| !set.origin.is_shipped() && !shipped.iter().any(|it| set.is_copy_of(it));
    let sets: Vec<_> = sets.iter().copied().filter(is_theirs).collect();
    let senders: Vec<&str> = (sets.iter())
        .map(|set| match &*set.sender {
            _ if set.origin.is_own() => "the reader",
            "" => &set.id,
            sender => sender,
        })
        .collect();
    let view = app.analyse(&sets, Some(experiment));
    // Results from another version may lack the variants of the first finding.
    let mut each =
        lesson.findings.iter().map(|it| (it, overview::one_for_each(&view, it, &senders)));
    let (finding, found) = each.find(|(_, found)| !found.is_empty())?;

    let [large, small] = found[0].sides.map(|(analysis, _)| &analysis.group.size);
    let (slow, fast) = (&finding.slow.1, &finding.fast.1);
    let (title, mut caption) = match large == small {
        true => {
            (format!("How many times as fast {fast} was as {slow}"), format!("At size {large}."))
        }
        false => (
            format!("How many times as long {slow} took as {fast}"),
            format!("At sizes {large} and {small}."),
        ),
    };
    let missing = senders.iter().collect::<std::collections::HashSet<_>>().len() - found.len();
    if missing > 0 {
        caption += &format!(" {missing} more had no such result, or repeated another.");
    }
    let plot = figure(chart::dots(&title, &overview::devices(&found), width), "devices");
    Some(group("devices", [heading("h3", &title), plot, paragraph("faint small", &caption)]))
}
