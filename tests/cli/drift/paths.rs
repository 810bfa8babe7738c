//! `dead-path`: what is a finding, and what only looks like one.

use std::fs;

use super::{CHECK, NONE, project, project_with};
use crate::sandbox::Ran;

const ROUTING: &str = "Routing is in `src/router.rs`.\n";

#[test]
fn a_rename_names_its_commit_and_the_new_place() {
    let project = project(ROUTING);
    assert_eq!(project.dead(), NONE);
    project.commit_move("src/router.rs", "src/http/routes.rs");
    let commit = project.git(&["rev-parse", "--short=10", "HEAD"]);
    let report = project.report(&[]);
    let finding = &report["findings"][0];
    let message = format!(
        "`src/router.rs` was moved to `src/http/routes.rs` in {} \"Move it\"",
        commit.trim()
    );
    assert_eq!(finding["message"], message);
    assert_eq!(
        (&finding["class"], &report["exitCode"]),
        (&"advice".into(), &0.into())
    );
    project.commit_move("src/http/routes.rs", "web/routes.rs");
    assert_eq!(project.dead(), ["1 src/router.rs > web/routes.rs"]);
    project.commit_removal("web");
    assert_eq!(project.dead(), ["1 src/router.rs"]);
}

#[test]
fn the_settings_raise_it_and_a_comment_silences_it() {
    let project = project(&format!(
        "{ROUTING}\nOnce `src/router.rs`. <!-- memvet: ignore dead-path -->\n"
    ));
    project.commit_removal("src/router.rs");
    project.write(".ledger/memvet.yaml", "rules:\n  dead-path: hygiene\n");
    assert_eq!(project.dead(), ["1 src/router.rs"]);
    assert_eq!(project.report(&[])["exitCode"], 1);
    project.write(".ledger/memvet.yaml", "rules:\n  dead-path: off\n");
    assert_eq!(project.dead(), NONE);
}

#[test]
fn a_folder_has_moved_only_if_most_of_it_went_to_one_place() {
    let text = "Storage is in `src/store/`.\nSee `src/store` and `src/store/disk.rs`.\n";
    let moved = project(text);
    moved.commit_move("src/store", "lib/storage");
    let all = [
        "1 src/store/ > lib/storage",
        "2 src/store > lib/storage",
        "2 src/store/disk.rs > lib/storage/disk.rs",
    ];
    assert_eq!(moved.dead(), all);
    let scattered = project(text);
    scattered.git(&["mv", "src/store/disk.rs", "tools"]);
    scattered.commit_removal("src/store");
    assert_eq!(scattered.dead()[0], "1 src/store/");
}

#[test]
fn a_deleted_file_is_dead_until_it_is_made_again() {
    let project = project("Seed with `python tools/seed.py --all`.\n");
    project.commit_removal("tools/seed.py");
    assert_eq!(project.dead(), ["1 tools/seed.py"]);
    project.write("tools/seed.py", "print('anew')\n");
    project.commit("Bring it back");
    assert_eq!(project.dead(), NONE);
    project.git(&["rm", "-q", "tools/seed.py"]);
    project.commit("Drop it for good");
    let message = project.report(&[])["findings"][0]["message"].to_string();
    assert!(message.contains("Drop it for good"), "{message}");
}

#[test]
fn a_line_written_after_the_removal_is_no_finding_in_any_language() {
    for line in [
        "We removed `tools/seed.py`.",
        "Nous avons supprimé `tools/seed.py`.",
    ] {
        // The path stood in the file before, but not in this line.
        let project = project("Seed with `tools/seed.py`.\n");
        project.commit_removal("tools/seed.py");
        project.write("CLAUDE.md", line);
        assert_eq!(project.dead(), NONE, "{line}");
        project.commit("Say so");
        assert_eq!(project.dead(), NONE, "{line}");
    }
}

#[test]
fn a_line_keeps_its_age_when_its_note_is_renamed_or_becomes_a_pointer() {
    let renamed = project(ROUTING);
    renamed.commit_removal("src/router.rs");
    renamed.commit_move("CLAUDE.md", "GEMINI.md");
    assert_eq!(renamed.dead(), ["1 src/router.rs"]);
    let pointed = project(ROUTING);
    pointed.commit_removal("src/router.rs");
    pointed.write("AGENTS.md", ROUTING);
    pointed.write("CLAUDE.md", "@AGENTS.md\n");
    pointed.commit("Share the rules");
    assert_eq!(pointed.dead(), ["1 src/router.rs"]);
}

