"""Prints each page of an MCP server's `tools/list` as a JSON line: list_tools.py COMMAND..."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from typing import Any

TIMEOUT_SECONDS = 60


def send(server: subprocess.Popen[str], message: dict[str, Any]) -> None:
    assert server.stdin
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def call(
    server: subprocess.Popen[str], number: int, method: str, params: object
) -> Any:
    assert server.stdout
    send(server, {"id": number, "method": method, "params": params})
    for line in server.stdout:
        message = json.loads(line)
        if message.get("id") == number and "method" not in message:
            return message["result"]
    sys.exit(f"{sys.argv[1]} did not answer {method}")


def print_pages(server: subprocess.Popen[str]) -> None:
    client = {"name": "structout", "version": "0"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call(server, 0, "initialize", hello)
    send(server, {"method": "notifications/initialized"})
    params: dict[str, str] = {}
    for number in range(1, 100):
        page = call(server, number, "tools/list", params)
        print(json.dumps(page))
        if page.get("nextCursor") is None:
            return
        params = {"cursor": page["nextCursor"]}
    sys.exit(f"the pages of {sys.argv[1]} do not end")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        # A server gets no real credentials, and Notion's is pointed at a closed local port.
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "NOTION_TOKEN": "made-up",
            "BASE_URL": "http://127.0.0.1:9",
        }
        with subprocess.Popen(
            sys.argv[1:],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment,
            cwd=home,
        ) as server:
            deadline = threading.Timer(TIMEOUT_SECONDS, server.kill)
            deadline.start()
            try:
                print_pages(server)
            finally:
                deadline.cancel()
                server.kill()


if __name__ == "__main__":
    main()
