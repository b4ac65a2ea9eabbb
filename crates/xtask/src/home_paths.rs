//! Keeps the builder's directories out of the panic locations in published modules.

use anyhow::Result;
use std::{fs, path::Path};
use xshell::{Shell, cmd};

/// Where the sources of dependencies and of the standard library are. Workspace paths are relative.
fn get_source_roots(shell: &Shell) -> Result<[String; 2]> {
    Ok([home::cargo_home()?.display().to_string(), cmd!(shell, "rustc --print sysroot").read()?])
}

/// A suffix for `CARGO_ENCODED_RUSTFLAGS`. Unlike masking, it gives every builder the same addresses.
pub fn get_remap_flags(shell: &Shell) -> Result<String> {
    Ok(get_source_roots(shell)?.map(|root| format!("\x1f--remap-path-prefix={root}=")).concat())
}

/// For the binaries that trunk compiles: it has no setting for flags, and `trim-paths` is unstable.
pub fn mask_in_modules(shell: &Shell, directory: &Path) -> Result<()> {
    let [cargo_home, sysroot] = get_source_roots(shell)?;
    for path in shell.read_dir(directory)? {
        if path.extension().is_some_and(|extension| extension == "wasm") {
            let mut module = fs::read(&path)?;
            mask_root(&mut module, &cargo_home, &["registry", "git"]);
            mask_root(&mut module, &sysroot, &["lib"]);
            fs::write(path, module)?;
        }
    }
    Ok(())
}

/// Overwrites `root` in place, so that no address moves. Requiring one of its `subdirectories` keeps
/// a short root, such as `/usr`, from matching code.
fn mask_root(module: &mut [u8], root: &str, subdirectories: &[&str]) {
    for subdirectory in subdirectories {
        let prefix = Path::new(root).join(subdirectory).display().to_string().into_bytes();
        for offset in 0..module.len() {
            if module[offset] == prefix[0] && module[offset..].starts_with(&prefix) {
                module[offset..offset + root.len()].fill(b'_');
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_root_of_a_source_path_is_masked() {
        let mut module = *b"/usr/lib/a.rs /usr /usr/lib";
        mask_root(&mut module, "/usr", &["lib"]);
        assert_eq!(&module, b"____/lib/a.rs /usr ____/lib");
    }
}
