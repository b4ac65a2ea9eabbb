//! Extracts the variants of a file from its syntax. Type checking is left to the compiler.

use super::number::Number;
use anyhow::{Result, ensure};
use quote::ToTokens;
use std::fmt;
use syn::{
    Attribute, FnArg, Item, ItemFn, Lit, PathArguments, ReturnType, Type, TypeReference, Visibility,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Passing {
    ByValue,
    Shared,
    Mutable,
}

#[derive(Debug)]
pub struct Parameter {
    pub passing: Passing,
    /// The type as written, without the reference.
    pointee: String,
    /// The element type of a slice or a `Vec`.
    element: Option<String>,
    pub is_tuple: bool,
}

#[derive(Debug)]
pub struct Variant {
    /// The identifier as written, which may be raw, such as `r#loop`.
    pub function: String,
    /// The `cfg` predicate under which the function exists.
    pub condition: String,
    /// The CPU features of its `#[target_feature]` attributes.
    pub features: Vec<String>,
    pub abi: String,
    pub parameters: Vec<Parameter>,
    /// The signature as text, or `None` if it contains `impl Trait`.
    pub signature: Option<String>,
}

#[derive(Debug)]
pub struct Loops {
    pub variants: Vec<Variant>,
    /// `Some` if the file defines `input`. The inner value is the length of its result, if that is
    /// a tuple.
    pub input: Option<Option<usize>>,
    /// The inner attributes that are valid only at a crate root.
    pub crate_attributes: String,
    pub has_allocator: bool,
}

/// A parameter type that `--input` can supply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sequence {
    Numbers(Number),
    Text,
}

impl fmt::Display for Sequence {
    /// Writes the element type.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(number) => number.fmt(f),
            Self::Text => f.write_str("str"),
        }
    }
}

impl Variant {
    pub fn name(&self) -> &str {
        self.function.trim_start_matches("r#")
    }

    /// Returns the parameters that receive `file_count` input files, and whether each is a `&mut`.
    pub fn list_input_parameters(&self, file_count: usize) -> Vec<(Sequence, bool)> {
        let mut sequences: Vec<_> = self
            .parameters
            .iter()
            .filter_map(|parameter| {
                Some((parameter.get_sequence()?, parameter.passing == Passing::Mutable))
            })
            .collect();
        if sequences.len() != file_count && sequences.iter().any(|(_, is_mutable)| !is_mutable) {
            sequences.retain(|(_, is_mutable)| !is_mutable);
        }
        sequences
    }

    /// Formats an `input` function for the user to complete.
    pub fn format_input_template(&self) -> String {
        let (types, values): (Vec<_>, Vec<_>) =
            self.parameters.iter().map(Parameter::format_owned).unzip();
        let [types, values] = [types, values].map(|items| match &items[..] {
            [item] => item.clone(),
            _ => format!("({})", items.join(", ")),
        });
        format!("pub fn input(size: usize) -> {types} {{\n    {values}\n}}")
    }
}

fn format_tokens(tokens: &impl ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    [
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ::", "::"),
        (":: ", "::"),
        (" ,", ","),
        (" ;", ";"),
        ("& ", "&"),
    ]
    .into_iter()
    .fold(spaced, |text, (from, to)| text.replace(from, to))
}

impl Parameter {
    fn from_type(parameter_type: &Type) -> Self {
        let (passing, pointee) = match parameter_type {
            Type::Reference(TypeReference { mutability: None, elem, .. }) => {
                (Passing::Shared, &**elem)
            }
            Type::Reference(reference) => (Passing::Mutable, &*reference.elem),
            other => (Passing::ByValue, other),
        };
        let element = match pointee {
            Type::Slice(slice) => Some(format_tokens(&slice.elem)),
            Type::Path(path)
                if let Some(segment) = path.path.segments.last()
                    && segment.ident == "Vec"
                    && let PathArguments::AngleBracketed(generics) = &segment.arguments =>
            {
                generics.args.first().map(format_tokens)
            }
            _ => None,
        };
        let is_tuple = matches!(pointee, Type::Tuple(_));
        Self { passing, pointee: format_tokens(pointee), element, is_tuple }
    }

    pub fn is_scalar(&self) -> bool {
        Number::from_name(&self.pointee).is_some() || matches!(&*self.pointee, "bool" | "char")
    }

    fn get_sequence(&self) -> Option<Sequence> {
        match &*self.pointee {
            "str" | "String" => Some(Sequence::Text),
            _ => Number::from_name(self.element.as_ref()?).map(Sequence::Numbers),
        }
    }

    /// Returns the owned type that `input` would return, and a placeholder expression for its
    /// value.
    fn format_owned(&self) -> (String, String) {
        let name = self.element.as_ref().unwrap_or(&self.pointee);
        let format_value = |number: &str| {
            Number::from_name(name)
                .map_or(format!("todo!({name:?})"), |_| format!("{number} as {name}"))
        };
        match self.element {
            Some(_) => (
                format!("Vec<{name}>"),
                format!("(0..size).map(|index| {}).collect()", format_value("index")),
            ),
            None if self.get_sequence().is_some() => {
                ("String".to_owned(), "\"a\".repeat(size)".to_owned())
            }
            None => (name.clone(), format_value("3")),
        }
    }
}

