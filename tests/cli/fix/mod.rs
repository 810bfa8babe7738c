//! `fix`: what it mends, where its dates come from, and what it leaves alone.

mod encodings;
mod long_histories;
mod properties;

use std::fs;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

const ARCHIVE: &str = "MEMORY-Archive.md";
const SETTINGS: &str = ".ledger/memvet.yaml";

pub fn commit_on(vault: &Sandbox, day: &str) {
    vault.git(&["add", "--all"]);
    let date = format!("--date={day}T23:30:00-08:00");
    vault.git(&[
        "commit",
        "--quiet",
        "--no-verify",
        "--allow-empty",
        "--message=Edit",
        &date,
    ]);
}

/// Applies the fix, and sees that a second one finds nothing to do.
#[track_caller]
pub fn fix(vault: &Sandbox) -> Value {
    let fixed = vault.run(&["fix", "--apply", "--yes", "--json"]).data();
    let again = vault.run(&["fix", "--apply", "--yes", "--json"]).data();
    assert_eq!(
        (&again["status"], &again["diff"]),
        (&"unchanged".into(), &"".into())
    );
    fixed
}

pub fn undo(vault: &Sandbox, fixed: &Value) {
    let undone = vault.run(&["undo", fixed["txnId"].as_str().unwrap(), "--yes", "--json"]);
    assert_eq!(undone.data()["status"], "applied");
}

