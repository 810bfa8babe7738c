//! `why` and `fix` where they do not read every version, and where git stores the file encrypted.

use jiff::ToSpan;
use jiff::civil::date;

use super::fix;
use crate::sandbox::Sandbox;

const DATED: (&str, &str) = (
    ".ledger/memvet.yaml",
    "profile: dated\nrules:\n  bloat: off\n  over-budget: off\n",
);

/// Commits `Step N`, two a day from 2025-01-01, each of which appends `line(N)` to `file`.
fn grow(vault: &Sandbox, file: &str, steps: std::ops::Range<i64>, line: fn(i64) -> String) {
    let branch = vault.git(&["symbolic-ref", "HEAD"]);
    let mut text = vault.read(file);
    let mut stream = format!("reset {branch}from {}^0\n", branch.trim());
    for step in steps {
        text += &line(step);
        let (time, size) = (1_735_700_000 + step * 43_200, text.len());
        stream += &format!(
            "commit {branch}committer A <a@example.com> {time} +0000\n\
             data <<END\nStep {step}\nEND\nM 100644 inline {file}\ndata {size}\n{text}\n"
        );
    }
    let mut import = vault.program("git");
    assert_eq!(vault.feed(import.arg("fast-import"), stream).code, 0);
    vault.git(&["reset", "--quiet", "--hard"]);
}

fn why(vault: &Sandbox, line: usize) -> String {
    let said = vault
        .run(&["why", &format!("MEMORY.md:{line}"), "--json"])
        .data();
    let reason = said["reason"].as_str().or(said["kind"].as_str());
    reason.unwrap().to_owned()
}

#[test]
fn an_old_line_is_followed_through_a_rename_a_merge_and_its_twins() {
    let line = |step| format!("- Bed {} was sown.\n", step % 100);
    let vault = Sandbox::committed(&[("Früher.md", "# Memory\n")]);
    grow(&vault, "Früher.md", 0..40, line);
    vault.git(&["checkout", "--quiet", "-b", "side"]);
    grow(&vault, "Früher.md", 40..60, line);
    vault.git(&["checkout", "--quiet", "main"]);
    vault.git(&["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    vault.git(&["mv", "Früher.md", "MEMORY.md"]);
    vault.commit("Rename");
    grow(&vault, "MEMORY.md", 60..400, line);
    vault.write(
        "MEMORY.md",
        format!("- On top.\n{}", vault.read("MEMORY.md")),
    );
    assert_eq!([why(&vault, 1), why(&vault, 2)], ["uncommitted", "Start"]);
    for step in [0, 17, 45, 60, 117, 199, 200, 399] {
        assert_eq!(why(&vault, step + 3), format!("Step {step}"));
    }
}

#[test]
fn an_entry_is_dated_by_its_first_commit_among_many() {
    let vault = Sandbox::committed(&[DATED, ("MEMORY.md", "# Memory\n\n")]);
    grow(&vault, "MEMORY.md", 0..400, |step| match step % 57 {
        0 => format!("- Crate {step} arrived.\n"),
        _ => format!("- 2025-01-01: Bed {step} was sown.\n"),
    });
    fix(&vault);
    let memory = vault.read("MEMORY.md");
    for step in (0..400).step_by(57) {
        let day = date(2025, 1, 1) + (step / 2).days();
        let entry = format!("- {day}: Crate {step} arrived.");
        assert!(memory.contains(&entry), "{entry}");
    }
}

#[cfg(unix)]
#[test]
fn versions_are_read_through_a_filter() {
    let vault = Sandbox::committed(&[DATED, (".gitattributes", "*.md filter=crypt\n")]);
    vault.git(&["config", "filter.crypt.clean", "gzip -n"]);
    vault.git(&["config", "filter.crypt.smudge", "gzip -d"]);
    let mut text = String::new();
    for (day, fact) in [
        ("01", "The shed is green"),
        ("02", "Bins go out"),
        ("03", "It froze"),
    ] {
        text += &format!("- {fact}.\n");
        vault.write("MEMORY.md", &text);
        super::commit_on(&vault, &format!("2026-03-{day}"));
    }
    let second = vault.run(&["why", "MEMORY.md:2", "--json"]).data();
    assert_eq!(second["commit"], vault.git(&["rev-parse", "HEAD~"]).trim());
    let diff = vault.run(&["fix"]).stdout;
    assert!(diff.contains("+- 2026-03-02: Bins go out."), "{diff}");
}
