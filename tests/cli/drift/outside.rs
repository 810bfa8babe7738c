//! Memory that is kept outside the project, where no commit says how old a line is.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::{NONE, project_with, summed_up};
use crate::check::host_memory::claudes;
use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str = "# Memory\n\n- Routing is in `src/router.rs`.\n";
const MOVED: [&str; 1] = ["3 src/router.rs > web/router.rs"];

/// Dates `file` this many hours from now.
pub fn touch(project: &Sandbox, file: &str, hours: i64) {
    let (now, span) = (
        SystemTime::now(),
        Duration::from_secs(3600 * hours.unsigned_abs()),
    );
    let file = File::options()
        .write(true)
        .open(project.path(file))
        .unwrap();
    file.set_modified(if hours < 0 { now - span } else { now + span })
        .unwrap();
}

#[test]
fn claude_codes_memory_is_judged_by_the_time_of_its_file_from_anywhere() {
    let project = project_with(&[]);
    let folder = claudes(&project, MEMORY);
    let main = format!("{folder}/MEMORY.md");
    touch(&project, &main, -1);
    project.commit_move("src/router.rs", "web/router.rs");
    assert_eq!(project.dead(), MOVED);
    let mut from_home = project.command(&["check", "--json"]);
    let from_home = from_home
        .arg(project.path(&folder))
        .current_dir(project.path("../home"));
    assert_eq!(summed_up(&Ran::of(from_home).data()["findings"]), MOVED);
    touch(&project, &main, 1);
    assert_eq!(project.dead(), NONE);
}

#[test]
fn a_snapshot_shows_which_lines_of_an_edited_file_are_old() {
    let project = project_with(&[]);
    let main = format!("{}/MEMORY.md", claudes(&project, MEMORY));
    let mut snapshot = project.command(&["snapshot", "--json"]);
    Ran::of(snapshot.env("MEMVET_NOW", "2020-01-01T00:00:00Z")).data();
    project.commit_move("src/router.rs", "web/router.rs");
    project.write(
        &main,
        format!("{MEMORY}- Never bring back `src/router.rs`.\n"),
    );
    touch(&project, &main, 1);
    assert_eq!(project.dead(), MOVED);
}

#[test]
fn an_entry_is_as_old_as_its_date_if_the_path_existed_then() {
    let project = project_with(&[]);
    let mut amend = project.program("git");
    let amend = amend.args(["commit", "-q", "--amend", "--no-edit"]);
    assert_eq!(
        Ran::of(amend.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")).code,
        0
    );
    project.commit_move("src/router.rs", "web/router.rs");
    let entries = "# Memory\n\n- 2020-06-01: Routing is in `src/router.rs`.\n\
        - 2019-06-01: The old site had a `src/router.rs`.\n";
    project.write("../notes/MEMORY.md", entries);
    touch(&project, "../notes/MEMORY.md", 1);
    assert_eq!(summed_up(&project.report(&["../notes"])["findings"]), MOVED);
}

#[test]
fn the_settings_name_the_project_of_a_vault_with_a_repository_of_its_own() {
    let project = project_with(&[]);
    project.write("../notes/MEMORY.md", MEMORY);
    touch(&project, "../notes/MEMORY.md", -1);
    project.git(&["init", "-q", "../notes"]);
    project.commit_move("src/router.rs", "web/router.rs");
    let dead = || summed_up(&project.report(&["../notes"])["findings"]);
    assert_eq!(dead(), NONE);
    project.write("../notes/.ledger/memvet.yaml", "project: ../vault\n");
    assert_eq!(dead(), MOVED);
    project.write("../notes/.ledger/memvet.yaml", "project: ../elsewhere\n");
    let report = project.report(&["../notes"]);
    assert_eq!(summed_up(&report["findings"]), NONE);
    assert!(
        report["notices"]
            .to_string()
            .contains("`../elsewhere`, which is no folder")
    );
}

#[test]
fn fix_does_not_hide_what_it_leaves_by_writing_the_file() {
    let project = project_with(&[]);
    let main = format!(
        "{}/MEMORY.md",
        claudes(&project, &format!("{MEMORY}- Seed with `tools/seed.py`.\n"))
    );
    touch(&project, &main, -1);
    project.git(&["rm", "-q", "tools/seed.py"]);
    project.commit_move("src/router.rs", "web/router.rs");
    let mut fix = project.agent_command(&["fix", "--apply"]);
    Ran::of(fix.env("MEMVET_NOW", "2100-01-01T00:00:00Z")).applied();
    touch(&project, &main, 1);
    assert_eq!(project.dead(), ["4 tools/seed.py"]);
}

#[test]
fn a_move_in_one_work_tree_leaves_the_old_path_in_the_memory_that_all_share() {
    let project = project_with(&[]);
    let main = format!("{}/MEMORY.md", claudes(&project, MEMORY));
    touch(&project, &main, -1);
    project.git(&["worktree", "add", "-q", "../feature"]);
    project.git(&["-C", "../feature", "mv", "src/router.rs", "tools"]);
    let mut fix = project.agent_command(&["fix", "--apply"]);
    Ran::of(fix.current_dir(project.path("../feature"))).applied();
    let remark = "`src/router.rs`. (`src/router.rs` is now `tools/router.rs`)\n";
    assert!(project.read(&main).ends_with(remark));
}
