//! A wasm file's functions as text. This is what an engine is given, not the code that it makes.

mod rewriting;

pub use rewriting::{holds_simd128, renamed, stripped};

use crate::{
    CaseListing, Function, Hot, Line, Loop,
    call_graph::with_callees,
    findings,
    places::{DebugInfo, demangled},
};
use anyhow::{Context, Result};
use lanebench_model::Target;
use std::{collections::BTreeMap, ops::Range};
use wasmparser::{
    DataKind, ElementItems, ElementKind, KnownCustom, Name, Operator, Parser, Payload, TypeRef,
};

#[derive(Default)]
pub struct WasmFile {
    /// Every line of text, by the file offset of its instruction.
    lines: BTreeMap<u64, String>,
    bodies: Vec<Range<u64>>,
    /// For each body, where its calls that return lead.
    calls: Vec<Vec<Option<usize>>>,
    /// The function in each slot of the table, which is what a function pointer indexes.
    table: BTreeMap<u32, u32>,
    exports: BTreeMap<String, u32>,
    /// Where static data lies in memory.
    statics: Vec<Range<i64>>,
    /// Imported functions come first among the indices.
    imported: u32,
    names: BTreeMap<u32, String>,
    /// With where the code section starts, as its addresses are from there.
    debug: (Option<DebugInfo>, u64),
}

