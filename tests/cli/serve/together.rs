//! The page, two MCP servers and the command line write to one vault at once.

use std::thread;

use serde_json::json;

use super::{Served, proposed};
use crate::ledger::vault;
use crate::mcp;

const EACH: usize = 8;

#[test]
fn every_acknowledged_write_is_there_once() {
    let vault = &vault();
    for n in 0..EACH {
        proposed(
            vault,
            &[
                "propose",
                "create",
                &format!("Bed {n}.md"),
                "Beans.\n",
                "--reason",
                "New.",
            ],
        );
    }
    let server = &Served::start(vault, &[]);
    let fact =
        |writer: &str, n: usize| format!("The {writer} counted {n} frogs in pond {writer}{n}.");
    thread::scope(|scope| {
        scope.spawn(move || {
            let shown = server.post("/page/pending", r#"{"diffs": true}"#).ok();
            for (n, one) in shown["data"]["proposals"]
                .as_array()
                .unwrap()
                .iter()
                .enumerate()
            {
                let input = json!({"ids": one["id"], "shown": one["viewId"]});
                server.post("/page/approve", &input.to_string()).ok();
                server
                    .post("/page/add", &json!({"text": fact("page", n)}).to_string())
                    .ok();
            }
        });
        for name in ["heron", "otter"] {
            scope.spawn(move || {
                let mut agent = mcp::Server::start(vault, &[]);
                for n in 0..EACH {
                    let said = agent.call("memory_add", json!({"text": fact(name, n)}));
                    assert_eq!(said["status"], "applied", "{said}");
                }
            });
        }
        for n in 0..EACH {
            vault.by_agent(&["add", &fact("shell", n)]).data();
        }
    });
    let memory = vault.read("MEMORY.md");
    for n in 0..EACH {
        assert_eq!(vault.read(&format!("Bed {n}.md")), "Beans.\n");
        for writer in ["page", "heron", "otter", "shell"] {
            assert_eq!(memory.matches(&fact(writer, n)).count(), 1, "{memory}");
        }
    }
    assert_eq!(
        vault.git(&["log"]).matches("Approved-By: Owner").count(),
        EACH
    );
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
    vault.git(&["fsck", "--strict"]);
}
