//! The skill that teaches an agent the commands. A line of `skill.md` that starts with conditions,
//! as in `[ledger add] `, is only for the vaults that meet them.

use super::launch::{Launch, quoted};
use crate::setup::binary::KEPT_IN;

/// Which commands work in a vault.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub add: bool,
    pub daily: bool,
    /// Those that need `init`.
    pub ledger: bool,
}

/// With no `abilities`, it is for any vault.
pub fn text(launch: &Launch, abilities: Option<Abilities>) -> String {
    let holds = |condition: &str| match (condition, abilities) {
        ("any", known) => known.is_none(),
        ("one", known) => known.is_some(),
        ("elsewhere", _) => launch.vault().is_some(),
        ("hidden", _) => launch.searches_kept || launch.program != "memvet",
        ("no-ledger", known) => known.is_some_and(|it| !it.ledger),
        (_, None) => true,
        ("add", Some(it)) => it.add,
        ("daily", Some(it)) => it.daily,
        ("ledger", Some(it)) => it.ledger,
        _ => false,
    };
    let lines = include_str!("skill.md").lines().filter_map(|line| {
        let conditional = line.strip_prefix('[').and_then(|it| it.split_once("] "));
        let (conditions, text) = conditional.unwrap_or(("", line));
        let is_meant = conditions.split_whitespace().all(holds);
        is_meant.then(|| format!("{text}\n"))
    });
    let binary = if launch.searches_kept {
        format!("~/{KEPT_IN}/memvet")
    } else {
        quoted(&launch.program)
    };
    let vault = launch.vault().unwrap_or_default();
    let vault = (vault.strip_prefix("~/")).map_or(quoted(vault), |it| format!("~/{}", quoted(it)));
    String::from_iter(lines)
        .replace("@BINARY@", &binary)
        .replace("@VAULT@", &vault)
}
