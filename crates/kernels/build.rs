use std::{env, process::Command};

fn main() {
    let rustc = env::var_os("RUSTC").expect("cargo sets RUSTC");
    let version = Command::new(rustc).arg("--version").output().expect("rustc runs").stdout;
    let version = String::from_utf8_lossy(&version);
    let name_and_number: Vec<_> = version.split_whitespace().take(2).collect();
    println!("cargo::rustc-env=COMPILER={}", name_and_number.join(" "));
    println!("cargo::rustc-env=OPT_LEVEL={}", env::var("OPT_LEVEL").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=build.rs");
}
