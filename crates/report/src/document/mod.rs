//! A report as headings, sentences and tables of plain text. Each format escapes it in one place,
//! so names from a file stay text wherever they go.

mod csv;
mod html;
mod markdown;
mod parts;

pub use html::escape_html;
pub use parts::{Cell, Column, Document, Part, Table, Tone, printable};

#[cfg(test)]
mod tests {
    use super::*;

    fn table(text: &str) -> Table {
        Table::new("name,#change", [crate::cells![text, -1.0]])
    }

    #[test]
    fn a_name_cannot_become_a_formula_but_a_number_keeps_its_sign() {
        assert_eq!(table("=cmd(),\"x\"").csv(), "name,change\n\"'=cmd(),\"\"x\"\"\",-1\n");
    }

    #[test]
    fn a_name_cannot_become_markup() {
        let document = Document(vec![Part::Table(table("<b>|[x](y)\n\u{1b}[2J @all"))]);
        assert!(
            document
                .markdown()
                .contains("| \\<b\\>\\|\\[x\\](y)\u{fffd}\u{fffd}\\[2J @\u{2060}all |")
        );
        assert!(document.html().contains(">&lt;b&gt;|[x](y)\u{fffd}\u{fffd}[2J @all<"));
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(Document(vec![Part::Code("```".into())]).markdown(), "````\n```\n````\n");
    }
}
