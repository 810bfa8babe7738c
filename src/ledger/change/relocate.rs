//! Builds the change that moves a file, and keeps every link leading where it led.

use std::collections::HashSet;

use super::{Action, Base, Change, Edit, Op, link_edits, plan};
use crate::check::finding::redacted_excerpt;
use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::markdown::link::{Link, Syntax};
use crate::parallel;
use crate::vault::files::safe_path::SafePath;
use crate::vault::files::walk::Readability;
use crate::vault::links::resolve::Resolver;
use crate::vault::links::rewrite::{self, Splice};
use crate::vault::{Vault, path};

pub fn build(vault: &Vault, from: &SafePath, to: &str) -> Result<Change> {
    let bytes = plan::existing(vault, from)?;
    let base = Base::of(&bytes);
    let to = destination(vault, from, to)?;
    let to_path = to.to_string();
    let mut edits = vec![Edit::new(from, Action::Move { base, to: to_path })];
    // The plan refuses a place that is taken.
    if vault.source.kind(&to).is_none() {
        let files = [
            (from.to_string(), None.into()),
            (to.to_string(), Some(bytes).into()),
        ];
        let moved = vault.with_changes(files.into());
        let (before, after) = parallel::both(|| Resolver::new(vault), || Resolver::new(&moved));
        let relocation = Relocation {
            before,
            after,
            from,
            to: &to,
        };
        edits.extend(relocation.edits()?);
    }
    let unseen = "its proposer may not read every note that could link to it";
    Ok(Change {
        approval_reason: vault.zones.partial_role().map(|_| unseen.to_owned()),
        ..Change::new(Op::Move, edits)
    })
}

/// A move by a role that reads only a part of the vault is stale for whoever sees more links to
/// repoint, so that they approve it with those.
pub fn ensure_no_link_missed(vault: &Vault, change: &Change) -> Result<()> {
    let gated = change.approval_reason.as_ref();
    let Some(whole) = gated.and_then(|_| rebuilt(vault, change)).transpose()? else {
        return Ok(());
    };
    let proposed = HashSet::<&str>::from_iter(change.edits.iter().map(|it| &*it.path));
    let Some(missed) = whole.edits.iter().find(|it| !proposed.contains(&*it.path)) else {
        return Ok(());
    };
    let message = format!(
        "{} has a link that the move's proposer did not see",
        missed.path
    );
    let hint = "`approve --rebase` repoints it too";
    Err(Error::new(Code::StaleHash, message, hint))
}

/// The move that `change` asks for, built on the vault as it is now. `None` if `change` is no
/// move, or a person has edited the moved note in review.
pub fn rebuilt(vault: &Vault, change: &Change) -> Option<Result<Change>> {
    let (first, rest) = change
        .edits
        .split_first()
        .filter(|_| change.op == Op::Move)?;
    let Action::Move { to, .. } = &first.action else {
        return None;
    };
    let is_edited = |it: &Edit| it.path == *to && matches!(it.action, Action::Rewrite { .. });
    let anew = || build(vault, &SafePath::to_write(vault, &first.path)?, to);
    (!rest.iter().any(is_edited)).then(anew)
}

/// As with `mv`, a folder means the same name in there.
fn destination(vault: &Vault, from: &str, given: &str) -> Result<SafePath> {
    let is_folder = given.ends_with('/')
        || SafePath::to_read(vault, given)
            .is_ok_and(|to| to.is_empty() || vault.source.is_folder(&to));
    let to = if is_folder {
        SafePath::to_write(vault, &path::join(given, path::name(from)))?
    } else {
        SafePath::to_write(vault, given)?
    };
    if path::is_note(from) != path::is_note(&to) {
        let message = format!("only one of `{from}` and `{to}` is a note's name");
        let hint = "keep the file's ending, or end a folder's name with `/`";
        return Err(Error::usage(message, hint));
    }
    Ok(to)
}

struct Relocation<'a> {
    before: Resolver<'a>,
    after: Resolver<'a>,
    from: &'a str,
    to: &'a str,
}

impl Relocation<'_> {
    /// Every note is looked at, since the new name may also catch links that mean a namesake.
    fn edits(&self) -> Result<Vec<Edit>> {
        let files = self.before.files.iter();
        let notes = files.filter(|file| file.may_hold_links());
        let notes: Vec<&str> = notes.map(|file| file.path.as_str()).collect();
        let edits = parallel::map(&notes, 32, |note| self.edit(note).transpose().map(Box::new));
        edits.into_iter().flatten().map(|edit| *edit).collect()
    }

    fn moved<'a>(&'a self, file: &'a str) -> &'a str {
        if file == self.from { self.to } else { file }
    }

    fn edit(&self, file: &str) -> Result<Option<Edit>> {
        let Ok(bytes) = self.before.vault.source.read(file) else {
            return Ok(None);
        };
        let note = Note::of_file(file, bytes.clone());
        let links = note.links();
        let splices = links.filter_map(|link| self.splice(file, &note, &link).transpose());
        let splices = splices.collect::<Result<Vec<Splice>>>()?;
        if splices.is_empty() {
            return Ok(None);
        }
        let document = Document::parse(plan::text_of(file, &bytes)?);
        let new = rewrite::spliced(document, &note, splices);
        Ok((new != bytes).then(|| Edit::new(self.moved(file), link_edits::action(&bytes, new))))
    }

    fn splice(&self, file: &str, note: &Note, link: &Link) -> Result<Option<Splice>> {
        let behind = self.before.file_behind(file, link.syntax, &link.target);
        let behind = behind.map(|index| &self.before.files[index]);
        // Whether an excluded note exists must make no difference.
        let Some(old) = behind.filter(|old| old.state != Readability::Excluded) else {
            return Ok(self.unlisted(file, note, link));
        };
        let (here, target) = (self.moved(file), self.moved(&old.path));
        let form = self.before.form_of(file, link, &old.path);
        if link.target.starts_with('#') || self.after.leads(here, link, form, target) {
            return Ok(None);
        }
        let impossible = || {
            let written = redacted_excerpt(&link.target);
            let line = note.line_at(link.span.start);
            let message = format!(
                "the link to `{written}` at {file}:{line} cannot be made to lead to `{target}`"
            );
            let hint =
                "choose a name without `#`, `|`, `[` or `]`, or write that link more plainly first";
            Error::new(Code::SyntaxBreak, message, hint)
        };
        let splice = self.after.repoint(here, note, link, form, target);
        splice.map(Some).ok_or_else(impossible)
    }

    /// The moved note's relative links to folders, to code outside the vault and the like.
    fn unlisted(&self, file: &str, note: &Note, link: &Link) -> Option<Splice> {
        if file != self.from || path::parent(self.from) == path::parent(self.to) {
            return None;
        }
        let (vault, written) = (self.before.vault, rewrite::file_of(link));
        let place = path::follow(path::parent(file), &written);
        let is_walked =
            !matches!(link.syntax, Syntax::Wiki | Syntax::Node) && !written.starts_with('/');
        let is_there = || match link.syntax {
            // `@API` may be a mention, whatever folder has that name.
            Syntax::Import if !path::is_note(&written) => vault.source.is_file(&place),
            _ => vault.zones.excludes(&place) || vault.source.kind(&place).is_some(),
        };
        (rewrite::starts_with_dots(&written) || (is_walked && is_there()))
            .then(|| rewrite::redirect(self.to, note, link, &place))?
    }
}
