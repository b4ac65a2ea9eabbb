//! Launches a benchmark executable in a fresh instance for each benchmark.

use super::{
    error::WorkerError,
    instance::{Instance, LinearMemory, fetch, instantiate, set, to_trap},
    memory_pool::{MemoryPool, create_imports},
};
use crate::protocol::{Reply, reply, scope};
use js_sys::{Array, BigInt, Object, Proxy, Reflect, Uint8Array, WebAssembly};
use lanebench_measure::{
    Event, Module,
    benchmarks::{
        Benchmarks, Hosted, Launcher, NoticeListener, Runner, enumerate_benchmarks,
        protocol::{IMPORT, Notice, PLAN_VARIABLE, Plan, Request},
        wasi::{FileEntry, Outside, Wasi},
    },
    module::{Memory, Trap, wasi},
};
use lanebench_model::Time;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};
use wasm_bindgen::prelude::*;
use web_sys::{Performance, XmlHttpRequest, XmlHttpRequestResponseType};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Instance)]
    type Exports;

    #[wasm_bindgen(method, catch)]
    fn lanebench_request(
        this: &Exports,
        request: u32,
        routine: u32,
        count: u32,
    ) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, getter, js_name = __stack_pointer)]
    fn get_stack_pointer(this: &Exports) -> WebAssembly::Global;
}

thread_local! {
    static FILES: RefCell<HashMap<String, Option<Rc<FileEntry>>>> = RefCell::default();
    /// The instance whose code is running. All instances share one set of imports, which act on it.
    static CURRENT: RefCell<Option<Rc<BenchmarkInstance>>> = const { RefCell::new(None) };
}

#[derive(Clone)]
struct Server {
    files: String,
    performance: Performance,
}

impl Outside for Server {
    fn now(&self) -> Time {
        Time::millis(self.performance.now())
    }

    fn entry(&self, path: &str) -> Option<Rc<FileEntry>> {
        let address = format!("{}{}", self.files, js_sys::encode_uri_component(path));
        // The module is waiting, so this cannot.
        let get = |address: &String| {
            let request = XmlHttpRequest::new().ok()?;
            request.open_with_async("GET", address, false).ok()?;
            request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
            request.send().ok().filter(|()| request.status() == Ok(200))?;
            FileEntry::decode(Uint8Array::new(&request.response().ok()?).to_vec()).map(Rc::new)
        };
        FILES.with_borrow_mut(|files| files.entry(address).or_insert_with_key(get).clone())
    }
}

/// A re-entrant function of any number of integers.
fn create_import(
    body: impl Fn(&Rc<BenchmarkInstance>, &[i64]) -> Result<u32, Trap> + 'static,
) -> JsValue {
    let to_integer = |value: JsValue| match value.dyn_into::<BigInt>() {
        Ok(wide) => i64::try_from(wide).unwrap_or(0),
        Err(narrow) => narrow.as_f64().unwrap_or(0.0) as i64,
    };
    let apply =
        Closure::<dyn Fn(JsValue, JsValue, Array) -> _>::new(move |_, _, arguments: Array| {
            let instance = CURRENT.with_borrow(Clone::clone).ok_or("no instance is running")?;
            body(&instance, &arguments.iter().map(to_integer).collect::<Vec<_>>())
                .map_err(|trap| JsValue::from(trap.0))
        });
    let apply = apply.into_js_value();
    Proxy::new(&apply, &set(Object::new(), "apply", &apply)).into()
}

fn create_function_imports(compiled: &WebAssembly::Module) -> Object {
    let imports = Object::new();
    for import in WebAssembly::Module::imports(compiled) {
        let get_field = |field: &str| Reflect::get(&import, &field.into()).ok()?.as_string();
        let [module, name, kind] =
            ["module", "name", "kind"].map(|field| get_field(field).unwrap_or_default());
        let function_name = name.clone();
        let function = match (&*module, &*name) {
            _ if kind != "function" => continue,
            IMPORT => create_import(BenchmarkInstance::handle_notice),
            (wasi::MODULE, _) => create_import(move |instance, arguments| {
                instance.wasi.borrow_mut().call(
                    &function_name,
                    &mut instance.memory.clone(),
                    arguments,
                )
            }),
            _ => create_import(move |_, _| {
                Err(Trap(format!("it calls {function_name}, which a browser lacks")))
            }),
        };
        let others = Reflect::get(&imports, &module.as_str().into()).and_then(JsCast::dyn_into);
        set(imports.clone(), &module, &set(others.unwrap_or_default(), &name, &function));
    }
    imports
}

