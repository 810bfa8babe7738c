//! `setup --host` and `--mcp`: what they write, what they keep, and what `--remove` gives back.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::ledger::{FILES, MEMORY};
use crate::sandbox::{BINARY, Ran, Sandbox};

pub const EVERYTHING: [&str; 11] = [
    "setup", "--mcp", "--host", "claude", "--host", "codex", "--host", "gemini", "--host",
    "cursor", "--json",
];
const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
/// What goes before memvet's name where it is not on `PATH`, as in these tests.
const SEARCH: &str = r#"PATH="$PATH:$HOME/.local/share/memvet/bin""#;

/// Every file and folder below `top`, with its mode and bytes.
pub fn tree(top: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(top).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        let text = fs::read(&path).unwrap_or_default();
        let mode = metadata.permissions().mode();
        all.insert(path.clone(), format!("{mode:o} {}", text.escape_ascii()));
        if metadata.is_dir() {
            all.extend(tree(&path));
        }
    }
    all
}

/// A copy of memvet at `path`.
pub fn copy_of_memvet(vault: &Sandbox, path: &str) -> String {
    fs::create_dir_all(vault.path(path).parent().unwrap()).unwrap();
    assert_eq!(Ran::of(vault.program("cp").args([BINARY, path])).code, 0);
    real(vault, path)
}

