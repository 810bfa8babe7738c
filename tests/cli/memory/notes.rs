//! Each step of a memory's life is one transaction, and changes only the bytes that it must.

use super::steps::{Story, file, note, text};

#[test]
fn every_operation_is_one_commit_and_its_undo_restores_recall() {
    let story = Story::new();
    let scratch = story.applied(&["remember", "Buy twine.", "--ttl-days", "0"]);
    let (roof, rent) = (
        story.working("The roof is felt.", "shed"),
        story.working("Rent: $30", "plot"),
    );
    let operations: [&[&str]; 11] = [
        &["remember", "Rent: $40", "--entity", "plot"],
        &["remember", "Rent: $40", "--supersedes", &rent],
        &["revise", &roof, "--old", "felt", "--new", "slate"],
        &["promote", &scratch, "working"],
        &["retire", &roof],
        &["retire", &roof, "--superseded-by", &rent],
        &["forget", &roof],
        &["distill", "Costs are low.", "--from", &roof, &rent],
        &[
            "distill",
            "Costs are low.",
            "--retire",
            "--from",
            &roof,
            &rent,
        ],
        &["conflicts", "log", &roof, &rent],
        &["sweep"],
    ];
    let commits = || story.git(&["rev-list", "HEAD"]).lines().count();
    let recall = || story.agent(&["recall"]).data();
    for operation in operations {
        let (count, before) = (commits(), recall());
        story.agent(operation).data();
        assert_eq!(commits(), count + 1, "{operation:?}");
        assert_ne!(recall(), before, "{operation:?}");
        let last = text(&story.agent(&["log"]).data()["transactions"][0]["id"]);
        story.write_is("applied", &["undo", &last]);
        assert_eq!(recall(), before, "{operation:?}");
        assert_eq!(story.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn undoing_a_reconfirmation_makes_the_memory_stale_again() {
    let story = Story::new();
    let id = text(
        &story
            .agent_at("2026-11-01", &["remember", "Buy twine.", "--ttl-days", "7"])
            .data()["id"],
    );
    let renewal = story.write_is("applied", &["reconfirm", &id]);
    assert_eq!(story.recalled("twine"), ["current: Buy twine."]);
    story.write_is("applied", &["undo", &text(&renewal["txnId"])]);
    assert_eq!(story.recalled("twine"), ["stale: Buy twine."]);
}

#[test]
fn a_memory_that_arrives_by_pull_is_recalled_at_once() {
    let story = Story::new();
    story.git(&["clone", "--quiet", ".", "../clone"]);
    story
        .agent(&["-C", "../clone", "remember", "The gate squeaks."])
        .data();
    assert_eq!(story.recalled("gate"), [""; 0]);
    story.git(&["pull", "--quiet", "--ff-only", "../clone", "main"]);
    assert_eq!(story.recalled("gate"), ["current: The gate squeaks."]);
}

#[test]
fn notes_keep_vaultledgers_keys_and_types() {
    let story = Story::new();
    let source = story.applied(&[
        "remember",
        "Zip: 01234",
        "--entity",
        "1984",
        "--tag",
        "no",
        "--tag",
        "plan",
        "--reason",
        "null",
    ]);
    let expected = format!(
        "---\nledger:\n  id: {source}\n  status: scratch\n  created: '2026-12-01T12:00:00.000Z'\n  \
         source: scribe-2026-12-01\n  reason: 'null'\n  confidence: medium\n  supersedes: null\n  \
         expires: null\nentity: '1984'\ntags:\n  - 'no'\n  - plan\n---\nZip: 01234\n"
    );
    assert_eq!(story.read(&file(&source)), expected);
    let twice = [
        "distill",
        "It lies east.",
        "--score",
        "0.5",
        "--from",
        &source,
        &file(&source),
    ];
    let derived = story.applied(&twice);
    story.applied(&["promote", &derived, "working"]);
    story.applied(&[
        "retire",
        &derived,
        "--superseded-by",
        &source,
        "--reason",
        "it's: old",
    ]);
    let written = story.read(&file(&derived));
    let start =
        format!("  derivation:\n    kind: distilled\n    sources:\n      - {source}\n    seen:\n");
    let end =
        format!("  score: 0.5\n  retired_reason: 'it''s: old'\n  superseded_by: {source}\nentity:");
    assert!(
        written.contains(&start) && written.contains(&end),
        "{written}"
    );
}

#[test]
fn line_endings_marks_comments_and_odd_values_survive_every_step() {
    let more =
        "  # Checked twice.\n# The address.\nzip: 01234\nentity: \"shed\"   # not the barn\n";
    let plain = note("mem_a", more, "The roof is felt.\nThe door is felt too.");
    let plain = plain.replace("working", "scratch  # for now");
    for (mark, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let story = Story::new();
        let on_disk = |text: &str| format!("{mark}{}", text.trim_end().replace('\n', ending));
        story.write(&file("mem_a"), on_disk(&plain));
        story.commit("Import");
        let confirmed = "import\n  confirmed: '2026-12-01T12:00:00.000Z'\n";
        let retired = "00.000Z'\n  retired_reason: ''\n  # Checked";
        let mut expected = plain.clone();
        let mut then = |path: &str, old: &str, new: &str| {
            expected = expected.replace(old, new);
            assert_eq!(story.read(path), on_disk(&expected));
        };
        let path = &file("mem_a");
        story.applied(&[
            "revise", "mem_a", "--old", "felt", "--new", "tin", "--count", "2",
        ]);
        then(path, "felt", "tin");
        story.applied(&[
            "revise",
            "mem_a",
            "--old",
            ".\nThe door",
            "--new",
            ".\n\nThe gate",
        ]);
        then(path, ".\nThe door", ".\n\nThe gate");
        story.applied(&["reconfirm", "mem_a"]);
        then(path, "import\n", confirmed);
        story.applied(&["promote", "mem_a", "working"]);
        then(path, "scratch", "working");
        story.approved(&["promote", "mem_a", "canonical"]);
        then(path, "working", "canonical");
        story.approved(&["retire", "mem_a"]);
        story.applied(&["forget", "mem_a"]);
        expected = expected
            .replace("canonical", "forgotten")
            .replace("00.000Z'\n  # Checked", retired);
        assert_eq!(story.read("Agent/Archive/mem_a.md"), on_disk(&expected));
    }
}

#[test]
fn mixed_endings_and_comments_inside_a_key_survive() {
    let story = Story::new();
    let source = story.working("The floor is oak.", "shed");
    let more = format!("  derivation: # by hand\n    # One source.\n    sources: [{source}]\n");
    let mixed = note("mem_a", &more, "It is dry.\r\nIt is warm.\nIt is small.");
    story.write(&file("mem_a"), &mixed);
    story.commit("Import");
    story.applied(&["revise", "mem_a", "--old", "warm", "--new", "cold"]);
    assert_eq!(story.read(&file("mem_a")), mixed.replace("warm", "cold"));
    story.applied(&["reconfirm", "mem_a"]);
    assert!(
        story
            .read(&file("mem_a"))
            .contains("  derivation: # by hand\n    # One source.\n")
    );
}
