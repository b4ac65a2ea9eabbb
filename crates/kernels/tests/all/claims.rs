//! Each variant's compiled code is what its name says, on every target.

use crate::builds;
use lanebench_explain::{CaseListing, Line};
use lanebench_model::Target;
use std::collections::BTreeSet;

struct Case {
    experiment: String,
    listing: CaseListing,
}

impl Case {
    fn hot(&self) -> &[Line] {
        let function = self
            .listing
            .functions
            .iter()
            .rfind(|function| function.hot_loop().is_some())
            .expect("it has a loop");
        function.body(function.hot_loop().unwrap())
    }

    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.listing.functions.iter().flat_map(|function| &function.lines)
    }

    fn count(&self, mnemonics: &[&str]) -> usize {
        self.hot().iter().filter(|line| mnemonics.contains(&line.mnemonic())).count()
    }

    fn is_on(&self, architecture: &str) -> bool {
        self.listing.target.name().starts_with(architecture)
    }
}

/// Holds `claim` against each of the cases that are `wanted`, of which there must be some.
fn all(wanted: impl Fn(&str, &str) -> bool, claim: impl Fn(&Case) -> Result<(), String>) {
    let (mut checked, mut broken) = (0, Vec::new());
    for (experiment, listings) in
        builds::all().iter_mut().flat_map(|build| build.all_listings().unwrap())
    {
        for listing in listings.into_iter().filter(|listing| wanted(&experiment, &listing.variant))
        {
            let case = Case { experiment: experiment.clone(), listing };
            checked += 1;
            broken.extend(claim(&case).err().map(|why| {
                format!("{experiment} {}@{}: {why}", case.listing.variant, case.listing.target)
            }));
        }
    }
    assert!(checked > 0 && broken.is_empty(), "of {checked} cases:\n{}", broken.join("\n"));
}

fn require(holds: bool, why: impl std::fmt::Debug) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{why:?}")) }
}

fn none<'a>(
    mut lines: impl Iterator<Item = &'a Line>,
    is_bad: impl Fn(&Line) -> bool,
) -> Result<(), String> {
    lines.find(|line| is_bad(line)).map_or(Ok(()), |line| Err(line.text.clone()))
}

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text.trim()).collect()
}

fn touches_stack(line: &Line) -> bool {
    ["[rsp", "[sp", "[x29"].iter().any(|base| line.text.contains(base))
}

fn is_scalar(experiment: &str, variant: &str) -> bool {
    let names = [
        "scalar",
        "unrolled",
        "accumulators",
        "random",
        "sorted",
        "branchless",
        "dependent",
        "independent",
        "rows",
        "columns",
        "tiles",
    ];
    experiment.starts_with("sum-")
        || experiment.starts_with("selftest")
        || names.iter().any(|name| variant.starts_with(name))
}

#[test]
fn scalar_code_has_no_packed_arithmetic() {
    all(is_scalar, |case| {
        // arm64 counts the bits of even one value in a vector register.
        let counts_one = |line: &Line| {
            case.experiment.starts_with("popcount") && case.is_on("arm64") && line.vector_bits <= 64
        };
        // Saving registers, as Windows asks for, and copying arguments is not the job's arithmetic.
        let only_moves = |line: &Line| {
            touches_stack(line)
                && ["mov", "ld", "st"].iter().any(|name| line.mnemonic().starts_with(name))
        };
        // Nor are the two divisions that lay out a picture's grid, once a call.
        let lays_out = |line: &Line| {
            case.experiment == "mandelbrot"
                && ["unpcklps", "divps", "shufps"].contains(&line.mnemonic())
                && !case.hot().contains(line)
        };
        none(case.lines(), |line| {
            line.vector_bits > 0 && !counts_one(line) && !only_moves(line) && !lays_out(line)
        })
    });
}

#[test]
fn scalar_code_calls_no_bulk_fill_or_copy() {
    all(is_scalar, |case| {
        none(case.lines(), |line| {
            ["memset", "memcpy", "memmove", "memory.fill", "memory.copy"]
                .iter()
                .any(|name| line.text.contains(name))
        })
    });
}

