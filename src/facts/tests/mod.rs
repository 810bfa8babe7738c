//! Verdicts on pairs, and the index against the plain comparison.

mod index;

use super::{Fact, Relation, compare};

fn verdict(a: &str, b: &str) -> Option<Relation> {
    under((a, "Notes"), (b, "Notes"))
}

fn under(a: (&str, &str), b: (&str, &str)) -> Option<Relation> {
    let (a, b) = (Fact::new(a.0, Some(a.1)), Fact::new(b.0, Some(b.1)));
    assert_eq!(compare(&a, &b), compare(&b, &a), "not symmetric");
    compare(&a, &b)
}

/// The pairs in one section of `pairs.txt`.
fn pairs(section: &str) -> Vec<(&'static str, &'static str)> {
    let title = format!("[{section}]");
    let lines = include_str!("pairs.txt")
        .lines()
        .skip_while(|line| *line != title);
    let rows = lines.skip(1).take_while(|line| !line.is_empty());
    let pairs: Vec<_> = rows.map(|row| row.split_once(" ¦ ").expect(row)).collect();
    assert!(!pairs.is_empty(), "no section {title}");
    pairs
}

fn expect(section: &str, allowed: &[Option<Relation>]) {
    let verdicts = pairs(section)
        .into_iter()
        .map(|(a, b)| (verdict(a, b), a, b));
    let wrong: Vec<_> = verdicts
        .filter(|row| !allowed.contains(&row.0))
        .map(|row| format!("{row:?}"))
        .collect();
    assert!(wrong.is_empty(), "{section}:\n{}", wrong.join("\n"));
}

#[test]
fn case_markup_and_punctuation_do_not_count() {
    expect("duplicate", &[Some(Relation::Duplicate)]);
}

#[test]
fn reordering_inflection_and_detail_make_a_near_duplicate() {
    expect("near-duplicate", &[Some(Relation::NearDuplicate)]);
}

#[test]
fn a_changed_sign_target_or_role_is_never_a_duplicate() {
    expect(
        "no duplicate",
        &[None, Some(Relation::Similar), Some(Relation::Conflict)],
    );
}

#[test]
fn facts_that_can_both_hold_are_neither_duplicate_nor_conflict() {
    expect("distinct", &[None, Some(Relation::Similar)]);
}

#[test]
fn one_question_with_two_answers_is_a_conflict() {
    expect("conflict", &[Some(Relation::Conflict)]);
}

#[test]
fn one_reworded_word_is_similar() {
    expect("similar", &[Some(Relation::Similar)]);
}

#[test]
fn placeholders_relate_to_nothing() {
    for text in [
        "None.",
        "TBD",
        "n/a",
        "*(none yet)*",
        "Blockers: none",
        "...",
        "",
        "暂无",
        "нет",
    ] {
        assert_eq!(verdict(text, text), None, "{text}");
    }
}

#[test]
fn a_short_field_is_about_its_heading() {
    for field in [
        "Port: 80",
        "**Port:** 80",
        "**Port** 80",
        "port = 80",
        "端口：80",
        "`src/app.rs`",
    ] {
        assert_eq!(under((field, "Wiki"), (field, "Shop")), None, "{field}");
        assert_eq!(
            under((field, "Wiki"), (field, "**wiki**")),
            Some(Relation::Duplicate),
            "{field}"
        );
    }
    assert_eq!(under(("Port: 80", "Wiki"), ("Port: 81", "Shop")), None);
    assert_eq!(
        under(("Port: 80", "Wiki"), ("Port: 81", "Wiki")),
        Some(Relation::Conflict)
    );
}

#[test]
fn a_sentence_is_the_same_under_any_heading() {
    for text in [
        "The demo is at 14:30",
        "Note: the shop needs a login",
        "**Never** push to main",
    ] {
        assert_eq!(
            under((text, "Wiki"), (text, "Shop")),
            Some(Relation::Duplicate),
            "{text}"
        );
    }
}

#[test]
fn the_fuller_wording_weighs_more() {
    let weight = |text| Fact::new(text, None).weight();
    assert_eq!(weight("The shop is closed on Sundays"), 3);
    assert_eq!(weight("Shop closed Sundays for stocktaking"), 4);
}

#[test]
fn huge_entries_are_compared_to_their_end() {
    let body = "alpha beta gamma 12 ".repeat(20_000);
    let (one, other) = (format!("{body} north"), format!("{body} south"));
    assert_eq!(
        verdict(&one, &one.to_uppercase()),
        Some(Relation::Duplicate)
    );
    assert_eq!(verdict(&one, &other), None);
}