#[test]
fn a_path_may_count_from_a_package_of_a_monorepo() {
    let project = project_with(&[
        (
            "CLAUDE.md",
            "In the web package, pages start in `app/main.ts`.\n",
        ),
        ("packages/web/app/main.ts", "render();\n"),
        ("packages/api/app/main.ts", "listen();\n"),
    ]);
    assert_eq!(project.dead(), NONE);
    project.commit_removal("packages/api");
    assert_eq!(project.dead(), NONE);
    project.commit_move("packages/web/app/main.ts", "packages/web/app/start.ts");
    assert_eq!(
        project.dead(),
        ["1 app/main.ts > packages/web/app/start.ts"]
    );
}

#[test]
fn a_path_that_went_into_a_package_has_moved() {
    let project = project(&format!("{ROUTING}It is all in `router.rs`.\n"));
    project.commit_move("src", "packages/web/src");
    assert_eq!(
        project.dead(),
        ["1 src/router.rs > packages/web/src/router.rs"]
    );
}

#[test]
fn a_name_that_several_files_had_is_not_said_to_have_moved() {
    let project = project_with(&[
        ("CLAUDE.md", "Each command has an `args.py`.\n"),
        ("add/args.py", "ADD = 1\n"),
        ("list/args.py", "LIST = 2\n"),
    ]);
    project.git(&["mv", "add/args.py", "tools/add.py"]);
    project.commit_move("list/args.py", "tools/list.py");
    assert_eq!(project.dead(), ["1 args.py"]);
}

#[test]
fn a_path_is_found_however_it_is_written() {
    let project = project_with(&[("docs/Style guide.md", "Be brief.\n")]);
    let top = dunce::canonicalize(project.path("")).unwrap();
    let absolute = format!("{}/src/router.rs", top.display());
    let spellings = [
        ("`src/router.rs:12`", "src/router.rs"),
        ("`src/router.rs:3-8`", "src/router.rs"),
        ("`src/router.rs#L3`", "src/router.rs"),
        ("src/router.rs:12.", "src/router.rs"),
        ("(**src/router.rs**)", "src/router.rs"),
        ("`./src/router.rs`", "./src/router.rs"),
        ("`/src/router.rs`", "/src/router.rs"),
        ("`src\\router.rs`", "src\\router.rs"),
        ("`router.rs`", "router.rs"),
        ("`docs/Style guide.md`", "docs/Style guide.md"),
        (&format!("`{absolute}`"), &absolute),
    ];
    let lines = spellings
        .iter()
        .map(|(written, _)| format!("- See {written}\r\n"));
    project.write("CLAUDE.md", String::from_iter(lines));
    project.commit("Describe");
    assert_eq!(project.dead(), NONE);
    project.git(&["rm", "-rq", "docs"]);
    project.commit_removal("src/router.rs");
    let targets = (1..)
        .zip(spellings)
        .map(|(line, (_, target))| format!("{line} {target}"));
    assert_eq!(project.dead(), Vec::from_iter(targets));
}

#[test]
fn a_path_that_only_another_branch_has_is_no_finding() {
    let project = project("The draft is in `src/draft.rs`, and routing in `src/router.rs`.\n");
    project.git(&["switch", "-qc", "draft"]);
    project.write("src/draft.rs", "fn draft() {}\n");
    project.commit_removal("src/router.rs");
    project.git(&["switch", "-q", "main"]);
    assert_eq!(project.dead(), NONE);
    project.git(&["merge", "-q", "--no-ff", "--no-edit", "draft"]);
    assert_eq!(project.dead(), ["1 src/router.rs"]);
}

