//! Glob lists from the settings, matched without regard to letter case or Unicode form.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use crate::markdown::normalize::folded;
use crate::vault::path;

/// A glob covers the paths that it matches and everything below them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Option<String>>")]
pub struct Globs {
    pub written: Vec<String>,
    /// The common shapes need no regular expression, which is slow to build.
    plain: Vec<Plain>,
    others: Option<GlobSet>,
}

#[derive(Clone, Debug)]
enum Plain {
    Everything,
    /// `Folder/**`, or a path with no wildcard.
    Below(String),
    /// `**/Name/**`.
    Part(String),
}

/// A list in a settings file, where an empty item is skipped.
impl TryFrom<Vec<Option<String>>> for Globs {
    type Error = String;

    fn try_from(items: Vec<Option<String>>) -> Result<Globs, String> {
        Globs::new(items.into_iter().flatten().collect())
            .map_err(|cause| format!("is wrong: {cause}\nwrite globs like \"Clippings/**\""))
    }
}

impl Globs {
    /// The error names the glob that is malformed.
    pub fn new(written: Vec<String>) -> Result<Globs, String> {
        let mut plain = Vec::new();
        let mut others = None;
        for glob in &written {
            let folded = folded(glob).replace('\\', "/");
            let folded = folded.trim_start_matches("./").trim_matches('/');
            let folded = folded.strip_suffix("/**").unwrap_or(folded);
            let literal = |text: &str| !text.contains(['*', '?', '[', '{']);
            match folded.strip_prefix("**/") {
                _ if folded == "**" => plain.push(Plain::Everything),
                Some(name) if literal(name) && !name.contains('/') => {
                    plain.push(Plain::Part(name.to_owned()));
                }
                _ if literal(folded) => plain.push(Plain::Below(folded.to_owned())),
                _ => {
                    for pattern in [folded, &format!("{folded}/**")] {
                        let built = GlobBuilder::new(pattern).literal_separator(true).build();
                        let built =
                            built.map_err(|e| format!("`{glob}` is no glob: {}", e.kind()))?;
                        others.get_or_insert_with(GlobSetBuilder::new).add(built);
                    }
                }
            }
        }
        let others = others.map(|set| set.build()).transpose();
        Ok(Globs {
            written,
            plain,
            others: others.map_err(|error| error.to_string())?,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    pub fn covers_everything(&self) -> bool {
        let is_all = |glob: &String| glob == "*";
        self.plain.iter().any(|it| matches!(it, Plain::Everything))
            || self.written.iter().any(is_all)
    }

    pub fn covers(&self, path: &str) -> bool {
        if self.is_empty() {
            return false;
        }
        let path = &*folded(path);
        let matches = |plain: &Plain| match plain {
            Plain::Everything => true,
            Plain::Below(folder) => path == folder || path::below(path, folder).is_some(),
            Plain::Part(name) => path.split('/').any(|part| part == name),
        };
        self.plain.iter().any(matches) || self.others.as_ref().is_some_and(|set| set.is_match(path))
    }
}
