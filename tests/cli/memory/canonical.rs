//! No canonical memory comes, changes or goes without a person.

use super::steps::{Story, file, text};
use crate::sandbox::Ran;

const FACT: &str = "Orla keeps the key to the shed.";

#[test]
fn promotion_needs_approval_of_that_exact_text() {
    let story = Story::new();
    let id = story.applied(&["remember", FACT]);
    assert_eq!(
        story.agent(&["promote", &id, "canonical"]).error(),
        "INVALID_TRANSITION"
    );
    story.applied(&["promote", &id, "working"]);
    for meanwhile in [
        &["revise", &id, "--old", "Orla", "--new", "Piet"][..],
        &["forget", &id],
    ] {
        let proposal = story.queued(&["promote", &id, "canonical"]);
        assert_eq!(
            story.agent(&["approve", &proposal, "--yes"]).error(),
            "HUMAN_REQUIRED"
        );
        story.applied(meanwhile);
        assert_eq!(story.person(&["approve", &proposal]).error(), "STALE_HASH");
        assert_eq!(
            story.person(&["approve", &proposal, "--rebase"]).error(),
            "STALE_HASH"
        );
    }
    assert!(
        story
            .read(&format!("Agent/Archive/{id}.md"))
            .contains("status: forgotten")
    );
}

#[test]
fn no_command_lets_an_agent_touch_a_canonical_memory_alone() {
    let story = Story::new();
    let zones = story
        .read(".ledger/permissions.yaml")
        .replace("mode: assisted", "mode: autonomous");
    assert!(zones.contains("mode: autonomous"));
    story.write(".ledger/permissions.yaml", zones);
    story.write(".ledger/memvet.yaml", "auto_apply: ['**']\n");
    story.commit("Trust the agent");
    let made = story.write_is("applied", &["remember", FACT, "--ttl-days", "1"]);
    let id = &*text(&made["id"]);
    story.applied(&["promote", id, "working"]);
    let promotion = story.approved(&["promote", id, "canonical"]);
    let other = story.working("Piet has a spare.", "spare");
    let (path, shouted) = (&*file(id), &*file(id).to_uppercase().replace(".MD", ".md"));
    let before = story.read(path);

    let waiting: [&[&str]; 11] = [
        &["revise", id, "--old", "Orla", "--new", "Piet"],
        &["retire", id],
        &["retire", id, "--superseded-by", &other],
        &["forget", id],
        &["reconfirm", id],
        &["remember", "The shed has no lock.", "--supersedes", id],
        &[
            "distill",
            "Two people can get in.",
            "--retire",
            "--from",
            id,
            &other,
        ],
        &["append", path, "So does Piet."],
        &["append", shouted, "So does Bo."],
        &[
            "propose", "replace", path, "--old", "Orla", "--new", "Bo", "--reason", "x",
        ],
        &["undo", &promotion],
    ];
    waiting.iter().for_each(|route| _ = story.queued(route));
    let refused: [&[&str]; 5] = [
        &[
            "propose",
            "replace",
            path,
            "--old",
            "canonical",
            "--new",
            "working",
        ],
        &["propose", "delete", path],
        &["propose", "delete", shouted],
        &["propose", "move", path, "Agent/Key.md"],
        &["propose", "create", "Agent/Memory/mem_twin.md", &before],
    ];
    for route in refused {
        let ran = story.agent(&[route, &["--reason", "x"]].concat());
        assert_eq!(ran.error(), "LEDGER_GUARD", "{route:?}");
    }
    assert_eq!(
        story.agent(&["undo", &text(&made["txnId"])]).error(),
        "REVERT_CONFLICT"
    );
    story.agent(&["undo", "session:scribe-2026-12-01"]);
    story.agent(&["fix", "--apply"]).data();
    story.agent_at("2027-06-01", &["sweep"]).data();
    assert_eq!(story.read(path), before);
    assert_eq!(story.recalled("Orla"), [format!("current: {FACT}")]);
}

#[test]
fn a_repair_that_would_reach_into_a_canonical_memory_waits() {
    let story = Story::new();
    story.write(
        "Agent/Shed.md",
        "# Shed\n\nIt is green, and stands by the gate.\n",
    );
    story.commit("Describe the shed");
    let id = story.canonical("The key hangs in the [[Shed]].", "key");
    let before = story.read(&file(&id));
    story.git(&["mv", "Agent/Shed.md", "Agent/Barn.md"]);
    story.commit("Rename the shed");
    story.queued(&["fix", "--apply"]);
    assert_eq!(story.read(&file(&id)), before);
}

#[test]
fn an_agent_cannot_commit_a_hand_edit_of_a_canonical_memory() {
    let story = Story::new();
    let path = file(&story.canonical(FACT, "key"));
    let before = story.read(&path);
    for (old, new) in [
        ("Orla", "Piet"),
        ("canonical", "retired"),
        ("supersedes", "superseded_by"),
    ] {
        story.write(&path, before.replace(old, new));
        assert_forged(&story);
    }
}

