//! `unindexed`: the host finds a topic file only through the index.

use std::collections::{HashMap, HashSet};

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::markdown::normalize::folded;
use crate::vault::files::walk::Readability;
use crate::vault::links::resolve::{Resolution, Resolver};
use crate::vault::path;
use crate::vault::profile::layout::FileRole;
use crate::vault::profile::{Topics, kind};

rule!(
    UNINDEXED,
    "unindexed",
    Hygiene,
    "The index never reaches a topic file",
    "add a line that links to it to the main file (`memvet fix` does), or move it to an `archive/` folder"
);

pub const FAMILY: Family = Family {
    rules: &[UNINDEXED],
    judge: RuleFn::Files(judge),
};

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let (layout, resolver) = (&vault_context.vault.layout, &vault_context.resolver);
    let (Topics::Indexed, Some(index), Some(_)) =
        (layout.profile.topics, &layout.main, &layout.content)
    else {
        return;
    };
    let topics = resolver.files.iter().filter(|file| {
        file.state == Readability::Readable && layout.role(&file.path) == Some(FileRole::Topic)
    });
    let topics: Vec<&str> = topics.map(|file| file.path.as_str()).collect();
    let reached = reached(resolver, index, &topics);
    for topic in topics
        .into_iter()
        .filter(|topic| !reached.contains(topic) && !is_set_aside(topic))
    {
        let finding = Finding::new(
            &UNINDEXED,
            topic,
            1,
            format!("{index} does not lead to this topic file"),
        );
        findings.extend(vault_context.unless_silenced(finding));
    }
}

/// The topics that the index links to or names, directly or through other topics.
fn reached<'a>(resolver: &'a Resolver, index: &'a str, topics: &[&'a str]) -> HashSet<&'a str> {
    let mut by_name: HashMap<String, Vec<&str>> = HashMap::new();
    for topic in topics {
        by_name
            .entry(folded(path::name(topic)).into_owned())
            .or_default()
            .push(topic);
    }
    let mut reached = HashSet::from([index]);
    let mut unread = vec![index];
    while let Some(file) = unread.pop() {
        let Ok(note) = resolver.vault.note(file) else {
            continue;
        };
        let linked = note.links().filter_map(|link| {
            match resolver.resolve(file, link.syntax, &link.target) {
                Resolution::Found(file) | Resolution::NoAnchor { file, .. } => {
                    Some(resolver.files[file].path.as_str())
                }
                _ => None,
            }
        });
        let words = note
            .text
            .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let names = words
            .map(|word| word.trim_end_matches('.'))
            .filter(|word| path::is_note(word));
        let named = names
            .filter_map(|name| by_name.get(&*folded(name)))
            .flatten()
            .copied();
        for topic in linked.chain(named) {
            if topics.binary_search(&topic).is_ok() && reached.insert(topic) {
                unread.push(topic);
            }
        }
    }
    reached
}

fn is_set_aside(topic: &str) -> bool {
    path::name(topic).eq_ignore_ascii_case("readme.md") || kind::is_archived(topic)
}
