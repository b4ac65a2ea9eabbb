//! Rust and instructions as markup. A line of Rust shares its colour with the instructions that it became.

use crate::widgets::{Language, highlighted, markup};
use lanebench_explain::{CaseListing, Function};
use lanebench_report::document::escape_html;
use std::collections::BTreeMap;
use yew::prelude::*;

pub type Glossary = BTreeMap<String, String>;

/// Lines outside any loop that are shown on either side of the hot one, until all are asked for.
const CONTEXT: usize = 3;
/// Thousandths of the samples, from which an instruction stands out.
const HEAVY: u16 = 100;
const COLOURS: [&str; 4] = [" from-0", " from-1", " from-2", " from-3"];

pub struct Style<'a> {
    glossary: &'a Glossary,
    whole: bool,
    /// The places of the hot loop, and the text at each.
    sources: Vec<(&'a str, &'a str)>,
}

pub fn rust(text: &str, class: impl Fn(&str) -> &'static str) -> Html {
    let line = |line: &str| {
        let (class, indent) = (class(line), line.len() - line.trim_start().len());
        format!(
            "<span class=\"line{class}\" style=\"--indent:{indent}\">{}</span>",
            highlighted(line, Language::Rust)
        )
    };
    markup(format!(
        "<pre class=\"code\" tabindex=\"0\">{}</pre>",
        text.lines().map(line).collect::<String>()
    ))
}

impl<'a> Style<'a> {
    pub fn new(listing: &'a CaseListing, glossary: &'a Glossary, whole: bool) -> Self {
        let sources = listing.hot_function().zip(listing.hot_loop()).into_iter().flat_map(
            |(function, hot)| {
                function
                    .sources
                    .iter()
                    .filter(move |it| function.body(hot).iter().any(|line| line.place == *it.0))
            },
        );
        Self {
            glossary,
            whole,
            sources: sources.map(|(place, text)| (&**place, &**text)).collect(),
        }
    }

    fn colour(&self, is_it: impl Fn(&(&str, &str)) -> bool) -> &'static str {
        self.sources.iter().position(is_it).map_or("", |at| COLOURS[at % COLOURS.len()])
    }

    /// The variant's own, and then any other lines that the hot loop is from.
    pub fn rust(&self, own: Option<&str>) -> Html {
        let own = own.unwrap_or_default();
        let others = self.sources.iter().filter(|it| !own.contains(it.1));
        let text: String = others
            .fold(format!("{own}\n"), |all, (place, text)| format!("{all}{text} // {place}\n"));
        let class =
            |line: &str| self.colour(|it| it.1.len() > 1 && line.trim_start().starts_with(it.1));
        if text.trim().is_empty() { Html::default() } else { rust(text.trim(), class) }
    }

    pub fn instructions(&self, function: &Function, language: Language) -> Html {
        let hot = function.hot_loop();
        let shown = hot.filter(|_| !self.whole).map_or(0..=usize::MAX, |hot| {
            hot.lines.start().saturating_sub(CONTEXT)..=hot.lines.end() + CONTEXT
        });
        let lines = || function.lines.iter().enumerate().filter(|(index, _)| shown.contains(index));
        let indent = lines()
            .map(|(_, line)| line.text.len() - line.text.trim_start().len())
            .min()
            .unwrap_or(0);
        let (is_sampled, has_labels) =
            (lines().any(|it| it.1.share > 0), function.number.is_none());
        let (mut html, mut explained, mut place) = (String::new(), Vec::new(), "");
        for (index, line) in lines() {
            let within = hot.filter(|hot| hot.lines.contains(&index));
            if let Some(hot) = within.filter(|hot| *hot.lines.start() == index) {
                html += &format!("<span class=\"line hot about\">hot loop: {hot}</span>");
            }
            let label = line.label.as_ref().map(|label| format!("{label}:")).unwrap_or_default();
            let share = Some((line.share + 5) / 10)
                .filter(|&it| it > 0)
                .map(|it| format!("{it}%"))
                .unwrap_or_default();
            let before =
                [(is_sampled, format!("{share:>4} ")), (has_labels, format!("{label:<5}"))];
            let before: String = before.into_iter().filter(|it| it.0).map(|it| it.1).collect();
            let is_new =
                !line.place.is_empty() && std::mem::replace(&mut place, &line.place) != line.place;
            html += &format!(
                "<span class=\"line{}{}{}\">{}{}<span class=\"place\">{}</span></span>",
                if within.is_some() { " hot" } else { "" },
                if line.share >= HEAVY { " heavy" } else { "" },
                self.colour(|it| it.0 == line.place),
                escape_html(&before),
                highlighted(&line.shown()[indent..], language),
                if is_new { escape_html(&format!("  {place}")) } else { String::new() },
            );
            let meaning = self
                .glossary
                .get_key_value(line.mnemonic())
                .filter(|entry| line.vector_bits > 0 && !explained.contains(entry));
            explained.extend(meaning);
        }
        let meaning = |(mnemonic, meaning): &(&String, &String)| {
            format!("<dt>{}</dt><dd>{}</dd>", escape_html(mnemonic), escape_html(meaning))
        };
        let meanings: String = explained.iter().map(meaning).collect();
        let meanings = if meanings.is_empty() {
            meanings
        } else {
            format!("<dl class=\"meanings\">{meanings}</dl>")
        };
        markup(format!("<div><pre class=\"code\" tabindex=\"0\">{html}</pre>{meanings}</div>"))
    }
}
