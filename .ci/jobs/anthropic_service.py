"""Anthropic's Messages API and its Message Batches."""

import re

from loopback import Json, Request, Response, to_lines
from model import INPUT_TOKENS, OUTPUT_TOKENS
from service import CANCELED, EXPIRED, Batch, Result, Route, Service

BATCHES = "/v1/messages/batches"
TIME = "2026-01-01T00:00:00Z"
ERRORS = {401: "authentication_error", 404: "not_found_error", 500: "api_error"}


class Anthropic(Service):
    provider, protocol = "anthropic", "messages"
    key_variable, url_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"
    max_requests, max_bytes = 100_000, 256_000_000

    def routes(self) -> list[Route]:
        return [
            ("POST /v1/messages", "live", self.live),
            (f"POST {BATCHES}", "create", self.create),
            (f"GET {BATCHES}", "list", self.listing),
            (rf"GET {BATCHES}/(\w+)", "poll", self.poll),
            (rf"POST {BATCHES}/(\w+)/cancel", "cancel", self.cancel),
            (rf"GET {BATCHES}/(\w+)/results", "download", self.download),
        ]

    def key(self, request: Request) -> str:
        assert request.headers["anthropic-version"] in ("2023-06-01", "2026-10-21")
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        return bearer or request.headers["x-api-key"]

    def error(self, status: int) -> Response:
        error = {"type": ERRORS.get(status, "invalid_request_error"), "message": "No."}
        return Response({"type": "error", "error": error}, status)

    def reply(self, text: str) -> Json:
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "claude-opus-5",
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
        }

    def result(self, result: Result) -> Json:
        if not isinstance(result, int):
            return {"type": "succeeded", "message": result}
        if result in (CANCELED, EXPIRED):
            return {"type": "canceled" if result == CANCELED else "expired"}
        return {"type": "errored", "error": self.error(result).body}

    def view(self, batch: Batch) -> Json:
        kinds = ["processing", "succeeded", "errored", "canceled", "expired"]
        counts, url = dict.fromkeys(kinds, 0), None
        if batch.results is None:
            status = "canceling" if batch.ending == "canceled" else "in_progress"
            counts["processing"] = len(batch.questions)
        else:
            status, results = "ended", dict(batch.results)
            url = f"{self.elsewhere or self.url}{BATCHES}/{batch.id}/results"
            for result in results.values():
                counts[self.result(result)["type"]] += 1
            counts["processing"] = len(batch.questions) - len(results)
        return {
            "id": batch.id,
            "type": "message_batch",
            "processing_status": status,
            "request_counts": counts,
            "results_url": url,
            "created_at": TIME,
            "expires_at": TIME,
            "archived_at": None,
        }

    def create(self, request: Request) -> Response:
        body = request.json()
        assert body.keys() == {"requests"} and len(request.body) <= self.max_bytes
        for item in body["requests"]:
            assert item.keys() == {"custom_id", "params"}
            assert re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", item["custom_id"])
        bodies = [(item["custom_id"], item["params"]) for item in body["requests"]]
        return Response(self.view(self.add("msgbatch_", {}, bodies)))

    def listing(self, request: Request) -> Response:
        assert request.query.keys() <= {"after_id", "limit"}
        assert 1 <= int(request.query.get("limit", 20)) <= 1000
        page, has_more = self.page(request.query.get("after_id"))
        first, last = (page[0].id, page[-1].id) if page else (None, None)
        ends = {"has_more": has_more, "first_id": first, "last_id": last}
        return Response({"data": [self.view(batch) for batch in page]} | ends)

    def poll(self, _: Request, name: str) -> Response:
        return Response(self.view(self.look(self.batches[name])))

    def cancel(self, _: Request, name: str) -> Response:
        batch = self.batches[name]
        return Response(self.view(batch)) if self.stop(batch) else self.error(400)

    def download(self, _: Request, name: str) -> Response:
        results = self.batches[name].results
        assert results is not None
        lines = ({"custom_id": key, "result": self.result(it)} for key, it in results)
        return Response(to_lines(lines))
