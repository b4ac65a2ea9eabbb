use super::{Document, Part, Table, escape_html, printable};
use itertools::Itertools;

impl Document {
    pub fn markdown(&self) -> String {
        let lines = |lines: &[String], bullet: &str, between: &str| {
            lines.iter().map(|line| format!("{bullet}{}", escape_markdown(line))).join(between)
        };
        let part = |part: &Part| match part {
            Part::Heading(text) => format!("### {}", escape_markdown(text)),
            Part::Lines(text) => lines(text, "", "  \n"),
            Part::Notes(text) => lines(text, "- ", "\n"),
            Part::Warning(text) => format!("> **Warning:** {}", escape_markdown(text)),
            Part::Folded(title, inside) => {
                format!(
                    "<details><summary>{}</summary>\n\n{}\n</details>",
                    escape_html(title),
                    inside.markdown()
                )
            }
            Part::Table(table) => markdown_table(table),
            Part::Code(code) => {
                let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                format!("{fence}\n{}\n{fence}", code.lines().map(printable).join("\n"))
            }
        };
        self.0.iter().map(part).join("\n\n") + "\n"
    }
}

fn markdown_table(table: &Table) -> String {
    let header = table.columns.iter().map(|column| escape_markdown(&column.title)).join(" | ");
    let rule =
        table.columns.iter().map(|column| if column.numeric { "--:" } else { "---" }).join(" | ");
    let rows =
        table.rows.iter().map(|row| row.iter().map(|cell| escape_markdown(&cell.text)).join(" | "));
    [header, rule].into_iter().chain(rows).map(|line| format!("| {line} |")).join("\n")
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    let mut before = ' ';
    for (index, letter) in printable(text).trim().chars().enumerate() {
        let starts_block = index == 0 && matches!(letter, '#' | '-' | '+' | '=');
        let starts_link = letter == '/' && before == ':';
        if starts_block
            || starts_link
            || matches!(
                letter,
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$'
            )
        {
            escaped.push('\\');
        }
        escaped.push(letter);
        // GitHub finds mentions after it has read the escapes, so only a joiner breaks one.
        if letter == '@' && !before.is_alphanumeric() {
            escaped.push('\u{2060}');
        }
        before = letter;
    }
    escaped
}
