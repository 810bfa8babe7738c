//! `.ledger/baseline`: the findings that a person accepted, a line each.
//! A line holds digests of what the finding is about, so it outlasts moved lines and shows no text.

use crate::error::{Code, Error, Result};
use crate::sort::StableSort;
use crate::vault::files::Source;

pub const FILE: &str = ".ledger/baseline";
const HEADER: &str = "# memvet baseline, version ";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AcceptedFinding {
    /// The path and the rule are there for whoever reads the file. The digests cover both.
    pub path: String,
    pub rule: String,
    pub digests: Vec<String>,
}

pub fn read(source: &dyn Source) -> Result<Vec<AcceptedFinding>> {
    let text = source.text(FILE)?.unwrap_or_default();
    let mut accepted = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let invalid = |problem: &str, hint: &str| {
            let message = format!("{FILE}:{number} {problem}");
            Error::new(Code::InvalidSettings, message, hint)
        };
        if line
            .strip_prefix(HEADER)
            .is_some_and(|version| version.trim() != "1")
        {
            return Err(invalid(
                "has a version that this memvet cannot read",
                "upgrade memvet",
            ));
        }
        if line.starts_with('#') || line.trim().is_empty() {
            continue;
        }
        let [rule, digests, path] = line.splitn(3, '\t').collect::<Vec<_>>()[..] else {
            return Err(invalid(
                "is not a finding",
                "remove that line, or run `memvet baseline` again",
            ));
        };
        accepted.push(AcceptedFinding {
            path: path.to_owned(),
            rule: rule.to_owned(),
            digests: digests.split(',').map(str::to_owned).collect(),
        });
    }
    Ok(accepted)
}

pub fn write(mut accepted: Vec<AcceptedFinding>) -> String {
    accepted.stable_sort_by(Ord::cmp);
    let line = |one: &AcceptedFinding| {
        let path = one.path.replace(char::is_control, " ");
        format!("{}\t{}\t{path}\n", one.rule, one.digests.join(","))
    };
    format!("{HEADER}1\n") + &accepted.iter().map(line).collect::<String>()
}
