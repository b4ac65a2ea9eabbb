use crate::{DataSource, Digest, Element, HotLoop, Size, SizeRange, Target};
use serde::{Deserialize, Serialize};

/// A module's table of contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub author: Author,
    pub compiler: String,
    /// Compiled without optimisation, or with debug assertions.
    pub debug: bool,
    /// The targets that it can run on this machine.
    pub targets: Vec<Target>,
    pub experiments: Vec<ExperimentInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExperimentInfo {
    pub name: String,
    pub summary: String,
    /// Excluded from lists and from the suite, like the self-test's loops.
    pub hidden: bool,
    pub default_sizes: Vec<Size>,
    #[serde(rename = "limits")]
    pub sizes: SizeRange,
    /// The elements that a call handles, where that is not its size.
    pub elements_per_call: Option<u64>,
    /// Bytes of input and output for each element.
    pub bytes_per_element: u32,
    /// A benchmark's declared elements and bytes per call. It overrides the two fields above.
    #[serde(default)]
    pub stated_work: Option<(Option<u64>, Option<u64>)>,
    pub output: Element,
    /// The experiment aligns its own data, so hosts leave the offsets at 0.
    pub fixed_alignment: bool,
    /// The output depends on NaN payloads, which a wasm engine is free to change.
    pub nan_payloads: bool,
    #[serde(default)]
    pub reference: Reference,
    /// Set if the module generates its own arguments. Its outputs are then tagged runs of values.
    #[serde(default)]
    pub data: Option<DataSource>,
    /// Expected digests from an independent implementation.
    pub known_digests: Vec<(Size, Digest)>,
    /// The names of its variants on any target, in the order that tables show them.
    pub variants: Vec<String>,
    /// Indexed by a routine's number.
    pub cases: Vec<CaseInfo>,
    pub absent: Vec<Absent>,
}

impl Description {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("serialisation cannot fail")
    }
}

impl ExperimentInfo {
    /// Without cases, and with an oracle.
    pub fn new(name: &str, sizes: SizeRange, output: Element) -> Self {
        Self {
            name: name.to_owned(),
            summary: String::new(),
            hidden: false,
            default_sizes: Vec::new(),
            sizes,
            elements_per_call: None,
            bytes_per_element: 0,
            stated_work: None,
            output,
            fixed_alignment: false,
            nan_payloads: false,
            reference: Reference::Oracle,
            data: None,
            known_digests: Vec::new(),
            variants: Vec::new(),
            cases: Vec::new(),
            absent: Vec::new(),
        }
    }

    /// The elements and the bytes of a call.
    pub fn work(&self, size: Size) -> (Option<u64>, Option<u64>) {
        let elements = self.elements_per_call.unwrap_or(size.elements());
        self.stated_work
            .unwrap_or_else(|| (Some(elements), Some(elements * u64::from(self.bytes_per_element))))
    }
}

/// The origin of a module's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    BuiltIn,
    #[default]
    User,
}

/// The source of an experiment's expected output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    Oracle,
    /// The first case that returns. Floats are compared with a tolerance.
    #[default]
    FirstCase,
    /// Its cases may do different jobs, so outputs are not compared.
    None,
}

/// Which of several builds of the same source a case is from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Build {
    #[default]
    Only,
    Main,
    Pr,
    /// A name from a published table.
    Named(String),
}

impl Build {
    pub fn name(&self) -> &str {
        match self {
            Self::Only => "",
            Self::Main => "main",
            Self::Pr => "pr",
            Self::Named(name) => name,
        }
    }
}

impl From<String> for Build {
    fn from(name: String) -> Self {
        let known =
            [Self::Only, Self::Main, Self::Pr].into_iter().find(|build| build.name() == name);
        known.unwrap_or(Self::Named(name))
    }
}

impl From<Build> for String {
    fn from(build: Build) -> Self {
        build.name().to_owned()
    }
}

/// What a run stores of a case's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeSummary {
    /// Of its instructions and those of all that it calls, with addresses masked.
    pub hash: Digest,
    pub bytes: u32,
    /// The instructions of a native hot loop, so that two runs can show what changed in it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hot_loop: String,
    /// It reaches code that the hash does not cover, as through a pointer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub findings: Option<HotLoop>,
}

impl CodeSummary {
    /// `None` if the hashes are equal and one is `incomplete`.
    pub fn is_same_as(&self, other: &Self) -> Option<bool> {
        let is_same = self.hash == other.hash;
        (!is_same || !(self.incomplete || other.incomplete)).then_some(is_same)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseInfo {
    pub variant: String,
    pub target: Target,
    pub role: Role,
    #[serde(default)]
    pub build: Build,
    /// If the module generates its own arguments, the cases of one class must have equal outputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Must produce the experiment's expected output.
    #[default]
    Variant,
    /// A variant that uses several cores. Browsers have none.
    Threaded,
    /// Only moves the same bytes. Its output is not checked.
    Ceiling,
}

/// A case that cannot exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Absent {
    pub variant: String,
    pub target: Target,
    pub reason: String,
}
