//! Raw calls into a wasm module, in the browser's own engine.

use super::{engine, error::WorkerError};
use crate::{browser, protocol::BrowserError};
use js_sys::{Object, Reflect, Uint8Array, WebAssembly};
use lanebench_guest::Function;
use lanebench_measure::{
    Module,
    module::{Exports, Memory, Trap, wasi},
};
use lanebench_model::Time;
use lanebench_site::catalogue::ModuleFile;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// An instance's exports.
    pub type Instance;

    // Bound by name, so that the timed call boxes nothing.
    #[wasm_bindgen(method, catch)]
    fn lanebench_run(this: &Instance, routine: i32, calls: u32) -> Result<(), JsValue>;
}

pub async fn fetch(path: &str) -> Result<Uint8Array, WorkerError> {
    let bytes = async { Ok(browser::fetch(path, None, None).await?.binary().await?) };
    let bytes =
        bytes.await.map_err(|source| WorkerError::Fetch { path: path.to_owned(), source })?;
    Ok(bytes[..].into())
}

pub async fn compile(bytes: &Uint8Array) -> Result<WebAssembly::Module, WorkerError> {
    Ok(JsFuture::from(WebAssembly::compile(bytes))
        .await
        .map_err(BrowserError::from)?
        .unchecked_into())
}

pub fn set(object: Object, name: &str, value: &JsValue) -> Object {
    Reflect::set(&object, &name.into(), value).expect("a plain object takes any property");
    object
}

pub fn to_trap(error: JsValue) -> Trap {
    Trap(BrowserError::from(error).message)
}

/// A worker may do this synchronously for a module of any size.
pub fn instantiate(module: &WebAssembly::Module, imports: &Object) -> Result<Instance, Trap> {
    Ok(WebAssembly::Instance::new(module, imports).map_err(to_trap)?.exports().unchecked_into())
}

pub async fn load(bytes: &Uint8Array) -> Result<Module, WorkerError> {
    load_copies(&[compile(bytes).await?], Object::new())
}

/// Loads the last of `files` that this engine can run.
pub async fn load_last_usable(files: &[ModuleFile]) -> Result<Module, WorkerError> {
    let file = engine::usable(files).pop().ok_or(WorkerError::NoModule)?;
    load(&fetch(&file.path).await?).await
}

/// More than one copy needs a memory in `imports` to share.
pub fn load_copies(
    compiled: &[WebAssembly::Module],
    imports: Object,
) -> Result<Module, WorkerError> {
    let (memory, mut copies) = (LinearMemory::default(), Vec::new());
    let imports = set(imports, wasi::MODULE, &memory.wasi());
    for copy in compiled {
        copies.push(instantiate(copy, &imports)?);
    }
    memory.adopt(&copies[0]);
    Ok(Module::new(Copies { copies, memory })?)
}

fn as_u32(value: &JsValue) -> usize {
    value.as_f64().unwrap_or(0.0) as i32 as u32 as usize
}

impl Instance {
    pub fn call(&self, name: &str, arguments: &[u32]) -> Result<usize, Trap> {
        let function =
            Reflect::get(self, &name.into()).and_then(JsCast::dyn_into::<js_sys::Function>);
        let function = function.map_err(|_| Trap(format!("it exports no {name}")))?;
        let result = function
            .apply(&JsValue::NULL, &arguments.iter().map(|&it| JsValue::from(it)).collect());
        result.map(|result| as_u32(&result)).map_err(to_trap)
    }
}

/// Empty until the module that needs its imports has been instantiated.
#[derive(Clone, Default)]
pub struct LinearMemory(Rc<RefCell<Option<WebAssembly::Memory>>>);

impl LinearMemory {
    pub fn adopt(&self, instance: &Instance) {
        self.0.replace(Reflect::get(instance, &"memory".into()).and_then(JsCast::dyn_into).ok());
    }

    fn bytes(&self, address: usize, length: usize) -> Result<Uint8Array, Trap> {
        let all = Uint8Array::new(
            &self.0.borrow().as_ref().ok_or(Trap("it exports no memory".into()))?.buffer(),
        );
        let bytes = all.subarray(address as u32, address.saturating_add(length) as u32);
        if bytes.length() as usize == length { Ok(bytes) } else { Err(Trap::out_of_bounds()) }
    }

    fn wasi(&self) -> Object {
        wasi::IMPORTS.into_iter().fold(Object::new(), |all, (name, import)| {
            let mut memory = self.clone();
            let function = Closure::<dyn FnMut(_, _, _, _) -> _>::new(move |a, b, c, d| {
                import(&mut memory, [a, b, c, d].each_ref().map(as_u32))
                    .map_err(|it| JsValue::from(it.0))
            });
            set(all, name, &function.into_js_value())
        })
    }
}

impl Memory for LinearMemory {
    fn read(&self, address: usize, into: &mut [u8]) -> Result<(), Trap> {
        self.bytes(address, into.len()).map(|bytes| bytes.copy_to(into))
    }

    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap> {
        self.bytes(address, bytes.len()).map(|place| place.copy_from(bytes))
    }
}

struct Copies {
    copies: Vec<Instance>,
    memory: LinearMemory,
}

/// The imports live until they are collected, and must not keep the memory until then.
impl Drop for Copies {
    fn drop(&mut self) {
        self.memory.0.take();
    }
}

impl Memory for Copies {
    fn read(&self, address: usize, into: &mut [u8]) -> Result<(), Trap> {
        self.memory.read(address, into)
    }

    fn write(&mut self, address: usize, bytes: &[u8]) -> Result<(), Trap> {
        self.memory.write(address, bytes)
    }
}

impl Exports for Copies {
    fn call(&mut self, function: Function, arguments: &[u32]) -> Result<usize, Trap> {
        self.copies[0].call(function.export_name(), arguments)
    }

    fn copies(&self) -> usize {
        self.copies.len()
    }

    fn run(&mut self, copy: usize, routine: i32, calls: u32) -> Result<Option<Time>, Trap> {
        self.copies[copy].lanebench_run(routine, calls).map(|()| None).map_err(to_trap)
    }
}
