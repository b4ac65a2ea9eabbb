//! The memory that code is decoded from: this process's, or on Linux a child's.

use super::symbols::Symbols;
use std::{
    cell::RefCell,
    collections::HashMap,
    ffi::{c_int, c_void},
    fs,
    ops::Range,
    path::PathBuf,
    rc::Rc,
};

/// The functions that compilers call of their own accord. Two of them may share an address.
const LIBRARY_FUNCTIONS: [&str; 3] = ["memcpy", "memmove", "memset"];

#[derive(Default)]
pub struct AddressSpace {
    /// `None` for this process.
    child: Option<Child>,
    /// In the order of [`LIBRARY_FUNCTIONS`].
    library_addresses: [Option<usize>; 3],
    /// By the file's base address.
    symbols: RefCell<HashMap<usize, Option<Rc<Symbols>>>>,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
struct Child {
    memory: fs::File,
    mappings: Vec<Mapping>,
}

struct Mapping {
    range: Range<usize>,
    is_executable: bool,
    /// Empty for anonymous memory.
    path: PathBuf,
}

/// Reads the text of `/proc/PID/maps`.
fn parse_mappings(text: &str) -> Vec<Mapping> {
    let parse_line = |line: &str| {
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        let [start, end] = [start, end].map(|address| usize::from_str_radix(address, 16).ok());
        let is_executable = fields.next()?.contains('x');
        let path = fields.nth(3).map(str::trim_start).filter(|path| path.starts_with('/'));
        Some(Mapping { range: start?..end?, is_executable, path: path.unwrap_or("").into() })
    };
    text.lines().filter_map(parse_line).collect()
}

/// The readable region of this process that holds `address`, and whether it is executable.
fn query_own_region(address: usize) -> Option<(Range<usize>, bool)> {
    thread_local!(static KNOWN: RefCell<Vec<(Range<usize>, bool)>> = const { RefCell::new(Vec::new()) });
    KNOWN.with_borrow_mut(|known| {
        known.iter().find(|(range, _)| range.contains(&address)).cloned().or_else(|| {
            let region = region::query(std::ptr::without_provenance::<u8>(address)).ok()?;
            let found = region.is_readable().then(|| (region.as_range(), region.is_executable()));
            known.extend(found.clone());
            found
        })
    })
}

impl AddressSpace {
    pub fn of_this_process() -> Rc<Self> {
        unsafe extern "C" {
            fn memcpy(to: *mut c_void, from: *const c_void, length: usize) -> *mut c_void;
            fn memmove(to: *mut c_void, from: *const c_void, length: usize) -> *mut c_void;
            fn memset(to: *mut c_void, byte: c_int, length: usize) -> *mut c_void;
        }
        thread_local!(static OWN: Rc<AddressSpace> = Rc::new(AddressSpace {
            library_addresses: [memcpy as *const (), memmove as *const (), memset as *const ()]
                .map(|function| Some(function.addr())),
            ..AddressSpace::default()
        }));
        OWN.with(Rc::clone)
    }

    /// `code_address` is in the child's executable. `None` on systems without `/proc`.
    pub fn of_child(process_id: u32, code_address: usize) -> Option<Self> {
        let memory = fs::File::open(format!("/proc/{process_id}/mem")).ok()?;
        let mappings =
            parse_mappings(&fs::read_to_string(format!("/proc/{process_id}/maps")).ok()?);
        let mut space = Self { child: Some(Child { memory, mappings }), ..Self::default() };
        if let Some(symbols) = space.get_symbols(code_address) {
            space.library_addresses = LIBRARY_FUNCTIONS.map(|name| symbols.find_import(name));
        }
        Some(space)
    }

