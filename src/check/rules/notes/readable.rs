//! `encoding` and `unreadable`: a host can read every note.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::check::Finding;
use crate::check::rule::{Family, NoteContext, RuleFn, rule};
use crate::markdown::encoding::{self, Obstacle};
use crate::markdown::yaml::Flaw;
use crate::vault::files::Unreadable;

rule!(
    ENCODING,
    "encoding",
    Hygiene,
    "A note is not UTF-8, or holds a NUL",
    "save the file as UTF-8; some hosts load nothing from a file with one bad byte"
);
rule!(
    UNREADABLE,
    "unreadable",
    Hygiene,
    "A note is past a limit, or cannot be opened",
    "make it a regular file that you may read, or list it under `ignore` in .ledger/memvet.yaml"
);

pub const FAMILY: Family = Family {
    rules: &[ENCODING, UNREADABLE],
    judge: RuleFn::Note(judge),
};

/// The way out for a file that no one encoding fits.
pub const BY_HAND: &str = "retype the damaged lines in an editor, and save the file as UTF-8";

fn judge(context: &NoteContext, findings: &mut Vec<Finding>) {
    let note = context.note;
    findings.extend(note.not_utf8.as_ref().map(|bytes| not_utf8(context, bytes)));
    if let Some(Flaw::PastLimit(limit)) = note.frontmatter_flaw() {
        let finding = Finding::new(
            &UNREADABLE,
            context.path,
            1,
            format!("the frontmatter was not read: {limit}"),
        );
        findings.push(finding.with_hint("move the data out of the frontmatter"));
    }
}

fn not_utf8(context: &NoteContext, bytes: &[u8]) -> Finding {
    let valid = bytes.utf8_chunks().next().map_or("", |it| it.valid());
    let offset = valid.find('\0').unwrap_or(valid.len());
    let line = valid[..offset].split('\n').count();
    let message = match encoding::named_by_bom(bytes) {
        Some(named) if encoding::is_utf16(named) => {
            "the file is UTF-16, not UTF-8, from byte offset 0".to_owned()
        }
        _ if offset < valid.len() => format!("the file holds a NUL at byte offset {offset}"),
        _ => format!("the file is not UTF-8 at byte offset {offset}"),
    };
    let finding = Finding::new(&ENCODING, context.path, line, message);
    match conversion(bytes) {
        None => finding.with_hint(BY_HAND),
        // `fix` converts only memory files.
        Some(step) if context.role.is_some() => finding.with_hint(step),
        Some(_) => finding,
    }
}

/// The call of `fix` that can convert `bytes`, if one can.
fn conversion(bytes: &[u8]) -> Option<&'static str> {
    if let Some(named) = encoding::named_by_bom(bytes) {
        let step = "`memvet fix --apply` converts it to UTF-8";
        encoding::convert(bytes, named).is_ok().then_some(step)
    } else if bytes.contains(&0) {
        let step =
            "if it is UTF-16, `memvet fix --apply --encoding utf-16le` (or `utf-16be`) converts it";
        let fits = |order| encoding::convert(bytes, order).is_ok();
        (fits(UTF_16LE) || fits(UTF_16BE)).then_some(step)
    } else {
        let step = "name its encoding, as in `memvet fix --apply --encoding windows-1252`, or save it as UTF-8";
        (encoding::convert(bytes, WINDOWS_1252) != Err(Obstacle::Mixed)).then_some(step)
    }
}

/// The finding for a file that was not read at all.
pub fn unreadable(path: &str, cause: &Unreadable) -> Finding {
    let finding = Finding::new(
        &UNREADABLE,
        path,
        1,
        format!("the file was not read: {cause}"),
    );
    match cause {
        Unreadable::TooLarge => {
            finding.with_hint("split it, or list it under `ignore` in .ledger/memvet.yaml")
        }
        _ => finding,
    }
}
