//! The guard under each of the ways in which git makes a commit.

use super::repo::{ARCHIVE, FACTS, NEW_FACT, memory, secret, undated};
use crate::sandbox::Sandbox;

const REWRITE: &str = "history-rewrite";
const DOGS: &str = "- 2026-04-02: Dogs ride on deck.\n";

#[test]
fn the_index_is_judged_and_not_the_disk() {
    let repo = Sandbox::dated("");
    repo.write("MEMORY.md", memory(&FACTS[1..]));
    repo.succeeds("git add MEMORY.md");
    repo.write("MEMORY.md", memory(&FACTS) + NEW_FACT);
    repo.fails("git commit -m Trim", REWRITE);
    repo.succeeds("git add MEMORY.md && rm MEMORY.md && git commit -m Add");
}

#[test]
fn commit_all_and_commit_path() {
    let repo = Sandbox::dated("");
    repo.write(ARCHIVE, FACTS[0]);
    repo.write("MEMORY.md", memory(&FACTS[1..]));
    repo.extend("src/app.rs", "// More.\n");
    repo.fails("git commit -a -m Trim", REWRITE);
    repo.succeeds("git add --all");
    repo.fails("git commit -m Trim MEMORY.md", REWRITE);
    repo.succeeds("git commit -m Code src/app.rs");
    repo.succeeds("git commit -a -m Archive");
}

#[test]
fn an_amend() {
    let repo = Sandbox::dated("");
    repo.succeeds("git commit --amend -m Reworded");
    repo.extend("MEMORY.md", NEW_FACT);
    repo.succeeds("git commit -a --amend --no-edit");
    repo.edit("MEMORY.md", FACTS[0], "");
    repo.fails("git commit -a --amend --no-edit", REWRITE);
}

#[test]
fn a_first_commit_may_lack_dates_but_not_hold_a_secret() {
    let repo = Sandbox::guarded(&[]);
    repo.succeeds("git update-ref -d HEAD");
    repo.write("MEMORY.md", undated(&FACTS) + &secret());
    repo.refuses("secret");
    repo.write("MEMORY.md", undated(&FACTS).repeat(2));
    repo.allows();
}

/// Both sides appended an entry, and the other one also dropped the first, past the hook.
fn in_conflict() -> Sandbox {
    let repo = Sandbox::dated("");
    repo.succeeds("git checkout -b side");
    repo.write("MEMORY.md", memory(&FACTS[1..]) + DOGS);
    repo.succeeds("rm 01_Daily/*[1-4].md");
    repo.commit("Side");
    repo.succeeds("git checkout main");
    repo.extend("MEMORY.md", NEW_FACT);
    repo.commit("Main");
    assert_eq!(repo.shell("git merge side").code, 1);
    repo
}

#[test]
fn a_merge_keeps_what_either_parent_added() {
    let repo = in_conflict();
    repo.refuses("merge-marker");
    for kept in [NEW_FACT, DOGS] {
        repo.write("MEMORY.md", memory(&FACTS[1..]) + kept);
        assert!(repo.refuses(REWRITE).contains("git commit --no-verify"));
    }
    repo.write("MEMORY.md", memory(&FACTS[1..]) + DOGS + NEW_FACT);
    repo.allows();
}

#[test]
fn a_range_finds_the_merge_that_dropped_a_side() {
    let repo = in_conflict();
    repo.write("MEMORY.md", memory(&FACTS[1..]) + NEW_FACT);
    repo.commit("Take ours");
    let said = repo.fails("memvet guard --range side..main", REWRITE);
    assert!(said.contains("Take ours") && said.contains(DOGS), "{said}");
}

#[test]
fn a_merge_in_another_profile_may_not_drop_one_added_line() {
    let main = "memory/MEMORY.md";
    let repo = Sandbox::guarded(&[(main, &undated(&FACTS))]);
    repo.succeeds("git checkout -b side");
    repo.extend(main, "- Dogs ride on deck.\n");
    repo.edit(main, "every night", "every single night");
    repo.commit("Side");
    repo.succeeds("git checkout main");
    repo.edit(main, "is scraped", "gets scraped");
    repo.commit("Main");
    repo.succeeds("git merge -s ours --no-commit side");
    assert!(!repo.refuses("lines-lost").contains("single"));
    repo.extend(main, "- Dogs ride on deck.\n");
    repo.allows();
}

