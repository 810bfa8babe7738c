//! `read` and `list`: a file's text, and a folder's names.

use crate::check::rules::memories::lifecycle::Ageing;
use crate::memory::query::browse::{self, Item, ItemKind};
use crate::memory::query::fields::{self, Field};
use crate::memory::query::hit::Standing;
use crate::memory::query::read::{self, FileText, Lines};
use crate::ops::prelude::*;

const USUAL_LIMIT: usize = 1000;

/// Print a note with its secrets masked, and say if it is superseded, stale or contested
#[derive(Args, JsonSchema)]
pub struct Read {
    /// The file, from the vault's root; ALIAS:PATH in a mount
    path: String,
    /// Only these lines, both included; the hash is still the whole file's
    #[arg(long, value_name = "A:B")]
    lines: Option<Lines>,
    #[command(flatten)]
    #[serde(flatten)]
    as_of: AsOf,
}

impl Read {
    fn read(&self, context: &Context, path: &str) -> Result<FileText> {
        let (vault, clock) = context.vault_and_clock(&self.as_of)?;
        let text = read::read(&vault, path, self.lines)?;
        // The code of today says nothing about the memory of another day.
        let project = self.as_of.as_of.is_none().then(|| context.project(&vault));
        let standing = read::standing(
            &vault,
            project.as_ref(),
            &text.path,
            self.lines,
            Ageing::of(&vault, &clock)?,
        );
        Ok(FileText { standing, ..text })
    }
}

impl Operation for Read {
    const NAME: &str = "read";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "Projects/Garden.md --lines 1:40";
    type Output = FileText;

    fn run(&self, context: &Context) -> Result<FileText> {
        let Some((mounted, path)) = context.mount_of(&self.path)? else {
            return self.read(context, &self.path);
        };
        let text = self.read(&mounted.context, path)?;
        Ok(FileText {
            path: mounted.name(&text.path),
            vault: Some(mounted.alias),
            ..text
        })
    }

    fn prints_data(&self) -> bool {
        true
    }

    fn text(&self, output: &FileText, screen: &mut Screen) {
        screen.lines(&output.content);
        if let Some(it) = output
            .standing
            .as_ref()
            .filter(|it| it.standing != Standing::Current)
        {
            let mut said = match (it.standing, &it.superseded_by) {
                (Standing::Superseded, Some(next)) => format!("this note is superseded by {next}"),
                (Standing::Superseded, None) => {
                    "this note is superseded: it was retired or forgotten".to_owned()
                }
                (Standing::Contested, _) => format!(
                    "a fact in this note is contested: {}",
                    it.conflicts.join(", ")
                ),
                _ => "this note is stale".to_owned(),
            };
            said.extend(it.doubts.iter().map(|doubt| format!("; {doubt}")));
            screen.end().put(Style::Note, "note: ").lines(said);
        }
        if output.masked {
            screen.end().put(Style::Note, "note: ");
            screen.lines("[secret] stands for a key that the file still holds");
        }
    }
}

/// List the files and folders in a folder
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct List {
    /// The folder; by default the vault's root
    #[arg(value_name = "DIR")]
    path: Option<String>,
    /// List the frontmatter keys of the notes below it instead, with their types and values
    #[arg(long)]
    fields: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Listed {
    /// `.` is the vault's root.
    path: String,
    /// Empty with `fields`.
    entries: Vec<Item>,
    /// With `fields`: how many notes were read, and their keys, the most used first.
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<Field>>,
    truncated: bool,
    omitted: usize,
}

impl Operation for List {
    const NAME: &str = "list";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "Projects";
    type Output = Listed;

    fn run(&self, context: &Context) -> Result<Listed> {
        let given = self.path.as_deref().unwrap_or(".");
        let Some((mounted, path)) = context.mount_of(given)? else {
            return self.list(context, given);
        };
        let listed = self.list(&mounted.context, path)?;
        Ok(Listed {
            path: mounted.name(&listed.path),
            ..listed
        })
    }

    fn prints_data(&self) -> bool {
        true
    }

    fn text(&self, output: &Listed, screen: &mut Screen) {
        for item in &output.entries {
            match item.kind {
                ItemKind::Dir => screen.put(Style::Note, format!("{}/", item.name)).end(),
                ItemKind::File => screen.line(&item.name),
            };
        }
        if let Some((fields, notes)) = output.fields.as_ref().zip(output.notes) {
            show_fields(fields, notes, screen);
        }
        screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
    }
}

impl List {
    fn list(&self, context: &Context, path: &str) -> Result<Listed> {
        let vault = if self.fields {
            context.vault()?
        } else {
            context.settings()?
        };
        let (folder, items) = browse::list(&vault, path)?;
        let mut listed = Listed {
            path: if folder.is_empty() { "." } else { &folder }.to_owned(),
            ..Listed::default()
        };
        if self.fields {
            let (notes, fields) = fields::below(&vault, &folder);
            let (fields, omitted) = self.paging.cut(fields, USUAL_LIMIT);
            (listed.notes, listed.fields, listed.omitted) = (Some(notes), Some(fields), omitted);
        } else {
            (listed.entries, listed.omitted) = self.paging.cut(items, USUAL_LIMIT);
        }
        listed.truncated = listed.omitted > 0;
        Ok(listed)
    }
}

fn show_fields(fields: &[Field], notes: usize, screen: &mut Screen) {
    let notes = counted(notes, "note");
    if fields.is_empty() {
        screen.lines(format!("no fields to show, in {notes}"));
    }
    for field in fields {
        let facts = [
            (true, format!("{} of {notes}", field.count)),
            (!field.types.is_empty(), field.types.join(" or ")),
            (field.distinct > 0, counted(field.distinct, "value")),
            (field.looks_like_enum, "like an enum".to_owned()),
            (
                field.declared == Some(false),
                "not in the schema".to_owned(),
            ),
        ];
        let facts = Vec::from_iter(facts.into_iter().filter(|it| it.0).map(|it| it.1));
        screen
            .put(Style::Strong, &field.key)
            .line(format!(" ({})", facts.join(", ")));
        if !field.examples.is_empty() {
            screen.plain("  ").line(field.examples.join(" | "));
        }
    }
}
