use super::{Decimal, InputFile};
use crate::loops::number::Number;
use anyhow::Result;
use proptest::{prelude::*, test_runner::RngSeed};

/// `options` is a column, a decimal mark, or both with a space between.
fn parse_as(number: &str, text: &str, options: &str) -> Result<(String, String)> {
    let (marks, columns): (Vec<_>, Vec<_>) =
        options.split_whitespace().partition(|word| word.parse::<Decimal>().is_ok());
    let input_file = InputFile {
        column: columns.first().map(|column| column.parse().unwrap()),
        decimal: marks.first().map(|mark| mark.parse().unwrap()),
        ..InputFile::default()
    };
    let number = Number::from_name(number).unwrap();
    let (bytes, note) = input_file.parse_numbers(text, number)?;
    let values = bytes.chunks(number.bytes.unwrap()).map(|value| number.format_value(value));
    Ok((values.collect::<Vec<_>>().join(" "), note))
}

fn parse_floats(text: &str, options: &str) -> Result<String> {
    parse_as("f64", text, options).map(|(values, _)| values)
}

#[test]
fn one_column_or_row_parses_identically_in_every_format() {
    for text in [
        "1.5 2  -3",
        "Sales 2024\r\n\r\nvalue\r\n1.5\r\n\r\n2\r\n-3\r\n",
        "Sales 2024\r1.5\r2\r−3",
        "Report,2024\n,\n,value\n,1.5\n,2\n,-3\n,\n",
        "a,b,c\n1.5,2,-3",
        "sep=;\na;b;c\n1,5;2;-3",
        "1,5\t2\t-3",
        "\"1,5\",\"2\",\"-3\"",
        "v\n\"1,5\"\n2\n-3",
        "[1.5, 2, -3]",
        "[\n  1.5,\n  2,\n  -3\n]\n",
        "#value\n1.5\u{a0}\n# a remark\n2\n-3",
        "| v |\n| --: |\n| 1.5 |\n| 2 |\n| -3 |",
    ] {
        assert_eq!(parse_floats(text, "").unwrap(), "1.5 2.0 -3.0", "{text:?}");
    }
}

#[test]
fn ambiguous_input_reports_its_line_and_the_option_that_resolves_it() {
    for (text, expected_error, options, values) in [
        ("v\n\"2,400\"\n7", "line 2: \"2,400\" may have", "point", "2400.0 7.0"),
        ("v\n2.400\n7", "line 2: \"2.400\" may have", "comma", "2400.0 7.0"),
        ("v\n2,400.5\n13,000.0", "line 2 (\"2,400.5\") has a comma", "point", "2400.5 13000.0"),
        ("v\n2,5E-01\n7,5", "line 2 (\"2,5E-01\") has a comma", "comma", "0.25 7.5"),
        ("2,5 7,25\n1,5 3", "line 1 (\"2,5 7,25\") has a comma", "comma all", "2.5 7.25 1.5 3.0"),
        ("x,y\n1,5\n2,25", "line 2 (\"1,5\") has a comma", "Y", "5.0 25.0"),
        (",0\n0,7.5\n1,8.5", "line 2 (\"0,7.5\") has several columns", "2", "7.5 8.5"),
        ("who;v\nx;1,5\ny;2\nTotal;3,5", "line 2 (\"x;1,5\") has several", "v", "1.5 2.0"),
        ("7\n1 234", "line 2 (\"1 234\") has several columns", "all", "7.0 1.0 234.0"),
    ] {
        let message = parse_floats(text, "").unwrap_err().to_string();
        assert!(message.starts_with(expected_error) && message.contains(" --"), "{message}");
        assert_eq!(parse_floats(text, options).unwrap(), values, "{text:?}");
    }
}

#[test]
fn column_selection_never_splits_a_number() {
    for (text, options, values) in [
        ("v\n2,400.5\n13,000", "1", "2400.5 13000.0"),
        ("v\n2,5E-01\n7,5", "all", "0.25 7.5"),
        ("v\n2 400\n7 000", "v", "2400.0 7000.0"),
        ("x,y\n2,400\n7,000", "1", "2.0 7.0"),
        ("2,400\n7,100", "2", "400.0 100.0"),
    ] {
        assert_eq!(parse_floats(text, options).unwrap(), values, "{text:?}");
    }
    assert!(
        parse_floats("2,5 7,25\n1,5 3", "1").unwrap_err().to_string().contains("--decimal comma")
    );
    assert_eq!(
        parse_floats("a;b\n1;2", "3").unwrap_err().to_string(),
        "it has no column 3: the last is 2"
    );
}

#[test]
fn three_decimals_throughout_are_decimals() {
    assert_eq!(parse_floats("1,250;2,500", "").unwrap(), "1.25 2.5");
    assert_eq!(parse_floats("1.250\n2.500", "").unwrap(), "1.25 2.5");
}

#[test]
fn a_malformed_value_is_an_error_and_not_a_title() {
    for (text, options, expected_error) in [
        ("v\n$3.50\n0", "", "line 2: \"$3.50\" is not a plain, finite"),
        ("v\nn/a\n1.5", "", "line 2: \"n/a\""),
        ("v\n1.5\n\n\n#N/A\n2", "", "line 5: \"#N/A\""),
        ("1\n2\noops\n3", "", "line 3: \"oops\""),
        ("1\nNaN", "", "line 2: \"NaN\""),
        ("a;b\n1;2\n;3", "a", "line 3: a cell of the data is empty"),
        ("1.5;2,5", "", "line 1: \"2,5\" is not a number if the decimal mark is '.'"),
        ("a,b\n1.5,2", "c", "no column is named \"c\"; there are \"a\", \"b\""),
    ] {
        let message = parse_floats(text, options).unwrap_err().to_string();
        assert!(message.starts_with(expected_error), "{message}");
    }
}

#[test]
fn skipped_lines_are_reported() {
    let (_, note) = parse_as("u8", "Title\n\nv\n1\n# why\n2", "").unwrap();
    assert_eq!(note, " Skipped line 1 (\"Title\"), line 3 (\"v\"), line 5 (\"# why\").");
}

#[test]
fn an_integer_must_be_whole_and_in_range() {
    assert_eq!(parse_as("u8", "1.0 2E+01 255", "").unwrap().0, "1 20 255");
    for (number, text) in [("u8", "1.5"), ("u8", "256"), ("u16", "-1"), ("i8", "128")] {
        assert!(parse_as(number, text, "").unwrap_err().to_string().contains("can hold"), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn integers_round_trip_with_any_separator(values in prop::collection::vec(any::<i16>(), 1..20), separator in "[ \t;\n]|, |\r\n") {
        let words: Vec<_> = values.iter().map(ToString::to_string).collect();
        prop_assert_eq!(parse_as("i16", &words.join(&separator), "").unwrap().0, words.join(" "));
    }

    #[test]
    fn every_line_with_digits_is_parsed_or_reported(lines in prop::collection::vec("[-−$a1-3,.; \"]{0,5}", 1..6)) {
        let text = lines.join("\n").replace('"', "");
        if let Ok((values, note)) = parse_as("f64", &text, "1") {
            let with_digits = lines.iter().filter(|line| line.contains(char::is_numeric)).count();
            prop_assert!(values.split(' ').count() + note.matches("line ").count() >= with_digits);
        }
    }
}
