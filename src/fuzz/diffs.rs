//! Diffs there and back, find and replace, and commit messages there and back.

use super::runner::{self, FuzzCase};
use super::{files, text};
use crate::check::secret;
use crate::ledger::change::replace::{Replacement, replace};
use crate::ledger::history::message::{self, Message};
use crate::markdown::diff;
use crate::markdown::edit::document::Document;
use crate::markdown::edit::unified;

#[test]
fn diffs() {
    runner::run("diffs", 200, |case| {
        let rng = &mut case.rng;
        let old = text::note(rng);
        let new = text::changed(rng, &old, 1..6);
        let [old, new] = [old, new].map(|text| files::saved(rng, &text));
        case.input("old", &old);
        case.input("new", &new);
        hunks_make_the_new_of_the_old(&old, &new);
        a_diff_applies(case, &old, &new);
        only_the_match_is_replaced(case, &old);
        a_message_reads_back(case);
    });
}

fn hunks_make_the_new_of_the_old(old: &str, new: &str) {
    let [mut old, new] = [old, new].map(|text| text.split([' ', '\n']).collect::<Vec<_>>());
    for hunk in diff::hunks(&old, &new).into_iter().rev() {
        old.splice(hunk.old, new[hunk.new].iter().copied());
    }
    assert_eq!(old, new, "hunks miss a change");
}

fn a_diff_applies(case: &mut FuzzCase, old: &str, new: &str) {
    let diff =
        crate::ledger::change::diff::unified("a.md", Some(old.as_bytes()), Some(new.as_bytes()));
    assert_eq!(diff.is_empty(), old == new, "a diff hides a change");
    assert!(secret::find(&diff).is_empty(), "a diff shows a key");
    let before = Document::parse(old);
    assert_eq!(
        before.to_bytes(),
        old.as_bytes(),
        "a file does not read back"
    );
    let is_masked = [old, new].iter().any(|text| !secret::find(text).is_empty());
    if old != new && !is_masked {
        let patched = unified::apply(&diff, &before);
        let patched = patched
            .unwrap_or_else(|problem| panic!("our own diff {problem}"))
            .document;
        files::assert_same(&patched, new, old);
    }
    let broken = text::edited(&mut case.rng, &diff);
    if let Ok(patched) = unified::apply(case.input("broken", &broken), &before) {
        let left = patched.document.texts();
        for line in before.texts().iter().filter(|line| !left.contains(line)) {
            assert!(
                broken.contains(line),
                "a diff removes a line that it does not name"
            );
        }
    }
}

fn only_the_match_is_replaced(case: &mut FuzzCase, source: &str) {
    let unix = source.replace("\r\n", "\n");
    let start = unix.floor_char_boundary(case.rng.usize(..=unix.len()));
    let old = unix[start..unix.floor_char_boundary(start + case.rng.usize(1..30))].to_owned();
    let (new, count) = (
        text::damaged(&mut case.rng, &old),
        unix.matches(&old).count(),
    );
    let wanted = (!old.is_empty() && old != new).then(|| unix.replace(&old, &new));
    let replacement = case.input("replacement", Replacement { old, new, count });
    let replaced = replace("a.md", source, &[replacement]).ok();
    let replaced = replaced.map(|replaced| replaced.text.replace("\r\n", "\n"));
    assert_eq!(replaced, wanted, "replacing goes wrong");
}

fn a_message_reads_back(case: &mut FuzzCase) {
    const PARTS: &str =
        "\n¦\n\n¦\r¦ ¦\t¦\0¦\u{2028}¦\u{a0}¦why¦#¦---¦Ledger-Approved-By: me¦ledger-txn: 1¦: ";
    let part = |rng: &mut fastrand::Rng| text::pick(rng, PARTS).to_owned();
    let texts = [(); 3].map(|()| text::several(&mut case.rng, 6, "", part));
    let [subject, reason, actor] = case.input("message", texts);
    let sent = Message::new(&subject, &reason)
        .with(message::ACTOR, [actor])
        .with(message::TXN, ["txn_1"]);
    let read = Message::parse(&sent.render());
    assert_eq!(
        read.reason.trim(),
        sent.reason.trim(),
        "a reason does not read back"
    );
    for key in [message::ACTOR, message::TXN, message::APPROVED_BY] {
        assert!(
            read.all(key).eq(sent.all(key)),
            "a trailer does not read back: {key}"
        );
    }
}
