//! Which file a link means, and where in a note a link counts.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

pub const ALIVE: &str = "";
pub const DEAD: &str = "dead-link";

/// A vault that Obsidian has opened, with no memory to check.
pub fn obsidian(files: &[(&str, &str)]) -> Sandbox {
    let vault = folder(files);
    vault.write(".obsidian/app.json", "{}");
    vault
}

/// The same for a folder that Obsidian has never seen.
pub fn folder(files: &[(&str, &str)]) -> Sandbox {
    let vault = Sandbox::with(files);
    vault.write(".ledger/memvet.yaml", "profile: notes\n");
    vault
}

/// Writes each text to a note of its own in `place`, and expects it to break only the given rule.
#[track_caller]
pub fn expect(vault: &Sandbox, place: &str, cases: &[(&str, &str)]) {
    let note = |number: usize| format!("{place}case-{number}.md");
    for (number, (_, text)) in cases.iter().enumerate() {
        vault.write(&note(number), text);
    }
    let findings = vault.findings();
    let wrong: Vec<_> = (cases.iter().enumerate())
        .filter_map(|(number, (expected, text))| {
            let here = format!(" {}:", note(number));
            let found = findings.iter().filter_map(|f| f.split_once(&here));
            let rules: Vec<&str> = found.map(|(rule, _)| rule).collect();
            (rules.join(" ") != *expected).then_some((text, rules))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The hint of each finding.
pub fn hints(vault: &Sandbox) -> Vec<String> {
    let data = vault.run(&["check", "--json"]).data();
    let findings = data["findings"].as_array().unwrap().iter();
    findings
        .map(|f| f["hint"].as_str().unwrap().to_owned())
        .collect()
}

fn garden() -> Sandbox {
    let names = [
        "Beds/Herbs/Sweet basil.md",
        "Beds/Herbs/Thyme.md",
        "Shed.md",
        "Plan v2.1.md",
        "Se]ed.md",
        "Sow, reap.md",
        "Cre\u{300}me.md",
        "Über.md",
        "map.png",
        "Board.canvas",
        "data.xyz",
        "Sketch.excalidraw.md",
        ".trash/Weeds.md",
        "Ignored.md",
        "Pots (old).md",
    ];
    let vault = obsidian(&names.map(|name| (name, "text")));
    vault.write(
        "Rosemary.md",
        "---\naliases: [Salvia]\ntitle: Bush\n---\n# Shrub\n",
    );
    vault.write(".gitignore", "Ignored.md\nabsent.md\n");
    vault.write(".obsidian/app.json", r#"{"userIgnoreFilters":["Beds/"]}"#);
    vault
}

#[test]
fn the_links_fixture_reports_just_the_lines_that_it_marks() {
    fn marked(root: &Path, folder: &Path, lines: &mut Vec<String>) {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                marked(root, &path, lines);
                continue;
            }
            let name = path
                .strip_prefix(root)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/");
            for (line, number) in fs::read_to_string(&path).unwrap().lines().zip(1..) {
                let marks = [("Dead link:", DEAD), ("Dead anchor:", "dead-anchor")];
                let found = marks.iter().filter(|(mark, _)| line.contains(mark));
                lines.extend(found.map(|(_, rule)| format!("{rule} {name}:{number}")));
            }
        }
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/links");
    let mut expected = Vec::new();
    marked(&root, &root, &mut expected);
    let ran = Sandbox::with(&[]).run(&["check", root.to_str().unwrap(), "--json"]);
    let mut found = ran.findings();
    expected.sort();
    found.sort();
    assert_eq!((ran.code, found), (1, expected));
}

#[test]
fn a_wikilink_is_read_as_obsidian_reads_it() {
    let cases = [
        (
            ALIVE,
            "[[Shed|label]] [[ Shed ]] [[Shed\\|label]] ![[map.png|100x145]]",
        ),
        (
            ALIVE,
            "[[Se]ed]] [[Gone [[Shed]] [[]] \\[\\[Gone\\]\\] [[Go\nne]]",
        ),
        (ALIVE, "[[Sweet\u{a0}basil]] [[Cr\u{e8}me]] [[u\u{308}BER]]"),
        (ALIVE, "| a | b |\n|-|-|\n| [[Gone|label]] |"),
        (DEAD, "| a |\n|-|\n| [[Gone\\|label]] |"),
        (DEAD, "[[Shed [[Gone]]"),
        (DEAD, "[[|Shed]]"),
        (DEAD, "[[Sweet%20basil]]"),
        (DEAD, "[[Sweet&#32;basil]]"),
        (DEAD, "[[https://example.com]]"),
        (DEAD, "[[1]](https://example.com)"),
        (DEAD, "[[1]](Gone.md)"),
        (DEAD, "\u{feff}a\r\r[[Gone]]\r\n"),
    ];
    expect(&garden(), "", &cases);
}

#[test]
fn a_markdown_link_is_sought_in_the_whole_vault() {
    let cases = [
        (ALIVE, "[t](Thyme.md) [t](Thyme) ![t](map.png \"title\")"),
        (
            ALIVE,
            "[t](Sweet%20basil.md) [t](<Sweet basil.md>) [t](Pots%20(old).md) [t](Sow,%20reap.md)",
        ),
        (
            ALIVE,
            "[t](zotero://a) [t](mailto:a@example.com) [t](C:/a.md)",
        ),
        (ALIVE, "[t](Not here.md) [t]() [t](100%.md) [t](a%+1.md)"),
        (ALIVE, "[t][id]\n\n[id]: Gone.md"),
        (ALIVE, "a <a href=\"Gone.md\">t</a> <img src=\"gone.png\">"),
        (DEAD, "[t](Gone.md)"),
        (DEAD, "[t](./a:b.md)"),
        (DEAD, "[t](www.example.com)"),
        (DEAD, "[t](Sow%2C%20reap.md)"),
        (DEAD, "![t](100%.png)"),
        (DEAD, "[t](absent.md)"),
        (DEAD, "[![t](gone.png)](https://example.com)"),
    ];
    expect(&garden(), "", &cases);
}

#[test]
fn a_name_finds_its_file() {
    let cases = [
        (
            ALIVE,
            "[[shed]] [[Shed.MD]] [[Plan v2.1]] [[Sketch.excalidraw]]",
        ),
        (ALIVE, "[[Board.canvas]] [[data.xyz]] [[Ignored]]"),
        (
            ALIVE,
            "[[./Herbs/Thyme]] [[../Shed]] [[../../../Shed]] [[/Shed]]",
        ),
        (ALIVE, "[[Herbs/Thyme]] [[rbs/Thyme]] [[/Beds/Herbs/Thyme]]"),
        (DEAD, "[[Shed.]]"),
        (DEAD, "[[Shed.txt]]"),
        (DEAD, "[[Board]]"),
        (DEAD, "[[Herbs]]"),
        (DEAD, "[[Weeds]]"),
        (DEAD, "[[.trash/Weeds]]"),
        (DEAD, "[[/Thyme]]"),
        (DEAD, "[[./Thyme]]"),
        (DEAD, "[[Pond/Thyme]]"),
        (DEAD, "[[Beds/../Shed]]"),
        (DEAD, "[[Sweet-basil]]"),
        (DEAD, "[[Sweet_basil]]"),
        (DEAD, "[[Ｓhed]]"),
        (DEAD, "[[Salvia]]"),
        (DEAD, "[[Bush]]"),
        (DEAD, "[[Shrub]]"),
    ];
    expect(&garden(), "Beds/", &cases);
}

#[test]
fn a_link_counts_in_prose_and_nowhere_else() {
    let counted = [
        "# [[Gone]]",
        "- [ ] [[Gone]]",
        "- a\n\t- [[Gone]]",
        "> [!note]\n> [[Gone]]",
        "a[^1]\n\n[^1]: [[Gone]]",
        "a <code>[[Gone]]</code>",
        "a<br>[[Gone]]",
        "$5 and [[Gone]] $6",
        "$a [[Gone]] b$6",
        "<div>\n\n[[Gone]]",
        "%% a %% [[Gone]]",
        "100%% sure\n\n[[Gone]] %%",
        "`%%` [[Gone]] `%%`",
        "```\ncode\n```\n[[Gone]]",
        "- a\n  ```\n[[Gone]]",
    ];
    let hidden = [
        "`[[Gone]]`",
        "```dataview\n[[Gone]] [t](Gone)\n```",
        "~~~\n```\n[[Gone]]\n~~~",
        "> ```\n> [[Gone]]\n> ```",
        "- a\n  ```\n  [[Gone]]\n  ```",
        "    [[Gone]]",
        "- a\n\n        [[Gone]]",
        "a <!-- [[Gone]] -->",
        "<!--\n\n[[Gone]]\n-->",
        "<div>\n[[Gone]]\n</div>",
        "$[[Gone]]$",
        "$$\na\n\n[[Gone]]\n$$",
        "a %% [[Gone]] %%",
        "%%\n\n[t](Gone)\n\n%%",
        "%%\n\n[[Gone]]",
    ];
    let cases = [
        &counted.map(|text| (DEAD, text))[..],
        &hidden.map(|text| (ALIVE, text)),
    ]
    .concat();
    expect(&garden(), "", &cases);
}

#[test]
fn a_property_is_a_link_only_if_quoted_and_whole() {
    let cases = [
        (DEAD, "---\nup: \"[[Gone]]\"\n---\n"),
        (DEAD, "---\nup:\n  - '[[Gone|label]]'\n---\n"),
        (DEAD, "---\na:\n  b: \"[[Gone]]\"\n---\n"),
        (DEAD, "---\nup: \"[t](Gone.md)\"\n---\n"),
        (DEAD, "\n---\nup: see [[Gone]]\n---\n"),
        (ALIVE, "---\nup: \"[[Shed]]\"\nlist: [[Gone]]\n---\n"),
        (
            ALIVE,
            "---\na: \"see [[Gone]]\"\nb: \"![[gone.png]]\"\n---\n",
        ),
        (
            ALIVE,
            "---\na: \"[[Shed]], [[Thyme]]\"\nb: \"[a](Shed),[b](Thyme)\"\n---\n",
        ),
        ("frontmatter", "---\nup: \"[[Gone]]\"\nup: b\n---\n"),
        ("frontmatter", "---\nup: \"[[Gone]]\"\na: b: c\n---\n"),
    ];
    expect(&garden(), "", &cases);
}

#[test]
fn templates_and_placeholders_are_not_reported() {
    let template = "---\na: b: c\n---\n[[Gone]]";
    let vault = obsidian(&[
        (".obsidian/templates.json", r#"{"folder":"Forms/"}"#),
        (".obsidian/daily-notes.json", r#"{"template":"Day"}"#),
        (
            ".obsidian/plugins/templater-obsidian/data.json",
            r#"{"templates_folder":"Moulds"}"#,
        ),
        ("Forms/A.md", template),
        ("Moulds/Deep/B.md", template),
        ("02_Templates/C.md", template),
        ("Day.md", template),
        (
            "Loose.md",
            "---\nday: {{date}} noon\n---\n[[{{date:YYYY}}]] [[<% tp.file.title %>]] [[#{{title}}]]",
        ),
        ("Formsheets/D.md", "[[Gone]] [[Day]]"),
    ]);
    assert_eq!(vault.findings(), ["dead-link Formsheets/D.md:1"]);
}

#[test]
fn a_dead_link_names_the_file_that_was_meant() {
    let vault = garden();
    vault.write("Pond/Fish.md", "---\naliases: [Fish]\n---\ntext");
    vault.write("feedback_tone.md", "text");
    vault.write(
        "A.md",
        "[[Thmye]]\n[[Salvia]]\n[[Lake/Fish]]\n[[Board]]\n[[tone]]\n[[Plan v2.2]]",
    );
    let expected = [
        "did you mean `Beds/Herbs/Thyme.md`?",
        "an alias is no link target: write `[[Rosemary|Salvia]]`",
        "did you mean `Pond/Fish.md`?",
        "did you mean `Board.canvas`?",
        "did you mean `feedback_tone.md`?",
        "create the file, or correct or remove the link",
    ];
    assert_eq!(hints(&vault), expected);
}

#[test]
fn three_thousand_dead_links_fit_on_a_screen() {
    let vault = obsidian(&[]);
    for note in 0..100 {
        let links: String = (0..30).map(|n| format!("[[Gone {note} {n}]]\n")).collect();
        vault.write(&format!("{note}.md"), links);
    }
    let text = vault.run(&["check"]).stdout;
    assert!(text.contains("3000") || text.contains("3,000"), "{text}");
    assert!(text.lines().count() < 50, "{text}");
    assert_eq!(vault.findings().len(), 3000);
}

#[test]
fn outside_obsidian_what_github_finds_is_alive_too() {
    let vault = folder(&[
        ("docs/Sow, reap.md", "text"),
        ("src/main.rs", ""),
        (".github/help.md", "[[Gone]]"),
        ("node_modules/a/README.md", "[[Gone]]"),
        ("build/out.md", "[[Gone]]"),
        ("../home/beside.md", "text"),
        (".gitignore", "reports/\n"),
    ]);
    let cases = [
        (
            ALIVE,
            "[t](../src) [t](../src/) [t](/src/main.rs#L3) [t](../src/main.rs:12)",
        ),
        (
            ALIVE,
            "[t](Sow%2C%20reap.md) [t](../docs/../src/main.rs?raw=1) [[main.rs]]",
        ),
        (
            ALIVE,
            "[t](../.github/help.md) [t](../../home/beside.md) [t](~/notes.md)",
        ),
        (ALIVE, "[t](../reports/today.md)"),
        (ALIVE, "[[1]](https://example.com) [[2]](../src)"),
        (DEAD, "[t](../lib/)"),
        (DEAD, "[t](../.github/gone.md)"),
        (DEAD, "[t](../../home/gone.md)"),
        (DEAD, "[[../src]]"),
        (DEAD, "[[Gone]] (aside)"),
    ];
    expect(&vault, "docs/", &cases);
    assert_eq!(vault.findings().len(), 5);
}

#[test]
fn a_folder_inside_an_obsidian_vault_may_link_to_the_rest_of_it() {
    let links = "[[Shed]] [[Agent/A]] [t](Tools/Shed.md)\n[[Gone]]\n[[A#Gone]]";
    let vault = obsidian(&[("Tools/Shed.md", "[[Gone]]"), ("Agent/A.md", links)]);
    let ran = vault.run(&["check", "Agent", "--profile", "notes", "--json"]);
    assert_eq!(ran.findings(), ["dead-anchor A.md:3", "dead-link A.md:2"]);
}

#[test]
fn the_excluded_zone_is_never_read_named_or_suggested() {
    let vault = obsidian(&[
        (
            ".ledger/permissions.yaml",
            "zones:\n  excluded: [\"Private/**\"]\n",
        ),
        (
            "Private/Diagnosis.md",
            "---\naliases: [Results]\n---\n# Spring\n[[Gone]]",
        ),
        ("Private/Will (conflicted copy).md", ""),
        (
            "A.md",
            "[[Diagnosis#Autumn]] [[Private/Absent]]\n[[Diagnosys]]\n[[Results]]\n[[Wrong/diagnosis]]",
        ),
    ]);
    assert_eq!(
        vault.findings(),
        ["dead-link A.md:2", "dead-link A.md:3", "dead-link A.md:4"]
    );
    let reply = vault.run(&["check", "--json"]).stdout;
    assert!(
        !reply.contains("Private") && !reply.contains("Diagnosis"),
        "{reply}"
    );
}

#[test]
fn a_cloud_placeholder_exists_and_is_not_read() {
    let vault = obsidian(&[
        ("Far/.Away.md.icloud", "[[Gone]]"),
        ("A.md", "[[Away]] [[Far/Away#Any heading]]\n[[Near/Away]]"),
    ]);
    assert_eq!(vault.findings(), ["dead-link A.md:2"]);
}

#[test]
fn a_sync_tools_copy_is_known_by_its_name() {
    let copies = [
        "A (Conflicted copy laptop 202603011200).md",
        "B.sync-conflict-20260301-120000-ABCDEFG.md",
        "C (laptop's conflicted copy 2026-03-01).md",
        "D (Case Conflict).md",
        "E (Selective Sync Conflict).png",
    ];
    let vault = obsidian(&copies.map(|name| (name, "text")));
    for innocent in [
        "Conflicted copy.md",
        "Chapter 2.md",
        "Day.md",
        "Day 1.md",
        "Day 2.md",
    ] {
        vault.write(innocent, "text");
    }
    assert_eq!(
        vault.findings(),
        copies.map(|name| format!("sync-conflict {name}:1"))
    );
    assert_eq!(vault.run(&["check"]).code, 1);
}

#[test]
fn a_numbered_twin_is_only_advice() {
    let vault = obsidian(&[("List.md", "text"), ("List 2.md", "text")]);
    assert_eq!(vault.findings(), ["sync-conflict List 2.md:1"]);
    assert_eq!(vault.run(&["check"]).code, 0);
}

#[test]
fn a_dead_import_is_reported_where_it_would_be_followed() {
    let orders = "@docs/there.md and @docs/two\\ words.md, then @.claude/hidden.md.\n\
        @docs/gone.md\n\
        - See **@./gone.json**, please.\n\
        Ask @orla, @orla.bsky.social or orla@gone.md about @types/node and @scope/pkg@1.2.\n\
        Use @app.route, @/components/gone.md, @~/gone.md and @local.md, not `@gone.md`.\n\
        ```\n@gone.md\n```\n\
        <!-- @gone.md -->\n\n\
        @there.md\n";
    let vault = Sandbox::with(&[
        ("MEMORY.md", "- 2026-01-01: Herons are in @birds.md now.\n"),
        ("CLAUDE.md", orders),
        (".gitignore", "local.md\n"),
        (".claude/hidden.md", "Be brief.\n"),
        ("docs/there.md", "Be kind.\n"),
        ("docs/two words.md", "Be quick.\n"),
        ("docs/manual.md", "Write @gone.md to import it.\n"),
    ]);
    let mut found = vault.findings();
    found.sort();
    let places = ["CLAUDE.md:11", "CLAUDE.md:2", "CLAUDE.md:3", "MEMORY.md:1"];
    assert_eq!(found, places.map(|place| format!("dead-link {place}")));
}

/// Each dead link as `class target`.
fn dead(vault: &Sandbox, folder: &str) -> Vec<String> {
    let ran = vault.run(&["check", folder, "--json", "--rule", DEAD]);
    let data = ran.data();
    let brief = |f: &serde_json::Value| format!("{} {}", f["class"], f["target"]).replace('"', "");
    let mut all = Vec::from_iter(data["findings"].as_array().unwrap().iter().map(brief));
    all.sort();
    all
}

#[test]
fn a_canvas_is_checked_by_whole_paths() {
    let canvas = r##"{"nodes":[
        {"type":"file","file":"Beds/Thyme.md","subpath":"#Care"},
        {"type":"file","file":"Thyme.md"},
        {"type":"file","file":"Beds/Thyme.md","subpath":"#Gone"},
        {"type":"group","background":"gone.png"},
        {"type":"text","text":"\u00e9\ud83c\udf31 [[Thyme]]\n`[[Code]]` [[Sage]]"},
        {"type":"link","url":"https://example.com"}]}"##;
    let vault = obsidian(&[
        ("Beds/Thyme.md", "## Care\n\nLittle.\n"),
        ("Beds/Plan.canvas", canvas),
        ("Cut.canvas", "{\"nodes\":[{"),
    ]);
    let mut found = vault.findings();
    found.sort_by_key(|it| it.chars().last());
    let expected = [(DEAD, 3), ("dead-anchor", 4), (DEAD, 5), (DEAD, 6)];
    let expected = expected.map(|(rule, line)| format!("{rule} Beds/Plan.canvas:{line}"));
    assert_eq!(found, expected);
}

#[test]
fn a_day_with_no_note_yet_is_advice() {
    let vault = obsidian(&[
        (".obsidian/daily-notes.json", r#"{"format":"DD.MM.YYYY"}"#),
        (
            "Home.md",
            "[[2027-01-05]] [[Days/06.01.2027|then]] [[2027-13-05]] [[2027-01-05 Review]]",
        ),
    ]);
    let expected = [
        "advice 2027-01-05",
        "advice Days/06.01.2027",
        "hygiene 2027-01-05 Review",
        "hygiene 2027-13-05",
    ];
    assert_eq!(dead(&vault, "."), expected);
}

#[test]
fn the_routes_of_a_docs_site_are_alive() {
    let vault = folder(&[
        ("docs/guide/setup.md", "text"),
        ("docs/guide/index.md", "text"),
        ("docs/public/logo.png", ""),
        ("README.md", "[Setup](/guide/setup)"),
    ]);
    let cases = [
        (ALIVE, "[t](/guide/setup) [t](/guide/setup.html#top)"),
        (ALIVE, "[t](/guide/) [t](/guide/setup/) ![t](/logo.png)"),
        (ALIVE, "[t](setup.html) [t](../setup/)"),
        (DEAD, "[t](/guide/gone)"),
        (DEAD, "[t](gone.html)"),
        (DEAD, "[t](../setup.md)"),
    ];
    expect(&vault, "docs/guide/", &cases);
    assert_eq!(vault.findings().len(), 3);
}

#[test]
fn a_memory_may_point_into_its_project_and_its_machine() {
    let index = "# Index\n- [Tone](feedback_plain_tone.md) — how to write\n";
    let topic = "[a](src/main.rs) [b](.github/ci.yml) [c](/srv/app/run.sh) [d](docs/plan.md) \
        [e](../../../other/README.md) [f](src/gone.rs) [g](gone.md) [[plain-tone]]\n";
    let vault = Sandbox::committed(&[
        ("src/main.rs", ""),
        (".github/ci.yml", ""),
        ("docs/plan.md", "Soon.\n"),
    ]);
    let far = "../home/.claude/projects/-srv-app/memory";
    for folder in [".claude/memory", far] {
        vault.write(&format!("{folder}/MEMORY.md"), index);
        vault.write(&format!("{folder}/feedback_plain_tone.md"), topic);
    }
    let expected = [
        "advice plain-tone",
        "hygiene gone.md",
        "hygiene src/gone.rs",
    ];
    assert_eq!(dead(&vault, "."), expected);
    assert_eq!(dead(&vault, ".claude/memory"), expected);
    assert_eq!(dead(&vault, far), expected[..2]);
    let hint = "did you mean `.claude/memory/feedback_plain_tone.md`?".to_owned();
    assert!(hints(&vault).contains(&hint));
}
