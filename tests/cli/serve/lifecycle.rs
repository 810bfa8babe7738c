//! Who may start the server, how it is found, and how it ends.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
#[cfg(unix)]
use serde_json::json;

use super::Served;
use crate::ledger::{FILES, vault};
use crate::sandbox::Sandbox;

fn discovery_file(vault: &Sandbox) -> PathBuf {
    let config: Value = serde_json::from_str(&vault.read(".ledger/config.json")).unwrap();
    let base = if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".local/share"
    };
    vault.path(&format!(
        "../home/{base}/VaultLedger/{}/bridge.json",
        config["vaultId"].as_str().unwrap()
    ))
}

#[test]
fn an_agent_cannot_start_it() {
    let vault = vault();
    assert_eq!(
        vault.by_agent(&["serve", "--yes"]).error(),
        "HUMAN_REQUIRED"
    );
    assert!(!discovery_file(&vault).exists());
    let server = Served::start(&vault, &[]);
    let ran = vault.by_agent(&["serve", "--open"]);
    assert_eq!(ran.error(), "HUMAN_REQUIRED");
    assert!(!ran.stdout.contains(&server.token));
}

#[cfg(unix)]
#[test]
fn the_discovery_file_is_private_and_goes_with_the_server() {
    use std::os::unix::fs::PermissionsExt;

    let vault = vault();
    for signal in ["-INT", "-TERM"] {
        let mut server = Served::start(&vault, &[]);
        let (file, pid) = (discovery_file(&vault), server.child.id());
        let found: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let expected = json!({"port": server.port, "token": server.token, "pid": pid, "startedAt": "2026-12-01T12:00:00.000Z"});
        assert_eq!((found, server.token.len()), (expected, 48));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        vault
            .program("sh")
            .args(["-c", &format!("kill {signal} {pid}")])
            .status()
            .unwrap();
        assert_eq!(server.child.wait().unwrap().code(), Some(0));
        assert!(!file.exists());
    }
}

#[test]
fn after_a_kill_it_starts_again_with_the_same_token_unless_that_is_rotated() {
    let vault = vault();
    let token = Served::start(&vault, &[]).token.clone();
    let again = Served::start(&vault, &[]);
    assert_eq!(again.token, token);
    again.get("/status").ok();
    drop(again);
    let mut rotated = Served::start(&vault, &["--rotate-token"]);
    rotated.get("/status").ok();
    rotated.token = token;
    assert_eq!(rotated.get("/status").refusal(), "401 UNAUTHORIZED");
}

#[test]
fn a_second_start_names_the_first_even_before_init() {
    for vault in [vault(), Sandbox::with(&FILES)] {
        let server = Served::start(&vault, &[]);
        let second = vault.run(&["serve"]);
        assert_eq!((second.code, &second.stdout), (1, &server.url));
        assert_eq!(
            vault.run(&["serve", "--rotate-token", "--json"]).error(),
            "TARGET_EXISTS"
        );
        server.post("/page/check", "").ok();
    }
}

#[test]
fn a_clone_gets_a_server_and_a_token_of_its_own() {
    let vault = vault();
    vault.git(&["clone", "--quiet", ".", "../clone"]);
    let (first, second) = (
        Served::start(&vault, &[]),
        Served::start(&vault, &["-C", "../clone"]),
    );
    assert_ne!(first.token, second.token);
    assert_eq!(second.get("/page/pulse").ok()["data"]["name"], "clone");
    assert!(
        fs::read_to_string(discovery_file(&vault))
            .unwrap()
            .contains(&first.token)
    );
    drop(first);
    assert_eq!(vault.run(&["serve", "-C", "../clone"]).stdout, second.url);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let ran = vault().run(&["serve", "--port", &port]);
    assert_eq!((ran.code, &*ran.stdout), (3, ""));
    assert!(
        ran.stderr.contains(&port) && ran.stderr.contains("--port"),
        "{ran:?}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_address_to_the_browser() {
    use std::os::unix::fs::PermissionsExt;

    let vault = vault();
    vault.write("../bin/xdg-open", "#!/bin/sh\necho \"opened $1\" >&2\n");
    fs::set_permissions(
        vault.path("../bin/xdg-open"),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let server = Served::start(&vault, &[]);
    let ran = crate::sandbox::Ran::of(
        vault
            .command(&["serve", "--open"])
            .env("PATH", vault.path("../bin")),
    );
    assert_eq!(
        (ran.code, ran.stderr),
        (0, format!("opened {}", server.url))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_hook_keeps_an_agent_from_the_token_and_from_serve() {
    let vault = vault();
    let _server = Served::start(&vault, &[]);
    let (host, file) = (vault.host("claude"), discovery_file(&vault));
    let shell = |line: &str| host.tool("Bash", json!({"command": line}));
    std::os::unix::fs::symlink(&file, vault.path("innocent.json")).unwrap();
    for denial in [
        host.tool("Read", json!({"file_path": file})),
        host.tool("Read", json!({"file_path": "innocent.json"})),
        host.tool(
            "Grep",
            json!({"pattern": "token", "path": "~/.local/share/VaultLedger"}),
        ),
        shell("cat ~/.local/share/VaultLedger/*/bridge.json"),
        shell("cd $HOME/.local/share && jq .token < VaultLedger/x/bridge.json"),
    ] {
        assert!(denial.unwrap().contains("token of `memvet serve`"));
    }
    assert!(
        shell("memvet serve --port 8080 &")
            .unwrap()
            .contains("a person's decision")
    );
    for line in [
        "memvet serve --export site",
        "cat src/bridge.json",
        "ls ~/.local/share",
    ] {
        assert_eq!(shell(line), None, "{line}");
    }
    // The token opens this vault from any project.
    let elsewhere = json!({"cwd": vault.path("../home"), "tool_name": "Read", "tool_input": {"file_path": file}});
    assert!(
        host.send(["PreToolUse"; 4], elsewhere)
            .to_string()
            .contains("deny")
    );
}