#[test]
fn a_scalar_hot_loop_does_not_spill() {
    all(is_scalar, |case| {
        // A wavelet's dozens of loops share the registers, so a long one may reload its stride.
        let allowed =
            if case.experiment.starts_with("wavelet") { case.hot().len() / 32 } else { 0 };
        let spills: Vec<_> =
            case.hot().iter().filter(|line| touches_stack(line)).map(|line| &line.text).collect();
        require(spills.len() <= allowed, spills)
    });
}

#[test]
fn a_native_scalar_loop_takes_one_element_a_step() {
    all(
        |experiment, variant| variant == "scalar" && ["sum", "float-sum"].contains(&experiment),
        |case| {
            require(
                case.is_on("wasm")
                    || case.hot().iter().filter(|line| line.text.contains('[')).count() == 1,
                texts(case.hot()),
            )
        },
    );
}

#[test]
fn simd_code_uses_its_targets_vectors() {
    all(
        |_, variant| variant.starts_with("simd") || variant.starts_with("offset"),
        |case| {
            // A shuffle's window is 32 bytes, whatever the target.
            let wanted = case
                .listing
                .target
                .vector_bits()
                .min(if case.experiment.starts_with("shuffle") { 256 } else { 512 });
            let lines = if case.listing.variant == "simd-indirect" {
                &case.listing.functions[1].lines
            } else {
                case.hot()
            };
            require(
                wanted > 0 && lines.iter().map(|line| line.vector_bits).max() == Some(wanted),
                texts(lines),
            )
        },
    );
}

#[test]
fn tuned_loops_call_nothing_and_gather_nothing() {
    all(
        |_, variant| variant == "simd",
        |case| {
            let in_loops = case
                .listing
                .kernel()
                .loops
                .iter()
                .flat_map(|each| case.listing.kernel().body(each));
            none(in_loops, |line| {
                ["call", "bl", "blr", "call_indirect"].contains(&line.mnemonic())
                    || line.mnemonic().contains("gather")
            })
        },
    );
}

#[test]
fn the_compiler_leaves_alone_what_the_lessons_say_that_it_does() {
    all(
        |experiment, variant| {
            variant == "auto" && ["float-sum", "prefix-sum", "histogram"].contains(&experiment)
        },
        |case| {
            none(case.hot().iter(), |line| line.vector_bits > 0 && line.mnemonic().contains("add"))
        },
    );
}

#[test]
fn simd_indirect_calls_through_a_pointer() {
    all(
        |_, variant| variant == "simd-indirect",
        |case| {
            let is_indirect = |line: &Line| {
                ["call", "blr", "call_indirect"].contains(&line.mnemonic())
                    && !line.text.contains('<')
            };
            require(case.hot().iter().any(is_indirect), texts(case.hot()))
        },
    );
}

#[test]
fn simd_rebroadcast_goes_through_the_stack() {
    all(
        |_, variant| variant == "simd-rebroadcast",
        |case| {
            let lanes = usize::from(case.listing.target.vector_bits() / 32);
            let (small_stores, wide_loads) = if case.is_on("wasm") {
                // One load of each step is the data's, and the other is of what was just stored.
                (
                    case.count(&["i32.store"]),
                    case.count(&["v128.load"]) - case.count(&["v128.store"]),
                )
            } else {
                let on_stack = |wide: bool| {
                    case.hot()
                        .iter()
                        .filter(|line| touches_stack(line) && (line.vector_bits > 0) == wide)
                        .count()
                };
                (on_stack(false), on_stack(true))
            };
            require(wide_loads > 0 && small_stores == lanes * wide_loads, texts(case.hot()))
        },
    );
}

