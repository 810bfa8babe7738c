//! The steps that the stories about memories share.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

const MAIN: &str = "# Memory\n\n- 2026-03-01: The kiosk listens on port 6100.\n";

pub fn file(id: &str) -> String {
    format!("Agent/Memory/{id}.md")
}

/// A working memory as VaultLedger writes it. `more` goes at the end of its frontmatter.
pub fn note(id: &str, more: &str, content: &str) -> String {
    let block = format!(
        "  id: {id}\n  status: working\n  created: '2026-11-20T08:00:00.000Z'\n  source: import\n"
    );
    format!("---\nledger:\n{block}{more}---\n{content}\n")
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("no text: {value}"))
        .to_owned()
}

/// A vault as an agent and its owner use it.
pub struct Story(pub Sandbox);

impl std::ops::Deref for Story {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Story {
    pub fn new() -> Story {
        Story(Sandbox::initialised(&[("MEMORY.md", MAIN)]))
    }

    pub fn agent(&self, arguments: &[&str]) -> Ran {
        self.agent_at(crate::sandbox::NOW, arguments)
    }

    pub fn agent_at(&self, now: &str, arguments: &[&str]) -> Ran {
        let mut command = self.command(arguments);
        Ran::of(
            command
                .arg("--json")
                .env("MEMVET_AGENT", "scribe")
                .env("MEMVET_NOW", now),
        )
    }

    pub fn person(&self, arguments: &[&str]) -> Ran {
        self.run(&[arguments, &["--yes", "--json"]].concat())
    }

    /// The reply to an agent's write, which must end with this status.
    #[track_caller]
    pub fn write_is(&self, status: &str, arguments: &[&str]) -> Value {
        let reply = self.agent(arguments).data();
        assert_eq!(reply["status"], status, "{arguments:?}: {reply}");
        reply
    }

    /// The id of the memory that an agent's write is about.
    #[track_caller]
    pub fn applied(&self, arguments: &[&str]) -> String {
        text(&self.write_is("applied", arguments)["id"])
    }

    /// The id of the proposal that an agent's write becomes.
    #[track_caller]
    pub fn queued(&self, arguments: &[&str]) -> String {
        text(&self.write_is("queued", arguments)["approvalId"])
    }

    /// The transaction of an agent's write, which must wait for approval and gets it.
    #[track_caller]
    pub fn approved(&self, arguments: &[&str]) -> String {
        text(&self.person(&["approve", &self.queued(arguments)]).data()["txnId"])
    }

    #[track_caller]
    pub fn working(&self, content: &str, entity: &str) -> String {
        let id = self.applied(&["remember", content, "--entity", entity]);
        self.applied(&["promote", &id, "working"])
    }

    #[track_caller]
    pub fn canonical(&self, content: &str, entity: &str) -> String {
        let id = self.working(content, entity);
        self.approved(&["promote", &id, "canonical"]);
        id
    }

    /// What `recall` returns, in order, each as `standing: content`.
    pub fn recalled(&self, query: &str) -> Vec<String> {
        let hits = self.agent(&["recall", query]).data();
        let line = |hit: &Value| format!("{}: {}", text(&hit["standing"]), text(&hit["content"]));
        hits["memories"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    pub fn conflicts(&self) -> Vec<Value> {
        let open = self.agent(&["conflicts", "--limit", "1000"]).data();
        open["conflicts"].as_array().unwrap().clone()
    }

    /// The rules that `check` reports.
    pub fn rules(&self) -> Vec<String> {
        let rule = |finding: &String| finding.split(' ').next().unwrap().to_owned();
        self.findings().iter().map(rule).collect()
    }
}
