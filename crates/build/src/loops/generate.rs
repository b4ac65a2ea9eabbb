//! Writes the root of the crate that joins a user's file to the guest.

use super::signature::{Loops, Passing, Variant};
use lanebench_model::{
    Architecture, Author, Build, CaseInfo, Description, ExperimentInfo, Role, Target,
};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A file of `--input`, as little-endian values or as text.
pub struct OwnInput {
    pub path: PathBuf,
    pub element: String,
    pub may_be_changed: bool,
}

pub struct Root<'a> {
    pub file: &'a Path,
    pub loops: &'a Loops,
    /// With its name, sizes and variants.
    pub experiment: &'a ExperimentInfo,
    pub inputs: &'a [OwnInput],
    pub target: Target,
    /// No other build has more CPU features, so it also gets the functions that need more still.
    pub is_highest: bool,
    pub counts_allocations: bool,
    pub build: &'a Build,
    pub compiler: &'a str,
}

/// Nests items as pairs: `(a, (b, ()))`.
fn nest_pairs(items: impl DoubleEndedIterator<Item = String>) -> String {
    items.rfold("()".to_owned(), |rest, item| format!("({item}, {rest})"))
}

/// An expression for the guest's `JsonObject`, without the field that the guest adds at run time.
fn format_json_object(object: Value, omitted_field: &str) -> String {
    let fields =
        object.as_object().into_iter().flatten().filter(|(name, _)| *name != omitted_field);
    let fields: Vec<_> = fields.map(|(name, value)| (name, value.to_string())).collect();
    format!("JsonObject(&{fields:?})")
}

impl Root<'_> {
    /// Line `n` of the file, from 2, is variant `n - 2`'s.
    pub fn variant_at(loops: &Loops, line: usize) -> Option<&Variant> {
        loops.variants.get(line.checked_sub(2)?)
    }

    pub fn text(&self) -> String {
        let input = |OwnInput { path, element, may_be_changed }: &OwnInput| {
            format!(
                "OwnInput {{ element: {element:?}, may_be_changed: {may_be_changed}, bytes: include_bytes!({path:?}) }},"
            )
        };
        let cases: String = self
            .loops
            .variants
            .iter()
            .map(|variant| self.generate_case(variant).replace('\n', " ") + "\n")
            .collect();
        let pointers: String = self
            .loops
            .variants
            .iter()
            .filter(|_| self.target.is_wasm())
            .map(generate_pointer_export)
            .collect();
        let description = Description {
            author: Author::User,
            compiler: self.compiler.to_owned(),
            debug: false,
            targets: vec![self.target],
            experiments: Vec::new(),
        };
        let allocator = "#[global_allocator] static LANEBENCH_ALLOCATOR: lanebench_guest::functions::Counting = lanebench_guest::functions::Counting;";
        format!(
            "{attributes} #![allow(unused_imports, unused_unsafe, unsafe_op_in_unsafe_fn, dead_code, unused_attributes, unexpected_cfgs)] \
            #[allow(warnings)] mod lanebench_functions {{ use super::{{lanebench_guest::functions::*, user}}; pub fn all() -> Functions {{ let mut cases = Vec::new();
            {cases} Functions::new({module}, {experiment}, cases, &[{inputs}]) }} }}
            #[path = {file:?}] mod user;
            use user::*;
            #[macro_use] extern crate lanebench_guest;
            export_module!(lanebench_guest, lanebench_functions::all());
            {allocator}
            {pointers}",
            attributes = self.loops.crate_attributes.replace('\n', " "),
            file = self.file,
            inputs = self.inputs.iter().map(input).collect::<String>(),
            module = format_json_object(json!(description), "experiments"),
            experiment = format_json_object(json!(self.experiment), "cases"),
            allocator = if self.counts_allocations { allocator } else { "" },
        )
    }

    fn generate_case(&self, variant: &Variant) -> String {
        let Variant { function, condition, abi, parameters, signature, .. } = variant;
        let (name, build) = (variant.name().to_owned(), self.build.clone());
        let info = CaseInfo {
            variant: name,
            target: self.target,
            role: Role::Variant,
            build,
            class: None,
        };
        let has_same_signature = |other: &&Variant| {
            signature.is_some()
                && other.signature == *signature
                && other.condition == "all()"
                && other.features.is_empty()
        };
        let first =
            &self.loops.variants.iter().find(has_same_signature).unwrap_or(variant).function;
        let names = || (0..parameters.len()).map(|index| format!("a{index}"));
        let call = match self.loops.input {
            Some(length) => generate_supplied_call(variant, length),
            None => format!(
                "Call::generated(function, |function, {}| unsafe {{ function({}) }})",
                nest_pairs(names()),
                names().collect::<Vec<_>>().join(", ")
            ),
        };
        format!(
            "#[cfg({condition})] if {can_run} {{
                let function: unsafe {abi} fn({blanks}) -> _ = user::{function};
                let call = {call};
                let observer = (&&&&&call.result()).observer();
                cases.push(call.case({description}, user::{function} as *const () as usize, observer, {first}));
            }}",
            can_run = self.generate_feature_test(variant),
            blanks = vec!["_"; parameters.len()].join(", "),
            description = format_json_object(json!(info), "class"),
            first = if first == function { "function".to_owned() } else { format!("user::{first}") },
        )
    }

    fn generate_feature_test(&self, variant: &Variant) -> String {
        let test_feature = |feature: &String| match self.target.architecture() {
            Architecture::X64 if self.is_highest => {
                format!("std::arch::is_x86_feature_detected!({feature:?})")
            }
            Architecture::Arm64 if self.is_highest => {
                format!("std::arch::is_aarch64_feature_detected!({feature:?})")
            }
            _ => format!("cfg!(target_feature = {feature:?})"),
        };
        variant
            .features
            .iter()
            .map(test_feature)
            .chain(["true".to_owned()])
            .collect::<Vec<_>>()
            .join(" && ")
    }
}

