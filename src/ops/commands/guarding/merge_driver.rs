//! `merge-driver`: what git runs when two clones changed one memory file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::ledger::write::atomic_file;
use crate::markdown::entry::{self, EntryFormat};
use crate::markdown::merge::by_entry::{merge_entries, merge_whole};
use crate::markdown::{Note, text};
use crate::ops::prelude::*;
use crate::vault::files::disk;
use crate::vault::memories::ledger_block::LedgerBlock;
use crate::vault::profile::layout::FileRole;
use crate::vault::{Disk, Vault, locate};

/// Merge two versions of a memory file by entry; git runs this
#[derive(Args, JsonSchema)]
pub struct MergeDriver {
    /// The version that both started from (%O)
    base: PathBuf,
    /// Our version, which the result replaces (%A)
    ours: PathBuf,
    /// Their version (%B)
    theirs: PathBuf,
    /// The file's place in the work tree (%P)
    path: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Merge {
    /// How many places have conflict markers.
    conflicts: usize,
}

impl Operation for MergeDriver {
    const NAME: &str = "merge-driver";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "%O %A %B %P";
    const NEEDS: Option<Right> = Some(Right::NameAnyPath);
    type Output = Merge;

    fn run(&self, _: &Context) -> Result<Merge> {
        let (base, ours, theirs) = (read(&self.base)?, read(&self.ours)?, read(&self.theirs)?);
        let texts = [base.as_str(), &ours, &theirs];
        let note = |text: &str| Note::from_bytes(text.into());
        let (shape, of_facts) = self.path.as_deref().and_then(kind).unwrap_or_else(|| {
            let has_blocks = |text: &&str| text.lines().any(entry::is_block_separator);
            if texts.iter().any(has_blocks) {
                (EntryFormat::Block, true)
            } else {
                (EntryFormat::Item, true)
            }
        });
        let mut merged = merge_entries(texts, shape, of_facts);
        let is_sound = |note: Note| note.frontmatter_flaw().is_none();
        let spoilt = || {
            merged.conflicts == 0
                && !is_sound(Note::from_bytes(merged.bytes.clone()))
                && is_sound(note(&ours))
                && is_sound(note(&theirs))
        };
        // One side's text under the other side's status would be a memory that nobody approved.
        let is_memory = |text: &&str| LedgerBlock::of(&note(text)).is_some();
        if texts.iter().any(is_memory) || spoilt() {
            merged = merge_whole(texts);
        }
        atomic_file::replace(&self.ours, &merged.bytes)
            .map_err(|cause| Error::io(format!("write {}", self.ours.display()), cause))?;
        Ok(Merge {
            conflicts: merged.conflicts,
        })
    }

    fn text(&self, output: &Merge, screen: &mut Screen) {
        if output.conflicts > 0 {
            let file = self.path.as_ref().unwrap_or(&self.ours).display();
            let places = counted(output.conflicts, "place");
            screen.put(Style::Bad, "conflict");
            screen.lines(format!(
                ": both sides changed {places} of {file}, each in its own way"
            ));
        }
    }

    fn exit(output: &Merge) -> Exit {
        Exit::refused_if(output.conflicts > 0)
    }
}

fn read(file: &Path) -> Result<String> {
    let bytes =
        fs::read(file).map_err(|cause| Error::io(format!("read {}", file.display()), cause))?;
    text::strict(&bytes).map(str::to_owned).ok_or_else(|| {
        let message = "only UTF-8 text can be merged by entry";
        let hint = "`git merge-file` merges it by line";
        Error::usage(message, hint)
    })
}

/// What an entry is in the file at `path`, and whether it is the main file. `None` outside a vault.
fn kind(path: &Path) -> Option<(EntryFormat, bool)> {
    let path = locate::place(path).ok()?;
    let root = locate::enclosing(path.parent()?)?;
    let layout = Vault::read_leniently(&root, Arc::new(Disk::new(&root))).layout;
    let file = disk::slashed(path.strip_prefix(&root).ok()?);
    Some(match layout.role(&file) {
        Some(FileRole::Daily | FileRole::Note) | None => (EntryFormat::Item, false),
        Some(role) => (layout.profile.entry, role == FileRole::Main),
    })
}
