//! The command-line arguments. `selection.rs` validates them against the experiments.

use crate::platform::Browser;
use clap::{Args, Parser, Subcommand};
use lanebench_build::loops::data::{Column, Decimal};
use lanebench_model::{CaseName, InputDistribution, Request, Settings, Target};
use std::{borrow::Cow, path::PathBuf};

pub const DEFAULT_PORT: u16 = 8642;

/// Why is this loop slower here than there?
///
/// Times the same small loops natively and as WebAssembly, with and without SIMD, in shared rounds.
#[derive(Parser)]
#[command(name = "lanebench", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 success, 1 a regression or a wrong output, 2 bad usage or input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the experiments, with their sizes and variants
    List(FormatOptions),
    /// Time experiments
    Run(Run),
    /// Check every variant's output, and time nothing
    Check(Check),
    /// Serve the page, with this machine's native results one click away
    Serve(Serve),
    /// Print the code that runs for an experiment's cases
    Asm(Asm),
    /// Plant known differences, and count the verdicts that they get
    Selftest(Selftest),
    /// Lay out any number of runs as one table
    Show(Show),
    /// Find what got slower or faster between two runs
    Compare(Compare),
    /// Find where each case shifted and stayed, in a series of runs
    History(History),
    /// Time your own Rust loops: each `pub fn` of a file is a variant
    Try(Box<Try>),
    /// Time a crate's criterion benchmarks, also in a browser and against a git revision
    #[command(
        after_help = "Exit status: 0 success, 1 a regression or a benchmark that failed, 2 bad usage, 125 the tree cannot be built or compared."
    )]
    Bench(Box<Bench>),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// The supervised child that does the native timing
    #[command(hide = true)]
    Measure,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Markdown,
    Csv,
    Json,
    Html,
    Link,
}

#[derive(Args)]
pub struct FormatOptions {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Args, Default)]
pub struct GroupOptions {
    /// Names or globs, such as sum or 'shuffle-*' [default: all]
    #[arg(value_name = "EXPERIMENT")]
    pub experiments: Vec<String>,
    /// Sizes in place of the defaults, such as 33,4096 or 600x451
    #[arg(long = "size", value_name = "A,B", allow_negative_numbers = true)]
    pub sizes: Vec<String>,
}

#[derive(Args, Default)]
pub struct CaseOptions {
    /// Only these variants
    #[arg(long = "variant", value_name = "V", value_delimiter = ',')]
    pub variants: Vec<String>,
    /// Only these targets, such as x64-avx2 or wasm-simd128
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    pub targets: Vec<Target>,
}

#[derive(Args, Clone, Default)]
pub struct RuntimeOptions {
    /// Also run the wasm builds in this installed browser, headless
    #[arg(long = "browser", value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    pub browsers: Vec<Browser>,
    /// Leave the browser without cross-origin isolation, as on plain HTTP, so its clock is coarse
    #[arg(long, requires = "browsers")]
    pub no_isolation: bool,
    /// Pass an argument to the browser, such as --browser-arg=--js-flags=--no-liftoff
    #[arg(
        long = "browser-arg",
        value_name = "ARG",
        requires = "browsers",
        allow_hyphen_values = true
    )]
    pub browser_args: Vec<String>,
    /// Pin native timing to this core [default: a performance core]
    #[arg(long, value_name = "N")]
    pub cpu: Option<usize>,
}

#[derive(Args, Clone)]
pub struct TimingOptions {
    /// Stop once intervals are this narrow on each side [default: 0.3% natively, more in a browser]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub precision: Option<f64>,
    /// Stop a group's rounds after about this long [default: 200ms natively, more in a browser]
    #[arg(long, value_name = "TIME", value_parser = parse_seconds)]
    pub max_time: Option<f64>,
    /// Put the data N bytes into a 64-byte line [default: a cycle of offsets]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=64))]
    pub align: Option<u8>,
}

/// What `run`, `try` and `bench` share.
#[derive(Args)]
pub struct MeasurementOptions {
    #[command(flatten)]
    pub cases: CaseOptions,
    /// The case that ratios are taken against [default: each runtime's first]
    #[arg(long, value_name = "V@T")]
    pub baseline: Option<CaseName>,
    #[command(flatten)]
    pub runtimes: RuntimeOptions,
    #[command(flatten)]
    pub timing: TimingOptions,
    /// Name the run, by commit for instance
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub label: String,
    /// Also save the run, as JSON unless the name ends in .csv, .md, .html or .link
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub groups: GroupOptions,
    #[command(flatten)]
    pub measurement: MeasurementOptions,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub groups: GroupOptions,
    #[command(flatten)]
    pub cases: CaseOptions,
    #[command(flatten)]
    pub runtimes: RuntimeOptions,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args, Clone)]
pub struct ServerOptions {
    /// The port to listen on, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PORT)]
    pub port: u16,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
    /// Open a room that other devices on the network can join, by a QR code
    #[arg(long)]
    pub lan: bool,
    /// The address at which they reach this machine [default: its own private one]
    #[arg(long, value_name = "IP", requires = "lan")]
    pub address: Option<std::net::Ipv4Addr>,
}

