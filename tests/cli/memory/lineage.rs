//! Sources, successors and age, and what `check` and `sweep` make of them.

use super::steps::{Story, file, note};

const ROOF: &str = "The roof is made of felt.";

#[test]
fn ending_or_changing_a_source_flags_what_was_distilled_until_it_is_reconfirmed() {
    let routes: [(&str, &[&str]); 4] = [
        ("retired", &["retire"]),
        ("forgotten", &["forget"]),
        ("changed", &["revise", "--old", "felt", "--new", "slate"]),
        (
            "superseded",
            &["remember", "It has tiles now.", "--supersedes"],
        ),
    ];
    for (fate, route) in routes {
        let story = Story::new();
        let source = story.applied(&["remember", ROOF]);
        let derived = story.applied(&["distill", "Repairs will be cheap.", "--from", &source]);
        story.applied(&["promote", &source, "working"]);
        assert_eq!(story.rules(), [""; 0]);
        story.applied(&[route, &[&source]].concat());
        assert_eq!(story.rules(), ["stale-source"], "{fate}");
        assert!(
            story
                .run(&["check"])
                .stdout
                .contains(&format!("{source} was {fate}"))
        );
        assert_eq!(story.recalled("repairs"), ["stale: Repairs will be cheap."]);
        story.applied(&["reconfirm", &derived]);
        assert_eq!(story.rules(), [""; 0], "{fate}");
    }
}

#[test]
fn a_merge_retires_its_sources_keeps_their_text_and_is_not_stale() {
    let story = Story::new();
    let (roof, floor) = (
        story.working(ROOF, "shed"),
        story.working("The floor is oak.", "Shed"),
    );
    let merged = story.applied(&[
        "distill",
        "Felt above, oak below.",
        "--retire",
        "--from",
        &roof,
        &floor,
    ]);
    let old = story.read(&file(&roof));
    assert!(old.contains("status: retired") && old.contains(&merged) && old.contains(ROOF));
    assert!(story.read(&file(&merged)).contains("\nentity: shed\n"));
    assert_eq!(story.rules(), [""; 0]);
    story.applied(&["forget", &floor]);
    assert_eq!(
        story
            .agent(&["distill", "Oak lasts.", "--from", &floor])
            .error(),
        "INVALID_SOURCE"
    );
}

#[test]
fn a_cycle_is_refused_and_found_when_made_by_hand() {
    let story = Story::new();
    let [a, b, c] = ["Felt.", "Slate.", "Thatch."].map(|roof| story.working(roof, "roof"));
    story.applied(&["retire", &a, "--superseded-by", &b]);
    story.applied(&["retire", &b, "--superseded-by", &c]);
    for successor in [&a, &c] {
        let ran = story.agent(&["retire", &c, "--superseded-by", successor]);
        assert_eq!(ran.error(), "INVALID_TRANSITION");
    }
    let by_hand = story
        .read(&file(&a))
        .replace("supersedes: null", &format!("supersedes: {c}"));
    story.write(&file(&a), by_hand);
    assert_eq!(story.rules(), ["broken-lineage"]);
    assert!(story.run(&["check"]).stdout.contains("forms a cycle"));
    story.agent(&["recall", "thatch"]).data();
}

#[test]
fn a_superseded_memory_never_outranks_its_successor() {
    let story = Story::new();
    let old = story.working("Felt roof: the roof is felt.", "shed");
    let new = "After the storm last winter, the builders put slate on the roof.";
    story.applied(&["remember", new, "--supersedes", &old]);
    let expected = [
        format!("current: {new}"),
        "superseded: Felt roof: the roof is felt.".to_owned(),
    ];
    assert_eq!(story.recalled("felt roof"), expected);
    assert_eq!(
        story.agent(&["promote", &old, "canonical"]).error(),
        "INVALID_TRANSITION"
    );
}

#[test]
fn sweeping_the_middle_of_a_line_does_not_bring_its_start_back() {
    let story = Story::new();
    let first = story.working("Rent: $30", "plot");
    let second = story.applied(&["remember", "Rent: $40", "--supersedes", &first]);
    story.applied(&["remember", "Rent: $50", "--supersedes", &second]);
    let swept = story.agent_at("2027-01-01", &["sweep"]).data();
    assert_eq!(swept["forgotten"], serde_json::json!([second]));
    assert_eq!(
        story.recalled("rent"),
        ["current: Rent: $50", "superseded: Rent: $30"]
    );
}

#[test]
fn a_supersession_is_never_dropped_in_silence() {
    let story = Story::new();
    let (old, new) = (
        story.working("Rent: $30", "plot"),
        story.working("Rent: $40", "plot"),
    );
    let ran = story.agent(&["remember", "Rent: $40", "--supersedes", &old]);
    assert_eq!(ran.error(), "DUPLICATE");
    assert!(ran.stdout.contains(&format!("--superseded-by {new}")));
    story.applied(&["retire", &old]);
    story.write_is("unchanged", &["retire", &old]);
    story.applied(&["retire", &old, "--superseded-by", &new]);
    story.write_is("unchanged", &["retire", &old, "--superseded-by", &new]);
}

