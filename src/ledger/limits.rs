//! How long the labels of a write may be, in characters. They go into every listing and into git.

use crate::error::{Error, Result};

pub const LONGEST_REASON: usize = 65_536;
pub const LONGEST_ENTITY: usize = 1024;
pub const LONGEST_TAG: usize = 256;
pub const MOST_TAGS: usize = 100;

pub fn ensure_reason_fits(reason: &str) -> Result<()> {
    ensure_at_most(
        "a reason",
        reason.chars().count(),
        LONGEST_REASON,
        "characters",
    )
}

pub fn ensure_labels_fit(entity: Option<&str>, tags: &[String]) -> Result<()> {
    let length = |text: &str| text.chars().count();
    let longest_tag = tags.iter().map(|tag| length(tag)).max().unwrap_or(0);
    ensure_at_most(
        "an entity",
        entity.map_or(0, length),
        LONGEST_ENTITY,
        "characters",
    )?;
    ensure_at_most("a tag", longest_tag, LONGEST_TAG, "characters")?;
    ensure_at_most("a memory", tags.len(), MOST_TAGS, "tags")
}

fn ensure_at_most(what: &str, count: usize, most: usize, unit: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    let message = format!("{what} may have {most} {unit} at most, and this one has {count}");
    Err(Error::usage(
        message,
        "shorten it; the details belong in the text",
    ))
}
