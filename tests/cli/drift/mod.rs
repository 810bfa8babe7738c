//! Memory against the code that it describes.

mod citations;
mod commands;
mod moments;
mod outside;
mod paths;
mod recall;
mod repairs;

use serde_json::Value;

use crate::sandbox::Sandbox;

const CHECK: [&str; 4] = ["check", "--json", "--rule", "dead-path,dead-command"];
const NONE: [&str; 0] = [];
const ROUTER: &str = "use crate::http;\n\nfn route(url: &str) -> Page {\n    if url.is_empty() {\n        return home();\n    }\n    find(url)\n}\n\nfn home() -> Page {\n    Page::new(\"home\")\n}\n";
const CODE: [(&str, &str); 4] = [
    ("src/router.rs", ROUTER),
    ("src/store/disk.rs", "fn save() {}\n"),
    ("src/store/cache.rs", "fn evict() {}\n"),
    ("tools/seed.py", "print('seeded')\n"),
];

/// The code and these files, committed.
fn project_with(files: &[(&str, &str)]) -> Sandbox {
    Sandbox::committed(&[&CODE, files].concat())
}

/// The code, and a `CLAUDE.md` with this text.
fn project(instructions: &str) -> Sandbox {
    project_with(&[("CLAUDE.md", instructions)])
}

impl Sandbox {
    fn commit_move(&self, from: &str, to: &str) {
        std::fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        self.git(&["mv", from, to]);
        self.commit("Move it");
    }

    fn commit_removal(&self, path: &str) {
        self.git(&["rm", "-rq", path]);
        self.commit("Remove it");
    }

    fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[&CHECK, arguments].concat()).data()
    }

    /// Each dead path or command as `line target`, with ` > place` if it has moved.
    fn dead(&self) -> Vec<String> {
        summed_up(&self.report(&[])["findings"])
    }
}

fn summed_up(findings: &Value) -> Vec<String> {
    let one = |finding: &Value| {
        let moved = finding["movedTo"].as_str().map(|to| format!(" > {to}"));
        let target = finding["target"].as_str().unwrap();
        format!("{} {target}{}", finding["line"], moved.unwrap_or_default())
    };
    findings.as_array().unwrap().iter().map(one).collect()
}