/// Takes each argument from `input`'s result, which is a tuple of `length` or else one value. Deref
/// coercion then lends a `Vec` as a slice, and a `String` as a `str`.
fn generate_supplied_call(variant: &Variant, length: Option<usize>) -> String {
    let parameters = &variant.parameters;
    let is_whole = parameters.len() == 1 && (length.is_none() || parameters[0].is_tuple);
    let each = |make: &dyn Fn(Passing, String, String) -> String| -> Vec<String> {
        let field = |index| if is_whole { String::new() } else { format!(".{index}") };
        parameters
            .iter()
            .enumerate()
            .map(|(index, parameter)| {
                make(parameter.passing, field(index), ".1".repeat(index) + ".0")
            })
            .collect()
    };
    let observer = |field: &str| format!("(&&&&&probe(&all{field})).observer()");
    let probes =
        each(&|_, field, _| format!("({}, (&&probe(&all{field})).cloner())", observer(&field)));
    let shared = each(&|passing, field, nth| match passing {
        Passing::Shared => format!("Shared::new(all{field}, (probes{nth}).0)"),
        _ => "()".to_owned(),
    });
    let used = each(&|passing, field, nth| match passing {
        Passing::Shared => "()".to_owned(),
        _ => format!(
            "Remade::new(all{field}, {}, (probes{nth}).0, (probes{nth}).1, move || user::input(size){field})",
            passing == Passing::Mutable
        ),
    });
    let arguments = each(&|passing, _, nth| match passing {
        Passing::Shared => format!("&(shared{nth}).0"),
        Passing::Mutable => format!("(used{nth}).lend()"),
        Passing::ByValue => format!("(used{nth}).give()"),
    });
    let lent: Vec<_> =
        parameters.iter().map(|parameter| parameter.passing == Passing::Mutable).collect();
    let [probes, shared, used] = [probes, shared, used].map(|all| nest_pairs(all.into_iter()));
    format!(
        "Call::supplied(function, &{lent:?}, |generator| {{
            let size = generator.size; let all = user::input(size); let probes = {probes}; ({shared}, {used})
        }}).by(|function, shared, used| unsafe {{ function({}) }})",
        arguments.join(", ")
    )
}

pub fn pointer_name(variant: &str) -> String {
    format!("lanebench_pointer_{variant}")
}

/// Lets a listing find a function in a wasm file without running it.
fn generate_pointer_export(variant: &Variant) -> String {
    let (Variant { function, condition, features, .. }, name) =
        (variant, pointer_name(variant.name()));
    let features: String =
        features.iter().map(|name| format!(", target_feature = {name:?}")).collect();
    format!(
        "#[cfg(all({condition}{features}))] const _: () = {{ #[unsafe(export_name = {name:?})] extern \"C\" fn pointer() -> usize {{ user::{function} as *const () as usize }} }};"
    )
}
