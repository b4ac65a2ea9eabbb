//! Names and source lines, from a file's symbols and debug information.

use crate::Function;
use std::{fs, path::Path};

pub struct DebugInfo(pub addr2line::Loader);

/// One step of the inlining that led to an instruction.
pub struct Frame {
    path: String,
    pub line: u32,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only native code has remarks"))]
    pub column: u32,
}

pub fn demangled(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

/// Without its folders, which may name its author.
pub fn file_name(path: &str) -> String {
    let mut parts = path.rsplit(['/', '\\']);
    match (parts.next().unwrap_or_default(), parts.next()) {
        ("mod.rs", Some(module)) => format!("{module}/mod.rs"),
        (name, _) => name.to_owned(),
    }
}

impl Frame {
    pub fn place(&self) -> String {
        format!("{}:{}", file_name(&self.path), self.line)
    }

    /// Neither the standard library's nor the harness's.
    pub fn is_users(&self) -> bool {
        let standard_library = [
            "library/core/",
            "library/alloc/",
            "library/std",
            "library/portable-simd/",
            "rust/deps/",
        ];
        self.line > 0
            && !Path::new(&self.path).iter().any(|component| component == crate::HARNESS_DIRECTORY)
            && !standard_library.iter().any(|directory| self.path.contains(directory))
    }
}

impl DebugInfo {
    pub fn read(path: &Path) -> Option<Self> {
        addr2line::Loader::new(path).ok().map(Self)
    }

    /// The innermost first.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let Ok(mut frames) = self.0.find_frames(address) else { return Vec::new() };
        let locations =
            std::iter::from_fn(|| frames.next().ok()?).filter_map(|frame| frame.location);
        let frame = |it: addr2line::Location| {
            Some(Frame {
                path: it.file?.to_owned(),
                line: it.line.unwrap_or(0),
                column: it.column.unwrap_or(0),
            })
        };
        locations.filter_map(frame).collect()
    }

    pub fn add_places(&self, function: &mut Function, start: u64) {
        for line in &mut function.lines {
            let frames = self.frames(start.wrapping_add_signed((line.offset as i32).into()));
            let Some(frame) = frames.iter().find(|frame| frame.is_users()) else { continue };
            line.place = frame.place();
            function.sources.entry(frame.place()).or_insert_with(|| {
                let text = fs::read_to_string(&frame.path).unwrap_or_default();
                text.lines()
                    .nth(frame.line as usize - 1)
                    .unwrap_or("")
                    .trim()
                    .chars()
                    .take(100)
                    .collect()
            });
        }
    }
}
