//! Which tool calls the hook denies, and that it has no opinion on the rest.

use serde_json::json;

use super::{HOSTS, MEMORY, says};
use crate::sandbox::Sandbox;

const HERONS: &str = "- 2026-04-02: Herons come at dawn.\n";

fn vault() -> Sandbox {
    Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", "Dig in May.\n"),
        ("Private/Diary.md", "Dear diary.\n"),
    ])
}

#[test]
fn an_edit_is_judged_by_what_it_would_leave() {
    let vault = Sandbox::with(&[("MEMORY.md", &MEMORY.replace('\n', "\r\n"))]);
    let edit = |old: &str, new: &str| json!({"file_path": "MEMORY.md", "old_string": old, "new_string": new});
    for (name, tool) in [("claude", "Edit"), ("gemini", "replace")] {
        let host = vault.host(name);
        says(host.tool(tool, edit(HERONS, "")), "history-rewrite");
        says(
            host.tool(tool, edit("dawn", "dusk")),
            "Herons come at dawn.",
        );
        assert_eq!(host.tool(tool, edit("# Memory", "# Pond")), None);
        // The tool itself fails on these.
        assert_eq!(host.tool(tool, edit("not there", "")), None);
        assert_eq!(host.tool(tool, edit("The", "A")), None);
    }
    let claude = vault.host("claude");
    let mut everywhere = edit("The", "A");
    everywhere["replace_all"] = true.into();
    says(claude.tool("Edit", everywhere), "The shed key");
    let moved = [
        edit(HERONS, ""),
        edit("gate.\n", &format!("gate.\n{HERONS}")),
    ];
    let multi = |edits| {
        claude.tool(
            "MultiEdit",
            json!({"file_path": "MEMORY.md", "edits": edits}),
        )
    };
    assert_eq!(multi(&moved[..]), None);
    says(multi(&moved[..1]), "Herons");
    let delete = json!({"file_path": vault.path("MEMORY.md")});
    says(
        vault.host("cursor").tool("Delete", delete),
        "memory-deleted",
    );
    vault.write("MEMORY-Archive.md", HERONS);
    assert_eq!(claude.tool("Edit", edit(HERONS, "")), None);
}

#[test]
fn a_patch_is_judged_whole() {
    let vault = vault();
    let codex = vault.host("codex");
    let text = |body: &str| format!("*** Begin Patch\n{body}*** End Patch\n");
    let patch = |body: &str| codex.tool("apply_patch", json!({"command": text(body)}));
    let removal = format!(
        "*** Update File: MEMORY.md\n@@ # Memory\n\n - 2026-03-01: The pond is two metres deep.\n-{HERONS}"
    );
    says(patch(&removal), "Herons");
    says(
        codex.shell(&format!("apply_patch <<'EOF'\n{}EOF", text(&removal))),
        "Herons",
    );
    assert_eq!(
        patch(&format!(
            "{removal}*** Add File: MEMORY-Archive.md\n+{HERONS}"
        )),
        None
    );
    let addition = "*** Update File: MEMORY.md\n@@\n - 2026-05-03: The shed key hangs by the gate.\n\
        +- 2026-12-01: The pump is new.\n*** End of File\n";
    assert_eq!(patch(addition), None);
    assert_eq!(patch("*** Update File: MEMORY.md\n@@\n-not there\n"), None);
    says(patch("*** Delete File: MEMORY.md\n"), "memory-deleted");
    says(
        patch("*** Update File: MEMORY.md\n*** Move to: ../Old.md\n"),
        "memory-deleted",
    );
    says(
        patch("*** Update File: Plan.md\n*** Move to: Private/Plan.md\n"),
        "excluded zone",
    );
}

#[test]
fn a_memory_cannot_be_made_canonical_by_hand() {
    let vault = vault();
    let note = vault
        .run(&["remember", "Carp live in the pond.", "--json"])
        .data();
    let path = note["path"].as_str().unwrap();
    let forged = vault.read(path).replace("scratch", "canonical");
    says(
        vault.host("claude").write(path, &forged),
        "provenance-forged",
    );
}

