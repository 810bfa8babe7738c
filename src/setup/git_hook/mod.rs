//! Installs the guard as a repository's pre-commit hook, beside whatever hook is there.
//! There is no pre-merge-commit hook: git runs that before it records the other parent, so the
//! guard would judge the other branch's approved removals again.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::hook_managers::Manager;
use super::hook_script::{self as script, ASIDE, EMPTY, PYTHON_GUARD, RELAY};
use super::{Step, StepState};
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::ledger::write::atomic_file;
use crate::vault::locate;

const STEP: &str = "git-hook";
const HOOK: &str = "pre-commit";
/// Where the pre-commit framework moves a hook that it finds. It still runs it.
const LEGACY: &str = "pre-commit.legacy";
/// The name of a Python guard that no longer runs.
const REPLACED: &str = "pre-commit.replaced-by-memvet";

pub fn install(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    if let Some(step) = hooks.managed().or_else(|| hooks.out_of_bounds()) {
        return Ok(vec![step]);
    }
    let placed = hooks.place()?;
    if placed.state == StepState::Failed {
        return Ok(vec![placed]);
    }
    let mut steps = vec![placed, hooks.verify()];
    steps.extend(hooks.offer_replacement());
    Ok(steps)
}

/// As [`install`], but a hook that is only the Python guard stops running.
pub fn install_in_place_of_python_guard(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    let mut steps = Vec::new();
    if hooks.out_of_bounds().is_none() && hooks.is_only_python_guard() && !hooks.has(REPLACED) {
        hooks.take_out(HOOK)?;
        hooks.rename(HOOK, REPLACED)?;
        let detail = format!("it no longer runs, and is kept as {}", hooks.show(REPLACED));
        steps.push(Step::new("python-guard", StepState::Removed, detail));
    }
    steps.extend(install(repo)?);
    Ok(steps)
}

/// Gives back what was there before [`install`].
pub fn remove(repo: &Repo) -> Result<Vec<Step>> {
    let hooks = Hooks::of(repo)?;
    let mut steps = Vec::new();
    for name in [HOOK, LEGACY] {
        if hooks.out_of_bounds().is_none() && hooks.take_out(name)? {
            let detail = if hooks.has(name) {
                format!("{} is as it was without memvet", hooks.show(name))
            } else {
                hooks.show(name)
            };
            steps.push(Step::new(STEP, StepState::Removed, detail));
        }
    }
    if let Some((file, true)) = hooks.manager().map(|manager| manager.settings(hooks.top)) {
        let detail = format!("take `memvet guard` out of {file} yourself");
        steps.push(Step::new(STEP, StepState::Skipped, detail));
    }
    if steps.is_empty() {
        steps.push(Step::new(
            STEP,
            StepState::Already,
            "memvet has no git hook here",
        ));
    }
    Ok(steps)
}

/// Whether the guard runs before a commit.
pub enum Presence {
    Absent,
    /// The hook is there, and git does not run it.
    Off,
    /// By this program.
    Runs(String),
}

pub fn presence(repo: &Repo) -> Result<Presence> {
    let hooks = Hooks::of(repo)?;
    let is_managed = hooks.manager().is_some_and(|m| m.settings(hooks.top).1);
    let legacy = || hooks.manager().and(script::program(&hooks.text(LEGACY)));
    let program = script::program(&hooks.text(HOOK)).or_else(legacy);
    Ok(match program {
        // The manager may bring a memvet of its own.
        _ if is_managed => Presence::Runs(String::new()),
        None => Presence::Absent,
        Some(_) if !is_executable(&hooks.folder.join(HOOK)) => Presence::Off,
        Some(program) => Presence::Runs(program),
    })
}

/// A repository's hooks folder.
struct Hooks<'a> {
    repo: &'a Repo,
    top: &'a Path,
    folder: PathBuf,
}

impl<'a> Hooks<'a> {
    fn of(repo: &'a Repo) -> Result<Hooks<'a>> {
        let top = repo.work_tree.as_deref().ok_or_else(|| {
            Error::new(
                Code::GitError,
                "this repository has no work tree, so nothing is committed in it",
                "guard it with a pre-receive hook that runs `memvet guard --range OLD..NEW`",
            )
        })?;
        let folder = repo.hooks_folder()?;
        Ok(Hooks { repo, top, folder })
    }

    fn manager(&self) -> Option<&'static Manager> {
        Manager::of(&self.folder, &self.text(HOOK))
    }

