//! `read`, `list`, `search` and `links`.

use serde_json::json;

use crate::ledger::history::{agent, each};
use crate::sandbox::Sandbox;

/// Each match as `path:line`.
fn found(vault: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let data = agent(vault, &[&["search"], arguments].concat()).data();
    let matches = data["matches"].as_array().unwrap().iter();
    matches
        .map(|one| format!("{}:{}", one["path"].as_str().unwrap(), one["line"]))
        .collect()
}

#[test]
fn read_gives_exact_lines_and_the_hash_of_the_whole_file() {
    let vault = Sandbox::with(&[
        ("Note.md", "\u{feff}one\r\ntwo\r\nthree"),
        ("Abc.md", "abc"),
    ]);
    let hash = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(agent(&vault, &["read", "Abc.md"]).data()["hash"], hash);
    let whole = agent(&vault, &["read", "Note.md"]).data();
    assert_eq!(
        (&whole["content"], &whole["size"]),
        (&json!(vault.read("Note.md")), &json!(18))
    );
    let part = |lines| agent(&vault, &["read", "Note.md", "--lines", lines]);
    for (lines, content) in [("2", "two\r\n"), ("2:", "two\r\nthree"), ("3:99", "three")] {
        let part = part(lines).data();
        assert_eq!(
            (&part["content"], &part["hash"]),
            (&json!(content), &whole["hash"])
        );
    }
    assert_eq!(part("4:5").error(), "NOT_FOUND");
    for lines in ["0:2", "3:2", "x", ""] {
        assert_eq!(part(lines).error(), "INVALID_ARGS");
    }
}

#[test]
fn read_refuses_what_is_no_text_or_too_large() {
    let vault = Sandbox::with(&[("Sub/Note.md", "text")]);
    vault.write("photo.png", [0x89, b'P', 0]);
    vault.write("Huge.md", vec![b'a'; 16 * 1024 * 1024 + 1]);
    let refusal = |path| agent(&vault, &["read", path]).error();
    let codes = ["photo.png", "Huge.md", "Sub", "../home"].map(refusal);
    assert_eq!(
        codes,
        ["NOT_TEXT", "FILE_TOO_LARGE", "NOT_FOUND", "FORBIDDEN_ZONE"]
    );
}

#[test]
fn a_secret_is_neither_read_nor_found() {
    let (token, material) = ("q7Zr".repeat(9), "Mk4v".repeat(16));
    let label = "OPENSSH PRIVATE KEY";
    let note = format!(
        "token ghp_{token}\n-----BEGIN {label}-----\n{material}\n-----END {label}-----\nlast\n"
    );
    let vault = Sandbox::with(&[("Keys.md", &note), ("Token.md", &format!("ghp_{token}"))]);
    assert_eq!(agent(&vault, &["read", "Keys.md"]).data()["masked"], true);
    assert_eq!(
        agent(&vault, &["read", "Keys.md", "--lines", "5"]).data()["masked"],
        false
    );
    for arguments in [
        &["read", "Keys.md"][..],
        &["read", "Keys.md", "--lines", "3"],
        &["search", "token"],
    ] {
        let said = agent(&vault, arguments).stdout + &vault.run(arguments).stdout;
        assert!(!said.contains("q7Zr") && !said.contains("Mk4v"), "{said}");
    }
    assert!(found(&vault, &["q7Zr"]).is_empty() && found(&vault, &["Mk4v"]).is_empty());
    assert_eq!(found(&vault, &["last"]), ["Keys.md:5"]);
}

#[test]
fn list_gives_one_level_in_pages() {
    let vault = Sandbox::committed(&[("b.md", "12345"), ("A/deep.md", ""), ("c.md", "")]);
    assert_eq!(
        agent(&vault, &["list", "--limit", "2"]).data(),
        json!({"path": ".", "truncated": true, "omitted": 1, "entries": [
            {"name": "A", "kind": "dir"}, {"name": "b.md", "kind": "file", "size": 5}]})
    );
    assert_eq!(
        each(&agent(&vault, &["list", "a/"]).data()["entries"], "name"),
        ["deep.md"]
    );
    assert_eq!(agent(&vault, &["list", "b.md"]).error(), "NOT_FOUND");
}

