//! Extracts functions from a Rust file, to show beside their compiled code.

use anyhow::Result;
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Item, spanned::Spanned};

/// A function, or the methods of a type.
pub struct Definition {
    /// The inline module that it is in, if any.
    pub module: Option<String>,
    pub name: String,
    /// From its doc comment to its closing brace.
    pub text: String,
}

pub fn parse_definitions(file: &str) -> Result<Vec<Definition>> {
    let mut definitions = Vec::new();
    let lines: Vec<_> = file.lines().collect();
    collect_definitions(&syn::parse_file(file)?.items, None, &lines, &mut definitions);
    Ok(definitions)
}

fn collect_definitions(
    items: &[Item],
    module: Option<String>,
    lines: &[&str],
    definitions: &mut Vec<Definition>,
) {
    for item in items {
        let name = match item {
            Item::Fn(function) => Some(function.sig.ident.to_string()),
            Item::Impl(methods) => {
                methods.self_ty.to_token_stream().into_iter().next().map(|name| name.to_string())
            }
            // A macro call that declares a function.
            Item::Macro(call) if call.ident.is_none() => {
                let is_fn =
                    |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "fn");
                let mut tokens =
                    call.mac.tokens.clone().into_iter().skip_while(|token| !is_fn(token));
                tokens.nth(1).map(|name| name.to_string())
            }
            Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                collect_definitions(items, Some(ident.to_string()), lines, definitions);
                None
            }
            _ => None,
        };
        let Some(name) = name else { continue };
        let item_lines = &lines[item.span().start().line - 1..item.span().end().line];
        let indent = " ".repeat(item_lines[0].len() - item_lines[0].trim_start().len());
        let text: Vec<_> = item_lines
            .iter()
            .filter(|line| line.trim() != "#[inline(always)]")
            .map(|line| line.strip_prefix(&indent).unwrap_or(line))
            .collect();
        let name = name.trim_start_matches("r#").to_owned();
        definitions.push(Definition { module: module.clone(), name, text: text.join("\n") });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_found_by_syntax_and_not_by_its_layout() {
        let file = "const S: &str = \"fn no() {\n}\";\nmod m {\n    /// Why.\n    pub unsafe fn a(\n    ) { {\n    } }\n}\nform! { fn b {} }";
        let definitions = parse_definitions(file).unwrap();
        let names: Vec<_> = definitions
            .iter()
            .map(|definition| (definition.module.as_deref(), definition.name.as_str()))
            .collect();
        assert_eq!(names, [(Some("m"), "a"), (None, "b")]);
        assert_eq!(definitions[0].text, "/// Why.\npub unsafe fn a(\n) { {\n} }");
    }
}
