//! A vault as it was at one commit of its history.

use jiff::Timestamp;

use super::store::{Store, StoreLocation};
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::git::Commit;
use crate::ledger::{history, visibility};
use crate::vault::Vault;
use crate::vault::profile::ProfileName;
use crate::vault::settings::Settings;
use crate::vault::settings::zones::Zones;

/// What `--as-of` names.
enum PointInHistory<'a> {
    Time(Timestamp),
    Transaction(&'a str),
    Revision(&'a str),
}

impl PointInHistory<'_> {
    fn parse<'a>(given: &'a str, clock: &Clock) -> Result<PointInHistory<'a>> {
        match clock.until(given) {
            Some(time) => Ok(PointInHistory::Time(time)),
            None if given.starts_with("txn_") => Ok(PointInHistory::Transaction(given)),
            // With a colon git would look for a path, and say whether an excluded one exists.
            None if given.is_empty() || given.contains(':') => Err(unknown(given)),
            None => Ok(PointInHistory::Revision(given)),
        }
    }

    fn commit(&self, store: &Store) -> Result<Option<Commit>> {
        let Some(head) = store.head()? else {
            return Ok(None);
        };
        match self {
            PointInHistory::Time(time) => store.repo.commit_at(&head.oid, *time),
            PointInHistory::Transaction(id) => match history::find(store, id) {
                Err(error) if error.code == Code::NotFound => Ok(None),
                found => found.map(|transaction| Some(transaction.commit)),
            },
            // On some names, such as `@{upstream}` where there is none, git gives up.
            PointInHistory::Revision(name) => Ok(store.repo.commit(name).ok().flatten()),
        }
    }
}

/// The vault `now` with the files and settings that it had `when`, under today's zones, and the
/// time that `when` stands for.
pub fn vault(
    now: &Vault,
    when: &str,
    clock: &Clock,
    profile: Option<ProfileName>,
) -> Result<(Vault, Timestamp)> {
    let moment = PointInHistory::parse(when, clock)?;
    let mut is_known = matches!(
        moment,
        PointInHistory::Time(_) | PointInHistory::Transaction(_)
    );
    for store in &stores(now)? {
        let commit = moment.commit(store)?;
        is_known |= commit.is_some();
        let files = store.files_at(commit.as_ref());
        if let Some(commit) = commit.filter(|_| files.is_folder("")) {
            let mut settings = Settings::read(&*files)?;
            settings.profile = profile.or(settings.profile);
            let time = match moment {
                PointInHistory::Time(time) => time,
                _ => commit.time,
            };
            let zones = Zones::clone(&now.zones);
            let then = Vault::with(&now.root, files, settings, zones);
            return Ok((visibility::without_hidden_proposals(then), time));
        }
    }
    Err(if is_known {
        let message = format!("the history holds nothing of this vault as of `{when}`");
        let hint = "give a later date, or a commit or transaction that `memvet log` shows";
        Error::new(Code::NotFound, message, hint)
    } else {
        unknown(when)
    })
}

/// Where to look for a past state, in order.
pub fn stores(vault: &Vault) -> Result<Vec<Store>> {
    let own = Store::of(vault)?;
    // Before `init`, the private history holds only the files that memvet wrote to.
    let around = match own.place {
        StoreLocation::Provisional => Store::in_repository(vault)?,
        _ => None,
    };
    Ok(around.into_iter().chain([own]).collect())
}

fn unknown(given: &str) -> Error {
    let message = format!("`{given}` is neither a date nor a commit of the vault's history");
    let hint =
        "write `--as-of` like 2026-03-06, 2026-03-06T09:30:00Z, HEAD~3 or a transaction's id";
    Error::usage(message, hint)
}