fn real(vault: &Sandbox, path: &str) -> String {
    let path = fs::canonicalize(vault.path(path)).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn settings(vault: &Sandbox, file: &str) -> Value {
    serde_json::from_str(vault.read(file).trim_start_matches('\u{feff}')).unwrap()
}

/// Each as `step state`.
pub fn steps(ran: &Ran) -> Vec<String> {
    let brief = |step: &Value| format!("{} {}", step["step"], step["state"]).replace('"', "");
    let data = ran.data();
    data["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

fn claude(vault: &Sandbox) -> Ran {
    vault.run(&["setup", "--host", "claude", "--json"])
}

#[track_caller]
fn remove(vault: &Sandbox, what: &[&str]) {
    let ran = vault.by_person(&[&["setup", "--remove"], what].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
}

/// Sets up every host twice, looks at the result, and takes it back.
#[track_caller]
fn round_trip(vault: &Sandbox, look: impl Fn()) {
    let before = tree(&vault.path(""));
    let ran = vault.run(&EVERYTHING);
    assert_eq!(ran.code, 0, "{ran:?}");
    let installed = tree(&vault.path(""));
    look();
    let again = steps(&vault.run(&EVERYTHING));
    assert_eq!(again.iter().filter(|s| s.ends_with("already")).count(), 12);
    assert_eq!(tree(&vault.path("")), installed);
    remove(vault, &[]);
    assert_eq!(tree(&vault.path("")), before);
}

#[test]
fn each_host_gets_four_hooks_a_server_and_a_skill_in_its_own_shape() {
    let vault = Sandbox::committed(&FILES);
    round_trip(&vault, || {
        let hook = |file, event: &str| settings(&vault, file)["hooks"][event][0].clone();
        let line = |host| format!("{SEARCH} memvet hook --host {host} ; exit 0");
        let stop = json!({"hooks": [{
            "type": "command", "command": line("claude"), "timeout": 30,
        }]});
        assert_eq!(hook(CLAUDE, "Stop"), stop);
        assert_eq!(
            hook(".codex/hooks.json", "SessionEnd")["hooks"][0]["timeout"],
            3
        );
        assert_eq!(
            hook(".gemini/settings.json", "AfterAgent")["hooks"][0]["timeout"],
            30_000
        );
        assert_eq!(
            hook(".cursor/hooks.json", "stop")["command"],
            line("cursor")
        );
        assert_eq!(settings(&vault, ".cursor/hooks.json")["version"], 1);
        assert!(
            hook(CLAUDE, "PreToolUse")["matcher"]
                .as_str()
                .unwrap()
                .contains("Write")
        );
        assert_eq!(
            settings(&vault, CLAUDE)["hooks"].as_object().unwrap().len(),
            4
        );
        for file in [".mcp.json", ".gemini/settings.json"] {
            let server = json!({"command": "sh", "args": ["-c", format!("{SEARCH} memvet mcp")]});
            assert_eq!(settings(&vault, file)["mcpServers"]["memvet"], server);
        }
        let cursors = &settings(&vault, ".cursor/mcp.json")["mcpServers"]["memvet"];
        let in_workspace = format!("{SEARCH} memvet mcp --vault '${{workspaceFolder}}'");
        assert_eq!(cursors["args"][1], in_workspace);
        let table = "[mcp_servers.memvet]\ncommand = \"sh\"\n";
        assert!(vault.read(CODEX).contains(table));
        for folder in [".claude", ".agents", ".gemini", ".cursor"] {
            let skill = vault.read(&format!("{folder}/skills/memvet/SKILL.md"));
            assert!(skill.starts_with("---\nname: memvet\n") && skill.contains("memvet add"));
        }
        assert_eq!(vault.findings(), [""; 0]);
    });
}

#[test]
fn setup_runs_what_it_installed_and_tells_codex_users_to_trust_it() {
    let vault = Sandbox::with(&FILES);
    let ran = vault.run(&["setup", "--host", "codex", "--mcp", "--json"]);
    let expected = [
        "hooks created",
        "hooks verified",
        "trust skipped",
        "mcp created",
        "mcp verified",
        "skill created",
    ];
    assert_eq!(steps(&ran), expected);
    assert!(ran.stdout.contains("`/hooks`"));
    let only_server = vault.run(&["setup", "--mcp", "--json"]);
    assert_eq!(steps(&only_server), ["mcp created", "mcp verified"]);
    assert!(vault.path(".mcp.json").exists() && !vault.path(".claude").exists());
}

#[test]
fn foreign_keys_hooks_order_indentation_and_mode_survive() {
    let theirs = "{\r\n\t\"z\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"/bin/chime hook\"}]}\r\n\t\t]\r\n\t},\r\n\t\"a\": \"\\u00e9 }\"\r\n}";
    let vault = Sandbox::with(&[FILES[0], (CLAUDE, theirs)]);
    fs::set_permissions(vault.path(CLAUDE), Permissions::from_mode(0o600)).unwrap();
    round_trip(&vault, || {
        let (text, (head, tail)) = (vault.read(CLAUDE), theirs.split_once("\r\n\t\t]").unwrap());
        assert!(
            text.starts_with(&format!("{head},\r\n\t\t\t{{\r\n\t\t\t\t\"hooks\"")),
            "{text}"
        );
        assert!(text.ends_with(tail) && !text.replace("\r\n", "").contains('\n'));
        assert!(tree(&vault.path(""))[&vault.path(CLAUDE)].starts_with("100600"));
    });
}

#[test]
fn remove_gives_back_the_bytes_of_any_file_and_keeps_what_was_empty() {
    let texts = [
        "",
        "{}",
        "{ }\n\n",
        "\u{feff}{\"a\":[]}",
        "{\"version\": 1}",
        "{\"version\":1,\"hooks\":{}}",
        "{\n    \"hooks\": {\"Stop\": [], \"stop\": [\n]},\n    \"mcpServers\": { }\n}\n",
        "{\"mcpServers\":{\"other\":{\"command\":\"x\"}},\"n\":12345678901234567890123}",
    ];
    let files = [
        CLAUDE,
        ".mcp.json",
        ".gemini/settings.json",
        ".cursor/hooks.json",
    ];
    for text in texts {
        let vault = Sandbox::with(&files.map(|file| (file, text)));
        fs::create_dir(vault.path(".agents")).unwrap();
        round_trip(&vault, || {
            let gemini = settings(&vault, files[2]);
            assert!(gemini["hooks"]["AfterAgent"].is_array(), "{text}");
            assert_eq!(gemini["mcpServers"]["memvet"]["command"], "sh");
        });
    }
}

#[test]
fn remove_keeps_what_was_added_since_and_takes_only_what_is_named() {
    let vault = Sandbox::with(&FILES);
    vault.run(&EVERYTHING).data();
    let mut edited = settings(&vault, CLAUDE);
    let chime = json!({"type": "command", "command": "chime"});
    let group = edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap();
    group.push(chime.clone());
    edited["model"] = json!("small");
    vault.write(CLAUDE, format!("{edited:#}"));
    let skill = ".claude/skills/memvet/SKILL.md";
    vault.write(
        skill,
        vault.read(skill).replace("## If", "Be brief.\n## If"),
    );
    assert!(steps(&claude(&vault)).contains(&"skill skipped".to_owned()));

    remove(&vault, &["--host", "claude"]);
    let left = json!({"hooks": {"Stop": [{"hooks": [chime]}]}, "model": "small"});
    assert_eq!(settings(&vault, CLAUDE), left);
    assert!(vault.read(skill).contains("Be brief.") && !vault.path(".mcp.json").exists());
    remove(&vault, &["--mcp"]);
    let gemini = settings(&vault, ".gemini/settings.json");
    assert!(gemini["hooks"].is_object() && gemini.get("mcpServers").is_none());
}

#[test]
fn a_hook_or_server_that_a_person_wrote_is_neither_doubled_nor_removed() {
    let hooks = r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"memvet hook"}]}]}}"#;
    let server = r#"{"mcpServers":{"memvet":{"command":"uvx","args":["memvet","mcp"]}}}"#;
    let vault = Sandbox::with(&[(CLAUDE, hooks), (".mcp.json", server)]);
    let before = tree(&vault.path(""));
    assert!(steps(&vault.run(&EVERYTHING)).contains(&"mcp skipped".to_owned()));
    assert_eq!(
        settings(&vault, CLAUDE)["hooks"]["Stop"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    remove(&vault, &[]);
    assert_eq!(tree(&vault.path("")), before);
}

#[test]
fn a_file_that_cannot_be_merged_into_is_left_alone_with_its_cause() {
    let cases: [(&str, &[u8], &str); 9] = [
        (CLAUDE, b"{\"a\": 1,}", "not valid JSON"),
        (CLAUDE, b"[]", "not a JSON object"),
        (CLAUDE, b"{\"hooks\": []}", "`hooks` is not an object"),
        (
            CLAUDE,
            b"{\"hooks\": {\"Stop\": {}}}",
            "`hooks.Stop` is not a list",
        ),
        (CLAUDE, b"{\"a\": \"\xff\"}", "cannot be read"),
        (
            ".mcp.json",
            br#"{"mcpServers": {"memvet": {"url": "x"}}}"#,
            "another server",
        ),
        (CODEX, b"a = 1\nb = [\"x\"\n", "not valid TOML (line 2)"),
        (CODEX, b"just words\n", "not valid TOML (line 1)"),
        (
            CODEX,
            b"mcp_servers = { a = { command = 'x' } }\n",
            "inline table",
        ),
    ];
    for (file, bytes, cause) in cases {
        let vault = Sandbox::with(&FILES);
        vault.write(file, bytes);
        let before = tree(&vault.path(""));
        let ran = vault.run(&EVERYTHING[..6]);
        assert_eq!(ran.code, 1, "{ran:?}");
        let named = ran.stdout.contains(&format!("{file} is left alone"));
        assert!(named && ran.stdout.contains(cause), "{ran:?}");
        assert_eq!(fs::read(vault.path(file)).unwrap(), bytes);
        vault.by_person(&["setup", "--remove"]).data();
        assert_eq!(tree(&vault.path("")), before);
    }
}

#[test]
fn codex_keeps_its_own_tables_even_between_the_marks() {
    let theirs = "note = \"\"\"\n[mcp_servers.memvet]\n\"\"\"\n\n[mcp_servers.other] # it's mine\nargs = [\n  'a]',\n]";
    for text in [
        theirs.to_owned(),
        format!("{theirs}\n\n").replace('\n', "\r\n"),
    ] {
        let vault = Sandbox::with(&[(CODEX, &text)]);
        round_trip(&vault, || assert!(vault.read(CODEX).starts_with(&text)));
    }
    let vault = Sandbox::with(&[(CODEX, "model = \"x\"\n")]);
    vault.run(&EVERYTHING).data();
    let added = "[mcp_servers.memvet.env]\nA = \"1\"\n[tui]\nbell = true\n# <<<";
    vault.write(CODEX, vault.read(CODEX).replace("# <<<", added));
    remove(&vault, &[]);
    assert_eq!(vault.read(CODEX), "model = \"x\"\n[tui]\nbell = true\n");
}

#[test]
fn an_awkward_path_is_quoted() {
    let vault = Sandbox::committed(&[("it's $HOME/MEMORY.md", MEMORY)]);
    let copy = copy_of_memvet(&vault, "../home/Jo's \"tools\"/memvet");
    let setup = ["setup", "--host", "claude", "--json", "-C", "it's $HOME"];
    let words = |flags: &[&str], file| {
        Ran::of(vault.program(&copy).args(setup).args(flags)).data();
        let hook = settings(&vault, file)["hooks"]["Stop"][0]["hooks"][0].take();
        let line = hook["command"].as_str().unwrap().replace(SEARCH, "");
        let words = format!("printf '%s|' {line}");
        Ran::of(vault.program("sh").args(["-c", &words])).stdout
    };
    assert_eq!(
        words(&[], CLAUDE),
        "memvet|hook|--host|claude|--vault|it's $HOME|"
    );
    let folder = real(&vault, "it's $HOME");
    assert_eq!(
        words(&["--user"], "../home/.claude/settings.json"),
        format!("{copy}|hook|--host|claude|--user|--vault|{folder}|")
    );
}

#[test]
fn the_absolute_paths_of_an_earlier_release_are_replaced_and_added_flags_kept() {
    let hook = json!({"command": "/opt/bin/memvet hook --host claude", "timeout": 99});
    let server = json!({"command": "/opt/bin/memvet", "args": ["mcp", "--allow-raw-diff"]});
    let vault = Sandbox::with(&FILES);
    let hooks = json!({"hooks": {"Stop": [{"hooks": [hook]}]}});
    vault.write(CLAUDE, hooks.to_string());
    let servers = json!({"mcpServers": {"memvet": server}});
    vault.write(".mcp.json", servers.to_string());
    vault.on_path(&EVERYTHING).data();
    let hook = json!({"command": "memvet hook --host claude ; exit 0", "timeout": 99});
    let stop = &settings(&vault, CLAUDE)["hooks"]["Stop"];
    assert_eq!(*stop, json!([{"hooks": [hook]}]));
    assert_eq!(
        settings(&vault, ".mcp.json")["mcpServers"]["memvet"],
        json!({"command": "memvet", "args": ["mcp", "--allow-raw-diff"]})
    );
}

#[test]
fn a_projects_files_name_no_path_of_this_machine_and_suit_a_whole_team() {
    let vault = Sandbox::committed(&[("notes/MEMORY.md", MEMORY)]);
    let more = ["--host", "opencode", "--host", "copilot", "--host", "cline"];
    let setup = [&EVERYTHING[..], &more, &["-C", "notes"]].concat();
    vault.run(&setup).data();
    let written = tree(&vault.path(""));
    let places = [real(&vault, ".."), BINARY.to_owned()];
    for (file, text) in written
        .iter()
        .filter(|it| !it.0.starts_with(vault.path(".git")))
    {
        assert!(!places.iter().any(|it| text.contains(it)), "{file:?}");
    }
    let hooks = vault.read(CLAUDE);
    vault.on_path(&setup).data();
    assert_eq!(vault.read(CLAUDE), hooks);
}

#[test]
fn a_hook_outlives_the_cache_that_it_was_set_up_from_and_is_silent_without_a_binary() {
    let vault = Sandbox::committed(&FILES);
    let cached = copy_of_memvet(&vault, "../home/.npm/_npx/1f/memvet");
    Ran::of(vault.program(&cached).args(EVERYTHING)).data();
    fs::remove_file(cached).unwrap();
    let start = || {
        let hooks = settings(&vault, ".gemini/settings.json")["hooks"].take();
        let mut shell = vault.program("sh");
        let line = &hooks["SessionStart"][0]["hooks"][0]["command"];
        shell.args(["-c", line.as_str().unwrap()]);
        vault.fed(shell, r#"{"hook_event_name": "SessionStart"}"#)
    };
    assert!(start().stdout.contains("Memory: healthy"));
    fs::remove_dir_all(vault.path("../home/.local/share/memvet/bin")).unwrap();
    assert_eq!(start().stdout, "");
}

#[test]
fn a_hook_that_an_earlier_release_quoted_is_removed() {
    let command = r"'/Jo'\''s tools/memvet' hook --host claude --vault '/a b'";
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}, "model": "x"});
    let vault = Sandbox::with(&[(CLAUDE, &hooks.to_string())]);
    remove(&vault, &[]);
    assert_eq!(settings(&vault, CLAUDE), json!({"model": "x"}));
}

