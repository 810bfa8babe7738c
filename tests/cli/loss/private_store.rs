//! Snapshots for years: packing, secrets, purging, and what is too large to copy.

use super::{Setup, dated, entries, fact};
use crate::ledger::key;
use crate::sandbox::{Ran, Sandbox};

const PRIVATE: &str = "../home/.local/share/memvet";

fn holds(vault: &Sandbox, text: &str) -> bool {
    let objects = format!(
        "for it in {PRIVATE}/*/*.git; do git -C $it cat-file --batch-all-objects --batch; done"
    );
    vault
        .shell(&format!(
            "({objects}) | grep -aqF '{text}' || grep -rqF '{text}' {PRIVATE}"
        ))
        .code
        == 0
}

fn purge_check(vault: &Sandbox) -> String {
    let checks = vault.by_person(&["doctor"]).data()["checks"].take();
    let check = checks
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "purge");
    check.unwrap()["status"].as_str().unwrap().to_owned()
}

#[test]
fn snapshots_pack_themselves() {
    let vault = Sandbox::with(&[("MEMORY.md", &dated(0..1))]);
    for number in 1..=80 {
        vault.extend("MEMORY.md", &entries(number..number + 1));
        vault.snapshot();
    }
    let files = vault
        .shell(&format!("find {PRIVATE} -type f"))
        .stdout
        .lines()
        .count();
    assert!(files < 130, "{files}");
    vault.write("MEMORY.md", "");
    vault.assert_restores(0..81);
}

#[test]
fn a_new_secret_blocks_once_and_a_person_purges_it() {
    for setup in [Setup::Folder, Setup::Initialised] {
        let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
        let (host, line) = (
            vault.host("claude"),
            format!("- 2026-05-01: The token is {}.\n", key()),
        );
        host.start();
        assert_eq!(purge_check(&vault), "ok");
        vault.extend("MEMORY.md", &line);
        // Before `init`, this puts the key in the private history too.
        vault.by_agent(&["add", &fact(4)]);
        let reason = host.stop(false).unwrap();
        assert!(
            reason.contains("snapshot --purge") && !reason.contains(&key()),
            "{reason}"
        );
        assert_eq!((host.stop(true), host.stop(false)), (None, None));
        assert!(holds(&vault, &key()));
        assert_eq!(purge_check(&vault), "warn");
        assert!(host.shell("memvet snapshot --purge --yes").is_some());
        assert_eq!(
            vault.by_agent(&["snapshot", "--purge", "--yes"]).error(),
            "HUMAN_REQUIRED"
        );
        let purged = vault.by_person(&["snapshot", "--purge"]).data();
        assert!(
            purged["notices"][0]
                .as_str()
                .unwrap()
                .starts_with("MEMORY.md still holds")
        );
        assert!(!holds(&vault, &key()));
        vault.edit("MEMORY.md", &line, "");
        assert_eq!(host.stop(false), None);
        assert_eq!(purge_check(&vault), "ok");
        let added = vault.adds(5);
        vault.write("MEMORY.md", "");
        vault.assert_restores([0, 1, 2, 3, 5]);
        vault.by_agent(&["undo", &added]).applied();
    }
}

#[test]
fn a_purge_drops_old_snapshots_but_never_the_last_that_passed() {
    let vault = Sandbox::with(&[]);
    for (day, memory) in [
        (1, dated(0..2)),
        (2, dated(0..3)),
        (3, dated(7..8)),
        (4, dated(8..9)),
        (9, dated(8..10)),
    ] {
        vault.write("MEMORY.md", memory);
        Ran::of(
            vault
                .command(&["snapshot"])
                .env("MEMVET_NOW", format!("2026-11-0{day}")),
        );
    }
    assert_eq!(
        vault
            .by_person(&["snapshot", "--purge", "--before", "soon"])
            .error(),
        "INVALID_ARGS"
    );
    let purged = vault
        .by_person(&["snapshot", "--purge", "--before", "2026-11-05"])
        .data();
    assert_eq!(
        (&purged["dropped"], &purged["kept"]),
        (&3.into(), &2.into())
    );
    assert!(!holds(&vault, &fact(7)));
    vault.assert_restores([0, 1, 2, 8, 9]);
}

#[test]
fn a_file_too_large_to_copy_is_named_and_not_counted() {
    let vault = Sandbox::with(&[("MEMORY.md", &dated(0..4))]);
    vault.write("01_Daily/2026-03-06.md", "a".repeat(17 << 20));
    let taken = vault.by_person(&["snapshot"]).data();
    assert_eq!(
        (&taken["files"], &taken["skipped"][0]["path"]),
        (&1.into(), &"01_Daily/2026-03-06.md".into())
    );
    assert!(
        vault
            .host("claude")
            .start()
            .unwrap()
            .contains("could not copy 01_Daily/2026-03-06.md")
    );
    vault.write("MEMORY.md", "");
    vault.assert_restores(0..4);
}
