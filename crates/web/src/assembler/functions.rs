//! Checks that a reader's text is only valid functions, and finds the line of what is not.

use lanebench_site::editing::Diagnostic;
use wasmparser::{Parser, Payload, Validator};
use wast::{
    Wat,
    core::{FuncKind, Module, ModuleField, ModuleKind},
    parser::{self, ParseBuffer},
    token::Span,
};

/// Assembles the text with only a memory around it, so that each error is at one of its own lines.
/// Returns that module, and the line of its first function.
pub fn assemble_bare(text: &str) -> Result<(Vec<u8>, usize), Diagnostic> {
    let with_memory = format!("{text}\n(memory 1)");
    let line = |span: Span| (span.linecol_in(&with_memory).0 + 1).min(text.lines().count().max(1));
    let at = |span: Span, message: &str| Diagnostic {
        line: Some(line(span)),
        message: message.to_owned(),
    };
    let located = |error: wast::Error| at(error.span(), &error.message());

    let only_functions =
        "write only functions here, starting with (func: the page adds the module and its memory";
    let unwrapped = ParseBuffer::new(text).map_err(located)?;
    match parser::parse::<Wat>(&unwrapped) {
        Ok(Wat::Module(Module { kind: ModuleKind::Text(_), span, .. }))
            if !text[span.offset()..].starts_with("module") => {}
        Ok(other) => return Err(at(other.span(), only_functions)),
        Err(error) => return Err(located(error)),
    }
    let mut buffer = ParseBuffer::new(&with_memory).map_err(located)?;
    buffer.track_instr_spans(true);
    let mut module = parser::parse::<Wat>(&buffer).map_err(located)?;
    let mut functions: Vec<(Span, Vec<Span>)> = Vec::new();
    if let Wat::Module(Module { kind: ModuleKind::Text(fields), .. }) = &module {
        for field in &fields[..fields.len() - 1] {
            let ModuleField::Func(function) = field else {
                return Err(Diagnostic::unlocated(only_functions));
            };
            match &function.kind {
                FuncKind::Inline { expression, .. } if function.exports.names.is_empty() => {
                    functions.push((
                        function.span,
                        expression.instr_spans.as_deref().unwrap_or_default().to_vec(),
                    ));
                }
                _ => {
                    return Err(at(
                        function.span,
                        "a function here can be neither imported nor exported",
                    ));
                }
            }
        }
    }
    let first = functions.first().ok_or(Diagnostic::unlocated(only_functions))?.0;
    let bytes = module.encode().map_err(located)?;
    match Validator::new().validate_all(&bytes) {
        Ok(_) => Ok((bytes, line(first))),
        Err(error) => {
            Err(at(span_at(&bytes, error.offset(), &functions).unwrap_or(first), error.message()))
        }
    }
}

/// Where in the text the instruction at a byte offset came from.
fn span_at(bytes: &[u8], offset: u64, functions: &[(Span, Vec<Span>)]) -> Option<Span> {
    let bodies = Parser::new(0).parse_all(bytes).filter_map(|payload| match payload {
        Ok(Payload::CodeSectionEntry(body)) => Some(body),
        _ => None,
    });
    let (body, (start, spans)) =
        bodies.zip(functions).find(|(body, _)| body.range().contains(&offset))?;
    let before = body
        .get_operators_reader()
        .ok()?
        .into_iter_with_offsets()
        .flatten()
        .take_while(|&(_, at)| at < offset)
        .count();
    Some(*spans.get(before).or(spans.last()).unwrap_or(start))
}
