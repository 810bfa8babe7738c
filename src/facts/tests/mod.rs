//! Verdicts on pairs, and the index against the plain comparison.

mod index;

use super::Relation::{Conflict, Duplicate, NearDuplicate, Similar};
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

#[test]
fn each_listed_pair_gets_a_verdict_that_its_section_allows() {
    let sections: [(&str, &[Option<Relation>]); 6] = [
        ("duplicate", &[Some(Duplicate)]),
        ("near-duplicate", &[Some(NearDuplicate)]),
        ("no duplicate", &[None, Some(Similar), Some(Conflict)]),
        ("distinct", &[None, Some(Similar)]),
        ("conflict", &[Some(Conflict)]),
        ("similar", &[Some(Similar)]),
    ];
    let mut wrong = String::new();
    for (section, allowed) in sections {
        for (a, b) in pairs(section) {
            if !allowed.contains(&verdict(a, b)) {
                wrong += &format!("{section}: {a} ¦ {b}: {:?}\n", verdict(a, b));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn placeholders_relate_to_nothing() {
    for text in "None.¦TBD¦n/a¦*(none yet)*¦Blockers: none¦...¦¦暂无¦нет".split('¦') {
        assert_eq!(verdict(text, text), None, "{text}");
    }
}

#[test]
fn a_short_field_is_about_its_heading() {
    let fields = "Port: 80¦**Port:** 80¦**Port** 80¦port = 80¦端口：80¦`src/app.rs`";
    for field in fields.split('¦') {
        assert_eq!(under((field, "Wiki"), (field, "Shop")), None, "{field}");
        let same_heading = under((field, "Wiki"), (field, "**wiki**"));
        assert_eq!(same_heading, Some(Duplicate), "{field}");
    }
    assert_eq!(under(("Port: 80", "Wiki"), ("Port: 81", "Shop")), None);
    assert_eq!(verdict("Port: 80", "Port: 81"), Some(Conflict));
}

#[test]
fn a_sentence_is_the_same_under_any_heading() {
    let texts = "The demo is at 14:30¦Note: the shop needs a login¦**Never** push to main";
    for text in texts.split('¦') {
        let found = under((text, "Wiki"), (text, "Shop"));
        assert_eq!(found, Some(Duplicate), "{text}");
    }
}

#[test]
fn huge_entries_are_compared_to_their_end() {
    let body = "alpha beta gamma 12 ".repeat(20_000);
    let (one, other) = (format!("{body} north"), format!("{body} south"));
    assert_eq!(verdict(&one, &one.to_uppercase()), Some(Duplicate));
    assert_eq!(verdict(&one, &other), None);
}
