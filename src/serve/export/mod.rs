//! `serve --export`: the page with the replies that it would ask for, as files that need no server.

mod public;
mod site;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::{call, page};
use crate::error::Result;
use crate::markdown::text::counted;
use crate::ops::Context;
use crate::ops::serving::{export, pulse};
use site::Site;

const MOST_ACTIVITY: usize = 1000;

#[derive(Serialize)]
pub struct Exported {
    /// The file to open.
    index: PathBuf,
    #[serde(flatten)]
    count: Count,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Count {
    Notes(usize),
    Memories(usize),
}

impl Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.index.display();
        match self.count {
            Count::Notes(count) => write!(
                f,
                "wrote {index}, with the history and {}; only `--public` is fit to publish",
                counted(count, "note")
            ),
            Count::Memories(0) => write!(
                f,
                "wrote {index}; it is empty, as no canonical memory is tagged `public`"
            ),
            Count::Memories(count) => {
                write!(f, "wrote {index}, with {}", counted(count, "public memory"))
            }
        }
    }
}

pub fn write(context: &Context, folder: &Path, is_public: bool) -> Result<Exported> {
    let site = Site::emptied(folder, &context.vault()?)?;
    site.write("style.css", page::STYLE)?;
    site.write("icon.svg", page::ICON)?;
    let count = if is_public {
        let memories = export::public_memories(context)?;
        site.write("app.js", public::SCRIPT)?;
        site.write_index(&public::page(&memories))?;
        Count::Memories(memories.len())
    } else {
        site.keep_out_of_the_vaults_history()?;
        write_views(context, &site)?;
        let notes = write_notes(context, &site)?;
        site.write("app.js", &page::script())?;
        site.write_index(&page::INDEX.replace("<body>", "<body data-exported>"))?;
        Count::Notes(notes)
    };
    let index = folder.join("index.html");
    Ok(Exported { index, count })
}

/// Whole lists, which the page then pages and searches by itself.
fn write_views(context: &Context, site: &Site) -> Result<()> {
    let all = u32::MAX;
    let views = [
        ("pending", json!({"diffs": true, "limit": all})),
        ("log", json!({"limit": MOST_ACTIVITY})),
        ("diff", json!({"since": "90d", "limit": all})),
        ("guard", json!({"worktree": true})),
        ("recall", json!({"limit": all})),
        ("conflicts", json!({"limit": all})),
        ("sweep", json!({"dry_run": true, "limit": all})),
        ("check", json!({"trend": true})),
        ("fix", json!({})),
    ];
    for (name, input) in views {
        site.write_reply(name, name, call(context, name, input))?;
    }
    let passages = call(context, "recall", json!({"notes": true, "limit": all}));
    site.write_reply("passages", "recall", passages)?;
    let steps = json!({"since": "2000-01-01", "steps": true, "limit": 100 * MOST_ACTIVITY});
    site.write_reply("steps", "diff", call(context, "diff", steps))?;
    // The rest of it tells of this machine.
    let load = call(context, "status", json!({})).map(|it| json!({"load": it["load"]}));
    site.write_reply("status", "status", load)?;
    site.write_reply("pulse", "pulse", pulse::of(context))
}

/// A file for each note, numbered so that no name of the vault's becomes a path; and all links.
fn write_notes(context: &Context, site: &Site) -> Result<usize> {
    let mut notes = Vec::new();
    export::notes(context, |path, text, outbound| {
        site.write_reply(&format!("note-{}", notes.len()), "read", text)?;
        notes.push(json!({"path": path, "outbound": outbound}));
        Ok(())
    })?;
    let count = notes.len();
    site.write_reply("links", "links", Ok(json!({"notes": notes})))?;
    Ok(count)
}
