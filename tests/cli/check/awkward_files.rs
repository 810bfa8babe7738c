//! Files that could hang, exhaust or crash a checker. Whatever one of them holds, the rest of the
//! vault is still checked.

use std::fs;

use crate::sandbox::Sandbox;

const MEMORY: &str = "- 2026-03-01 The kiln fires on Mondays.\n";
const WITNESS: &str = "dead-link Witness.md:1";

fn vault() -> Sandbox {
    Sandbox::with(&[("MEMORY.md", MEMORY), ("Witness.md", "[[Gone]]")])
}

/// What is found besides the witness, which must be.
#[track_caller]
fn others(vault: &Sandbox) -> Vec<String> {
    let mut findings = vault.findings();
    let witness = findings.iter().position(|finding| finding == WITNESS);
    findings.remove(witness.expect("the rest of the vault was not checked"));
    findings
}

fn floods() -> Vec<String> {
    const TIMES: usize = 20_000;
    let units = [
        "[", "[[", "](", "![", "a%%", "a$$", "a <!--", "` ``", ">", "- ", "1. ", "*a _", "[^a]",
        "# a\n", "\\", "|",
    ];
    let nested = [
        ("![", "](https://example.com)"),
        ("*a **a ", " a** a*"),
        ("- ", "\n"),
        (">", "\na"),
        (">", " "),
    ];
    let nested = nested.map(|(open, close)| open.repeat(TIMES) + "a" + &close.repeat(TIMES));
    units
        .map(|unit| unit.repeat(TIMES))
        .into_iter()
        .chain(nested)
        .collect()
}

#[test]
fn a_link_is_still_found_after_a_flood_of_markup() {
    let vault = vault();
    let mut expected = Vec::new();
    for (flood, number) in floods().iter().zip(10..) {
        vault.write(&format!("{number}.md"), format!("{flood}\n\n[[Gone]]"));
        let line = flood.matches('\n').count() + 3;
        expected.push(format!("dead-link {number}.md:{line}"));
    }
    assert_eq!(others(&vault), expected);
}

#[test]
fn a_flood_of_markup_in_the_main_file_hides_no_entry() {
    let vault = vault();
    let floods = floods().join("\n\ntext\n\n");
    vault.write(
        "MEMORY.md",
        format!("- 2026-02-30 No such day.\n\ntext\n\n{floods}"),
    );
    assert!(others(&vault).contains(&"bad-date MEMORY.md:1".to_owned()));
}

#[test]
fn many_headings_anchors_and_folders_in_links_are_each_judged() {
    let vault = vault();
    vault.write(".gitignore", "*.log\n");
    vault.write("A.md", "[[#a#a]]\n".repeat(2000) + &"# a\n".repeat(20_000));
    vault.write("B.md", format!("[t]({}b)", "a/".repeat(100_000)));
    vault.write("C.md", "![".repeat(2000) + &"](gone.png)".repeat(2000));
    assert_eq!(others(&vault).len(), 4001);
}

#[test]
fn the_list_of_one_notes_dead_links_ends_and_says_so() {
    let vault = Sandbox::with(&[("MEMORY.md", MEMORY), ("A.md", &"[[b]]".repeat(110_000))]);
    let text = vault.run(&["check", "--all"]).stdout;
    assert_eq!(text.matches("no file matches").count(), 100_000);
    assert_eq!(text.matches("from here on they are not listed").count(), 1);
}

#[test]
fn frontmatter_past_a_limit_is_reported_and_the_body_checked() {
    let layer = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = "a0: &a0 [x]\n".to_owned() + &(1..12).map(layer).collect::<String>();
    let too_much = [
        bomb,
        format!("a: {}", "[".repeat(100_000)),
        format!("a: {}", "[\"]\",".repeat(40_000)),
        "- ".repeat(1000),
        format!("a: {}", "b".repeat(300_000)),
    ];
    for yaml in too_much {
        let vault = vault();
        vault.write("A.md", format!("---\n{yaml}\n---\n[[Gone]]"));
        let found = others(&vault);
        assert!(
            found.len() == 2 && found[0].starts_with("dead-link A.md"),
            "{found:?}"
        );
        assert_eq!(found[1], "unreadable A.md:1");
    }
}

