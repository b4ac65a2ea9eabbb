//! rustc's errors, with their line numbers for the editor.

use cargo_metadata::diagnostic::{self, DiagnosticLevel};
use lanebench_site::editing::Diagnostic;
use std::path::Path;

/// The error for a file that does not compile.
#[derive(Debug, thiserror::Error)]
#[error("{summary}")]
pub struct CompileError {
    summary: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl CompileError {
    pub(crate) fn new(
        summary: String,
        diagnostics: &[diagnostic::Diagnostic],
        file: &Path,
    ) -> Self {
        let errors = diagnostics.iter().filter(|error| error.level == DiagnosticLevel::Error);
        Self {
            summary,
            diagnostics: errors.filter_map(|error| convert_error(error, file)).collect(),
        }
    }
}

/// An error inside a macro is attributed to the outermost invocation in `file`.
fn convert_error(error: &diagnostic::Diagnostic, file: &Path) -> Option<Diagnostic> {
    let primary = error.spans.iter().find(|span| span.is_primary)?;
    let file_name = file.file_name().unwrap_or_default();
    let line = std::iter::successors(Some(primary), |span| Some(&span.expansion.as_ref()?.span))
        .filter(|span| Path::new(&span.file_name).ends_with(file_name))
        .last()
        .map(|span| span.line_start);
    let mut message_lines = vec![error.message.clone()];
    message_lines.extend(primary.label.clone());
    for help in error.children.iter().filter(|child| child.level == DiagnosticLevel::Help) {
        let replacement = match &help.spans[..] {
            [span] => span.suggested_replacement.as_deref().unwrap_or_default().trim(),
            _ => "",
        };
        message_lines.push(match replacement {
            "" => format!("help: {}", help.message),
            _ => format!("help: {}: `{replacement}`", help.message),
        });
    }
    Some(Diagnostic { line, message: message_lines.join("\n") })
}
