//! One call of cargo, and what it reports.

use super::{LinkCommand, Toolchain};
use anyhow::{Context, Result, ensure};
use cargo_metadata::{
    Artifact, Message,
    diagnostic::{Diagnostic, DiagnosticLevel},
};
use lanebench_explain::Remark;
use lanebench_model::Target;
use std::{
    env, fs,
    io::{IsTerminal, stderr},
    path::{Path, PathBuf},
    process::Command,
};

/// The profile that each generated manifest defines.
pub const PROFILE: &str = "lanebench";

pub struct CargoBuild<'a> {
    pub toolchain: &'a Toolchain,
    /// A generated workspace. cargo may write its `Cargo.lock`.
    pub workspace: &'a Path,
    pub target_directory: &'a Path,
    pub triple: &'a str,
    /// The name of the cargo target, and the arguments that select it.
    pub name: &'a str,
    pub selection: Vec<String>,
    /// For every crate, in place of the configured flags.
    pub rustflags: Option<Vec<String>>,
    /// For the selected target alone.
    pub rustc_arguments: Vec<String>,
}

#[derive(Default)]
pub struct CargoOutput {
    /// `None` if it did not compile.
    pub binary: Option<PathBuf>,
    pub link_command: Option<LinkCommand>,
    /// The errors, and the warnings about the selected target, as rustc renders them.
    pub rendered: String,
    pub errors: Vec<Diagnostic>,
    pub remarks: Vec<Remark>,
    /// The local files that were compiled.
    pub sources: Vec<PathBuf>,
}

/// The flags that give a build a target's CPU features.
pub fn get_feature_flags(target: Target) -> Vec<String> {
    let features = target.features().split_terminator(',');
    match target {
        Target::Wasm => vec!["-Ctarget-feature=-simd128".to_owned()],
        _ => features.map(|feature| format!("-Ctarget-feature=+{feature}")).collect(),
    }
}

/// No configuration of the user's can make this command write outside the two directories.
fn create_command(
    toolchain: &Toolchain,
    subcommand: &str,
    workspace: &Path,
    target_directory: &Path,
) -> Command {
    let lock_file = toml::Value::from(workspace.join("Cargo.lock").to_string_lossy().into_owned());
    let has_colour = stderr().is_terminal() && env::var_os("NO_COLOR").is_none();
    let mut command = toolchain.create_command("cargo");
    command
        .args([subcommand, "--quiet", "--manifest-path"])
        .arg(workspace.join("Cargo.toml"))
        .args([
            "--message-format",
            if has_colour { "json-diagnostic-rendered-ansi" } else { "json" },
        ])
        .args(["--config", &format!("resolver.lockfile-path={lock_file}")])
        .env("CARGO_TARGET_DIR", target_directory)
        .env("CARGO_BUILD_BUILD_DIR", target_directory);
    command
}

/// Returns the messages, and cargo's own text if it failed.
fn run_command(command: &mut Command) -> Result<(Vec<Message>, Option<String>)> {
    let output = command.output().context("cannot start cargo: install Rust from rustup.rs")?;
    ensure!(output.status.code().is_some(), "cargo was stopped ({})", output.status);
    let messages = Message::parse_stream(&output.stdout[..]).collect::<Result<_, _>>()?;
    Ok((
        messages,
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into()),
    ))
}

