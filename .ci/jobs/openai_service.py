"""OpenAI's Chat and Responses APIs, with their files and batches."""

from email.parser import BytesParser

from check import faults
from loopback import Json, Request, Response, from_lines, to_lines
from model import INPUT_TOKENS, OUTPUT_TOKENS
from openai.types import BatchCreateParams
from service import CANCELED, EXPIRED, Batch, Result, Route, Service

STATUSES = {"done": "completed", "canceled": "cancelled"}
TOTAL = {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}


class OpenAi(Service):
    key_variable, url_variable, url_path = "OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"
    max_requests, max_bytes = 50_000, 200_000_000
    endpoint = ""
    # The code of a batch that fails.
    failure = "model_not_found"

    def routes(self) -> list[Route]:
        return [
            (f"POST {self.endpoint}", "live", self.live),
            ("POST /v1/files", "upload", self.upload),
            ("POST /v1/batches", "create", self.create),
            ("GET /v1/batches", "list", self.listing),
            (r"GET /v1/batches/(\w+)", "poll", self.poll),
            (r"POST /v1/batches/(\w+)/cancel", "cancel", self.cancel),
            (r"GET /v1/files/([\w-]+)/content", "download", self.download),
        ]

    def key(self, request: Request) -> str:
        scheme, key = request.headers["authorization"].split(" ")
        assert scheme == "Bearer"
        return key

    def error(self, status: int) -> Response:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        code = "invalid_api_key" if status == 401 else None
        error = {"message": "No.", "type": kind, "param": None, "code": code}
        return Response({"error": error}, status)

    def line(self, name: str, result: Result) -> Json:
        line = {"id": "batch_req_1", "custom_id": name, "response": None, "error": None}
        if result in (CANCELED, EXPIRED):
            code = "batch_cancelled" if result == CANCELED else "batch_expired"
            return line | {"error": {"code": code, "message": "No."}}
        live = self.error(result) if isinstance(result, int) else Response(result)
        response = {"status_code": live.status, "request_id": "r", "body": live.body}
        return {**line, "response": response}

    def view(self, batch: Batch) -> Json:
        view = {"id": batch.id, "object": "batch", "created_at": 1, "metadata": None}
        files: Json = {"output_file_id": None, "error_file_id": None}
        if batch.results is None:
            status = "in_progress" if batch.looks else "validating"
            status = "cancelling" if batch.ending == "canceled" else status
        else:
            status = STATUSES.get(batch.ending, batch.ending)
            if status == "failed":
                error = {"code": self.failure, "message": "No.", "line": None}
                files["errors"] = {"object": "list", "data": [error]}
            for key, kind in (("output_file_id", dict), ("error_file_id", int)):
                own = [it for it in batch.results if isinstance(it[1], kind)]
                if own:
                    files[key] = f"file-{batch.id}-{key}"
                    self.files[files[key]] = to_lines(self.line(*it) for it in own)
        completed, failed = batch.counts()
        total = len(batch.questions)
        counts = {"total": total, "completed": completed, "failed": failed}
        return view | batch.own | files | {"status": status, "request_counts": counts}

    def upload(self, request: Request) -> Response:
        head = f"content-type: {request.headers['content-type']}\r\n\r\n"
        form = BytesParser().parsebytes(head.encode() + request.body)
        assert form.get_content_type() == "multipart/form-data" and not form.defects
        _, *rest = form.walk()
        parts = {it.get_param("name", header="content-disposition"): it for it in rest}
        assert parts.keys() == {"purpose", "file"}
        assert parts["purpose"].get_payload() == "batch"
        name, data = (
            parts["file"].get_filename(),
            parts["file"].get_payload(decode=True),
        )
        assert name and name.endswith(".jsonl")
        assert isinstance(data, bytes) and len(data) <= self.max_bytes
        self.files[file := f"file-{len(self.files)}"] = data
        fixed = {"object": "file", "purpose": "batch", "status": "processed"}
        own = {"id": file, "bytes": len(data), "filename": name, "created_at": 1}
        return Response(fixed | own)

    def create(self, request: Request) -> Response:
        body = request.json()
        assert not faults(body, BatchCreateParams), body
        lines = from_lines(self.files[body["input_file_id"]])
        for line in lines:
            assert line.keys() == {"custom_id", "method", "url", "body"}
            assert line["url"] == body["endpoint"] == self.endpoint
            assert line["method"] == "POST" and isinstance(line["custom_id"], str)
            assert line["body"]["model"] == lines[0]["body"]["model"]
        bodies = [(line["custom_id"], line["body"]) for line in lines]
        return Response(self.view(self.add("batch_", body, bodies)))

    def listing(self, request: Request) -> Response:
        assert request.query.keys() <= {"after", "limit"}
        assert 1 <= int(request.query.get("limit", 20)) <= 100
        page, has_more = self.page(request.query.get("after"))
        data = [self.view(batch) for batch in page]
        return Response({"object": "list", "data": data, "has_more": has_more})

    def poll(self, _: Request, name: str) -> Response:
        return Response(self.view(self.look(self.batches[name])))

    def cancel(self, _: Request, name: str) -> Response:
        batch = self.batches[name]
        return Response(self.view(batch)) if self.stop(batch) else self.error(409)

    def download(self, _: Request, name: str) -> Response:
        return Response(self.files[name])


class Chat(OpenAi):
    provider, protocol, endpoint = "openai-chat", "chat", "/v1/chat/completions"

    def reply(self, text: str) -> Json:
        message = {"role": "assistant", "content": text, "refusal": None}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": "gpt-5.6-terra",
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": usage | TOTAL,
        }


class Responses(OpenAi):
    provider, protocol, endpoint = "openai", "responses", "/v1/responses"

    def reply(self, text: str) -> Json:
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": text, "annotations": []}],
        }
        usage = {
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": "gpt-5.6-terra",
            "status": "completed",
            "output": [message],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": usage | TOTAL,
        }
