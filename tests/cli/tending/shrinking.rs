//! Making room in the main file, and how long scratch lasts.

use serde_json::json;

use super::{column, id};
use crate::sandbox::Sandbox;

const MAIN: &str = "memory/MEMORY.md";

/// `count` entries that have little in common, and are each found by their own first word.
fn entries(stem: &str, count: usize) -> String {
    let word = |number: usize, salt: usize| {
        String::from_iter(
            [1, 7, 26].map(|by| char::from(b'a' + ((number / by + salt * by) % 26) as u8)),
        )
    };
    let line = |n| {
        format!(
            "- {stem}{}x keeps {}o{} beside {}u{}.\n",
            word(n, 0),
            word(n, 1),
            stem,
            word(n, 2),
            stem
        )
    };
    (0..count).map(line).collect()
}

/// Claude Code loads 200 of its 250 lines.
fn overfull() -> String {
    format!(
        "# Memory\n\n## Health\n\n- Allergic to peanuts.\n\n## Tasks\n\n- [x] Renew the passport.\n- [ ] Call the roofer.\n\n\
         ## Rules <!-- memvet: keep -->\n\n{}\n## Build notes\n\nThe toolchain lives in a container.\n\n{}- Ship on Tuesdays. <!-- memvet: keep -->\n\n## People\n\n{}",
        entries("rul", 70),
        entries("bil", 120),
        entries("pep", 38)
    )
}

fn claude(memory: &str) -> Sandbox {
    Sandbox::initialised(&[(MAIN, memory), (".ledger/memvet.yaml", "profile: claude\n")])
}

#[test]
fn status_gives_each_sections_share_of_the_limit() {
    let load = claude(&overfull()).by_agent(&["status"]).data()["load"].take();
    assert_eq!(
        (&load["limit"], &load["percent"]),
        (&json!(200), &json!(125))
    );
    assert_eq!(
        column(&load["sections"], "heading"),
        ["Build notes", "Rules", "People", "Tasks", "Health"]
    );
    assert_eq!(
        load["sections"][1],
        json!({"heading": "Rules", "line": 12, "used": 73, "percent": 37, "pinned": true})
    );
}

#[test]
fn fitting_keeps_the_allergy_and_the_pins_and_every_fact_is_recalled() {
    let memory = overfull();
    let vault = claude(&memory);
    let fixed = vault.by_agent(&["fix", "--fit", "70%", "--apply"]);
    assert!(fixed.data()["load"]["percent"].as_u64() <= Some(70));
    let main = vault.read(MAIN);
    for kept in [
        "- Allergic to peanuts.",
        "- [ ] Call the roofer.",
        &entries("rul", 70),
        &entries("pep", 38),
    ] {
        assert!(main.contains(kept), "{main}");
    }
    let left = "## Build notes\nMore in [build-notes.md](build-notes.md).\n\n- Ship on Tuesdays. <!-- memvet: keep -->\n\n## People";
    assert!(main.contains(left), "{main}");
    let last = entries("bil", 120).lines().last().unwrap()[2..].to_owned();
    for fact in [
        &last,
        "The toolchain lives in a container.",
        "Renew the passport.",
    ] {
        assert_eq!(vault.recalled(&[fact])[0], fact);
    }
    assert_eq!(
        vault.by_agent(&["recall", "passport"]).data()["memories"][0]["archived"],
        true
    );
    assert_eq!(vault.findings(), [""; 0]);
    assert_eq!(vault.by_agent(&["fix", "--fit", "70"]).data()["diff"], "");
    vault.by_agent(&["undo", &fixed.applied()]).applied();
    assert_eq!(vault.read(MAIN), memory);
    assert_eq!(vault.git(&["ls-files", "memory"]), "memory/MEMORY.md\n");
}

#[test]
fn a_named_section_is_the_only_one_to_go_and_a_shortfall_is_said() {
    let vault = claude(&overfull());
    let ran = vault.by_agent(&["fix", "--fit", "70%", "--section", "people", "--apply"]);
    assert_eq!((ran.code, &ran.data()["needsRoom"]), (1, &json!(true)));
    assert_eq!(
        column(&ran.data()["mended"], "message"),
        ["moved `People` to memory/people.md"]
    );
    assert_eq!(
        vault
            .by_agent(&["fix", "--fit", "70%", "--section", "Rules"])
            .data()["diff"],
        ""
    );
    vault.refuses_agent(&["fix", "--fit", "70%", "--section", "Poeple"], "NOT_FOUND");
    vault.refuses_agent(&["fix", "--fit", "0.7"], "INVALID_ARGS");
}

