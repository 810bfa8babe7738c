//! What a shell line plainly sets out to do. It catches mistakes, and no attempt to hide.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Command;
use crate::hook::shell;
use crate::ops::{Access, REGISTRY};
use crate::vault::locate::expanded;

/// How many shells deep a line is followed.
const DEEPEST: usize = 8;
/// Each word costs a look at the disk, so those of a very long line are not all followed up.
const MOST_WORDS: usize = 2000;
const LONGEST_PATH: usize = 1024;

/// What a program makes of its arguments.
#[derive(Clone, Copy, PartialEq)]
enum ProgramKind {
    Memvet,
    /// Runs the words after its own options.
    Wrapper,
    /// Runs its input, or the text after `-c`.
    Shell,
    /// Runs its words as one line.
    Eval,
    ChangeFolder,
    /// Takes them as text.
    Prints,
    /// Takes a pattern, and then files.
    Searches,
    /// Takes files and folders, so even a bare name is one.
    TakesFiles,
}

const PROGRAMS: [(ProgramKind, &str); 8] = [
    (ProgramKind::Memvet, "memvet"),
    (
        ProgramKind::Wrapper,
        "env sudo doas command builtin exec nohup time timeout nice stdbuf setsid xargs unbuffer \
         npx bunx uvx if then else elif while until do ! {",
    ),
    (
        ProgramKind::Shell,
        "sh bash zsh dash ksh fish script pwsh powershell",
    ),
    (ProgramKind::Eval, "eval"),
    (ProgramKind::ChangeFolder, "cd pushd"),
    (ProgramKind::Prints, "echo printf"),
    (
        ProgramKind::Searches,
        "grep egrep fgrep rg ag ack sed awk fd jq yq",
    ),
    (
        ProgramKind::TakesFiles,
        "ls dir tree du find cat head tail less more bat wc stat file open code diff cp mv rm rmdir \
         ln touch mkdir chmod chown tar zip rsync scp trash",
    ),
];

/// Options whose value is a message, a pattern, or what to leave out.
const TEXT_OPTIONS: &str = "-m --message --title --body --grep -e --regexp -S -G -I -name -iname \
    -path -ipath -wholename --exclude --exclude-dir --ignore --ignore-dir";
/// Options of the search programs whose value is not the pattern.
const SEARCH_OPTIONS: &str = "-A -B -C -g --glob --iglob -t -T --type --type-not --include --context \
    --after-context --before-context --max-count --max-depth --color --colour --sort --replace";
/// The same as [`TEXT_OPTIONS`], for one program alone.
const OWN_OPTIONS: [(&str, &str); 3] =
    [("fd", "-E"), ("zip", "-x"), ("git", "-am -qm -qam -sm -b")];
/// The subcommands of git that take files, and its options before them that take a value.
const GIT_ON_FILES: &str = "add rm mv clean restore";
const GIT_OPTIONS: &str = "-C -c --git-dir --work-tree";
/// The flags with which a command becomes a person's, each with that command.
const HUMAN_FLAGS: [(&str, &str); 4] = [
    ("mcp", "--confirm"),
    ("setup", "--remove"),
    ("setup", "--replace-python-guard"),
    ("snapshot", "--purge"),
];

#[derive(Default)]
pub struct Intent {
    /// A command of memvet's that only a person may run.
    pub human_command: Option<String>,
    /// The arguments of each run of memvet.
    pub calls: Vec<serde_json::Value>,
    /// Paths for certain.
    pub touched: Vec<PathBuf>,
    /// Words that may be paths.
    pub mentioned: BTreeSet<PathBuf>,
}

impl Intent {
    pub fn of(line: &str, folder: &Path) -> Intent {
        let mut intent = Intent::default();
        intent.read(line, Some(folder.to_owned()), 0);
        intent.touched.truncate(MOST_WORDS);
        intent
    }

    /// `folder` is `None` after a `cd` to who knows where.
    fn read(&mut self, line: &str, folder: Option<PathBuf>, depth: usize) {
        // One for each subshell that is open: a `cd` ends with its own.
        let mut folders = vec![folder];
        for command in shell::commands(line) {
            let level = command.level.min(DEEPEST);
            let inherited = folders[level.min(folders.len() - 1)].clone();
            folders.resize(level + 1, inherited);
            self.note(&command, &mut folders[level], depth);
        }
    }

    fn note(&mut self, command: &Command, folder: &mut Option<PathBuf>, depth: usize) {
        let path = |word: &str| resolved(folder.as_deref(), word);
        let redirected = command.redirected.iter();
        self.touched
            .extend(redirected.filter_map(|word| path(word)));
        let (kind, name, arguments) = program(&command.words);
        match kind {
            Some(ProgramKind::Memvet) => {
                self.human_command = self.human_command.take().or(human_command(arguments));
                self.calls.push(arguments.into());
                return;
            }
            Some(ProgramKind::Prints) => return,
            Some(ProgramKind::Eval) if depth < DEEPEST => {
                return self.read(&arguments.join(" "), folder.clone(), depth + 1);
            }
            Some(ProgramKind::Shell) if depth < DEEPEST => {
                let script = script(arguments).unwrap_or(&command.input);
                self.read(script, folder.clone(), depth + 1);
            }
            _ => {}
        }
        let mut words = operands(name, arguments, kind == Some(ProgramKind::Searches));
        // To any other program, a bare `Private` may be a test, a branch or a key.
        words.retain(|word| kind.is_some() || word.contains(['/', '\\']));
        words.truncate(MOST_WORDS.saturating_sub(self.mentioned.len()));
        self.mentioned
            .extend(words.iter().filter_map(|word| path(word)));
        if let (Some(ProgramKind::ChangeFolder), Some(next)) = (kind, words.first()) {
            *folder = path(next);
        }
    }
}

