//! A question has one answer, whichever command asks it and whatever else is in the note or vault.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const MAIN: (&str, &str) = ("MEMORY.md", "# Memory\n\n- 2026-03-02: Glaze was ordered\n");

fn memory(id: &str, more: &str, text: &str) -> String {
    format!(
        "---\nledger:\n  id: {id}\n  status: working\n  created: 2026-03-01\n  source: a\n{more}\n---\n{text}\n"
    )
}

fn hits(sandbox: &Sandbox, arguments: &[&str]) -> Vec<Value> {
    let reply = sandbox.run(&[&["recall", "--json"], arguments].concat());
    reply.data()["memories"].as_array().unwrap().clone()
}

#[test]
fn a_number_in_frontmatter_keeps_its_spelling_whatever_stands_beside_it() {
    for beside in [
        "",
        "# a comment",
        "x: 1 # why",
        "y: |\n  folded",
        "z: {a: 1}",
    ] {
        let labels = format!("entity: 3.10\ntags: [1e3, 0x1F, True]\n{beside}");
        let note = memory("mem_a", &labels, "The kiln is new.");
        let sandbox = Sandbox::with(&[MAIN, ("Agent/Memory/mem_a.md", &note)]);
        let found = hits(&sandbox, &["--entity", "3.10"]);
        assert_eq!(found.len(), 1, "{beside}");
        assert_eq!(found[0]["entity"], "3.10");
        assert_eq!(found[0]["tags"], json!(["1e3", "0x1F", "True"]));
    }
}

#[test]
fn unrelated_notes_hide_no_other_systems_memory() {
    let daftari = "---\nprovenance: direct\nupdated_by: agent:a\nstatus: superseded\n\
        superseded_by: shop/gone.md\n---\nClay costs 4.\n";
    let sandbox = Sandbox::with(&[MAIN, ("shop/note-500b.md", daftari)]);
    for count in [990, 1010] {
        for number in 0..count {
            sandbox.write(&format!("shop/note-{number}.md"), "Filler.\n");
        }
        let checked = sandbox.run(&["check", "--json"]);
        assert_eq!(checked.code, 1);
        assert_eq!(checked.findings(), ["broken-lineage shop/note-500b.md:1"]);
        assert_eq!(hits(&sandbox, &["clay"])[0]["path"], "shop/note-500b.md");
    }
}

#[test]
fn a_link_is_excused_exactly_where_git_ignores_its_target() {
    let targets = [
        "sub/x.tmp",
        "sub/deep/y.tmp",
        "sub/keep.tmp",
        "x.tmp",
        "out",
        "out/",
        "out/a.txt",
        "out/back.txt",
        "a.log",
        "a.{log,bak}",
        "a.pdf",
        "sub/a.pdf",
        "sub/top.txt",
        "sub/deep/top.txt",
        "a.key",
    ];
    let links: String = targets.map(|to| format!("[t]({to})\n")).concat();
    let sandbox = Sandbox::committed(&[
        MAIN,
        ("Links.md", &links),
        ("../.gitignore", "*.key\n"),
        (".gitignore", "out/\n!out/back.txt\n*.{log,bak}\n*.pdf\n"),
        (
            "sub/.gitignore",
            "*.tmp\r\n!keep.tmp\r\n!a.pdf\r\n/top.txt\r\n",
        ),
    ]);
    let is_ignored = |target: &str| {
        let mut git = sandbox.program("git");
        Ran::of(git.args(["check-ignore", "-q", target])).code == 0
    };
    let dead = (1..).zip(targets).filter(|(_, to)| !is_ignored(to));
    let dead: Vec<String> = dead
        .map(|(line, _)| format!("dead-link Links.md:{line}"))
        .collect();
    assert_eq!(dead.len(), 7, "{dead:?}");
    assert_eq!(sandbox.findings(), dead);
}

#[test]
fn a_vault_inside_a_repository_honours_the_gitignore_above_it() {
    let sandbox = Sandbox::committed(&[
        (".gitignore", "/notes/*.pdf\n"),
        ("notes/MEMORY.md", MAIN.1),
        ("notes/Links.md", "[t](a.pdf)\n[t](a.txt)\n"),
    ]);
    let found = sandbox.run(&["check", "notes", "--json"]).findings();
    assert_eq!(found, ["dead-link Links.md:2"]);
}

#[test]
fn add_and_remember_agree_on_what_is_known() {
    let known = "The launch is on 2027-03-06 in Porto";
    let cases = [
        (known, "unchanged"),
        ("The launch is on March 6, 2027 in Porto", "unchanged"),
        ("In Porto the launch is on 2027-03-06", "DUPLICATE"),
    ];
    for first in ["add", "remember"] {
        let sandbox = Sandbox::initialised(&[MAIN]);
        assert_eq!(sandbox.run(&[first, known]).code, 0);
        for (text, expected) in cases {
            let answer = |command| {
                let reply = sandbox.run(&[command, text, "--json"]).json();
                let status = reply["data"]["status"].as_str();
                status
                    .or(reply["error"]["code"].as_str())
                    .unwrap()
                    .to_owned()
            };
            let answers = BTreeSet::from(["add", "remember"].map(answer));
            assert_eq!(answers, [expected.to_owned()].into(), "{first}: {text}");
        }
    }
}

#[test]
fn a_fence_inside_a_longer_fence_is_code() {
    let cases = [
        ("````md\n```\nport: 80\n```\n````", 0),
        ("~~~\n```\nport: 80\n```\n~~~", 0),
        ("````\n```\n````\nport: 80", 1),
    ];
    for (text, conflicts) in cases {
        let sandbox = Sandbox::with(&[
            MAIN,
            (
                "Agent/Memory/mem_a.md",
                &memory("mem_a", "entity: web", text),
            ),
            (
                "Agent/Memory/mem_b.md",
                &memory("mem_b", "entity: web", "port: 81"),
            ),
        ]);
        let found = sandbox.findings();
        let found = found.iter().filter(|one| one.starts_with("conflict "));
        assert_eq!(found.count(), conflicts, "{text}");
    }
}

#[test]
fn conflict_markers_shown_in_code_excuse_no_loss() {
    let kept = "# Memory\n\n- 2026-03-02: Glaze was ordered\n";
    let old = format!(
        "{kept}\n```\n<<<<<<< HEAD\n```\n\n- 2026-03-03: The kiln was fired\n\n```\n>>>>>>> side\n```\n"
    );
    let sandbox = Sandbox::committed(&[("MEMORY.md", &old)]);
    assert!(sandbox.findings().is_empty());
    sandbox.write("MEMORY.md", kept);
    sandbox.git(&["add", "MEMORY.md"]);
    assert_eq!(sandbox.run(&["guard"]).code, 1);
}
