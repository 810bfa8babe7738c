//! `add`, `append` and `undo`, before any `init`.

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n- 2026-03-06: The shed is green.\n";

#[test]
fn undoing_an_add_keeps_the_entry_after_it() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    let first = vault
        .run(&["add", "- The pond pump is solar.", "--json"])
        .data();
    vault
        .run(&["add", "Tomatoes go in after the frost.", "--json"])
        .data();
    let undo = vault.run(&["undo", first["txnId"].as_str().unwrap(), "--json"]);
    assert_eq!(undo.data()["status"], "applied");
    assert_eq!(
        vault.read("MEMORY.md"),
        format!("{MEMORY}- 2026-12-01: Tomatoes go in after the frost.\n")
    );
}
