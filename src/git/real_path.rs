//! Real paths in the form that git takes.

use std::io;
use std::path::{Path, PathBuf};

/// `path` with its symlinks resolved. Every real path comes from here, so that they all compare.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    // Git does not understand Windows' `\\?\` prefix, which `dunce` leaves on a network share.
    let real = dunce::canonicalize(path)?;
    let share = real
        .to_str()
        .and_then(|real| real.strip_prefix(r"\\?\UNC\"));
    Ok(share
        .map(|share| format!(r"\\{share}").into())
        .unwrap_or(real))
}
