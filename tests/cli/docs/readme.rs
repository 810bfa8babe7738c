//! The README and the docs: their commands run, their output is real, and their links lead somewhere.

use std::fs;
use std::path::Path;

use crate::sandbox::{Ran, Sandbox, path_with_binary};

const README: &str = include_str!("../../../README.md");
const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: Tomatoes go in after the last frost.\n";

/// A shell that has the binary on its path.
fn shell(vault: &Sandbox, script: &str) -> std::process::Command {
    let mut command = vault.program("sh");
    command.args(["-c", script]).env("PATH", path_with_binary());
    command
}

#[test]
fn every_command_in_the_readme_works() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.write("../home/.claude/settings.json", "{}");
    let blocks = README
        .split("```sh\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let commands: Vec<&str> = blocks
        .flat_map(str::lines)
        .filter(|line| !line.starts_with("cargo "))
        .collect();
    assert!(commands.len() > 10);
    for command in commands {
        let ran = Ran::of(&mut shell(&vault, command));
        assert_eq!(ran.code, 0, "{command}: {ran:?}");
    }
    assert_eq!(vault.read("Plan.md"), "Sow in May.");
}

#[test]
fn the_readme_shows_real_output() {
    let line = README
        .lines()
        .find_map(|line| line.strip_prefix("cargo run --locked -- "))
        .unwrap();
    let ran = Ran::of(shell(&Sandbox::with(&[]), &format!("memvet {line}")).current_dir(PROJECT));
    assert_eq!(ran.code, 1);
    assert!(
        README.contains(&format!("```text\n{}```", ran.stdout)),
        "{}",
        ran.stdout
    );
}

#[test]
fn the_readme_shows_a_real_dead_path() {
    let memory = "# Memory\n\n- 2026-03-06: Routing is in `src/router.ts`.\n";
    let project = Sandbox::committed(&[("MEMORY.md", memory), ("src/router.ts", "route();\n")]);
    fs::create_dir(project.path("web")).unwrap();
    project.git(&["mv", "src/router.ts", "web/routes.ts"]);
    project.commit("Split out the web app");
    let commit = project.git(&["rev-parse", "--short=10", "HEAD"]);
    let printed = project
        .run(&["check"])
        .stdout
        .replace(commit.trim(), "3f9c0a7d51");
    let finding = printed.split("\n\n").nth(1).unwrap();
    assert!(
        README.contains(&format!("```text\n{finding}\n```")),
        "{printed}"
    );
}

#[test]
fn no_link_in_the_docs_is_dead() {
    let pages = [
        "--path",
        "README.md",
        "--path",
        "docs",
        "--rule",
        "dead-link,dead-anchor",
    ];
    let ran = Ran::of(
        Sandbox::with(&[])
            .command(&["check", PROJECT, "--profile", "notes", "--json"])
            .args(pages),
    );
    assert!(
        ran.data()["notes"].as_u64()
            >= Some(
                fs::read_dir(Path::new(PROJECT).join("docs"))
                    .unwrap()
                    .count() as u64
            )
    );
    assert_eq!(ran.findings(), Vec::<String>::new());
}

/// `UPDATE=1` redraws it. `script` gives the commands a terminal, and so their colours.
#[cfg(target_os = "linux")]
#[test]
fn the_picture_is_of_real_output() {
    let vault = Sandbox::committed(&[("MEMORY.md", MEMORY)]);
    vault.run(&["setup", "--git-hook", "--json"]).data();
    vault.write(
        "MEMORY.md",
        "# Memory\n\n- 2026-12-01: The pond pump is solar.\n",
    );
    let mut screen = String::new();
    for command in [
        "git commit -am 'Tidy up the memory'",
        "memvet restore --from HEAD",
        "memvet check",
    ] {
        let ran = Ran::of(&mut shell(
            &vault,
            &format!("script --quiet --command \"{command}\" /dev/null"),
        ));
        screen += &format!(
            "\x1b[2m$\x1b[0m \x1b[1m{command}\x1b[0m\n{}\n",
            ran.stdout.replace('\r', "")
        );
    }
    // The one thing that differs from run to run.
    let commit = vault.git(&["rev-parse", "--short=10", "HEAD"]);
    crate::contract::assert_current(
        "docs/terminal.svg",
        &picture(screen.replace(commit.trim(), "3f9c0a7d51").trim_end()),
    );
}

#[cfg(target_os = "linux")]
fn picture(screen: &str) -> String {
    const STYLES: [(&str, &str); 6] = [
        ("1", "font-weight='bold' fill='#f0f3f6'"),
        ("2", "fill='#8b949e'"),
        ("1;31", "font-weight='bold' fill='#ff7b72'"),
        ("1;32", "font-weight='bold' fill='#56d364'"),
        ("1;33", "font-weight='bold' fill='#e3b341'"),
        ("1;36", "font-weight='bold' fill='#56d4dd'"),
    ];
    let height = screen.lines().count() * 19 + 26;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 900 {height}' width='900' font-family='Menlo, Consolas, monospace' font-size='13' fill='#c9d1d9' xml:space='preserve'>\n<rect width='900' height='{height}' rx='8' fill='#0d1117'/>\n"
    );
    for (row, line) in screen
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.is_empty())
    {
        let escaped = line
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace("\x1b[0m", "</tspan>");
        let styled = STYLES.iter().fold(escaped, |line, (code, style)| {
            line.replace(&format!("\x1b[{code}m"), &format!("<tspan {style}>"))
        });
        assert!(!styled.contains('\x1b'), "{styled}");
        svg += &format!(
            "<text x='16' y='{}' style='white-space:pre'>{styled}</text>\n",
            27 + row * 19
        );
    }
    svg + "</svg>\n"
}
