//! `remember --file`: a memory is stale when the code that it cites has changed.

use serde_json::{Value, json};

use super::{ROUTER, project_with};
use crate::mcp::Server;
use crate::sandbox::{Ran, Sandbox};

const FILE: &str = "src/router.rs";
/// The function `route`.
const ROUTE: &str = "src/router.rs:3-8";
const FACT: &str = "An empty address leads home.";

fn initialised() -> Sandbox {
    let project = project_with(&[("MEMORY.md", "# Memory\n")]);
    project.run(&["init", "--yes", "--json"]).data();
    project
}

/// A project with one memory, and its id.
fn citing(files: &[&str]) -> (Sandbox, String) {
    let project = initialised();
    let flags = files.iter().flat_map(|file| ["--file", file]);
    let arguments = Vec::from_iter(["remember", FACT].into_iter().chain(flags));
    let id = project.by_agent(&arguments).data()["id"]
        .as_str()
        .unwrap()
        .to_owned();
    (project, id)
}

fn hit(project: &Sandbox) -> Value {
    project.run(&["recall", "--json"]).data()["memories"][0].take()
}

/// Why the memory is stale, if it is. `check`, `recall`, `brief` and `sweep` must agree.
fn doubt(project: &Sandbox) -> Option<String> {
    let hit = hit(project);
    let doubt = hit["doubts"][0].clone();
    let checked = project
        .run(&["check", "--json", "--rule", "stale-source"])
        .data();
    assert_eq!(checked["findings"][0]["message"], doubt);
    assert_eq!(
        project.run(&["brief", "--json"]).data()["drift"][0]["message"],
        doubt
    );
    assert_eq!(
        project.run(&["sweep", "--json"]).data()["review"][0]["reason"],
        doubt
    );
    assert_eq!(
        hit["standing"],
        if doubt.is_null() { "current" } else { "stale" }
    );
    doubt.as_str().map(str::to_owned)
}

#[test]
fn only_an_edit_of_the_cited_function_makes_its_memory_stale() {
    let (project, id) = citing(&[ROUTE]);
    assert_eq!(
        (doubt(&project), &hit(&project)["files"]),
        (None, &json!([ROUTE]))
    );
    let elsewhere = format!("// Routes.\n\n{}", ROUTER.replace("\"home\"", "\"start\""));
    project.write(FILE, elsewhere.replace('\n', "\r\n"));
    assert_eq!(doubt(&project), None);
    project.write(FILE, &elsewhere);
    project.commit("Edit elsewhere");
    project.commit_move(FILE, "web/routes.rs");
    assert_eq!(doubt(&project), None);
    let edited = elsewhere.replace("    find(url)\n", "    log(url);\n    find(url)\n");
    project.write("web/routes.rs", &edited);
    assert_eq!(
        doubt(&project).unwrap(),
        "its source `src/router.rs:3-8` has changed"
    );
    project.by_agent(&["reconfirm", &id]).applied();
    assert_eq!(doubt(&project), None);
    assert_eq!(hit(&project)["files"], json!(["web/routes.rs:5-11"]));
    project.write("web/routes.rs", edited.replace("find(url)", "look_up(url)"));
    assert!(doubt(&project).is_some());
}

#[test]
fn a_whole_file_is_stale_after_any_edit_and_reconfirm_drops_one_that_is_gone() {
    let (project, id) = citing(&[FILE, "tools/seed.py:1"]);
    project.write(FILE, format!("{ROUTER}// More.\n"));
    assert_eq!(
        doubt(&project).unwrap(),
        "its source `src/router.rs` has changed"
    );
    project.write(FILE, ROUTER);
    project.commit_removal("tools");
    assert_eq!(
        doubt(&project).unwrap(),
        "its source `tools/seed.py:1-1` is gone"
    );
    project.by_agent(&["reconfirm", &id]).applied();
    assert_eq!(
        (doubt(&project), &hit(&project)["files"]),
        (None, &json!([FILE]))
    );
    project
        .by_agent(&["reconfirm", &id, "--file", "src/store"])
        .applied();
    assert_eq!(hit(&project)["files"], json!(["src/store/"]));
}

#[test]
fn a_folder_or_a_glob_is_stale_only_when_nothing_is_left_of_it() {
    let (project, _) = citing(&["src/store", "src/store/d*.rs", "tools/*.py"]);
    project.write("tools/seed.py", "print('other')\n");
    project.commit_move("src/store", "lib/store");
    assert_eq!(doubt(&project), None);
    project.commit_removal("tools");
    assert_eq!(doubt(&project).unwrap(), "its source `tools/*.py` is gone");
}

#[test]
fn a_path_counts_from_where_it_is_typed() {
    let project = initialised();
    let mut remember =
        project.agent_command(&["remember", FACT, "--file", "disk.rs", "--file", FILE]);
    Ran::of(remember.current_dir(project.path("src/store"))).applied();
    assert_eq!(hit(&project)["files"], json!(["src/store/disk.rs", FILE]));
}