#[test]
fn a_merge_may_keep_a_finding_that_only_one_parent_mended() {
    let repo = Sandbox::guarded(&[("MEMORY.md", &(memory(&FACTS) + FACTS[0]))]);
    repo.succeeds("git checkout -b side");
    repo.write("MEMORY.md", memory(&FACTS));
    repo.commit("Mend");
    repo.succeeds("git checkout main && git merge -s ours --no-ff --no-commit side");
    repo.succeeds("memvet guard");
    repo.extend("MEMORY.md", FACTS[1]);
    repo.refuses("duplicate");
}

#[test]
fn an_octopus_merge_keeps_the_lines_of_every_parent() {
    let repo = Sandbox::dated("");
    for (branch, before, fact) in [("a", FACTS[2], DOGS), ("b", FACTS[9], NEW_FACT)] {
        repo.git(&["checkout", "-b", branch, "main"]);
        repo.edit("MEMORY.md", before, &format!("{fact}{before}"));
        repo.commit(branch);
    }
    repo.succeeds("git checkout main && git merge --no-ff --no-commit a b");
    repo.succeeds("memvet guard");
    repo.edit("MEMORY.md", DOGS, "");
    repo.refuses(REWRITE);
}

#[test]
fn a_linked_worktree() {
    let repo = Sandbox::dated("notes/");
    repo.succeeds("git worktree add ../linked");
    repo.extend("../linked/notes/MEMORY.md", NEW_FACT);
    repo.succeeds("cd ../linked/notes && git commit -a -m Add");
    repo.edit("../linked/notes/MEMORY.md", NEW_FACT, "");
    repo.fails("cd ../linked/notes && git commit -a -m Trim", REWRITE);
}

#[test]
fn autocrlf() {
    let repo = Sandbox::dated("");
    repo.succeeds("git config core.autocrlf true && rm MEMORY.md && git checkout MEMORY.md");
    repo.extend("MEMORY.md", &NEW_FACT.replace('\n', "\r\n"));
    repo.allows();
    repo.edit("MEMORY.md", &FACTS[0].replace('\n', "\r\n"), "");
    repo.refuses(REWRITE);
}

#[test]
fn two_vaults_are_judged_apart_whatever_their_names() {
    let (one, other) = ("Büro [alt]/MEMORY.md", "記憶 b/MEMORY.md");
    let repo = Sandbox::guarded(&[(one, &memory(&FACTS[..7])), (other, &memory(&FACTS[7..]))]);
    repo.extend(other, FACTS[0]);
    repo.allows();
    repo.edit(one, FACTS[1], "");
    repo.extend(other, FACTS[1]);
    assert!(repo.refuses(REWRITE).contains(one));
    repo.succeeds("memvet -C '記憶 b' guard");
}

#[test]
fn a_range_finds_a_loss_that_went_past_the_hook() {
    let repo = Sandbox::dated("");
    repo.write(".ledger/memvet.yaml", "profile: notes\n");
    repo.commit("Loosen");
    repo.edit("MEMORY.md", FACTS[0], "");
    repo.commit("Trim");
    let found = repo.run(&["guard", "--range", "HEAD~2..HEAD", "--json"]);
    assert_eq!(found.findings(), ["history-rewrite MEMORY.md:3"]);
    assert_eq!(
        found.data()["findings"][0]["commit"],
        repo.git(&["rev-parse", "HEAD"]).trim()
    );
    repo.succeeds("memvet guard --range HEAD~1..HEAD");
    for range in ["HEAD", "nowhere..HEAD"] {
        assert_eq!(repo.run(&["guard", "--range", range]).code, 3);
    }
}

#[test]
fn a_bare_remote_judges_only_the_commits_that_are_new_to_it() {
    let repo = Sandbox::dated("notes/");
    repo.edit("notes/MEMORY.md", FACTS[0], "");
    repo.commit("An old loss");
    repo.succeeds("git clone --bare . ../remote && git remote add origin ../remote");
    let hook = "while read old new ref; do memvet guard --range $old..$new || exit 1; done";
    repo.install("../remote/hooks/pre-receive", hook);
    repo.succeeds("git push origin main:copy && git push origin :copy");
    repo.extend("notes/MEMORY.md", NEW_FACT);
    repo.commit("Add");
    repo.succeeds("git push origin main:good");
    repo.edit("notes/MEMORY.md", FACTS[1], "");
    repo.commit("A new loss");
    for target in ["main", "main:new"] {
        let said = repo.fails(&format!("git push origin {target}"), REWRITE);
        assert!(
            said.contains("A new loss") && !said.contains("An old loss"),
            "{said}"
        );
    }
    repo.fails(
        "cd ../remote && memvet -C notes guard --range main~..main",
        REWRITE,
    );
}
