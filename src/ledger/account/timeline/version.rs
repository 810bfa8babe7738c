//! A file as one record holds it.

use crate::error::Result;
use crate::git::{Blob, Oid, Repo};
use crate::vault::files::commit;
use std::sync::Arc;

#[derive(Clone)]
pub enum Version {
    /// With its path in the repository, and the commit or snapshot that has it.
    Stored(Arc<Repo>, String, Blob, Oid),
    OnDisk(Vec<u8>),
}

impl Version {
    pub(super) fn stored(
        repo: &Arc<Repo>,
        path: &str,
        blob: Option<Blob>,
        commit: &Oid,
    ) -> Option<Version> {
        let blob = blob.filter(|it| it.mode.is_file())?;
        Some(Version::Stored(
            repo.clone(),
            path.to_owned(),
            blob,
            commit.clone(),
        ))
    }

    /// What `restore --from` takes for it.
    pub fn record(&self) -> Option<&str> {
        match self {
            Version::Stored(.., commit) => Some(commit.short()),
            Version::OnDisk(_) => None,
        }
    }

    pub(super) fn blob(&self) -> Option<&Oid> {
        match self {
            Version::Stored(_, _, blob, _) => Some(&blob.oid),
            Version::OnDisk(_) => None,
        }
    }

    pub(super) fn bytes(&self) -> Result<Vec<u8>> {
        match self {
            Version::Stored(repo, path, blob, _) => {
                commit::read(repo, path, blob).map_err(|it| it.error(path))
            }
            Version::OnDisk(bytes) => Ok(bytes.clone()),
        }
    }
}