#[test]
fn a_huge_key_over_many_values_is_read() {
    let vault = vault();
    let (key, values) = ("k".repeat(100_000), "a,".repeat(40_000));
    vault.write(
        "A.md",
        format!("---\n? {key}\n: [{values} \"[[Gone]]\"]\n---\n"),
    );
    assert_eq!(others(&vault), ["dead-link A.md:3"]);
}

#[test]
fn a_note_of_100_mb_is_reported_unread() {
    for name in ["Huge.md", "MEMORY.md"] {
        let vault = vault();
        let file = fs::File::create(vault.path(name)).unwrap();
        file.set_len(100_000_000).unwrap();
        assert_eq!(others(&vault), [format!("unreadable {name}:1")]);
    }
}

#[test]
fn a_binary_file_named_as_a_note_is_reported() {
    for name in ["Photo.md", "MEMORY.md"] {
        let vault = vault();
        vault.write(name, (0..=255).cycle().take(9000).collect::<Vec<u8>>());
        assert_eq!(others(&vault), [format!("encoding {name}:1")]);
    }
}

#[test]
fn a_folder_named_as_the_main_file_is_no_memory() {
    let vault = Sandbox::with(&[("MEMORY.md/A.md", "text"), ("Witness.md", "[[Gone]]")]);
    let found = others(&vault);
    assert!(
        found.len() == 1 && found[0].ends_with(" MEMORY.md:1"),
        "{found:?}"
    );
}

#[test]
fn merge_markers_count_outside_code() {
    let conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    let vault = vault();
    vault.write("A.md", format!("text\n{conflict}"));
    vault.write(
        "B.md",
        format!("```\n{conflict}```\n>>>>>>> a deep quote\n"),
    );
    assert_eq!(others(&vault), ["merge-marker A.md:2"]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::{fs, others, vault};

    #[test]
    fn a_named_pipe_is_reported_and_never_opened() {
        for name in ["Pipe.md", "MEMORY.md"] {
            let vault = vault();
            vault.write(name, "");
            fs::remove_file(vault.path(name)).unwrap();
            let made = vault.program("mkfifo").args([name, ".gitignore"]).status();
            assert!(made.unwrap().success());
            vault.write("A.md", format!("[[{name}#Heading]]"));
            assert_eq!(others(&vault), [format!("unreadable {name}:1")]);
        }
    }

    #[test]
    fn symlink_loops_end() {
        let vault = vault();
        vault.write("../home/shared/Far.md", "[[Gone]]");
        let links = [
            (".", "here"),
            ("..", "up"),
            ("Loop.md", "Loop.md"),
            ("Witness.md", "Twin.md"),
            ("../home/shared", "shared"),
            (".", "../home/shared/again"),
            ("../../vault", "../home/shared/back"),
        ];
        for (destination, name) in links {
            symlink(destination, vault.path(name)).unwrap();
        }
        assert_eq!(
            others(&vault),
            ["dead-link shared/Far.md:1", "unreadable Loop.md:1"]
        );
    }

    #[test]
    fn a_symlink_is_no_way_into_the_excluded_zone() {
        let vault = vault();
        vault.write(
            ".ledger/permissions.yaml",
            "zones:\n  excluded: [\"Private/**\"]\n",
        );
        vault.write("Private/A.md", "[[Gone]]");
        vault.write("../home/locked/B.md", "[[Gone]]");
        let links = [
            ("../../home/locked", "Private/More"),
            ("Private/A.md", "A.md"),
            ("Private/More/B.md", "B.md"),
            ("Private", "Open"),
            ("Private/More", "Ajar"),
        ];
        for (destination, name) in links {
            symlink(destination, vault.path(name)).unwrap();
        }
        assert_eq!(others(&vault), [""; 0]);
    }

    /// Other systems refuse such a name.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_utf8_is_reported() {
        use std::os::unix::ffi::OsStrExt;
        let vault = vault();
        let named = |bytes| vault.path("").join(std::ffi::OsStr::from_bytes(bytes));
        fs::write(named(b"caf\xe9.md"), "text").unwrap();
        fs::create_dir(named(b"d\xe9p\xf4t")).unwrap();
        let expected = [
            "unreadable caf\u{fffd}.md:1",
            "unreadable d\u{fffd}p\u{fffd}t:1",
        ];
        assert_eq!(others(&vault), expected);
    }
}
