//! The sampler's host in a worker, and the modules that it runs.

use super::{
    benchmarks, engine,
    error::WorkerError,
    instance,
    memory_pool::{MemoryPool, create_imports},
    shared_memory,
};
use crate::protocol::{Bytes, Reply, reply, scope};
use js_sys::{Object, Uint8Array, WebAssembly};
use lanebench_measure::{Event, Host, Location, Module, module::Trap};
use lanebench_model::{CodeSummary, Engine, GroupName, Time};
use lanebench_site::catalogue::ModuleFile;
use std::rc::Rc;
use web_sys::Performance;

/// WebKit starts each function at either half of a cache line, by chance, which moves a short loop's
/// time by 10%. The sampler picks each case's best of this many copies, and 1 case in 256 has no good one.
const WEBKIT_COPY_COUNT: usize = 8;

pub struct Browser {
    performance: Performance,
    pub files: Vec<ModuleFile>,
    /// The copies of each file's code, and then of each guest's.
    compiled: Vec<Vec<WebAssembly::Module>>,
    /// Only in WebKit.
    memory_pool: Option<Rc<MemoryPool>>,
}

impl Browser {
    pub async fn load(
        files: &[ModuleFile],
        guests: &[Bytes],
    ) -> Result<(Self, Vec<Module>), WorkerError> {
        let performance = scope().performance().ok_or(WorkerError::NoClock)?;
        let mut host = Self {
            performance,
            files: engine::usable(files),
            compiled: Vec::new(),
            memory_pool: None,
        };
        let fetched =
            futures::future::join_all(host.files.iter().map(|file| instance::fetch(&file.path)));
        let mut binaries = fetched.await.into_iter().collect::<Result<Vec<_>, _>>()?;
        binaries.extend(guests.iter().map(|Bytes(bytes)| bytes.clone()));
        // From here on, the idle timeout applies.
        host.signal(Event::Heartbeat);
        let (copy_count, imports) = match engine::own().0 {
            Some(Engine::WebKit) => (WEBKIT_COPY_COUNT, host.share_memories(&mut binaries).await?),
            _ => (1, Vec::new()),
        };
        for binary in &binaries {
            let mut copies = Vec::new();
            for _ in 0..copy_count {
                copies.push(instance::compile(binary).await?);
            }
            host.compiled.push(copies);
            host.signal(Event::Heartbeat);
        }
        let modules = host.instantiate_all(imports).await?;
        Ok((host, modules))
    }

    fn get_benchmarks_path(&self, index: usize) -> Option<&str> {
        self.files.get(index)?.benchmarks.as_deref()
    }

    /// Makes each binary import its memory. Returns the imports of those that are not benchmarks.
    async fn share_memories(
        &mut self,
        binaries: &mut [Uint8Array],
    ) -> Result<Vec<Object>, WorkerError> {
        let (mut executables, mut others) = (Vec::new(), Vec::new());
        for (index, binary) in binaries.iter_mut().enumerate() {
            let (bytes, limits) =
                shared_memory::import_memory(&binary.to_vec()).ok_or(WorkerError::NoOwnMemory)?;
            *binary = bytes[..].into();
            if self.get_benchmarks_path(index).is_some() { &mut executables } else { &mut others }
                .push(limits);
        }
        let pool = MemoryPool::new(&executables).await?;
        let memories = pool.create_alike(self, &others)?;
        self.memory_pool = Some(Rc::new(pool));
        Ok(memories.iter().map(create_imports).collect())
    }

    async fn instantiate_all(&self, imports: Vec<Object>) -> Result<Vec<Module>, WorkerError> {
        let (mut modules, mut imports) = (Vec::new(), imports.into_iter());
        for (index, copies) in self.compiled.iter().enumerate() {
            modules.push(match self.get_benchmarks_path(index) {
                Some(path) => benchmarks::load(path, copies, self.memory_pool.clone()).await?,
                None => instance::load_copies(copies, imports.next().unwrap_or_default())?,
            });
        }
        Ok(modules)
    }

    /// Fresh instances share the code that the engine has optimised. In WebKit they would get another
    /// kind of memory, so there the old ones stay.
    pub async fn renew_instances(&self, modules: Vec<Module>) -> Result<Vec<Module>, WorkerError> {
        if self.memory_pool.is_some() {
            return Ok(modules);
        }
        drop(modules);
        self.instantiate_all(Vec::new()).await
    }
}

impl Host for Browser {
    fn now(&self) -> Time {
        Time::millis(self.performance.now())
    }

    fn has_tiers(&self) -> bool {
        true
    }

    fn code(
        &self,
        _: &GroupName,
        Location { module, experiment, case }: Location,
    ) -> Option<CodeSummary> {
        self.files.get(module)?.experiments.get(experiment)?.1.get(case as usize).cloned()
    }

    fn reserve_instances(&self, count: usize) -> Result<(), Trap> {
        self.memory_pool.as_ref().map_or(Ok(()), |pool| pool.reserve(self, count))
    }

    fn signal(&self, event: Event) {
        reply(&Reply::Events(vec![event]));
    }
}
