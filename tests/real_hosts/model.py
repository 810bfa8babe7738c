"""A model that follows a script, served on loopback, and the requests that it receives."""

import json
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from urllib.parse import urlsplit
from uuid import uuid4

from apis import APIS, Api, Json, Step, strings


@dataclass(frozen=True)
class Request:
    api: Api
    body: Json

    @property
    def text(self) -> str:
        """All that the model is given to read."""
        return "\n".join(strings(self.body))

    @property
    def news(self) -> str:
        """What the host added after the model's last step: a tool's result, or a refusal."""
        newest_first = reversed(self.body[self.api.conversation_key])
        added = list(takewhile(lambda item: not self.api.is_from_model(item), newest_first))
        return "\n".join(strings(added[::-1]))


# A script yields each step, and is sent the request that follows it.
Script = Generator[Step, Request, None]


class Model:
    """Plays one script. Once that is over it ends every turn, and counts how often it had to."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.requests: list[Request] = []
        self.finished = False
        self.unscripted = 0
        self.error: Exception | None = None
        self.lock = threading.Lock()

    def next_step(self, request: Request) -> Step:
        # Hosts also ask for titles and summaries, and offer no tools then.
        if not any(tool != {"functionDeclarations": []} for tool in request.body.get("tools", [])):
            return "Untitled"
        with self.lock:
            self.requests.append(request)
            if self.finished:
                self.unscripted += 1
                return "Nothing is left to do."
            try:
                return self.script.send(request) if self.requests[1:] else next(self.script)
            except StopIteration:
                self.finished = True
            except Exception as error:  # noqa: BLE001
                # This is the server's thread, so the caller raises it later.
                self.error = error
            return "All done."


@contextmanager
def serving(model: Model) -> Iterator[str]:
    """Serves the model, and gives its base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            api = next((api for api in APIS if urlsplit(self.path).path.endswith(api.path)), None)
            if api is None:
                self.send_error(404)
                return
            step = model.next_step(Request(api, json.loads(body)))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in api.events(step, uuid4().hex):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