#[test]
fn the_two_shuffles_use_different_instructions() {
    all(
        |experiment, variant| experiment.starts_with("shuffle") && variant != "scalar",
        |case| {
            let within = case.count(&["pshufb", "vpshufb", "i8x16.swizzle"]);
            let crossing = case.count(&["vpermq", "vpermpd", "vperm2i128", "vperm2f128"]);
            let tables = |pairs: bool| {
                case.hot()
                    .iter()
                    .filter(|line| {
                        line.mnemonic() == "tbl" && (line.text.matches(".16b").count() > 3) == pairs
                    })
                    .count()
            };
            let found = (within, crossing, case.count(&["vpermb"]), tables(false), tables(true));
            // Eight shuffles of 32 bytes a step.
            let wanted = match (case.listing.target, case.listing.variant == "simd") {
                (Target::X64Avx2 | Target::X64Avx512, true) => (8, 0, 0, 0, 0),
                (Target::X64Avx512, false) => (0, 0, 8, 0, 0),
                (Target::X64Avx2, false) => (16, 8, 0, 0, 0),
                (Target::Arm64Neon, true) => (0, 0, 0, 16, 0),
                (Target::Arm64Neon, false) => (0, 0, 0, 0, 16),
                (_, true) => (16, 0, 0, 0, 0),
                (_, false) => (32, 0, 0, 0, 0),
            };
            require(found == wanted, found)
        },
    );
}

#[test]
#[cfg_attr(all(target_arch = "aarch64", windows), ignore = "code cannot be aligned there")]
fn the_index_forms_differ_as_their_names_say() {
    all(
        |experiment, _| experiment == "sum-index",
        |case| {
            let (name, lines) = (case.listing.variant.as_str(), texts(case.hot()));
            let has = |patterns: &[&str]| {
                lines.iter().any(|line| patterns.iter().any(|pattern| line.starts_with(pattern)))
            };
            let exits = case.hot().iter().filter(|line| {
                line.mnemonic().starts_with('j')
                    || line.mnemonic().starts_with("b.")
                    || line.mnemonic() == "br_if"
            });
            let indexed = has(&["inc ", "add w9, w9", "add x9, x9", "i32.shl"]);
            let found = [
                has(&["mov edi, ecx", "mov w12, w9"]),
                has(&["inc rcx", "add x9, x9", "i64.add"]),
                has(&["cmp rcx, rdx", "cmp x9, x11", "i64.lt_u"]),
                exits.count() == 2,
                !indexed,
            ];
            let wanted = [
                name == "copy32",
                name.starts_with("inc64"),
                name.contains("cmp64"),
                name.ends_with("checked"),
                name == "pointer",
            ];
            let is_placed =
                case.listing.hot_loop().unwrap().line_offset.is_none_or(|offset| offset == 0);
            require(found == wanted && is_placed, lines)
        },
    );
}

#[test]
#[cfg_attr(all(target_arch = "aarch64", windows), ignore = "code cannot be aligned there")]
fn each_alignment_is_the_stated_one_and_some_cross_a_line() {
    let crossing = std::cell::RefCell::new(BTreeSet::new());
    all(
        |experiment, _| experiment == "sum-alignment",
        |case| {
            let (hot, stated) = (
                case.listing.hot_loop().unwrap(),
                case.listing.variant.rsplit('-').next().unwrap(),
            );
            crossing.borrow_mut().insert(hot.extra_lines());
            require(hot.line_offset == u8::from_str_radix(stated, 16).ok(), hot)
        },
    );
    assert_eq!(crossing.into_inner(), BTreeSet::from([0, 1]));
}

#[test]
fn branches_branches_and_branchless_does_not() {
    all(
        |experiment, variant| experiment == "branches" && variant != "simd",
        |case| {
            let is_conditional = |name: &str| {
                (name.starts_with('j') && name != "jmp")
                    || name.starts_with("b.")
                    || ["br_if", "cbz", "cbnz", "tbnz"].contains(&name)
            };
            let branches = case.hot().iter().filter(|line| is_conditional(line.mnemonic())).count();
            let selects = case.hot().iter().any(|line| {
                ["cmov", "csel", "select"].iter().any(|name| line.mnemonic().starts_with(name))
            });
            require(
                if case.listing.variant == "branchless" {
                    branches == 1
                } else {
                    branches >= 2 && !selects
                },
                texts(case.hot()),
            )
        },
    );
}