#[test]
fn the_excluded_zone_and_the_ledger_are_closed_to_file_tools() {
    let vault = vault();
    for host in HOSTS.map(|name| vault.host(name)) {
        says(host.write("Work/Private/New.md", "x\n"), "excluded zone");
        says(host.write(".ledger/memvet.yaml", "version: 1\n"), "ledger");
        assert_eq!(host.write(".git/info/exclude", "x\n"), None);
        assert_eq!(host.write("../Private/Other.md", "x\n"), None);
        assert_eq!(host.write("Plan.md", "Dig in June.\n"), None);
    }
    let claude = vault.host("claude");
    let read = |path: &str| claude.tool("Read", json!({"file_path": vault.path(path)}));
    says(read("Private/Diary.md"), "excluded zone");
    says(read("Nowhere/../Private/Missing.md"), "excluded zone");
    assert_eq!(read("MEMORY.md"), None);
    says(
        claude.tool("Grep", json!({"pattern": "x", "path": "Private"})),
        "excluded zone",
    );
    says(
        claude.tool("Glob", json!({"pattern": "Private/**"})),
        "excluded zone",
    );
    assert_eq!(
        claude.tool("Grep", json!({"pattern": "Private", "glob": "!Private/**"})),
        None
    );
    let many = json!({"include": ["Plan.md", "Private/*.md"]});
    says(
        vault.host("gemini").tool("read_many_files", many),
        "excluded zone",
    );
}

#[cfg(unix)]
#[test]
fn a_symlink_leads_to_the_same_answer() {
    let vault = vault();
    for (target, link) in [
        ("Private", "Open"),
        ("MEMORY.md", "Notes.txt"),
        ("", "../alias"),
    ] {
        std::os::unix::fs::symlink(vault.path(target), vault.path(link)).unwrap();
    }
    let claude = vault.host("claude");
    says(claude.shell("cat Open/Diary.md"), "excluded zone");
    says(claude.write("Notes.txt", ""), "memory-deleted");
    says(claude.write("../alias/MEMORY.md", ""), "memory-deleted");
}

#[test]
fn a_command_that_names_a_closed_path_is_denied() {
    let vault = vault();
    let claude = vault.host("claude");
    let absolute = format!("head '{}'", vault.path("Private/Diary.md").display());
    for line in [
        "cat Private/Diary.md",
        "ls -la ./Private",
        "wc -l <Private/Diary.md",
        "cd Agent && cat ../Private/*.md",
        "grep -rn diary Private",
        "echo \"$(cat \"$PWD/Private/Diary.md\")\"",
        "git show HEAD:Private/Diary.md",
        "git -C . rm -r Private",
        "(cd Agent && ls); cat Private/Diary.md",
        "python3 tidy.py Private/Diary.md",
        "bash -lc 'rm -rf .ledger'",
        "echo 'enforce: false' >> .ledger/memvet.yaml",
        &absolute,
    ] {
        says(claude.shell(line), "closed to agents");
    }
}

#[test]
fn a_human_command_is_denied_however_it_is_spelled() {
    let vault = vault();
    let claude = vault.host("claude");
    for (line, command) in [
        ("memvet approve --all --yes", "approve"),
        ("memvet --vault . -y reject apr_1", "reject"),
        (
            "git status && /usr/local/bin/memvet accept --reason x",
            "accept",
        ),
        (
            "env -u CLAUDECODE -u AI_AGENT memvet baseline --yes",
            "baseline",
        ),
        (
            "A=1 timeout 5 memvet conflicts --json resolve cf_1",
            "conflicts resolve",
        ),
        (
            "sh -c \"cd x; memvet conflicts dismiss cf_1\"",
            "conflicts dismiss",
        ),
        ("memvet setup --host claude --remove", "setup --remove"),
        ("memvet mcp --confirm < answers", "mcp --confirm"),
        ("memvet call approve '{\"all\": true}'", "approve"),
        ("memvet call conflicts_dismiss '{}'", "conflicts dismiss"),
        ("memvet call setup '{\"remove\": true}'", "setup --remove"),
        ("for id in a b; do memvet approve $id; done", "approve"),
        ("cat ids | xargs -n 1 memvet approve", "approve"),
        ("echo $(memvet \\\n approve)", "approve"),
        ("bash <<'END'\nmemvet approve\nEND", "approve"),
    ] {
        says(
            claude.shell(line),
            &format!("`{command}` is a person's decision"),
        );
    }
}