#[test]
fn a_project_can_use_a_vault_that_lies_elsewhere() {
    let vault = Sandbox::with(&[("../home/notes/MEMORY.md", MEMORY)]);
    vault
        .on_path(&[
            "setup",
            "--mcp",
            "--json",
            "-C",
            "../home/notes",
            "--project",
            ".",
        ])
        .data();
    assert_eq!(
        settings(&vault, ".mcp.json")["mcpServers"]["memvet"]["args"][2],
        "~/notes"
    );
}

#[test]
fn a_symlink_is_followed_within_the_project_and_never_out_of_it() {
    let vault = Sandbox::with(&[
        ("conf/mcp.json", "{}"),
        ("../home/claude/settings.json", "{}"),
    ]);
    symlink("conf/mcp.json", vault.path(".mcp.json")).unwrap();
    round_trip(&vault, || {
        assert!(vault.read("conf/mcp.json").contains("memvet"))
    });
    symlink("../home/claude", vault.path(".claude")).unwrap();
    assert_eq!(steps(&claude(&vault)), ["hooks failed", "skill failed"]);
    assert_eq!(vault.read("../home/claude/settings.json"), "{}");
}

#[test]
fn an_agent_cannot_take_the_hooks_out() {
    let vault = Sandbox::with(&FILES);
    claude(&vault).data();
    let ran = vault.by_agent(&["setup", "--host", "claude", "--remove", "--yes"]);
    assert_eq!(ran.error(), "HUMAN_REQUIRED");
    assert!(ran.stdout.contains("`memvet setup --host claude --remove`"));
    assert!(vault.read(CLAUDE).contains("hook --host claude"));
}

