//! Measures a memory file as its host does, and finds what the host would drop.

use std::ops::Range;

use crate::markdown::{Note, entry};
use crate::vault::profile::{ANY_HOST, LengthUnit, Load, Lost, ProfileName};
use crate::vault::{Vault, path};

/// The main file's load limit: the profile's, less what other files take of a shared budget, with
/// what the settings change.
pub fn limit(vault: &Vault) -> Option<Load> {
    let (budget, load) = (&vault.settings.budget, of_host(vault));
    let left = |total: usize| {
        let taken = |(_, note, own): (String, Note, Load)| {
            usage(&note, &own).map_or(0, |it| it.used.min(it.limit))
        };
        total.saturating_sub(companions(vault).map(taken).sum())
    };
    let lines = budget.load_lines.or(load.lines);
    let own = || Some(load.chars?.min(load.total.map_or(usize::MAX, left)));
    let chars = budget.load_chars.or_else(own);
    (lines.is_some() || chars.is_some()).then_some(Load {
        lines,
        chars,
        total: load
            .total
            .filter(|_| budget.load_chars.is_none() && chars < load.chars),
        ..load
    })
}

fn of_host(vault: &Vault) -> Load {
    let layout = &vault.layout;
    // Daily notes in `memory/` are a habit of many agents, whose hosts have other limits.
    let is_guess = layout.profile.name == ProfileName::Openclaw
        && !layout.chosen
        && !["SOUL.md", "IDENTITY.md"]
            .iter()
            .any(|it| vault.source.is_file(it));
    layout
        .profile
        .load
        .filter(|_| !is_guess)
        .unwrap_or(ANY_HOST)
}

/// The other files that the host loads, each with its own limit.
pub fn companions(vault: &Vault) -> impl Iterator<Item = (String, Note, Load)> {
    let load = of_host(vault);
    load.companions.iter().filter_map(move |(name, chars)| {
        let file = path::join(vault.layout.folder(), name);
        let is_open = vault.source.is_file(&file) && !vault.zones.hides(&*vault.source, &file);
        let note = is_open.then(|| vault.note(&file).ok())??;
        let own = Load {
            lines: None,
            chars: Some(*chars),
            total: None,
            ..load
        };
        Some((file, note, own))
    })
}

/// Every file that the host loads only so much of, the main file first.
pub fn limited_files(vault: &Vault) -> impl Iterator<Item = (String, Note, Load)> {
    let main = vault.layout.main_file().zip(limit(vault));
    let main = main.map(|((file, main), load)| (file.to_owned(), main.note.clone(), load));
    main.into_iter().chain(companions(vault))
}

/// A file against the limit that it is closest to, or furthest past.
pub struct Usage {
    pub used: usize,
    pub limit: usize,
    /// `lines` or `characters`.
    pub unit: &'static str,
    /// The part of the note's text that is not loaded.
    pub lost: Option<Range<usize>>,
}

impl Usage {
    /// `size` in percent of the limit, rounded up.
    pub fn share(&self, size: usize) -> usize {
        (size * 100).div_ceil(self.limit.max(1))
    }

    /// `has 214 lines, and Claude Code loads 200`.
    pub fn against(&self, load: &Load) -> String {
        let (used, unit, host, limit) = (self.used, self.unit, load.host, self.limit);
        let why = load
            .total
            .map(|total| format!(" (what its other start-up files leave of {total})"));
        let why = why.unwrap_or_default();
        format!("has {used} {unit}, and {host} loads {limit}{why}")
    }
}

pub fn usage(note: &Note, load: &Load) -> Option<Usage> {
    let counted = counted_lines(note, load);
    let by_lines = load.lines.map(|limit| Usage {
        used: counted.len(),
        limit,
        unit: "lines",
        lost: counted
            .get(limit)
            .map(|(offset, _)| *offset..note.text.len()),
    });
    let by_chars = load
        .chars
        .map(|limit| by_chars(note, &counted, load, limit));
    by_lines.into_iter().chain(by_chars).max_by_key(|usage| {
        let lost = usage.lost.as_ref().map_or(0, Range::len);
        (lost, usage.used * 1000 / usage.limit.max(1))
    })
}

