//! A vault's files as its user has them: on disk, or hidden by a sparse checkout.

use std::path::Path;
use std::sync::Arc;

use super::Source;
use super::disk::Disk;
use super::overlay::{Content, Overlay};
use crate::error::Result;
use crate::git::Repo;
use crate::vault::{locate, path};

/// It starts git only in a sparse checkout.
pub fn files(root: &Path) -> Result<Arc<dyn Source>> {
    let disk: Arc<dyn Source> = Arc::new(Disk::new(root));
    let is_sparse = |top: &&Path| Repo::git_dir_of(top).join("info/sparse-checkout").exists();
    let sparse = locate::repository_root(root).filter(is_sparse);
    let Some(repo) = sparse.map_or(Ok(None), Repo::around)?.map(Arc::new) else {
        return Ok(disk);
    };
    let folder = locate::folder_in_repository(root);
    let hidden = repo
        .skipped(&folder)?
        .into_iter()
        .filter_map(|(whole, blob)| {
            let file = path::below(&whole, &folder)?.to_owned();
            let matters = path::is_note(&file) || file.starts_with(".ledger/");
            let is_hidden = matters && blob.mode.is_file() && disk.kind(&file).is_none();
            is_hidden.then(|| (file, Content::Blob(repo.clone(), whole, blob)))
        });
    Ok(Overlay::shared(&disk, hidden))
}
