//! `dead-link` and `dead-anchor`: every link leads somewhere.

use std::collections::HashMap;

use crate::check::Finding;
use crate::check::finding::shown;
use crate::check::rule::{Family, Judge, Sheet, Surroundings, rule};
use crate::check::secret;
use crate::markdown::link::{self, Link, Syntax};
use crate::vault::listing::State;
use crate::vault::nearest::Names;
use crate::vault::path;
use crate::vault::resolve::{Resolution, Resolver};
use crate::vault::settings::Class;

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
    judge: Judge::Links(judge),
};

fn judge(around: &Surroundings, sheet: &Sheet, findings: &mut Vec<Finding>) {
    if sheet.is_template {
        return;
    }
    let (resolver, note) = (&around.resolver, sheet.note);
    let resolve = |syntax, target: &str| match is_placeholder(target) {
        true => Resolution::Alive,
        false => resolver.resolve(sheet.path, syntax, target),
    };
    let alive = |syntax, target: &str| {
        matches!(
            resolve(syntax, target),
            Resolution::Found(_) | Resolution::Alive
        )
    };
    let body = match link::all_candidates(&note.text, note.body, alive) {
        true => &[],
        false => note.structure().links.as_slice(),
    };
    for link in note
        .frontmatter_links()
        .chain(body.iter().filter(|l| !l.commented).cloned())
    {
        let at = |rule, message| {
            let mut finding =
                Finding::new(rule, sheet.path, note.line_at(link.span.start), message);
            finding.target = Some(secret::redacted(&link.target).into_owned());
            finding.text = Some(shown(
                note.text.get(link.span.clone()).unwrap_or(&link.target),
            ));
            finding.marked(&link.target)
        };
        match resolve(link.syntax, &link.target) {
            Resolution::Found(_) | Resolution::Alive => {}
            Resolution::NoFile => {
                findings.push(at(
                    &DEAD_LINK,
                    format!("no file matches `{}`", shown(file_part(&link.target))),
                ));
            }
            Resolution::NoAnchor { file, on_github } => {
                findings.push(explain_anchor(
                    at(&DEAD_ANCHOR, String::new()),
                    resolver,
                    &link,
                    file,
                    on_github,
                ));
            }
        }
    }
}

fn explain_anchor(
    mut finding: Finding,
    resolver: &Resolver,
    link: &Link,
    file: usize,
    on_github: bool,
) -> Finding {
    let subpath = link
        .target
        .split_once('#')
        .map_or("", |(_, subpath)| subpath);
    let subpath = link::percent_decoded(subpath, "").unwrap_or(subpath.into());
    let kind = if subpath.starts_with('^') {
        "block"
    } else {
        "heading"
    };
    let (note, missing) = (&resolver.files[file].path, shown(&subpath));
    finding.message = match on_github {
        true => {
            format!("`#{missing}` works on GitHub only; Obsidian wants the heading's own words")
        }
        false => format!("{note} has no {kind} `{missing}`"),
    };
    // A README in a vault is written for GitHub, where its link does work.
    if on_github && link.syntax != Syntax::Wiki {
        finding.class = Class::Advice;
    }
    match resolver
        .anchors(file)
        .and_then(|anchors| anchors.nearest(&subpath))
    {
        Some(near) => finding.with_hint(format!("did you mean `#{}`?", shown(near))),
        None => finding,
    }
}

/// What a template engine will replace.
fn is_placeholder(target: &str) -> bool {
    target.contains(['{', '<']) && ["{{", "<%", "${"].iter().any(|mark| target.contains(mark))
}

fn file_part(target: &str) -> &str {
    target.split('#').next().unwrap_or(target).trim()
}

/// Gives dead links the note that they probably mean. `aliases` holds each with its note's path.
pub fn suggest(resolver: &Resolver, aliases: &[(String, &str)], findings: &mut [Finding]) {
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
        .iter()
        .rev()
        .map(|(alias, note)| (path::folded(alias), *note))
        .collect();
    let visible = resolver
        .files
        .iter()
        .filter(|file| file.state != State::Excluded);
    let names = Names::new(&visible.map(|file| bare(&file.path)).collect::<Vec<_>>());
    let mut hints: HashMap<String, Option<String>> = HashMap::new();
    for finding in dead {
        let written = file_part(finding.target.as_deref().unwrap_or(""));
        let hint = hints.entry(written.to_owned()).or_insert_with(|| {
            let decoded = link::percent_decoded(written, "").unwrap_or(written.into());
            let wanted = bare(&decoded);
            if let Some(owner) = owners.get(&path::folded(wanted)) {
                let (alias, owner) = (shown(wanted), bare(owner));
                return Some(format!(
                    "an alias is no link target: write `[[{owner}|{alias}]]`"
                ));
            }
            let near = names.nearest(wanted)?;
            let file = match resolver.resolve("", Syntax::Wiki, near) {
                Resolution::Found(index) => Some(&resolver.files[index]),
                _ => None,
            };
            let file = file.filter(|file| file.state != State::Excluded);
            Some(format!(
                "did you mean `{}`?",
                file.map_or(near, |file| &file.path)
            ))
        });
        if let Some(hint) = hint {
            finding.hint.clone_from(hint);
        }
    }
}
