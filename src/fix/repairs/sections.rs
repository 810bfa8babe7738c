//! Makes room by moving whole sections of the main file to topic files. Each leaves its heading
//! behind with a pointer, and whatever is pinned or tied to the file.

use super::archive::can_leave;
use super::size::{Goal, fullness};
use crate::check::finding::redacted_excerpt;
use crate::fix::draft::RepairedVault;
use crate::markdown::edit::archive::{self, without};
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::link::Syntax;
use crate::markdown::sections::{self, NoteSection};
use crate::markdown::{Note, normalize};
use crate::vault::links::rewrite;
use crate::vault::profile::layout::FileRole;
use crate::vault::profile::{Topics, instructions};
use crate::vault::{Vault, path};

const POINTER: &str = "More in ";
/// In characters.
const LONGEST_NAME: usize = 40;

/// One section's move.
struct Move<'a> {
    section: &'a NoteSection,
    to: String,
    /// The numbers of the lines that go.
    lines: Vec<usize>,
    /// The main file afterwards.
    rest: Document,
    /// Its [`fullness`].
    size: usize,
}

/// Moves the largest section, or the least part of it that reaches `goal`. A small one is never
/// taken for its fit: that is where the few things stand that every session needs.
pub fn move_out(draft: &mut RepairedVault, goal: Goal) {
    let Some((path, main, document)) = draft.main() else {
        return;
    };
    let (note, is_named) = (&main.note, !draft.wishes.sections.is_empty());
    let all = sections::all(note);
    let goes = leaving(draft, note);
    let is_whole_file = |it: &NoteSection| {
        all.iter()
            .all(|other| it.lines.contains(other.lines.start()))
    };
    let wanted = all.iter().filter(|it| {
        if is_named {
            draft.wishes.names(it)
        } else {
            !is_whole_file(it)
        }
    });
    let planned = wanted.filter_map(|section| {
        let to =
            destination(&draft.vault, note, section).or(is_named.then(|| draft.vault.archive()))?;
        let lines =
            Vec::from_iter((section.head_end + 1..=*section.lines.end()).filter(|it| goes[it - 1]));
        let rest = with_pointer(
            &document,
            section,
            &lines,
            &rewrite::relative(path::parent(&path), &to),
        );
        let size = fullness(draft, &rest);
        (draft.may_write(&to) && lines.iter().any(|it| !document.lines[it - 1].is_blank()))
            .then_some(Move {
                section,
                to,
                lines,
                rest,
                size,
            })
    });
    let now = fullness(draft, &document);
    let planned = Vec::from_iter(planned.filter(|it| it.size < now));
    let Some(largest) = planned.iter().min_by_key(|it| it.size) else {
        return;
    };
    let suffices = |it: &&Move| {
        goal.allows(it.size) && largest.section.lines.contains(it.section.lines.start())
    };
    let best = planned
        .iter()
        .filter(suffices)
        .max_by_key(|it| it.size)
        .unwrap_or(largest);
    carry_out(draft, goal, (&path, note, &document), best);
}

fn carry_out(
    draft: &mut RepairedVault,
    goal: Goal,
    (path, note, document): (&str, &Note, &Document),
    chosen: &Move,
) {
    let Move {
        section,
        to,
        lines,
        rest,
        ..
    } = chosen;
    let title = note.text[note.line_span(*section.lines.start())].trim_matches(['#', ' ']);
    let (start, heading) = if *to == draft.vault.archive() {
        (archive::START.to_owned(), format!("## {title}\n\n"))
    } else {
        (format!("# {title}\n\n"), String::new())
    };
    let text = moved_text(document, note, (path, to), lines);
    let gap = |file: &Note| {
        if file.text.ends_with("\n\n") {
            ""
        } else {
            "\n"
        }
    };
    if draft.append(to, &start, |file| [gap(file), &heading, &text].concat()) {
        let message = format!("moved `{}` to {to}", redacted_excerpt(&section.title));
        draft.record(goal.rule.id, path, message);
        draft.write(path, rest.to_bytes());
        draft.topics.push(to.clone());
    }
}

/// For each line, whether it may leave with its section.
fn leaving(draft: &RepairedVault, note: &Note) -> Vec<bool> {
    let count = note.text.lines().count();
    let (mut goes, mut line) = (vec![true; count], 1);
    while line <= count {
        let is_row = |at: &usize| note.text[note.line_span(*at)].starts_with('|');
        let table = (line..=count).take_while(is_row).last();
        let block = table.map_or_else(|| note.block_at(line), |end| line..=end);
        let text = &note.text[note.line_span(line)];
        let stays = text.starts_with(POINTER)
            || text.contains("memvet: ignore")
            || draft.is_pinned(&(line..=*block.end()))
            || !can_leave(draft, note, &block);
        let end = line.max(*block.end()).min(count);
        goes[line - 1..end].fill(!stays);
        line = end + 1;
    }
    goes
}

