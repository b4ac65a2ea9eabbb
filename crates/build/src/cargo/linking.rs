//! Links a native module again, with its functions at other addresses. One link is one sample of
//! layout, which can move code that has not changed by a third.

use anyhow::{Context, Result, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// The linker's command line, as rustc ran it.
pub struct LinkCommand {
    variables: Vec<(String, String)>,
    words: Vec<String>,
}

impl LinkCommand {
    /// What makes rustc keep the linker's inputs, and write its command line to `file`.
    pub fn get_recording_flags(file: &Path) -> [String; 2] {
        ["-Csave-temps".to_owned(), format!("--print=link-args={}", file.display())]
    }

    pub fn read(file: &Path) -> Option<Self> {
        Self::parse(&fs::read_to_string(file).ok()?)
    }

    fn parse(line: &str) -> Option<Self> {
        let mut words = shlex::split(line)?.into_iter().peekable();
        let is_variable =
            |word: &String| word.split_once('=').is_some_and(|it| !it.0.contains(['/', '-']));
        let variables = std::iter::from_fn(|| words.next_if(is_variable));
        let variables = variables
            .filter_map(|it| it.split_once('=').map(|(a, b)| (a.into(), b.into())))
            .collect();
        Some(Self { variables, words: words.collect() })
            .filter(|it| it.words.contains(&"-o".to_owned()))
    }

    /// Only LLD, from version 20, can do this.
    pub fn relink(&self, output: PathBuf, seed: u32, keeps_lines: bool) -> Result<PathBuf> {
        let mut words = self.words.iter();
        let mut command = Command::new(words.next().context("there is no linker")?);
        command.envs(self.variables.clone()).args(words.by_ref().take_while(|word| *word != "-o"));
        command.arg("-o").arg(&output).args(words.skip(1));
        command.args((!keeps_lines).then_some("-Wl,--strip-debug"));
        let result = command.arg(format!("-Wl,--randomize-section-padding={seed}")).output()?;
        ensure!(
            result.status.success(),
            "the linker failed: {}",
            String::from_utf8_lossy(&result.stderr).trim()
        );
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_command_reads_back_from_the_form_that_rustc_prints(path in "/[ -~é]{0,20}") {
            let link = LinkCommand::parse(&format!("LC_ALL=\"C\" PATH={path:?} \"cc\" \"-o\" {path:?}\n")).unwrap();
            prop_assert_eq!(&link.variables[1], &("PATH".to_owned(), path.clone()));
            prop_assert_eq!(link.words, ["cc", "-o", &path]);
        }
    }
}
