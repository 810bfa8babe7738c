//! A code project with a long history and a memory that names its files, for `git fast-import`.

use std::io::{self, Write};

const COMMITS: usize = 10_000;
const FILES: usize = 2_000;
/// The memory names the first so many files.
const NAMED: usize = 500;
const FIRST_TIME: usize = 1_750_000_000;

pub fn path(file: usize) -> String {
    format!("src/part{}/unit{file}.rs", file % 40)
}

/// The first commit has the memory and all files, and each later one edits two. Of the named files,
/// `missing` are deleted or moved in turn, evenly over the history from its second commit on.
pub fn history(stream: &mut dyn Write, missing: usize) -> io::Result<()> {
    let put = |stream: &mut dyn Write, path: &str, text: &str| {
        let size = text.len();
        write!(stream, "M 100644 inline {path}\ndata {size}\n{text}\n")
    };
    let code = |file: usize, version: usize| format!("fn unit{file}() -> u32 {{ {version} }}\n");
    for number in 0..COMMITS {
        let time = FIRST_TIME + 600 * number;
        write!(
            stream,
            "commit refs/heads/main\ncommitter Benchmark <benchmark@example.com> {time} +0000\n\
             data 4\nEdit\n"
        )?;
        if number == 0 {
            let line = |file| format!("- Step {file} is in `{}`.\n", path(file));
            let memory = String::from_iter((0..NAMED).map(line));
            put(stream, "CLAUDE.md", &format!("# Layout\n\n{memory}"))?;
            (0..FILES).try_for_each(|file| put(stream, &path(file), &code(file, 0)))?;
            continue;
        }
        for factor in [7, 13] {
            let file = NAMED + number * factor % (FILES - NAMED);
            put(stream, &path(file), &code(file, number))?;
        }
        let period = COMMITS / missing.max(1);
        match number / period {
            file if file >= missing || number % period != 1 => {}
            file if file % 2 == 0 => writeln!(stream, "D {}", path(file))?,
            file => writeln!(stream, "R {} src/moved/unit{file}.rs", path(file))?,
        }
    }
    Ok(())
}
