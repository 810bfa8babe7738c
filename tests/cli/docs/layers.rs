//! The layers of `docs/architecture.md`: a module uses only modules on rows below its own.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules of each row of the page's first table, top row first.
fn rows() -> Vec<Vec<&'static str>> {
    let lines = include_str!("../../../docs/architecture.md").lines();
    let table = lines
        .skip_while(|line| !line.starts_with("| `"))
        .map_while(|line| line.split('|').nth(1));
    let name = |quoted: &'static str| quoted.trim_matches(['`', '/']).trim_end_matches(".rs");
    table
        .map(|cell| cell.split_whitespace().map(name).collect())
        .collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let all = children.flat_map(|child| {
        if child.is_dir() {
            sources(&child)
        } else {
            vec![child]
        }
    });
    all.filter(|file| file.extension().is_some_and(|ending| ending == "rs"))
        .collect()
}

/// What `text`, the file at `path` below `src/`, does against the layers.
fn offences(path: &Path, text: &str) -> Vec<String> {
    let rows = rows();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&module));
    let own = path
        .iter()
        .next()
        .unwrap()
        .to_str()
        .unwrap()
        .trim_end_matches(".rs");
    let own_row = row_of(own).unwrap_or_else(|| panic!("`{own}` is not in docs/architecture.md"));
    // From this many levels up, `super` is the crate's root.
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    let code = text
        .split("#[cfg(test)]\nmod tests {")
        .next()
        .unwrap()
        .replace(&"super::".repeat(depth), "crate::");
    let used = code.split("crate::").skip(1).map(|rest| {
        rest.split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap()
    });
    let wrong = used.filter(|used| *used != own && row_of(used).is_none_or(|row| row <= own_row));
    let mut offences: Vec<String> = wrong
        .map(|used| format!("{} uses `{used}`", path.display()))
        .collect();
    offences.extend(
        (own != "git" && code.contains("Command::new(\"git\")"))
            .then(|| format!("{} starts git", path.display())),
    );
    offences
}

#[test]
fn no_module_uses_its_own_row_or_one_above() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = sources(&root)
        .into_iter()
        .filter(|file| !file.ends_with("main.rs") && !file.starts_with(root.join("fuzz")));
    let found: Vec<String> = files
        .flat_map(|file| {
            offences(
                file.strip_prefix(&root).unwrap(),
                &fs::read_to_string(&file).unwrap(),
            )
        })
        .collect();
    assert_eq!(found, Vec::<String>::new());
}

#[test]
fn each_way_to_break_them_is_noticed() {
    for text in [
        "use crate::fix::Repair;",
        "crate::ops::named()",
        "use super::super::cli;",
        "use crate::{cli, git};",
        "Command::new(\"git\")",
    ] {
        assert_eq!(
            offences(Path::new("memory/add.rs"), text).len(),
            1,
            "{text}"
        );
    }
    assert!(
        offences(
            Path::new("memory/add.rs"),
            "use crate::ledger::Writer; use super::block;"
        )
        .is_empty()
    );
}
