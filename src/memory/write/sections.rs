//! Builds the proposals that fill a note's sections: of a new record from a template, or of an old one.

use super::{append, edit};
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::change::{Action, Change, Op, plan, replace};
use crate::markdown::edit::document::Document;
use crate::markdown::{Note, normalize, sections};
use crate::suggest::suggest;
use crate::vault::files::reachable;
use crate::vault::files::safe_path::SafePath;
use crate::vault::settings::obsidian::Obsidian;
use crate::vault::{Vault, path};

const MOST_CHARACTERS: usize = 20_000;

/// A heading, and the text to put below it.
pub type Section<'a> = (&'a str, &'a str);

pub fn create(
    vault: &Vault,
    given: &str,
    name: &str,
    sections: &[Section],
    clock: &Clock,
) -> Result<Change> {
    let (file, template) = (SafePath::to_write(vault, given)?, template(vault, name)?);
    let text = vault.source.text(&template)?.unwrap_or_default();
    let title = path::stem(path::name(&file)).unwrap_or(&file);
    // Placeholders come first, so that those in the caller's text stay as they are.
    let (mut text, _) = with_sections(&template, &append::filled(&text, title, clock), sections)?;
    text.extend((!text.ends_with('\n')).then_some('\n'));
    edit::create(vault, given, &text)
}

pub fn replace(
    vault: &Vault,
    given: &str,
    hash: Option<&str>,
    sections: &[Section],
) -> Result<Change> {
    let file = SafePath::to_write(vault, given)?;
    edit::base(vault, &file, hash)?;
    let bytes = plan::existing(vault, &file)?;
    let old = plan::text_of(&file, &bytes)?;
    let (new, removed) = with_sections(&file, old, sections)?;
    if new == old {
        let message = format!("{file} has that text there already");
        return Err(Error::new(
            Code::SyntaxBreak,
            message,
            "nothing needs proposing",
        ));
    }
    plan::ensure_patch(vault, &file, old.len(), removed)?;
    let action = Action::rewrite(Some(&bytes), new.into_bytes());
    Ok(Change::of(Op::Replace, &file, action))
}

/// The path of the template with this name or path. `Book` also finds `Book Template`.
fn template(vault: &Vault, name: &str) -> Result<String> {
    let (obsidian, files) = (Obsidian::read(&*vault.source), reachable::files(vault));
    let files = files.iter().filter(|it| it.is_readable_note());
    let files = Vec::from_iter(
        files
            .map(|it| &*it.path)
            .filter(|it| obsidian.is_template(it)),
    );
    let key = |name: &str| normalize::folded(path::stem(name).unwrap_or(name)).into_owned();
    let names = [key(name), key(name) + " template"];
    let is_named = |file: &&str| key(file) == names[0] || names.contains(&key(path::name(file)));
    let (code, problem, hint) = match Vec::from_iter(files.iter().copied().filter(is_named))[..] {
        [file] => return Ok(file.to_owned()),
        [] if files.is_empty() => {
            let hint = "templates are the notes in a folder such as `02_Templates/`; without one, give the note's whole text";
            (Code::NotFound, "no template", hint.to_owned())
        }
        [] => {
            let names = files.iter().filter_map(|it| path::stem(path::name(it)));
            (
                Code::NotFound,
                "no template",
                suggest(name, &Vec::from_iter(names)),
            )
        }
        ref several => {
            let hint = format!("give its path: {}", several.join(", "));
            (Code::AmbiguousMatch, "more than one template", hint)
        }
    };
    Err(Error::new(
        code,
        format!("there is {problem} `{name}`"),
        hint,
    ))
}

/// The `text` of `file` with new bodies for these sections, and how many of its bytes went.
fn with_sections(file: &str, text: &str, bodies: &[Section]) -> Result<(String, usize)> {
    let parsed = |text: &str| sections::all(&Note::from_bytes(text.into()));
    let (mut text, mut removed, mut done) = (text.to_owned(), 0, Vec::new());
    for (heading, body) in bodies {
        let all = parsed(&text);
        let at = position(file, &all, heading)?;
        let (section, end) = (&all[at], *all[at].lines.end());
        let key = normalize::words(heading);
        if done.contains(&key) {
            let message = format!("the section `{heading}` is given twice");
            return Err(Error::usage(message, "give each section once"));
        }
        done.push(key);
        let body = body.trim_end().trim_start_matches(['\r', '\n']);
        let mut document = Document::parse(&text);
        let gap = if end < document.lines.len() { "\n" } else { "" };
        let lines = match body {
            "" => gap.to_owned(),
            _ => format!("\n{body}\n{gap}"),
        };
        document.splice(section.head_end..end, &lines);
        let new = String::from_utf8_lossy(&document.to_bytes()).into_owned();
        // An underlined heading would end the section early, and an open fence would swallow the rest.
        let new_end = section.head_end + lines.lines().count();
        let is_contained = parsed(&new)
            .get(at)
            .is_some_and(|it| *it.lines.end() == new_end);
        ensure_body(heading, body, is_contained)?;
        let (head, tail) = replace::common_ends(&text, &new);
        removed += text.len() - head - tail;
        text = new;
    }
    Ok((text, removed))
}

fn position(file: &str, all: &[sections::NoteSection], heading: &str) -> Result<usize> {
    let mut named = (0..all.len()).filter(|at| all[*at].is_named(heading));
    let by_text = "use `memvet propose replace` with `--old` and `--new`";
    match (named.next(), named.next()) {
        (Some(at), None) => Ok(at),
        (Some(_), Some(_)) => {
            let message = format!("{file} has more than one section `{heading}`");
            Err(Error::new(Code::AmbiguousMatch, message, by_text))
        }
        (None, _) => {
            let hint = match &Vec::from_iter(all.iter().map(|it| it.title.as_str()))[..] {
                [] => "it has no headings below its title, so leave `--section` out".to_owned(),
                titles => suggest(heading, titles),
            };
            let message = format!("{file} has no section `{heading}`");
            Err(Error::new(Code::TextNotFound, message, hint))
        }
    }
}

fn ensure_body(heading: &str, body: &str, is_contained: bool) -> Result<()> {
    let is_heading = |line: &str| matches!(line.split([' ', '\t']).next(), Some("#" | "##"));
    let (problem, hint) = if body.chars().count() > MOST_CHARACTERS {
        let hint = "shorten it, or put the details in a note of their own";
        ("is over 20,000 characters", hint)
    } else if body.lines().any(is_heading) {
        let hint = "use `###` for a subheading, and indent such a line in code";
        ("has a line that starts with `#` or `##`", hint)
    } else if !is_contained {
        let hint = "close each fence and comment, and use only headings below the section's level";
        ("would change the sections around it", hint)
    } else {
        return Ok(());
    };
    Err(Error::usage(
        format!("the text for `{heading}` {problem}"),
        hint,
    ))
}
