//! `dead-link` and `dead-anchor`: every link leads somewhere.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, NoteContext, Rule, RuleFn, VaultContext, rule};
use crate::check::{Finding, secret};
use crate::markdown::canvas;
use crate::markdown::link::{self, Link, Syntax};
use crate::markdown::normalize::folded;
use crate::suggest::Names;
use crate::vault::files::walk::Readability;
use crate::vault::links::resolve::{self, Resolution, Resolver};
use crate::vault::links::rewrite;
use crate::vault::path;
use crate::vault::profile::Topics;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::{Class, daily_format};

rule!(
    DEAD_LINK,
    "dead-link",
    Hygiene,
    "A link points at a file that does not exist",
    "create the file, or correct or remove the link"
);
rule!(
    DEAD_ANCHOR,
    "dead-anchor",
    Hygiene,
    "A link points at a heading or block that does not exist",
    "point the link at a heading or block that exists, or drop the part after `#`"
);

pub const FAMILY: Family = Family {
    rules: &[DEAD_LINK, DEAD_ANCHOR],
    judge: RuleFn::Links(judge),
};

pub const IN_CANVASES: Family = Family {
    rules: &[],
    judge: RuleFn::Files(judge_canvases),
};

/// For one note. Millions of findings would take gigabytes, and tell nobody more.
const MOST_LISTED: usize = 100_000;
/// Each costs a comparison with many headings, so only the first in a note get one.
const MOST_ANCHOR_HINTS: usize = 50;
/// What is often left off a name: an attachment's ending, or the kind of a topic file.
const ENDINGS: [&str; 5] = [".canvas", ".base", ".pdf", ".png", ".jpg"];
const TOPIC_KINDS: [&str; 4] = ["feedback-", "project-", "reference-", "user-"];

fn judge_canvases(context: &VaultContext, findings: &mut Vec<Finding>) {
    for file in &context.resolver.files {
        if canvas::is_canvas(&file.path)
            && file.may_hold_links()
            && let Ok(canvas) = context.vault.note(&file.path)
        {
            judge(context, &context.note(&file.path, &canvas), findings);
        }
    }
}

fn judge(vault_context: &VaultContext, context: &NoteContext, findings: &mut Vec<Finding>) {
    if context.is_template {
        return;
    }
    let resolver = &vault_context.resolver;
    let mut dead = dead_links(resolver, context);
    for (number, (link, resolution)) in dead.by_ref().take(MOST_LISTED).enumerate() {
        findings.push(match resolution {
            Resolution::NoAnchor { file, on_github } => {
                let finding = at(&DEAD_ANCHOR, context, &link, String::new());
                let finding = explain_anchor(finding, resolver, &link, file, on_github);
                if number < MOST_ANCHOR_HINTS {
                    suggest_anchor(finding, resolver, &link, file)
                } else {
                    finding
                }
            }
            _ => {
                let message = format!(
                    "no file matches `{}`",
                    redacted_excerpt(file_part(&link.target))
                );
                let mut finding = at(&DEAD_LINK, context, &link, message);
                if may_be_yet_to_come(vault_context, context, &link) {
                    finding.class = Class::Advice;
                }
                finding
            }
        });
    }
    if let Some((link, _)) = dead.next() {
        let message =
            format!("over {MOST_LISTED} links are dead; from here on they are not listed");
        findings.push(at(&DEAD_LINK, context, &link, message));
    }
}

/// A day's note is made on that day. Claude Code tells its agent to link to unwritten topics.
fn may_be_yet_to_come(vault_context: &VaultContext, context: &NoteContext, link: &Link) -> bool {
    let file = rewrite::file_of(link);
    let name = path::name(path::stem(&file).unwrap_or(&file));
    let own = vault_context.obsidian.daily.format.as_deref();
    let mut formats = own.into_iter().chain([daily_format::ISO]);
    let is_topic = context.role == Some(FileRole::Topic)
        && vault_context.vault.layout.profile.topics == Topics::Indexed;
    (link.syntax != Syntax::Node && formats.any(|it| daily_format::day(name, it).is_some()))
        || (link.syntax == Syntax::Wiki && is_topic)
}

fn dead_links(
    resolver: &Resolver,
    context: &NoteContext,
) -> impl Iterator<Item = (Link, Resolution)> {
    let note = context.note;
    let fault = |syntax, target: &str| match resolver.resolve(context.path, syntax, target) {
        Resolution::Found(_) | Resolution::Alive => None,
        dead => (!link::has_placeholder(target)).then_some(dead),
    };
    // Outside Obsidian, the citation `[[1]](https://…)` is one markdown link.
    let is_citation = |link: &Link| {
        !resolver.in_obsidian
            && link.syntax == Syntax::Wiki
            && link.span.start >= note.body
            && note.text[link.span.end..].starts_with('(')
    };
    let links = note
        .links()
        .filter(move |link| !link.commented && !is_citation(link));
    links.filter_map(move |link| fault(link.syntax, &link.target).map(|dead| (link, dead)))
}