#[test]
fn sweep_forgets_only_expired_scratch() {
    let story = Story::new();
    let [lapsed, renewed] =
        ["Buy twine.", "Oil the hinge."].map(|errand| story.applied(&["remember", errand]));
    let working = story.working(ROOF, "shed");
    story
        .agent_at("2026-12-10", &["reconfirm", &renewed])
        .data();
    let again = story
        .agent_at("2026-12-20", &["remember", "Buy twine."])
        .data();
    assert_eq!(
        [&again["status"], &again["warnings"][0]["rule"]],
        ["unchanged", "stale"]
    );
    let swept = story.agent_at("2026-12-20", &["sweep"]).data();
    assert_eq!(swept["forgotten"], serde_json::json!([lapsed]));
    let later = story.agent_at("2027-12-20", &["sweep"]).data();
    assert_eq!(later["forgotten"], serde_json::json!([renewed]));
    assert_eq!(later["review"][0]["id"], working);
}

#[test]
fn the_hint_for_an_ended_period_mends_it() {
    let story = Story::new();
    let id = story.applied(&["remember", ROOF, "--valid-until", "2026-12-01"]);
    let finding = &story.agent(&["check"]).data()["findings"][0];
    assert_eq!(finding["rule"], "stale");
    assert!(
        finding["hint"]
            .to_string()
            .contains(&format!("--supersedes {id}"))
    );
    story.applied(&["remember", ROOF, "--supersedes", &id]);
    assert_eq!(story.rules(), [""; 0]);
}

#[test]
fn a_link_to_an_ended_memory_is_advice() {
    let story = Story::new();
    let id = story.working(ROOF, "shed");
    story.write("Plan.md", format!("# Plan\n\nSee [[{id}]].\n"));
    assert_eq!(story.rules(), [""; 0]);
    for verb in ["retire", "forget"] {
        story.applied(&[verb, &id]);
        assert_eq!(story.findings(), ["retired-link Plan.md:3"]);
    }
}

#[test]
fn check_finds_bad_blocks_and_missing_relatives() {
    let sound = note("mem_a", "", ROOF);
    let cases = [
        (ROOF.to_owned(), "bad-provenance"),
        (sound.replace("working", "certain"), "bad-provenance"),
        (sound.replace("2026-11-20", "2026-02-30"), "bad-provenance"),
        (sound.replace("  source: import\n", ""), "bad-provenance"),
        (note("mem_b", "", ROOF), "bad-provenance"),
        (
            note("mem_a", "  superseded_by: mem_gone\n", ROOF),
            "broken-lineage",
        ),
        (
            note("mem_a", "  derivation:\n    sources: [mem_gone]\n", ROOF),
            "broken-lineage",
        ),
    ];
    let story = Story::new();
    story.write(&file("mem_b"), note("mem_b", "", "The floor is oak."));
    for (text, rule) in cases {
        story.write(&file("mem_a"), &text);
        assert_eq!(
            story.findings(),
            [format!("{rule} {}:1", file("mem_a"))],
            "{text}"
        );
    }
}

#[test]
fn a_memory_whose_source_was_undone_is_stale_until_it_is_reconfirmed() {
    let story = Story::new();
    let source = story.write_is("applied", &["remember", "The soil is clay."]);
    let [id, txn] = ["id", "txnId"].map(|key| source[key].as_str().unwrap());
    let drawn = story.applied(&["distill", "Drainage is needed.", "--from", id]);
    story.agent(&["undo", txn]).data();
    assert_eq!(story.recalled("drainage"), ["stale: Drainage is needed."]);
    story.applied(&["reconfirm", &drawn]);
    assert_eq!(story.recalled("drainage"), ["current: Drainage is needed."]);
}

#[test]
fn what_cannot_take_effect_is_said() {
    let story = Story::new();
    let fact = "The office is closed.";
    let id = story.applied(&["remember", fact, "--valid-until", "2026-11-01"]);
    assert_eq!(
        story.agent(&["reconfirm", &id]).error(),
        "INVALID_TRANSITION"
    );

    let fact = "The well is dry.";
    let id = story.applied(&["remember", fact]);
    let again = story.write_is("unchanged", &["remember", fact, "--ttl-days", "400"]);
    let hint = again["warnings"][0]["hint"].as_str().unwrap();
    assert!(hint.contains(&format!("--supersedes {id}")), "{hint}");
    story.applied(&["remember", fact, "--ttl-days", "400", "--supersedes", &id]);
}
