//! `recall`: what it finds, in which order, and what it never shows.

use super::steps::Story;
use crate::sandbox::Sandbox;

/// One field of each hit.
#[track_caller]
pub fn recalled(sandbox: &Sandbox, arguments: &[&str], field: &str) -> Vec<String> {
    let data = sandbox
        .run(&[&["recall", "--json"], arguments].concat())
        .data();
    let hits = data["memories"].as_array().unwrap().iter();
    hits.map(|hit| hit[field].as_str().unwrap_or("").to_owned())
        .collect()
}

/// A memory note of 1 November, with `more` lines in its block.
pub fn memory(id: &str, status: &str, more: &str, text: &str) -> String {
    let block = format!("  id: {id}\n  status: {status}\n  created: '2026-11-01T09:00:00Z'");
    format!("---\nledger:\n{block}\n  source: test\n{more}---\n{text}\n")
}

fn with_entries(entries: &[&str]) -> Sandbox {
    let lines: String = entries.iter().map(|entry| format!("- {entry}\n")).collect();
    Sandbox::initialised(&[("MEMORY.md", &format!("# Memory\n\n{lines}"))])
}

#[test]
fn each_language_finds_its_entry_and_nonsense_finds_nothing() {
    let cases = [
        ("Резервные копии хранятся в подвале", "где резервная копия"),
        ("Das Gewächshaus wird im Winter geheizt", "Haus"),
        ("Die Datenbank liegt auf dem Dachboden", "Datenbankserver"),
        ("数据库每天晚上备份", "什么时候备份数据库"),
        ("猫の名前はタマです", "猫は"),
        ("サーバーは大阪にあります", "サーバー"),
        ("배포는 금요일에 합니다", "배포를 언제"),
        ("Ines bought a kiln", "what did she buy"),
        ("The café opens at nine", "cafe"),
        ("The laptop runs Red Hat", "hat"),
    ];
    let entries = cases.map(|(entry, _)| format!("2026-03-02: {entry}"));
    let sandbox = with_entries(&entries.each_ref().map(String::as_str));
    for (entry, query) in cases {
        assert_eq!(recalled(&sandbox, &[query], "content"), [entry], "{query}");
    }
    for nonsense in [
        "xqzvk",
        "жщыфъ",
        "鑫淼焱",
        "ヌポバーゲ",
        "ぬぽげ",
        "뷁쉛니다",
    ] {
        assert_eq!(
            recalled(&sandbox, &[nonsense], "content"),
            [""; 0],
            "{nonsense}"
        );
    }
}

#[test]
fn a_date_adjacent_words_and_the_same_day_lift_an_entry() {
    let sandbox = with_entries(&[
        "2026-03-02: The kiln cracked badly",
        "2026-03-02: Glaze was ordered",
        "2026-03-09: Glaze was mixed",
        "2026-04-01: Rain barrel feeds beds",
        "2026-04-02: Rain fills every barrel",
    ]);
    let found = |query| recalled(&sandbox, &[query], "content");
    assert_eq!(found("glaze")[0], "Glaze was mixed");
    assert_eq!(found("glaze on 2 March")[0], "Glaze was ordered");
    assert_eq!(found("cracked kiln, new glaze")[1], "Glaze was ordered");
    assert_eq!(found("rain barrel")[0], "Rain barrel feeds beds");
    assert_eq!(found("2026-03-09"), ["Glaze was mixed"]);
    assert_eq!(found("kiln"), ["The kiln cracked badly"]);
}

#[test]
fn filters_come_before_the_limit_and_a_bad_date_is_an_error() {
    let sandbox = with_entries(&[
        "2026-03-02: Kiln, kiln #oven",
        "2026-05-09: The old kiln was sold",
    ]);
    let first = |filter: &[&str]| {
        recalled(
            &sandbox,
            &[&["kiln", "--limit", "1"], filter].concat(),
            "created",
        )
    };
    assert_eq!(first(&[]), ["2026-03-02"]);
    assert_eq!(first(&["--since", "2026-05-09T15:00:00Z"]), ["2026-05-09"]);
    assert_eq!(
        recalled(&sandbox, &["--tag", "oven"], "created"),
        ["2026-03-02"]
    );
    for flag in ["--since", "--valid-at", "--as-of"] {
        let refused = sandbox.run(&["recall", "--json", flag, "2026-02-30"]);
        assert_eq!(refused.error(), "INVALID_ARGS", "{flag}");
    }
}

#[test]
fn a_superseded_memory_comes_after_its_successor_and_keeps_its_validity() {
    let sandbox = with_entries(&["2026-03-02: Glaze was ordered"]);
    let notes = [
        ("mem_a", "  valid_until: 2026-04-01\n", "Rent, rent, rent"),
        (
            "mem_b",
            "  supersedes: mem_a\n  valid_from: 2026-04-01\n",
            "The rent went up a little",
        ),
        (
            "mem_c",
            "  supersedes: mem_b\n  valid_from: 2026-06-01\n",
            "We own the studio",
        ),
    ];
    for (id, more, text) in notes {
        sandbox.write(
            &format!("Agent/Memory/{id}.md"),
            memory(id, "working", more, text),
        );
    }
    assert_eq!(
        recalled(&sandbox, &["rent"], "id"),
        ["mem_c", "mem_b", "mem_a"]
    );
    assert_eq!(
        recalled(&sandbox, &["rent"], "standing"),
        ["current", "superseded", "superseded"]
    );
    assert_eq!(
        recalled(&sandbox, &["rent", "--valid-at", "2026-03-31"], "id"),
        ["mem_a"]
    );
    assert_eq!(
        recalled(&sandbox, &["rent", "--valid-at", "2026-04-01"], "id"),
        ["mem_b"]
    );
}