impl WasmFile {
    /// With its source lines, if it has them.
    pub fn read(path: &std::path::Path) -> Result<Self> {
        let mut file = Self::parse(&std::fs::read(path)?)?;
        file.debug.0 = DebugInfo::read(path);
        Ok(file)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut file = Self::default();
        let start =
            |expression: wasmparser::ConstExpr| match expression.get_operators_reader().read()? {
                Operator::I32Const { value } => Ok(value),
                _ => anyhow::bail!("a segment has no fixed place"),
            };
        for payload in Parser::new(0).parse_all(bytes) {
            match payload? {
                Payload::CodeSectionEntry(body) => {
                    let operators =
                        body.get_operators_reader()?.into_iter().collect::<Result<Vec<_>, _>>()?;
                    file.calls.push(operators.windows(2).filter_map(callee).collect());
                    file.bodies
                        .push(body.get_operators_reader()?.original_position()..body.range().end);
                }
                Payload::CodeSectionStart { unchecked_range, .. } => {
                    file.debug.1 = unchecked_range.start;
                }
                Payload::ImportSection(imports) => {
                    let all = imports.into_imports().flatten();
                    file.imported =
                        all.filter(|it| matches!(it.ty, TypeRef::Func(_))).count() as u32;
                }
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(parts) = section.as_known() else { continue };
                    for part in parts {
                        if let Name::Function(names) = part? {
                            for naming in names.into_iter().flatten() {
                                file.names.insert(naming.index, demangled(naming.name));
                            }
                        }
                    }
                }
                Payload::ExportSection(exports) => {
                    for export in exports {
                        let export = export?;
                        file.exports.insert(export.name.to_owned(), export.index);
                    }
                }
                Payload::ElementSection(elements) => {
                    for element in elements {
                        let element = element?;
                        if let (
                            ElementKind::Active { offset_expr, .. },
                            ElementItems::Functions(functions),
                        ) = (element.kind, element.items)
                        {
                            for (slot, function) in (start(offset_expr)? as u32..).zip(functions) {
                                file.table.insert(slot, function?);
                            }
                        }
                    }
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        if let DataKind::Active { offset_expr, .. } = segment.kind {
                            let first = i64::from(start(offset_expr)?);
                            file.statics.push(first..first + segment.data.len() as i64);
                        }
                    }
                }
                _ => {}
            }
        }
        let (mut text, code_only) = (String::new(), stripped(bytes));
        let lines = wasmprinter::Config::new().offsets_and_lines(&code_only, &mut text)?;
        file.lines = lines
            .filter_map(|(offset, line)| Some((offset?, line.trim_end().to_owned())))
            .collect();
        Ok(file)
    }

    pub fn function_count(&self) -> u32 {
        self.bodies.len() as u32
    }

    /// What an exported function returns, if all that it does is return a constant.
    pub fn exported_constant(&self, name: &str) -> Option<u32> {
        let function = self.function(*self.exports.get(name)?).ok()?;
        function.lines.first()?.text.strip_prefix("i32.const ")?.parse().ok()
    }

    /// The function that a function pointer leads to.
    pub fn pointed_to(&self, pointer: u32) -> Result<Function> {
        self.with_callees(*self.table.get(&pointer).context("no function has this pointer")?)
    }

    /// The only function with this name.
    pub fn named(&self, name: &str) -> Option<Function> {
        let mut all = self.names.iter().filter(|it| it.1 == name);
        self.with_callees(*all.next().filter(|_| all.next().is_none())?.0).ok()
    }

    fn calls_of(&self, index: u32) -> Vec<Option<usize>> {
        self.calls.get(index.wrapping_sub(self.imported) as usize).cloned().unwrap_or(vec![None])
    }

    /// Nothing is known of a run, so the hot loop is the likeliest. Where the same source was sampled
    /// `natively`, it is looked for in the same function, and at the same line.
    pub fn listing(
        &self,
        variant: &str,
        target: Target,
        functions: Vec<Function>,
        natively: Option<&CaseListing>,
    ) -> CaseListing {
        let mut listing = CaseListing::new(variant, target, functions);
        let there = natively.and_then(CaseListing::hot_function);
        let same = there.and_then(|it| self.named(&it.name)).filter(|it| !it.loops.is_empty());
        let reached = same.or_else(|| {
            self.only_loops_behind(listing.kernel()).filter(|_| listing.hot_loop().is_none())
        });
        if let Some(reached) =
            reached.filter(|it| listing.functions.iter().all(|own| own.number != it.number))
        {
            listing.functions.iter_mut().for_each(|it| it.hot = Hot::None);
            listing.reached.push(reached);
        }
        let places: Vec<_> = there
            .and_then(|it| Some(it.body(it.hot_loop()?)))
            .unwrap_or_default()
            .iter()
            .map(|it| &it.place)
            .filter(|it| !it.is_empty())
            .collect();
        for function in listing.functions.iter_mut().chain(&mut listing.reached) {
            let start =
                function.number.and_then(|it| self.bodies.get((it - self.imported) as usize));
            if let ((Some(debug), section), Some(body)) = (&self.debug, start) {
                debug.add_places(function, body.start - section);
            }
            let is_there =
                |it: &&Loop| function.body(it).iter().any(|line| places.contains(&&line.place));
            if function.hot == Hot::Likeliest && !places.is_empty() && !function.sources.is_empty()
            {
                function.hot = function
                    .likeliest(function.loops.iter().filter(is_there))
                    .cloned()
                    .map_or(Hot::None, Hot::This);
            }
        }
        listing.findings =
            listing.hot_function().and_then(|it| Some(findings::of_wasm(it, it.hot_loop()?)));
        listing
    }

    /// Follows a function that only hands its work on.
    fn only_loops_behind(&self, function: &Function) -> Option<Function> {
        let mut index = function.number?;
        for _ in 0..8 {
            let [Some(only)] = self.calls_of(index)[..] else { return None };
            index = only as u32;
            if let Some(found) = self.function(index).ok().filter(|it| !it.loops.is_empty()) {
                return Some(found);
            }
        }
        None
    }

    fn with_callees(&self, index: u32) -> Result<Function> {
        self.function(index)?;
        Ok(with_callees(index as usize, |index| {
            let function = self.function(index as u32).unwrap_or_default();
            (function, self.calls_of(index as u32))
        }))
    }

    pub fn function(&self, index: u32) -> Result<Function> {
        let body = self
            .bodies
            .get(index.wrapping_sub(self.imported) as usize)
            .context("there is no such function")?;
        let mut function = Function {
            bytes: (body.end - body.start) as u32,
            name: self.names.get(&index).cloned().unwrap_or_default(),
            number: Some(index),
            ..Function::default()
        };
        // For each open block: its line, if it is a loop.
        let (mut open, mut loops) = (Vec::<Option<usize>>::new(), Vec::new());
        // The last byte is the function's own `end`.
        for (offset, text) in self.lines.range(body.start..body.end - 1) {
            let callee = text
                .trim_start()
                .strip_prefix("call ")
                .and_then(|it| self.names.get(&it.parse().ok()?));
            let text = self.masked(text.strip_prefix("    ").unwrap_or(text));
            let vector_bits = if is_vector(text.trim_start()) { 128 } else { 0 };
            let line = Line {
                offset: (offset - body.start) as u32,
                text,
                vector_bits,
                callee: callee.cloned().unwrap_or_default(),
                ..Line::default()
            };
            let index = function.lines.len();
            match line.mnemonic() {
                "block" | "if" => open.push(None),
                "loop" => open.push(Some(index)),
                "end" => loops.extend(open.pop().flatten().map(|first| Loop {
                    lines: first..=index,
                    bytes: line.offset + 1 - function.lines[first].offset,
                    line_offset: None,
                })),
                _ => {}
            }
            function.lines.push(line);
        }
        Ok(function.with_loops(&loops))
    }

    /// Hides the numbers that change whenever other code does.
    fn masked(&self, line: &str) -> String {
        let indent = &line[..line.len() - line.trim_start().len()];
        let is_static = |number: &str| {
            number.parse().is_ok_and(|at| self.statics.iter().any(|data| data.contains(&at)))
        };
        let mut words = line.split_whitespace();
        match (words.next(), words.next()) {
            (Some("call"), _) => format!("{indent}call <function>"),
            (Some("call_indirect"), _) => format!("{indent}call_indirect"),
            (Some("i32.const"), Some(number)) if is_static(number) => {
                format!("{indent}i32.const <address>")
            }
            (Some(access), Some(offset))
                if offset.strip_prefix("offset=").is_some_and(is_static) =>
            {
                format!("{indent}{access} offset=<address>")
            }
            _ => line.to_owned(),
        }
    }
}

/// If the first of two operators is a call that returns: where it leads, if that is fixed.
fn callee(pair: &[Operator]) -> Option<Option<usize>> {
    match *pair {
        [_, Operator::Unreachable] => None,
        [Operator::Call { function_index } | Operator::ReturnCall { function_index }, _] => {
            Some(Some(function_index as usize))
        }
        [Operator::CallIndirect { .. } | Operator::ReturnCallIndirect { .. }, _] => Some(None),
        _ => None,
    }
}

fn is_vector(instruction: &str) -> bool {
    ["v128.", "i8x16.", "i16x8.", "i32x4.", "i64x2.", "f32x4.", "f64x2."]
        .iter()
        .any(|prefix| instruction.starts_with(prefix))
}
