use lanebench_model::{CodeSummary, Digest, HotLoop, Target};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt, ops::RangeInclusive};

/// Instructions. Longer loops would make up most of a run file.
const LONGEST_KEPT_LOOP: usize = 48;
/// Vector instructions. Fewer around a scalar loop may only be its set-up.
const UNROLLED_VECTORS: usize = 12;

/// The code of one case of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseListing {
    pub variant: String,
    pub target: Target,
    /// The kernel, then any function that it reaches only through a pointer.
    pub functions: Vec<Function>,
    /// Other functions that its time goes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<Function>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<HotLoop>,
    /// For wasm: what engines made of the function with the hot loop.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub engines: Vec<EngineListing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EngineListing {
    /// A browser and its version.
    pub engine: String,
    pub function: Function,
    pub findings: Option<HotLoop>,
}

/// Which of a function's loops is hot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hot {
    /// Nothing is known of a run, so it goes by the code.
    #[default]
    Likeliest,
    This(Loop),
    None,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub lines: Vec<Line>,
    /// The loops with no other inside them, and those of vectors with only scalar ones inside.
    pub loops: Vec<Loop>,
    pub bytes: u32,
    pub callees: Callees,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Its index in a wasm module.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u32>,
    #[serde(default)]
    pub hot: Hot,
    /// The text at each of its lines' places.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<String, String>,
}

/// All the code that a function hands work to, however indirectly. A panic does no work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Callees {
    /// Empty if there is none.
    pub hash: String,
    /// Some of it could not be found.
    pub incomplete: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// From the start of the function.
    #[serde(rename = "at")]
    pub offset: u32,
    /// The name that jumps give this line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The instruction, with addresses masked.
    pub text: String,
    /// The width of the packed values that it works on or moves through memory, or 0.
    #[serde(default, rename = "bits", skip_serializing_if = "is_zero")]
    pub vector_bits: u16,
    /// The function that it calls. Names change with the compiler, so they are no part of a hash.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub callee: String,
    /// The line of the user's that it is from, such as `sum.rs:2`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub place: String,
    /// Its share of the case's samples, in thousandths.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub share: u16,
}

fn is_zero(bits: &u16) -> bool {
    *bits == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub lines: RangeInclusive<usize>,
    pub bytes: u32,
    /// Where it starts within a 64-byte line. A wasm engine decides that for itself.
    pub line_offset: Option<u8>,
}

impl Line {
    /// With its callee's name.
    pub fn shown(&self) -> String {
        match self.text.split_once("<function>") {
            _ if self.callee.is_empty() || self.text.ends_with(&self.callee) => self.text.clone(),
            Some((before, _)) => format!("{before}{}", self.callee),
            None => format!("{}  ; {}", self.text, self.callee),
        }
    }

    pub fn mnemonic(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }
}

impl Loop {
    pub fn holds(&self, other: &Self) -> bool {
        self != other && self.lines.contains(other.lines.start())
    }

    /// How many more 64-byte lines it touches than its size calls for.
    pub fn extra_lines(&self) -> u32 {
        let offset = u32::from(self.line_offset.unwrap_or(0));
        (offset + self.bytes).div_ceil(64) - self.bytes.div_ceil(64)
    }
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.bytes)?;
        if let Some(offset) = self.line_offset {
            write!(f, " at offset {offset:#04x} of a 64-byte line")?;
        }
        if self.extra_lines() > 0 {
            write!(f, ", crossing into another")?;
        }
        Ok(())
    }
}

impl Function {
    /// Keeps those of `all` its loops that do the work.
    #[must_use]
    pub fn with_loops(self, all: &[Loop]) -> Self {
        let vectors = |it: &Loop| self.body(it).iter().filter(|line| line.vector_bits > 0).count();
        let works = |own: &&Loop| {
            let mut inner = all.iter().filter(|it| own.holds(it)).peekable();
            inner.peek().is_none()
                || (vectors(own) >= UNROLLED_VECTORS && inner.all(|it| vectors(it) == 0))
        };
        Self { loops: all.iter().filter(works).cloned().collect(), ..self }
    }

    pub(crate) fn add_to(&self, digest: &mut Digest) {
        for line in &self.lines {
            digest.add(line.label.as_deref().unwrap_or("\n").as_bytes());
            digest.add(line.text.as_bytes());
        }
        digest.add(self.callees.hash.as_bytes());
    }

    /// The hot loop as a run keeps it.
    pub fn kept_loop(&self) -> String {
        let body =
            self.hot_loop().map(|hot| self.body(hot)).filter(|it| it.len() <= LONGEST_KEPT_LOOP);
        body.unwrap_or_default().iter().map(Line::shown).collect::<Vec<_>>().join("\n")
    }

    pub fn body(&self, of: &Loop) -> &[Line] {
        &self.lines[of.lines.clone()]
    }

    pub fn hot_loop(&self) -> Option<&Loop> {
        match &self.hot {
            Hot::Likeliest => self.likeliest(self.loops.iter()),
            Hot::This(known) => Some(known),
            Hot::None => None,
        }
    }

    /// The loop that does the bulk of a long input: the one with the widest vectors, and among
    /// those the most work in a step. The others deal with its ends.
    pub(crate) fn likeliest<'a>(
        &self,
        loops: impl DoubleEndedIterator<Item = &'a Loop>,
    ) -> Option<&'a Loop> {
        loops.rev().max_by_key(|candidate| {
            let body = self.body(candidate);
            let widest = body.iter().map(|line| line.vector_bits).max();
            (widest, body.iter().filter(|line| line.vector_bits > 0).count(), body.len())
        })
    }
}

impl CaseListing {
    pub fn new(variant: &str, target: Target, functions: Vec<Function>) -> Self {
        let (reached, findings, engines) = Default::default();
        Self { variant: variant.to_owned(), target, functions, reached, findings, engines }
    }

    pub fn all_functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().chain(&self.reached)
    }

    pub fn hot_function(&self) -> Option<&Function> {
        self.all_functions().find(|function| function.hot_loop().is_some())
    }

    pub fn kernel(&self) -> &Function {
        &self.functions[0]
    }

    pub fn hot_loop(&self) -> Option<&Loop> {
        self.hot_function()?.hot_loop()
    }

    pub fn summary(&self) -> CodeSummary {
        let mut digest = Digest::default();
        self.functions.iter().for_each(|function| function.add_to(&mut digest));
        let bytes = self.functions.iter().map(|function| function.bytes).sum();
        let hot_loop =
            self.hot_function().filter(|_| !self.target.is_wasm()).map(Function::kept_loop);
        CodeSummary {
            hash: digest,
            bytes,
            hot_loop: hot_loop.unwrap_or_default(),
            findings: self.findings.clone(),
            incomplete: self.functions.iter().any(|it| it.callees.incomplete),
        }
    }
}
