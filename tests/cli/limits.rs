//! Each stated limit, just below and just above, under a cap on memory and on processor time.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::sandbox::{BINARY, Ran, Sandbox};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;
const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";

/// The caps are for a debug build: they catch what grows faster than its input.
fn capped(vault: &Sandbox, arguments: &[&str], stdin: &str) -> Ran {
    let mut command = vault.program("sh");
    // Each thread's own arena would count as memory that is used.
    command.env("MALLOC_ARENA_MAX", "1");
    command.args([
        "-c",
        "ulimit -v 1048576; ulimit -t 60; exec \"$0\" \"$@\"",
        BINARY,
    ]);
    vault.feed(command.args(arguments), stdin)
}

#[track_caller]
fn assert_refused(ran: &Ran, code: &str, limit: &str) {
    assert_eq!(ran.error(), code);
    assert!(
        ran.stdout.contains(limit) && ran.stdout.len() < 4 * KIB,
        "{:.500}",
        ran.stdout
    );
}

/// Exactly `size` bytes, which end a line.
fn prose(size: usize) -> String {
    let line = format!("{}\n\n", "Unremarkable".repeat(80));
    let mut text = line.repeat(size / line.len() + 1);
    text.replace_range(size - 1.., "\n");
    text
}

#[test]
fn a_note_may_be_16_mib() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let run = |arguments: &[&str]| capped(&vault, arguments, "");
    let read = ["read", "Agent/Big.md", "--lines", "1", "--json"];
    let append = ["append", "Agent/Big.md", "Last.", "--json"];
    vault.write("Agent/Big.md", prose(16 * MIB - "\nLast.\n".len()));
    vault.commit("Grow");
    assert_eq!(run(&append).data()["status"], "applied");
    assert_refused(&run(&append), "OVER_LIMIT", "16 MiB");
    vault.write("Agent/Big.md", prose(16 * MIB));
    assert_eq!(run(&read).data()["size"], 16 * MIB);
    assert_eq!(run(&["check", "--json"]).findings(), [""; 0]);
    vault.write("Agent/Big.md", prose(16 * MIB + 1));
    assert_refused(&run(&read), "FILE_TOO_LARGE", "16 MiB");
    assert_refused(&run(&append), "FILE_TOO_LARGE", "16 MiB");
    assert_eq!(
        run(&["check", "--json"]).findings(),
        ["unreadable Agent/Big.md:1"]
    );
}

#[test]
fn frontmatter_may_be_256_kib_and_64_levels() {
    let long = |size: usize| format!("a: {}\n", "x".repeat(size - 4));
    let flow = |levels: usize| format!("a: {}{}\n", "[".repeat(levels - 1), "]".repeat(levels - 1));
    let block = |levels: usize| {
        (0..levels)
            .map(|level| format!("{}a:\n", " ".repeat(level)))
            .collect()
    };
    for (below, above, limit) in [
        (long(256 * KIB), long(256 * KIB + 1), "256 KiB"),
        (flow(64), flow(65), "64"),
        (block(64), block(65), "64"),
        (flow(64), flow(100_000), "64"),
    ] {
        let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
        let [below, above] = [below, above].map(|yaml| format!("---\n{yaml}---\nText.\n"));
        let create = |text| {
            capped(
                &vault,
                &[
                    "propose",
                    "create",
                    "New.md",
                    "-",
                    "--reason=New.",
                    "--json",
                ],
                text,
            )
        };
        assert_refused(&create(&above), "SYNTAX_BREAK", limit);
        assert_eq!(create(&below).data()["status"], "queued");
        vault.write("Below.md", below);
        vault.write("Above.md", above);
        let checked = capped(&vault, &["check", "--json", "--path=*.md"], "");
        assert_eq!(checked.findings(), ["unreadable Above.md:1"]);
        assert!(checked.stdout.contains(limit), "{checked:?}");
    }
}

#[test]
fn a_text_argument_may_be_1_mib() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    let (below, above) = (prose(MIB), prose(MIB + 1));
    let line = below.replace('\n', " ");
    for (row, text) in [
        ("append --daily -", &below),
        ("remember -", &below),
        ("propose create New.md - --reason=New.", &below),
        ("add -", &line.replace('U', "A")),
        ("search -", &line),
        ("recall -", &line),
    ] {
        let arguments: Vec<&str> = row.split(' ').chain(["--json"]).collect();
        assert_refused(&capped(&vault, &arguments, &above), "INVALID_ARGS", "1 MiB");
        let ran = capped(&vault, &arguments, text);
        assert_eq!(ran.code, 0, "{row}: {:.500}", ran.stdout);
    }
    for input in [
        json!({"text": above}),
        json!({"text": "Clay.", "tag": [above]}),
    ] {
        let ran = capped(&vault, &["call", "remember", "-"], &input.to_string());
        assert_refused(&ran, "INVALID_ARGS", "1 MiB");
    }
    let missing = capped(
        &vault,
        &["call", "why", "-"],
        &json!({"target": line}).to_string(),
    );
    assert_refused(&missing, "NOT_FOUND", "…");
}

#[test]
fn a_request_may_be_16_mib() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let padded = |json: &str, size: usize| json.to_owned() + &" ".repeat(size - json.len());
    let ping = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
    let batch = format!("[{ping}{}]", ",1".repeat(1000));
    let lines = [
        padded(ping, 16 * MIB),
        padded(ping, 16 * MIB + 1),
        batch,
        ping.into(),
    ];
    let served = capped(&vault, &["mcp"], &lines.join("\n"));
    let replies: Vec<&str> = served.stdout.lines().collect();
    let said = [
        "\"result\":{}",
        "over 16 MiB",
        "1000 messages",
        "\"result\":{}",
    ];
    assert_eq!((served.code, replies.len()), (0, said.len()));
    assert!(
        replies
            .iter()
            .zip(said)
            .all(|(reply, said)| reply.contains(said)),
        "{replies:?}"
    );
    let call = |size| capped(&vault, &["call", "check", "-"], &padded("{}", size));
    assert_eq!(call(16 * MIB).data()["verdict"], "healthy");
    assert_refused(&call(16 * MIB + 1), "INVALID_ARGS", "16 MiB");
}