    fn managed(&self) -> Option<Step> {
        let manager = self.manager()?;
        let name = manager.name;
        let (file, guards) = match self.others_part(LEGACY) {
            Some(_) => (LEGACY, true),
            None => manager.settings(self.top),
        };
        Some(if guards {
            let detail = format!("{name} runs the guard, from {file}");
            Step::new(STEP, StepState::Already, detail)
        } else {
            let lines = manager.addition;
            let detail = format!("{name} owns the hooks here; add this to {file}:\n{lines}");
            Step::new(STEP, StepState::Skipped, detail)
        })
    }

    /// Why nothing may be written here: other repositories may run the same hooks.
    fn out_of_bounds(&self) -> Option<Step> {
        let common = self.repo.common_dir.as_path();
        let main_tree = common.parent().filter(|_| common.ends_with(".git"));
        let own = [Some(self.top), Some(common), main_tree];
        let is_own = |folder: &Path| own.contains(&crate::git::real_path(folder).ok().as_deref());
        let real = locate::place(&self.folder).unwrap_or_default();
        let mut way = self.folder.ancestors().take_while(|folder| !is_own(folder));
        let problem = if !real.ancestors().any(is_own) {
            "is outside this repository"
        } else if way.any(Path::is_symlink) {
            "is reached through a symlink"
        } else {
            return None;
        };
        let detail = format!(
            "the hooks folder {} {problem}, so it was left alone; \
            add `memvet guard || exit` to the pre-commit hook there yourself",
            real.display()
        );
        Some(Step::new(STEP, StepState::Failed, detail))
    }

    fn place(&self) -> Result<Step> {
        let binary = env::current_exe().map_err(|cause| Error::io("find memvet itself", cause))?;
        let (path, shown) = (self.folder.join(HOOK), self.show(HOOK));
        let step = |state, detail: String| Ok(Step::new(STEP, state, detail));
        if let Some(rest) = self.others_part(HOOK) {
            let wanted = script::with_guard(&rest, &binary);
            if wanted == self.text(HOOK) && is_executable(&path) {
                return step(StepState::Already, format!("{shown} runs the guard"));
            }
            self.write(HOOK, &wanted)?;
            return step(StepState::Updated, format!("{shown} runs this memvet"));
        }
        if !self.has(HOOK) {
            self.write(HOOK, &script::with_guard(EMPTY, &binary))?;
            return step(StepState::Created, format!("{shown} runs the guard"));
        }
        let runs = is_executable(&path);
        if let Some(hook) = self.editable(HOOK).filter(|h| runs && script::is_shell(h)) {
            self.write(HOOK, &script::with_guard(&hook, &binary))?;
            let detail = format!("{shown} does what it did, and then runs the guard");
            return step(StepState::Updated, detail);
        }
        if let Some(obstacle) = self.why_not_set_aside(runs) {
            let detail = format!("{obstacle}; make {shown} run `memvet guard` yourself");
            return step(StepState::Failed, detail);
        }
        self.rename(HOOK, ASIDE)?;
        self.write(HOOK, &script::with_guard(RELAY, &binary))
            .inspect_err(|_| drop(self.rename(ASIDE, HOOK)))?;
        let fate = if runs { "runs first" } else { "stays off" };
        let detail = format!("{shown} runs the guard; the old hook is now {ASIDE}, and {fate}");
        step(StepState::Created, detail)
    }

    fn why_not_set_aside(&self, runs: bool) -> Option<String> {
        if self.has(ASIDE) {
            return Some(format!("{} is in the way", self.show(ASIDE)));
        }
        (runs && script::needs_its_name(&self.text(HOOK)))
            .then(|| "the hook that is there would not work under another name".to_owned())
    }