#[test]
fn a_list_with_no_sections_is_left_whole_and_the_question_is_asked() {
    let memory = format!("- Allergic to peanuts.\n{}", entries("bil", 220));
    let vault = claude(&memory);
    let said = vault.run(&["fix", "--apply"]).stdout;
    assert!(
        said.contains("which should go?") && said.contains("1%  memory/MEMORY.md:2  bil"),
        "{said}"
    );
    assert_eq!(vault.read(MAIN), memory);
}

#[test]
fn a_moved_sections_links_still_lead_where_they_did() {
    let memory = format!(
        "## Pond\n\nSee [the plan](docs/plan.md).\n\n{}\n## Wall\n\n- Stone.\n",
        entries("pon", 30)
    );
    let settings = "profile: openclaw\nbudget: {load_lines: 20}\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", &memory),
        ("docs/plan.md", "Dig.\n"),
        (".ledger/memvet.yaml", settings),
    ]);
    vault.by_agent(&["fix", "--apply"]).applied();
    assert!(
        vault
            .read("memory/pond.md")
            .starts_with("# Pond\n\nSee [the plan](../docs/plan.md).\n")
    );
    assert_eq!(
        vault.read("MEMORY.md"),
        "## Pond\nMore in [pond.md](memory/pond.md).\n\n## Wall\n\n- Stone.\n"
    );
}

#[test]
fn a_dated_memory_gives_up_its_oldest_entries_but_no_pinned_one() {
    let memory = "# Memory\n\n<!-- memvet: keep -->\n- 2025-01-01: Allergic to peanuts.\n- 2025-02-01: Bees swarm in May.\n\
        - 2025-03-01: The shed is green.\n- 2026-04-01: Hens lay at dawn.\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", memory),
        (
            ".ledger/memvet.yaml",
            "profile: dated\nbudget: {lines: 4}\n",
        ),
    ]);
    vault
        .by_agent(&["fix", "--fit", "75%", "--apply"])
        .applied();
    assert_eq!(
        vault.read("MEMORY.md"),
        memory.replace("- 2025-02-01: Bees swarm in May.\n", "")
    );
    let text = vault.run(&["recall", "bees"]).stdout;
    assert!(text.contains(") archived\n  Bees swarm in May."), "{text}");
}

#[test]
fn scratch_says_when_it_expires_and_lasts_while_it_is_valid() {
    let vault = crate::ledger::vault();
    let short = vault.by_agent(&["remember", "The gate sticks."]);
    assert_eq!(short.data()["expires"], "2026-12-15T12:00:00.000Z");
    let long = vault.by_agent(&[
        "remember",
        "The road is shut.",
        "--valid-until",
        "2027-03-01",
    ]);
    assert_eq!(long.data()["expires"], "2027-03-01T00:00:00.000Z");
    assert_eq!(
        vault.on("2027-02-28", &["sweep"]).data()["forgotten"],
        json!([id(short)])
    );
    assert_eq!(
        vault.on("2027-03-01", &["sweep"]).data()["forgotten"],
        json!([id(long)])
    );
}

#[test]
fn a_pinned_table_and_link_definitions_stay_and_a_moved_fact_keeps_a_place() {
    let tied = "| Host | Port |\n|---|---|\n| one | 1 | <!-- memvet: keep -->\n\n[rb]: https://example.com/rb\n";
    let memory = format!(
        "## Rules\n\nRead [the runbook][RB].\n\n## Hosts\n\n{}\n{tied}",
        entries("hos", 20)
    );
    let vault = claude(&memory);
    vault
        .by_agent(&["fix", "--fit", "10%", "--apply"])
        .applied();
    assert!(
        vault
            .read(MAIN)
            .ends_with(&format!("(hosts.md).\n\n{tied}"))
    );
    let fact = entries("hos", 20).lines().nth(7).unwrap().to_owned();
    let hit = &vault.by_agent(&["recall", &fact[2..]]).data()["memories"][0];
    let place = format!("memory/hosts.md:{}", hit["line"]);
    assert_eq!(vault.by_agent(&["forget", &place]).data()["entry"], fact);
}
