//! Cuts the lines of a table into cells, whatever separates them.

use super::{error::RowError, times};

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Bar,
    Byte(u8),
    /// As a table arrives when it is copied from a rendered page.
    Spaces,
}

pub struct Header {
    separator: Separator,
    /// In lower case, without any unit.
    pub keys: Vec<String>,
    pub names: Vec<String>,
    /// The unit that a column names, as in `Mean [ns]`.
    pub units: Vec<Option<f64>>,
    /// The columns before this one say which benchmark a row is.
    pub first_time: usize,
}

pub fn is_time_column(key: &str) -> bool {
    let is_percentile =
        key.strip_prefix('p').is_some_and(|rest| rest.len() >= 2 && rest.parse::<u8>().is_ok());
    is_percentile
        || ["mean", "error", "stddev", "stderr", "median", "min", "max", "q1", "q3"].contains(&key)
}

impl Header {
    pub fn of(line: &str) -> Option<Self> {
        let lower = line.to_ascii_lowercase();
        if !lower.contains("mean") && !lower.contains("median") {
            return None;
        }
        let separators = [
            Separator::Bar,
            Separator::Byte(b'\t'),
            Separator::Byte(b';'),
            Separator::Byte(b','),
            Separator::Spaces,
        ];
        separators.into_iter().find_map(|separator| {
            let cells = match separator {
                Separator::Spaces => {
                    line.replace(" [", "[").split_whitespace().map(clean).collect()
                }
                _ => cut(line, separator),
            };
            let (names, units): (Vec<String>, Vec<_>) =
                cells.iter().map(|cell| name_and_unit(cell)).unzip();
            let keys: Vec<String> = names
                .iter()
                .map(|name| name.to_ascii_lowercase().replace([' ', '_'], ""))
                .collect();
            // A parameter may be named Min or Max, but the times start with one of these.
            let first_time = keys.iter().position(|key| key == "mean" || key == "median")?;
            // Prose has the word "mean" too, and a method may be named Mean.
            let has = |wanted: &str| keys.iter().any(|key| key == wanted);
            let is_title = |name: &String| match separator {
                Separator::Bar | Separator::Byte(b'\t') => name.starts_with(char::is_alphabetic),
                _ => name.starts_with(|letter: char| letter.is_ascii_uppercase()),
            } && !times::is_missing(name);
            let is_table = match separator {
                Separator::Spaces => {
                    has("method") && ["method", "type", "namespace"].contains(&&*keys[0])
                }
                _ => has("method") || has("stddev") || has("error"),
            } || (first_time > 0 && names.iter().all(is_title));
            is_table.then_some(Self { separator, keys, names, units, first_time })
        })
    }

    /// Whether the line is a row of empty cells, as parts a table's groups.
    pub fn is_blank_row(&self, line: &str) -> bool {
        let cells = || cut(line, self.separator);
        !line.contains(char::is_alphanumeric)
            && matches!(&cells()[..], all @ [_, _, ..] if all.iter().all(String::is_empty))
    }

    /// A row's cells, or `None` if the line is no row of this table.
    pub fn row(&self, line: &str) -> Result<Option<Vec<String>>, RowError> {
        if self.separator == Separator::Spaces {
            return self.spaced_row(line);
        }
        let cells = cut(line, self.separator);
        let filled = |cells: &[String]| {
            cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
        };
        let is_rule = cells.iter().all(|cell| cell.chars().all(|letter| "-:= ".contains(letter)));
        let has_time = cells.iter().any(|cell| is_time(cell));
        if is_rule
            || (filled(&cells) <= 1 && cells.len() != self.keys.len())
            || (cells.len() < self.keys.len() && !has_time && !line.trim_start().starts_with('|'))
        {
            return Ok(None);
        }
        let needed = self
            .keys
            .iter()
            .rposition(|key| ["mean", "error", "stddev", "median"].contains(&&**key))
            .unwrap_or(0)
            + 1;
        if filled(&cells) > self.keys.len() || cells.len() < needed {
            return Err(RowError::CellCount { actual: cells.len(), expected: self.keys.len() });
        }
        Ok(Some(cells))
    }

