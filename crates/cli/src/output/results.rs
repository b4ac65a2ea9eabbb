//! Renders results in the requested format.

use super::{destination::Destination, terminal};
use crate::args::{DEFAULT_PORT, Format};
use anyhow::{Context, Result, bail, ensure};
use lanebench_report::{
    View, chart,
    document::{Document, Part, Table},
    export, tables,
};
use std::io::{self, ErrorKind, Write};

const NO_LINK_MESSAGE: &str = "only timed runs have a link: use another --format";

impl Format {
    /// Lets a command that has no link reject `--format link` before it starts measuring.
    pub fn reject_link(self) -> Result<()> {
        ensure!(self != Self::Link, NO_LINK_MESSAGE);
        Ok(())
    }
}

/// A command's results, convertible to each output format.
pub trait Results {
    fn to_document(&self) -> Document;
    fn to_records(&self) -> Table;
    fn to_json(&self) -> String;

    fn to_html(&self) -> String {
        chart::html::page("lanebench", &self.to_document(), Part::html)
    }

    /// The URL fragment that opens these results on the page.
    fn to_link(&self) -> Result<String> {
        bail!(NO_LINK_MESSAGE)
    }

    fn render(&self, format: Format) -> Result<String> {
        Ok(match format {
            Format::Table => terminal::render(&self.to_document()),
            Format::Markdown => self.to_document().markdown(),
            Format::Csv => self.to_records().csv(),
            Format::Json => self.to_json(),
            Format::Html => self.to_html(),
            Format::Link => format!("{}#/{}\n", get_site_url(), self.to_link()?),
        })
    }

    fn print(&self, format: Format) -> Result<()> {
        write_stdout(&self.render(format)?)
    }
}

/// Results that have no chart and no link.
pub struct PlainResults {
    pub document: Document,
    pub records: Table,
    pub json: String,
}

impl Results for PlainResults {
    fn to_document(&self) -> Document {
        self.document.clone()
    }

    fn to_records(&self) -> Table {
        self.records.clone()
    }

    fn to_json(&self) -> String {
        self.json.clone()
    }
}

pub fn get_published_site() -> Option<String> {
    let configured = std::env::var("LANEBENCH_SITE").ok().filter(|address| !address.is_empty())?;
    configured.split('#').next().map(String::from)
}

/// The base URL of links. Results are in the fragment, so any copy of the page can open them.
fn get_site_url() -> String {
    get_published_site().unwrap_or_else(|| {
        terminal::print_note("This link opens where `lanebench serve` runs, and `lanebench show` reads it anywhere. Set LANEBENCH_SITE to link to a published site.");
        format!("http://127.0.0.1:{DEFAULT_PORT}/")
    })
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results are serialisable") + "\n"
}

pub fn write_stdout(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        // A reader such as `head` may close the pipe early, which is not an error.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// A view of runs, with the command's notes on it.
pub struct Report<'a> {
    pub view: View<'a>,
    pub notes: Document,
    /// If false, `notes` replaces the results tables.
    pub has_tables: bool,
    /// Overrides the view's link.
    pub link: Option<String>,
}

impl<'a> Report<'a> {
    pub fn new(view: View<'a>, notes: Vec<Part>) -> Self {
        Self { view, notes: Document(notes), has_tables: true, link: None }
    }
}

impl Results for Report<'_> {
    fn to_document(&self) -> Document {
        let tables =
            if self.has_tables { tables::document(&self.view) } else { Document::default() };
        Document([tables.0, self.notes.0.clone()].concat())
    }

    fn to_html(&self) -> String {
        chart::html::results(&self.view, &self.to_document())
    }

    fn to_link(&self) -> Result<String> {
        Ok(self.link.clone().unwrap_or_else(|| format!("results?r={}", export::link(&self.view))))
    }

    fn to_records(&self) -> Table {
        tables::records(&self.view)
    }

    fn to_json(&self) -> String {
        export::json(&self.view)
    }
}

/// Saves and prints a run that was just measured. Both are attempted, so one failing loses nothing.
pub fn write_report(report: &Report, format: Format, file: Option<&Destination>) -> Result<()> {
    let has_results = !report.view.analyses.is_empty();
    let saved = file.filter(|_| has_results).map_or(Ok(()), |file| {
        let text = report.render(file.get_format())?;
        if report.view.sets[0].run.partial { file.write_partial(&text) } else { file.write(&text) }
    });
    let printed = if has_results { report.print(format) } else { Ok(()) };
    match format {
        Format::Table if !has_results => write_stdout(&terminal::render(&report.notes))?,
        // These formats cannot hold notes, so they go to standard error.
        Format::Csv | Format::Json | Format::Link => {
            io::stderr().write_all(terminal::render(&report.notes).as_bytes())?;
        }
        _ => {}
    }
    printed.and(saved)
}