/// `None` if only the shell can tell where `word` leads.
fn resolved(folder: Option<&Path>, word: &str) -> Option<PathBuf> {
    if word.len() > LONGEST_PATH {
        return None;
    }
    let path = expanded(Path::new(word));
    if path.is_absolute() {
        return Some(path);
    }
    let is_variable = path.to_string_lossy().starts_with('$');
    folder.filter(|_| !is_variable).map(|it| it.join(path))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

fn kind_of(word: &str) -> Option<ProgramKind> {
    let name = word.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    let known = PROGRAMS.iter().find(|(_, names)| is_among(name, names));
    known.map(|(kind, _)| *kind)
}

/// The program that `words` run in the end: its kind, its name and its arguments. An unknown one
/// is among those.
fn program(words: &[String]) -> (Option<ProgramKind>, &str, &[String]) {
    let mut previous = "";
    let mut wrapped = false;
    for (at, word) in words.iter().enumerate() {
        let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        match kind_of(word).filter(|_| !word.contains('=')) {
            Some(ProgramKind::Wrapper) => wrapped = true,
            Some(kind) => return (Some(kind), word, &words[at + 1..]),
            None if word == "git" => return of_git(&words[at + 1..]),
            None if word.contains('=') => {}
            None if wrapped && (is_option || previous.starts_with('-')) => {}
            None => break,
        }
        previous = word;
    }
    (None, "", words)
}

fn of_git(mut words: &[String]) -> (Option<ProgramKind>, &str, &[String]) {
    while let [option, rest @ ..] = words
        && option.starts_with('-')
    {
        words = rest
            .get(usize::from(is_among(option, GIT_OPTIONS))..)
            .unwrap_or(&[]);
    }
    match words {
        [verb, rest @ ..] if verb == "grep" => (Some(ProgramKind::Searches), "git", rest),
        [verb, rest @ ..] if is_among(verb, GIT_ON_FILES) => {
            (Some(ProgramKind::TakesFiles), "git", rest)
        }
        _ => (None, "git", words),
    }
}

/// The text that a shell is given with `-c`, `-lc` or `-Command`.
fn script(arguments: &[String]) -> Option<&String> {
    let gives = |word: &String| match word.strip_prefix('-') {
        Some("Command" | "-command") => true,
        letters => letters.is_some_and(|it| !it.starts_with('-') && it.contains('c')),
    };
    let mut rest = arguments.iter().skip_while(|word| !gives(word));
    rest.find(|word| !word.starts_with('-'))
}

/// The parts of `arguments` that may name a file.
fn operands<'a>(program: &str, arguments: &'a [String], searches: bool) -> Vec<&'a str> {
    let own = OWN_OPTIONS.iter().find(|(name, _)| *name == program);
    let gives_pattern = |word: &String| is_among(word, "-e --regexp -f --files");
    let mut awaits_pattern = searches && !arguments.iter().any(gives_pattern);
    let mut found = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, _)) if is_among(option, TEXT_OPTIONS) => {}
            Some((option, value)) if option.starts_with('-') => found.push(value),
            _ if is_among(word, TEXT_OPTIONS) => drop(words.next()),
            _ if own.is_some_and(|(_, own)| is_among(word, own)) => drop(words.next()),
            _ if searches && is_among(word, SEARCH_OPTIONS) => drop(words.next()),
            _ if word.starts_with('-') => {}
            _ if awaits_pattern => awaits_pattern = false,
            // As in `of=FILE` and `HEAD:FILE`.
            _ => found.extend([word.as_str()].into_iter().chain(after_prefix(word))),
        }
    }
    found
}

fn after_prefix(word: &str) -> Option<&str> {
    word.split_once(['=', ':']).map(|(_, rest)| rest)
}

fn human_command(arguments: &[String]) -> Option<String> {
    let mut words = Vec::new();
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(word) = rest.next() {
        match word {
            "--help" | "-h" => return None,
            "--vault" | "-C" | "--session" => drop(rest.next()),
            _ if word.starts_with('-') => {}
            _ => words.push(word),
        }
    }
    let (name, flagged) = match words.as_slice() {
        ["call", name, input @ ..] => {
            let json = input.last().and_then(|it| serde_json::from_str(it).ok());
            let json: serde_json::Value = json.unwrap_or_default();
            let is_set = |(_, flag): &(&str, &str)| json[flag[2..].replace('-', "_")] == true;
            let name = name.replace(['_', '.', '-'], " ");
            let name = format!("{name} {}", input.first().unwrap_or(&""));
            (name, HUMAN_FLAGS.into_iter().find(is_set))
        }
        _ => {
            let is_given = |(_, flag): &(&str, &str)| arguments.iter().any(|word| word == flag);
            (words.join(" "), HUMAN_FLAGS.into_iter().find(is_given))
        }
    };
    let starts_with = |command: &str| format!("{name} ").starts_with(&format!("{command} "));
    if starts_with("serve") && !arguments.iter().any(|word| word.starts_with("--export")) {
        return Some("serve".to_owned());
    }
    match REGISTRY
        .iter()
        .find(|it| it.access == Access::Human && starts_with(it.name))
    {
        Some(definition) => Some(definition.name.to_owned()),
        None => flagged
            .filter(|(command, _)| starts_with(command))
            .map(|(command, flag)| format!("{command} {flag}")),
    }
}
