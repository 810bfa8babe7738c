//! Runs the rules on the result of a change: when it is proposed, and again when it is approved.

use std::collections::HashSet;

use jiff::civil::Date;

use crate::check::finding::redacted_excerpt;
use crate::check::rules::layout::size::{self, UNLOADED};
use crate::check::rules::notes::links::{DEAD_ANCHOR, DEAD_LINK};
use crate::check::rules::notes::secret::copied_mask;
use crate::check::{Finding, Policy, load, secret};
use crate::error::{Code, Error, Result};
use crate::guard::{self, Case};
use crate::ledger::change::plan::{Plan, Planned};
use crate::ledger::change::{Action, Change, Op};
use crate::markdown::Note;
use crate::vault::links::anchors::Anchors;
use crate::vault::links::resolve::{self, Resolver};
use crate::vault::memories::ledger_block::LedgerBlock;
use crate::vault::settings::Class;
use crate::vault::{Vault, path};

pub struct RuleResults {
    /// The loss rules that it breaks. Approval overrides them.
    pub losses: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

pub fn check(vault: &Vault, change: &Change, plan: &Plan, today: Date) -> Result<RuleResults> {
    let op = change.op;
    let mut warnings = past_load_limit(vault, plan);
    if op.records_a_known_state() {
        let losses = Vec::new();
        return Ok(RuleResults { losses, warnings });
    }
    for file in plan.files.iter().filter(|file| file.before.is_none()) {
        let old_name = file.moved_from.as_deref().unwrap_or("").as_bytes();
        ensure_no_new_secret("the new file's name", file.path.as_bytes(), &[old_name])?;
    }
    for file in plan.files.iter().filter(|file| path::is_note(&file.path)) {
        let is_origin = |other: &&Planned| Some(&other.path) == file.moved_from.as_ref();
        let origin = plan.files.iter().find(is_origin);
        let [before, after] = [&origin.unwrap_or(file).before, &file.after]
            .map(|bytes| bytes.clone().map(Note::from_bytes));
        let (before, after) = (before.as_ref(), after.as_ref());
        ensure_frontmatter(&file.path, before, after)?;
        warnings.extend(after.and_then(|after| copied_mask(&file.path, before, after)));
        if !op.governs_memories() {
            ensure_ungoverned(file, change, before, after)?;
        }
        if op != Op::Move && op != Op::Append && op != Op::Add {
            warnings.extend(broken_links(vault, &file.path, before, after));
        }
    }
    let is_attachment = |it: &&Planned| !path::is_note(&it.path) && !path::is_hidden(&it.path);
    for file in plan.files.iter().filter(is_attachment) {
        if op != Op::Move && file.after.is_none() {
            let empty = Note::from_bytes(Vec::new());
            warnings.extend(broken_links(vault, &file.path, Some(&empty), None));
        }
    }
    let (after, changed) = (plan.applied_to(&vault.source), plan.paths());
    let judgement = guard::judge(&Case::new(vault, after, &changed, today))?;
    match judgement.additions.first() {
        Some(finding) => Err(refusal(finding)),
        None => Ok(RuleResults {
            losses: judgement.losses,
            warnings: [judgement.warnings, warnings].concat(),
        }),
    }
}

fn past_load_limit(vault: &Vault, plan: &Plan) -> Vec<Finding> {
    let Some(limit) = load::limit(vault).filter(|_| Policy::unchecked(vault).is_on(&UNLOADED))
    else {
        return Vec::new();
    };
    let is_loaded = |file: &Planned| {
        let name = path::name(&file.path);
        vault.layout.main.as_deref() == Some(&*file.path)
            || limit.companions.iter().any(|(other, _)| *other == name)
    };
    if !plan.files.iter().any(is_loaded) {
        return Vec::new();
    }
    size::newly_unloaded(vault, &vault.with_source(plan.applied_to(&vault.source)))
}

/// Refuses any secret in `text` that is in none of the texts `known`.
pub fn ensure_no_new_secret(what: &str, text: &[u8], known: &[&[u8]]) -> Result<()> {
    let secrets = |bytes: &[u8]| {
        let text = crate::markdown::text::decode(bytes.to_vec()).0;
        let found = secret::find(&text).into_iter();
        found
            .map(|secret| (secret.name, text[secret.span].to_owned()))
            .collect::<Vec<_>>()
    };
    let found = secrets(text);
    let old: HashSet<_> = known
        .iter()
        .filter(|_| !found.is_empty())
        .flat_map(|known| secrets(known))
        .collect();
    let Some((name, _)) = found.iter().find(|secret| !old.contains(secret)) else {
        return Ok(());
    };
    let message = format!("{what} holds {name}, and memvet commits no secret");
    let hint = "write where the key is kept instead of the key itself";
    Err(Error::new(Code::Secret, message, hint))
}

/// A finding that a change would add, as the error that refuses the change.
pub fn refusal(finding: &Finding) -> Error {
    let code = match finding.rule {
        "duplicate" | "near-duplicate" => Code::Duplicate,
        "secret" => Code::Secret,
        "bad-provenance" | "provenance-forged" => Code::LedgerGuard,
        _ => Code::RuleViolation,
    };
    let (rule, path, line, message) = (finding.rule, &finding.path, finding.line, &finding.message);
    let related = finding.related.first().map(|place| &place.text);
    let quoted = related.or(finding.text.as_ref());
    let quoted = quoted.map(|text| format!(": {text}")).unwrap_or_default();
    let message = format!("this would break `{rule}` at {path}:{line}; {message}{quoted}");
    Error::new(code, message, &finding.hint)
}

fn ensure_frontmatter(path: &str, before: Option<&Note>, after: Option<&Note>) -> Result<()> {
    let (Some(after), None) = (after, before.and_then(Note::frontmatter_flaw)) else {
        return Ok(());
    };
    let problem = match after.frontmatter_flaw() {
        Some(flaw) => format!("would not parse: {}", redacted_excerpt(&flaw.to_string())),
        None if after.body == 0 && before.is_some_and(|before| before.body > 0) => {
            "would be gone, or not closed".to_owned()
        }
        None => return Ok(()),
    };
    let hint = "keep it valid YAML between two `---` lines";
    let message = format!("the frontmatter of {path} {problem}");
    Err(Error::new(Code::SyntaxBreak, message, hint).retriable())
}

fn ensure_ungoverned(
    file: &Planned,
    change: &Change,
    before: Option<&Note>,
    after: Option<&Note>,
) -> Result<()> {
    // `revise` may set the confidence, which decides nothing. Its diffs may not.
    let may_rate = change.op == Op::Revise
        && change
            .edits
            .iter()
            .all(|it| matches!(it.action, Action::Replace { .. }));
    let block = |note: Option<&Note>| {
        LedgerBlock::of(note?).map(|it| {
            if may_rate {
                it.without_confidence()
            } else {
                it
            }
        })
    };
    if block(before) == block(after) {
        return Ok(());
    }
    let message = format!(
        "only the lifecycle commands may write, change or remove the `ledger:` block of {}",
        file.path
    );
    let hint = "use `remember`, `revise`, `promote`, `retire` or `forget`";
    let mut error = Error::new(Code::LedgerGuard, message, hint);
    // To create or delete a memory, the same caller can succeed with `remember` or `forget`.
    error.retriable = before.is_none() || after.is_none();
    Err(error)
}

/// The links in other notes that lose their file, heading or block.
fn broken_links(
    vault: &Vault,
    file: &str,
    before: Option<&Note>,
    after: Option<&Note>,
) -> Vec<Finding> {
    let Some(before) = before else {
        return Vec::new();
    };
    let targets = |note: &Note| -> HashSet<String> {
        let structure = note.structure();
        let headings = structure.headings.iter().map(|it| it.source.clone());
        headings.chain(structure.block_ids.clone()).collect()
    };
    if after.is_some_and(|after| targets(before).is_subset(&targets(after))) {
        return Vec::new();
    }
    let (had, has) = (Anchors::of(before), after.map(Anchors::of));
    let mut findings = Vec::new();
    let inbound = Resolver::new(vault).inbound(file);
    for referrer in inbound.iter().filter(|referrer| referrer.path != file) {
        for link in &referrer.links {
            let subpath =
                resolve::split(link.syntax, &link.target).and_then(|(_, subpath)| subpath);
            let finds = |anchors: &Anchors| {
                subpath
                    .as_ref()
                    .is_none_or(|s| anchors.has(s) || anchors.has_slug(s))
            };
            let rule = match &has {
                None => &DEAD_LINK,
                Some(has) if finds(&had) && !finds(has) => &DEAD_ANCHOR,
                Some(_) => continue,
            };
            let target = redacted_excerpt(&link.target);
            let message = format!("the change breaks the link to `{target}`");
            let line = referrer.note.line_at(link.span.start);
            findings.push(Finding {
                class: Class::Advice,
                target: Some(target),
                ..Finding::new(rule, &referrer.path, line, message)
            });
        }
    }
    findings
}
