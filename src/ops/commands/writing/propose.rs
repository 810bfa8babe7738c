//! `propose replace`, `create`, `delete` and `move`: changes that wait for a person.

use crate::ledger::change::Change;
use crate::memory::write::{edit, sections};
use crate::ops::input;
use crate::ops::prelude::*;
use crate::vault::Vault;

/// Propose to replace exact text, or a section, in a note
#[derive(Args, JsonSchema)]
#[schemars(extend("anyOf" = [
    {"required": ["old"], "properties": {"old": {"type": "array", "items": {"type": "string"}}}},
    {"required": ["section"]},
]))]
pub struct Replace {
    /// The note
    path: String,
    /// The text to find; may be repeated
    #[arg(long, required_unless_present = "section", allow_hyphen_values = true)]
    #[serde(default)]
    old: Vec<Text>,
    /// Replace all that is below this heading instead; may be repeated
    #[arg(long, value_name = "HEADING", conflicts_with_all = ["old", "count"])]
    #[serde(default)]
    section: Vec<String>,
    /// What to put in its place; one for each old text or section
    #[arg(long, required = true, allow_hyphen_values = true)]
    new: Vec<Text>,
    /// How often the old text occurs, by default once; one number for all, or one for each
    #[arg(long, value_name = "N")]
    #[serde(default)]
    count: Vec<usize>,
    /// The hash that `read` gave, so that a note that has changed since is refused
    #[arg(long)]
    hash: Option<String>,
    /// Why, for the person who decides
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
}

/// Propose a new note
#[derive(Args, JsonSchema)]
#[schemars(extend("anyOf" = [
    {"required": ["text"], "properties": {"text": {"type": "string"}}},
    {"required": ["template"]},
]))]
pub struct Create {
    /// Where it is to be
    path: String,
    /// Its whole text; `-` reads it from stdin
    #[arg(required_unless_present = "template", allow_hyphen_values = true)]
    text: Option<Text>,
    /// Start from this template of the vault instead, such as `Decision`
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    template: Option<String>,
    /// The text for one of the template's headings; may be repeated
    #[arg(
        long,
        value_name = "HEADING=TEXT",
        requires = "template",
        conflicts_with = "text"
    )]
    #[serde(default)]
    section: Vec<String>,
    /// Why, for the person who decides
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
}

/// Propose to delete a note; the reply lists the links that would die
#[derive(Args, JsonSchema)]
pub struct Delete {
    /// The note
    path: String,
    /// The hash that `read` gave, so that a note that has changed since is refused
    #[arg(long)]
    hash: Option<String>,
    /// Why, for the person who decides
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
}

/// Propose to move or rename a file; the links to it, and its own, are repointed
#[derive(Args, JsonSchema)]
pub struct Move {
    /// The note or attachment
    from: String,
    /// Its new path, or the folder to put it in
    to: String,
    /// The hash that `read` gave, so that a note that has changed since is refused
    #[arg(long)]
    hash: Option<String>,
    /// Why, for the person who decides
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
}

/// Files the change that `build` makes of the vault that `path` lies in, as it is under the lock.
fn file(
    context: &Context,
    path: &str,
    reason: &Text,
    build: &dyn Fn(&Vault, &str) -> Result<Change>,
) -> Result<Outcome> {
    if reason.trim().is_empty() {
        let message = "the reason is empty";
        let hint = "say in `--reason` why the change is right";
        return Err(Error::usage(message, hint));
    }
    context.write_at(path, |context, path| {
        let mut writer = context.ledger_writer()?;
        let change = build(&writer.vault, path)?;
        writer.submit(&change, Some(reason))
    })
}

impl WriteOperation for Replace {
    const NAME: &str = "propose replace";
    const EXAMPLE: &str = "Plan.md --old 'in May' --new 'in June' --reason 'The launch moved.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        if !self.section.is_empty() {
            if self.section.len() != self.new.len() {
                let hint = "give one `--new` for each `--section`";
                return Err(Error::usage("the sections and texts do not pair up", hint));
            }
            let pairs = self.section.iter().zip(&self.new);
            let bodies = Vec::from_iter(pairs.map(|(heading, body)| (&**heading, &**body)));
            return file(context, &self.path, &self.reason, &|vault, path| {
                sections::replace(vault, path, self.hash.as_deref(), &bodies)
            });
        }
        let replacements = input::replacements(&self.old, &self.new, &self.count)?;
        file(context, &self.path, &self.reason, &|vault, path| {
            edit::replace(vault, path, self.hash.as_deref(), replacements.clone())
        })
    }
}

impl WriteOperation for Create {
    const NAME: &str = "propose create";
    const EXAMPLE: &str = "Projects/Pond.md '# Pond' --reason 'A new project.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let bodies = self.section.iter().map(|it| it.split_once('='));
        let bodies = bodies.collect::<Option<Vec<_>>>().ok_or_else(|| {
            let hint = "write it like `--section 'The question=Which pump?'`";
            Error::usage(
                "a section has no `=` between its heading and its text",
                hint,
            )
        })?;
        let text = self.text.clone().unwrap_or_default();
        file(
            context,
            &self.path,
            &self.reason,
            &|vault, path| match &self.template {
                Some(name) => sections::create(vault, path, name, &bodies, &context.clock),
                None => edit::create(vault, path, text.non_empty()?),
            },
        )
    }
}

impl WriteOperation for Delete {
    const NAME: &str = "propose delete";
    const EXAMPLE: &str = "Scratch.md --reason 'Its content is in Plan.md now.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        file(context, &self.path, &self.reason, &|vault, path| {
            edit::delete(vault, path, self.hash.as_deref())
        })
    }
}

impl WriteOperation for Move {
    const NAME: &str = "propose move";
    const EXAMPLE: &str = "Pond.md Projects/Pond.md --reason 'It is a project now.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let place = |given| {
            Ok::<_, Error>(
                context
                    .mount_of(given)?
                    .map(|(it, path)| (it.alias, path))
                    .unzip(),
            )
        };
        let ((here, _), (there, to)) = (place(&self.from)?, place(&self.to)?);
        if here != there {
            let message = "a note cannot move from one vault to another";
            return Err(Error::usage(
                message,
                "propose to create it there, and then to delete it here",
            ));
        }
        file(context, &self.from, &self.reason, &|vault, from| {
            edit::relocate(vault, from, to.unwrap_or(&self.to), self.hash.as_deref())
        })
    }
}

/// Propose a unified diff to one note
#[derive(Args, JsonSchema)]
pub struct Patch {
    /// The note
    path: String,
    /// The diff; `-` reads it from stdin
    #[arg(value_name = "DIFF", allow_hyphen_values = true)]
    patch: Text,
    /// The hash that `read` gave; only a new note has none
    #[arg(long)]
    hash: Option<String>,
    /// Why, for the person who decides
    #[arg(long, allow_hyphen_values = true)]
    reason: Text,
}

impl WriteOperation for Patch {
    const NAME: &str = "propose patch";
    const EXAMPLE: &str = "Plan.md - --hash HASH --reason 'The launch moved.' < plan.diff";

    fn write(&self, context: &Context) -> Result<Outcome> {
        file(context, &self.path, &self.reason, &|vault, path| {
            edit::patch(vault, path, self.hash.as_deref(), &self.patch)
        })
    }
}