fn at(rule: &Rule, context: &NoteContext, link: &Link, message: String) -> Finding {
    let note = context.note;
    let mut finding = Finding::new(rule, context.path, note.line_at(link.span.start), message);
    finding.target = Some(secret::redacted(&link.target).into_owned());
    finding.text = Some(redacted_excerpt(
        note.text.get(link.span.clone()).unwrap_or(&link.target),
    ));
    finding.marked(&link.target)
}

fn explain_anchor(
    mut finding: Finding,
    resolver: &Resolver,
    link: &Link,
    file: usize,
    on_github: bool,
) -> Finding {
    let subpath = subpath(link);
    let kind = if subpath.starts_with('^') {
        "block"
    } else {
        "heading"
    };
    let (note, missing) = (&resolver.files[file].path, redacted_excerpt(&subpath));
    finding.message = if on_github {
        format!("`#{missing}` works on GitHub only; Obsidian wants the heading's own words")
    } else if *note == finding.path {
        format!("this note has no {kind} `{missing}`")
    } else {
        format!("{note} has no {kind} `{missing}`")
    };
    // A README in a vault is written for GitHub, where its link does work.
    if on_github && link.syntax != Syntax::Wiki {
        finding.class = Class::Advice;
    }
    finding
}

fn suggest_anchor(finding: Finding, resolver: &Resolver, link: &Link, file: usize) -> Finding {
    match resolver
        .anchors(file)
        .and_then(|anchors| anchors.nearest(&subpath(link)))
    {
        Some(near) => finding.with_hint(format!("did you mean `#{}`?", redacted_excerpt(near))),
        None => finding,
    }
}

fn subpath(link: &Link) -> Cow<'_, str> {
    let (_, subpath) = link.target.split_once('#').unwrap_or_default();
    link::percent_decoded(subpath, "").unwrap_or(subpath.into())
}

fn file_part(target: &str) -> &str {
    target.split('#').next().unwrap_or(target).trim()
}

/// Gives dead links the note that they probably mean. `aliases` holds each with its note's path.
pub fn suggest<'a>(
    resolver: &Resolver,
    aliases: impl DoubleEndedIterator<Item = (&'a str, &'a str)>,
    findings: &mut [Finding],
) {
    let mut dead = findings
        .iter_mut()
        .filter(|finding| finding.rule == DEAD_LINK.id)
        .peekable();
    if dead.peek().is_none() {
        return;
    }
    fn bare(file: &str) -> &str {
        path::name(path::stem(file).unwrap_or(file))
    }
    let owners: HashMap<_, _> = aliases
        .rev()
        .map(|(alias, note)| (folded(alias), note))
        .collect();
    let visible = resolver
        .files
        .iter()
        .filter(|file| file.state != Readability::Excluded);
    let kindless = |name: &str| {
        let name = resolve::loose(name);
        let rest = TOPIC_KINDS.iter().find_map(|kind| name.strip_prefix(kind));
        rest.unwrap_or(&name).to_owned()
    };
    let notes = visible.clone().rev().filter(|it| path::is_note(&it.path));
    let by_topic: HashMap<_, _> = notes
        .map(|it| (kindless(bare(&it.path)), &*it.path))
        .collect();
    let names = Names::new(&visible.map(|file| bare(&file.path)).collect::<Vec<_>>());
    let mut hints: HashMap<String, Option<String>> = HashMap::new();
    for finding in dead {
        let written = file_part(finding.target.as_deref().unwrap_or(""));
        let hint = hints.entry(written.to_owned()).or_insert_with(|| {
            let decoded = link::percent_decoded(written, "").unwrap_or(written.into());
            let wanted = bare(&decoded);
            let listed = |name: &str| resolver.visible_file(name).map(|file| file.path.as_str());
            let near = match (listed(wanted), owners.get(&folded(wanted))) {
                (Some(elsewhere), _) => elsewhere,
                (None, Some(owner)) => {
                    let (alias, owner) = (redacted_excerpt(wanted), bare(owner));
                    return Some(format!(
                        "an alias is no link target: write `[[{owner}|{alias}]]`"
                    ));
                }
                (None, None) => (by_topic.get(&kindless(wanted)).copied())
                    .or_else(|| names.nearest(wanted).map(|it| listed(it).unwrap_or(it)))
                    .or_else(|| ENDINGS.iter().find_map(|it| listed(&[wanted, it].concat())))?,
            };
            Some(format!("did you mean `{near}`?"))
        });
        if let Some(hint) = hint {
            finding.hint.clone_from(hint);
        }
    }
}
