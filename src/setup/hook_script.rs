//! The text of a pre-commit hook: memvet's lines in it, and what can be told about the rest.
//! In a shell hook the lines go on top and call the same file again, so that it keeps its name
//! and folder. Any other hook is set aside, and called from a new one.

use std::path::Path;

use shlex::Shlex;

use super::hosts::launch::quoted;

const LINES: &str = include_str!("pre-commit.sh");
const START: &str = "# >>> memvet";
const END: &str = "# <<< memvet\n";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];
/// How scripts ask for the name that they were called by.
const OWN_NAME: [&str; 9] = [
    "basename \"$0",
    "basename $0",
    "basename \"${0}",
    "basename -- \"$0",
    "${0##",
    "$0.d",
    "basename($0",
    "basename(sys.argv[0]",
    "basename(__file__",
];

/// The hook that memvet's lines go into where there was none.
pub const EMPTY: &str = "#!/bin/sh\n# Made by memvet.\n";
/// The hook that they go into in place of one that was set aside.
pub const RELAY: &str = r#"#!/bin/sh
# Made by memvet, to run the hook that was here before.
before="$(dirname "$0")/pre-commit.before-memvet"
[ ! -x "$before" ] || "$before" "$@" || exit
"#;
/// The name of a hook that was set aside.
pub const ASIDE: &str = "pre-commit.before-memvet";
/// With this in its environment, the hook runs the guard alone, which answers in JSON.
pub const VERIFY: (&str, &str) = ("MEMVET_HOOK", "verify");

/// The shell script `hook`, which has none of memvet's lines, with them after its first line.
pub fn with_guard(hook: &str, binary: &Path) -> String {
    let binary = quoted(&binary.to_string_lossy());
    let lines = LINES.replace("@BINARY@", &binary);
    let (first, rest) = hook.split_once('\n').unwrap_or((hook, ""));
    format!("{first}\n{lines}{rest}")
}

/// `hook` without memvet's lines, if it has them.
pub fn without_guard(hook: &str) -> Option<String> {
    let (before, rest) = hook.split_once(START)?;
    Some(format!("{before}{}", rest.split_once(END)?.1))
}

/// The memvet that `hook` runs the guard with, by memvet's lines or by a person's.
pub fn program(hook: &str) -> Option<String> {
    match commands(hook).find_map(|line| line.strip_prefix("memvet=")) {
        Some(assigned) => Some(Shlex::new(assigned).next().unwrap_or_default()),
        None => Shlex::new(guard_command(hook)?).find(|word| word.contains("memvet")),
    }
}

/// The first line that runs the guard.
pub fn guard_command(hook: &str) -> Option<&str> {
    commands(hook).find(|line| line.contains("memvet") && line.contains("guard"))
}

pub fn is_shell(hook: &str) -> bool {
    let first = hook
        .strip_prefix("#!")
        .and_then(|rest| rest.split_once('\n'));
    let words = first.into_iter().flat_map(|(line, _)| line.split(' '));
    let mut programs = words.filter_map(|word| word.rsplit('/').next());
    programs
        .find(|name| !matches!(*name, "" | "env" | "-S"))
        .is_some_and(|name| SHELLS.contains(&name))
}

/// Whether it would do something else under another name.
pub fn needs_its_name(hook: &str) -> bool {
    OWN_NAME.iter().any(|sign| hook.contains(sign))
}

/// The lines that are neither blank nor comments.
pub fn commands(hook: &str) -> impl Iterator<Item = &str> {
    let lines = hook.lines().map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}
