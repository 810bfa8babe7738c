//! Reads `.gitignore` files, to know which missing files a checkout may simply not have.

use globset::GlobBuilder;

use crate::vault::files::Source;
use crate::vault::path;

/// The rules of one `.gitignore`, last first, each with whether it ignores or un-ignores.
pub struct Ignored(Vec<(globset::GlobMatcher, bool)>);

impl Ignored {
    /// The rules at the vault's root and in `folder`.
    pub fn read(source: &dyn Source, folder: &str) -> Ignored {
        let mut rules = Vec::new();
        for folder in ["", folder] {
            let text = source
                .text(&path::join(folder, ".gitignore"))
                .ok()
                .flatten();
            rules.extend(
                text.iter()
                    .flat_map(|text| text.lines())
                    .filter_map(|line| rule(folder, line)),
            );
        }
        rules.reverse();
        Ignored(rules)
    }

    pub fn covers(&self, file: &str) -> bool {
        let ends = file
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([file.len()]);
        ends.map(|end| &file[..end]).any(|part| {
            let last = self.0.iter().find(|(glob, _)| glob.is_match(part));
            last.is_some_and(|(_, ignores)| *ignores)
        })
    }
}

fn rule(folder: &str, line: &str) -> Option<(globset::GlobMatcher, bool)> {
    let line = Some(line.trim()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
    let pattern = line.trim_start_matches('!').trim_end_matches('/');
    let anywhere = if pattern.contains('/') { "" } else { "**/" };
    let glob = path::join(
        folder,
        &format!("{anywhere}{}", pattern.trim_start_matches('/')),
    );
    let glob = GlobBuilder::new(&glob)
        .literal_separator(true)
        .build()
        .ok()?;
    Some((glob.compile_matcher(), !line.starts_with('!')))
}
