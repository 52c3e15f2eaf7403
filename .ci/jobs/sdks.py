"""The official SDKs use each service, which shows that it speaks as its provider does.

Each makes a live call and three batches, cancels the last, lists them, and reads
the results of the first and the last.
"""

import io
import json
from collections.abc import Iterator
from typing import Any

import anthropic
import openai
from anthropic_service import Anthropic
from gemini_service import Gemini
from google import genai
from google.genai import types as gemini
from loopback import Json, from_lines, to_lines
from model import report, ticket
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from openai_service import Chat, OpenAi
from service import KEY, Service

REPORTS = {"a": report(1, "plain"), "b": report(2, "plain"), "c": report(4, "rejected")}
# The model's text for each request that has one, batch by batch.
Answers = Iterator[dict[str, str | None]]


def anthropic_client(service: Service) -> anthropic.Anthropic:
    return anthropic.Anthropic(
        api_key=KEY,
        base_url=service.url,
        max_retries=0,
        _strict_response_validation=True,
    )


def use_anthropic(service: Anthropic) -> Answers:
    def body(text: str) -> Any:
        messages = [{"role": "user", "content": text}]
        return {"model": "claude-opus-5", "max_tokens": 99, "messages": messages}

    def read(message: anthropic.types.Message) -> str:
        return "".join(it.text for it in message.content if it.type == "text")

    with anthropic_client(service) as client:
        yield {"a": read(client.messages.create(**body(REPORTS["a"])))}
        batches = client.messages.batches
        requests: Any = [
            {"custom_id": k, "params": body(v)} for k, v in REPORTS.items()
        ]
        ids = [batches.create(requests=requests).id for _ in range(3)]
        assert batches.cancel(ids[2]).processing_status == "canceling"
        assert [batch.id for batch in batches.list()] == ids[::-1]
        for name in ids[::2]:
            assert batches.retrieve(name).processing_status == "ended"
            yield {
                line.custom_id: read(line.result.message)
                if line.result.type == "succeeded"
                else None
                for line in batches.results(name)
            }


def use_openai(service: OpenAi) -> Answers:
    is_chat = isinstance(service, Chat)

    def body(text: str) -> Any:
        messages = [{"role": "user", "content": text}]
        return {"model": "gpt-5.6-terra", "messages" if is_chat else "input": messages}

    def read(reply: Json) -> str | None:
        if is_chat:
            return ChatCompletion.model_validate(reply).choices[0].message.content
        return Response.model_validate(reply).output_text

    url, endpoint = service.url + "/v1", service.endpoint
    with openai.OpenAI(
        api_key=KEY, base_url=url, max_retries=0, _strict_response_validation=True
    ) as client:
        live = client.chat.completions if is_chat else client.responses
        yield {"a": read(live.create(**body(REPORTS["a"])).to_dict())}
        data = to_lines(
            {"custom_id": name, "method": "POST", "url": endpoint, "body": body(text)}
            for name, text in REPORTS.items()
        )
        file = client.files.create(file=("requests.jsonl", data), purpose="batch")
        batch: Any = {"input_file_id": file.id, "endpoint": endpoint}
        batch |= {"completion_window": "24h", "metadata": {"by": "sdk"}}
        ids = [client.batches.create(**batch).id for _ in range(3)]
        assert client.batches.cancel(ids[2]).status == "cancelling"
        assert [it.id for it in client.batches.list()] == ids[::-1]
        for name, status in zip(ids[::2], ["completed", "cancelled"], strict=True):
            ended = client.batches.retrieve(name)
            assert (ended.status, ended.metadata) == (status, {"by": "sdk"})
            good, bad = (
                from_lines(client.files.content(str(it)).content)
                for it in (ended.output_file_id, ended.error_file_id)
            )
            answers = {it["custom_id"]: read(it["response"]["body"]) for it in good}
            yield answers | {it["custom_id"]: None for it in bad}


def use_gemini(service: Gemini) -> Answers:
    def body(text: str) -> Json:
        contents = [{"role": "user", "parts": [{"text": text}]}]
        return {"contents": contents, "generationConfig": {}}

    def read(line: Json) -> str | None:
        if "error" in line:
            gemini.JobError.model_validate(line["error"])
            return None
        return gemini.GenerateContentResponse.model_validate(line["response"]).text

    model = "gemini-3.8-flash"
    options = gemini.HttpOptions(base_url=service.url, api_version="v1beta")
    with genai.Client(vertexai=False, api_key=KEY, http_options=options) as client:
        live = client.models.generate_content(
            model=model, contents=REPORTS["a"], config={"max_output_tokens": 99}
        )
        yield {"a": live.text}
        data = to_lines({"key": k, "request": body(v)} for k, v in REPORTS.items())
        file = client.files.upload(
            file=io.BytesIO(data), config={"mime_type": "application/jsonl"}
        )
        batch: Any = {"src": file.name, "config": {"display_name": "sdk"}}
        ids = [str(client.batches.create(model=model, **batch).name) for _ in range(3)]
        client.batches.cancel(name=ids[2])
        assert [it.name for it in client.batches.list()] == ids[::-1]
        for name, state in zip(ids[::2], ["SUCCEEDED", "CANCELLED"], strict=True):
            ended = client.batches.get(name=name)
            assert ended.state == gemini.JobState[f"JOB_STATE_{state}"]
            assert ended.display_name == "sdk" and ended.dest and ended.dest.file_name
            lines = from_lines(client.files.download(file=ended.dest.file_name))
            yield {line["key"]: read(line) for line in lines}


def the_sdk_runs_a_batch(service: Service) -> None:
    if isinstance(service, Anthropic):
        answers = use_anthropic(service)
    elif isinstance(service, OpenAi):
        answers = use_openai(service)
    else:
        assert isinstance(service, Gemini)
        answers = use_gemini(service)
    a, b = (json.dumps(ticket(number)) for number in (1, 2))
    whole, canceled = {"a": a, "b": b, "c": None}, {"a": None, "b": b, "c": None}
    assert list(answers) == [{"a": a}, whole, canceled]