#[test]
fn as_of_judges_staleness_at_that_time() {
    let sandbox = with_entries(&["2026-03-02: Glaze was ordered"]);
    let mut remember =
        sandbox.command(&["remember", "The kiln is hot", "--ttl-days", "1", "--json"]);
    let written = crate::sandbox::Ran::of(remember.env("MEMVET_NOW", "2026-11-01")).data();
    assert_eq!(recalled(&sandbox, &["kiln"], "standing"), ["stale"]);
    let then = ["kiln", "--as-of", written["txnId"].as_str().unwrap()];
    assert_eq!(recalled(&sandbox, &then, "standing"), ["current"]);
}

#[test]
fn what_is_forgotten_excluded_or_secret_is_never_shown() {
    let key = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6");
    let sandbox = with_entries(&["2026-03-02: Glaze was ordered"]);
    let written = sandbox
        .run(&["remember", "The kiln is hot", "--json"])
        .data();
    sandbox
        .run(&["forget", written["id"].as_str().unwrap(), "--json"])
        .data();
    sandbox.write(
        "Private/Diary.md",
        "---\nneurostack_id: n1\n---\nThe kiln is mine\n",
    );
    sandbox.write("Studio.md", "# Studio\n\nThe kiln stands outside\n");
    assert_eq!(recalled(&sandbox, &["kiln"], "path"), [""; 0]);
    assert_eq!(
        recalled(&sandbox, &["kiln", "--notes"], "path"),
        ["Studio.md"]
    );
    assert!(!sandbox.run(&["search", "kiln is"]).stdout.contains("hot"));
    sandbox.write(
        "MEMORY.md",
        format!("# Memory\n\n## Shop {key}\n\n- 2026-03-02: The token is {key}\n"),
    );
    let shown = sandbox.run(&["recall", "token", "--json"]).stdout;
    assert!(
        shown.contains("token is [secret]") && !shown.contains(&key),
        "{shown}"
    );
}

#[test]
fn a_budget_counts_what_is_printed_and_one_long_hit_hides_no_other() {
    let long = format!("2026-03-04: {}", "备份".repeat(600));
    let sandbox = with_entries(&[&long, "2026-03-02: 每天备份", "2026-03-01: 备份在地下室"]);
    for form in [&[][..], &["--json"]] {
        let printed = sandbox
            .run(&[&["recall", "备份", "--budget", "400"], form].concat())
            .stdout;
        let han = printed.chars().filter(|c| !c.is_ascii()).count();
        let ascii = printed.chars().count() - han;
        assert!(han + ascii / 4 <= 400, "{printed}");
        assert!(
            printed.contains("备份备份") && printed.contains("地下室"),
            "{printed}"
        );
    }
}

#[test]
fn other_systems_notes_are_memories_among_ordinary_ones() {
    let daftari = |more: &str, text: &str| {
        format!(
            "---\nprovenance: direct\nupdated_by: agent:a\nupdated: 2026-01-05\n{more}\n---\n{text}\n"
        )
    };
    let sandbox = Sandbox::initialised(&[
        (
            ".claude/memory/MEMORY.md",
            "- [Oven](oven.md): how to fire\n",
        ),
        (
            ".claude/memory/oven.md",
            "---\nname: oven\ntype: project\n---\nClay dries first.\n",
        ),
        (
            ".neurostack/memories/bug/2026-03/n1.md",
            "---\nneurostack_id: n1\n---\nClay cracks.\n",
        ),
        ("shop/About.md", "Clay is an ordinary word here.\n"),
        (
            "shop/z/old.md",
            &daftari(
                "status: superseded\nsuperseded_by: shop/z/new.md",
                "Clay costs 4.",
            ),
        ),
        (
            "shop/z/new.md",
            &daftari("status: canonical\nttl_days: 30", "Clay now costs 5 a bag."),
        ),
    ]);
    let field = |name| recalled(&sandbox, &["clay"], name);
    let mut found: Vec<String> = field("path")
        .iter()
        .zip(field("standing"))
        .map(|(path, standing)| format!("{path} {standing}"))
        .collect();
    assert_eq!(found.pop().unwrap(), "shop/z/old.md superseded");
    found.sort();
    let expected = [
        ".claude/memory/oven.md current",
        ".neurostack/memories/bug/2026-03/n1.md current",
        "shop/z/new.md stale",
    ];
    assert_eq!(found, expected);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_id_finds_its_memory_and_no_other() {
    let story = Story::new();
    let id = story.applied(&["remember", "The well is dry."]);
    story.applied(&["remember", "Bees swarm in June."]);
    assert_eq!(story.recalled(&id), ["current: The well is dry."]);
    assert_eq!(story.recalled("mem_zzzzzzzz"), [""; 0]);
}

#[test]
fn a_russian_name_finds_its_other_cases() {
    let story = Story::new();
    story.applied(&["remember", "Встреча с Иваном."]);
    assert_eq!(story.recalled("Иван"), ["current: Встреча с Иваном."]);
}

#[test]
fn a_type_filters_and_a_tag_covers_those_nested_in_it() {
    let story = Story::new();
    let id = story.applied(&[
        "remember",
        "Run daily.",
        "--type",
        "habit",
        "--tag",
        "sport/run",
    ]);
    story.applied(&["remember", "Bees swarm in June.", "--tag", "sporting"]);
    for filter in [["--type", "Habit"], ["--tag", "sport"]] {
        let hits = story.agent(&["recall", filter[0], filter[1]]).data()["memories"].take();
        assert_eq!((&hits[0]["id"], hits.get(1)), (&id.as_str().into(), None));
    }
}
