//! Three-way merges, undo, placing an entry, and the guard with `restore`.

use std::collections::HashSet;

use fastrand::Rng;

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
        let texts = [base.clone(), changed(rng, &base), changed(rng, &base)];
        let [base, ours, theirs] = texts.map(|text| files::saved(rng, &text));
        let shape = [EntryFormat::Item, EntryFormat::Item, EntryFormat::Block][rng.usize(..3)];
        case.input("base", &base);
        case.input("ours", &ours);
        match case.rng.u8(..4) {
            0 => undo_keeps_later_work(case, &base, &ours),
            1 => no_added_line_is_lost(
                [&base, &ours, case.input("theirs", &theirs)],
                case.input("shape", shape),
            ),
            2 => an_entry_is_placed_whole(case, &base, shape),
            _ => restore_brings_back_what_was_lost(case, &base, &ours),
        }
    });
}

fn changed(rng: &mut Rng, text: &str) -> String {
    (0..rng.u8(1..5)).fold(text.to_owned(), |text, _| text::edited(rng, &text))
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
    assert_eq!(
        undone.document.texts(),
        before.texts(),
        "an undo gives other lines"
    );
    if ![old, new]
        .iter()
        .any(|text| text.contains(['\r', '\u{feff}']))
    {
        assert_eq!(
            undone.document.to_bytes(),
            old.as_bytes(),
            "an undo gives other bytes"
        );
    }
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

fn no_added_line_is_lost(texts: [&str; 3], shape: EntryFormat) {
    let [base, ours, theirs] = texts.map(lines);
    let added = &(&ours | &theirs) - &base;
    let [old, first, second] = texts.map(Document::parse);
    let results = [
        ("by line", merge(&old, &first, &second).document.to_bytes()),
        ("by entry", merge_entries(texts, shape, false).bytes),
        ("whole", merge_whole(texts).bytes),
    ];
    for (way, bytes) in results {
        let merged = lines(&bytes);
        let lost = &added - &merged;
        assert!(lost.is_empty(), "merging {way} loses {lost:?}");
        let is_known = |line: &&String| {
            [&base, &ours, &theirs]
                .iter()
                .any(|side| side.contains(*line))
        };
        let mut made_up = merged.iter().filter(|line| !is_known(line));
        assert!(
            made_up.all(|line| line.starts_with(['<', '>'])),
            "merging {way} makes up a line"
        );
    }
    let alone = merge_entries([texts[0], texts[1], texts[0]], shape, true);
    assert_eq!(alone.conflicts, 0, "one side conflicts with itself");
    assert_eq!(lines(alone.bytes), ours, "one side alone is not kept");
}

fn an_entry_is_placed_whole(case: &mut FuzzCase, old: &str, shape: EntryFormat) {
    const FACT: &str = "A fact that is new";
    let section = [None, Some("Tools"), Some("Other")][case.rng.usize(..3)];
    case.input("place", (shape, section));
    let mut document = Document::parse(old);
    placement::add_entry(&mut document, shape, section, FACT);
    let mut left = document.texts().into_iter();
    let is_kept = Document::parse(old)
        .texts()
        .iter()
        .all(|line| left.any(|one| one == *line));
    assert!(is_kept, "adding an entry changes a line");
    let note = Note::from_bytes(document.to_bytes());
    assert!(note.text.contains(FACT), "the entry is not added");
    let entries = entry::entries(&note, shape);
    if let Some(added) = entries.iter().find(|entry| entry.text == FACT) {
        assert!(placement::remove_entry(
            &mut document,
            shape,
            added.source(&note)
        ));
        let left = lines(document.to_bytes());
        assert!(
            left.is_superset(&lines(old)),
            "removing an entry takes more"
        );
    }
}

fn restore_brings_back_what_was_lost(case: &mut FuzzCase, old: &str, new: &str) {
    let settings = files::settings(&mut case.rng);
    let settings = case.input("settings", settings);
    let with = |main: &[u8]| files::vault(&[(settings.0, settings.1.as_bytes()), (MAIN, main)]);
    let before = with(old.as_bytes());
    let resaved = with(
        Note::from_bytes(old.into())
            .text
            .replace('\n', "\r\n")
            .as_bytes(),
    );
    let losses = judged(&before, &resaved).losses;
    assert!(
        losses.is_empty(),
        "saving a file anew is refused: {losses:?}"
    );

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
    guard::judge(&guard::Case::new(
        before,
        after.source.clone(),
        &changed,
        today,
    ))
    .unwrap()
}
