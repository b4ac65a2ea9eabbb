use std::{io, path::Path};
use tempfile::NamedTempFile;

/// The file gets default permissions, not owner-only ones, because it is renamed to an output.
pub fn create_temporary_file(directory: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.prefix(".lanebench-").tempfile_in(directory)
}