#[test]
fn a_second_run_from_the_root_keeps_a_vault_in_a_subfolder() {
    let vault = Sandbox::committed(&[("notes/MEMORY.md", MEMORY)]);
    let setup = ["setup", "--host", "claude", "--mcp", "--json"];
    vault.run(&[&setup[..], &["-C", "notes"]].concat()).data();
    let before = [CLAUDE, ".mcp.json"].map(|file| vault.read(file));
    assert!(before.iter().all(|text| text.contains("--vault")));
    vault.run(&setup).data();
    assert_eq!([CLAUDE, ".mcp.json"].map(|file| vault.read(file)), before);
}

#[test]
fn a_program_that_is_only_named_like_memvet_is_foreign() {
    let hook = json!({"type": "command", "command": "/opt/memvet-notify hook done"});
    let own = json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string();
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), (CLAUDE, &own)]);
    claude(&vault).data();
    assert_eq!(
        settings(&vault, CLAUDE)["hooks"]["Stop"][0]["hooks"][0],
        hook
    );
    assert!(settings(&vault, CLAUDE)["hooks"]["Stop"][1].is_object());
    vault.run(&["setup", "--remove", "--yes", "--json"]).data();
    assert_eq!(vault.read(CLAUDE), own);
}

#[test]
fn a_broken_file_that_two_parts_share_fails_both_and_is_named_once() {
    let vault = Sandbox::with(&[FILES[0], (".gemini/settings.json", "{")]);
    let setup = ["setup", "--host", "gemini", "--mcp", "--json"];
    let expected = ["hooks failed", "mcp failed", "skill created"];
    assert_eq!(steps(&vault.run(&setup)), expected);
    let text = vault.run(&setup[..4]).stdout;
    assert_eq!(text.matches("is left alone").count(), 1, "{text}");
}