fn counted_lines<'a>(note: &'a Note, load: &Load) -> Vec<(usize, &'a str)> {
    let end = note.text.trim_end().len();
    let is_comment = |offset: usize, line: &str| {
        let span = offset..offset + line.len();
        let mut comments = note.structure().comments.within(offset..span.end + 1);
        comments.any(|comment| note.text[comment].starts_with("<!--"))
            && note.uncommented(span).trim().is_empty()
    };
    let skipped = |offset: usize, line| offset < note.body || is_comment(offset, line);
    let lines = note.lines().take_while(|(offset, _)| *offset < end);
    let lines = lines.filter(|(offset, line)| !(load.skips_comments && skipped(*offset, line)));
    let lines: Vec<_> = lines.collect();
    if load.trims_blocks {
        trimmed_blocks(&lines)
    } else {
        lines
    }
}

/// The blocks without their outer blank lines, and with one separator between each two.
fn trimmed_blocks<'a>(lines: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let has_text = |(_, line): &(usize, &str)| !line.trim().is_empty();
    let mut kept = Vec::new();
    for block in lines.split(|(_, line)| entry::is_block_separator(line)) {
        let (Some(first), Some(last)) = (
            block.iter().position(has_text),
            block.iter().rposition(has_text),
        ) else {
            continue;
        };
        // The separator is put where the last block ends, so that a cut in it loses the next.
        let end = kept
            .last()
            .map(|(at, line): &(usize, &str)| at + line.len());
        kept.extend(end.map(|end| (end, "§")));
        kept.extend(&block[first..=last]);
    }
    kept
}

fn by_chars(note: &Note, lines: &[(usize, &str)], load: &Load, limit: usize) -> Usage {
    let width = |c: char| match load.unit {
        LengthUnit::Utf16 => c.len_utf16(),
        LengthUnit::CodePoint => 1,
    };
    let chars = || {
        lines.iter().flat_map(|(offset, line)| {
            let own = line.char_indices().map(move |(at, c)| (offset + at, c));
            own.chain([(offset + line.len(), '\n')])
        })
    };
    // The last line's break is trimmed.
    let used = chars()
        .map(|(_, c)| width(c))
        .sum::<usize>()
        .saturating_sub(1);
    let offset_after = |units: usize| {
        let mut seen = 0;
        let mut past = chars().skip_while(|(_, c)| {
            seen += width(*c);
            seen <= units
        });
        past.next().map_or(note.text.len(), |(offset, _)| offset)
    };
    Usage {
        used,
        limit,
        unit: "characters",
        lost: (used > limit).then(|| match load.lost {
            Lost::Tail => offset_after(limit)..note.text.len(),
            Lost::Middle => offset_after(limit - limit / 4)..offset_after(used - limit / 4),
        }),
    }
}

/// The lines that say something: no blank, heading, comment or frontmatter, and a wrapped line once.
pub fn content_lines(note: &Note) -> usize {
    let structure = note.structure();
    let says_something = |(offset, line): &(usize, &str)| {
        let start = offset + line.len() - line.trim_start().len();
        let wrapped = structure
            .wraps
            .binary_search(&offset.wrapping_sub(1))
            .is_ok();
        *offset >= note.body
            && line.contains(char::is_alphanumeric)
            && !line.starts_with('#')
            && !wrapped
            && !structure.comments.contains(start)
    };
    note.lines().filter(says_something).count()
}

/// The main file `note` against its host's limit, or with none against its budget of content lines.
pub fn gauge(vault: &Vault, note: &Note) -> Usage {
    let by_budget = || Usage {
        used: content_lines(note),
        limit: vault.settings.budget.lines,
        unit: "content lines",
        lost: None,
    };
    limit(vault)
        .and_then(|load| usage(note, &load))
        .unwrap_or_else(by_budget)
}

/// How much `text`, which is a part of the main file, takes in the `unit` of its [`gauge`].
pub fn size_in(vault: &Vault, text: &str, unit: &str) -> usize {
    let note = Note::from_bytes(text.into());
    let only = |load: Load| match unit {
        "lines" => Load {
            chars: None,
            ..load
        },
        _ => Load {
            lines: None,
            ..load
        },
    };
    // A host trims the file's end, but not that of each part.
    let gap = text[text.trim_end().len()..]
        .matches('\n')
        .count()
        .saturating_sub((unit == "lines").into());
    limit(vault)
        .and_then(|load| usage(&note, &only(load)))
        .map_or_else(|| content_lines(&note), |it| it.used + gap)
}
