//! Budgets, and what each host loads.

use serde_json::Value;

use crate::sandbox::Sandbox;

const INDEX: &str = ".claude/memory/MEMORY.md";

fn entries(count: usize) -> String {
    (1..=count).map(|n| format!("- item{n}\n")).collect()
}

fn sized(files: &[(&str, &str)]) -> Vec<String> {
    let only = ["check", "--json", "--rule", "bloat,unloaded,over-budget"];
    Sandbox::with(files).run(&only).findings()
}

#[test]
fn the_budget_gives_advice_and_twice_the_budget_is_bloat() {
    let of = |count| {
        let memory = format!("# Memory\n\n<!-- aside -->\n{}  wrapped\n", entries(count));
        sized(&[("memory/MEMORY.md", &memory)])
    };
    assert_eq!(of(100), [""; 0]);
    assert_eq!(of(101), ["over-budget memory/MEMORY.md:1"]);
    assert_eq!(of(200), ["over-budget memory/MEMORY.md:1"]);
    assert_eq!(of(201), ["bloat memory/MEMORY.md:1"]);
}

#[test]
fn claude_loads_200_lines_less_frontmatter_and_comments() {
    let of = |count| {
        let memory = format!("---\nname: index\n---\n<!-- aside -->\n{}", entries(count));
        sized(&[(INDEX, &memory)])
    };
    assert_eq!(of(159), [""; 0]);
    assert_eq!(of(160), [format!("over-budget {INDEX}:1")]);
    assert_eq!(of(200), [format!("over-budget {INDEX}:1")]);
    assert_eq!(of(201), [format!("unloaded {INDEX}:205")]);
}

#[test]
fn claude_counts_utf16_units_and_not_bytes() {
    let of = |text: String| sized(&[(INDEX, &format!("- {text}\n- last\n"))]);
    assert_eq!(of("я".repeat(15_000)), [""; 0]);
    assert_eq!(of("🙂".repeat(12_497)), [format!("unloaded {INDEX}:2")]);
}

#[test]
fn openclaw_loses_the_middle() {
    let line = |n| format!("- item{n:02} {}\n", "x".repeat(990));
    let memory: String = (1..=23).map(line).collect();
    let vault = Sandbox::with(&[("MEMORY.md", &memory), ("SOUL.md", "Calm.")]);
    let data = vault.run(&["check", "--json", "--rule", "unloaded"]).data();
    let finding = &data["findings"][0];
    let related = finding["related"].as_array().unwrap();
    let lines: Vec<&Value> = [finding]
        .into_iter()
        .chain(related)
        .map(|p| &p["line"])
        .collect();
    assert_eq!(lines, [16, 17, 18]);
}

#[test]
fn hermes_counts_its_blocks_without_the_blank_lines_around_them() {
    let of = |gap: &str, length| {
        let memory = format!("{}{gap}§{gap}{}\n", "é".repeat(length), "b".repeat(197));
        sized(&[("MEMORY.md", &memory)])
    };
    assert_eq!(of("\n", 2000), ["over-budget MEMORY.md:1"]);
    assert_eq!(of("\n\n", 2000), ["over-budget MEMORY.md:1"]);
    assert_eq!(of("\n", 2001), ["unloaded MEMORY.md:3"]);
    let user = "u".repeat(1376);
    let files = [("MEMORY.md", "Clay.\n§\nGlaze."), ("USER.md", &user)];
    assert_eq!(sized(&files), ["unloaded USER.md:1"]);
}

#[test]
fn the_settings_move_the_load_limit() {
    let settings = |text| (".ledger/memvet.yaml", text);
    let raised = settings("budget: {load_lines: 400}");
    assert_eq!(sized(&[(INDEX, &entries(250)), raised]), [""; 0]);
    let lowered = settings("budget: {load_lines: 2}");
    assert_eq!(
        sized(&[("MEMORY.md", &entries(3)), lowered]),
        ["unloaded MEMORY.md:3"]
    );
}
