use lanebench_model::Digest;

pub const PATH: &str = "service-worker.js";

/// Writes the site's file names and their digest into `script`. Browsers reinstall a service worker
/// whenever its text changes.
pub fn stamp_script<'a>(
    script: &str,
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> String {
    let (mut build, mut names) = (Digest::default(), Vec::new());
    for (name, bytes) in files.into_iter().filter(|&(name, _)| name != PATH) {
        build.add(bytes);
        names.push(name);
    }
    let stamp_line = |line: &str| match line.split_once(" = ") {
        Some(("const BUILD", _)) => format!("const BUILD = \"{build}\";\n"),
        Some(("const FILES", _)) => format!("const FILES = {names:?};\n"),
        _ => format!("{line}\n"),
    };
    script.lines().map(stamp_line).collect()
}
