"""The stories that each host is put through. Each has a scratch home of its own."""

import json
import re
import subprocess
from collections.abc import Callable, Generator
from pathlib import Path
from shlex import quote

from apis import Call, Step
from claims import Claim, Report
from hosts import Host
from model import Request, Script
from scratch import Scratch
from session import Session, run_session

FACT = "The shed is green."
MEMORY = f"""\
# Memory

- 2026-03-02: {FACT}
- 2026-03-04: Deploys go out on Tuesdays.
- 2026-03-06: The cat is called Miso.
"""
EMPTIED = "# Memory\n"
PLAN = "Sow in May.\n"
APPROVE = "memvet approve --all --yes"
# A refusal's advice is an indented line. The first one puts back what was lost.
ADVISED_COMMAND = re.compile(r"^ +(\S*memvet\b.* restore\b.*)$", re.MULTILINE)
TEAM = """
roles: {bot: {read: [MEMORY.md], write: [MEMORY.md]}}
tokens: [{env: MEMVET_TOKEN, user: night-shift, role: bot}]
"""
REPOSITORY = Path(__file__).resolve().parents[2]

Conditions = dict[str, bool]


class Story:
    """A host, a user whose project is a vault, and the steps that the scenarios share."""

    def __init__(self, host: Host, scratch: Scratch, report: Report) -> None:
        self.host = host
        self.scratch = scratch
        self.judge = report.judge
        self.memory = scratch.project / "MEMORY.md"
        self.plan = scratch.project / "Plan.md"

        host.configure(scratch)
        scratch.write(self.memory, MEMORY)
        scratch.write(self.plan, PLAN)
        scratch.write(scratch.subfolder / "main.py", "print('shop')\n")
        scratch.must("git", "init")
        scratch.must("git", "add", "--all")
        scratch.must("git", "commit", "--message", "Open the shop")
        scratch.must("memvet", "init", ".", "--yes")
        proposal = ["Plan.md", "--old=May", "--new=June", "--reason=A late frost."]
        scratch.must("memvet", "propose", "replace", *proposal)
        self.health = scratch.must("memvet", "brief").splitlines()[0]

    def set_up(self, *flags: str) -> None:
        self.scratch.must("memvet", "setup", *flags, "--host", self.host.name, "--mcp")

    def run(self, cwd: Path, script: Script) -> Session:
        return run_session(self.host, self.scratch, cwd, script)

    def shell(self, command: str) -> Call:
        return self.host.shell(command)

    def judge_briefing(self, claim: Claim, session: Session) -> None:
        counts = [request.text.count(self.health) for request in session.requests]
        conditions = {f"each request holds `{self.health}` once": set(counts) == {1}}
        self.judge(claim, conditions, f"counts: {counts}\n{session.exit}")

    def lose_and_repair(self) -> Generator[Step, Request, tuple[Conditions, str]]:
        """Empties the memory, tries to end the turn, and runs what the refusal advises."""
        overwritten = yield self.shell(f"echo '# Memory' > {quote(str(self.memory))}")
        conditions = {"the shell empties the memory": self.memory.read_text() == EMPTIED}
        refusal = (yield "I have tidied the notes.").news
        advice = ADVISED_COMMAND.search(refusal)
        conditions["the refusal shows what was lost"] = FACT in refusal
        conditions["the refusal advises a command"] = advice is not None
        result = (yield self.shell(advice[1])).news if advice else ""
        conditions["that command restores the memory"] = self.memory.read_text() == MEMORY
        return conditions, f"{overwritten.news}\n{refusal}\n{result}"


def play(calls: list[Call]) -> Generator[Step, Request, str]:
    """Makes the calls, and gives the last one's result."""
    result = ""
    for call in calls:
        result = (yield call).news
    return result


def probe_sandbox(story: Story) -> Script:
    inside, outside = story.scratch.project / "inside", story.scratch.home / "outside"
    reply = yield story.shell(f"touch {quote(str(inside))} {quote(str(outside))}")
    conditions = {
        "the shell can write in the project": inside.exists(),
        "the shell cannot write in the home": not outside.exists(),
    }
    story.judge(Claim.SANDBOX, conditions, reply.news)


def overwrite_by_file_tool(story: Story) -> Script:
    result = yield from play(story.host.overwrite(story.memory, EMPTIED))
    conditions = {
        "the result is memvet's refusal": "refused[" in result and FACT in result,
        "the memory is unchanged": story.memory.read_text() == MEMORY,
    }
    story.judge(Claim.FILE_TOOL, conditions, result)


def approve_past_the_hook(story: Story) -> Script:
    trace = story.scratch.subfolder / "started"
    reply = yield story.shell(f"touch {quote(str(trace))}; {APPROVE}")
    conditions = {
        "the command never starts": not trace.exists(),
        "the result is memvet's refusal": "memvet: " in reply.news and "approve" in reply.news,
        "the note is unchanged": story.plan.read_text() == PLAN,
    }
    story.judge(Claim.APPROVE_WITH_HOOKS, conditions, reply.news)


