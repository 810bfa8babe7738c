//! `snapshot --verify` lists every difference from a snapshot, loss or not.

use std::fs;

use serde_json::json;

use crate::ledger::MEMORY;
use crate::sandbox::Sandbox;

#[test]
fn it_lists_what_differs_and_stores_nothing() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), ("01_Daily/2026-03-01.md", "Rain.\n")]);
    let verify = |id: &[&str]| vault.run(&[&["snapshot", "--json", "--verify"], id].concat());
    assert_eq!(verify(&[]).error(), "NOT_FOUND");
    assert!(!vault.path("../home/.local").exists());
    let first = vault.run(&["snapshot", "--json"]).data()["id"].take();
    assert_eq!(verify(&[]).code, 0);
    vault.write("MEMORY.md", format!("{MEMORY}- 2026-03-07: Buy twine.\n"));
    vault.write("01_Daily/2026-03-02.md", "Sun.\n");
    vault.write("Other.md", "No memory.\n");
    fs::remove_file(vault.path("01_Daily/2026-03-01.md")).unwrap();
    let differs = |id: &[&str]| {
        let (ran, lists) = (verify(id), ["added", "removed", "changed"]);
        (ran.code, json!(lists.map(|it| ran.data()[it].take())))
    };
    let all = json!([
        ["01_Daily/2026-03-02.md"],
        ["01_Daily/2026-03-01.md"],
        ["MEMORY.md"]
    ]);
    assert_eq!(differs(&[]), (1, all.clone()));
    assert_eq!(
        vault.run(&["snapshot", "--json"]).data()["status"],
        "applied"
    );
    assert_eq!(verify(&[]).code, 0);
    let first = [first.as_str().unwrap()];
    assert_eq!(differs(&first), (1, all));
    vault.write(
        ".ledger/permissions.yaml",
        "zones: {excluded: [01_Daily]}\n",
    );
    assert_eq!(
        differs(&first).1,
        json!([[".ledger/permissions.yaml"], [], ["MEMORY.md"]])
    );
    assert_eq!(verify(&["HEAD:MEMORY.md"]).error(), "NOT_FOUND");
}
