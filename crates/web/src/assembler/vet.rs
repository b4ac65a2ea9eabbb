use lanebench_measure::module::wasi;
use wasmparser::{Import, Parser, Payload, TypeRef, Validator, WasmFeatures};

/// Of 64 KiB each, so the 1 GiB that `lanebench try` links its modules with.
const MAX_PAGES: u64 = 1 << 14;
const MAX_TABLE: u64 = 100_000;

const REMEDY: &str = "`lanebench try --export` builds modules that fit";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum VetError {
    #[error("it is not a valid wasm module: {message}")]
    Invalid { message: String },
    #[error("it has imports that modules here do not get; {REMEDY}")]
    ForeignImport,
    #[error("its memory may grow past the limit of 1 GiB; {REMEDY}")]
    UnboundedMemory,
    #[error("its function table may grow without limit; {REMEDY}")]
    UnboundedTable,
}

/// Refuses a module that could reach outside itself, or grow without end.
pub fn vet(bytes: &[u8]) -> Result<(), VetError> {
    // Without the later proposals there is one memory, and no heap beside it.
    Validator::new_with_features(
        WasmFeatures::WASM2 | WasmFeatures::RELAXED_SIMD | WasmFeatures::TAIL_CALL,
    )
    .validate_all(bytes)
    .map_err(|error| VetError::Invalid { message: error.message().to_owned() })?;
    let is_within = |maximum: Option<u64>, limit| maximum.is_some_and(|maximum| maximum <= limit);
    for payload in Parser::new(0).parse_all(bytes).flatten() {
        let (is_allowed, error) = match payload {
            Payload::ImportSection(imports) => {
                (imports.into_imports().flatten().all(is_given), VetError::ForeignImport)
            }
            Payload::MemorySection(memories) => (
                memories.into_iter().flatten().all(|memory| is_within(memory.maximum, MAX_PAGES)),
                VetError::UnboundedMemory,
            ),
            Payload::TableSection(tables) => (
                tables.into_iter().flatten().all(|table| is_within(table.ty.maximum, MAX_TABLE)),
                VetError::UnboundedTable,
            ),
            _ => continue,
        };
        is_allowed.ok_or(error)?;
    }
    Ok(())
}

fn is_given(Import { module, name, ty }: Import) -> bool {
    module == wasi::MODULE
        && matches!(ty, TypeRef::Func(_))
        && wasi::IMPORTS.iter().any(|it| it.0 == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use wast::{
        Wat,
        parser::{self, ParseBuffer},
    };

    #[test]
    fn a_module_with_imports_or_unbounded_memory_is_refused() {
        for (text, cause) in [
            ("(import \"a\" \"b\" (func))", "imports"),
            ("(import \"wasi_snapshot_preview1\" \"path_open\" (func))", "imports"),
            ("(memory 1)", "1 GiB"),
            ("(table 1 funcref)", "table"),
        ] {
            let bytes =
                parser::parse::<Wat>(&ParseBuffer::new(text).unwrap()).unwrap().encode().unwrap();
            assert!(vet(&bytes).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
