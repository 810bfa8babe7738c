//! Links to headings and blocks.

use super::links::{ALIVE, expect, folder, hints, obsidian};

const DEAD: &str = "dead-anchor";

#[test]
fn a_heading_matches_by_its_source_less_punctuation() {
    let cases = [
        (
            ALIVE,
            "# Tides: a primer!\n[[#tides a   primer]] [t](#Tides%20a%20primer)",
        ),
        (ALIVE, "# See [[#See]]\n# See\n[[#See See]]"),
        (ALIVE, "# **Bold** ##\n[[#Bold]] [[#]]"),
        (ALIVE, "Underlined\n---\n[[#Underlined]]"),
        (ALIVE, "# A\n### B\n# C\n## D\n[[#A#B]] [[#A##B]] [[#A#D]]"),
        (ALIVE, "## B\n# A\n# B\n### B\n[[#A#B]]"),
        (DEAD, "# _Slanted_\n[[#Slanted]]"),
        (DEAD, "# Why？\n[[#Why]]"),
        (DEAD, "# Low tide\n[[#low-tide]]"),
        (DEAD, "# A\n# A\n[[#A-1]]"),
        (DEAD, "# A\n# B\n[[#A#B]]"),
        (DEAD, "## B\n# A\n[[#A#B]]"),
        (DEAD, "# A#B\n[[#A#B]]"),
        (DEAD, "> # A\n\n[[#A]]"),
        (DEAD, "- # A\n\n[[#A]]"),
        (DEAD, "```\n# A\n```\n[[#A]]"),
        (DEAD, "<!--\n# A\n-->\n[[#A]]"),
        (DEAD, "%%\n# A\n%%\n[[#A]]"),
        (DEAD, "$$\n# A\n$$\n[[#A]]"),
        (DEAD, "---\n# A\n---\n[[#A]]"),
        (DEAD, "#A\n[[#A]]"),
    ];
    expect(&obsidian(&[]), "", &cases);
}

#[test]
fn a_block_id_is_the_last_thing_in_its_block() {
    let cases = [
        (ALIVE, "[[#^A-1]]\n\ntext ^a-1"),
        (ALIVE, "[[#^a]]\n\ntext\n^a"),
        (ALIVE, "[[#^a]]\n\n**text**^a"),
        (ALIVE, "[[#^a]] [[#^b]]\n\n- one ^a\n  - two ^b"),
        (ALIVE, "[[#^a]]\n\n> quote\n\n^a"),
        (ALIVE, "[[#^a]]\n\n> quote\n^a"),
        (ALIVE, "[[#^a]]\n\n| b |\n|-|\n| c |\n^a"),
        (DEAD, "[[#^a]]\n\ntext ^a\nmore"),
        (DEAD, "[[#^a]]\n\ntext^a"),
        (DEAD, "[[#^a_b]]\n\ntext ^a_b"),
        (DEAD, "[[#^a]]\n\ntext ^a\n\n^b"),
        (DEAD, "[[#^a]]\n\n```\n\ntext ^a\n\n```"),
        (DEAD, "[[#^a]]\n\n<!--\n\ntext ^a\n\n-->"),
    ];
    expect(&obsidian(&[]), "", &cases);
}

#[test]
fn only_notes_have_their_anchors_checked() {
    let vault = obsidian(&[
        ("a.pdf", "text"),
        ("b.base", "text"),
        ("a.pdf.md", "text"),
        ("Sketch.md", "---\nexcalidraw-plugin: parsed\n---\ntext"),
        (
            "A.md",
            "[[a.pdf#page=3]] [[b.base#View]] ![[Sketch#^frame=x1]]\n[[a.pdf.md#page=3]]",
        ),
    ]);
    assert_eq!(vault.findings(), ["dead-anchor A.md:2"]);
}

#[test]
fn of_namesakes_the_root_wins_then_the_nearby_then_the_shortest() {
    let vault = obsidian(&[
        ("Log.md", "# Root"),
        ("near/Log.md", "# Near"),
        ("near/deep/List.md", "# Near"),
        ("near/deeper/List.md", "# Deeper"),
        ("far/away/Plan.md", "# Long"),
        ("a/List.md", "# Short"),
        ("z/Plan.md", "# Short"),
    ]);
    let cases = [
        (
            ALIVE,
            "[[Log#Root]] [[./Log#Near]] [[List#Near]] [[Plan#Short]] [[away/Plan#Long]]",
        ),
        (DEAD, "[[Log#Near]]"),
        (DEAD, "[[List#Short]]"),
        (DEAD, "[[List#Deeper]]"),
        (DEAD, "[[Plan#Long]]"),
        ("dead-link", "[[/List]]"),
        ("dead-link", "[[b/List]]"),
    ];
    expect(&vault, "near/", &cases);
}

#[test]
fn each_of_many_namesakes_finds_its_own() {
    let vault = obsidian(&[("A.md", "[[index#Page 100]]\n[[index#Page 101]]")]);
    for page in 100..300 {
        let text = format!("# Page {page}\n[[index#Page {page}]] [[299/index#Page 299]]");
        vault.write(&format!("site/{page}/index.md"), text);
    }
    assert_eq!(vault.findings(), ["dead-anchor A.md:2"]);
}

#[test]
fn outside_obsidian_githubs_slugs_are_alive() {
    let cases = [
        (ALIVE, "# C++ & C#\n[t](#c--c) [t](#top)"),
        (ALIVE, "# A `b` _c_\n# A b c\n[t](#a-b-c) [t](#a-b-c-1)"),
        (ALIVE, "# Über uns\n[t](#%C3%BCber-uns)"),
        (ALIVE, "> # Low tide\n\n[t](#low-tide)"),
        (ALIVE, "<a name=\"x\"></a> <b id='y'>b</b> [t](#x) [t](#y)"),
        (ALIVE, "# Set-up {#install}\n[t](#install)"),
        (DEAD, "# C++ & C#\n[t](#c-c)"),
        (DEAD, "# A\n# A\n[t](#a-2)"),
    ];
    expect(&folder(&[]), "", &cases);
}

#[test]
fn in_obsidian_a_slug_in_a_readme_is_advice() {
    let vault = obsidian(&[("README.md", "# Low tide\n[t](#low-tide)")]);
    let ran = vault.run(&["check"]);
    assert_eq!(ran.code, 0);
    assert!(ran.stdout.contains("works on GitHub only"), "{ran:?}");
}

#[test]
fn a_dead_anchor_names_the_nearest_heading_or_block() {
    let vault = obsidian(&[
        ("A.md", "[[B#Low tyde]]\n[[B#^depht]]"),
        ("B.md", "# Low tide\nTwo metres. ^depth"),
    ]);
    assert_eq!(
        hints(&vault),
        ["did you mean `#Low tide`?", "did you mean `#^depth`?"]
    );
}
