//! `init`: what it plans, writes and commits, and what it leaves alone.

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";
const INIT: [&str; 3] = ["init", "--yes", "--json"];
const EXTERNAL: [&str; 4] = ["init", "--yes", "--external-history", "--json"];

fn status(vault: &Sandbox, arguments: &[&str]) -> String {
    let reply = vault.run(&[&["--json"], arguments].concat()).data();
    reply["status"].as_str().unwrap().to_owned()
}

#[test]
fn without_confirmation_it_only_shows_its_plan() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let ran = vault.run(&["init"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    assert!(ran.stdout.contains("planned  .ledger/permissions.yaml"));
    assert!(ran.stdout.contains("`--yes`"));
    assert_eq!(status(&vault, &["init", "new"]), "planned");
    assert_eq!(std::fs::read_dir(vault.path("")).unwrap().count(), 1);
}

#[test]
fn a_new_folder_gets_a_healthy_starter_vault() {
    let vault = Sandbox::with(&[]);
    assert_eq!(status(&vault, &["init", "new", "--yes"]), "applied");
    let score = || vault.run(&["check", "new", "--json"]).data()["score"].clone();
    assert_eq!(score(), 100);
    assert!(vault.read("new/AGENTS.md").lines().count() < 40);
    for write in [&["add"][..], &["append", "--daily"], &["append", "--inbox"]] {
        let arguments = [&["-C", "new"], write, &["The pump is solar."]].concat();
        assert_eq!(status(&vault, &arguments), "applied");
    }
    assert!(
        vault
            .read("new/01_Daily/2026-12-01.md")
            .starts_with("# 2026-12-01\n\n## Log\n")
    );
    assert_eq!(score(), 100);
    assert_eq!(vault.git(&["-C", "new", "status", "--porcelain"]), "");
}

#[test]
fn the_starter_is_set_up_for_claude_code_and_obsidian() {
    for arguments in [&INIT[..], &EXTERNAL] {
        let vault = Sandbox::with(&[]);
        vault.run(arguments).data();
        assert_eq!(vault.read("CLAUDE.md"), "@AGENTS.md\n");
        let setting = |file: &str, key: &str| {
            let text = vault.read(&format!(".obsidian/{file}.json"));
            let settings: serde_json::Value = serde_json::from_str(&text).unwrap();
            settings[key].as_str().unwrap().to_owned()
        };
        assert_eq!(setting("daily-notes", "folder"), "01_Daily");
        assert!(
            vault
                .path(&(setting("daily-notes", "template") + ".md"))
                .is_file()
        );
        assert!(vault.path(&setting("templates", "folder")).is_dir());
        assert_eq!(vault.findings(), [""; 0]);
        let log = vault.run(&["log", "--json"]).data();
        assert_eq!(log["transactions"][0]["op"], "init");
        let file = ".obsidian/templates.json";
        assert_eq!(
            vault.by_agent(&["append", file, "x"]).error(),
            "FORBIDDEN_ZONE"
        );
        assert_eq!(vault.by_agent(&["read", file]).error(), "NOT_FOUND");
        assert_eq!(
            vault.by_agent(&["why", &format!("{file}:2")]).error(),
            "NOT_FOUND"
        );
    }
}

#[test]
fn the_starter_keeps_the_obsidian_settings_that_are_there() {
    let own = r#"{"folder": "Journal"}"#;
    let vault = Sandbox::with(&[(".obsidian/daily-notes.json", own)]);
    vault.run(&INIT).data();
    assert_eq!(vault.read(".obsidian/daily-notes.json"), own);
    assert_eq!(
        vault.git(&["ls-files", ".obsidian"]),
        ".obsidian/templates.json\n"
    );
    assert_eq!(status(&vault, &["append", "--daily", "Rain."]), "applied");
    assert!(vault.read("Journal/2026-12-01.md").contains("Rain."));
}

#[test]
fn the_starter_leaves_out_obsidian_settings_that_git_ignores() {
    let vault = Sandbox::with(&[("../home/.config/git/ignore", ".obsidian/\n")]);
    assert_eq!(status(&vault, &["init", "--yes"]), "applied");
    assert!(vault.path("CLAUDE.md").exists() && !vault.path(".obsidian").exists());
}

#[cfg(unix)]
#[test]
fn the_starter_writes_nothing_to_obsidian_settings_that_are_shared() {
    let vault = Sandbox::with(&[("../shared/app.json", "{}")]);
    std::os::unix::fs::symlink("../shared", vault.path(".obsidian")).unwrap();
    assert_eq!(status(&vault, &["init", "--yes"]), "applied");
    assert_eq!(
        std::fs::read_dir(vault.path("../shared")).unwrap().count(),
        1
    );
}

#[test]
fn it_commits_its_own_files_and_the_memory_and_nothing_else() {
    let vault = Sandbox::committed(&[("Plan.md", "one\n"), ("Staged.md", "one\n")]);
    vault.write("MEMORY.md", MEMORY);
    vault.write("Plan.md", "two\n");
    vault.write("Staged.md", "two\n");
    vault.git(&["add", "Staged.md"]);
    vault.run(&INIT).data();
    assert_eq!(
        vault.git(&["show", "--name-only", "--format="]),
        ".ledger/config.json\n.ledger/memvet.yaml\n.ledger/permissions.yaml\nMEMORY.md\n"
    );
    assert_eq!(
        vault.git(&["status", "--porcelain"]),
        " M Plan.md\nM  Staged.md\n"
    );
    assert!(
        vault
            .read(".ledger/memvet.yaml")
            .contains("profile: dated\n")
    );
    assert!(vault.read(".git/hooks/pre-commit").contains("memvet"));
}

#[test]
fn a_second_init_changes_nothing_and_commits_no_edit() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let head = vault.git(&["rev-parse", "HEAD"]);
    vault.write("MEMORY.md", format!("{MEMORY}- no date\n"));
    assert_eq!(status(&vault, &["init", "--yes"]), "unchanged");
    assert_eq!(vault.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn each_profiles_memory_is_writable_before_it_exists() {
    let index = "- [Pump](pump.md) is solar\n";
    for (main, text, writable) in [
        ("MEMORY.md", MEMORY, "01_Daily/2026-11-30.md"),
        ("MEMORY.md", MEMORY, "memory/2026-11-30.md"),
        ("SOUL.md", "Be kind.\n", "memory/garden.md"),
        ("memories/MEMORY.md", "One\n§\nTwo\n", "memories/USER.md"),
        (".claude/memory/MEMORY.md", index, ".claude/memory/new.md"),
        (
            "memory-bank/activeContext.md",
            "Now.\n",
            "memory-bank/progress.md",
        ),
        ("Note.md", "No memory yet.\n", "00_Inbox/Idea.md"),
    ] {
        let vault = Sandbox::initialised(&[(main, text), ("Plan.md", "Mine.\n")]);
        assert_eq!(
            status(&vault, &["append", writable, "Hello."]),
            "applied",
            "{writable}"
        );
        assert_eq!(status(&vault, &["append", "Plan.md", "Hello."]), "queued");
        let private = vault.run(&["append", "Home/private/Diary.md", "Hello.", "--json"]);
        assert_eq!(private.error(), "FORBIDDEN_ZONE");
    }
}

#[test]
fn a_secret_or_a_loss_is_left_uncommitted() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let key = ["ghp_", "Zq8Lw3Rt7Yb2Nc5Vd9Xf4Gh6Jk1Mp0Sa8Ue3"].concat();
    vault.write("01_Daily/2026-11-30.md", format!("The token is {key}\n"));
    vault.write("MEMORY.md", "# Memory\n");
    let warnings = vault.run(&INIT).data()["notices"].to_string();
    assert!(
        warnings.contains("01_Daily/2026-11-30.md is left uncommitted"),
        "{warnings}"
    );
    assert!(
        warnings.contains("MEMORY.md is left uncommitted"),
        "{warnings}"
    );
    assert_eq!(
        vault.git(&["status", "--porcelain"]),
        " M MEMORY.md\n?? 01_Daily/\n"
    );
}

#[test]
fn ignored_memory_is_refused_before_anything_is_written() {
    let files = [("MEMORY.md", MEMORY), (".gitignore", "MEMORY.md\n")];
    for (vault, in_git) in [
        (Sandbox::committed(&files), true),
        (Sandbox::with(&files), false),
    ] {
        let ran = vault.run(&INIT);
        assert_eq!(ran.error(), "GIT_IGNORED");
        assert!(ran.stdout.contains("--external-history"));
        assert!(!vault.path(".ledger").exists());
        vault.run(&EXTERNAL).data();
        assert_eq!(status(&vault, &["add", "The pump is solar."]), "applied");
        assert_eq!(vault.path(".git").exists(), in_git);
    }
}

#[test]
fn an_external_history_takes_over_what_came_before_and_leaves_git_alone() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    let git = || (vault.git(&["count-objects"]), vault.read(".git/config"));
    let before = git();
    let added = vault.run(&["add", "The pump is solar.", "--json"]).data();
    vault.run(&EXTERNAL).data();
    assert_eq!(
        status(&vault, &["undo", added["txnId"].as_str().unwrap()]),
        "applied"
    );
    assert_eq!(vault.read("MEMORY.md"), MEMORY);
    assert_eq!(git(), before);
    assert!(!vault.path(".git/hooks/pre-commit").exists());
}

#[test]
fn an_initialised_vault_can_move_to_an_external_history() {
    let settings = "# Mine\r\nhistory: repository\r\nprofile: dated\r\n";
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        (".ledger/memvet.yaml", settings),
        (".ledger/config.json", "{\"ttlDays\": 3}\n"),
    ]);
    let head = vault.git(&["rev-parse", "HEAD"]);
    vault.run(&EXTERNAL).data();
    assert_eq!(
        vault.read(".ledger/memvet.yaml"),
        settings.replace("repository", "external")
    );
    assert_eq!(status(&vault, &["add", "The pump is solar."]), "applied");
    assert_eq!(status(&vault, &["init", "--yes"]), "unchanged");
    assert_eq!(vault.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn zones_that_exist_are_kept() {
    let zones = "version: 1\nzones:\n  trusted: ['**']\n  agent: [Agent/**]\n";
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (".ledger/permissions.yaml", zones)]);
    let warnings = vault.run(&INIT).data()["notices"].to_string();
    assert!(warnings.contains("MEMORY.md is in the trusted zone"));
    assert_eq!(vault.read(".ledger/permissions.yaml"), zones);
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
}
