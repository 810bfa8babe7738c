//! Three-way merges, undo, placing an entry, and the guard with `restore`.

use std::collections::HashSet;

use super::runner::{self, FuzzCase};
use super::{files, text};
use crate::fix::restore;
use crate::guard::{self, Fate, Judgement};
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::markdown::edit::placement;
use crate::markdown::entry::{self, EntryFormat};
use crate::markdown::merge::by_entry::{merge_entries, merge_whole};
use crate::markdown::merge::merge;
use crate::vault::Vault;

const MAIN: &str = "MEMORY.md";

#[test]
fn merges() {
    runner::run("merges", 150, |case| {
        let rng = &mut case.rng;
        let base = text::note(rng);
        let [ours, theirs] = [(); 2].map(|()| text::changed(rng, &base, 1..5));
        let [base, ours, theirs] = [base, ours, theirs].map(|text| files::saved(rng, &text));
        let format = [EntryFormat::Item, EntryFormat::Item, EntryFormat::Block][rng.usize(..3)];
        case.input("base", &base);
        case.input("ours", &ours);
        match case.rng.u8(..4) {
            0 => undo_keeps_later_work(case, &base, &ours),
            1 => no_added_line_is_lost(
                [&base, &ours, case.input("theirs", &theirs)],
                case.input("format", format),
            ),
            2 => an_entry_is_placed_whole(case, &base, format),
            _ => restore_brings_back_what_was_lost(case, &base, &ours),
        }
    });
}

/// The lines that say something.
fn lines(text: impl AsRef<[u8]>) -> HashSet<String> {
    let lines = Document::decode(text.as_ref()).lines.into_iter();
    let lines = lines.map(|line| line.text);
    lines
        .filter(|line| line.contains(char::is_alphanumeric))
        .collect()
}

fn undo_keeps_later_work(case: &mut FuzzCase, old: &str, new: &str) {
    let [before, after] = [old, new].map(Document::parse);
    let undone = merge(&after, &before, &after);
    assert!(!undone.overlaps, "an undo conflicts with nothing");
    files::assert_same(&undone.document, old, new);
    let kept = merge(&before, &before, &after).document.to_bytes();
    assert_eq!(kept, new.as_bytes(), "the one changed side is not kept");

    let (mut later, mut wanted) = (after.clone(), before.texts());
    let at = case.rng.usize(..=later.lines.len());
    later.splice(case.input("later", at..at), "- a later line");
    let undone = merge(&after, &before, &later);
    assert!(!undone.overlaps, "a later line stops an undo");
    let mut left = undone.document.texts();
    wanted.push("- a later line");
    for side in [&mut left, &mut wanted] {
        side.retain(|line| !line.trim().is_empty());
        side.sort_unstable();
    }
    assert_eq!(left, wanted, "an undo beside a later line goes wrong");
}

fn no_added_line_is_lost(texts: [&str; 3], format: EntryFormat) {
    let [base, ours, theirs] = texts.map(lines);
    let added = &(&ours | &theirs) - &base;
    let [old, first, second] = texts.map(Document::parse);
    let results = [
        ("by line", merge(&old, &first, &second).document.to_bytes()),
        ("by entry", merge_entries(texts, format, false).bytes),
        ("whole", merge_whole(texts).bytes),
    ];
    for (way, bytes) in results {
        let merged = lines(&bytes);
        let lost = &added - &merged;
        assert!(lost.is_empty(), "merging {way} loses {lost:?}");
        let made_up = &(&merged - &base) - &added;
        let are_markers = made_up.iter().all(|line| line.starts_with(['<', '>']));
        assert!(are_markers, "merging {way} makes up a line");
    }
    let alone = merge_entries([texts[0], texts[1], texts[0]], format, true);
    assert_eq!(alone.conflicts, 0, "one side conflicts with itself");
    assert_eq!(lines(alone.bytes), ours, "one side alone is not kept");
}

fn an_entry_is_placed_whole(case: &mut FuzzCase, old: &str, format: EntryFormat) {
    const FACT: &str = "A fact that is new";
    let section = [None, Some("Tools"), Some("Other")][case.rng.usize(..3)];
    case.input("place", (format, section));
    let mut document = Document::parse(old);
    placement::add_entry(&mut document, format, section, FACT);
    let (before, mut left) = (Document::parse(old).lines, document.lines.iter());
    let is_kept = before.iter().all(|line| left.any(|one| one == line));
    assert!(is_kept, "adding an entry changes a line");
    let note = Note::from_bytes(document.to_bytes());
    assert!(note.text.contains(FACT), "the entry is not added");
    let entries = entry::entries(&note, format);
    if let Some(added) = entries.iter().find(|entry| entry.text == FACT) {
        let source = added.source(&note);
        assert!(placement::remove_entry(&mut document, format, source));
        let lost = &lines(old) - &lines(document.to_bytes());
        assert!(lost.is_empty(), "removing an entry also takes {lost:?}");
    }
}

fn restore_brings_back_what_was_lost(case: &mut FuzzCase, old: &str, new: &str) {
    let settings = files::settings(&mut case.rng);
    let settings = case.input("settings", settings);
    let with = |main: &[u8]| files::vault(&[(settings.0, settings.1.as_bytes()), (MAIN, main)]);
    let before = with(old.as_bytes());
    let resaved = Note::from_bytes(old.into()).text.replace('\n', "\r\n");
    let losses = judged(&before, &with(resaved.as_bytes())).losses;
    assert!(losses.is_empty(), "new line ends are refused: {losses:?}");

    let after = with(new.as_bytes());
    let judgement = judged(&before, &after);
    for restored in restore::in_place(&before, &*after.source, &judgement).unwrap() {
        let text = case.input("restored", String::from_utf8(restored.bytes).unwrap());
        let holds = |line: &str| text.contains(line.trim());
        assert!(
            lines(new).iter().all(|line| holds(line)),
            "restoring loses a new line"
        );
        let old = Document::parse(old);
        let fates = old.lines.iter().zip(&judgement.fates[0].1);
        for (line, _) in fates.filter(|(_, fate)| **fate == Fate::Lost) {
            assert!(holds(&line.text), "a lost line is not restored: {line:?}");
        }
    }
}

fn judged(before: &Vault, after: &Vault) -> Judgement {
    let (changed, today) = ([MAIN.to_owned()], files::clock().today());
    let case = guard::Case::new(before, after.source.clone(), &changed, today);
    guard::judge(&case).unwrap()
}
