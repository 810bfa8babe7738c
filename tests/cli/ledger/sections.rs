//! Records made from a template, and sections replaced by their heading.

use super::MEMORY;
use crate::sandbox::{Ran, Sandbox};

const TEMPLATE: &str = "# {{title}}\n\nOn {{date}}.\n\n## Question\n\nAsk here.\n\n## Choice\n";
const RECORD: &str = "\u{feff}# Pump\r\n\r\n## Question\r\n\r\nWhich?\r\n\r\n### Detail\r\nOld.\r\n\r\n## Choice\r\nThe small one.\r\n";

fn vault() -> Sandbox {
    Sandbox::initialised(&[
        ("MEMORY.md", MEMORY),
        ("02_Templates/Decision.md", TEMPLATE),
        ("Private/Templates/Diary.md", "## Day\n"),
        ("Pump.md", RECORD),
        ("Twice.md", "## A\n\n## A\n"),
    ])
}

fn propose(vault: &Sandbox, arguments: &[&str]) -> Ran {
    vault.by_agent(&[&["propose"], arguments, &["--reason", "We chose."]].concat())
}

#[test]
fn a_record_is_its_template_with_the_sections_filled() {
    let vault = vault();
    let create = ["create", "Liner.md", "--template", "decision"];
    let sections = [
        "--section",
        "choice=a=b {{date}}",
        "--section",
        "Question=- Which?\n",
    ];
    let id = propose(&vault, &[create, sections].concat()).queued();
    vault.by_person(&["approve", &id]).data();
    assert_eq!(
        vault.read("Liner.md"),
        "# Liner\n\nOn 2026-12-01.\n\n## Question\n\n- Which?\n\n## Choice\n\na=b {{date}}\n"
    );
    let input = r#"{"path": "Net.md", "template": "Decision", "section": ["Choice=Nylon."], "reason": "r"}"#;
    vault.run(&["call", "propose create", input]).queued();
}

#[test]
fn replacing_a_section_keeps_every_other_byte() {
    let vault = vault();
    let id = propose(
        &vault,
        &[
            "replace",
            "Pump.md",
            "--section",
            "question",
            "--new",
            "When?\n\n### Soon",
        ],
    )
    .queued();
    vault.by_person(&["approve", &id]).data();
    let expected = RECORD
        .replace("Which?", "When?")
        .replace("Detail\r\nOld.", "Soon");
    assert_eq!(vault.read("Pump.md"), expected);
}

#[test]
fn what_does_not_fit_is_refused_with_the_next_step() {
    let (vault, long) = (vault(), format!("Choice={}", "x".repeat(20_001)));
    for (template, section, said) in [
        ("Decison", "Choice=x", "did you mean `Decision`?"),
        ("Diary", "Day=x", "use one of: Decision\""),
        ("Decision", "Choise=x", "did you mean `Choice`?"),
        ("Decision", "Choice", "has no `=`"),
        ("Decision", "Choice=```\n# x\n```", "use `###`"),
        ("Decision", "Question=```\nopen", "close each fence"),
        ("Decision", "Question=Title\n---", "the sections around it"),
        ("Decision", &long, "20,000"),
    ] {
        let ran = propose(
            &vault,
            &[
                "create",
                "New.md",
                "--template",
                template,
                "--section",
                section,
            ],
        );
        assert!(
            ran.code != 0 && ran.stdout.contains(said),
            "{said}: {ran:?}"
        );
    }
    let replace =
        |more: &[&str]| propose(&vault, &[&["replace"], more, &["--new", "x"]].concat()).error();
    assert_eq!(replace(&["Twice.md", "--section", "A"]), "AMBIGUOUS_MATCH");
    let stale = format!("sha256:{}", "0".repeat(64));
    assert_eq!(
        replace(&["Pump.md", "--section", "Choice", "--hash", &stale]),
        "STALE_HASH"
    );
    for more in [["--old", "Which"], ["--section", "Question"]] {
        assert_eq!(
            replace(&[&["Pump.md", "--section", "Choice"], &more[..]].concat()),
            "INVALID_ARGS"
        );
    }
    let bare = vault.run(&[
        "call",
        "propose create",
        r#"{"path": "New.md", "reason": "r"}"#,
    ]);
    assert!(bare.stdout.contains("lacks `text`"), "{bare:?}");
}
