//! The site's table of contents, which is written when the site is built and read by the page.

use lanebench_model::{Absent, Architecture, CodeSummary, Digest, Size, SizeRange, Target};
use serde::{Deserialize, Serialize};

pub const PATH: &str = "assets/catalogue.json";

/// What one click on the first screen runs.
pub const FIRST_EXPERIMENT: &str = "sum";
pub const FIRST_SIZE: Size = Size::Count(10_000);
pub const FIRST_VARIANTS: [&str; 2] = ["scalar", "simd"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    pub experiments: Vec<Experiment>,
    pub lessons: Vec<Lesson>,
    /// The wasm files that a worker loads. The first supplies the reference loops.
    pub modules: Vec<ModuleFile>,
    /// The experiments that have published .NET times.
    pub published: Vec<String>,
    /// The site is one file of `lanebench try`, and so has code that may never return.
    pub is_exercise: bool,
    /// For an exercise: what its runs have as their `code_digest`.
    pub code_digest: Option<Digest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub name: String,
    pub summary: String,
    /// The lesson that it belongs to, which also names its source.
    pub lesson: String,
    pub default_sizes: Vec<Size>,
    pub sizes: SizeRange,
    pub variants: Vec<String>,
    pub in_browser: bool,
    /// The wasm cases that cannot exist.
    pub absent: Vec<Absent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleFile {
    pub path: String,
    pub target: Target,
    /// The experiments that it holds, in its own order, and the code of each of their cases.
    pub experiments: Vec<(String, Vec<CodeSummary>)>,
    /// It holds a crate's benchmarks, and the server tells of them under this path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub benchmarks: Option<String>,
}

/// A `lesson.toml`. `docs/adding-an-experiment.md` explains each field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    /// The name of its folder, with hyphens.
    #[serde(default)]
    pub id: String,
    pub topic: String,
    pub title: String,
    pub question: String,
    pub predictions: Vec<Prediction>,
    /// The first is what the prediction is about.
    pub findings: Vec<Finding>,
    pub explanation: String,
    /// The two variants to show with the question, where the first finding does not name them.
    #[serde(default)]
    pub loops: Option<[String; 2]>,
    /// From the scalar loop to the tuned one.
    #[serde(default)]
    pub steps: Vec<Step>,
    pub sketch: Sketch,
    #[serde(default)]
    pub sweep: Option<Sweep>,
    #[serde(default)]
    pub diagrams: Vec<String>,
    #[serde(default)]
    pub picture: bool,
    /// Shared files of the kernel crate that its loops rely on.
    #[serde(default)]
    pub also_read: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub variant: String,
    /// What it does that the one before does not.
    pub change: String,
}

/// SVG path data in a box of 160 by 50: rows of plain, blue and orange cells, and then thin lines.
pub type Sketch = [String; 4];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prediction {
    pub text: String,
    /// It is right for a speed-up below this that no earlier one is right for. The last has none.
    #[serde(default)]
    pub below: Option<f64>,
}

/// A comparison to put into words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    /// The variant expected to be slower, and what to call it. With no name, the slowest.
    pub slow: (String, String),
    pub fast: (String, String),
    /// The size that it is about. The site fills in the largest default.
    #[serde(default)]
    pub size: Option<Size>,
    /// A smaller size for `fast`, to compare across sizes.
    #[serde(default)]
    pub fast_size: Option<Size>,
    /// The effect shows at this speed-up or more. If it is below 1.2, the point is that there is
    /// no gain, and the effect shows at less than 1.2.
    pub expect: f64,
    /// What it means when it shows.
    pub means: String,
}

/// A chart with something other than the cases along its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sweep {
    Size,
    Offset,
}

/// A file of Rust.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// A lesson's Rust.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sources {
    pub files: Vec<Source>,
    pub variants: Vec<VariantSource>,
}

/// The functions behind one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariantSource {
    pub experiment: String,
    pub variant: String,
    pub architecture: Architecture,
    pub text: String,
}

/// Code for the editor to start from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// Rust is named after its lesson.
    pub name: String,
    pub title: String,
    /// What wasm text is checked against. Rust has none.
    pub experiment: Option<String>,
    pub text: String,
}

impl Catalogue {
    pub fn experiment(&self, name: &str) -> Option<&Experiment> {
        self.experiments.iter().find(|experiment| experiment.name == name)
    }

    pub fn lesson(&self, id: &str) -> Option<&Lesson> {
        self.lessons.iter().find(|lesson| lesson.id == id)
    }

    pub fn experiments_of<'a>(
        &'a self,
        lesson: &'a Lesson,
    ) -> impl Iterator<Item = &'a Experiment> {
        self.experiments.iter().filter(|experiment| experiment.lesson == lesson.id)
    }
}

impl Sources {
    pub fn get_variant_text(
        &self,
        experiment: &str,
        variant: &str,
        architecture: Architecture,
    ) -> Option<&str> {
        let key = (experiment, variant, architecture);
        let mut sources = self.variants.iter();
        Some(
            &sources
                .find(|source| (&*source.experiment, &*source.variant, source.architecture) == key)?
                .text,
        )
    }
}

impl Experiment {
    /// Listings are compressed as a link's results are, since the wavelets' are megabytes of JSON.
    pub fn code_path(name: &str) -> String {
        format!("assets/code/{name}.txt")
    }
}

impl Lesson {
    /// The variants that its question is about: the one expected to be slower, and the other.
    pub fn contrast(&self) -> Option<[&str; 2]> {
        let named = self.findings.first().map(|it| [&*it.slow.0, &*it.fast.0]);
        self.loops.as_ref().map(|it| it.each_ref().map(String::as_str)).or(named)
    }

    pub fn source_path(&self) -> String {
        format!("assets/source/{}.json", self.id)
    }
}
