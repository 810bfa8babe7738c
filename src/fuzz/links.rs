//! Resolving links, and pointing them at other files.

use super::files;
use super::runner::{self, FuzzCase};
use super::text::{self, pick};
use crate::markdown::Note;
use crate::markdown::edit::document::Document;
use crate::markdown::link::{self, Link};
use crate::vault::files::walk::File;
use crate::vault::links::resolve::{Resolution, Resolver};
use crate::vault::links::rewrite;
use crate::vault::links::summary::LinkSummary;

const PATHS: &str = "Plan.md¦a/Plan.md¦a/b/plan.md¦b/Two words.md¦Café.md¦a/Cafe\u{301}.md¦a/pic.png¦MEMORY.md¦\
    b/50% (old).md¦it's.md¦a/v1.2.md¦語/İ.md¦C# [x].md¦a&amp;b.md¦Private/Plan.md¦.obsidian/app.json";

#[test]
fn links() {
    runner::run("links", 150, |case| {
        let rng = &mut case.rng;
        let from = pick(rng, "From.md¦a/From.md¦b/c/From.md");
        let body = text::note(rng);
        let source = files::saved(rng, &body);
        let other = |_| (pick(rng, PATHS), "## Tools\n\nA block. ^b1\n".to_owned());
        let mut all: Vec<_> = (0..6).map(other).collect();
        all.push((from, source.clone()));
        case.input("paths", all.iter().map(|file| file.0).collect::<Vec<_>>());
        let note = Note::from_bytes(case.input("note", &source).clone().into());
        let vault = files::vault(&all);
        let resolver = Resolver::new(&vault);
        the_summary_hides_no_dead_link(&resolver, from, &note);
        for (place, link) in note.links().enumerate().take(8) {
            resolver.resolve(from, link.syntax, &link.target);
            if !link.target.starts_with('#') {
                repointed(case, &resolver, (from, &source, &note), (place, &link));
            }
        }
    });
}

fn the_summary_hides_no_dead_link(resolver: &Resolver, from: &str, note: &Note) {
    let summary = |file: &File| match resolver.vault.note(&file.path) {
        Ok(note) => LinkSummary::of(resolver, &file.path, &note),
        Err(_) => LinkSummary::default(),
    };
    let all: Vec<LinkSummary> = resolver.files.iter().map(summary).collect();
    if LinkSummary::of(resolver, from, note).is_sound(|file| &all[file]) {
        let counts = |link: &Link| !link.commented && !link::has_placeholder(&link.target);
        for link in note.links().filter(counts) {
            let resolution = resolver.resolve(from, link.syntax, &link.target);
            let is_alive = matches!(resolution, Resolution::Found(_) | Resolution::Alive);
            assert!(is_alive, "a dead link is missed: {link:?}");
        }
    }
}

/// The link leads to its new file, and every other link is as it was.
fn repointed(
    case: &mut FuzzCase,
    resolver: &Resolver,
    (from, source, note): (&str, &str, &Note),
    (place, link): (usize, &Link),
) {
    let Some(old) = resolver.file_behind(from, link.syntax, &link.target) else {
        return;
    };
    let to = &resolver.files[case.rng.usize(..resolver.files.len())].path;
    let form = resolver.form_of(from, link, &resolver.files[old].path);
    case.input("repointing", (from, &link.target, to));
    let Some(splice) = resolver.repoint(from, note, link, form, to) else {
        return;
    };
    let after = Note::from_bytes(rewrite::spliced(
        Document::parse(source),
        note,
        vec![splice],
    ));
    case.input("after", &after.text);
    let (had, has): (Vec<Link>, Vec<Link>) = (note.links().collect(), after.links().collect());
    assert_eq!(had.len(), has.len(), "a link came or went");
    assert!(
        resolver.leads(from, &has[place], form, to),
        "the link leads elsewhere"
    );
    // Links by reference share one definition.
    for (had, has) in had
        .iter()
        .zip(&has)
        .filter(|(had, _)| had.target != link.target)
    {
        assert_eq!(had.target, has.target, "another link changed");
    }
}
