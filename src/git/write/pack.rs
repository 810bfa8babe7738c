//! Keeps a private repository small. Nobody runs `git gc` in one.

use std::fs;

use crate::error::Result;
use crate::git::Repo;

/// Loose objects fill this many of their 256 folders after about twenty small commits.
const MOST_FOLDERS: usize = 56;
/// A pack and its indexes are up to three files.
const MOST_PACK_FILES: usize = 24;

const REPACK: &str = "repack -d -n --quiet --no-write-bitmap-index";

impl Repo {
    /// The caller holds the repository's lock. A failure costs only space, and the next call tries again.
    pub fn pack_if_due(&self) {
        let count = |folder| fs::read_dir(self.git_dir.join(folder)).map_or(0, Iterator::count);
        if !self.is_private() || count("objects") < MOST_FOLDERS {
            return;
        }
        let into_one = (count("objects/pack") > MOST_PACK_FILES).then_some("-a");
        let _ = self.git(REPACK).args(into_one).run();
        // What is left belongs to writes that were refused.
        if count("objects") >= MOST_FOLDERS / 2 {
            let _ = self.git("prune").run();
        }
    }

    /// Nearly all that it takes on disk.
    pub fn packed_bytes(&self) -> u64 {
        let packs = fs::read_dir(self.git_dir.join("objects/pack"));
        let sizes = packs
            .into_iter()
            .flatten()
            .filter_map(|it| it.ok()?.metadata().ok());
        sizes.map(|it| it.len()).sum()
    }

    /// Removes from a private repository every object that no ref leads to.
    pub fn drop_unreachable(&self) -> Result<()> {
        // The index would keep the last files alive, and the next write makes it anew.
        let _ = fs::remove_file(self.git_dir.join("index"));
        self.git("reflog expire --expire=now --all").run()?;
        self.git(REPACK).args(["-a", "-f"]).run()?;
        self.git("prune").run().map(drop)
    }
}
