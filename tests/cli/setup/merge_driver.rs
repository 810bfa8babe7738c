//! The merge driver is registered only where the repository has no way of its own to merge.

use crate::sandbox::Sandbox;

const FILES: &[(&str, &str)] = &[
    ("MEMORY.md", "- 2026-03-01: The shed is green.\n"),
    ("01_Daily/2026-03-01.md", "- Painted.\n"),
    ("01_Daily/old/2025-01-01.md", "- Moved in.\n"),
];

fn driver(vault: &Sandbox, file: &str) -> String {
    let said = vault.git(&["check-attr", "merge", "--", file]);
    said.trim().rsplit(' ').next().unwrap().to_owned()
}

/// The step's state and detail.
fn register(vault: &Sandbox, command: &[&str]) -> String {
    let reply = vault.run(&[command, &["--yes", "--json"]].concat()).data();
    let mut steps = reply["steps"].as_array().unwrap().iter();
    let step = steps.find(|it| it["step"] == "merge-driver").unwrap();
    format!("{} {}", step["state"], step["detail"])
}

#[test]
fn an_attribute_from_anywhere_stays_in_force() {
    for place in [
        ".gitattributes",
        ".git/info/attributes",
        "../home/.config/git/attributes",
    ] {
        for (attribute, kept) in [
            ("merge=union", "union"),
            ("binary", "unset"),
            ("filter=crypt", "unspecified"),
        ] {
            let vault = Sandbox::committed(FILES);
            vault.write(place, format!("*.md {attribute}\n"));
            let step = register(&vault, &["init"]);
            assert!(step.starts_with("\"skipped\""), "{step}");
            for file in ["MEMORY.md", "01_Daily/2027-01-01.md", "Agent/Memory/a.md"] {
                assert_eq!(driver(&vault, file), kept, "{place} {file}");
            }
        }
    }
}

#[test]
fn a_second_run_gives_back_what_the_first_displaced() {
    let vault = Sandbox::initialised(FILES);
    vault.write("01_Daily/old/.gitattributes", "* -merge\n");
    assert_eq!(driver(&vault, FILES[2].0), "memvet");
    let step = register(&vault, &["setup", "--git-hook"]);
    assert!(step.starts_with("\"updated\""), "{step}");
    assert!(step.contains(FILES[2].0), "{step}");
    let drivers = Vec::from_iter(FILES.iter().map(|(file, _)| driver(&vault, file)));
    assert_eq!(drivers, ["memvet", "memvet", "unset"]);
    assert!(register(&vault, &["setup", "--git-hook"]).starts_with("\"already\""));

    vault.write(".gitattributes", "*.md merge=crypt\n");
    register(&vault, &["init"]);
    assert_eq!(driver(&vault, "MEMORY.md"), "crypt");
    assert!(!vault.read(".git/config").contains("memvet"));
}