    /// The times are found by their units, and the words before them are shared out among the
    /// columns before.
    fn spaced_row(&self, line: &str) -> Result<Option<Vec<String>>, RowError> {
        let line = line.replace("**", "");
        let words: Vec<&str> = line
            .split([' ', '\t'])
            .flat_map(split_at_unit)
            .filter(|word| !word.is_empty())
            .collect();
        let columns =
            self.keys[self.first_time..].iter().take_while(|key| is_time_column(key)).count();
        let times_from = |start: usize| {
            let mut rest = &words[start..];
            let mut next = |column: usize| {
                let length = match rest {
                    [number, unit, ..] if is_time(&format!("{number} {unit}")) => 2,
                    [only, ..] if times::is_missing(only) || is_time(only) => 1,
                    [only, ..]
                        if self.units[column].is_some() && times::split(only).1.is_empty() =>
                    {
                        1
                    }
                    _ => return None,
                };
                rest.split_off(..length).map(|cell| cell.join(" "))
            };
            let times = (self.first_time..self.first_time + columns).map(&mut next);
            let mut cells = times.collect::<Option<Vec<_>>>()?;
            // The ratio comes next, before any other cell that holds a space.
            let later = rest.chunk_by(|_, next| ["faster", "slower"].contains(next));
            cells.extend(later.map(|cell| cell.join(" ")));
            Some(cells)
        };
        let Some((start, times)) =
            (self.first_time..words.len()).find_map(|start| Some((start, times_from(start)?)))
        else {
            let has_time = words.windows(2).any(|pair| is_time(&pair.join(" ")));
            let is_legend = line.contains(" : ") || line.contains(" = ") || line.contains("->");
            return if has_time && !is_legend {
                Err(RowError::TimeCount { expected: columns })
            } else {
                Ok(None)
            };
        };
        let by_gaps: Vec<String> = line
            .split("  ")
            .map(clean)
            .filter(|cell| !cell.is_empty())
            .take(self.first_time)
            .collect();
        let names = match join_names(&words[..start]) {
            _ if by_gaps.len() == self.first_time
                && by_gaps.join(" ") == words[..start].join(" ") =>
            {
                by_gaps
            }
            names if names.len() == self.first_time => names,
            names if self.first_time == 1 => vec![names.join(" ")],
            _ => {
                let (words, columns) =
                    (words[..start].join(" "), self.names[..self.first_time].join(", "));
                return Err(RowError::AmbiguousColumns { words, columns });
            }
        };
        Ok(Some([names, times].concat()))
    }
}

/// A no-break space parts a number from its unit, and also groups its digits.
fn split_at_unit(word: &str) -> Vec<&str> {
    match word.rsplit_once(char::is_whitespace) {
        Some((_, last))
            if last.starts_with(|letter: char| letter.is_ascii_digit())
                && !word.starts_with(['.', 'N']) =>
        {
            vec![word]
        }
        Some((number, unit)) => vec![number, unit],
        None => vec![word],
    }
}

fn is_time(cell: &str) -> bool {
    let (number, unit) = times::split(cell);
    number.contains(|letter: char| letter.is_ascii_digit()) && times::unit(unit).is_some()
}

/// Puts back together the names that are known to hold spaces: runtimes, and anything quoted.
fn join_names(words: &[&str]) -> Vec<String> {
    const RUNTIMES: [&str; 9] = [
        ".NET",
        ".NET Core",
        ".NET Framework",
        "Core",
        "CoreRT",
        "CoreRt",
        "NativeAOT",
        "Mono",
        "Wasm",
    ];
    let mut names: Vec<String> = Vec::new();
    for word in words {
        let goes_on = |last: &String| {
            let is_version =
                word.contains('.') && word.starts_with(|letter: char| letter.is_ascii_digit());
            (last.starts_with('\'') && (last.len() == 1 || !last.ends_with('\'')))
                || (last == ".NET"
                    && (["Core", "Framework"].contains(word) || word.parse::<u8>().is_ok()))
                || (is_version && RUNTIMES.contains(&last.as_str()))
        };
        match names.last_mut().filter(|last| goes_on(last)) {
            Some(last) => *last += &format!(" {word}"),
            None => names.push(clean(word)),
        }
    }
    names
}

fn cut(line: &str, separator: Separator) -> Vec<String> {
    match separator {
        Separator::Byte(byte) => {
            // Some programs put a space after each separator, which hides the quotes after it.
            let line =
                line.replace(&format!("{} \"", byte as char), &format!("{}\"", byte as char));
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).delimiter(byte).buffer_capacity(256);
            let record = builder.from_reader(line.as_bytes()).into_records().next();
            record.and_then(Result::ok).iter().flatten().map(clean).collect()
        }
        _ => {
            let line = line.trim_start_matches(['>', ' ']).trim().replace("\\|", "&#124;");
            let line = line.strip_prefix('|').unwrap_or(&line);
            line.strip_suffix('|').unwrap_or(line).split('|').map(clean).collect()
        }
    }
}

/// Without Markdown's bold and entities.
fn clean(cell: &str) -> String {
    let entities = [
        ("&#39;", "'"),
        ("&quot;", "\""),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&#124;", "|"),
        ("&amp;", "&"),
    ];
    let plain = cell.trim().trim_start_matches("**").trim_end_matches("**").trim();
    entities
        .into_iter()
        .fold(plain.to_owned(), |text, (entity, letter)| text.replace(entity, letter))
}

fn name_and_unit(cell: &str) -> (String, Option<f64>) {
    let named = cell
        .split_once(['[', '('])
        .and_then(|(name, unit)| Some((name, times::unit(unit.trim_end_matches([']', ')']))?)));
    named.map_or((cell.to_owned(), None), |(name, unit)| (name.trim().to_owned(), Some(unit)))
}
