//! The other memories that `check` names, and the check of several.

use serde_json::{Value, json};

use super::host_memory::{claudes, real};
use crate::sandbox::{Ran, Sandbox};

const HEALTHY: &str = "- 2026-03-06: The shed is green.\n";
const DEGRADED: &str = "- 2026-03-06: The plan is in [[Nowhere]].\n";
const BREACH: &str =
    "- 2026-03-06: The shed is green.\n- 2026-03-07: The pump is solar.\n- No date.\n";

/// The `root` of each row, from the folder that holds the vault and the home.
fn roots(sandbox: &Sandbox, rows: &Value) -> Vec<String> {
    let top = real(sandbox, "..") + std::path::MAIN_SEPARATOR_STR;
    let root = |row: &Value| {
        row["root"]
            .as_str()
            .unwrap()
            .replace(&top, "")
            .replace('\\', "/")
    };
    rows.as_array().unwrap().iter().map(root).collect()
}

fn three() -> Sandbox {
    Sandbox::committed(&[
        ("a/MEMORY.md", HEALTHY),
        ("b/MEMORY.md", BREACH),
        ("c/MEMORY.md", DEGRADED),
    ])
}

#[test]
fn check_names_the_memories_that_it_did_not_judge() {
    let vault = Sandbox::with(&[
        ("MEMORY.md", HEALTHY),
        ("memory/MEMORY.md", HEALTHY),
        ("agents/scout/MEMORY.md", HEALTHY),
        ("apps/web/.claude/memory/MEMORY.md", HEALTHY),
        (".claude/agent-memory/reviewer/MEMORY.md", HEALTHY),
        ("docs/memory.md", "How the allocator works.\n"),
        ("node_modules/x/MEMORY.md", HEALTHY),
        ("Private/MEMORY.md", HEALTHY),
        (
            ".ledger/permissions.yaml",
            "zones: {excluded: ['Private/**']}",
        ),
    ]);
    let inside = [
        ".claude/agent-memory/reviewer",
        "agents/scout",
        "apps/web",
        "memory",
    ];
    let hosts = real(&vault, &claudes(&vault, HEALTHY));
    let others = vault.run(&["check", "--json"]).data()["others"].take();
    assert_eq!(roots(&vault, &others)[..4], inside);
    assert_eq!(others[1]["path"], "agents/scout/MEMORY.md");
    assert_eq!(
        (&others[4]["root"], &others[5]),
        (&json!(hosts), &Value::Null)
    );
    let called = vault.run(&["call", "check"]).data();
    assert_eq!(roots(&vault, &called["others"]), inside);

    let text = vault.run(&["check"]).stdout;
    assert!(
        text.contains("and 3 more; run `memvet check --everywhere .`"),
        "{text}"
    );
    let all = vault.run(&["check", "--everywhere", ".", "--json"]).data();
    assert_eq!(roots(&vault, &all["vaults"]).len(), 6);
}

#[cfg(unix)]
#[test]
fn a_second_name_of_the_main_file_is_no_other_memory() {
    let vault = Sandbox::with(&[("memory/MEMORY.md", HEALTHY)]);
    std::os::unix::fs::symlink("memory/MEMORY.md", vault.path("MEMORY.md")).unwrap();
    assert!(vault.run(&["check", "--json"]).data()["others"].is_null());
}

#[test]
fn above_other_memories_the_advice_is_to_check_those() {
    let ran = three().run(&["check"]);
    assert!(ran.stdout.contains("`memvet check a b c`"), "{ran:?}");
    assert!(!ran.stdout.contains("memvet add"), "{ran:?}");
}

#[test]
fn several_are_judged_once_each_and_the_worst_comes_first() {
    let top = three();
    let ran = top.run(&["check", "a", "b", "c", "./a", "--json"]);
    let data = ran.data();
    assert_eq!(
        roots(&top, &data["vaults"]),
        ["vault/b", "vault/c", "vault/a"]
    );
    assert_eq!(
        (ran.code, &data["verdict"], &data["exitCode"]),
        (2, &json!("breach"), &json!(2))
    );
    let mut alone = top.run(&["check", "b", "--json"]).data();
    alone["root"] = real(&top, "b").into();
    assert_eq!(data["vaults"][0], alone);

    let table = top.run(&["check", "a", "b", "c"]).stdout;
    let ends = |line: &str| Some((line.split(' ').next()?.to_owned(), line.chars().last()?));
    let rows = Vec::from_iter(table.lines().skip(1).map_while(ends));
    assert_eq!(
        rows,
        [
            ("breach".into(), 'b'),
            ("degraded".into(), 'c'),
            ("healthy".into(), 'a')
        ]
    );
    assert!(
        top.run(&["check", "a", "b", "--all"])
            .stdout
            .contains("No date.")
    );
}

#[test]
fn filters_and_formats_hold_for_each() {
    let top = three();
    assert_eq!(top.run(&["check", "b", "c", "--rule", "dead-link"]).code, 1);
    top.write("a/Empty.md", "");
    assert_eq!(top.run(&["check", "a", "a"]).code, 0);
    assert_eq!(top.run(&["check", "a", "a", "--strict"]).code, 1);
    let annotated = top.run(&["check", "b", "c", "--format", "github"]).stdout;
    assert!(
        annotated.contains("::error file=b/MEMORY.md,line=3"),
        "{annotated}"
    );
    assert!(
        annotated.contains("::warning file=c/MEMORY.md,line=1"),
        "{annotated}"
    );
}

