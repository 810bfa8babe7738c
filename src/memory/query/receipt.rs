//! A receipt records what an answer rested on, so that anyone can ask later whether that still holds.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::candidate::Candidate;
use super::hit::{self, Hit, Standing, masked};
use super::{passages, recall};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::clock::Clock;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::history::as_of;
use crate::project::Project;
use crate::vault::Vault;

const VERSION: u64 = 1;
const FLAGS: [(Standing, &str); 3] = [
    (Standing::Stale, "cites-stale"),
    (Standing::Contested, "cites-contested"),
    (Standing::Superseded, "cites-superseded"),
];

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    version: u64,
    query: Option<String>,
    /// The day on which the sources had to be valid, if one was asked for.
    valid_at: Option<String>,
    generated_at: String,
    /// The last commit of the vault's history, if it has one.
    pub commit: Option<String>,
    /// One for each hit, in order.
    pub sources: Vec<ReceiptSource>,
    /// Any of `cites-stale`, `cites-contested` and `cites-superseded`.
    pub flags: Vec<&'static str>,
    /// Of all the other fields.
    pub digest: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ReceiptSource {
    id: Option<String>,
    path: String,
    line: usize,
    /// Of a memory's whole note, or of the lines of an entry or passage.
    hash: String,
    standing: Standing,
}

#[derive(Serialize, JsonSchema)]
pub struct Verification {
    /// How many sources the receipt has.
    pub sources: usize,
    /// Those that are not as they were.
    pub changes: Vec<SourceChange>,
}

#[derive(Serialize, JsonSchema)]
pub struct SourceChange {
    /// These three are as the receipt has them.
    pub id: Option<String>,
    pub path: String,
    pub line: u64,
    /// `gone`, `changed`, or `standing` if the text is the same.
    pub change: &'static str,
    /// Its standing then.
    pub was: String,
    /// Its standing now, if it can still be found.
    pub now: Option<Standing>,
}

impl Receipt {
    /// One that cites nothing yet.
    pub fn blank(
        vault: &Vault,
        clock: &Clock,
        query: Option<&str>,
        valid_at: Option<Date>,
    ) -> Result<Receipt> {
        let commit = match as_of::stores(vault)?.first() {
            Some(store) => store.head()?,
            None => None,
        };
        Ok(Receipt {
            version: VERSION,
            query: query.map(masked),
            valid_at: valid_at.map(|day| day.to_string()),
            generated_at: clock.iso(),
            commit: commit.map(|head| head.oid.as_str().to_owned()),
            sources: Vec::new(),
            flags: Vec::new(),
            digest: String::new(),
        })
    }

    /// What is printed is masked, and the digest has to cover what is printed.
    pub fn citing(&self, hits: &[Hit]) -> Receipt {
        let source = |hit: &Hit| ReceiptSource {
            id: hit.id.as_deref().map(masked),
            path: masked(&hit.path),
            line: hit.line,
            hash: hit.hash.clone(),
            standing: hit.standing,
        };
        let is_cited = |flag: &&(Standing, &str)| hits.iter().any(|hit| hit.standing == flag.0);
        let mut receipt = Receipt {
            sources: hits.iter().map(source).collect(),
            flags: FLAGS.iter().filter(is_cited).map(|flag| flag.1).collect(),
            ..self.clone()
        };
        receipt.digest = digest_of(json!(receipt));
        receipt
    }
}

/// Keys are sorted, since a program that stores the receipt may reorder them.
fn digest_of(mut receipt: Value) -> String {
    if let Some(fields) = receipt.as_object_mut() {
        fields.remove("digest");
    }
    receipt.sort_all_objects();
    digest::labelled(receipt.to_string().as_bytes())
}

/// The receipt in `given`, which may also be the reply that held it, or that reply's data.
pub fn intact(given: &Value) -> Result<&Value> {
    let places = [&given["data"]["receipt"], &given["receipt"], given];
    let is_one = |it: &&Value| it["sources"].is_array() && it["version"].is_u64();
    let receipt = places.into_iter().find(is_one).ok_or_else(|| {
        let hint = "give what `memvet recall --receipt --json` printed";
        Error::usage("the JSON holds no receipt", hint)
    })?;
    let version = &receipt["version"];
    if *version != VERSION {
        let message = format!("the receipt has version {version}, and this memvet reads {VERSION}");
        return Err(Error::usage(message, "upgrade memvet"));
    }
    if receipt["digest"] != digest_of(receipt.clone()) {
        let message = "the receipt was edited: its digest does not match";
        let hint = "verify the original, or get a new one with `memvet recall --receipt --json`";
        return Err(Error::new(Code::Tampered, message, hint));
    }
    Ok(receipt)
}

/// What has become of a receipt's `sources`. They are sought among what `recall` can find, and never opened by the receipt's paths. So one
/// that the zones exclude is simply gone.
pub fn changes(
    vault: &Vault,
    project: Option<&Project>,
    sources: &[Value],
    valid_at: &Value,
    mut ageing: Ageing,
) -> Vec<SourceChange> {
    fn text(value: &Value) -> &str {
        value.as_str().unwrap_or_default()
    }

    let paths: HashSet<&str> = sources.iter().map(|it| text(&it["path"])).collect();
    let is_other = |file: &str| !paths.contains(&*masked(file));
    let today = ageing.day;
    ageing.day = text(valid_at).parse().unwrap_or(today);
    let (memories, contests) = (vault.all_memories(), hit::contests(vault));
    let mut passages = passages::loaded(vault, true, today);
    for everywhere in [false, true] {
        passages.extend(passages::of(vault, &is_other, everywhere, today));
    }
    let mut candidates = recall::candidates(vault, &memories, &passages);
    candidates.retain(|it| matches!(it, Candidate::Memory(..)) || !is_other(it.path()));
    // By its text in its file, on its old line if that text is there twice; then by its name.
    let keys = |path: &str, hash: &str, line: u64| {
        [format!("{hash} {line} {path}"), format!("{hash} - {path}")]
    };
    let (mut places, mut files) = (HashMap::new(), HashSet::new());
    for (at, candidate) in candidates.iter().enumerate() {
        let (path, (note, span)) = (masked(candidate.path()), candidate.source());
        let line = note.line_at(span.start) as u64;
        for key in keys(&path, &candidate.hash(), line) {
            places.entry(key).or_insert(at);
        }
        if let Candidate::Memory(_, memory) = candidate {
            places.entry(masked(memory.name())).or_insert(at);
        }
        files.insert(path);
    }
    let change = |source: &Value| {
        let (id, path) = (source["id"].as_str(), text(&source["path"]));
        let (hash, line) = (text(&source["hash"]), source["line"].as_u64().unwrap_or(0));
        let [on_line, in_file] = keys(path, hash, line);
        let mut known = [&on_line, &in_file, id.unwrap_or(path)].into_iter();
        let found = known
            .find_map(|key| places.get(key))
            .map(|at| candidates[*at]);
        let now = found.map(|it| recall::hit_of(it, vault, project, &memories, &contests, ageing));
        let is_same = found.is_some_and(|it| it.hash() == hash);
        let change = match &now {
            None if id.is_some() || !files.contains(path) => "gone",
            Some(now) if is_same && json!(now.standing) == source["standing"] => {
                return None;
            }
            _ if is_same => "standing",
            _ => "changed",
        };
        Some(SourceChange {
            id: id.map(str::to_owned),
            path: path.to_owned(),
            line,
            change,
            was: text(&source["standing"]).to_owned(),
            now: now.map(|hit| hit.standing),
        })
    };
    sources.iter().filter_map(change).collect()
}