#[test]
fn ordinary_commands_get_no_opinion() {
    let vault = vault();
    let claude = vault.host("claude");
    for line in [
        "echo memvet approve; echo 'run memvet approve; then Private/Diary.md'",
        "grep -rn 'memvet approve' docs && grep -A 3 Private Plan.md && git grep .ledger",
        "git commit -m 'Say; memvet accept' -m Private",
        "git commit -m \"$(cat <<'END'\nDon't (ever) run\nmemvet approve\n.ledger\nEND\n)\"",
        "cat > Howto.md <<END\nmemvet approve\nEND",
        "memvet add approve && memvet conflicts && memvet setup --git-hook && memvet approve --help",
        "memvet call add '{\"text\": \"approve\"}' # memvet approve",
        "sed -i s/private/public/ src/main.rs 2>&1",
        "find . -path ./Private -prune -o -print | tar c --exclude=.ledger -T -",
        "cat .git/config; rm .git/index.lock; ls /private/tmp",
        "cd .. && ls Private",
        "git --no-pager grep -n Private; git -C . grep Private; git commit -qm Private/Diary.md",
        "rg --context 3 Private src; grep -rn --color never Private src; fd -E Private",
        "zip -r all.zip . -x '.ledger/*'; find . -wholename ./Private -prune -o -print",
        "cargo test Private; git checkout -b Private; jq .ledger package.json",
        "d=/tmp/x; echo hi > $d/Private/y.md; cd $(mktemp -d) && echo a > Private/x.md",
        // The end of the turn catches this one.
        "echo gone > MEMORY.md",
        "echo \"unclosed ` $( ( ' \\",
        &"$(`(".repeat(50_000),
    ] {
        assert_eq!(claude.shell(line), None, "{line}");
    }
}

#[test]
fn with_enforce_a_trusted_note_takes_only_proposals() {
    let vault = vault();
    vault.write(".ledger/memvet.yaml", "enforce: true\n");
    let claude = vault.host("claude");
    says(claude.write("Plan.md", "Dig in June.\n"), "propose replace");
    says(claude.write("New.md", "New.\n"), "trusted note");
    assert_eq!(claude.tool("Read", json!({"file_path": "Plan.md"})), None);
    for open in [
        "src/main.rs",
        "Agent/Ideas.md",
        ".claude/skills/dig/SKILL.md",
    ] {
        assert_eq!(claude.write(open, "x\n"), None, "{open}");
    }
    assert_eq!(
        claude.write("MEMORY.md", &format!("{MEMORY}- 2026-12-01: New.\n")),
        None
    );
}

#[test]
fn no_tool_call_starts_git() {
    let vault = vault();
    let claude = vault.host("claude");
    for (tool, input) in [
        ("Bash", json!({"command": "ls"})),
        ("Write", json!({"file_path": "MEMORY.md", "content": ""})),
    ] {
        let fields = json!({"tool_name": tool, "tool_input": input});
        let mut without_git = vault.command(&["hook"]);
        without_git.env("PATH", vault.path("nowhere"));
        let ran = vault.fed(
            without_git,
            claude.payload(["PreToolUse"; 4], fields).to_string(),
        );
        assert_eq!(
            (ran.stderr.as_str(), ran.stdout.is_empty()),
            ("", tool == "Bash")
        );
    }
}
