//! Real paths in the form that git takes.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// `path` with its symlinks resolved. Every real path comes from here, so that they all compare.
pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    Ok(real.to_str().and_then(plain).map_or(real, PathBuf::from))
}

/// Windows gives a real path as `\\?\C:\notes`, which git does not understand.
fn plain(verbatim: &str) -> Option<String> {
    let rest = verbatim.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.as_bytes().get(1) == Some(&b':')).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn a_verbatim_path_loses_its_prefix_where_it_has_a_plain_form() {
        assert_eq!(plain(r"\\?\C:\notes").unwrap(), r"C:\notes");
        assert_eq!(plain(r"\\?\UNC\nas\notes").unwrap(), r"\\nas\notes");
        assert_eq!(plain(r"\\?\Volume{1}\notes"), None);
        assert_eq!(plain("/notes"), None);
    }
}