#[test]
#[cfg_attr(all(target_arch = "aarch64", windows), ignore = "code cannot be aligned there")]
fn no_short_hot_loop_crosses_a_line() {
    // The wavelets have dozens of loops, and one fixed placement.
    all(
        |experiment, _| experiment != "sum-alignment" && !experiment.starts_with("wavelet"),
        |case| {
            case.listing
                .hot_loop()
                .map_or(Ok(()), |hot| require(hot.bytes > 48 || hot.extra_lines() == 0, hot))
        },
    );
}

#[test]
#[cfg_attr(all(target_arch = "aarch64", windows), ignore = "code cannot be aligned there")]
fn every_native_kernel_fixes_its_own_place_in_a_line() {
    let mut kernels = builds::native();
    for (experiment, (_, listings)) in kernels.all_listings().unwrap().into_iter().enumerate() {
        for (case, listing) in (0..).zip(listings) {
            let (address, lines) =
                (kernels.module.code(experiment, case).unwrap()[0], &listing.kernel().lines);
            // The jump over the padding leads to the very next instruction that is listed.
            let is_over_padding = |pair: &&[Line]| {
                ["jmp", "b"].contains(&pair[0].mnemonic())
                    && pair[1].label.as_ref().is_some_and(|label| pair[0].text.ends_with(label))
            };
            let landing = lines
                .windows(2)
                .find(is_over_padding)
                .map(|pair| (address + pair[1].offset as usize) % 16);
            assert_eq!(landing, Some(0), "{}@{}", listing.variant, listing.target);
        }
    }
}

#[test]
fn the_self_tests_unchanged_sides_are_the_same_code_at_different_addresses() {
    let mut kernels = builds::native();
    for (experiment, info) in kernels.module.description().experiments.clone().iter().enumerate() {
        let addresses: BTreeSet<_> = (0..info.cases.len() as u32)
            .map(|case| kernels.module.code(experiment, case).unwrap())
            .collect();
        assert!(!info.hidden || addresses.len() == 6, "{}", info.name);
    }
    let mut builds = builds::all();
    let all = builds.iter_mut().flat_map(|build| build.all_listings().unwrap());
    let trials: Vec<_> =
        all.filter(|(name, cases)| name.starts_with("selftest") && !cases.is_empty()).collect();
    assert!(trials.len() >= 2);
    for (name, cases) in trials {
        assert_eq!(cases[0].summary().hash, cases[1].summary().hash, "{name}");
        let loops: BTreeSet<_> =
            cases.iter().map(|case| texts(case.kernel().body(case.hot_loop().unwrap()))).collect();
        assert_eq!(loops.len(), 1, "{name}");
    }
}

#[test]
fn every_vector_instruction_has_a_meaning() {
    all(
        |_, _| true,
        |case| {
            let mnemonics: BTreeSet<_> =
                case.lines().filter(|line| line.vector_bits > 0).map(Line::mnemonic).collect();
            let unknown: Vec<_> = mnemonics
                .into_iter()
                .filter(|mnemonic| lanebench_explain::glossary::meaning(mnemonic).is_none())
                .collect();
            require(unknown.is_empty(), unknown)
        },
    );
}

#[cfg(feature = "test-wasm")]
#[test]
fn only_the_simd128_build_holds_vector_instructions() {
    for (name, expected) in [("wasm", false), ("wasm-simd128", true)] {
        let file = lanebench_explain::wasm::WasmFile::parse(&builds::wasm_file(name)).unwrap();
        let mut lines =
            (0..file.function_count()).flat_map(|index| file.function(index).unwrap().lines);
        assert_eq!(lines.any(|line| line.vector_bits > 0), expected, "{name}");
    }
}
