//! `recall --like` and `recall --themes`.

use serde_json::json;

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory

- 2026-03-01: The heron took two goldfish.
- 2026-03-02: A net keeps herons away.
- 2026-03-03: Twine is cheap at the market. #shopping
- 2026-03-04: Seeds come by post. #shopping

## Shed

- 2026-03-05: The roof is felt.
- 2026-03-06: The door sticks.

## Plot

- 2026-03-07: Rent is due in April.
";

#[test]
fn like_looks_for_a_notes_rare_words_and_leaves_the_note_out() {
    let vault = Sandbox::with(&[
        ("MEMORY.md", MEMORY),
        ("Birds.md", "A heron is after the goldfish again.\n"),
        ("Empty.md", ""),
        ("Private/Birds.md", "A heron.\n"),
        (".ledger/permissions.yaml", "zones: {excluded: [Private]}\n"),
    ]);
    let like = |path| vault.run(&["recall", "--like", path, "--notes", "--json"]);
    let found = like("Birds.md").data();
    assert_eq!(found["terms"], json!(["goldfish", "heron"]));
    let hits = found["memories"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(hits.map(|it| &it["line"])), [3, 4]);
    assert_eq!(like("Empty.md").data()["memories"], json!([]));
    assert_eq!(like("Private/Birds.md").error(), "NOT_FOUND");
    assert_eq!(vault.run(&["recall", "net", "--like", "Birds.md"]).code, 3);
}

#[test]
fn themes_group_by_entity_then_tag_then_word() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY)]);
    assert_eq!(
        vault.run(&["recall", "--themes", "--json"]).data()["themes"],
        json!([
            {"kind": "entity", "label": "Shed", "members": [1, 2]},
            {"kind": "tag", "label": "shopping", "members": [3, 4]},
            {"kind": "term", "label": "herons", "members": [5, 6]},
        ])
    );
    let text = vault.run(&["recall", "--themes"]).stdout;
    assert!(text.starts_with("Shed (entity, 2 hits)\n"), "{text}");
    assert!(text.contains("in no theme\nMEMORY.md:15"), "{text}");
}