pub fn parse_loops(file: &syn::File) -> Result<Loops> {
    let public_functions = file.items.iter().filter_map(|item| match item {
        Item::Fn(function) if matches!(function.vis, Visibility::Public(_)) => Some(function),
        _ => None,
    });
    let (mut variants, mut input) = (Vec::<Variant>::new(), None);
    for function in public_functions {
        if is_input(function) {
            let ReturnType::Type(_, returned) = &function.sig.output else { continue };
            input = Some(match &**returned {
                Type::Tuple(tuple) => Some(tuple.elems.len()),
                _ => None,
            });
            continue;
        }
        let parsed = parse_variant(function)?;
        // One name may have a body for each architecture.
        match variants.iter_mut().find(|variant| variant.function == parsed.function) {
            Some(existing) => {
                existing.condition = format!("any({}, {})", existing.condition, parsed.condition);
            }
            None => variants.push(parsed),
        }
    }
    ensure!(
        !variants.is_empty(),
        "it has no top-level `pub fn` to time, such as `pub fn total(values: &[f32]) -> f32`"
    );
    let is_root_only = |attribute: &&Attribute| {
        let text = format_tokens(&attribute.meta);
        !attribute.path().is_ident("doc")
            && text.split(['(', ' ', ',']).any(|word| matches!(word, "feature" | "recursion_limit"))
    };
    let root_only = file.attrs.iter().filter(is_root_only);
    let crate_attributes =
        root_only.map(|attribute| attribute.to_token_stream().to_string()).collect();
    let is_allocator = |attribute: &Attribute| attribute.path().is_ident("global_allocator");
    let has_allocator = file
        .items
        .iter()
        .any(|item| matches!(item, Item::Static(item) if item.attrs.iter().any(is_allocator)));
    Ok(Loops { variants, input, crate_attributes, has_allocator })
}

/// A function named `input` with any other parameters is an ordinary variant.
fn is_input(function: &ItemFn) -> bool {
    let takes_size = matches!(function.sig.inputs.first(), Some(FnArg::Typed(argument)) if format_tokens(&argument.ty) == "usize");
    function.sig.ident == "input" && takes_size && function.sig.inputs.len() == 1
}

fn contains_impl(text: &str) -> bool {
    let is_delimiter = |character: char| !character.is_alphanumeric() && character != '_';
    text.split(is_delimiter).any(|word| word == "impl")
}

fn parse_variant(ItemFn { sig, attrs, .. }: &ItemFn) -> Result<Variant> {
    let types = sig.inputs.iter().filter_map(|argument| match argument {
        FnArg::Typed(argument) => Some(&*argument.ty),
        FnArg::Receiver(_) => None,
    });
    let type_names: Vec<_> = types.clone().map(format_tokens).collect();
    let is_plain = sig.generics.params.len() == sig.generics.lifetimes().count()
        && sig.asyncness.is_none()
        && !type_names.iter().any(|name| contains_impl(name));
    ensure!(
        is_plain,
        "`pub fn {}` is generic or async. Remove its `pub`, and call it from a plain `pub fn` with the types to time",
        sig.ident
    );
    let (mut conditions, mut features) = (Vec::new(), Vec::new());
    for list in attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok()) {
        if list.path.is_ident("cfg") {
            conditions.push(list.tokens.to_string());
        } else if list.path.is_ident("target_feature")
            && let Ok(argument) = list.parse_args::<syn::MetaNameValue>()
            && let syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(names), .. }) = argument.value
        {
            features.extend(names.value().split(',').map(|name| name.trim().to_owned()));
        }
    }
    let abi = format_tokens(&sig.abi);
    let signature = format!("{abi} {type_names:?} {}", format_tokens(&sig.output));
    Ok(Variant {
        function: sig.ident.to_string(),
        condition: format!("all({})", conditions.join(", ")),
        features,
        abi,
        parameters: types.map(Parameter::from_type).collect(),
        signature: (!contains_impl(&signature)).then_some(signature),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_text(text: &str) -> Loops {
        parse_loops(&syn::parse_file(text).unwrap()).unwrap()
    }

    #[test]
    fn only_top_level_public_functions_are_variants() {
        let loops = parse_text(
            "#![feature(a)] #![allow(unused)] fn helper() {} /* pub fn no() {} */ mod m { pub fn inner() {} } pub(crate) fn g() {}
            #[cfg(unix)] pub fn a(x: &mut [u8]) {} #[cfg(windows)] pub fn a(x: &mut [u8]) {}
            #[target_feature(enable = \"avx2,fma\")] pub unsafe fn b(x: &mut [u8]) {} pub fn input(n: usize) -> (u8, u8) {}",
        );
        let variants: Vec<_> = loops
            .variants
            .iter()
            .map(|variant| (&*variant.condition, variant.features.join("+")))
            .collect();
        assert_eq!(
            variants,
            [("any(all(unix), all(windows))", String::new()), ("all()", "avx2+fma".into())]
        );
        assert_eq!(
            (loops.input, &*loops.crate_attributes.replace(' ', "")),
            (Some(Some(2)), "#![feature(a)]")
        );
    }

    #[test]
    fn the_input_template_returns_owned_types() {
        let variant =
            &parse_text("pub fn f(a: &mut [P], b: &str, c: &Map<u8, u8>, d: f32) {}").variants[0];
        assert!(
            variant
                .format_input_template()
                .starts_with("pub fn input(size: usize) -> (Vec<P>, String, Map<u8, u8>, f32) {")
        );
    }

    #[test]
    fn input_files_supply_immutable_parameters_unless_each_sequence_has_a_file() {
        let variant = &parse_text("pub fn f(to: &mut [u8], k: u8, from: Vec<u8>) {}").variants[0];
        assert_eq!(
            [1, 2].map(|count| variant
                .list_input_parameters(count)
                .iter()
                .map(|&(_, is_mutable)| is_mutable)
                .collect::<Vec<_>>()),
            [vec![false], vec![true, false]]
        );
    }
}