#[test]
fn one_that_cannot_be_judged_is_named_and_hides_no_other() {
    let top = three();
    top.write("b/.ledger/memvet.yaml", "profile: unheard-of\n");
    let ran = top.run(&["check", "a", "b", "gone", "--json"]);
    let data = ran.data();
    assert_eq!((ran.code, &data["verdict"]), (3, &json!("degraded")));
    assert_eq!(roots(&top, &data["vaults"]), ["vault/a"]);
    assert_eq!(roots(&top, &data["failed"]), ["vault/b", "vault/gone"]);
    assert_eq!(data["failed"][0]["error"]["code"], "INVALID_SETTINGS");
    let text = top.run(&["check", "a", "gone"]).stdout;
    assert!(text.contains("gone does not exist"), "{text}");
}

#[test]
fn everywhere_is_the_hosts_homes_and_all_below_here() {
    let top = Sandbox::with(&[
        ("shop/.claude/agent-memory/reviewer/MEMORY.md", HEALTHY),
        (
            "shop/.claude/settings.json",
            r#"{"autoMemoryDirectory":"~/kept"}"#,
        ),
        ("bank/memory-bank/activeContext.md", HEALTHY),
        ("bot/memory/2026-03-06.md", "Rain.\n"),
        ("backup/.claude/projects/-srv/memory/MEMORY.md", HEALTHY),
        ("code/docs/memory.md", "How the allocator works.\n"),
        ("lower/memory.md", HEALTHY),
        ("lower/.git/HEAD", ""),
        ("code/README.md", "No memory here.\n"),
        ("notes/MEMORY.md", BREACH),
        ("notes/Private/MEMORY.md", HEALTHY),
        (
            "notes/.ledger/permissions.yaml",
            "zones: {excluded: ['Private/**']}",
        ),
        ("../home/.claude/projects/-new/memory/.keep", ""),
        (
            "../home/.openclaw/openclaw.json",
            "{agents: {defaults: {workspace: '~/claw'}}}",
        ),
    ]);
    let homes = [
        "home/.claude/agent-memory/planner",
        "home/.claude/projects/-srv-app/memory",
        "home/.codex/memories",
        "home/.gemini/tmp/app/memory",
        "home/.hermes/memories",
        "home/.hermes/profiles/work/memories",
        "home/.openclaw-lab/workspace",
        "home/.openclaw/workspace",
        "home/.openclaw/workspace-ops",
        "home/.openclaw/workspace/agents/scout",
        "home/claw",
        "home/kept",
    ];
    for home in homes {
        top.write(&format!("../{home}/MEMORY.md"), HEALTHY);
    }
    let ran = top.run(&["check", "--everywhere", "--json"]);
    let mut found = roots(&top, &ran.data()["vaults"]);
    assert_eq!((ran.code, found[0].as_str()), (2, "vault/notes"));
    found.sort();
    assert_eq!(found[..homes.len()], homes);
    let below = [
        "vault/backup/.claude/projects/-srv/memory",
        "vault/bank",
        "vault/bot",
        "vault/lower",
        "vault/notes",
        "vault/shop/.claude/agent-memory/reviewer",
    ];
    assert_eq!(found[homes.len()..], below);
}

#[test]
fn everywhere_follows_the_variables_that_move_a_home() {
    let top = Sandbox::with(&[]);
    assert_eq!(
        top.run(&["check", "--everywhere", "--json"]).error(),
        "VAULT_NOT_FOUND"
    );
    for (variable, folder) in [
        ("CLAUDE_CONFIG_DIR", "/projects/-app/memory"),
        ("CODEX_HOME", "/memories"),
        ("GEMINI_CLI_HOME", "/.gemini/tmp/app/memory"),
        ("HERMES_HOME", "/memories"),
        ("OPENCLAW_STATE_DIR", "/workspace"),
        ("OPENCLAW_HOME", "/.openclaw/workspace"),
        ("OPENCLAW_WORKSPACE_DIR", ""),
    ] {
        top.write(&format!("../{variable}{folder}/MEMORY.md"), HEALTHY);
        let mut command = top.command(&["check", "--everywhere", "--json"]);
        let data = Ran::of(command.env(variable, top.path(&format!("../{variable}")))).data();
        assert_eq!(
            roots(&top, &data["vaults"]),
            [format!("{variable}{folder}")]
        );
    }
}

#[test]
fn call_cannot_look_outside_its_vault() {
    let top = three();
    top.write("../other/MEMORY.md", HEALTHY);
    for input in [
        r#"{"everywhere":true}"#,
        r#"{"dir":"a","dirs":["../other"]}"#,
    ] {
        assert_eq!(top.run(&["call", "check", input]).error(), "FORBIDDEN_ZONE");
    }
    let data = top.run(&["call", "check", r#"{"dirs":["a","c"]}"#]).data();
    assert_eq!(roots(&top, &data["vaults"]), ["vault/c", "vault/a"]);
}
