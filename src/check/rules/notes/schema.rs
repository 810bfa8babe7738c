//! `schema`: frontmatter is as the setting of that name declares it.

use serde_json::Value;

use crate::check::Finding;
use crate::check::finding::{redacted_excerpt, redacted_field};
use crate::check::policy;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::markdown::Note;
use crate::suggest;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::schema::{self, Declaration, FieldType};

rule!(
    SCHEMA,
    "schema",
    Hygiene,
    "A note's frontmatter is not as the setting `schema` declares it",
    "correct the frontmatter, or `schema` in .ledger/memvet.yaml"
);

pub const FAMILY: Family = Family {
    rules: &[SCHEMA],
    judge: RuleFn::Files(judge),
};

fn judge(context: &VaultContext, findings: &mut Vec<Finding>) {
    let declared = &context.vault.settings.schema;
    if declared.is_empty() {
        return;
    }
    for (_, file, note) in context.notes() {
        // The rule `frontmatter` reports what does not parse.
        if note.frontmatter_flaw().is_some() {
            continue;
        }
        let fields = schema::fields(&note);
        let has_own_fields =
            note.body > 0 && context.vault.layout.role(file) != Some(FileRole::Note);
        for (key, wanted) in declared {
            let applies = wanted.paths.covers(file) || (wanted.paths.is_empty() && has_own_fields);
            let names = fields.iter().map(|(name, _)| name.as_str());
            let misspelled =
                || suggest::nearest(key, names.filter(|it| !declared.contains_key(*it)));
            let (name, problem) = match fields.iter().find(|(name, _)| name == key) {
                _ if !applies => continue,
                Some((_, value)) => (key.as_str(), misfit(key, value, wanted)),
                None if note.below(&format!("{key}.")).next().is_some() => {
                    let kind = wanted.kind.map(FieldType::name);
                    (
                        key.as_str(),
                        kind.map(|it| format!("is a mapping, not a {it}")),
                    )
                }
                None if !wanted.required => continue,
                None => match misspelled() {
                    Some(name) => {
                        let near = redacted_excerpt(name);
                        (
                            name,
                            Some(format!("is missing; is `{near}` meant to be it?")),
                        )
                    }
                    None => ("", Some("is missing".to_owned())),
                },
            };
            let finding = problem.map(|problem| {
                Finding::new(
                    &SCHEMA,
                    file,
                    line_of(&note, name),
                    format!("`{key}` {problem}"),
                )
            });
            let finding = finding.filter(|it| !policy::is_silenced(&note, it));
            findings.extend(finding.map(|it| it.marked(key)));
        }
    }
}

fn misfit(key: &str, value: &Value, wanted: &Declaration) -> Option<String> {
    let Some(kind) = FieldType::of(value) else {
        return wanted.required.then(|| "is empty".to_owned());
    };
    // A title may well be `1984`.
    let fits =
        |it: &FieldType| *it == kind || (*it == FieldType::String && kind != FieldType::List);
    if let Some(other) = wanted.kind.filter(|it| !fits(it)) {
        return Some(format!("is a {}, not a {}", kind.name(), other.name()));
    }
    let choices = Vec::from_iter(wanted.values.iter().map(String::as_str));
    let wrong = schema::texts(value).find(|it| !choices.is_empty() && !choices.contains(it))?;
    let hint = suggest::suggest(wrong, &choices);
    Some(format!(
        "cannot be `{}`; {hint}",
        redacted_field(key, wrong)
    ))
}

/// The line of a top-level key, or else the first.
fn line_of(note: &Note, key: &str) -> usize {
    let found = note.text[..note.body].find(&format!("\n{key}:"));
    found.map_or(1, |at| note.line_at(at + 1))
}
