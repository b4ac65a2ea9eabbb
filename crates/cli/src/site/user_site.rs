//! The site with a user's code as its only lesson, for a browser, `--serve` and `--export`.

use super::{crate_files::CrateFiles, files::Site};
use anyhow::Result;
use lanebench_explain::CaseListing;
use lanebench_model::{Digest, ExperimentInfo, Run, link};
use lanebench_site::catalogue::{self, Catalogue, Experiment, Lesson, ModuleFile, Sources};
use std::{collections::BTreeMap, sync::Arc};

const LESSON_ID: &str = "exercise";

#[derive(Default)]
pub struct UserSite {
    pub title: String,
    pub question: String,
    pub explanation: String,
    pub code_digest: Digest,
    pub sources: Sources,
    pub files: BTreeMap<String, Vec<u8>>,
    pub crates: Vec<CrateFiles>,
    /// By artifact index.
    pub modules: BTreeMap<usize, ModuleFile>,
    pub experiments: Vec<Experiment>,
}

impl UserSite {
    pub fn add_module(&mut self, artifact_index: usize, file: ModuleFile, bytes: Vec<u8>) {
        self.files.insert(file.path.clone(), bytes);
        self.modules.insert(artifact_index, file);
    }

    pub fn add_experiment(&mut self, info: &ExperimentInfo, code: &[CaseListing]) -> Result<()> {
        let path = Experiment::code_path(&format!("{LESSON_ID}-{}", self.experiments.len()));
        self.files.insert(path, link::compress(&serde_json::to_string(code)?).into_bytes());
        self.experiments.push(Experiment {
            name: info.name.clone(),
            summary: info.summary.clone(),
            lesson: LESSON_ID.to_owned(),
            default_sizes: info.default_sizes.clone(),
            sizes: info.sizes,
            variants: info.variants.clone(),
            in_browser: true,
            absent: Vec::new(),
        });
        Ok(())
    }

    /// `run` is shown beside each visitor's own results.
    pub fn into_site(self, run: Option<&Run>) -> Result<Site> {
        let Self { title, question, explanation, mut files, modules, .. } = self;
        let built_in = Site::default();
        let (id, topic) = (LESSON_ID.to_owned(), "Your own code".to_owned());
        let lesson = Lesson { id, topic, title, question, explanation, ..Lesson::default() };
        files.insert(lesson.source_path(), serde_json::to_vec(&self.sources)?);
        let mut native_runs = Vec::from_iter(run.cloned());
        for run in &mut native_runs {
            run.runtimes.retain(|runtime| runtime.is_native());
        }
        files.insert("assets/recorded.json".to_owned(), serde_json::to_vec(&native_runs)?);
        let module_paths =
            modules.iter().map(|(&index, file)| (index, file.path.clone())).collect();
        // The plain wasm kernel module comes first, for its reference loops.
        let kernel_module = built_in.read_catalogue()?.modules.into_iter().take(1);
        let catalogue = Catalogue {
            experiments: self.experiments,
            lessons: vec![lesson],
            modules: kernel_module.chain(modules.into_values()).collect(),
            is_exercise: true,
            code_digest: Some(self.code_digest),
            ..Catalogue::default()
        };
        files.insert(catalogue::PATH.to_owned(), serde_json::to_vec(&catalogue)?);
        let page = built_in.read_file("index.html").unwrap_or_default();
        let page = String::from_utf8_lossy(&page).replacen("<body>", "<body data-exercise>", 1);
        files.insert("index.html".to_owned(), page.into_bytes());
        Ok(Site { extra_files: Arc::new(files), module_paths, crates: self.crates })
    }
}
