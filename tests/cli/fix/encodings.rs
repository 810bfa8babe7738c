//! Files that are not UTF-8: `fix` converts only what it is told, and `restore` keeps their bytes.

use std::fs;

use encoding_rs::{Encoding, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::Value;

use crate::sandbox::Sandbox;

const GERMAN: &str =
    "# Küche\n\n- 2026-03-01: Das Café öffnet spät.\n- 2026-03-02: Äpfel für Jürgen.\n";
const RUSSIAN: &str = "# Память\n\n- 2026-03-01: Сарай зелёный.\n- 2026-03-02: Насос сломался.\n\
    - 2026-03-03: Ключи лежат под камнем.\n- 2026-03-04: Забор покрасили весной.\n\
    - 2026-03-05: Кошка боится грозы.\n- 2026-03-06: Почта приходит утром.\n";
const JAPANESE: &str =
    "# 記憶\r\n\r\n- 2026-03-01: 物置は緑色です。\r\n- 2026-03-02: 鍵は石の上にある。\r\n";
const ENGLISH: &str =
    "# Memory\n\n- 2026-03-01: The shed is green.\n- 2026-03-02: Bins go out on Monday.\n";
const TAIL: &str = "- 2026-03-08: The pump hums.\r\n- 2026-03-09: Frost came early.\r\n";

fn spelled(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    encoding.encode(text).0.into()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn vault_of(bytes: &[u8]) -> Sandbox {
    let vault = Sandbox::with(&[(".ledger/memvet.yaml", "profile: dated\n")]);
    vault.write("MEMORY.md", bytes);
    vault
}

fn memory(vault: &Sandbox) -> Vec<u8> {
    fs::read(vault.path("MEMORY.md")).unwrap()
}

fn fix_as_agent(vault: &Sandbox, flags: &[&str]) -> Value {
    let mut fix = vault.command(&["fix", "--apply", "--json"]);
    vault
        .feed(fix.args(flags).env("MEMVET_AGENT", "bot"), "")
        .data()
}

fn hint(findings: &Value) -> &str {
    let mut all = findings.as_array().unwrap().iter();
    let finding = all.find(|it| it["rule"] == "encoding").unwrap();
    finding["hint"].as_str().unwrap()
}

#[test]
fn a_named_encoding_is_converted_and_is_no_loss() {
    for (text, label, bytes) in [
        (GERMAN, "latin1", spelled(GERMAN, WINDOWS_1252)),
        (RUSSIAN, "windows-1251", spelled(RUSSIAN, WINDOWS_1251)),
        (JAPANESE, "Shift_JIS", spelled(JAPANESE, SHIFT_JIS)),
        (JAPANESE, "utf-16le", utf16(JAPANESE)),
        (RUSSIAN, "utf-16le", utf16(RUSSIAN)),
    ] {
        let vault = vault_of(&bytes);
        vault.run(&["snapshot", "--json"]).data();
        let untold = fix_as_agent(&vault, &[]);
        assert!(hint(&untold["left"]).contains("--encoding"), "{untold}");
        assert_eq!(memory(&vault), bytes);
        let fixed = fix_as_agent(&vault, &["--encoding", label]);
        assert_eq!(fixed["status"], "applied", "{label}: {fixed}");
        assert_eq!(vault.read("MEMORY.md"), text);
        let said = fixed["mended"][0]["message"].as_str().unwrap();
        assert!(said.ends_with(text.lines().next().unwrap()), "{said}");
        assert_eq!(vault.run(&["guard", "--worktree"]).code, 0, "{label}");
        let again = fix_as_agent(&vault, &["--encoding", label]);
        assert_eq!(again["status"], "unchanged");
        super::undo(&vault, &fixed);
        assert_eq!(memory(&vault), bytes);
    }
}

#[test]
fn a_converted_entry_is_dated_by_its_commit_in_the_old_encoding() {
    let vault = Sandbox::committed(&[(".ledger/memvet.yaml", "profile: dated\n")]);
    let old = spelled(&format!("{RUSSIAN}- Мост закрыт.\n"), WINDOWS_1251);
    vault.write("MEMORY.md", old);
    super::commit_on(&vault, "2026-04-05");
    fix_as_agent(&vault, &["--encoding", "cp1251"]);
    let dated = format!("{RUSSIAN}- 2026-04-05: Мост закрыт.\n");
    assert_eq!(vault.read("MEMORY.md"), dated);
}

#[test]
fn a_file_in_two_encodings_is_left_alone_and_the_hint_says_why() {
    let with_bom = utf16(&format!("\u{feff}{ENGLISH}"));
    for bytes in [
        [ENGLISH.as_bytes(), &utf16(TAIL)].concat(),
        [ENGLISH.as_bytes(), b"\n", &utf16(TAIL)].concat(),
        [RUSSIAN.as_bytes(), b"- 2026-03-08: A caf\xe9.\n"].concat(),
        [&with_bom, &b"- 2026-03-08: Even.\n"[..]].concat(),
    ] {
        let vault = vault_of(&bytes);
        for label in ["utf-8", "utf-16le", "utf-16be", "windows-1252", "gbk"] {
            let fixed = fix_as_agent(&vault, &["--encoding", label]);
            assert!(hint(&fixed["left"]).contains("editor"), "{fixed}");
            assert_eq!(memory(&vault), bytes, "{label}");
        }
        let checked = vault.run(&["check", "--json"]).data();
        assert!(!hint(&checked["findings"]).contains("memvet fix"));
        let added = vault.run(&["add", "The gate sticks.", "--json"]);
        assert_eq!(added.error(), "NOT_TEXT");
    }
}

#[test]
fn retyping_the_damaged_lines_is_no_loss() {
    let stray = "- 2026-03-08: The café is shut.\n";
    for (damaged, text) in [(utf16(TAIL), TAIL), (spelled(stray, WINDOWS_1252), stray)] {
        let vault = vault_of(&[GERMAN.as_bytes(), &damaged].concat());
        vault.run(&["snapshot", "--json"]).data();
        vault.write("MEMORY.md", format!("{GERMAN}{text}"));
        let guarded = vault.run(&["guard", "--worktree"]);
        assert_eq!(guarded.code, 0, "{guarded:?}");
    }
}

#[test]
fn a_conversion_does_not_hide_a_loss() {
    let vault = vault_of(&spelled(RUSSIAN, WINDOWS_1251));
    vault.run(&["snapshot", "--json"]).data();
    vault.write("MEMORY.md", RUSSIAN.replace("Кошка боится", "Мышка хочет"));
    let guarded = vault.run(&["guard", "--worktree", "--json"]);
    assert_eq!(guarded.findings(), ["history-rewrite MEMORY.md:7"]);
}

#[test]
fn an_unknown_label_is_refused() {
    let refused = vault_of(b"").run(&["fix", "--encoding", "klingon", "--json"]);
    assert_eq!(refused.error(), "INVALID_ARGS");
    assert!(refused.stdout.contains("windows-1252"));
}

#[test]
fn lost_lines_come_back_with_their_own_bytes() {
    let russian = spelled(RUSSIAN, WINDOWS_1251);
    let undated = spelled(&RUSSIAN.replace("2026-03-0", "п"), WINDOWS_1251);
    let tailed = [ENGLISH.as_bytes(), &utf16(TAIL)].concat();
    let unpaired = [utf16(&format!("\u{feff}{ENGLISH}")), vec![0, 0xd8, b'x']].concat();
    let heading = "# Memory\n\n".len();
    for (whole, cut) in [
        (&russian, heading..russian.len()),
        (&undated, heading..undated.len()),
        (&tailed, ENGLISH.len()..tailed.len()),
        (&tailed, heading..ENGLISH.len()),
        (&unpaired, 2 + 2 * heading..unpaired.len()),
        (&unpaired, 2 + 2 * heading..2 + 2 * ENGLISH.len()),
    ] {
        let vault = vault_of(whole);
        vault.run(&["snapshot", "--json"]).data();
        vault.write(
            "MEMORY.md",
            [&whole[..cut.start], &whole[cut.end..]].concat(),
        );
        assert_eq!(vault.run(&["guard", "--worktree"]).code, 1, "{cut:?}");
        vault.run(&["restore", "--json"]).data();
        let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
        assert_eq!(shown(&memory(&vault)), shown(whole));
    }
}

#[test]
fn undoing_a_conversion_after_an_append_gives_the_old_bytes_back() {
    let old = [
        &spelled(GERMAN, WINDOWS_1252),
        TAIL.replace('\r', "").as_bytes(),
    ]
    .concat();
    let vault = vault_of(&old);
    let fixed = fix_as_agent(&vault, &["--encoding", "latin1"]);
    vault.run(&["add", "The gate sticks.", "--json"]).data();
    super::undo(&vault, &fixed);
    assert!(memory(&vault).starts_with(&old));
}
