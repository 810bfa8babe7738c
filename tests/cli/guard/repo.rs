//! A repository whose pre-commit hook runs the guard, and a dated memory to put in it.

use crate::sandbox::{BINARY, Ran, Sandbox, path_with_binary};

pub const FACTS: [&str; 14] = [
    "- 2026-03-01: The ferry timetable is scraped every night.\n",
    "- 2026-03-02: Invoices are numbered by calendar year.\n",
    "- 2026-03-03: Ingrid signs off on all schema migrations.\n",
    "- 2026-03-04: Thumbnails live in a separate bucket.\n",
    "- 2026-03-05: Never rebase the release branch.\n",
    "- 2026-03-06: Customers in Norway pay by bank transfer.\n",
    "- 2026-03-07: The staging database resets on Sundays.\n",
    "- 2026-03-08: Support answers within one working day.\n",
    "- 2026-03-09: Maps use vector tiles from our own server.\n",
    "- 2026-03-10: Logs are kept for ninety days.\n",
    "- 2026-03-11: The mobile app must work offline.\n",
    "- 2026-03-12: Prices always include tax.\n",
    "- 2026-03-13: Load tests run before each summer season.\n",
    "- 2026-03-14: Translations come from an agency in Turku.\n",
];
pub const NEW_FACT: &str = "- 2026-04-01: Bicycles travel free of charge.\n";
pub const ARCHIVE: &str = "MEMORY-Archive.md";

pub fn memory(facts: &[&str]) -> String {
    format!("# Memory\n\n{}", facts.concat())
}

/// The facts without their dates.
pub fn undated(facts: &[&str]) -> String {
    facts.iter().map(|f| format!("- {}", &f[14..])).collect()
}

/// A key of a known shape, in pieces so that no scanner finds it here.
pub fn secret() -> String {
    ["ghp", "_", "q7Lm2Xv9Rt4Bn8Kc1Wd6Hs3Jf5Gy0PzAeUiO"].concat()
}

pub fn daily(day: usize) -> String {
    format!("01_Daily/2026-03-{day:02}.md")
}

impl Sandbox {
    pub fn guarded(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::committed(files);
        sandbox.install(".git/hooks/pre-commit", &format!("exec '{BINARY}' guard"));
        sandbox
    }

    /// A dated memory with five daily notes, in `folder`, which is empty or ends in a slash.
    pub fn dated(folder: &str) -> Sandbox {
        let sandbox = Sandbox::guarded(&[("src/app.rs", "fn main() {}\n")]);
        sandbox.write(&format!("{folder}MEMORY.md"), memory(&FACTS));
        let topics = ["harbour", "payroll", "signage", "weather", "catering"];
        for (day, topic) in (1..).zip(topics) {
            let verbs = ["Read up on", "Asked about", "Drafted", "Tested", "Closed"];
            let lines = verbs.map(|verb| format!("- {verb} {topic}\n"));
            sandbox.write(&format!("{folder}{}", daily(day)), lines.concat());
        }
        sandbox.commit("Remember");
        sandbox
    }

    pub fn install(&self, hook: &str, script: &str) {
        self.write(hook, format!("#!/bin/sh\n{script}\n"));
        #[cfg(unix)]
        std::fs::set_permissions(
            self.path(hook),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
    }

    /// Runs a line as if it were pasted into a shell.
    pub fn shell(&self, line: &str) -> Ran {
        let path = path_with_binary();
        Ran::of(self.program("sh").env("PATH", path).args(["-c", line]))
    }

    #[track_caller]
    pub fn succeeds(&self, line: &str) {
        let ran = self.shell(line);
        assert_eq!(ran.code, 0, "{line}\n{}{}", ran.stdout, ran.stderr);
    }

    /// Runs a line that the guard must refuse by `rule`, and gives what it said.
    #[track_caller]
    pub fn fails(&self, line: &str, rule: &str) -> String {
        let ran = self.shell(line);
        let said = ran.stdout + &ran.stderr;
        assert_eq!(ran.code, 1, "{line}\n{said}");
        assert!(said.contains(&format!("refused[{rule}]")), "{said}");
        said
    }

    #[track_caller]
    pub fn allows(&self) {
        self.succeeds("git add --all && git commit -m Change");
    }

    #[track_caller]
    pub fn refuses(&self, rule: &str) -> String {
        self.fails("git add --all && git commit -m Change", rule)
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "no {old:?} in {text}");
        self.write(file, text.replacen(old, new, 1));
    }

    pub fn extend(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }
}