/// The section's topic file: the one that it points to already, or a new one. `None` in a kind of
/// memory that has no topic files.
fn destination(vault: &Vault, note: &Note, section: &NoteSection) -> Option<String> {
    let layout = &vault.layout;
    let folder = match layout.profile.topics {
        Topics::None | Topics::Named(_) => return None,
        Topics::Folder(name) if layout.role("topic.md").is_none() => name.to_owned(),
        Topics::Indexed if !layout.is_dedicated() => path::join(layout.folder(), "memory"),
        _ => layout.folder().to_owned(),
    };
    // With a date in front, the file would be a log, and say nothing of the present.
    let words = normalize::words(&section.title);
    let words = words
        .split(' ')
        .filter(|it| it.contains(char::is_alphabetic));
    let name = String::from_iter(Vec::from_iter(words).join("-").chars().take(LONGEST_NAME));
    let name = Some(name.trim_end_matches('-'))
        .filter(|it| !it.is_empty())
        .unwrap_or("topic");
    let own =
        &note.text[note.line_span(section.head_end).end..note.line_span(*section.lines.end()).end];
    let is_fit = |file: &String| {
        let (name, link) = (
            path::name(file).to_uppercase().replace(".MD", ".md"),
            pointer(&rewrite::relative(layout.folder(), file)),
        );
        let is_reserved =
            name == "MEMORY.md" || name == "README.md" || instructions::is_read_by_name(&name);
        !is_reserved
            && layout.role(file) == Some(FileRole::Topic)
            && (vault.source.kind(file).is_none() || own.contains(&link))
    };
    let names = (1..100).map(|number| {
        if number == 1 {
            format!("{name}.md")
        } else {
            format!("{name}-{number}.md")
        }
    });
    names.map(|it| path::join(&folder, &it)).find(is_fit)
}

fn pointer(way: &str) -> String {
    format!(
        "{POINTER}[{}]({}).",
        path::name(way),
        rewrite::destination(way)
    )
}

/// `document` with a pointer in place of these `lines` of `section`. A subsection keeps its
/// heading if anything of it stays.
fn with_pointer(
    document: &Document,
    section: &NoteSection,
    lines: &[usize],
    way: &str,
) -> Document {
    let line = |number: &usize| &document.lines[number - 1];
    let body = section.head_end + 1..=*section.lines.end();
    let (mut kept, mut heading) = (Vec::new(), None);
    for number in body.clone() {
        if lines.binary_search(&number).is_err() {
            kept.extend(heading.take().into_iter().flatten());
            kept.push(line(&number).clone());
        } else if line(&number).text.starts_with("##") {
            heading = Some([Line::new(""), line(&number).clone()]);
        } else if line(&number).is_blank() && kept.last().is_some_and(|it| !it.is_blank()) {
            kept.push(Line::new(""));
        }
    }
    let pointer = pointer(way);
    if kept.iter().all(|it| it.text != pointer) {
        kept.splice(..0, [Line::new(pointer), Line::new("")]);
    }
    kept.dedup_by(|a, b| a.is_blank() && b.is_blank());
    while section.lines.end() == &document.lines.len() && kept.pop_if(|it| it.is_blank()).is_some()
    {
    }
    let mut rest = document.clone();
    rest.lines.splice(body.start() - 1..*body.end(), kept);
    rest
}

/// These `lines` of the main file, with their relative links leading from the other file.
fn moved_text(
    document: &Document,
    note: &Note,
    (from, to): (&str, &str),
    lines: &[usize],
) -> String {
    let splice = |link| {
        let written = rewrite::file_of(link);
        let is_relative =
            !written.is_empty() && !written.starts_with(['/', '~']) && !written.contains(':');
        let place = path::follow(path::parent(from), &written);
        is_relative.then(|| rewrite::redirect(to, note, link, &place))?
    };
    let links = note
        .structure()
        .links
        .iter()
        .filter(|it| !matches!(it.syntax, Syntax::Wiki | Syntax::Import));
    let splices = links
        .filter(|_| path::parent(from) != path::parent(to))
        .filter_map(splice);
    let whole = Document::decode(&rewrite::spliced(document.clone(), note, splices.collect()));
    let others = (1..=whole.lines.len()).filter(|it| lines.binary_search(it).is_err());
    let moved = without(&whole, others.map(|it| it..=it));
    moved.texts().join("\n").trim_matches('\n').to_owned()
}
