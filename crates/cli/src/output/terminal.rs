//! Renders a document as text for a terminal.

use comfy_table::{Attribute, Cell, CellAlignment, Color, presets};
use console::{Term, measure_text_width, style};
use lanebench_report::document::{Column, Document, Part, Table, Tone, printable};
use std::io::Write;

const COLUMN_GAP: usize = 2;
/// The maximum width of a table that has detail columns, in characters.
const MAX_DETAIL_TABLE_WIDTH: usize = 100;

/// Prints one line to standard error.
pub fn print_note(text: &str) {
    // A failure to write to standard error cannot be reported.
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn render(document: &Document) -> String {
    let configured_width = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let width = configured_width
        .or(Term::stdout().size_checked().map(|(_, columns)| columns.into()))
        .unwrap_or(usize::MAX);
    let mut text = String::new();
    let mut after_heading = true;
    // The end of the output is what stays on screen, so collapsible details are printed first.
    let (folded, others): (Vec<_>, Vec<_>) =
        document.0.iter().partition(|part| matches!(part, Part::Folded(..)));
    for part in folded.into_iter().chain(others) {
        let omits_blank_line =
            after_heading || matches!(part, Part::Notes(_)) && !text.ends_with(".\n");
        text += if omits_blank_line { "" } else { "\n" };
        after_heading = matches!(part, Part::Heading(_));
        let lines: Vec<String> = match part {
            Part::Heading(heading) => vec![style(printable(heading)).bold().to_string()],
            Part::Lines(lines) => lines.iter().flat_map(|line| wrap_line(line, width)).collect(),
            Part::Notes(notes) => notes
                .iter()
                .flat_map(|note| wrap_line(note, width))
                .map(|line| style(line).dim().to_string())
                .collect(),
            Part::Warning(warning) => wrap_line(&format!("Warning: {warning}"), width)
                .into_iter()
                .map(|line| style(line).yellow().to_string())
                .collect(),
            Part::Table(table) => vec![render_table(&fit_table(table, width))],
            Part::Folded(title, content) => {
                vec![
                    style(printable(title)).bold().to_string(),
                    render(content).trim_end().to_owned(),
                ]
            }
            Part::Code(code) => code.lines().map(printable).collect(),
        };
        text.extend(lines.into_iter().map(|line| line + "\n"));
    }
    text
}

fn wrap_line(line: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width.clamp(20, 10_000))
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&printable(line), options).into_iter().map(String::from).collect()
}

/// Removes dispensable columns until `table` fits in `width`.
fn fit_table(table: &Table, width: usize) -> Table {
    let mut table = table.clone();
    let has_details = table.columns.iter().any(|column| column.dispensable == Column::DETAIL);
    let width = if has_details { width.min(MAX_DETAIL_TABLE_WIDTH) } else { width };
    loop {
        let column_width = |column: usize| {
            let cells = table
                .rows
                .iter()
                .map(|row| &row[column].text)
                .chain([&table.columns[column].title]);
            cells.map(|text| measure_text_width(text)).max().unwrap_or(0) + COLUMN_GAP
        };
        let required_width: usize = (0..table.columns.len()).map(column_width).sum();
        let dispensable =
            (0..table.columns.len()).filter(|&column| table.columns[column].dispensable > 0);
        match dispensable.max_by_key(|&column| table.columns[column].dispensable) {
            Some(column)
                if required_width.saturating_sub(COLUMN_GAP) > width
                    || table.columns[column].dispensable == Column::DETAIL =>
            {
                table.remove_column(column);
            }
            _ => return table,
        }
    }
}

fn render_table(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::NOTHING);
    if !console::colors_enabled() {
        grid.force_no_tty();
    }
    grid.set_header(
        table
            .columns
            .iter()
            .map(|column| Cell::new(printable(&column.title)).add_attribute(Attribute::Dim)),
    );
    grid.add_rows(table.rows.iter().map(|row| {
        row.iter().map(|cell| {
            let text = Cell::new(printable(&cell.text));
            match cell.tone {
                Tone::Plain => text,
                Tone::Good => text.fg(Color::DarkGreen),
                Tone::Bad => text.fg(Color::DarkRed),
                Tone::Faint => text.add_attribute(Attribute::Dim),
            }
        })
    }));
    let last = table.columns.len().saturating_sub(1);
    for (index, (column, definition)) in grid.column_iter_mut().zip(&table.columns).enumerate() {
        column.set_padding((0, if index == last { 0 } else { COLUMN_GAP as u16 }));
        column.set_cell_alignment(if definition.numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    grid.trim_fmt()
}