#[derive(Args)]
pub struct Serve {
    /// Runs to show on the page
    #[arg(value_name = "RUN")]
    pub runs: Vec<String>,
    /// Let the page's editor compile Rust and run it on this machine, from the address that is printed
    #[arg(long)]
    pub edit: bool,
    #[command(flatten)]
    pub server: ServerOptions,
}

#[derive(Args)]
pub struct Asm {
    pub experiment: String,
    /// Also show the machine code that this browser's engine makes of the wasm
    #[arg(long = "browser", value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    pub browsers: Vec<Browser>,
    #[command(flatten)]
    pub cases: CaseOptions,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args)]
pub struct Selftest {
    /// Trials with unchanged code, and as many with a planted difference
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub trials: u32,
    /// The difference to plant: 0.5, 1, 2 or 5 [default: 1 natively, 2 or 5 in a browser]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub planted: Option<f64>,
    /// Instead, count how often intervals hold in other runs: in these, or in ten new runs of the suite
    #[arg(long, value_name = "RUN", num_args = 0.., conflicts_with_all = ["trials", "planted"])]
    pub coverage: Option<Vec<String>>,
    #[command(flatten)]
    pub runtimes: RuntimeOptions,
    #[command(flatten)]
    pub timing: TimingOptions,
    #[command(flatten)]
    pub print: FormatOptions,
}

const RUN_HELP: &str = "A run file, a link, BenchmarkDotNet's results, or - for standard input";

#[derive(Args)]
pub struct Show {
    #[arg(value_name = "RUN", required = true, help = RUN_HELP)]
    pub runs: Vec<String>,
    /// The case that ratios are taken against [default: each run's own]
    #[arg(long, value_name = "V@T")]
    pub baseline: Option<CaseName>,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args)]
pub struct ThresholdOptions {
    /// The smallest slow-down that is a regression [default: 5%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub threshold: Option<f64>,
}

#[derive(Args)]
pub struct Compare {
    #[arg(help = RUN_HELP)]
    pub old: String,
    #[arg(help = RUN_HELP)]
    pub new: String,
    /// Pass even if the new run lacks cases of the old one
    #[arg(long)]
    pub allow_missing: bool,
    #[command(flatten)]
    pub threshold: ThresholdOptions,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args)]
pub struct History {
    /// Runs, in any order: they are sorted by recorded time
    #[arg(value_name = "RUN", required = true)]
    pub runs: Vec<String>,
    /// Take the runs in the order given, oldest first
    #[arg(long)]
    pub keep_order: bool,
    #[command(flatten)]
    pub threshold: ThresholdOptions,
    #[command(flatten)]
    pub print: FormatOptions,
}

#[derive(Args)]
pub struct Try {
    /// A file of loops, or two for Main against PR
    #[arg(value_name = "FILE.rs", required = true)]
    pub files: Vec<PathBuf>,
    /// Write a short example to the file, and stop
    #[arg(long)]
    pub new: bool,
    /// Numbers of elements [default: 127,10000, or all of --input]
    #[arg(long = "size", value_name = "A,B", allow_negative_numbers = true)]
    pub sizes: Vec<String>,
    /// Your own data, once for each input slice: any file for bytes, or else numbers as text, or little-endian in a .bin file
    #[arg(long = "input", value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// The column of --input to read: its name, its number from 1, or `all`. Once, or once for each input
    #[arg(long = "column", value_name = "NAME", requires = "inputs")]
    pub columns: Vec<Column>,
    /// The decimal mark of --input, `point` or `comma`. The other one may then separate thousands
    #[arg(long, value_name = "MARK", requires = "inputs")]
    pub decimal: Option<Decimal>,
    /// The kind of data to time: random, text, sorted, small, equal, zeros, or another of the docs [default: one that the functions read through]
    #[arg(long, value_name = "KIND", value_parser = parse_distribution)]
    pub data: Option<InputDistribution>,
    /// Let the file call this crate and its dependencies
    #[arg(long, value_name = "Cargo.toml")]
    pub manifest_path: Option<PathBuf>,
    /// A rustup toolchain, or the directory of one; give two for Main against PR
    #[arg(long = "toolchain", value_name = "T")]
    pub toolchains: Vec<String>,
    /// More flags for rustc; give two for Main against PR
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    pub rustflags: Vec<String>,
    #[command(flatten)]
    pub comparison: ComparisonOptions,
    /// Time the variants even if their outputs differ
    #[arg(long)]
    pub no_check: bool,
    /// Also print each case's code, and with --browser the engine's machine code
    #[arg(long)]
    pub asm: bool,
    /// Open the page on these loops, and run again whenever the file is saved
    #[arg(long)]
    pub serve: bool,
    /// Write a static site with these loops inside
    #[arg(long, value_name = "DIR")]
    pub export: Option<PathBuf>,
    /// Leave the source and the wasm modules out of a link
    #[arg(long)]
    pub results_only: bool,
    /// Let links, --export, --lan and saved runs hold the data of --input
    #[arg(long, requires = "inputs", conflicts_with = "results_only")]
    pub share_input: bool,
    #[command(flatten)]
    pub server: ServerOptions,
    #[command(flatten)]
    pub measurement: MeasurementOptions,
}

