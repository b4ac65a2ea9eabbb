//! Rewrites a module to import its memory, so that several instances can share one.

use wasmparser::BinaryReader;

const HEADER: usize = 8;
const IMPORTS: u8 = 2;
const MEMORY: u8 = 5;

/// Both parts of the import's name.
pub const NAME: &str = "m";

/// In pages.
#[derive(Clone, Copy)]
pub struct Limits {
    pub initial: u32,
    pub maximum: Option<u32>,
}

/// `None` unless it has one plain memory of its own.
pub fn import_memory(module: &[u8]) -> Option<(Vec<u8>, Limits)> {
    let mut reader = BinaryReader::new(module, 0);
    let mut bytes = reader.read_bytes(HEADER).ok()?.to_vec();
    let (mut imports_at, mut limits, mut imports) = (None, None, &[0][..]);
    while !reader.eof() {
        let (start, id) = (reader.current_position(), reader.read_u8().ok()?);
        let length = reader.read_var_u32().ok()?;
        let content = reader.read_bytes(length as usize).ok()?;
        if id > IMPORTS {
            imports_at.get_or_insert(bytes.len());
        }
        match id {
            IMPORTS => imports = content,
            MEMORY => limits = content.strip_prefix(&[1]),
            _ => bytes.extend(&module[start..reader.current_position()]),
        }
    }
    let (at, limits) = (imports_at?, limits?);
    let mut reader = BinaryReader::new(limits, 0);
    let has_maximum = reader.read_u8().ok().filter(|&flags| flags <= 1)? == 1;
    let initial = reader.read_var_u32().ok()?;
    let maximum = if has_maximum { Some(reader.read_var_u32().ok()?) } else { None };

    let name = [&[NAME.len() as u8], NAME.as_bytes()].concat();
    let mut reader = BinaryReader::new(imports, 0);
    let (count, kind) = (leb128(reader.read_var_u32().ok()? as usize + 1), [2]);
    let content =
        [&count, &imports[reader.current_position()..], &name, &name, &kind, limits].concat();
    bytes.splice(at..at, [vec![IMPORTS], leb128(content.len()), content].concat());
    Some((bytes, Limits { initial, maximum }))
}

fn leb128(number: usize) -> Vec<u8> {
    match number {
        ..128 => vec![number as u8],
        _ => [vec![number as u8 | 128], leb128(number >> 7)].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use wast::{
        Wat,
        parser::{self, ParseBuffer},
    };

    fn module(memory: &str) -> Vec<u8> {
        let text = format!(
            r#"{memory} (table 1 funcref) (export "memory" (memory 0)) (data (i32.const 0) "x")
            (func (export "f") (result i32) (i32.load (i32.const 0)))"#
        );
        parser::parse::<Wat>(&ParseBuffer::new(&text).unwrap()).unwrap().encode().unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_is_the_same_module_with_the_same_limits(initial in 0..300_u32, maximum in prop::option::of(300..65536_u32), functions in 0..40_usize) {
            let others = "(import \"wasi\" \"call\" (func))".repeat(functions);
            let memory = format!("(memory {initial} {})", maximum.map(|pages| pages.to_string()).unwrap_or_default());
            let (bytes, limits) = import_memory(&module(&format!("{others} {memory}"))).unwrap();
            let imported = module(&format!("{others} (import {NAME:?} {NAME:?} {memory})"));
            prop_assert!(import_memory(&imported).is_none());
            prop_assert_eq!((bytes, limits.initial, limits.maximum), (imported, initial, maximum));
        }

        #[test]
        fn a_damaged_module_causes_no_panic(at in 0..60_usize, byte: u8, length in 0..90_usize) {
            let mut bytes = module("(memory 1 2)");
            bytes[at] = byte;
            bytes.truncate(length);
            prop_assert!(import_memory(&bytes).is_none_or(|(bytes, _)| bytes.len() <= length + 6));
        }
    }
}
