//! What an export's files hold. How they look is tested in `tests/browser/`.

use std::fs;
use std::path::Path;

use crate::ledger::{JUNE, MEMORY, PLAN, key};
use crate::sandbox::Sandbox;

/// The names and texts of all files below `folder`.
fn contents(folder: &Path) -> String {
    let one = |path: &Path| match fs::read_to_string(path) {
        Ok(text) => format!("{:?}\n{text}", path.file_name()),
        Err(_) => contents(path),
    };
    fs::read_dir(folder)
        .unwrap()
        .map(|it| one(&it.unwrap().path()))
        .collect()
}

/// Remembers `text` with this tag, and promotes it through `statuses`.
fn remember(vault: &Sandbox, text: &str, tag: &str, statuses: &[&str]) -> String {
    let arguments = [
        "remember",
        text,
        "--tag",
        tag,
        "--entity",
        "Quillon",
        "--reason",
        "Overheard.",
    ];
    let id = vault.by_agent(&arguments).data()["id"]
        .as_str()
        .unwrap()
        .to_owned();
    for status in statuses {
        vault.by_agent(&["promote", &id, status]).data();
    }
    vault.run(&["approve", "--all", "--yes", "--json"]).data();
    id
}

fn vault() -> Sandbox {
    let plan = format!(
        "{PLAN}Token: {}\n</script><script>alert(1)</script>\n",
        key()
    );
    Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("Plan.md", &plan),
        ("Private/Diary.md", "A folly.\n"),
    ])
}

#[test]
fn an_export_holds_no_secret_no_excluded_note_and_no_markup() {
    let vault = vault();
    vault.by_agent(&JUNE).data();
    let head = vault.git(&["rev-parse", "HEAD"]);
    assert_eq!(
        vault.by_agent(&["serve", "--export", "../site"]).json()["data"]["notes"],
        2
    );
    let site = contents(&vault.path("../site"));
    for present in ["The shed is green.", "Frost.", "Buy the liner first."] {
        assert!(site.contains(present), "{present}");
    }
    let machine = vault.path("").parent().unwrap().display().to_string();
    for absent in [&*key(), "folly", "Private", "<script>alert", &machine] {
        assert!(!site.contains(absent), "{absent}");
    }
    assert_eq!(vault.git(&["rev-parse", "HEAD"]), head);
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_public_export_replaces_a_full_one_and_holds_only_what_is_allowed() {
    let (vault, canonical) = (vault(), ["working", "canonical"]);
    let id = remember(
        &vault,
        "The garden opens <b>daily</b> at nine. <!-- Aside --> %%Aside%%",
        "public",
        &canonical,
    );
    remember(
        &vault,
        "Tickets might cost more.",
        "public",
        &canonical[..1],
    );
    remember(&vault, "Moles undermine the lawn.", "publicity", &canonical);
    let skating = [
        "remember",
        "Skating is allowed.",
        "--tag",
        "public",
        "--valid-until",
        "2026-03-01",
    ];
    let skating = vault.by_agent(&skating).data()["id"].take();
    for status in canonical {
        vault
            .by_agent(&["promote", skating.as_str().unwrap(), status])
            .data();
    }
    let retired = remember(&vault, "Dogs are welcome.", "public", &canonical);
    vault
        .by_agent(&["retire", &retired, "--reason", "No more."])
        .data();
    vault.run(&["approve", "--all", "--yes", "--json"]).data();
    assert_eq!(vault.run(&["serve", "--export", "../site"]).code, 0);
    assert_eq!(
        vault
            .run(&["serve", "--export", "../site", "--public"])
            .code,
        0
    );
    let site = contents(&vault.path("../site"));
    assert!(
        site.contains(
            "opens &lt;b&gt;daily&lt;/b&gt; at nine.</p><time class=\"meta\">2026-12-01<"
        )
    );
    for absent in [
        "Aside",
        "Skating",
        "Tickets",
        "Moles",
        "Dogs",
        "shed is",
        "liner",
        "Quillon",
        "Overheard",
        "scribe",
        "Owner",
        &id,
    ] {
        assert!(!site.contains(absent), "{absent}");
    }
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let vault = vault();
    vault.write("../site/data/mine.txt", "Mine.");
    assert_eq!(
        vault
            .run(&["serve", "--export", "../site", "--json"])
            .error(),
        "TARGET_EXISTS"
    );
    assert_eq!(vault.read("../site/data/mine.txt"), "Mine.");
}

#[test]
fn an_export_in_the_vault_stays_out_of_git_and_of_the_excluded_zone_and_keeps_others_files() {
    let vault = vault();
    for folder in ["Private/site", ".git/site", ".ledger/site"] {
        assert_eq!(
            vault.by_agent(&["serve", "--export", folder]).error(),
            "FORBIDDEN_ZONE",
            "{folder}"
        );
    }
    assert_eq!(vault.run(&["serve", "--export", "site"]).code, 0);
    assert!(
        !vault
            .git(&["status", "--porcelain", "-uall"])
            .contains("site/data")
    );
    vault.write("site/data/mine.js", "// Mine.");
    assert_eq!(
        vault.run(&["serve", "--export", "site", "--public"]).code,
        0
    );
    assert_eq!(
        contents(&vault.path("site/data")),
        "Some(\"mine.js\")\n// Mine."
    );
}