fn rules(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn a_preview_shows_the_diff_and_writes_nothing() {
    let memory = "# Memory\n\n- The shed is green, see [[Nowhere]].\n";
    let vault = Sandbox::with(&[("MEMORY.md", memory)]);
    let preview = vault.run(&["fix", "--json"]).data();
    assert!(
        preview["diff"]
            .as_str()
            .unwrap()
            .contains("\n+- 2026-12-01 (or earlier): The shed is")
    );
    assert_eq!(
        (rules(&preview["mended"]), rules(&preview["left"])),
        (vec!["undated"], vec!["dead-link"])
    );
    assert!(
        vault
            .run(&["fix"])
            .stdout
            .contains("would make 1 repair, and leave 1 finding")
    );
    assert_eq!(vault.read("MEMORY.md"), memory);
    assert_eq!(fs::read_dir(vault.path("../home")).unwrap().count(), 0);
}

#[test]
fn a_date_outlasts_a_rename_a_rewrap_and_a_merge() {
    let vault = Sandbox::committed(&[]);
    let old =
        "# Memory\n\n* The shed by the gate is green.\n* [ ] Tomatoes go in after the frost.\n";
    vault.write("notes.md", old);
    commit_on(&vault, "2026-01-05");
    vault.git(&["switch", "--quiet", "--create", "side"]);
    vault.git(&["mv", "notes.md", "MEMORY.md"]);
    commit_on(&vault, "2026-02-01");
    vault.write("MEMORY.md", format!("{old}* The pump is solar.\n"));
    commit_on(&vault, "2026-03-07");
    vault.git(&["switch", "--quiet", "main"]);
    vault.git(&["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    let new = "# Memory\n\n- The shed by the gate\n  is **green**.\n- [x] Tomatoes go in after the frost.\n- The pump is solar.\n";
    vault.write("MEMORY.md", new);
    commit_on(&vault, "2026-04-01");
    vault.write("MEMORY.md", format!("{new}- Bees swarm in May.\n"));
    fix(&vault);
    assert_eq!(
        vault.read("MEMORY.md"),
        "# Memory\n\n- 2026-01-05: The shed by the gate\n  is **green**.\n- [x] 2026-01-05: Tomatoes go in after the frost.\n\
        - 2026-03-07: The pump is solar.\n- 2026-12-01 (or earlier): Bees swarm in May.\n"
    );
}

#[test]
fn a_shallow_clone_knows_only_the_latest_possible_day() {
    let vault = Sandbox::committed(&[]);
    let mut memory = String::new();
    for (day, fact) in [
        ("01", "The shed is green"),
        ("02", "The pump is solar"),
        ("03", "Bees swarm in May"),
    ] {
        memory += &format!("- {fact}.\n");
        vault.write("MEMORY.md", &memory);
        commit_on(&vault, &format!("2026-03-{day}"));
    }
    vault.git(&[
        "clone",
        "--quiet",
        "--no-local",
        "--depth=2",
        ".",
        "../clone",
    ]);
    vault
        .run(&["-C", "../clone", "fix", "--apply", "--json"])
        .data();
    assert_eq!(
        vault.read("../clone/MEMORY.md"),
        "- 2026-03-02 (or earlier): The shed is green.\n- 2026-03-02 (or earlier): The pump is solar.\n- 2026-03-03: Bees swarm in May.\n"
    );
}

#[test]
fn the_commit_of_init_is_not_the_day_of_learning() {
    let vault = Sandbox::committed(&[]);
    vault.write("MEMORY.md", "- The shed is green.\n");
    vault.run(&["init", "--yes", "--json"]).data();
    fix(&vault);
    assert!(
        vault
            .read("MEMORY.md")
            .ends_with(" (or earlier): The shed is green.\n")
    );
}

#[test]
fn the_fuller_wording_stays_and_the_files_habits_survive() {
    let memory = "\u{feff}# Memory\r\n\r\n## Garden\r\n\r\n- 2026-03-01: The pond pump runs on solar power.\r\n\
        - 2026-03-02: The pond pump runs on solar power in summer.\r\n- 2026-03-03: Bees swarm in May.\r\n- 2026-03-04: bees swarm in May";
    let vault = Sandbox::initialised(&[("MEMORY.md", memory)]);
    #[cfg(unix)]
    let mode = {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(vault.path("MEMORY.md"), fs::Permissions::from_mode(0o640)).unwrap();
        || {
            vault
                .path("MEMORY.md")
                .metadata()
                .unwrap()
                .permissions()
                .mode()
                & 0o777
        }
    };
    let fixed = fix(&vault);
    assert_eq!(
        vault.read("MEMORY.md"),
        "\u{feff}# Memory\r\n\r\n## Garden\r\n\r\n- 2026-03-02: The pond pump runs on solar power in summer.\r\n- 2026-03-03: Bees swarm in May."
    );
    assert_eq!(
        vault.read(ARCHIVE),
        "\u{feff}# Archive\r\n\r\n## Garden\r\n\r\n- 2026-03-01: The pond pump runs on solar power.\r\n- 2026-03-04: bees swarm in May\r\n"
    );
    #[cfg(unix)]
    assert_eq!(mode(), 0o640);
    undo(&vault, &fixed);
    assert_eq!(vault.read("MEMORY.md"), memory);
    assert!(!vault.path(ARCHIVE).exists());
}

#[test]
fn both_ends_of_a_chain_of_duplicates_stay() {
    let ends = "- 2026-03-02: The pond pump runs on solar power in summer.\n- 2026-03-03: The pond pump runs on solar power from the roof.\n";
    let vault = Sandbox::with(&[(
        "MEMORY.md",
        &format!("- 2026-03-01: The pond pump runs on solar power.\n{ends}"),
    )]);
    fix(&vault);
    assert_eq!(vault.read("MEMORY.md"), ends);
}

#[test]
fn the_oldest_entries_go_but_not_one_that_is_linked_to() {
    let memory = "## 2026-01-01\n\n- Ann keeps the key. ^key\n- The shed is green.\n\n## Later\n\n\
        - 2026-05-01: Bees swarm in May.\n- 2026-02-01: The pump is solar.\n- 2026-04-01: Rent is due monthly.\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", memory),
        (SETTINGS, "budget: {lines: 3}\n"),
        ("Home.md", "[[MEMORY#^key]]\n"),
    ]);
    fix(&vault);
    assert_eq!(
        vault.read(ARCHIVE),
        "# Archive\n\n- 2026-01-01: The shed is green.\n\n## Later\n\n- 2026-02-01: The pump is solar.\n"
    );
    assert_eq!(vault.findings(), [""; 0]);
}

