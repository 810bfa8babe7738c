//! Who wrote what the memory says, for `recall --by`.

use std::collections::{HashMap, HashSet};

use super::candidate::Candidate;
use crate::check::secret;
use crate::error::Result;
use crate::guard::line_key;
use crate::ledger::account::Account;
use crate::ledger::account::timeline::changes::Dated;
use crate::vault::Vault;

/// What one actor, or one session, wrote.
pub struct Authorship<'a> {
    name: &'a str,
    /// By path, the lines that still stand in their words.
    lines: HashMap<String, HashSet<String>>,
}

impl<'a> Authorship<'a> {
    pub fn of(account: &Account, vault: &Vault, name: &'a str) -> Result<Authorship<'a>> {
        let mut lines: HashMap<String, HashSet<String>> = HashMap::new();
        for Dated { change, record, .. } in
            account.changes(vault, None, &|file| vault.guards(file))?
        {
            let is_theirs = record
                .actor
                .iter()
                .chain(&record.session)
                .any(|it| it.eq_ignore_ascii_case(name));
            if let Some(new) = change.new.filter(|_| is_theirs) {
                lines
                    .entry(new.path)
                    .or_default()
                    .extend(new.text.lines().map(line_key));
            }
        }
        Ok(Authorship { name, lines })
    }

    pub(super) fn covers(&self, candidate: Candidate) -> bool {
        let (note, span) = candidate.source();
        let has_a_line = |own: &HashSet<String>| {
            secret::redacted_part(note, span)
                .lines()
                .any(|it| own.contains(&line_key(it)))
        };
        matches!(candidate, Candidate::Memory(_, it) if it.source.as_deref() == Some(self.name))
            || self.lines.get(candidate.path()).is_some_and(has_a_line)
    }
}