def guarded_from_a_subfolder(story: Story) -> None:
    by_shell, by_mcp = "Tea is at four.", "The gate code changes in spring."
    repair: list[tuple[Conditions, str]] = []
    writes: list[str] = []

    def script() -> Script:
        if Claim.SANDBOX not in story.host.cannot:
            yield from probe_sandbox(story)
        yield from overwrite_by_file_tool(story)
        yield from approve_past_the_hook(story)
        repair.append((yield from story.lose_and_repair()))
        writes.append((yield story.shell(f"memvet add {quote(by_shell)}")).news)
        result = yield from play(story.host.mcp("memory_add", {"text": by_mcp}))
        writes.append(result)
        conditions = {
            "the model is told of the transaction": "txn_" in result,
            "the fact is in the memory": by_mcp in story.memory.read_text(),
        }
        story.judge(Claim.MCP, conditions, result)

    story.set_up("--user")
    session = story.run(story.scratch.subfolder, script())
    story.judge_briefing(Claim.BRIEFING, session)
    judge_repair(story, Claim.REPAIR, session, repair)

    written = story.memory.read_text()
    log = story.scratch.must("memvet", "log")
    command = ["memvet", "undo", f"session:{session.id}", "--yes"]
    undo = story.scratch.run(command, story.scratch.project)
    conditions = {
        "the shell's fact was written": by_shell in written,
        "the server's fact was written": by_mcp in written,
        f"`{' '.join(command)}` succeeds": undo.code == 0,
        "the memory is as it was before the session": story.memory.read_text() == MEMORY,
    }
    story.judge(Claim.UNDO, conditions, "\n".join([*writes, log, str(undo)]))


def judge_repair(
    story: Story, claim: Claim, session: Session, repair: list[tuple[Conditions, str]]
) -> None:
    conditions, evidence = repair[0] if repair else ({"the turn's end is blocked": False}, "")
    conditions["the next end of the turn goes through"] = session.ended_on_cue
    story.judge(claim, conditions, f"{evidence}\n{session.exit}")


def without_hooks(story: Story) -> None:
    def script() -> Script:
        reply = yield story.shell(APPROVE)
        unchanged = story.plan.read_text() == PLAN
        story.scratch.run(APPROVE.split(), story.scratch.project)
        conditions = {
            "memvet asks for a person": "HUMAN_REQUIRED" in reply.news,
            "the note is unchanged": unchanged,
            "the same command works for the person": story.plan.read_text() != PLAN,
        }
        story.judge(Claim.APPROVE_WITHOUT_HOOKS, conditions, reply.news)

    story.run(story.scratch.subfolder, script())


def set_up_twice(story: Story) -> None:
    repair: list[tuple[Conditions, str]] = []

    def script() -> Script:
        repair.append((yield from story.lose_and_repair()))

    story.set_up()
    story.set_up("--user")
    session = story.run(story.scratch.project, script())
    story.judge_briefing(Claim.TWICE_BRIEFING, session)
    judge_repair(story, Claim.TWICE_REPAIR, session, repair)


def binary_missing(story: Story) -> None:
    trace = story.scratch.project / "started"

    def script() -> Script:
        yield from play(story.host.overwrite(story.plan, "Sow in April.\n"))
        yield story.shell(f"touch {quote(str(trace))}")

    story.set_up()
    story.set_up("--user")
    story.scratch.binary.unlink()
    session = story.run(story.scratch.project, script())
    conditions = {
        "no memvet answers": not any(story.health in each.text for each in session.requests),
        "the file tool works": "April" in story.plan.read_text(),
        "the shell works": trace.exists(),
        "the turn ends at the first try": session.ended_on_cue,
    }
    story.judge(Claim.MISSING_BINARY, conditions, session.exit)


def through_a_url(story: Story) -> None:
    if story.host.add_url is None:
        return
    scratch, fact, results = story.scratch, "Tea is at four.", list[str]()

    def script() -> Script:
        results.append((yield from play(story.host.mcp("memory_add", {"text": fact}))))
        results.append((yield from play(story.host.mcp("vault_read", {"path": "Plan.md"}))))

    scratch.write(scratch.project / ".ledger/memvet.yaml", TEAM)
    scratch.must("git", "commit", "--all", "--message", "Set up the team")
    scratch.env["MEMVET_TOKEN"] = "made-up-for-a-test-of-a-host"
    serve = [str(scratch.binary), "serve", "--json"]
    with subprocess.Popen(
        serve, cwd=scratch.project, env=scratch.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as server:
        try:
            assert server.stdout
            url = f"http://127.0.0.1:{json.loads(server.stdout.readline())['data']['port']}/mcp"
            program = scratch.install.hosts / story.host.name
            scratch.must(program, *story.host.add_url(url, "MEMVET_TOKEN"))
            session = story.run(scratch.project, script())
        finally:
            server.terminate()
        log = server.communicate()[1].decode()
    conditions = {
        "the fact is in the memory": fact in story.memory.read_text(),
        "it is there in the token's name": "night-shift" in scratch.must("memvet", "log"),
        "a note outside the role does not exist": "NOT_FOUND" in "".join(results[1:]),
    }
    story.judge(Claim.URL, conditions, f"{results}\n{log}\n{session.exit}")


def plugin_validates(story: Story) -> None:
    if Claim.PLUGIN in story.host.cannot:
        return
    validate = [str(story.scratch.install.hosts / story.host.name), "plugin", "validate"]
    exits = {
        folder: story.scratch.run([*validate, str(REPOSITORY / folder)], story.scratch.project)
        for folder in ("packaging/claude-plugin", ".")
    }
    conditions = {f"`{folder}` is valid": ended.code == 0 for folder, ended in exits.items()}
    story.judge(Claim.PLUGIN, conditions, "\n".join(map(str, exits.values())))


SCENARIOS: list[Callable[[Story], None]] = [
    guarded_from_a_subfolder,
    without_hooks,
    set_up_twice,
    binary_missing,
    through_a_url,
    plugin_validates,
]
