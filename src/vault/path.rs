//! Paths inside a vault: relative to its root, with `/`, and the root itself empty.

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The folders that lead to `path`, outermost first.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

pub fn join(folder: &str, name: &str) -> String {
    match folder {
        "" => name.to_owned(),
        _ => [folder, "/", name].concat(),
    }
}

/// The rest of `path` after `folder`, if it lies in there.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match folder {
        "" => Some(path),
        _ => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

/// `path` without its `.md`, if it is a note's.
pub fn stem(path: &str) -> Option<&str> {
    let (stem, ending) = path.split_at_checked(path.len().checked_sub(3)?)?;
    ending.eq_ignore_ascii_case(".md").then_some(stem)
}

/// The two parts of `PATH:LINE`.
pub fn with_line(place: &str) -> Option<(&str, usize)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}

pub fn is_note(path: &str) -> bool {
    stem(path).is_some()
}

pub fn may_hold_links(path: &str) -> bool {
    is_note(path) || crate::markdown::canvas::is_canvas(path)
}

/// Whether any part of `path` starts with a dot.
pub fn is_hidden(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.")
}

/// Follows `relative` from `folder`. The result starts with `../` if it leaves the root.
pub fn follow(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