#[derive(Args)]
pub struct ComparisonOptions {
    /// Time the working tree, as PR, against this git revision, as Main
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// The smallest slow-down from Main to PR that is a regression
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage, default_value = "1%")]
    pub threshold: f64,
}

#[derive(Args)]
#[command(mut_arg("lan", |argument| argument.hide(true)), mut_arg("address", |argument| argument.hide(true)), mut_arg("align", |argument| argument.hide(true)))]
#[command(mut_arg("targets", |argument| argument.help("Also build for these vector levels, such as x64-avx2; or with --browser, only for these wasm targets")))]
#[command(mut_arg("threshold", |argument| argument.requires("against")), mut_arg("port", |argument| argument.requires("serve")))]
#[command(mut_arg("cpu", |argument| argument.help("Pin native timing, and any threads that it starts, to this core")))]
pub struct Bench {
    /// Only the benchmarks whose id matches this regular expression, such as decode/ or /1024$
    pub filter: Option<regex_lite::Regex>,
    /// The crate or workspace [default: that of the current directory]
    #[arg(long, value_name = "Cargo.toml")]
    pub manifest_path: Option<PathBuf>,
    /// Only this package of the workspace
    #[arg(short, long = "package", value_name = "NAME")]
    pub packages: Vec<String>,
    /// Only this benchmark target
    #[arg(long = "bench", value_name = "NAME")]
    pub benches: Vec<String>,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "F")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Only the benchmarks with these numbers as their parameter
    #[arg(long = "size", value_name = "A,B", allow_negative_numbers = true)]
    pub sizes: Vec<String>,
    /// An environment variable that a browser gets too. Native code gets them all
    #[arg(long = "env", value_name = "NAME", value_delimiter = ',')]
    pub variables: Vec<String>,
    #[command(flatten)]
    pub comparison: ComparisonOptions,
    /// Also print each case's code, and with --browser the engine's machine code
    #[arg(long)]
    pub asm: bool,
    /// Pass even if a benchmark of the revision cannot be compared
    #[arg(long, requires = "against")]
    pub allow_missing: bool,
    /// Open the page on these benchmarks
    #[arg(long)]
    pub serve: bool,
    #[command(flatten)]
    pub server: ServerOptions,
    #[command(flatten)]
    pub measurement: MeasurementOptions,
}

impl Try {
    pub fn has_private_input(&self) -> bool {
        !self.inputs.is_empty() && !self.share_input
    }

    pub fn needs_server(&self) -> bool {
        self.serve || self.server.lan
    }

    pub fn needs_site(&self) -> bool {
        self.needs_server() || self.export.is_some()
    }
}

impl CaseOptions {
    /// A request with no groups that selects these variants and targets.
    pub fn to_request(&self) -> Request {
        Request {
            variants: self.variants.clone(),
            targets: self.targets.clone(),
            ..Request::default()
        }
    }
}

impl MeasurementOptions {
    pub fn to_settings(&self) -> Settings {
        Settings { baseline: self.baseline.clone(), ..self.timing.to_settings() }
    }
}

impl ThresholdOptions {
    pub fn or_default(&self) -> f64 {
        self.threshold.unwrap_or(lanebench_report::compare::DEFAULT_THRESHOLD)
    }
}

impl TimingOptions {
    pub fn to_settings(&self) -> Settings {
        // "Aligned to 64" is offset 0.
        let align = self.align.map(|offset| offset % 64);
        Settings { precision: self.precision, max_seconds: self.max_time, align, baseline: None }
    }
}

/// clap prints the flag and the rejected value before this message.
#[derive(Debug, thiserror::Error)]
#[error("give {expected}")]
struct InvalidValue {
    expected: Cow<'static, str>,
}

fn parse_distribution(text: &str) -> Result<InputDistribution, InvalidValue> {
    let names = InputDistribution::ALL.map(InputDistribution::name);
    match names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
        Some(index) => Ok(InputDistribution::ALL[index]),
        None => Err(InvalidValue { expected: format!("one of {}", names.join(", ")).into() }),
    }
}

/// Parses `5%` or `5` as the fraction 0.05.
fn parse_percentage(text: &str) -> Result<f64, InvalidValue> {
    match text.trim().trim_end_matches('%').trim().parse::<f64>() {
        Ok(percentage @ 0.0..=1000.0) => Ok(percentage / 100.0),
        _ => Err(InvalidValue { expected: "a percentage such as 5%".into() }),
    }
}

/// Accepts `500ms`, `2s` or `2`.
fn parse_seconds(text: &str) -> Result<f64, InvalidValue> {
    text.parse()
        .or_else(|_| humantime::parse_duration(text).map(|duration| duration.as_secs_f64()))
        .map_err(|_| InvalidValue { expected: "a time such as 500ms or 2s".into() })
}
