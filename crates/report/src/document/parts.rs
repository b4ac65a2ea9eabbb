use crate::units;
use lanebench_model::{Digest, GroupSize, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document(pub Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Heading(String),
    /// Lines that stay apart.
    Lines(Vec<String>),
    /// Small print for the table above.
    Notes(Vec<String>),
    Warning(String),
    Table(Table),
    /// Set in a fixed width.
    Code(String),
    /// What few readers need, under a title.
    Folded(String, Document),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub title: String,
    pub numeric: bool,
    /// Where space is short, the highest goes first. 0 always stays.
    pub dispensable: u8,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Faint,
}

impl Column {
    /// For a column that a terminal leaves out, however wide it is.
    pub const DETAIL: u8 = u8::MAX;

    pub fn text(title: &str) -> Self {
        Self { title: title.to_owned(), numeric: false, dispensable: 0 }
    }

    pub fn number(title: &str) -> Self {
        Self { numeric: true, ..Self::text(title) }
    }

    pub fn dispensable(self, dispensable: u8) -> Self {
        Self { dispensable, ..self }
    }
}

/// A row of a table, from values of any types that convert to [`Cell`].
#[macro_export]
macro_rules! cells {
    ($($value:expr),* $(,)?) => { vec![$($crate::document::Cell::from($value)),*] };
}

macro_rules! convert_to_cell {
    ($($type:ty => $format:expr),*) => {$(
        impl From<$type> for Cell {
            fn from(value: $type) -> Self {
                Self { text: $format(value), tone: Tone::Plain }
            }
        }
    )*};
}

convert_to_cell!(
    &str => String::from, &String => String::from, String => String::from,
    &GroupSize => ToString::to_string, &Digest => ToString::to_string,
    Time => units::time, f64 => units::number
);

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map(T::into).unwrap_or_default()
    }
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Faint => "faint",
        }
    }
}

impl Table {
    /// `header` is such as `Name,#Ratio:3`: `#` marks a numeric column, and `:3` sets `dispensable`.
    pub fn new(header: &str, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        let parse_column = |column: &str| {
            let (title, rank) = column.split_once(':').unwrap_or((column, "0"));
            let column =
                title.strip_prefix('#').map_or_else(|| Column::text(title), Column::number);
            column.dispensable(rank.parse().expect("the rank is a u8"))
        };
        Self {
            columns: header.split(',').map(parse_column).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn with_header(header: &str) -> Self {
        Self::new(header, [])
    }

    pub fn remove_column(&mut self, column: usize) {
        self.columns.remove(column);
        self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }

    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column].text.is_empty()) {
                self.remove_column(column);
            }
        }
        self
    }
}

/// Without the characters that would move a terminal's cursor or turn text around.
pub fn printable(text: &str) -> String {
    let steers = |letter: char| {
        letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(steers, "\u{fffd}")
}
