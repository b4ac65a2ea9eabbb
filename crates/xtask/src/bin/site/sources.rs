//! A lesson's source, and the functions in it that each variant calls.

use crate::files::{files_in, workspace};
use anyhow::Result;
use lanebench_build::loops::source::{Definition, parse_definitions};
use lanebench_kernels::VariantBody;
use lanebench_model::Architecture::{self, Arm64, Wasm, X64};
use lanebench_site::catalogue::{Source, Sources, VariantSource};
use std::{fs, path::PathBuf};
use syn::visit::Visit;

/// Files that are each the `loops` module on one architecture.
const PER_ARCHITECTURE: [(Architecture, &str); 3] =
    [(Wasm, "wasm"), (X64, "x64"), (Arm64, "arm64")];

pub fn of(folder: &str, also_read: &[String]) -> Result<Sources> {
    let root = workspace().join("crates/kernels/src");
    let mut paths = files_in(root.join("experiments").join(folder))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    paths.extend(also_read.iter().map(|path| root.join(path)));
    // The loops are what a reader came for, and the definition matters least.
    paths.sort_by_key(|path| (!path.ends_with("loops.rs"), path.ends_with("mod.rs")));
    let read = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Source { name, text: fs::read_to_string(path)?.replace('\r', "") })
    };
    let files: Vec<_> = paths.iter().map(read).collect::<Result<_>>()?;

    let mut known = Vec::new();
    for file in files
        .iter()
        .filter(|it| !["mod.rs", "lanes.rs", "scalar.rs"].contains(&&*it.name))
        .chain([&read(&root.join("ceilings.rs"))?])
    {
        let stem = file.name.trim_end_matches(".rs");
        known.extend(parse_definitions(&file.text)?.into_iter().map(|it| (stem.to_owned(), it)));
    }
    let bodies: Vec<_> =
        lanebench_kernels::bodies().into_iter().filter(|it| it.folder == folder).collect();
    let mut variants = Vec::new();
    for same in bodies.chunk_by(|a, b| (&a.experiment, a.variant) == (&b.experiment, b.variant)) {
        for (architecture, own) in PER_ARCHITECTURE {
            let texts = same.iter().map(|body| called_by(body, &known, own));
            let text = texts.collect::<Result<Vec<_>>>()?.join("\n\n");
            let (experiment, variant) = (same[0].experiment.clone(), same[0].variant.to_owned());
            variants.push(VariantSource { experiment, variant, architecture, text });
        }
    }
    add_calls(&mut variants, &bodies);
    Ok(Sources { files, variants })
}

/// Variants that share their functions differ in how they call them.
fn add_calls(variants: &mut [VariantSource], bodies: &[VariantBody]) {
    let all = variants.to_vec();
    for own in variants {
        let is_alike = |it: &VariantSource| {
            (&it.experiment, it.architecture, &it.text)
                == (&own.experiment, own.architecture, &own.text)
                && it.variant != own.variant
        };
        let body =
            bodies.iter().find(|it| it.experiment == own.experiment && it.variant == own.variant);
        if let Some(body) = body.filter(|_| all.iter().any(is_alike)) {
            let call = body.body.split_whitespace().collect::<String>().replace(',', ", ");
            let call =
                call.rsplit("loops::").next().unwrap_or_default().trim_end_matches([';', ' ', '}']);
            own.text = format!("// Called as {call}\n{}", own.text);
        }
    }
}

/// The definitions that a body names, or else the body itself.
fn called_by(
    body: &VariantBody,
    known: &[(String, Definition)],
    architecture: &str,
) -> Result<String> {
    struct Paths(Vec<Vec<String>>);
    impl Visit<'_> for Paths {
        fn visit_expr_call(&mut self, call: &syn::ExprCall) {
            // A lone name is a function only where it is called.
            let path = |expression: &syn::Expr, shortest| match expression {
                syn::Expr::Path(it) if it.path.segments.len() >= shortest => {
                    Some(it.path.segments.iter().map(|it| it.ident.to_string()).collect())
                }
                _ => None,
            };
            self.0.extend(
                path(&call.func, 1)
                    .into_iter()
                    .chain(call.args.iter().filter_map(|it| path(it, 2))),
            );
            syn::visit::visit_expr_call(self, call);
        }
    }
    let mut paths = Paths(Vec::new());
    if !body.body.is_empty() {
        paths.visit_expr(&syn::parse_str(&body.body.replace("$crate", "crate"))?);
    }
    let is_named = |path: &[String], (file, definition): &(String, Definition)| {
        let file = if file == architecture { "loops" } else { file };
        let mut path = path.iter().rev();
        path.next() == Some(&definition.name)
            && path
                .next()
                .is_none_or(|module| module == definition.module.as_deref().unwrap_or(file))
    };
    let found = paths.0.iter().flat_map(|path| known.iter().filter(|known| is_named(path, known)));
    let texts: Vec<_> = found.map(|(_, definition)| definition.text.as_str()).collect();
    Ok(if texts.is_empty() { body.body.to_owned() } else { texts.join("\n\n") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_gets_the_functions_that_it_calls_and_no_others() {
        let forms = ["x64", "arm64"].map(|name| format!("experiments/sum_index/{name}.rs"));
        for (folder, experiment, variant, wanted, unwanted) in [
            ("branches", "branches", "sorted", "fn branching", "fn branchless"),
            ("float_sum", "float-sum", "accumulators-4", "fn accumulators", "fn scalar"),
            ("bit_counts", "popcount-u8", "simd", "fn popcount", "fn leading"),
            ("sum_alignment", "sum-alignment", "inc32-cmp32-at-3c", "inc ecx", "w9"),
            ("shuffle", "shuffle-chain", "simd-cross-lane", "fn across_lanes", "fn within_lanes"),
            ("wavelet", "wavelet-upscale", "auto", "for Auto", "for Scalar"),
            ("data_alignment", "data-alignment", "offset-56", "as offset(simd, memory, 56)", "52"),
            ("sum", "sum", "limit", "fn read", "fn scalar"),
        ] {
            let variants = of(folder, &forms).unwrap().variants;
            let is_it = |it: &&VariantSource| {
                (&*it.experiment, &*it.variant, it.architecture) == (experiment, variant, X64)
            };
            let text = &variants.iter().find(is_it).unwrap().text;
            assert!(text.contains(wanted) && !text.contains(unwanted), "{variant}: {text}");
        }
    }
}
