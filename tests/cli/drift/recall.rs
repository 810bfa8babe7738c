//! `recall --file`, and what `recall` and `brief` say of dead paths.

use super::{project_with, summed_up};
use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n\
    - 2026-03-01: Everything in `src/store/` is synchronous.\n\
    - 2026-03-02: Routing is in `src/router.rs`.\n\
    - 2026-03-03: Never lock in disk.rs.\n\
    - 2026-03-04: `src/store/cache.rs` evicts at noon.\n";

fn contents(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let found = project
        .run(&[&["recall", "--json", "--file"], arguments].concat())
        .data();
    let hits = found["memories"].as_array().unwrap().iter();
    hits.map(|hit| hit["content"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_file_has_its_citations_first_then_its_names_then_its_folders() {
    let project = project_with(&[
        ("MEMORY.md", MEMORY),
        ("CLAUDE.md", "Format all of `src/`.\n"),
    ]);
    project.run(&["init", "--yes", "--json"]).data();
    project
        .by_agent(&[
            "remember",
            "Saving is atomic.",
            "--file",
            "src/store/disk.rs:1",
        ])
        .applied();
    project
        .by_agent(&["remember", "Scripts need Python 3.", "--file", "tools/*.py"])
        .applied();
    let all = [
        "Saving is atomic.",
        "Never lock in disk.rs.",
        "Everything in `src/store/` is synchronous.",
        "Format all of `src/`.",
    ];
    assert_eq!(contents(&project, &["src/store/disk.rs"]), all);
    assert_eq!(
        contents(&project, &["src/store/disk.rs:7", "lock"]),
        all[1..2]
    );
    assert_eq!(
        contents(&project, &["tools/new.py"]),
        ["Scripts need Python 3."]
    );
    assert_eq!(contents(&project, &["src/store"]).len(), 5);
    let few = contents(&project, &["src/store/disk.rs", "--budget", "200"]);
    assert!(few.len() < all.len() && few[0] == all[0], "{few:?}");
    project.commit_move("src/store/disk.rs", "src/store/files.rs");
    assert_eq!(contents(&project, &["src/store/files.rs"]), all);
    assert_eq!(contents(&project, &["src/store/disk.rs"]), all);
}

#[test]
fn one_hop_of_successors_comes_too() {
    let project = project_with(&[("MEMORY.md", "# Memory\n")]);
    project.run(&["init", "--yes", "--json"]).data();
    let mut last = project
        .by_agent(&["remember", "Seeding takes a minute.", "--file", "tools"])
        .data();
    for fact in ["It is instant now.", "Fixtures come from the cloud."] {
        last = project
            .by_agent(&[
                "remember",
                fact,
                "--supersedes",
                last["id"].as_str().unwrap(),
            ])
            .data();
    }
    assert_eq!(
        contents(&project, &["tools/seed.py"]),
        ["It is instant now.", "Seeding takes a minute."]
    );
}

#[test]
fn a_hit_that_names_a_dead_path_is_stale_and_brief_lists_it() {
    let project = project_with(&[("MEMORY.md", MEMORY)]);
    project.git(&["rm", "-q", "src/store/cache.rs"]);
    project.commit_move("src/router.rs", "web/router.rs");
    let hit = |arguments: &[&str]| {
        project
            .run(&[&["recall", "--json"], arguments].concat())
            .data()["memories"][0]
            .take()
    };
    let routing = hit(&["routing"]);
    assert_eq!(routing["standing"], "stale");
    assert!(
        routing["doubts"][0]
            .as_str()
            .unwrap()
            .contains("moved to `web/router.rs`")
    );
    assert_eq!(hit(&["synchronous"])["standing"], "current");
    assert_eq!(hit(&["routing", "--as-of", "HEAD~"])["standing"], "current");
    let worst_first = ["6 src/store/cache.rs", "4 src/router.rs > web/router.rs"];
    assert_eq!(
        summed_up(&project.run(&["brief", "--json"]).data()["drift"]),
        worst_first
    );
    assert!(
        project
            .run(&["brief"])
            .stdout
            .contains("No longer true:\n  dead-path at MEMORY.md:6: ")
    );
}
