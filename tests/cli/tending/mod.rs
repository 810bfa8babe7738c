//! Looking after a memory: what changed, what was lost, one entry, making room, review, and
//! disagreements.

mod changes;
mod disagreements;
mod entries;
mod lost;
mod review;
mod shrinking;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

/// A memory that is not dated.
const RULES: &str = "# Memory\n\n## Rules\n\n- Never send mail without asking.\n- Replies are in plain English.\n\n\
    ## Health\n\n- Allergic to peanuts.\n- Runs on Sundays.\n\n## Server\n\n- Port: 8080\n- Backups go to the shed.\n";
const PLAIN: (&str, &str) = (".ledger/memvet.yaml", "profile: plain\n");

impl Sandbox {
    /// A repository whose first commit, of these files, is from `day`.
    fn started_on(day: &str, files: &[(&str, &str)]) -> Sandbox {
        let vault = Sandbox::committed(files);
        vault.git(&["update-ref", "-d", "HEAD"]);
        vault.commit_on(day, "Ada");
        vault
    }

    /// Commits everything at noon of `day`.
    fn commit_on(&self, day: &str, author: &str) {
        self.git(&["add", "--all"]);
        self.git_on(day, author, &["commit", "--no-verify", "--message", "Edit"]);
    }

    fn git_on(&self, day: &str, author: &str, arguments: &[&str]) {
        let (mut git, time) = (self.program("git"), format!("{day}T12:00:00Z"));
        git.args(arguments).env("GIT_AUTHOR_NAME", author);
        let ran = Ran::of(
            git.env("GIT_AUTHOR_DATE", &time)
                .env("GIT_COMMITTER_DATE", &time),
        );
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    /// What an agent's command answers on another day.
    fn on(&self, day: &str, arguments: &[&str]) -> Ran {
        Ran::of(
            self.agent_command(arguments)
                .env("MEMVET_NOW", format!("{day}T12:00:00Z")),
        )
    }

    /// The contents of what `recall` finds.
    fn recalled(&self, arguments: &[&str]) -> Vec<String> {
        column(
            &self.by_agent(&[&["recall"], arguments].concat()).data()["memories"],
            "content",
        )
    }
}

/// One field of each row, with `-` for none.
fn column(rows: &Value, key: &str) -> Vec<String> {
    let cell = |row: &Value| row[key].as_str().unwrap_or("-").to_owned();
    rows.as_array().unwrap().iter().map(cell).collect()
}

fn id(ran: Ran) -> String {
    ran.data()["id"].as_str().unwrap().to_owned()
}
