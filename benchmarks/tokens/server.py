"""A scripted model on loopback, in OpenAI's Chat format, which counts each turn's tokens."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from support import compact, count

# A chat template puts a role and three marks around each message.
TOKENS_PER_MESSAGE = 4
OUTPUT_PRICE = 5
ASKS_FOR_PATCH = "Give only these places again"
ASKS_FOR_FENCE = "```json"


@dataclass
class Turn:
    request: dict[str, Any]
    input: int
    output: int


@dataclass
class Conversation:
    """What the model is to answer in one call of a library, and the turns so far."""

    first: object
    correct: object
    patch: object
    turns: list[Turn] = field(default_factory=list)

    @property
    def cost(self) -> int:
        return sum(turn.input + OUTPUT_PRICE * turn.output for turn in self.turns)

    def next_answer(self, request: dict[str, Any]) -> str:
        if not self.turns:
            return compact(self.first)
        wants_patch = ASKS_FOR_PATCH in text_of(request["messages"][-1])
        return compact(self.patch if wants_patch else self.correct)

    def respond(self, request: dict[str, Any]) -> dict[str, Any]:
        answer = self.next_answer(request)
        message: dict[str, Any] = {"role": "assistant", "content": None}
        if tools := request.get("tools"):
            function = {"name": tools[0]["function"]["name"], "arguments": answer}
            call_id = f"call_{len(self.turns)}"
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": function}
            ]
        else:
            if any(ASKS_FOR_FENCE in text_of(it) for it in request["messages"]):
                answer = f"```json\n{answer}\n```"
            message["content"] = answer
        turn = Turn(request, count_input(request), count(answer))
        self.turns.append(turn)
        finish_reason = "tool_calls" if tools else "stop"
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [
                {"index": 0, "message": message, "finish_reason": finish_reason}
            ],
            "usage": {
                "prompt_tokens": turn.input,
                "completion_tokens": turn.output,
                "total_tokens": turn.input + turn.output,
            },
        }


def text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content)
    calls = message.get("tool_calls") or []
    return content + "".join(call["function"]["arguments"] for call in calls)


def count_input(request: dict[str, Any]) -> int:
    schemas = [tool["function"] for tool in request.get("tools", [])]
    if schema := request.get("response_format", {}).get("json_schema"):
        schemas.append(schema)
    messages = sum(
        TOKENS_PER_MESSAGE + count(text_of(it)) for it in request["messages"]
    )
    return messages + sum(count(compact(it)) for it in schemas)


class Server(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.conversations: list[Conversation] = []

    def add(self, conversation: Conversation) -> str:
        """Gives the base URL at which the conversation is held."""
        self.conversations.append(conversation)
        return f"http://127.0.0.1:{self.server_port}/{len(self.conversations) - 1}/v1"


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        conversation = self.server.conversations[int(self.path.split("/")[1])]
        body = compact(conversation.respond(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