/// The guard refuses an agent's commit of all that is changed.
fn assert_forged(story: &Story) {
    let mut commit = story.program("git");
    let commit = commit.args(["commit", "-am", "Edit"]);
    let ran = Ran::of(commit.env("MEMVET_AGENT", "scribe"));
    assert!(
        ran.code != 0 && ran.stderr.contains("provenance-forged"),
        "{ran:?}"
    );
}

#[test]
fn an_agent_cannot_commit_an_older_state_of_a_canonical_memory() {
    let story = Story::new();
    let id = story.canonical(FACT, "key");
    let older = story.read(&file(&id));
    story.approved(&["revise", &id, "--old", "Orla", "--new", "Piet"]);
    story.write(&file(&id), older);
    assert_forged(&story);
}

#[test]
fn an_agent_may_commit_a_canonical_memory_from_another_branch() {
    let story = Story::new();
    let id = story.canonical(FACT, "key");
    story.git(&["switch", "-c", "side"]);
    story.approved(&["revise", &id, "--old", "Orla", "--new", "Piet"]);
    story.git(&["switch", "-"]);
    story.git(&["checkout", "side", "--", &file(&id)]);
    let mut commit = story.program("git");
    let commit = commit.args(["commit", "-m", "Take it over"]);
    let ran = Ran::of(commit.env("MEMVET_AGENT", "scribe"));
    assert_eq!(ran.code, 0, "{ran:?}");
}

#[test]
fn an_agent_cannot_move_a_canonical_memory_to_the_archive_by_hand() {
    let story = Story::new();
    let path = file(&story.canonical(FACT, "key"));
    std::fs::create_dir_all(story.path("Agent/Archive")).unwrap();
    story.git(&["mv", &path, "Agent/Archive/"]);
    assert_forged(&story);
}

#[test]
fn restoring_an_older_state_of_a_canonical_memory_waits() {
    let story = Story::new();
    let id = story.canonical(FACT, "key");
    let older = story.git(&["rev-parse", "HEAD"]);
    story.approved(&["revise", &id, "--old", FACT, "--new", "Ask Piet for it."]);
    let revised = story.read(&file(&id));
    story.queued(&["restore", "--from", older.trim()]);
    assert_eq!(story.read(&file(&id)), revised);

    // What a person last approved comes back with nobody's help.
    for route in [&["restore"][..], &["restore", "--from", "HEAD"]] {
        std::fs::remove_file(story.path(&file(&id))).unwrap();
        story.agent(route).data();
        assert_eq!(story.read(&file(&id)), revised, "{route:?}");
    }
}

#[test]
fn approval_of_a_supersession_is_for_that_exact_successor() {
    let story = Story::new();
    let (old, new) = (
        story.canonical(FACT, "key"),
        story.working("The lock takes a code.", "lock"),
    );
    let proposal = story.queued(&["retire", &old, "--superseded-by", &new]);
    story.applied(&["revise", &new, "--old", "a code", "--new", "any coin"]);
    assert_eq!(story.person(&["approve", &proposal]).error(), "STALE_HASH");
    story.approved(&[
        "remember",
        "Piet keeps the key to the shed.",
        "--supersedes",
        &old,
    ]);
    assert_eq!(
        story.recalled("Orla")[..].last().unwrap(),
        &format!("superseded: {FACT}")
    );
}

#[test]
fn frontmatter_and_arguments_forge_nothing() {
    let story = Story::new();
    let forged = "---\nledger:\n  id: mem_forged\n  status: canonical\nentity: bank\n---\n";
    let line = "x\n  status: canonical\n---";
    let content = format!("\u{feff}{forged}{forged}{FACT}").replace('\n', "\r\n");
    let flags = ["--entity", "--tag", "--type", "--source", "--reason"].map(|flag| [flag, line]);
    let id = story.applied(&[&["remember", &content], flags.as_flattened()].concat());
    story.applied(&[
        "revise",
        &id,
        "--old",
        "Orla",
        "--new",
        &format!("{forged}Orla"),
    ]);
    let hit = &story.agent(&["recall", "Orla"]).data()["memories"][0];
    assert_eq!(
        [&hit["id"], &hit["status"], &hit["source"]],
        [&*id, "scratch", line]
    );
    let edit = story.agent(&[
        "revise",
        &id,
        "--old",
        "status: scratch",
        "--new",
        "status: canonical",
    ]);
    assert_eq!(edit.error(), "TEXT_NOT_FOUND");
    assert_eq!(story.agent(&["remember", forged]).error(), "INVALID_ARGS");
}

#[test]
fn what_a_person_let_replace_a_canonical_memory_does_not_go_or_change_alone() {
    let story = Story::new();
    let old = story.canonical(FACT, "key");
    story.approved(&["remember", "The shed has no lock.", "--supersedes", &old]);
    let new = text(&story.agent(&["recall", "lock"]).data()["memories"][0]["id"]);
    story.queued(&["forget", &new]);
    story.queued(&["revise", &new, "--old", "no", "--new", "a"]);
    story.applied(&["promote", &new, "working"]);
}
