use super::{Cell, Column, Document, Part, Table, printable};
use itertools::Itertools;

impl Document {
    /// The elements alone, for a page or a report to put in its body.
    pub fn html(&self) -> String {
        self.0.iter().map(Part::html).collect()
    }
}

impl Part {
    pub fn html(&self) -> String {
        let joined = |lines: &[String], between: &str| {
            lines.iter().map(|line| escape_html(line)).join(between)
        };
        match self {
            Self::Heading(text) => format!("<h2>{}</h2>\n", escape_html(text)),
            Self::Lines(lines) => format!("<p>{}</p>\n", joined(lines, "<br>")),
            Self::Notes(lines) => {
                format!("<ul class=\"notes\"><li>{}</li></ul>\n", joined(lines, "</li><li>"))
            }
            Self::Warning(text) => format!("<p class=\"warning\">{}</p>\n", escape_html(text)),
            Self::Folded(title, inside) => {
                let title = escape_html(title);
                format!("<details><summary>{title}</summary>{}</details>\n", inside.html())
            }
            Self::Table(table) => html_table(table),
            Self::Code(code) => {
                format!("<pre tabindex=\"0\">{}</pre>\n", code.lines().map(escape_html).join("\n"))
            }
        }
    }
}

fn html_table(table: &Table) -> String {
    let format_cell = |tag: &str, column: &Column, tone: &str, text: &str| {
        let class = match format!("{} {tone}", if column.numeric { "number" } else { "" }).trim() {
            "" => String::new(),
            names => format!(" class=\"{names}\""),
        };
        format!("<{tag}{class}>{}</{tag}>", escape_html(text))
    };
    let head =
        table.columns.iter().map(|column| format_cell("th", column, "", &column.title)).join("");
    let format_row = |row: &Vec<Cell>| {
        let cells = row.iter().zip(&table.columns);
        let cells =
            cells.map(|(cell, column)| format_cell("td", column, cell.tone.class(), &cell.text));
        format!("<tr>{}</tr>", cells.format(""))
    };
    let body = table.rows.iter().map(format_row).format("");
    format!(
        "<div class=\"table\" tabindex=\"0\"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
}

pub fn escape_html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
