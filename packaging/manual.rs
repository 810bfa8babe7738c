//! Writes the shell completions and man pages from the clap definition, for `build.py`.
//! It is compiled as a test of `cli`, so that neither generator is in the shipped binary.

use std::path::PathBuf;
use std::{env, fs};

use clap_complete::Shell;

use super::command;

#[test]
fn completions_and_man_pages_are_written() {
    let scratch = tempfile::tempdir().unwrap();
    let top = env::var_os("MANUAL_DIR").map_or(scratch.path().to_owned(), PathBuf::from);
    let (completions, man) = (top.join("completions"), top.join("man"));
    fs::create_dir_all(&completions).unwrap();
    fs::create_dir_all(&man).unwrap();

    // `help` would repeat the whole tree of commands under itself.
    let mut root = command::build(None)
        .disable_help_subcommand(true)
        .after_help(command::EXIT_CODES);
    for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
        clap_complete::generate_to(shell, &mut root, "memvet", &completions).unwrap();
    }
    clap_mangen::generate_to(root, &man).unwrap();

    for operation in crate::ops::REGISTRY {
        let page = format!("memvet-{}.1", operation.name.replace(' ', "-"));
        assert!(man.join(&page).is_file(), "{page} is missing");
    }
}