#[test]
fn examples_logs_globs_and_other_repositories_are_no_findings() {
    let text = "# Notes\n\n\
        - Name it for its job, e.g. `tools/seed.py`.\n\
        - Scripts such as `tools/seed.py` are small.\n\
        - All of `tools/*.py` and `tools/**` and `tools/<name>.py` is linted.\n\
        - In the billing repository, edit `tools/seed.py`.\n\
        - See `../billing/tools/seed.py` and https://example.com/tools/seed.py.\n\
        - See [`tools/seed.py`](https://example.com/seed).\n\
        - ~~Run `tools/seed.py`.~~\n\
        - ✅ A script (`tools/seed.py`)\n\
        - **Solution**: Created `tools/seed.py`.\n\
        - **Files modified:** `tools/seed.py`\n\
        - Scripts are small, for example\n  `tools/seed.py`.\n\
        - `tools/seed.py` is to be deleted.\n\
        - [x] Write `tools/seed.py`.\n\
        - 2026-03-01: Wrote `tools/seed.py`.\n\
        <!-- `tools/seed.py` -->\n\n\
        ```\ntools/seed.py\n```\n\n\
        ## Session of 2026-03-02\n\n### Work\n\nEdited `tools/seed.py`.\n\n\
        ## Changelog\n\nEdited `tools/seed.py`.\n\n\
        ## Today\n\nImplemented in this repo by `tools/seed.py`.\n";
    let project = project_with(&[
        ("CLAUDE.md", text),
        ("MEMORY.md", "# Memory\n"),
        ("memory/2026-03-01.md", "Edited `tools/seed.py`.\n"),
        ("README.md", "Run `tools/seed.py`.\n"),
    ]);
    project.commit_removal("tools");
    assert_eq!(
        project.dead(),
        [format!("{} tools/seed.py", text.lines().count())]
    );
}

#[test]
fn an_ignored_path_and_one_left_out_of_a_sparse_checkout_are_no_findings() {
    let project = project(&format!("{ROUTING}Seed with `tools/seed.py`.\n"));
    project.write(".gitignore", "seed.py\n");
    project.commit_removal("tools/seed.py");
    project.git(&["sparse-checkout", "set", "docs"]);
    assert!(!project.path("src/router.rs").exists());
    assert_eq!(project.dead(), NONE);
}

#[test]
fn a_move_counts_before_it_is_committed_or_even_staged() {
    let project = project(ROUTING);
    fs::rename(
        project.path("src/router.rs"),
        project.path("tools/routes.rs"),
    )
    .unwrap();
    assert_eq!(project.dead(), ["1 src/router.rs > tools/routes.rs"]);
    project.git(&["add", "--all"]);
    let message = project.report(&[])["findings"][0]["message"].to_string();
    assert!(
        message.contains("`tools/routes.rs` since the last commit"),
        "{message}"
    );
}

#[test]
fn with_no_history_only_a_path_with_one_namesake_counts_and_check_says_so() {
    let project = project(&format!(
        "{ROUTING}Seed with `tools/seed.py`, and see src/router.rs or `example.com/router.rs` or `old/store/`.\n"
    ));
    project.git(&["rm", "-q", "tools/seed.py"]);
    project.commit_move("src/router.rs", "web/router.rs");
    let url = format!("file://{}", project.path("").display());
    project.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    let assert_strict = |cause: &str| {
        let report = project.report(&["../shallow"]);
        assert_eq!(super::summed_up(&report["findings"]), ["1 src/router.rs"]);
        let notice = report["notices"][0].as_str().unwrap();
        assert!(
            notice.starts_with(cause) && notice.contains("strictest"),
            "{notice}"
        );
    };
    assert_strict("this is a shallow clone");
    let without_git = Ran::of(project.command(&CHECK).env("PATH", ""));
    assert_eq!(super::summed_up(&without_git.data()["findings"]).len(), 1);
    fs::remove_dir_all(project.path("../shallow/.git")).unwrap();
    let mut outside = project.command(&CHECK);
    let report = Ran::of(outside.current_dir(project.path("../shallow"))).data();
    assert_eq!(super::summed_up(&report["findings"]), ["1 src/router.rs"]);
    assert!(report["notices"].to_string().contains("no git history"));
}

#[test]
fn a_history_that_lacks_old_contents_still_shows_deletions() {
    let project = project(ROUTING);
    let blob = project.git(&["rev-parse", "HEAD:src/router.rs"]);
    project.write("src/web.rs", "fn other() {}\n".repeat(12));
    project.commit_removal("src/router.rs");
    let (folder, name) = blob.trim().split_at(2);
    fs::remove_file(project.path(&format!(".git/objects/{folder}/{name}"))).unwrap();
    assert_eq!(project.dead(), ["1 src/router.rs"]);
}

