"""One run of a host against a script."""

import json
from dataclasses import dataclass
from pathlib import Path

from hosts import Host
from model import Model, Request, Script, serving
from scratch import Exit, Scratch


@dataclass(frozen=True)
class Session:
    # As the host itself prints it, so that it owes nothing to memvet.
    id: str | None
    requests: list[Request]
    exit: Exit
    # The host played the script to its end, asked for no more, and exited with 0.
    ended_on_cue: bool


def run_session(host: Host, scratch: Scratch, cwd: Path, script: Script) -> Session:
    model = Model(script)
    with serving(model) as url:
        command = [str(scratch.install.hosts / host.name), *host.arguments(url)]
        ended = scratch.run(command, cwd, host.env(url))
    scratch.write(scratch.top / "host.log", ended.stdout + ended.stderr)
    bodies = [request.body for request in model.requests]
    scratch.write(scratch.top / "requests.json", {"requests": bodies})
    if model.error:
        raise model.error

    events = (json.loads(line) for line in ended.stdout.splitlines() if line.startswith("{"))
    ids = (event[host.session_key] for event in events if host.session_key in event)
    on_cue = model.finished and model.unscripted == 0 and ended.code == 0
    return Session(next(ids, None), model.requests, ended, on_cue)
