//! The same memory gives the same findings, however it was typed or saved.

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory

- 2026-03-06: The billing worker listens on port 7001.
- The shed by the café is green.
- 2026-03-06: The ferry leaves from the north pier, see [[Fähre]] and [[Nowhere]].
- 2026-04-01: The billing worker listens on port 7001.
- 2026-03-06: The staging server is rebuilt after each merge.
- 2026-04-02: After each merge, the staging server is rebuilt.
";
const FOUND: [&str; 4] = [
    "duplicate MEMORY.md:6",
    "near-duplicate MEMORY.md:8",
    "undated MEMORY.md:4",
    "dead-link MEMORY.md:5",
];

fn findings(memory: impl AsRef<[u8]>) -> Vec<String> {
    let vault = Sandbox::with(&[("Fähre.md", "Hourly."), ("01_Daily/2026-03-06.md", "Rain.")]);
    vault.write("MEMORY.md", memory);
    vault.findings()
}

#[test]
fn line_ends_and_a_bom_change_nothing() {
    for memory in [
        MEMORY.to_owned(),
        format!("\u{feff}{MEMORY}"),
        MEMORY.replace('\n', "\r\n"),
        MEMORY.replace('\n', "  \n"),
        MEMORY.trim_end().to_owned(),
    ] {
        assert_eq!(findings(&memory), FOUND, "{memory:?}");
    }
}

#[test]
fn the_bullet_changes_nothing() {
    for bullet in [
        "* ",
        "+ ",
        "1. ",
        "12) ",
        "-\t",
        "- [ ] ",
        "-\u{a0}",
        "1.\u{3000}",
    ] {
        let memory = MEMORY.replace("\n- ", &format!("\n{bullet}"));
        assert_eq!(findings(memory), FOUND, "{bullet:?}");
    }
    assert_eq!(findings(MEMORY.replace(' ', "\u{a0}")), FOUND);
}

#[test]
fn a_child_stays_a_child_after_a_no_break_space() {
    assert_eq!(
        findings("-\u{a0}2026-03-06: The shed\n  - is green\n"),
        [""; 0]
    );
}

#[test]
fn wrapped_lines_only_move_the_findings() {
    for wrap in ["\n  ", "\n"] {
        let memory = MEMORY
            .replacen("worker ", &format!("worker{wrap}"), 1)
            .replace("2026-04-02: ", &format!("2026-04-02:{wrap}"));
        let moved = [
            "duplicate MEMORY.md:7",
            "near-duplicate MEMORY.md:9",
            "undated MEMORY.md:5",
            "dead-link MEMORY.md:6",
        ];
        assert_eq!(findings(memory), moved);
    }
}

#[test]
fn a_decomposed_file_name_changes_nothing() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), ("Fa\u{308}hre.md", "Hourly.")]);
    assert_eq!(vault.findings(), FOUND);
}

#[test]
fn the_spelling_of_a_date_changes_nothing() {
    for date in [
        "2026/3/6",
        "6.3.2026",
        "March 6, 2026",
        "6 Mar 2026",
        "6. März 2026",
        "6. Ma\u{308}rz 2026",
        "March\u{a0}6,\u{a0}2026",
        "2026年3月6日",
        "２０２６年３月６日",
        "2026\u{2011}03\u{2011}06",
        "2026-03-06 09:30 UTC",
        "Friday, 6 March 2026",
        "2026-03-06 (Fri)",
        "2026-03-06 Friday",
    ] {
        assert_eq!(
            findings(MEMORY.replace("2026-03-06", date)),
            FOUND,
            "{date}"
        );
    }
}

#[test]
fn other_encodings_are_reported_and_still_checked() {
    let utf16 = |order: fn(u16) -> [u8; 2], bom: &str| -> Vec<u8> {
        format!("{bom}{MEMORY}")
            .encode_utf16()
            .flat_map(order)
            .collect()
    };
    for (bytes, line) in [
        (utf16(u16::to_le_bytes, "\u{feff}"), 1),
        (utf16(u16::to_be_bytes, "\u{feff}"), 1),
        (MEMORY.chars().map(|c| c as u8).collect(), 4),
    ] {
        let mut found = findings(bytes);
        assert_eq!(found.pop(), Some(format!("encoding MEMORY.md:{line}")));
        // A link with a byte that does not decode is dead too.
        found.dedup();
        assert_eq!(found, FOUND);
    }
}