    fn verify(&self) -> Step {
        let problem = match self.repo.run_hook(&self.folder.join(HOOK), script::VERIFY) {
            Err(error) => error.message,
            Ok(output) => {
                let reply: serde_json::Value =
                    serde_json::from_slice(&output.stdout).unwrap_or_default();
                if let Some(allowed) = reply["data"]["allowed"].as_bool() {
                    let verdict = if allowed { "allows" } else { "would refuse" };
                    let detail = format!("ran the hook: the guard {verdict} what is staged now");
                    return Step::new(STEP, StepState::Verified, detail);
                }
                let said = String::from_utf8_lossy(&output.stderr);
                let message = reply["error"]["message"].as_str();
                message.unwrap_or(said.trim()).to_owned()
            }
        };
        let detail = format!("the hook gave no verdict, so commits may fail: {problem}");
        Step::new(STEP, StepState::Failed, detail)
    }

    /// The hook that runs before the guard.
    fn other(&self) -> &'static str {
        match self.others_part(HOOK) {
            Some(rest) if rest == RELAY => ASIDE,
            _ => HOOK,
        }
    }

    fn runs_python_guard(&self) -> bool {
        let target = fs::read_link(self.folder.join(self.other())).unwrap_or_default();
        let text = self.text(self.other());
        target.to_string_lossy().contains(PYTHON_GUARD)
            || script::commands(&text).any(|line| line.contains(PYTHON_GUARD))
            || (!script::is_shell(&text) && text.contains(PYTHON_GUARD))
    }

    fn is_only_python_guard(&self) -> bool {
        let name = self.other();
        let text = self.others_part(name).unwrap_or_else(|| self.text(name));
        self.runs_python_guard()
            && (!script::is_shell(&text) || script::only_starts_python_guard(&text))
    }

    fn offer_replacement(&self) -> Option<Step> {
        let way = if self.is_only_python_guard() {
            "run `memvet setup --git-hook --replace-python-guard`".to_owned()
        } else {
            format!("delete its line from {}", self.show(self.other()))
        };
        let detail = format!(
            "{PYTHON_GUARD}.py still runs too, and refuses some edits that memvet asks for; \
            to replace it, {way}"
        );
        self.runs_python_guard()
            .then(|| Step::new("python-guard", StepState::Skipped, detail))
    }

    /// Takes memvet's lines out of the hook `name`. Says whether it had any.
    fn take_out(&self, name: &str) -> Result<bool> {
        let Some(rest) = self.others_part(name) else {
            return Ok(false);
        };
        match rest.as_str() {
            RELAY if self.has(ASIDE) => self.rename(ASIDE, name)?,
            EMPTY if self.has(REPLACED) => self.rename(REPLACED, name)?,
            RELAY | EMPTY => fs::remove_file(self.folder.join(name))
                .map_err(|cause| Error::io(format!("remove {}", self.show(name)), cause))?,
            _ => self.write(name, &rest)?,
        }
        Ok(true)
    }

    /// The hook without memvet's lines, if it has them.
    fn others_part(&self, name: &str) -> Option<String> {
        script::without_guard(&self.editable(name)?)
    }

    fn editable(&self, name: &str) -> Option<String> {
        let path = Some(self.folder.join(name)).filter(|path| !path.is_symlink())?;
        fs::read_to_string(path).ok()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }

    fn has(&self, name: &str) -> bool {
        self.folder.join(name).symlink_metadata().is_ok()
    }

    fn show(&self, name: &str) -> String {
        let path = self.folder.join(name);
        let short = path.strip_prefix(self.top).unwrap_or(&path);
        short.display().to_string()
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        fs::rename(self.folder.join(from), self.folder.join(to))
            .map_err(|cause| Error::io(format!("move {}", self.show(from)), cause))
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        write_executable(&self.folder.join(name), text)
            .map_err(|cause| Error::io(format!("write {}", self.show(name)), cause))
    }
}

/// An executable file keeps its mode.
fn write_executable(path: &Path, text: &str) -> io::Result<()> {
    let kept = fs::metadata(path).ok().filter(|_| is_executable(path));
    atomic_file::replace(path, text.as_bytes())?;
    match kept {
        Some(kept) => fs::set_permissions(path, kept.permissions()),
        #[cfg(unix)]
        None => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)),
        #[cfg(not(unix))]
        None => Ok(()),
    }
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
            return false;
        }
        metadata.is_file()
    })
}