/// The flags that cargo would use for `triple`. Only cargo knows how its configuration files,
/// includes and variables combine, and it tells a build script.
pub fn query_rustflags(
    toolchain: &Toolchain,
    triple: &str,
    directory: &Path,
) -> Result<Vec<String>> {
    let manifest =
        "[workspace]\n[package]\nname = \"probe\"\nversion = \"0.0.0\"\n[lib]\npath = \"lib.rs\"\n";
    let script = r#"fn main() { println!("cargo:rustc-env=FLAGS=[{}]", std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap()) }"#;
    fs::create_dir_all(directory)?;
    for (name, text) in [("Cargo.toml", manifest), ("build.rs", script), ("lib.rs", "")] {
        if !directory.join(name).exists() {
            fs::write(directory.join(name), text)?;
        }
    }
    let mut command = create_command(toolchain, "check", directory, &directory.join("target"));
    let (messages, failure) = run_command(command.args(["--target", triple]))?;
    let encoded = messages.iter().find_map(|message| match message {
        Message::BuildScriptExecuted(script) => {
            script.env.first()?.1.strip_prefix('[')?.strip_suffix(']')
        }
        _ => None,
    });
    let encoded =
        encoded.with_context(|| format!("cargo failed: {}", failure.unwrap_or_default().trim()))?;
    Ok(encoded.split_terminator('\x1f').map(String::from).collect())
}

impl CargoBuild<'_> {
    pub fn run(self) -> Result<CargoOutput> {
        let mut command =
            create_command(self.toolchain, "rustc", self.workspace, self.target_directory);
        command.args(["--profile", PROFILE, "--target", self.triple]).args(&self.selection);
        command.envs(
            self.rustflags.as_ref().map(|flags| ("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))),
        );
        command.arg("--").args(&self.rustc_arguments);
        let is_wasm = self.triple.starts_with("wasm");
        let link_record = self
            .target_directory
            .join(format!("{}.link", lanebench_model::Digest::of(self.selection.join(" "))));
        if cfg!(target_os = "linux") && !is_wasm {
            command.args(LinkCommand::get_recording_flags(&link_record));
        }
        let (messages, failure) = run_command(&mut command)?;

        let mut output = CargoOutput::default();
        let is_selected = |name: &str| name.replace('-', "_") == self.name.replace('-', "_");
        for message in messages {
            match message {
                Message::CompilerArtifact(artifact) => {
                    if artifact.package_id.repr.contains("path+file://") {
                        output.sources.extend(read_sources(&artifact, self.workspace));
                    }
                    let extension = if is_wasm { "wasm" } else { env::consts::DLL_EXTENSION };
                    let library =
                        artifact.filenames.iter().find(|file| file.extension() == Some(extension));
                    // The selected target is built last.
                    if is_selected(&artifact.target.name) && failure.is_none() {
                        output.binary = artifact.executable.as_ref().or(library).map(Into::into);
                    }
                }
                Message::CompilerMessage(note) if note.message.level == DiagnosticLevel::Note => {
                    output.remarks.extend(Remark::parse(&note.message.message));
                }
                Message::CompilerMessage(report) => {
                    let is_error = report.message.level == DiagnosticLevel::Error;
                    if is_error || is_selected(&report.target.name) {
                        output.rendered.extend(report.message.rendered.clone());
                    }
                    if is_error {
                        output.errors.push(report.message);
                    }
                }
                _ => {}
            }
        }
        // After rustc's errors, cargo would only add the name of a generated package.
        output.rendered.extend(failure.filter(|_| output.errors.is_empty()));
        output.link_command = LinkCommand::read(&link_record);
        Ok(output)
    }
}

/// From the dep-info file beside an output. rustc names it without a library's `lib` prefix.
fn read_sources(artifact: &Artifact, workspace: &Path) -> Vec<PathBuf> {
    let candidates = artifact.filenames.iter().flat_map(|file| {
        let name = file.file_name().unwrap_or_default();
        [file.clone(), file.with_file_name(name.strip_prefix("lib").unwrap_or(name))]
    });
    let text = { candidates }.find_map(|file| fs::read_to_string(file.with_extension("d")).ok());
    let rule = text.unwrap_or_default().lines().next().unwrap_or_default().replace("\\ ", "\0");
    let paths =
        rule.split_ascii_whitespace().skip(1).map(|path| workspace.join(path.replace('\0', " ")));
    paths.chain([artifact.target.src_path.clone().into()]).collect()
}