#[test]
fn a_block_goes_only_when_it_is_named_and_takes_its_separator_along() {
    let memory = "The shed is green.\n§\nThe pump\nis solar.\n§\nBees swarm in May.\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", memory),
        (SETTINGS, "budget: {load_chars: 45}\n"),
    ]);
    assert_eq!(fix(&vault)["needsRoom"], true);
    assert_eq!(vault.read("MEMORY.md"), memory);
    vault.by_agent(&["retire", "MEMORY.md:1"]).data();
    assert_eq!(
        vault.read("MEMORY.md"),
        "The pump\nis solar.\n§\nBees swarm in May.\n"
    );
    assert_eq!(
        vault.read(ARCHIVE),
        "# Archive\n\n- The shed is green. <!-- memvet: retired -->\n"
    );
}

#[test]
fn a_topic_is_indexed_but_never_at_the_cost_of_another() {
    let index = "- [Shed](shed.md) — where the tools are\n";
    let vault = Sandbox::with(&[
        ("memory/MEMORY.md", index),
        ("memory/shed.md", "Green.\n"),
        (
            "memory/my pond.md",
            "---\nname: Pond\ndescription: pump: solar\n---\nDeep.\n",
        ),
        ("memory/wall.md", "Stone.\n"),
        (SETTINGS, "budget: {load_lines: 2}\n"),
    ]);
    assert_eq!(rules(&fix(&vault)["left"]), ["unindexed"]);
    assert_eq!(
        vault.read("memory/MEMORY.md"),
        format!("{index}- [Pond](my%20pond.md) — pump: solar\n")
    );
}

#[test]
fn links_follow_renames_and_aliases_and_an_agent_queues_the_trusted_part() {
    let vault = Sandbox::initialised(&[
        (
            "MEMORY.md",
            "- 2026-03-01: [[Pond#Pump|It]] is kept by [[Annie]].\n",
        ),
        ("Home.md", "[p](Pond.md) [[Pnod]] [[Boss]]\n"),
        ("Pond.md", "# Pump\n\nSolar.\n"),
        ("Ann.md", "---\naliases: [Annie, Boss]\n---\nAnn.\n"),
        ("Bob.md", "---\naliases: [Boss]\n---\nBob.\n"),
    ]);
    for (old, new) in [("Pond.md", "Pool.md"), ("Pool.md", "Lake.md")] {
        vault.git(&["mv", old, new]);
        vault.commit("Rename");
    }
    let fixed = Ran::of(
        vault
            .command(&["fix", "--apply", "--json"])
            .env("MEMVET_AGENT", "bot"),
    )
    .data();
    assert_eq!(
        (&fixed["status"], &fixed["queued"]["status"]),
        (&"applied".into(), &"queued".into())
    );
    assert_eq!(
        vault.read("MEMORY.md"),
        "- 2026-03-01: [[Lake#Pump|It]] is kept by [[Ann|Annie]].\n"
    );
    assert_eq!(vault.read("Home.md"), "[p](Pond.md) [[Pnod]] [[Boss]]\n");
    vault.run(&["approve", "--all", "--yes", "--json"]).data();
    assert_eq!(vault.read("Home.md"), "[p](Lake.md) [[Pnod]] [[Boss]]\n");
    assert_eq!(rules(&fixed["left"]), ["dead-link"; 2]);
}

#[test]
fn a_repeated_section_goes_unless_something_in_it_is_new() {
    let twice = "## Walk\n\nWe saw a heron.\n\n### Route\n\nBy the river.\n\n";
    let differs = "## Jobs\n\n- [ ] Mow.\n\n## Jobs\n\n- [x] Mow.\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", "- 2026-03-01: The shed is green.\n"),
        (
            "01_Daily/2026-03-01.md",
            &format!("{twice}{twice}{twice}## End\n\nHome.\n"),
        ),
        ("01_Daily/2026-03-02.md", differs),
    ]);
    assert_eq!(rules(&fix(&vault)["left"]), ["repeated-section"]);
    assert_eq!(
        vault.read("01_Daily/2026-03-01.md"),
        format!("{twice}## End\n\nHome.\n")
    );
    assert_eq!(vault.read("01_Daily/2026-03-02.md"), differs);
}