/// `path` is that of the executable's [`Hosted`]. With a `memory_pool`, the `copies` import their memory.
pub async fn load(
    path: &str,
    copies: &[WebAssembly::Module],
    memory_pool: Option<Rc<MemoryPool>>,
) -> Result<Module, WorkerError> {
    let Hosted { suite, lists_as, variables, files } =
        serde_json::from_slice(&fetch(path).await?.to_vec())?;
    let server = Server { files, performance: scope().performance().ok_or(WorkerError::NoClock)? };
    let imports = create_function_imports(&copies[0]);
    let launcher =
        InstanceLauncher { copies: copies.to_vec(), imports, memory_pool, server, variables };
    if let Some(number) = lists_as {
        let listing = enumerate_benchmarks(&launcher, &|| Time::ZERO, &|_| true, &|_| false)
            .unwrap_or_default();
        reply(&Reply::Events(vec![Event::Listed(number, listing.benchmarks)]));
    }
    Ok(Benchmarks::new(launcher, suite).to_module())
}

struct InstanceLauncher {
    copies: Vec<WebAssembly::Module>,
    imports: Object,
    memory_pool: Option<Rc<MemoryPool>>,
    server: Server,
    variables: Vec<String>,
}

type Listener<'a> = dyn FnMut(Notice, &str, &Rc<InstanceRunner>) -> bool + 'a;

struct BenchmarkInstance {
    /// They share `memory`. `main` runs in the first.
    copies: Vec<Exports>,
    memory: LinearMemory,
    wasi: RefCell<Wasi>,
    /// `None` while it is being called, and once `main` has ended.
    listener: Cell<Option<*mut Listener<'static>>>,
    /// A panic ends in a trap, which has no message of its own.
    panic: Cell<Option<Trap>>,
}

struct InstanceRunner {
    instance: Rc<BenchmarkInstance>,
    routine_address: u32,
}

impl Launcher for InstanceLauncher {
    type Runner = InstanceRunner;
    const IS_PROCESS: bool = false;

    fn launch(
        &self,
        plan: Option<&Plan>,
        listener: NoticeListener<InstanceRunner>,
    ) -> Result<(), Trap> {
        let shared = self.memory_pool.as_ref().map(|pool| pool.take_memory()).transpose()?;
        let imports =
            Object::assign(&shared.as_ref().map(create_imports).unwrap_or_default(), &self.imports);
        let copies =
            self.copies.iter().map(|copy| instantiate(copy, &imports).map(JsCast::unchecked_into));
        let variables = plan
            .map(|plan| format!("{PLAN_VARIABLE}={plan}"))
            .into_iter()
            .chain(self.variables.clone());
        // SAFETY: only the lifetime changes, and the pointer is cleared before this function returns.
        let listener =
            unsafe { std::mem::transmute::<*mut Listener, *mut Listener<'static>>(listener) };
        let instance = Rc::new(BenchmarkInstance {
            copies: copies.collect::<Result<_, _>>()?,
            memory: LinearMemory::default(),
            wasi: RefCell::new(Wasi::new(Box::new(self.server.clone()), variables.collect())),
            listener: Cell::new(Some(listener)),
            panic: Cell::new(None),
        });
        instance.memory.adopt(&instance.copies[0]);
        let exit = instance.enter(|| instance.copies[0].call("_start", &[]).map(drop));
        instance.listener.take();
        if let (Err(_), Some(pool), Some(memory)) = (&exit, &self.memory_pool, shared) {
            pool.return_memory(memory);
        }
        exit
    }

    fn get_copy_count(&self) -> usize {
        self.copies.len()
    }
}

impl BenchmarkInstance {
    fn enter<T>(self: &Rc<Self>, call: impl FnOnce() -> Result<T, Trap>) -> Result<T, Trap> {
        let outer = CURRENT.replace(Some(Rc::clone(self)));
        let result = call();
        CURRENT.set(outer);
        result.map_err(|trap| self.panic.take().unwrap_or(trap))
    }

    fn handle_notice(self: &Rc<Self>, arguments: &[i64]) -> Result<u32, Trap> {
        let [notice, start, length, routine_address] =
            [0, 1, 2, 3].map(|index| arguments[index] as u32);
        let mut bytes = vec![0; length as usize];
        self.memory.read(start as usize, &mut bytes)?;
        let (notice, text) =
            (Notice::ALL.get(notice as usize).copied(), String::from_utf8_lossy(&bytes));
        if notice == Some(Notice::Panic) {
            self.panic.set(Some(Trap::from_panic(&text)));
        }
        let (Some(notice), Some(listener)) = (notice, self.listener.get()) else { return Ok(0) };
        self.listener.set(None);
        let runner = Rc::new(InstanceRunner { instance: Rc::clone(self), routine_address });
        // SAFETY: `launch` has not returned, and the cell is empty during the call, so it is exclusive.
        let reply = unsafe { (*listener)(notice, &text, &runner) };
        self.listener.set(Some(listener));
        Ok(reply.into())
    }
}

impl Runner for InstanceRunner {
    fn send_request(&self, copy: usize, request: Request, count: u32) -> Result<f64, Trap> {
        let copies = &self.instance.copies;
        // The copies share a memory, so their frames must lie below those that wait in the first.
        if let [first, _, ..] = &copies[..] {
            copies[copy].get_stack_pointer().set_value(&first.get_stack_pointer().value());
        }
        self.instance.enter(|| {
            copies[copy]
                .lanebench_request(request as u32, self.routine_address, count)
                .map_err(to_trap)
        })
    }
}
