//! The one way in for results, whether from a file, standard input, a paste or a link.

mod dotnet;
mod imported;

pub(crate) use dotnet::UNNAMED;
pub use imported::group_imported_cases;

use lanebench_model::{MAX_BYTES, ReadError, Run, link};
use serde_json::value::RawValue;

/// Run files, any number of links, or BenchmarkDotNet's results in any of its forms.
pub fn read(text: &str) -> Result<Vec<Run>, ReadError> {
    let mut parts: Vec<_> = read_apart(text).into_iter().map(|part| part.runs).collect();
    if parts.len() > 1 {
        parts.retain(|runs| !matches!(runs, Err(ReadError::LinkWithoutResults)));
    }
    Ok(parts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// One link, or the whole of any other text.
pub struct Reading {
    pub link_at_line: Option<usize>,
    pub runs: Result<Vec<Run>, ReadError>,
}

/// As [`read`], but a bad link leaves the others be.
pub fn read_apart(text: &str) -> Vec<Reading> {
    let whole = |runs| vec![Reading { link_at_line: None, runs }];
    if text.len() > MAX_BYTES {
        return whole(Err(ReadError::TooLarge));
    }
    let start =
        text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    // As an issue or a chat holds it: inside a Markdown fence.
    let start = (start.strip_prefix("```"))
        .and_then(|fenced| fenced.trim_end().strip_suffix("```")?.split_once('\n'))
        .map_or(start, |(_language, inside)| inside.trim_start());
    let is_list =
        start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']));
    if start.starts_with('{') || is_list {
        return whole(json(start));
    }
    let links = link::find_each(text);
    if links.iter().any(|(_, runs)| !matches!(runs, Err(ReadError::LinkWithoutResults))) {
        let reading = |(line, runs)| Reading { link_at_line: Some(line), runs };
        return links.into_iter().map(reading).collect();
    }
    whole(if start.is_empty() { Err(ReadError::Empty) } else { tables(text, start) })
}

/// `start` is the text without any fence.
fn tables(text: &str, start: &str) -> Result<Vec<Run>, ReadError> {
    if text.contains("experiment,size,variant,") || text.contains("Ratio is time over the baseline")
    {
        return Err(ReadError::OwnTable);
    }
    match dotnet::from_tables(text.trim_start_matches('\u{feff}')) {
        Err(ReadError::Unknown) if start.starts_with("http") => Err(ReadError::LinkWithoutResults),
        run => Ok(vec![run?.validated()?]),
    }
}

fn json(text: &str) -> Result<Vec<Run>, ReadError> {
    let one = |text: &str| match Run::from_json(text) {
        Err(ReadError::OtherJson) => dotnet::from_json(text)?.validated(),
        run => run,
    };
    one(text).map(|run| vec![run]).or_else(|error| {
        // Several runs, one after another or in a list.
        let several: Result<Vec<&RawValue>, _> = serde_json::from_str(text)
            .or_else(|_| serde_json::Deserializer::from_str(text).into_iter().collect());
        match several {
            Ok(values) if values.len() > 1 || (text.starts_with('[') && !values.is_empty()) => {
                values.into_iter().map(|value| one(value.get())).collect()
            }
            Err(cut) if cut.is_eof() => Err(ReadError::Truncated),
            _ => Err(error),
        }
    })
}
