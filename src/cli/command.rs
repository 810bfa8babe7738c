//! Builds the command tree and its help from the registry.

use std::fmt::Write;

use std::path::PathBuf;

use clap::{ArgMatches, Args, Command};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::ops::serving::{McpOptions, ServeOptions};
use crate::ops::{Group, REGISTRY, read_stdin};

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Globals {
    /// The vault's folder; by default MEMVET_VAULT, the nearest vault, or a host's memory of the project
    #[arg(long, short = 'C', global = true, value_name = "DIR")]
    pub vault: Option<PathBuf>,
    /// Print one JSON object, for errors too
    #[arg(long, global = true)]
    pub json: bool,
    /// Confirm as a person, where there is no terminal to ask on
    #[arg(long, short = 'y', global = true)]
    pub yes: bool,
    /// The session to list or decide; for a write its own, by default MEMVET_SESSION
    #[arg(long, global = true, value_name = "ID")]
    pub session: Option<String>,
}

pub const EXIT_CODES: &str = "Exit codes: 0 healthy, done or queued; 1 degraded or refused; 2 breach (`check` only); 3 failed.";

/// Run an operation on JSON input, and print its JSON reply
#[derive(Args)]
pub struct CallArgs {
    /// The operation, such as `remember` or `propose_replace`
    pub name: String,
    /// Its input, as `contract` describes it; `-` reads it from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    input: String,
}

/// Answer an agent host's event, read from stdin; always exits 0
#[derive(Args)]
struct Hook {
    /// A host, as `setup --host` names it; by default it is recognised
    #[arg(long = "host", value_name = "HOST")]
    _host: Option<String>,
    /// This hook is in the user's settings. Of several hooks, one handles each event
    #[arg(long = "user")]
    _user: bool,
    /// This hook is a plugin's or an extension's
    #[arg(long = "plugin")]
    _plugin: bool,
}

/// A command's name, what adds its arguments, and its example.
type Row = (&'static str, fn(Command) -> Command, &'static str);

/// Commands that start a surface, and so are not in the registry.
const SURFACES: [Row; 4] = [
    (
        "call",
        CallArgs::augment_args,
        r#"recall '{"query": "deadline"}'"#,
    ),
    ("hook", Hook::augment_args, "--host claude < event.json"),
    ("mcp", McpOptions::augment_args, "--vault ~/notes"),
    ("serve", ServeOptions::augment_args, "--export ../site"),
];

/// What `--help` starts with.
const FIRST_STEPS: &str = "\
Most people need only these:
  memvet check              Is this memory healthy?
  memvet fix                Show the repairs that are safe; `--apply` makes them
  memvet setup --git-hook   Refuse any commit that loses memory
  memvet setup --user       Brief and guard your agents, in all your projects
  memvet restore            Put back what was lost
  memvet serve --open       Review what agents wrote and propose, in a browser
";

impl CallArgs {
    pub fn input(&self) -> Result<Value> {
        const MOST_BYTES: usize = 16 * 1024 * 1024;
        let bytes = match self.input.as_str() {
            "-" => read_stdin(MOST_BYTES)?,
            given => given.into(),
        };
        if bytes.len() > MOST_BYTES {
            let hint = "split it over several calls";
            return Err(Error::usage("the input is over 16 MiB", hint));
        }
        serde_json::from_slice(&bytes).map_err(|cause| {
            let message = format!("the input is not JSON: {cause}");
            Error::usage(message, "write it like {\"limit\": 5}")
        })
    }
}

fn rows(group: Group) -> impl Iterator<Item = Row> {
    let operations = REGISTRY.iter().filter(move |one| one.group == group);
    let operations = operations.map(|one| (one.name, one.arguments, one.example));
    let is_connect = group == Group::Connect;
    operations.chain(SURFACES.into_iter().filter(move |_| is_connect))
}

/// If `typed` is a command, the others are left out: building them all would slow every start.
pub fn build(typed: Option<&str>) -> Command {
    let is_typed = |row: &Row| row.0.split(' ').next() == typed;
    let mut all = Group::TITLES.iter().flat_map(|(group, _)| rows(*group));
    let is_known = all.any(|row| is_typed(&row));
    let mut root = Command::new("memvet");
    let mut listing = String::new();
    for (group, title) in Group::TITLES {
        let _ = write!(listing, "\n{title}:\n");
        for row in rows(*group).filter(|row| !is_known || is_typed(row)) {
            let command = leaf(row);
            let summary = command.get_about().unwrap_or_default();
            let _ = writeln!(listing, "  {:18} {summary}", row.0);
            root = attach(root, row.0, command);
        }
    }
    Globals::augment_args(root)
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .help_template(format!(
            "{{about}}\n\nUsage: {{usage}}\n\n{FIRST_STEPS}{listing}\nOptions:\n{{options}}\n\n{EXIT_CODES}"
        ))
}

fn leaf((name, arguments, example): Row) -> Command {
    let word = name.rsplit(' ').next().unwrap_or(name);
    let example = format!("Example:\n  memvet {name} {example}");
    arguments(Command::new(word)).after_help(example.trim_end().to_owned())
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
                .about("Ask a person to approve a change; each subcommand has its own --help")
                .arg_required_else_help(true)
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
