//! `serve --export`: the page with the replies that it would ask for, as files that need no server.

mod public;

use std::fmt::{self, Display};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::{call, markup, page};
use crate::error::{Code, Error, Result};
use crate::markdown::text::counted;
use crate::ops::Context;
use crate::ops::serving::{export, pulse};
use crate::output::json::{envelope, line};

/// Marks a folder as an export's, which the next may replace.
const MARK: &str = ".memvet-export";
const FILES: [&str; 4] = ["index.html", "style.css", "icon.svg", "app.js"];
const DATA: &str = "data";
/// The server sends its policy as a header. Here it must be in the page.
const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'">"#;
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
    // A vault that cannot be read must not cost the last export.
    context.vault()?;
    let site = Site::emptied(folder)?;
    site.write("style.css", page::STYLE)?;
    site.write("icon.svg", page::ICON)?;
    let count = if is_public {
        let memories = export::public_memories(context)?;
        site.write("app.js", public::SCRIPT)?;
        site.write_index(&public::page(&memories))?;
        Count::Memories(memories.len())
    } else {
        write_views(context, &site)?;
        let notes = write_notes(context, &site)?;
        site.write("app.js", &page::script())?;
        site.write_index(&page::INDEX.replace("<body>", "<body data-exported>"))?;
        Count::Notes(notes)
    };
    let index = folder.join(FILES[0]);
    Ok(Exported { index, count })
}

/// Whole lists, which the page then pages and searches by itself.
fn write_views(context: &Context, site: &Site) -> Result<()> {
    let all = u32::MAX;
    let views = [
        ("pending", json!({"diffs": true, "limit": all})),
        ("log", json!({"limit": MOST_ACTIVITY})),
        (
            "diff",
            json!({"since": "365d", "limit": 10 * MOST_ACTIVITY}),
        ),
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

struct Site<'a>(&'a Path);

impl Site<'_> {
    /// Takes out all that an earlier export wrote, or a public one could lie beside private data.
    fn emptied(folder: &Path) -> Result<Site<'_>> {
        let is_hidden = |it: &fs::DirEntry| it.file_name().as_encoded_bytes().starts_with(b".");
        let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
        if !folder.join(MARK).exists() && !entries.all(|it| is_hidden(&it)) {
            let message = format!("{} holds files that no export wrote", folder.display());
            return Err(Error::new(
                Code::TargetExists,
                message,
                "name a new or empty folder",
            ));
        }
        let unless_absent = |removed: io::Result<()>| match removed {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        };
        let mut files = FILES.iter().map(|name| fs::remove_file(folder.join(name)));
        unless_absent(fs::remove_dir_all(folder.join(DATA)))
            .and_then(|()| files.try_for_each(unless_absent))
            .map_err(|cause| Error::io(format!("empty {}", folder.display()), cause))?;
        let site = Site(folder);
        site.write(MARK, "1\n").map(|()| site)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.0.join(name);
        fs::create_dir_all(file.parent().unwrap_or(self.0))
            .and_then(|()| fs::write(&file, text))
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
    }

    fn write_index(&self, html: &str) -> Result<()> {
        self.write(
            FILES[0],
            &html.replacen("<title>", &format!("{POLICY}\n    <title>"), 1),
        )
    }

    /// As a script, since a page on disk may load those and no JSON.
    fn write_reply(&self, file: &str, operation: &str, data: Result<Value>) -> Result<()> {
        let reply = envelope(operation, data.map(|it| markup::marked_up(operation, it)));
        let reply = line(&reply).replace('<', "\\u003c");
        let script = format!("document.currentScript.reply = {reply};\n");
        self.write(&format!("{DATA}/{file}.js"), &script)
    }
}