#[test]
fn what_cannot_be_cited_is_refused_and_nothing_is_written() {
    let project = initialised();
    project.write("Private/plan.rs", "fn plan() {}\n");
    project.write(".gitignore", ".env\n");
    project.write(".env", "PORT=80\n");
    for (file, code) in [
        ("src/lost.rs", "NOT_FOUND"),
        ("docs/*.md", "NOT_FOUND"),
        ("src/store:1-2", "NOT_FOUND"),
        ("Private/plan.rs", "NOT_FOUND"),
        ("src/router.rs:3-80", "INVALID_ARGS"),
        (".env:1", "INVALID_ARGS"),
        ("src/router.rs:8-3", "INVALID_ARGS"),
        ("../home/.gitconfig", "FORBIDDEN_ZONE"),
    ] {
        project.refuses_agent(&["remember", FACT, "--file", file], code);
    }
}

#[test]
fn a_known_fact_says_that_it_keeps_its_own_citations() {
    let (project, id) = citing(&[ROUTE]);
    let again =
        |file| project.by_agent(&["remember", FACT, "--file", file]).data()["warnings"].to_string();
    assert!(!again(ROUTE).contains("citations"));
    assert!(again("tools").contains(&format!("memvet reconfirm {id} --file")));
}

#[test]
fn all_of_it_works_over_mcp() {
    let project = initialised();
    let mut server = Server::start(&project, &[]);
    let kept = server.call(
        "memory_remember",
        json!({"content": FACT, "reason": "Seen.", "files": [ROUTE]}),
    );
    server.call(
        "memory_remember",
        json!({"content": "Ponds freeze.", "reason": "Seen."}),
    );
    project.write(FILE, ROUTER.replace("is_empty", "is_blank"));
    let standings = |server: &mut Server| {
        let found = server.call("memory_recall", json!({"file": FILE}));
        Vec::from_iter(
            found["memories"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["standing"].clone()),
        )
    };
    assert_eq!(standings(&mut server), ["stale"]);
    assert_eq!(
        server.call("memory_reconfirm", json!({"id": kept["id"]}))["status"],
        "applied"
    );
    assert_eq!(standings(&mut server), ["current"]);
}

#[test]
fn reconfirm_says_when_it_can_only_go_by_position_or_drops_a_citation() {
    let (project, id) = citing(&[ROUTE, "tools/seed.py"]);
    project.write(FILE, ROUTER.replace("fn route(", "fn dispatch("));
    project.commit_removal("tools");
    let warnings = project.by_agent(&["reconfirm", &id]).data()["warnings"].take();
    let guess = "the first line of `src/router.rs:3-8` is gone, so it cites `src/router.rs:3-8` only by position";
    assert_eq!(warnings[0]["message"], guess);
    assert_eq!(
        warnings[1]["message"],
        "`tools/seed.py` is gone, and no longer cited"
    );
}

#[test]
fn the_guard_warns_when_a_cited_file_is_deleted_but_not_when_it_moves() {
    let (project, _) = citing(&[ROUTE, "tools/seed.py"]);
    project.git(&["mv", FILE, "src/routes.rs"]);
    project.git(&["rm", "-q", "tools/seed.py"]);
    let guarded = project.run(&["guard"]);
    assert!(
        guarded.stdout.starts_with("warning[stale-source]"),
        "{guarded:?}"
    );
    assert!(
        guarded.stdout.contains("`tools/seed.py` is gone") && !guarded.stdout.contains("router")
    );
    assert_eq!(guarded.code, 0);
}

#[test]
fn a_name_with_marks_in_it_is_no_glob_and_no_digest() {
    let project = initialised();
    for file in ["app/[id]/page.rs", "app/a @b.rs"] {
        project.write(file, "fn page() {}\n");
        project
            .by_agent(&[
                "remember",
                &format!("{} is slow.", file.len()),
                "--file",
                file,
            ])
            .applied();
    }
    let found = |file| project.run(&["recall", "--json", "--file", file]).data()["memories"].take();
    assert_eq!(found("app/a @b.rs")[0]["standing"], "current");
    assert_eq!(found("app/[id]/page.rs")[0]["standing"], "current");
    assert_eq!(found("app/i/page.rs"), json!([]));
}

/// Stored memories depend on it.
#[test]
fn a_citation_is_stored_in_the_documented_form() {
    let (project, id) = citing(&[ROUTE]);
    let stored = "  files:\n    - 'src/router.rs:3-8 @50c90d991d62ff09-41b03f-d10b36-1'\n";
    let note = project.read(&format!("Agent/Memory/{id}.md"));
    assert!(note.contains(stored), "{note}");
}
