//! What an export holds besides the replies of operations.

use serde_json::Value;

use crate::check::secret;
use crate::clock;
use crate::error::Result;
use crate::markdown::Note;
use crate::memory::query::{browse, read};
use crate::ops::Context;
use crate::output::json::data;
use crate::sort::StableSort;
use crate::vault::files::reachable;
use crate::vault::links::resolve::Resolver;
use crate::vault::memories::note::{MemoryNote, MemoryStatus};

const PUBLIC_TAG: &str = "public";

/// Gives `each` the path of every note that may be read, its text as `read` gives that, and its
/// links. Asking `links` for each note would read the whole vault each time.
pub fn notes(
    context: &Context,
    mut each: impl FnMut(&str, Result<Value>, Value) -> Result<()>,
) -> Result<()> {
    let vault = context.vault()?;
    let resolver = Resolver::of_files(&vault, reachable::files(&vault));
    for file in resolver.files.iter().filter(|it| it.is_readable_note()) {
        let text = read::read(&vault, &file.path, None).and_then(|text| data(&text));
        let links = browse::outbound(&resolver, &file.path).unwrap_or_default();
        each(&secret::redacted(&file.path), text, data(&links)?)?;
    }
    Ok(())
}

/// All that is ever published of a memory.
pub struct PublicMemory {
    pub date: String,
    pub text: String,
}

/// The canonical memories that are tagged `public` and hold today, newest first. Comments are left out.
pub fn public_memories(context: &Context) -> Result<Vec<PublicMemory>> {
    let vault = context.vault()?;
    let memories = vault.memories();
    let current = memories.current().map(|index| &*memories.all[index]);
    let is_public = |it: &&MemoryNote| {
        it.status == MemoryStatus::Canonical
            && it.is_valid_on(context.clock.today())
            && it.tags.iter().any(|tag| tag == PUBLIC_TAG)
    };
    let mut chosen = Vec::from_iter(current.filter(is_public));
    chosen.stable_sort_by_key(|it| std::cmp::Reverse(it.created));
    let published = |it: &MemoryNote| PublicMemory {
        date: it
            .created
            .map(clock::iso)
            .unwrap_or_default()
            .chars()
            .take(10)
            .collect(),
        text: without_comments(&secret::redacted(it.content())),
    };
    Ok(chosen.into_iter().map(published).collect())
}

fn without_comments(text: &str) -> String {
    let note = Note::from_bytes(text.into());
    note.uncommented(0..note.text.len()).trim().to_owned()
}