    /// Fills as much of `buffer` as is readable, and returns that part.
    pub(super) fn read<'a>(&self, address: usize, buffer: &'a mut [u8]) -> &'a [u8] {
        let length = match &self.child {
            #[cfg(target_os = "linux")]
            Some(child) => {
                std::os::unix::fs::FileExt::read_at(&child.memory, buffer, address as u64)
                    .unwrap_or(0)
            }
            _ => query_own_region(address).map_or(0, |(range, _)| {
                let length = buffer.len().min(range.end - address);
                let source = std::ptr::with_exposed_provenance::<u8>(address);
                // SAFETY: the region is readable. Only code and relocated pointers are read, which
                // no thread writes, and no library is unloaded.
                unsafe { source.copy_to_nonoverlapping(buffer.as_mut_ptr(), length) };
                length
            }),
        };
        &buffer[..length]
    }

    pub(super) fn read_pointer(&self, address: usize) -> Option<usize> {
        self.read(address, &mut [0; size_of::<usize>()]).try_into().ok().map(usize::from_ne_bytes)
    }

    pub(super) fn is_executable(&self, address: usize) -> bool {
        match &self.child {
            Some(child) => child.find_mapping(address).is_some_and(|mapping| mapping.is_executable),
            None => query_own_region(address).is_some_and(|(_, is_executable)| is_executable),
        }
    }

    pub(super) fn get_library_function(&self, address: usize) -> Option<&'static str> {
        let index = self.library_addresses.iter().position(|known| *known == Some(address))?;
        Some(LIBRARY_FUNCTIONS[index])
    }

    /// Whether `address` is in lanebench itself, or in no file, as the kernel's clock is.
    pub(super) fn is_host_code(&self, address: usize) -> bool {
        let base = self.find_file(address).map(|(base, _)| base);
        match &self.child {
            Some(_) => base.is_none(),
            None => base == find_own_file(parse_mappings as *const () as usize).map(|file| file.0),
        }
    }

    /// The base address and the path of the file that holds `address`.
    pub(super) fn find_file(&self, address: usize) -> Option<(usize, PathBuf)> {
        let Some(child) = &self.child else { return find_own_file(address) };
        let path = Some(&child.find_mapping(address)?.path).filter(|path| path.has_root())?;
        let first = child.mappings.iter().find(|mapping| mapping.path == *path)?;
        Some((first.range.start, path.clone()))
    }

    pub(super) fn get_symbols(&self, address: usize) -> Option<Rc<Symbols>> {
        let (base, path) = self.find_file(address)?;
        let load = || Symbols::load(base, &path, |address| self.read_pointer(address)).map(Rc::new);
        self.symbols.borrow_mut().entry(base).or_insert_with(load).clone()
    }
}

impl Child {
    fn find_mapping(&self, address: usize) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| mapping.range.contains(&address))
    }
}

#[cfg(target_os = "linux")]
fn find_own_file(address: usize) -> Option<(usize, PathBuf)> {
    use std::{
        ffi::{CStr, OsStr},
        os::unix::ffi::OsStrExt,
    };
    let look_up = |address: usize| {
        // SAFETY: it is a plain C struct, and `dladdr` only looks the address up.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            (libc::dladdr(std::ptr::without_provenance(address), &mut info) != 0).then_some(info)
        }
    };
    let info = look_up(address)?;
    // For the program itself, `dli_fname` is the name that was typed.
    let is_program = look_up(find_own_file as *const () as usize)
        .is_some_and(|own| own.dli_fbase == info.dli_fbase);
    // SAFETY: the name lasts while the file is loaded, and none is unloaded.
    let path = OsStr::from_bytes(unsafe { CStr::from_ptr(info.dli_fname) }.to_bytes());
    Some((
        info.dli_fbase.addr(),
        if is_program { std::env::current_exe().ok()? } else { path.into() },
    ))
}

#[cfg(not(target_os = "linux"))]
fn find_own_file(_: usize) -> Option<(usize, PathBuf)> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_keeps_a_path_with_spaces_and_an_anonymous_one_has_none() {
        let mappings = parse_mappings(
            "1000-2000 r-xp 00001000 fe:00 77      /my crate/bench\n3000-4000 rw-p 00000000 00:00 0 \n\
             5000-6000 r-xp 00000000 00:00 0       [vdso]\nnot a mapping\n",
        );
        let actual: Vec<_> = (mappings.iter())
            .map(|mapping| {
                (mapping.range.start, mapping.is_executable, mapping.path.to_str().unwrap())
            })
            .collect();
        assert_eq!(
            actual,
            [(0x1000, true, "/my crate/bench"), (0x3000, false, ""), (0x5000, true, "")]
        );
    }
}
