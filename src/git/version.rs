//! Which git there is.

use super::process::{self, Git, OLDEST};
use crate::error::{Code, Error, Result};

/// The version of the git on `PATH`, if there is one and it is new enough.
pub fn version() -> Result<String> {
    let printed = Git::new(process::base(), "version").run()?;
    let printed = String::from_utf8_lossy(&printed);
    let version = printed.trim().trim_start_matches("git version ");
    let numbers =
        |version: &str| -> Vec<u32> { version.split('.').map_while(|n| n.parse().ok()).collect() };
    if numbers(version) >= numbers(OLDEST) {
        return Ok(version.to_owned());
    }
    Err(Error::new(
        Code::GitError,
        format!("git {version} is too old"),
        format!("install git {OLDEST} or later"),
    ))
}
