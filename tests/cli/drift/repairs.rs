//! `fix` for paths that have moved.

use serde_json::{Value, json};

use super::{NONE, project, project_with};
use crate::fix::undo;
use crate::sandbox::{Ran, Sandbox};

/// Neither an approval nor a private history may be what lets it pass.
fn assert_guard_allows(project: &Sandbox) {
    project.commit("Fix the memory");
    let mut guard = project.command(&["guard", "--strict", "--range", "HEAD~..HEAD", "--json"]);
    let guarded = Ran::of(guard.env("XDG_DATA_HOME", project.path("../empty"))).data();
    assert_eq!(guarded["allowed"], true, "{guarded}");
}

/// As an agent, who cannot approve what the guard objects to.
fn fix(project: &Sandbox) -> Value {
    let fixed = project.by_agent(&["fix", "--apply"]).data();
    assert_eq!(
        (&fixed["status"], &fixed["warnings"]),
        (&"applied".into(), &json!([]))
    );
    assert_eq!(project.by_agent(&["fix"]).data()["diff"], "");
    fixed
}

#[test]
fn a_living_line_is_repointed_as_it_was_written_and_a_deleted_path_is_left() {
    let before = "See `./src/store/`, `store/disk.rs:4` and src/router.rs.\r\n\
        Seed with `tools/seed.py` and `router.rs`.\r\n";
    let project = project(before);
    project.git(&["rm", "-q", "tools/seed.py"]);
    project.git(&["mv", "src/router.rs", "src/routes.rs"]);
    project.commit_move("src/store", "src/storage");
    let fixed = fix(&project);
    let after = "See `./src/storage/`, `storage/disk.rs:4` and src/routes.rs.\r\n\
        Seed with `tools/seed.py` and `routes.rs`.\r\n";
    assert_eq!(project.read("CLAUDE.md"), after);
    assert_eq!(project.dead(), ["2 tools/seed.py"]);
    assert_guard_allows(&project);
    undo(&project, &fixed);
    assert_eq!(project.read("CLAUDE.md"), before);
}

#[test]
fn a_dated_entry_keeps_its_words_and_its_date_and_gains_the_new_place() {
    let memory = |a: &str, b: &str| {
        format!(
            "# Memory\n\n- 2026-03-01: Routing is in `src/router.rs`, which\n  nobody likes.{a} ^routing\n\
             - Files are saved by `src/store/disk.rs`{b} (2026-03-02)\n"
        )
    };
    let project = project_with(&[("MEMORY.md", &memory("", ""))]);
    project.git(&["mv", "src/store/disk.rs", "src/disk.rs"]);
    project.commit_move("src/router.rs", "web/router.rs");
    fix(&project);
    let router = " (`src/router.rs` is now `web/router.rs`)";
    let disk = " (`src/store/disk.rs` is now `src/disk.rs`)";
    assert_eq!(project.read("MEMORY.md"), memory(router, disk));
    assert_eq!(project.findings(), NONE);
    assert_guard_allows(&project);
    project.commit_move("web/router.rs", "app/router.rs");
    assert_eq!(project.dead(), ["4 web/router.rs > app/router.rs"]);
    fix(&project);
    let twice = format!("{router} (`web/router.rs` is now `app/router.rs`)");
    assert_eq!(project.read("MEMORY.md"), memory(&twice, disk));
    assert_guard_allows(&project);
}

#[test]
fn an_agents_fix_of_a_memory_note_applies_and_that_of_trusted_instructions_waits() {
    let project = project("Routing is in `src/router.rs`.\n");
    project.run(&["init", "--yes", "--json"]).data();
    let note = project
        .by_agent(&["remember", "Links break in `src/router.rs`."])
        .data();
    project.commit_move("src/router.rs", "web/router.rs");
    let fixed = project.by_agent(&["fix", "--apply"]).data();
    assert_eq!(
        (&fixed["status"], &fixed["queued"]["status"]),
        (&"applied".into(), &"queued".into())
    );
    let text = project.read(note["path"].as_str().unwrap());
    assert!(
        text.ends_with("`src/router.rs`. (`src/router.rs` is now `web/router.rs`)\n"),
        "{text}"
    );
}

#[test]
fn the_guard_takes_no_other_addition_to_a_dated_entry_for_that_remark() {
    let entry = "- 2026-03-01: In `src/router.rs`, caching is `on`.";
    for addition in [
        " (`on` is now `off`)",
        " (`src/other.rs` is now `web/other.rs`)",
        " (`src/router.rs` is now `web/router.rs`, where it is off)",
    ] {
        let project = project_with(&[("MEMORY.md", &format!("# Memory\n\n{entry}\n"))]);
        project.write("MEMORY.md", format!("# Memory\n\n{entry}{addition}\n"));
        project.git(&["add", "--all"]);
        assert_eq!(
            project.run(&["guard", "--json"]).findings(),
            ["history-rewrite MEMORY.md:3"]
        );
    }
}

#[test]
fn a_short_line_is_not_lost_when_its_path_changes_altogether() {
    let project = project("# Map\n\n- Router: `src/router.rs`\n- Seed: tools/seed.py\n");
    project.git(&["mv", "tools/seed.py", "src/fill it.py"]);
    project.commit_move("src/router.rs", "packages/web/pages.rs");
    fix(&project);
    let after = "# Map\n\n- Router: `packages/web/pages.rs`\n- Seed: `src/fill it.py`\n";
    assert_eq!(project.read("CLAUDE.md"), after);
    assert_guard_allows(&project);
}

#[test]
fn a_line_about_another_time_keeps_its_words() {
    let lines = [
        "In v1 it lived in `src/router.rs`.",
        "Next: move `src/router.rs` out.",
    ];
    let project = project(&lines.join("\n\n"));
    project.commit_move("src/router.rs", "web/router.rs");
    fix(&project);
    let after = lines.map(|line| format!("{line} (`src/router.rs` is now `web/router.rs`)"));
    assert_eq!(project.read("CLAUDE.md"), after.join("\n\n"));
}
