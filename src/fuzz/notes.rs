//! Notes, entries, dates, frontmatter, memories and keys, on their own and through `check` and `recall`.

use fastrand::Rng;

use super::files;
use super::runner::{self, FuzzCase};
use super::text::{self, KEY_BODY, pick};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::check::{self, Finding, Policy, secret};
use crate::markdown::entry::{self, EntryFormat};
use crate::markdown::text::BOM;
use crate::markdown::{Note, date};
use crate::memory::query::recall::{RecallFilter, recall};
use crate::vault::Vault;

const MEMORIES: [&str; 2] = ["Agent/Memory/mem_0.md", "Agent/Memory/mem_1.md"];
const FIELDS: &str = "entity: server¦supersedes: mem_0¦superseded_by: mem_1¦ttl_days: 9223372036854775807¦\
    ttl_days: -1¦expires: 2026-04-01¦valid_from: 9999-12-31¦valid_until: 2026-01-01¦tags: [a, b]¦\
    derivation:\n    kind: distilled\n    sources: [mem_0, mem_1]";

#[test]
fn notes() {
    runner::run("notes", 100, |case| {
        let rng = &mut case.rng;
        let (main, other) = (text::note(rng), text::note(rng));
        let bytes = files::garbled(rng, &main);
        let mut all = vec![files::settings(rng)];
        for (number, path) in MEMORIES.into_iter().enumerate().take(rng.usize(..3)) {
            all.push((path, memory(rng, number, &main)));
        }
        all.push((
            pick(rng, "Plan.md¦01_Daily/2026-03-06.md¦MEMORY-Archive.md"),
            other,
        ));
        all.push(("MEMORY.md", main.clone()));
        let all = case.input("files", all);
        parts_lie_in_the_text(&Note::from_bytes(main.clone().into()));
        keys_are_masked(&main);
        findings_hold_however_files_are_saved(&all);
        recall_is_in_one_order(case, &files::vault(&all));
        let bytes = case.input("bytes", bytes);
        parts_lie_in_the_text(&Note::from_bytes(bytes.clone()));
        findings(&files::vault(&[("MEMORY.md", bytes)]));
    });
}

/// It says something like a line of `main`, so that there are duplicates and conflicts.
fn memory(rng: &mut Rng, number: usize, main: &str) -> String {
    let status = pick(rng, "scratch¦working¦canonical¦retired¦forgotten");
    let fields = text::several(rng, 2, "\n  ", |rng| pick(rng, FIELDS).to_owned());
    let line = main.lines().nth(rng.usize(..4)).unwrap_or("port 8080");
    let said = text::damaged(rng, line.rsplit(": ").next().unwrap_or(line));
    let note = format!(
        "---\nledger:\n  id: mem_{number}\n  status: {status}\n  created: 2026-03-06T09:30:00.000Z\n  \
         source: s1\n  reason: seen\n  confidence: high\n  {fields}\n---\n{said}\n"
    );
    text::changed(rng, &note, 0..2)
}

fn parts_lie_in_the_text(note: &Note) {
    for format in [EntryFormat::Item, EntryFormat::Block] {
        let mut end = note.body;
        for entry in entry::entries(note, format) {
            assert!(end <= entry.span.start, "entries overlap");
            assert!(!entry.source(note).is_empty(), "an entry is empty");
            assert_eq!(
                entry.line(),
                note.line_at(entry.span.start),
                "an entry has the wrong line"
            );
            end = entry.span.end;
        }
    }
    for link in &note.structure().links {
        assert!(
            note.text.get(link.span.clone()).is_some(),
            "a link is out of bounds"
        );
    }
    for (number, (start, line)) in (1..).zip(note.lines()) {
        assert_eq!(
            note.line_span(number),
            start..start + line.len(),
            "a line is misplaced"
        );
        if let Some((at, found)) = date::find(line) {
            assert!(
                line.get(at..at + found.len).is_some(),
                "a date is out of bounds"
            );
        }
    }
}

fn keys_are_masked(text: &str) {
    let masked = secret::redacted(text);
    assert!(secret::find(&masked).is_empty(), "a key outlasts masking");
    assert_eq!(
        masked.lines().count(),
        text.lines().count(),
        "masking moves lines"
    );
    assert!(
        !masked.contains(&format!(" ghp_{KEY_BODY}")),
        "a key is missed"
    );
}

fn findings(vault: &Vault) -> Vec<Finding> {
    let survey = check::run(vault, None, &Policy::unchecked(vault), &files::clock()).unwrap();
    for finding in &survey.findings {
        let lines = vault
            .note(&finding.path)
            .map_or(0, |note| note.lines().count());
        assert!(
            (1..=lines + 1).contains(&finding.line),
            "a finding is on no line: {finding:?}"
        );
        let shown = finding.text.as_deref().unwrap_or("");
        assert!(
            secret::find(shown).is_empty(),
            "a finding shows a key: {finding:?}"
        );
    }
    survey.findings
}

fn findings_hold_however_files_are_saved(all: &[(&str, String)]) {
    let places = |all: &[(&str, String)]| -> Vec<_> {
        let found = findings(&files::vault(all)).into_iter();
        // What a host loads depends on the bytes.
        let found = found.filter(|one| {
            !["unloaded", "over-budget", "line-endings", "memory-missing"].contains(&one.rule)
        });
        found.map(|one| (one.rule, one.path, one.line)).collect()
    };
    let on_windows = |text: &str| [BOM, &text.replace('\n', "\r\n")].concat();
    let resaved: Vec<_> = all
        .iter()
        .map(|(path, text)| (*path, on_windows(text)))
        .collect();
    assert_eq!(places(all), places(&resaved), "line ends change findings");
}

fn recall_is_in_one_order(case: &mut FuzzCase, vault: &Vault) {
    let (query, notes) = (text::sentence(&mut case.rng), case.rng.bool());
    let query = Some(text::damaged(&mut case.rng, &query)).filter(|_| case.rng.u8(..5) > 0);
    let (query, notes) = case.input("query", (query, notes));
    let filter = RecallFilter {
        notes,
        ..RecallFilter::default()
    };
    let [few, all] = [2, 10_000].map(|most| {
        let ageing = Ageing::of(vault, &files::clock()).unwrap();
        let recalled = recall(vault, None, query.as_deref(), &filter, ageing, most);
        assert_eq!(
            recalled.hits.len(),
            recalled.total.min(most),
            "hits are miscounted"
        );
        let places = recalled.hits.into_iter().map(|hit| (hit.path, hit.line));
        places.collect::<Vec<_>>()
    });
    assert!(
        all.starts_with(&few),
        "a limit changes the order: {few:?} {all:?}"
    );
}
