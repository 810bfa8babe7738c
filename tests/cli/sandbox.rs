//! A scratch folder with a home of its own, a fixed clock, and a cleared environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicI64, Ordering};
use std::{env, fs};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_memvet");
pub const NOW: &str = "2026-12-01T12:00:00Z";

/// `PATH`, with the binary's folder first.
pub fn path_with_binary() -> OsString {
    let own = Path::new(BINARY).parent().unwrap().to_owned();
    let others = env::var_os("PATH").unwrap();
    env::join_paths([own].into_iter().chain(env::split_paths(&others))).unwrap()
}

/// Commands run in `vault/`, which lies beside `home/`.
pub struct Sandbox {
    top: TempDir,
    /// How far the clock stands after [`NOW`].
    seconds: AtomicI64,
}

impl Sandbox {
    /// A vault with these files.
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        // macOS reaches this folder through a symlink, and Windows may give it a short name.
        let temporary = dunce::canonicalize(env::temp_dir()).unwrap();
        let sandbox = Sandbox {
            top: TempDir::new_in(temporary).unwrap(),
            seconds: AtomicI64::new(0),
        };
        fs::create_dir(sandbox.top.path().join("home")).unwrap();
        fs::create_dir(sandbox.top.path().join("vault")).unwrap();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// `path` counts from the vault; `../home` is the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        self.top.path().join("vault").join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// A vault with these files, committed on `main` in a repository at its root.
    pub fn committed(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::with(files);
        let identity =
            "[user]\nname = Owner\nemail = owner@example.com\n[init]\ndefaultBranch = main\n";
        sandbox.write("../home/.gitconfig", identity);
        sandbox.git(&["init", "--quiet"]);
        sandbox.commit("Start");
        sandbox
    }

    /// As [`Sandbox::committed`], and then `init` has run.
    pub fn initialised(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::committed(files);
        sandbox.run(&["init", "--yes", "--json"]).data();
        sandbox
    }

    /// Runs git, which must succeed, and gives its output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let ran = Ran::of(self.program("git").args(arguments));
        assert_eq!(ran.code, 0, "git {arguments:?}: {ran:?}");
        ran.stdout
    }

    /// Commits everything, past any hook.
    #[track_caller]
    pub fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&[
            "commit",
            "--quiet",
            "--no-verify",
            "--allow-empty",
            "--message",
            message,
        ]);
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Moves the clock on by a second. Records of one instant are ordered by their random ids.
    #[cfg(feature = "serve")]
    pub fn tick(&self) {
        self.seconds.fetch_add(1, Ordering::Relaxed);
    }

    /// Any program, in the sandbox's environment.
    pub fn program(&self, program: &str) -> Command {
        let elapsed = SignedDuration::from_secs(self.seconds.load(Ordering::Relaxed));
        let now = NOW.parse::<Timestamp>().unwrap() + elapsed;
        let (mut command, home) = (Command::new(program), self.top.path().join("home"));
        command
            .current_dir(self.path(""))
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", &home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("MEMVET_NOW", now.to_string());
        // The private folder is then where Linux has it.
        if !cfg!(target_os = "linux") {
            command.env("XDG_DATA_HOME", home.join(".local").join("share"));
        }
        // Many a program does not start on Windows without `SystemRoot`.
        if let Some(system) = env::var_os("SystemRoot") {
            command.env("SystemRoot", system).env("USERPROFILE", home);
            command.envs(["TEMP", "TMP"].map(|name| (name, env::temp_dir())));
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// As [`Sandbox::run`], for a user who has memvet on `PATH`.
    #[cfg(unix)]
    pub fn on_path(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(arguments).env("PATH", path_with_binary()))
    }

    /// Runs `command` with this on its stdin.
    pub fn feed(&self, command: &mut Command, stdin: impl AsRef<[u8]>) -> Ran {
        self.write("../stdin", stdin);
        Ran::of(command.stdin(fs::File::open(self.path("../stdin")).unwrap()))
    }

    /// What `check` finds, each as `rule path:line`.
    pub fn findings(&self) -> Vec<String> {
        self.run(&["check", "--json"]).findings()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        Ran {
            code: status.code().unwrap_or(-1),
            stdout: String::from_utf8(stdout).unwrap(),
            stderr: String::from_utf8(stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }

    #[track_caller]
    pub fn data(&self) -> Value {
        let mut reply = self.json();
        assert_eq!(reply["ok"], true, "{self:?}");
        crate::schema::assert_fits(&reply);
        reply["data"].take()
    }

    /// The code of the error in a JSON reply.
    #[track_caller]
    pub fn error(&self) -> String {
        let reply = self.json();
        assert_eq!(reply["ok"], false, "{self:?}");
        reply["error"]["code"].as_str().unwrap().to_owned()
    }

    /// The findings of a JSON reply, each as `rule path:line`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let brief = |f: &Value| {
            format!(
                "{} {}:{}",
                f["rule"].as_str().unwrap(),
                f["path"].as_str().unwrap(),
                f["line"]
            )
        };
        self.data()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(brief)
            .collect()
    }
}
