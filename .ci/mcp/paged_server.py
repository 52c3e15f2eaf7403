"""An MCP server with two pages of tools, one unusable tool, and a result of every kind."""

import json
import sys
from typing import Any

ARGUMENTS = {
    name: {"type": "string"} for name in ("source_timezone", "time", "target_timezone")
}
UNUSABLE = {"name": "unusable", "inputSchema": {"type": "object", "$ref": "other.json"}}
CONVERT = {
    "name": "convert_time",
    "inputSchema": {"type": "object", "properties": ARGUMENTS},
}
RESULT = {
    "content": [
        {"type": "text", "text": "A clock."},
        {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="},
        {"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="},
        {
            "type": "resource",
            "resource": {"uri": "file:///zones", "text": "All zones."},
        },
    ],
    "structuredContent": {"hour": 13},
}


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        server = {"name": "paged", "version": "0"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        return {"result": {**hello, "serverInfo": server}}
    if method == "tools/list" and params.get("cursor") == "second":
        return {"result": {"tools": [CONVERT]}}
    if method == "tools/list":
        return {"result": {"tools": [UNUSABLE], "nextCursor": "second"}}
    if method == "tools/call":
        return {"result": RESULT}
    return {"error": {"code": -32601, "message": "Method not found"}}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        reply = answer(message["method"], message.get("params") or {})
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
