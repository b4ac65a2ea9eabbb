//! Colours a line of Rust, assembly or wasm text. None of them needs more than its words for that.

use lanebench_report::document::escape_html;

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Assembly,
    Wasm,
}

const RUST_KEYWORDS: &str = "as break const continue else enum fn for if impl in let loop match mod move mut pub return self static struct trait type unsafe use where while";
const WASM_KEYWORDS: &str = "func param result local loop block if then else end br br_if return";

/// The whole line, in pieces, each with its class or with none.
fn pieces(line: &str, language: Language) -> Vec<(&'static str, &str)> {
    let comment = if language == Language::Rust { "//" } else { ";;" };
    let in_word = |letter: char| {
        letter.is_alphanumeric()
            || letter == '_'
            || (language != Language::Rust && ".$".contains(letter))
    };
    let (mut pieces, mut rest, mut first) = (Vec::new(), line, true);
    while let Some(start) = rest.chars().next() {
        let (class, length) = if rest.starts_with(comment)
            || (language == Language::Rust && rest.starts_with("#["))
        {
            ("comment", rest.len())
        } else if start == '"' {
            ("literal", rest[1..].find('"').map_or(rest.len(), |end| end + 2))
        } else if in_word(start) {
            let length = rest.find(|letter| !in_word(letter)).unwrap_or(rest.len());
            (word_class(&rest[..length], language, std::mem::take(&mut first)), length)
        } else {
            (
                "",
                rest.char_indices()
                    .skip(1)
                    .find(|&(_, letter)| in_word(letter) || "\"/;#".contains(letter))
                    .map_or(rest.len(), |(at, _)| at),
            )
        };
        pieces.push((class, &rest[..length]));
        rest = &rest[length..];
    }
    pieces
}

fn word_class(word: &str, language: Language, is_first: bool) -> &'static str {
    let is_one_of = |words: &str| words.split(' ').any(|keyword| keyword == word);
    let is_number_type = word.len() > 1
        && word.starts_with(['i', 'u', 'f', 'v'])
        && word[1..].starts_with(|letter: char| letter.is_ascii_digit());
    match language {
        _ if word.starts_with(|letter: char| letter.is_ascii_digit()) => "literal",
        Language::Rust if is_one_of(RUST_KEYWORDS) => "keyword",
        Language::Rust
            if is_number_type
                || word == "usize"
                || word.starts_with(|letter: char| letter.is_ascii_uppercase()) =>
        {
            "type"
        }
        Language::Wasm if is_one_of(WASM_KEYWORDS) => "keyword",
        Language::Wasm if is_number_type => "type",
        Language::Assembly if is_first => "keyword",
        Language::Assembly
            if is_number_type
                || word.contains("mm")
                || word.starts_with('q') && word.len() <= 3 =>
        {
            "type"
        }
        _ => "",
    }
}

pub fn highlighted(line: &str, language: Language) -> String {
    let piece = |(class, text)| match (class, escape_html(text)) {
        ("", text) => text,
        (class, text) => format!("<span class=\"{class}\">{text}</span>"),
    };
    pieces(&line.replace('\t', "  "), language).into_iter().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    #[test]
    fn words_get_their_classes() {
        let classed = |line, language| {
            pieces(line, language)
                .into_iter()
                .filter(|(class, _)| !class.is_empty())
                .collect::<Vec<_>>()
        };
        assert_eq!(
            classed("let x: i32 = 0; // let", Language::Rust),
            [("keyword", "let"), ("type", "i32"), ("literal", "0"), ("comment", "// let")]
        );
        assert_eq!(
            classed("vpaddd ymm0, [rdi+0x20]", Language::Assembly),
            [("keyword", "vpaddd"), ("type", "ymm0"), ("literal", "0x20")]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_pieces_add_up_to_the_line(line in "[a-z0-9 \"/;#\\[$.é→]{0,30}") {
            for language in [Language::Rust, Language::Assembly, Language::Wasm] {
                prop_assert_eq!(pieces(&line, language).into_iter().map(|(_, text)| text).collect::<String>(), line.clone());
            }
        }
    }
}
