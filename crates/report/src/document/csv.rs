use super::{Cell, Column, Table, printable};

impl Table {
    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header = self.columns.iter().map(|column| column.title.clone()).collect();
        let field = |(cell, column): (&Cell, &Column)| {
            let text = printable(&cell.text);
            // A spreadsheet would run text that starts like a formula.
            let formula = !column.numeric && text.trim_start().starts_with(['=', '+', '-', '@']);
            if formula { format!("'{text}") } else { text }
        };
        let rows = self
            .rows
            .iter()
            .map(|row| row.iter().zip(&self.columns).map(field).collect::<Vec<_>>());
        for record in std::iter::once(header).chain(rows) {
            writer.write_record(record).expect("rows are as long as the header");
        }
        String::from_utf8(writer.into_inner().expect("it writes to memory"))
            .expect("it was given text")
    }
}
