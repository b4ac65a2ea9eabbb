//! Compiles and times the editor's Rust, as `try` does a file.

use crate::{
    interrupt, output,
    pipeline::{
        UserListings,
        loops::{self, NativeBuilds},
        loops_site,
    },
    runtimes::{Listener, POLL_INTERVAL, Runtimes, native},
    selection,
    site::Site,
};
use anyhow::{Result, anyhow, bail};
use lanebench_build::{
    Toolchain, create_temporary_directory,
    loops::{BuildConfig, CompileError, Project, SourceSnapshot, WASM},
};
use lanebench_explain::CaseListing;
use lanebench_measure::Event;
use lanebench_model::{Build, Request, link::CodeBundle};
use lanebench_site::editing::{Built, Diagnostic, Edit};
use std::{
    collections::VecDeque,
    fs,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};
use tempfile::TempDir;

/// More than the editor's history shows.
const MAX_CACHED_BUILDS: usize = 16;

/// It has one source file, so it serves one request at a time.
pub struct CompileService {
    directory: TempDir,
    project: Project,
    /// Keyed by source text, newest first.
    cache: Mutex<VecDeque<(String, Built<CaseListing>)>>,
}

impl CompileService {
    pub fn new() -> Result<Self> {
        let (directory, toolchain) = (create_temporary_directory()?, Toolchain::default());
        if let Some(command) = toolchain.check_target(WASM)? {
            bail!("--edit needs the wasm target: {command}");
        }
        let builds = vec![BuildConfig::new(
            Build::Only,
            directory.path().join(CodeBundle::NAME),
            toolchain,
            "",
        )];
        let project = Project {
            builds,
            inputs: Vec::new(),
            data: None,
            cache_directory: loops::get_harness_cache(),
        };
        Ok(Self { directory, project, cache: Mutex::default() })
    }

    fn lock_cache(&self) -> MutexGuard<'_, VecDeque<(String, Built<CaseListing>)>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find_cached(&self, text: &str) -> Option<Built<CaseListing>> {
        self.lock_cache().iter().find(|(key, _)| key == text).map(|(_, built)| built.clone())
    }

    fn take_snapshot(&self, text: &str) -> Result<SourceSnapshot<'_>> {
        fs::write(&self.project.builds[0].file, text)?;
        self.project.take_snapshot(interrupt::is_requested)
    }

    /// Compiles only the wasm builds, so that the browser can start before the native ones finish.
    pub fn compile_wasm(&self, text: &str) -> Result<Built<CaseListing>, Vec<Diagnostic>> {
        let compile = || {
            let (bundle, compiled) = loops::compile_bundle(&self.take_snapshot(text)?, false)?;
            let groups = selection::list_default_groups(&compiled.experiment);
            Ok(Built {
                loops: bundle.pack()?,
                site: output::get_published_site(),
                sources: loops_site::parse_sources(CodeBundle::NAME, bundle.source)?,
                listings: UserListings::read(&compiled.artifacts, Vec::new(), &groups)?
                    .get_newest(CodeBundle::NAME),
                variants: compiled.experiment.variants,
            })
        };
        let built = compile().map_err(|error| self.to_diagnostics(&error))?;
        let mut cache = self.lock_cache();
        cache.push_front((text.to_owned(), built.clone()));
        cache.truncate(MAX_CACHED_BUILDS);
        Ok(built)
    }

    pub fn measure_natively(
        &self,
        Edit { text, input_choices, .. }: Edit,
        runtimes: &Runtimes,
        listener: Listener,
    ) -> Result<()> {
        let compiled = thread::scope(|scope| {
            let compiler = scope.spawn(|| {
                self.take_snapshot(&text)?
                    .compile(&native::load_built_in().module.description().targets, None)
            });
            // The page times out without heartbeats.
            while !compiler.is_finished() && listener(Vec::new()).is_continue() {
                thread::sleep(POLL_INTERVAL);
            }
            compiler.join().expect("the compiler thread does not panic")
        });
        let compiled = compiled.map_err(|error| {
            anyhow!("it does not compile natively. {}", self.to_diagnostics(&error)[0])
        })?;
        let request = Request {
            groups: selection::list_default_groups(&compiled.experiment),
            input_choices,
            ..Request::default()
        };
        // The page fetches the listings after the last event, so that is held back until they are cached.
        let mut last_events = Vec::new();
        let observer = &mut |mut events: Vec<Event>| {
            last_events.extend(events.pop_if(|event| event.is_last()));
            listener(events)
        };
        let user_code = NativeBuilds::inspect(&compiled)?.to_user_code(&compiled, Site::default());
        let measurement = user_code.measure(runtimes, &request, false, Some(observer))?;
        if let Some((_, built)) = self.lock_cache().iter_mut().find(|(key, _)| *key == text) {
            built.listings.extend(measurement.listings.get_newest(CodeBundle::NAME));
        }
        let _ = listener(last_events);
        measurement.result
    }

    /// Returns at least one diagnostic.
    fn to_diagnostics(&self, error: &anyhow::Error) -> Vec<Diagnostic> {
        match error.downcast_ref::<CompileError>() {
            Some(error) if !error.diagnostics.is_empty() => error.diagnostics.clone(),
            _ => {
                let directory = self.directory.path().join("").display().to_string();
                vec![Diagnostic::unlocated(format!("{error:#}").replace(&directory, ""))]
            }
        }
    }
}
