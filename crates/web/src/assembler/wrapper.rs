//! Puts the module interface around a bare function.

use super::functions;
use lanebench_guest::VERSION;
use lanebench_model::{
    Author, Build, CaseInfo, Description, Element, ExperimentInfo, Role, SizeRange, Target,
};
use lanebench_site::{
    catalogue::Experiment,
    editing::{Diagnostic, MAX_TEXT},
};
use wasmparser::{ValType, Validator, WasmFeatures};
use wast::{
    Wat,
    parser::{self, ParseBuffer},
};

pub const VARIANT: &str = "yours";
const MAX_ELEMENTS: u64 = 1 << 22;
/// Of 64 KiB each, so 64 MiB.
const MAX_PAGES: u64 = 1 << 10;

/// How a bare function is called for an experiment.
struct Convention {
    signature: &'static str,
    results: &'static [ValType],
    parameters: usize,
    call: &'static str,
    reset: &'static str,
    output_bytes: &'static str,
}

fn convention(experiment: &str) -> Convention {
    let junk = "(memory.fill (i32.load (global.get $lanebench:output)) (i32.const 165) (call $lanebench:bytes))";
    match experiment {
        "sum" => Convention {
            signature: "(param $data i32) (param $count i32) (result i32)",
            results: &[ValType::I32],
            parameters: 2,
            call: "(i32.store (i32.load (global.get $lanebench:output)) (call 0 (i32.load (global.get $lanebench:input)) (i32.load (global.get $lanebench:count))))",
            reset: junk,
            output_bytes: "(i32.const 4)",
        },
        "map" => Convention {
            signature: "(param $data i32) (param $count i32)",
            results: &[],
            parameters: 2,
            call: "(call 0 (i32.load (global.get $lanebench:output)) (i32.load (global.get $lanebench:count)))",
            reset: "(memory.copy (i32.load (global.get $lanebench:output)) (i32.load (global.get $lanebench:input)) (call $lanebench:bytes))",
            output_bytes: "(call $lanebench:bytes)",
        },
        _ => Convention {
            signature: "(param $source i32) (param $destination i32) (param $count i32)",
            results: &[],
            parameters: 3,
            call: "(call 0 (i32.load (global.get $lanebench:input)) (i32.load (global.get $lanebench:output)) (i32.load (global.get $lanebench:count)))",
            reset: junk,
            output_bytes: "(call $lanebench:bytes)",
        },
    }
}

pub fn assemble(text: &str, experiment: &Experiment) -> Result<Vec<u8>, Diagnostic> {
    if text.len() > MAX_TEXT {
        return Err(Diagnostic::unlocated(format!(
            "the text is longer than the limit of {} KB",
            MAX_TEXT >> 10
        )));
    }
    let convention = convention(&experiment.name);
    let (bare, first) = functions::assemble_bare(text)?;
    let types = Validator::new()
        .validate_all(&bare)
        .map_err(|error| Diagnostic::unlocated(error.to_string()))?;
    let own = types[types.as_ref().core_function_at(0)].unwrap_func();
    if own.params() != vec![ValType::I32; convention.parameters]
        || own.results() != convention.results
    {
        let message = format!(
            "for {}, the first function must have {}",
            experiment.name, convention.signature
        );
        return Err(Diagnostic { line: Some(first), message });
    }

    let uses_vectors = Validator::new_with_features(
        WasmFeatures::default() - WasmFeatures::SIMD - WasmFeatures::RELAXED_SIMD,
    )
    .validate_all(&bare)
    .is_err();
    let description =
        describe(experiment, if uses_vectors { Target::WasmSimd128 } else { Target::Wasm });
    let wrapper = include_str!("wrapper.wat")
        .replace("MAX_PAGES", &MAX_PAGES.to_string())
        .replace("VERSION", &VERSION.to_string())
        .replace("RESET", convention.reset)
        .replace("CALL", convention.call)
        .replace("OUTPUT_BYTES", convention.output_bytes)
        .replace("DESCRIBED_BYTES", &description.len().to_string())
        .replace("DESCRIPTION", &format!("{description:?}"));
    let whole = format!("{text}\n{wrapper}");
    let encoded =
        ParseBuffer::new(&whole).and_then(|buffer| parser::parse::<Wat>(&buffer)?.encode());
    encoded.map_err(|error| Diagnostic::unlocated(error.message()))
}

fn describe(experiment: &Experiment, target: Target) -> String {
    let info = ExperimentInfo {
        variants: experiment.variants.iter().cloned().chain([VARIANT.to_owned()]).collect(),
        cases: vec![CaseInfo {
            class: None,
            variant: VARIANT.to_owned(),
            target,
            role: Role::Variant,
            build: Build::Only,
        }],
        ..ExperimentInfo::new(
            &experiment.name,
            SizeRange::Count { min: 1, max: MAX_ELEMENTS },
            Element::Integer,
        )
    };
    let description = Description {
        author: Author::User,
        compiler: "wasm text".to_owned(),
        debug: false,
        targets: vec![target],
        experiments: vec![info],
    };
    serde_json::to_string(&description).expect("it is plain data")
}

#[cfg(test)]
mod tests {
    use super::{super::vet::vet, *};
    use proptest::{prelude::*, test_runner::RngSeed};

    const SUM: &str = "(func (param $data i32) (param $count i32) (result i32)\n  i32.const 1\n  i32.const 2\n  i32.add)";

    fn assembled(text: &str) -> Result<Vec<u8>, Diagnostic> {
        let sizes = SizeRange::Count { min: 1, max: 1 };
        let (name, summary, lesson) = ("sum".to_owned(), String::new(), String::new());
        assemble(
            text,
            &Experiment {
                name,
                summary,
                lesson,
                default_sizes: vec![],
                sizes,
                variants: vec![],
                in_browser: true,
                absent: vec![],
            },
        )
    }

    #[test]
    fn a_bare_function_becomes_a_module_that_passes_the_checks() {
        assert_eq!(vet(&assembled(SUM).unwrap()), Ok(()));
    }

    #[test]
    fn errors_of_spelling_naming_and_type_are_at_their_line() {
        for (old, new, line) in [
            ("i32.add", "i32.ad", 4),
            ("i32.const 2", "local.get $nope", 3),
            ("i32.const 2", "f32.const 2", 4),
            (" (result i32)", " (result i64)", 4),
        ] {
            assert_eq!(assembled(&SUM.replace(old, new)).unwrap_err().line, Some(line), "{new}");
        }
        assert!(assembled("\n(func)").is_err_and(
            |problem| problem.line == Some(2) && problem.message.contains("(param $data i32)")
        ));
    }

    #[test]
    fn nothing_but_functions_gets_in() {
        for extra in [
            "(memory 9)",
            "(import \"a\" \"b\" (func))",
            "(func (import \"a\" \"b\"))",
            "(func (export \"x\"))",
            "(start 0)",
            ") (module",
        ] {
            assert!(assembled(&format!("{SUM} {extra}")).is_err(), "{extra}");
        }
        assert!(
            assembled(&format!("(module {SUM})")).unwrap_err().message.contains("only functions")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_edit_gives_a_sound_module_or_a_problem_within_the_text(at in 0..SUM.len(), cut in 0..4_usize, inserted in "[()$;\"a-z0-9 \né]{0,4}") {
            let text = format!("{}{inserted}{}", &SUM[..at], &SUM[(at + cut).min(SUM.len())..]);
            match assembled(&text) {
                Ok(module) => prop_assert_eq!(vet(&module), Ok(())),
                Err(problem) => prop_assert!(problem.line <= Some(text.lines().count())),
            }
        }
    }
}
