//! What the program says about itself is true: its help, its examples, its error codes.

use std::collections::BTreeSet;
#[cfg(unix)]
use std::path::Path;

use crate::sandbox::Sandbox;
#[cfg(unix)]
use crate::sandbox::{BINARY, Ran};
use crate::schema;

#[cfg(unix)]
const MEMORY: &str = "# Memory\n\n## Process\n\n- 2026-03-06: The shed is green.\n";

fn pages(vault: &Sandbox) -> Vec<String> {
    let names = schema::operations()
        .iter()
        .map(|one| one["name"].as_str().unwrap());
    let page = |name: &str| {
        let words: Vec<&str> = name.split_whitespace().chain(["--help"]).collect();
        vault.run(&words).stdout
    };
    names
        .chain(["call", "hook", "mcp", "propose", ""])
        .chain(cfg!(feature = "serve").then_some("serve"))
        .map(page)
        .collect()
}

#[test]
fn help_fits_100_columns() {
    for page in pages(&Sandbox::with(&[])) {
        assert!(page.contains("\n\nUsage: memvet"), "{page}");
        assert!(
            page.lines().all(|line| line.chars().count() <= 100),
            "{page}"
        );
    }
}

/// An example's id is of no real thing, so it may be refused. It must never be unusable.
#[cfg(unix)]
#[test]
fn every_example_is_understood() {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY), ("Plan.md", "Launch in May.\n")]);
    for path in [
        "%O",
        "%A",
        "%B",
        "../home/notes/MEMORY.md",
        "../home/.openclaw/workspace/MEMORY.md",
    ] {
        vault.write(path, MEMORY);
    }
    vault.write(
        "plan.diff",
        "@@ -1 +1 @@\n-Launch in May.\n+Launch in June.\n",
    );
    vault.write("event.json", "{}");
    vault.commit("More");
    vault.git(&["update-ref", "refs/remotes/origin/main", "HEAD~"]);
    let pages = pages(&vault);
    let examples = pages
        .iter()
        .filter_map(|page| page.split_once("Example:\n"));
    for (_, example) in examples {
        assert_eq!(example.lines().count(), 1, "too long to paste: {example}");
        let folder = Path::new(BINARY).parent().unwrap();
        let script = format!("PATH=\"$0:$PATH\"; {example}");
        let ran = Ran::of(vault.program("sh").args(["-c", &script]).arg(folder));
        assert!(ran.code <= 1, "{example}: {ran:?}");
    }
}

#[test]
fn the_docs_list_every_error_code() {
    let approve = schema::operations()
        .iter()
        .find(|one| one["name"] == "approve");
    let pointer =
        "/outputSchema/anyOf/1/properties/failed/items/properties/error/properties/code/enum";
    let codes = approve
        .unwrap()
        .pointer(pointer)
        .unwrap()
        .as_array()
        .unwrap();
    let codes: BTreeSet<&str> = codes.iter().map(|code| code.as_str().unwrap()).collect();
    let table = include_str!("../../../docs/formats.md")
        .split("\n## ")
        .find(|section| section.starts_with("Errors"))
        .unwrap();
    let listed = table
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    assert_eq!(listed.collect::<BTreeSet<_>>(), codes);
}

#[test]
fn a_mistyped_flag_is_named_and_not_its_value() {
    let ran = Sandbox::with(&[]).run(&["recall", "--limt", "3", "--json"]);
    let error = &ran.json()["error"];
    assert_eq!(error["message"], "`recall` has no flag `--limt`");
    assert_eq!(error["hint"], "did you mean `--limit`?");
}
