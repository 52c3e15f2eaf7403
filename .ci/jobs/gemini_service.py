"""The Gemini API, with its files and batches."""

import json
import sys
from dataclasses import dataclass, field

from google.genai.types import File
from loopback import Json, Request, Response, from_lines, to_lines
from model import INPUT_TOKENS, OUTPUT_TOKENS
from service import CANCELED, EXPIRED, KEY, Batch, Result, Route, Service

MODEL = r"/v1beta/(models/[\w.-]+)"
UPLOAD = "/upload/v1beta/files"
STATES = {"done": "SUCCEEDED", "canceled": "CANCELLED"}
# The name and the number that gRPC has for each status.
ERRORS = {
    400: ("INVALID_ARGUMENT", 3),
    404: ("NOT_FOUND", 5),
    CANCELED: ("CANCELLED", 1),
    EXPIRED: ("DEADLINE_EXCEEDED", 4),
    500: ("INTERNAL", 13),
}


@dataclass
class Gemini(Service):
    # The length that each open upload has announced.
    uploads: dict[str, int] = field(default_factory=dict)

    provider = protocol = "gemini"
    key_variable, url_variable = "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"
    max_requests, max_bytes = sys.maxsize, 2_000_000_000

    def routes(self) -> list[Route]:
        return [
            (f"POST {MODEL}:generateContent", "live", lambda it, _: self.live(it)),
            (f"POST {UPLOAD}", "upload", self.upload),
            (f"POST {MODEL}:batchGenerateContent", "create", self.create),
            ("GET /v1beta/batches", "list", self.listing),
            (r"GET /v1beta/batches/(\w+)", "poll", self.poll),
            (r"POST /v1beta/batches/(\w+):cancel", "cancel", self.cancel),
            (r"GET /v1beta/files/batch-(\w+):download", "download", self.download),
        ]

    def key(self, request: Request) -> str:
        # The address of an upload is enough, and the SDK sends no key to it.
        if request.query.get("upload_id") in self.uploads:
            return request.headers.get("x-goog-api-key", KEY)
        return request.headers["x-goog-api-key"]

    def error(self, status: int) -> Response:
        error: Json = {"message": "No."}
        if status == 401:
            kind = "type.googleapis.com/google.rpc.ErrorInfo"
            error["details"] = [{"@type": kind, "reason": "API_KEY_INVALID"}]
            status = 400
        error |= {"code": status, "status": ERRORS[status][0]}
        return Response({"error": error}, status)

    def reply(self, text: str) -> Json:
        content = {"role": "model", "parts": [{"text": text}]}
        return {
            "candidates": [{"content": content, "finishReason": "STOP", "index": 0}],
            "modelVersion": "gemini-3.8-flash",
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        }

    def line(self, key: str, result: Result) -> Json:
        if isinstance(result, int):
            return {"key": key, "error": {"code": ERRORS[result][1], "message": "No."}}
        return {"key": key, "response": result}

    def view(self, batch: Batch) -> Json:
        state, metadata = "RUNNING" if batch.looks else "PENDING", dict(batch.own)
        view: Json = {"name": f"batches/{batch.id}", "metadata": metadata}
        if batch.results is not None:
            state, view["done"] = STATES.get(batch.ending, batch.ending.upper()), True
        if state == "FAILED":
            view["error"] = {"code": 3, "message": "No."}
        elif batch.results is not None:
            metadata["output"] = {"responsesFile": f"files/batch-{batch.id}"}
        names = ("successfulRequestCount", "failedRequestCount")
        # Google's JSON has long numbers as strings, and leaves out a zero.
        counts = zip(names, batch.counts(), strict=True)
        metadata["batchStats"] = {name: str(it) for name, it in counts if it}
        metadata["state"] = f"BATCH_STATE_{state}"
        return view

    def upload(self, request: Request) -> Response:
        def header(name: str) -> str:
            return request.headers[f"x-goog-upload-{name}"]

        if header("command") == "start":
            assert header("protocol") == "resumable" and not request.query
            assert header("header-content-type") == "application/jsonl"
            File.model_validate_json(json.dumps(request.json()["file"]))
            session = f"u{len(self.uploads) + len(self.files)}"
            self.uploads[session] = int(header("header-content-length"))
            query = f"upload_id={session}&upload_protocol=resumable"
            url = f"{self.elsewhere or self.url}{UPLOAD}?{query}"
            return Response(b"", headers={"x-goog-upload-url": url})
        assert (header("command"), header("offset")) == ("upload, finalize", "0")
        session = request.query["upload_id"]
        assert self.uploads.pop(session) == len(request.body) <= self.max_bytes
        self.files[f"files/{session}"] = request.body
        file = {"name": f"files/{session}", "state": "ACTIVE"}
        return Response({"file": file}, headers={"x-goog-upload-status": "final"})

    def create(self, request: Request, model: str) -> Response:
        [(key, batch)] = request.json().items()
        assert key == "batch" and batch.keys() == {"displayName", "inputConfig"}
        assert batch["inputConfig"].keys() == {"fileName"}
        lines = from_lines(self.files[batch["inputConfig"]["fileName"]])
        assert all(line.keys() == {"key", "request"} for line in lines)
        for request_body in (line["request"] for line in lines):
            # The real service may ignore the schema, so the system text must have it too.
            if schema := request_body["generationConfig"].get("responseJsonSchema"):
                [system] = request_body["systemInstruction"]["parts"]
                shown = system["text"].partition("Its type:")[2]
                assert all(f"\n{key}: " in shown for key in schema["properties"])
        own = {"model": model, "displayName": batch["displayName"]}
        bodies = [(line["key"], line["request"]) for line in lines]
        return Response(self.view(self.add("b", own, bodies)))

    def listing(self, request: Request) -> Response:
        assert request.query.keys() <= {"pageSize", "pageToken"}
        # A token is opaque, so this one has characters that a query must escape.
        token = request.query.get("pageToken", "").removesuffix("+/&=")
        page, has_more = self.page(token)
        # Google's JSON leaves out what is empty.
        body: Json = {"operations": [self.view(it) for it in page]} if page else {}
        if has_more:
            body["nextPageToken"] = f"{page[-1].id}+/&="
        return Response(body)

    def poll(self, _: Request, name: str) -> Response:
        return Response(self.view(self.look(self.batches[name])))

    def cancel(self, _: Request, name: str) -> Response:
        return Response({}) if self.stop(self.batches[name]) else self.error(400)

    def download(self, request: Request, name: str) -> Response:
        results = self.batches[name].results
        assert request.query["alt"] == "media" and results is not None
        return Response(to_lines(self.line(*it) for it in results))