#[test]
fn an_encoding_is_converted_only_where_it_is_certain() {
    let text = "- 2026-03-01: The café is shut on Mondays.\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let western: Vec<u8> = text.chars().map(|c| c as u8).collect();
    let cyrillic = b"- 2026-03-01: The sign on the gate says \xef\xf0\xe8\xe2\xe5\xf2.\n".to_vec();
    for (bytes, is_certain) in [(utf16, true), (western, false), (cyrillic, false)] {
        let vault = Sandbox::with(&[]);
        vault.write("MEMORY.md", &bytes);
        let fixed = fix(&vault);
        if is_certain {
            assert_eq!(vault.read("MEMORY.md"), text);
            undo(&vault, &fixed);
        }
        assert_eq!(fixed["left"].as_array().unwrap().is_empty(), is_certain);
        assert_eq!(fs::read(vault.path("MEMORY.md")).unwrap(), bytes);
    }
}

#[test]
fn what_is_accepted_ignored_off_or_generated_is_left_alone() {
    let twins = "- 2026-03-01: The shed is green.\n- 2026-03-02: The shed is green.";
    let untouched = |files: &[(&str, &str)], first: &[&str]| {
        let vault = Sandbox::with(files);
        vault.run(first).data();
        assert_eq!(fix(&vault)["status"], "unchanged", "{files:?}");
    };
    let check = ["check", "--json"];
    untouched(
        &[("MEMORY.md", &format!("{twins}\n- No date here.\n"))],
        &["baseline", "--yes", "--json"],
    );
    untouched(
        &[(
            "MEMORY.md",
            &format!("{twins} <!-- memvet: ignore duplicate -->\n"),
        )],
        &check,
    );
    untouched(
        &[
            ("MEMORY.md", twins),
            (SETTINGS, "rules: {duplicate: off}\n"),
        ],
        &check,
    );
    untouched(
        &[
            ("MEMORY.md", &format!("# Task Group: a\n\n{twins}")),
            (SETTINGS, "rules: {duplicate: breach}\n"),
        ],
        &check,
    );
}

#[test]
fn advice_alone_archives_no_entry_of_unknown_age() {
    let memory = "# Now\n\n- The shed is green.\n- The pump is solar.\n- Bees swarm in May.\n";
    let vault = Sandbox::committed(&[
        ("memory-bank/activeContext.md", memory),
        (SETTINGS, "budget: {lines: 2}\n"),
    ]);
    assert_eq!(
        vault.findings(),
        ["over-budget memory-bank/activeContext.md:1"]
    );
    assert_eq!(fix(&vault)["status"], "unchanged");
}

#[test]
fn a_vault_in_a_subfolder_has_its_dates_and_renames_too() {
    let vault = Sandbox::committed(&[]);
    vault.write(
        "notes/MEMORY.md",
        "- The pump is in [the pond](a/Pond.md).\n",
    );
    vault.write("notes/a/Pond.md", "# Pond\n");
    vault.write("notes/.ledger/memvet.yaml", "profile: dated\n");
    commit_on(&vault, "2026-01-05");
    vault.git(&["mv", "notes/a", "notes/b"]);
    commit_on(&vault, "2026-02-05");
    vault.git(&["config", "log.showRoot", "false"]);
    vault.git(&["config", "diff.renames", "copies"]);
    vault
        .run(&["-C", "notes", "fix", "--apply", "--json"])
        .data();
    assert_eq!(
        vault.read("notes/MEMORY.md"),
        "- 2026-01-05: The pump is in [the pond](b/Pond.md).\n"
    );
}
