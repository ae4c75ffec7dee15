"""Scripted models on loopback, one for each protocol that a command-line agent speaks."""

import json
from typing import NamedTuple

from tests.loopback import Loopback, Reply


class Call(NamedTuple):
    tool: str
    given: dict | str
    """The arguments, or plain text for one of Codex's free-form tools."""
    namespace: str = ""


def stream(*events):
    """Server-sent events, each named after its `type` if it has one."""
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    text = "".join(
        f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(named, events, strict=True)
    )
    return Reply(text.encode(), headers={"Content-Type": "text/event-stream"})


class ScriptedModel(Loopback):
    """Makes each of its calls in turn, offered or not, and then gives its answer."""

    route = ""
    # What a request holds once for each call that the agent has dealt with.
    result = b""

    def __init__(self):
        super().__init__()
        self.calls, self.answer, self.offered, self.made = [], "", set(), 0
        self.routes[self.route] = self.turn

    def turn(self, request):
        self.offered |= set(self.tools(request.json))
        done = request.body.count(self.result)
        self.made = max(self.made, done)
        return self.call(f"call_{done}", self.calls[done]) if self.calls[done:] else self.say()

    @property
    def heard(self):
        return b"".join(request.body for request in self.requests).decode()


class Responses(ScriptedModel):
    route, result = "POST /v1/responses", b'_call_output"'

    def tools(self, body):
        added = (tool for item in body["input"] for tool in item.get("tools", ()))
        for tool in [*body.get("tools", ()), *added]:
            yield from (one.get("name", one["type"]) for one in tool.get("tools", [tool]))

    def call(self, id, call):
        item = {"call_id": id, "name": call.tool}
        item |= {"namespace": call.namespace} if call.namespace else {}
        if isinstance(call.given, str):
            return self.item(item | {"type": "custom_tool_call", "input": call.given})
        return self.item(item | {"type": "function_call", "arguments": json.dumps(call.given)})

    def say(self):
        content = [{"type": "output_text", "text": self.answer}]
        return self.item({"type": "message", "role": "assistant", "content": content})

    def item(self, item):
        return stream(
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        )


class Messages(ScriptedModel):
    route, result = "POST /v1/messages", b'"tool_use_id"'

    def tools(self, body):
        return (tool["name"] for tool in body.get("tools", ()))

    def call(self, id, call):
        block = {"type": "tool_use", "id": id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.given)}
        return self.block(block, delta, "tool_use")

    def say(self):
        delta = {"type": "text_delta", "text": self.answer}
        return self.block({"type": "text", "text": ""}, delta, "end_turn")

    def block(self, block, delta, reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"m{len(self.requests)}", "role": "assistant", "model": "m", "content": []}
        return stream(
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        )


class GenerateContent(ScriptedModel):
    route, result = "POST .*:streamGenerateContent", b'"functionResponse"'

    def tools(self, body):
        for tool in body.get("tools", ()):
            yield from (one["name"] for one in tool.get("functionDeclarations", ()))
            yield from tool.keys() - {"functionDeclarations"}

    def call(self, id, call):
        return self.part({"functionCall": {"id": id, "name": call.tool, "args": call.given}})

    def say(self):
        return self.part({"text": self.answer})

    def part(self, part):
        content = {"role": "model", "parts": [part]}
        return stream({"candidates": [{"content": content, "finishReason": "STOP"}]})


class ChatCompletions(ScriptedModel):
    route, result = "POST /v1/chat/completions", b'"tool_call_id"'

    def tools(self, body):
        return (tool["function"]["name"] for tool in body.get("tools", ()))

    def call(self, id, call):
        function = {"name": call.tool, "arguments": json.dumps(call.given)}
        made = {"index": 0, "id": id, "type": "function", "function": function}
        return self.delta({"tool_calls": [made]}, "tool_calls")

    def say(self):
        return self.delta({"content": self.answer}, "stop")

    def delta(self, delta, reason):
        return stream({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})