#[test]
fn search_is_literal_and_ignores_case_in_any_script() {
    let note = "Pond (a.*b)\nПРУД\nο κήπος\nCafe\u{301}\n庭の池\nİstanbul\n--force\n";
    let vault = Sandbox::with(&[("Note.md", note), ("Agent/Archive/mem_1.md", note)]);
    for (line, text) in (1..).zip([
        "POND (A.*",
        "пруд",
        "ΚΉΠΟΣ",
        "CAFÉ",
        "池",
        "istanbul",
        "--force",
    ]) {
        assert_eq!(found(&vault, &[text]), [format!("Note.md:{line}")]);
    }
    assert!(found(&vault, &["p.nd"]).is_empty());
    assert_eq!(agent(&vault, &["search", " "]).error(), "INVALID_ARGS");
}

#[test]
fn search_pages_across_files_and_cuts_a_long_line_around_the_text() {
    let long = format!("{0} leek {0}", "ü".repeat(500));
    let vault = Sandbox::with(&[
        ("A.md", "leek\n\nleek leek\n"),
        ("B.txt", "leek\nleek\n"),
        ("C.md", &long),
    ]);
    let page = ["leek", "--offset", "1", "--limit", "2"];
    assert_eq!(found(&vault, &page), ["A.md:3", "B.txt:1"]);
    assert_eq!(
        agent(&vault, &[&["search"], &page[..]].concat()).data()["omitted"],
        2
    );
    let snippets = each(
        &agent(&vault, &["search", "leek"]).data()["matches"],
        "snippet",
    );
    assert_eq!(snippets[4], format!("…{0} leek {0}…", "ü".repeat(96)));
}

#[test]
fn links_go_both_ways() {
    let plan = "[[Beds#North]]\n[[Beds#Moon]] and [gone](Gone.md)\n";
    let vault = Sandbox::with(&[
        ("Plan.md", plan),
        (
            "Garden/Beds.md",
            "# North\n\nSee [[plan|it]].\n`[[Plan]]`\n",
        ),
    ]);
    let links = agent(&vault, &["links", "Plan.md"]).data();
    assert_eq!(
        each(&links["outbound"], "resolution"),
        ["found", "no-anchor", "unresolved"]
    );
    assert_eq!(links["outbound"][0]["path"], "Garden/Beds.md");
    assert_eq!(
        links["inbound"],
        json!([{"path": "Garden/Beds.md", "line": 3, "target": "plan"}])
    );
}

#[cfg(unix)]
#[test]
fn every_reply_is_the_same_with_and_without_an_excluded_note() {
    let plan = "leek [[Diary]] [[Private/Diary#Top]] [d](Private/Diary.md) [[Door]]\n";
    let vault = Sandbox::with(&[
        ("Plan.md", plan),
        ("Zoo/Far/Diary.md", "leek\n"),
        ("../Outside.md", "leek\n"),
    ]);
    crate::ledger::history::exclude(&vault, "Private/**");
    for (to, name) in [
        ("Private/Diary.md", "Door.md"),
        ("Private", "Gate"),
        ("../Outside.md", "Out.md"),
    ] {
        std::os::unix::fs::symlink(to, vault.path(name)).unwrap();
    }
    let questions: [&[&str]; 11] = [
        &["list", "--limit", "1"],
        &["list", "Private"],
        &["list", "Gate"],
        &["read", "private/DIARY.md"],
        &["read", "Door.md"],
        &["search", "leek", "--limit", "1"],
        &["links", "Plan.md"],
        &["links", "Private/Diary.md"],
        &["why", "Private/Diary.md:1"],
        &["log", "Private/Diary.md"],
        &["status"],
    ];
    let replies = || questions.map(|arguments| agent(&vault, arguments).stdout);
    let without = replies();
    vault.write("Private/Diary.md", "leek [[Plan]]\n");
    assert_eq!(replies(), without);
    assert_eq!(
        found(&vault, &["leek"]),
        ["Plan.md:1", "Zoo/Far/Diary.md:1"]
    );
}
