//! `dead-command`.

use super::{NONE, project_with};

#[test]
fn a_script_a_target_and_a_recipe_die_with_their_definitions() {
    let text = "Run `npm run lint`, `CI=1 pnpm lint --fix` and `npm run build`.\n\
        Then `make docs && make all`, `just ship` or `just s`.\n\
        We make docs often. `npm install`, `make never` and `yarn jest` are fine.\n\n\
        ```sh\n$ make docs  # slow\n```\n\n```python\nmake docs\n```\n";
    let project = project_with(&[
        ("CLAUDE.md", text),
        (
            "package.json",
            r#"{"scripts": {"lint": "x", "build": "y", "install": "z", "jest": "j"}}"#,
        ),
        ("Makefile", ".PHONY: all docs\nall docs: x\n\ttrue\n"),
        ("justfile", "alias s := ship\n@ship host='a':\n  true\n"),
    ]);
    assert_eq!(project.dead(), NONE);
    project.write(
        "package.json",
        r#"{"scripts": {"build": "y"}, "devDependencies": {"jest": "1"}}"#,
    );
    project.write("Makefile", ".PHONY: all docs\ndocs := 1\nall: x\n\ttrue\n");
    project.commit_removal("justfile");
    project.write("Makefile", "all: y\n");
    project.commit("Edit it again");
    let dead = [
        "1 npm run lint",
        "1 pnpm lint",
        "2 just s",
        "2 just ship",
        "2 make docs",
        "6 make docs",
    ];
    assert_eq!(project.dead(), dead);
    let finding = &project.report(&[])["findings"][4];
    let message = finding["message"].as_str().unwrap();
    assert_eq!(finding["rule"], "dead-command");
    assert!(message.starts_with("`make docs` is gone: Makefile lost the target `docs` in "));
    assert!(message.ends_with("\"Remove it\""), "{message}");
}

#[test]
fn a_command_lives_while_any_package_or_pattern_defines_it() {
    let project = project_with(&[
        (
            "CLAUDE.md",
            "Run `npm run lint` and `make test-web` or `make docs`.\n",
        ),
        ("package.json", r#"{"scripts": {"lint": "x"}}"#),
        ("Makefile", "docs test-web:\n\ttrue\n"),
    ]);
    project.write(
        "Makefile",
        "include rules.mk\nPARTS := site docs\n$(PARTS):\n",
    );
    project.write("rules.mk", "test-%:\n\ttrue\n");
    project.commit_move("package.json", "web/package.json");
    assert_eq!(project.dead(), NONE);
}

#[test]
fn a_line_about_a_command_that_was_gone_already_is_no_finding() {
    let project = project_with(&[("CLAUDE.md", "# Rules\n"), ("Makefile", "docs:\n\ttrue\n")]);
    project.commit_removal("Makefile");
    project.write("CLAUDE.md", "# Rules\n\nDo not try `make docs`.\n");
    project.commit("Warn");
    assert_eq!(project.dead(), NONE);
}

#[test]
fn rules_from_outside_may_define_any_target_but_prove_none() {
    let project = project_with(&[
        ("CLAUDE.md", "Run `make docs` and `make never`.\n"),
        ("Makefile", "docs:\n"),
    ]);
    project.write("Makefile", "include $(FRAMEWORK)\n");
    project.commit("Use the framework's rules");
    assert_eq!(project.dead(), NONE);
    project.commit_removal("Makefile");
    assert_eq!(project.dead(), ["1 make docs"]);
}
