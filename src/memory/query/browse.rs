//! What a caller may see of a vault's folders and links. Whatever is excluded is left out before
//! anything is counted or resolved, so each answer is the one that the vault would give without it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::markdown::Note;
use crate::markdown::link::{Link, Syntax};
use crate::sort::StableSort;
use crate::vault::files::safe_path::{self, SafePath};
use crate::vault::files::{Child, FileKind, reachable, walk};
use crate::vault::links::imports;
use crate::vault::links::resolve::{Resolution, Resolver};
use crate::vault::memories::note::MemoryNote;
use crate::vault::{Vault, path};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ItemKind {
    File,
    Dir,
}

#[derive(Serialize, JsonSchema)]
pub struct Item {
    pub name: String,
    pub kind: ItemKind,
    /// In bytes; only for a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
}

/// A folder on disk, and the files and folders in it, by name.
pub fn list(vault: &Vault, given: &str) -> Result<(SafePath, Vec<Item>)> {
    let folder = SafePath::to_read(vault, given)?;
    if !vault.source.is_folder(&folder) {
        return Err(safe_path::not_found(given));
    }
    let children = vault.source.children(&folder);
    let children = children.map_err(|cause| Error::io(format!("list {given}"), cause))?;
    let item = |child| item(vault, &folder, child);
    let mut items: Vec<Item> = children.into_iter().filter_map(item).collect();
    items.stable_sort_by(|a, b| a.name.cmp(&b.name));
    Ok((folder, items))
}

fn item(vault: &Vault, folder: &str, child: Child) -> Option<Item> {
    let file = path::join(folder, &child.name);
    let stands_for = walk::evicted_name(&child.name).unwrap_or(&child.name);
    if vault.zones.excludes(&file) || vault.zones.excludes(&path::join(folder, stands_for)) {
        return None;
    }
    let kind = match child.kind {
        FileKind::Symlink => vault.source.kind(&SafePath::to_read(vault, &file).ok()?)?,
        kind => kind,
    };
    let (kind, size) = match kind {
        FileKind::File => (
            ItemKind::File,
            Some(vault.root.join(file).metadata().ok()?.len()),
        ),
        FileKind::Folder => (ItemKind::Dir, None),
        _ => return None,
    };
    let name = child.name;
    Some(Item { name, kind, size })
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LinkStatus {
    Found,
    /// The file is there, but not the heading or block.
    NoAnchor,
    /// To no file of the vault that may be read. `check` says whether the link is dead.
    Unresolved,
}

/// What the note at a link's end is to the note at its start.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    Source,
    Successor,
    Predecessor,
}

#[derive(Serialize, JsonSchema)]
pub struct Outbound {
    /// Absent for a link in the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<LinkKind>,
    pub line: usize,
    /// As written, without its label.
    pub target: String,
    pub resolution: LinkStatus,
    /// The file that it leads to.
    pub path: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Inbound {
    /// Absent for a link in the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<LinkKind>,
    /// The note that holds the link.
    pub path: String,
    pub line: usize,
    pub target: String,
}

/// A file, the links in it, and the links to it from other notes.
pub fn links(vault: &Vault, given: &str) -> Result<(SafePath, Vec<Outbound>, Vec<Inbound>)> {
    let file = SafePath::to_read(vault, given)?;
    if !vault.source.is_file(&file) {
        return Err(safe_path::not_found(given));
    }
    let resolver = Resolver::of_files(vault, reachable::files(vault));
    let mut inbound = Vec::new();
    for from in resolver
        .inbound(&file)
        .into_iter()
        .filter(|from| from.path != *file)
    {
        inbound.extend(from.links.into_iter().map(|link| Inbound {
            kind: None,
            path: from.path.clone(),
            line: from.note.line_at(link.span.start),
            target: link.target,
        }));
    }
    let mut outbound = if path::may_hold_links(&file) {
        outbound(&resolver, &file)?
    } else {
        Vec::new()
    };
    let memories = vault.all_memories();
    for memory in &memories.all {
        for (kind, name) in lineage(memory) {
            let (kind, line, target) = (Some(kind), line_naming(&memory.note, name), name.clone());
            let note = path::follow("", name.strip_prefix("vault:").unwrap_or(name));
            let is_note = |it: &String| {
                SafePath::to_read(vault, it).is_ok_and(|it| vault.source.is_file(&it))
            };
            let path = memories
                .at(name)
                .map(|it| it.path.clone())
                .or_else(|| [format!("{note}.md"), note].into_iter().find(is_note));
            if memory.path == *file {
                let resolution = path
                    .as_ref()
                    .map_or(LinkStatus::Unresolved, |_| LinkStatus::Found);
                outbound.push(Outbound {
                    kind,
                    line,
                    target,
                    resolution,
                    path,
                });
            } else if path.as_deref() == Some(&*file) {
                inbound.push(Inbound {
                    kind,
                    path: memory.path.clone(),
                    line,
                    target,
                });
            }
        }
    }
    Ok((file, outbound, inbound))
}

/// The notes that a memory's frontmatter names.
fn lineage(memory: &MemoryNote) -> impl Iterator<Item = (LinkKind, &String)> {
    let sources = memory.sources.iter().map(|it| (LinkKind::Source, it));
    let successor = memory
        .superseded_by
        .iter()
        .map(|it| (LinkKind::Successor, it));
    let all = sources.chain(successor).chain(
        memory
            .supersedes
            .iter()
            .map(|it| (LinkKind::Predecessor, it)),
    );
    // A wikilink there is a link already.
    all.filter(|(_, name)| !name.starts_with("[["))
}

fn line_naming(note: &Note, name: &str) -> usize {
    note.line_at(note.text.find(name).unwrap_or(0))
}

/// The links in the text of `file`.
pub fn outbound(resolver: &Resolver, file: &str) -> Result<Vec<Outbound>> {
    let note = resolver.vault.note(file);
    let note = note.map_err(|cause| cause.error(file))?;
    let resolved = |link: Link| {
        let (resolution, index) = match resolver.resolve(file, link.syntax, &link.target) {
            Resolution::Found(index) => (LinkStatus::Found, Some(index)),
            Resolution::NoAnchor { file, .. } => (LinkStatus::NoAnchor, Some(file)),
            Resolution::Alive | Resolution::NoFile => (LinkStatus::Unresolved, None),
        };
        Outbound {
            kind: None,
            line: note.line_at(link.span.start),
            target: link.target,
            resolution,
            path: index.and_then(|index| Some(resolver.files.get(index)?.path.clone())),
        }
    };
    let is_link = |link: &Link| {
        link.syntax != Syntax::Import
            || imports::is_surely_a_path(&link.target)
            || resolver
                .file_behind(file, link.syntax, &link.target)
                .is_some()
    };
    Ok(note.links().filter(is_link).map(resolved).collect())
}
