//! Builds the command tree and its help from the registry.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{ArgMatches, Args, Command};

use crate::ops::{Definition, Group, REGISTRY};

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Globals {
    /// The vault's folder; by default MEMVET_VAULT, or the nearest vault
    #[arg(long, short = 'C', global = true, value_name = "DIR")]
    pub vault: Option<PathBuf>,
    /// Print one JSON object, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    /// Confirm as a person, where there is no terminal to ask on
    #[arg(long, short = 'y', global = true)]
    pub yes: bool,
    /// The session that a write belongs to, or that `log` lists; by default MEMVET_SESSION or the host's
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
}

const EXIT_CODES: &str = "Exit codes: 0 healthy, done or queued; 1 degraded or refused; \
    2 breach (`check` only); 3 could not do the job.";

pub fn build() -> Command {
    let mut root = Command::new("memvet");
    let mut listing = String::new();
    for (group, title) in Group::TITLES {
        let _ = write!(listing, "\n{title}:\n");
        for definition in REGISTRY
            .iter()
            .filter(|definition| definition.about.group == *group)
        {
            let command = leaf(definition);
            let summary = command
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            let _ = writeln!(listing, "  {:18} {summary}", definition.about.name);
            root = attach(root, definition.about.name, command);
        }
    }
    Globals::augment_args(root)
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .help_template(format!(
            "{{about}}\n\nUsage: {{usage}}\n{listing}\nOptions:\n{{options}}\n\n{EXIT_CODES}"
        ))
}

fn leaf(definition: &Definition) -> Command {
    let about = definition.about;
    let word = about.name.rsplit(' ').next().unwrap_or(about.name);
    let example = format!("Example:\n  memvet {} {}", about.name, about.example);
    (definition.arguments)(Command::new(word)).after_help(example.trim_end().to_owned())
}

/// A name of two words is a subcommand. Its first word may be a command too, if that comes first.
fn attach(root: Command, name: &'static str, command: Command) -> Command {
    match name.split_once(' ') {
        None => root.subcommand(command),
        Some((parent, _)) if root.find_subcommand(parent).is_some() => {
            root.mut_subcommand(parent, |parent| parent.subcommand(command))
        }
        Some((parent, _)) => root.subcommand(
            Command::new(parent)
                .subcommand_required(true)
                .subcommand(command),
        ),
    }
}

/// The name of the operation that was typed, and its arguments.
pub fn chosen(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    (words.join(" "), matches)
}