#[test]
fn the_new_place_is_not_named_if_it_is_excluded() {
    let project = project(ROUTING);
    project.run(&["init", "--yes", "--json"]).data();
    project.commit_move("src/router.rs", "Private/router.rs");
    assert_eq!(project.dead(), ["1 src/router.rs"]);
}

/// The subcommands that `check` starts when `missing` of 40 named files are gone.
#[cfg(unix)]
fn git_processes(missing: usize) -> String {
    let files = Vec::from_iter((0..40).map(|number| format!("src/unit{number}.rs")));
    let project =
        crate::sandbox::Sandbox::committed(&Vec::from_iter(files.iter().map(|it| (&**it, &**it))));
    project.write(
        "CLAUDE.md",
        String::from_iter(files.iter().map(|it| format!("- `{it}`\n"))),
    );
    project.commit("Describe");
    files[..missing]
        .iter()
        .for_each(|file| project.commit_removal(file));
    let script = "echo \"$5\" >> \"$HOME/started\"\nPATH=${PATH#*:} exec git \"$@\"\n";
    project.install("../bin/git", script);
    project.write("../home/started", "");
    let path = format!(
        "{}:{}",
        project.path("../bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut check = project.command(&CHECK);
    assert_eq!(Ran::of(check.env("PATH", path)).findings().len(), missing);
    project.read("../home/started")
}

#[cfg(unix)]
#[test]
fn the_history_is_read_only_if_a_path_is_missing_and_then_once() {
    assert!(!git_processes(0).contains("log"));
    let for_one = git_processes(1);
    assert_eq!(for_one.matches("log").count(), 1, "{for_one}");
    assert_eq!(git_processes(20), for_one);
}

#[test]
fn in_a_memory_banks_report_of_one_task_only_a_move_counts() {
    let text = "Routing is in `src/router.rs`.\n\nSeed with `tools/seed.py`.\n";
    let project = project_with(&[
        (
            "memory-bank/activeContext.md",
            "2026-03-01: See `src/router.rs`.\n",
        ),
        ("memory-bank/techContext.md", text),
        ("memory-bank/login-fix.md", text),
        ("memory-bank/previous-work/techContext.md", text),
    ]);
    project.git(&["rm", "-q", "tools/seed.py"]);
    project.commit_move("src/router.rs", "web/router.rs");
    let places = ["login-fix.md:1", "techContext.md:1", "techContext.md:3"];
    let expected = places.map(|place| format!("dead-path memory-bank/{place}"));
    assert_eq!(project.run(&CHECK).findings(), expected);
}

#[test]
fn a_folder_that_was_emptied_bit_by_bit_did_not_move_with_its_last_file() {
    let project = project("Storage is in `src/store/`.\n");
    project.commit_move("src/store/disk.rs", "lib/store/disk.rs");
    project.commit_move("src/store/cache.rs", "tests/fixtures/cache.rs");
    // What `git mv` leaves behind.
    fs::create_dir_all(project.path("src/store/empty")).unwrap();
    assert_eq!(project.dead(), ["1 src/store/"]);
}

#[test]
fn words_of_a_log_or_an_example_do_not_hide_a_plain_claim_but_a_ban_holds() {
    let project = project(
        "## History API\n\n- Deleted users are handled in `tools/seed.py`.\n\
        - Fixed prices live in `tools/seed.py`.\n- Put the examples in `tools/seed.py`.\n\
        - Never commit `tools/seed.py`.\n",
    );
    project.commit_removal("tools");
    assert_eq!(
        project.dead(),
        [3, 4, 5].map(|line| format!("{line} tools/seed.py"))
    );
}

#[test]
fn a_folder_that_lost_only_its_placeholder_is_no_finding() {
    let project = project_with(&[
        ("CLAUDE.md", "Old notes go to `attic/`.\n"),
        ("attic/.gitkeep", ""),
    ]);
    project.commit_removal("attic");
    assert_eq!(project.dead(), NONE);
}
