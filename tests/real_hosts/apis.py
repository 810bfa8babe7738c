"""The three model APIs that the hosts speak, as far as a scripted model needs them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """A tool call. Only the Responses API has namespaces, and tools that take plain text."""

    tool: str
    arguments: Json | str
    namespace: str | None = None


# What the model does next: call a tool, or say something and so end its turn.
Step = Call | str


@dataclass(frozen=True)
class Api:
    path: str
    conversation_key: str
    is_from_model: Callable[[Json], bool]
    events: Callable[[Step, str], list[Json]]


def strings(value: object) -> Iterator[str]:
    """Every string in a JSON value, keys aside."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from strings(child)


def messages_events(step: Step, serial: str) -> list[Json]:
    block: Json
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{serial}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": "scripted"}
    stop_reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses_item(step: Step, serial: str) -> Json:
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        return {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
    call: Json = {"call_id": f"call_{serial}"}
    if step.tool == "tool_search":
        return call | {
            "type": "tool_search_call",
            "execution": "client",
            "arguments": step.arguments,
        }
    call |= {"name": step.tool, "namespace": step.namespace}
    if isinstance(step.arguments, str):
        return call | {"type": "custom_tool_call", "input": step.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(step.arguments)}


def responses_events(step: Step, serial: str) -> list[Json]:
    response = {"id": f"resp_{serial}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": responses_item(step, serial)},
        {"type": "response.completed", "response": response},
    ]


def gemini_events(step: Step, serial: str) -> list[Json]:
    part: Json
    if isinstance(step, Call):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    else:
        part = {"text": step}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"responseId": serial, "candidates": [candidate]}]


APIS = [
    Api("/v1/messages", "messages", lambda item: item["role"] == "assistant", messages_events),
    Api(
        "/v1/responses",
        "input",
        lambda item: item.get("role") == "assistant" or item.get("type", "").endswith("_call"),
        responses_events,
    ),
    Api(":streamGenerateContent", "contents", lambda item: item["role"] == "model", gemini_events),
]
