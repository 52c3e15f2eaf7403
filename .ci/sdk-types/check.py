"""Checks FOLDER/<protocol>/*.json against the SDKs' request types: check.py FOLDER

The TypedDicts are walked here, as pydantic checks an Iterable only if it is consumed,
and by then has chosen a union's branch.
"""

import json
import sys
import warnings
from collections import abc
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
)

from anthropic.types import message_create_params as messages
from google.genai import types as gemini
from google.genai._gaos.types.decisions import createdecisionrequest
from openai.types import decision_create_params as decisions
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import get_type_hints, is_typeddict

Body = dict[str, Any]

# Values that are the user's own, and may hold any key.
FREE = {"schema", "responseJsonSchema", "parametersJsonSchema", "input_schema"}
FREE |= {"parameters", "input", "args", "response"}


@cache
def members(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def object_faults(value: Body, kind: Any, path: str) -> list[str]:
    known = members(kind)
    found = [
        f"{path}/{key}: missing"
        for key, member in known.items()
        if get_origin(member) is Required and key not in value
    ]
    for key, item in value.items():
        at = f"{path}/{key}"
        found += faults(item, known[key], at) if key in known else [f"{at}: unknown"]
    return found


def faults(value: Any, kind: Any, path: str = "") -> list[str]:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (object, Any):
        return []
    if hasattr(kind, "__value__"):
        return faults(value, kind.__value__, path)
    if origin in (Required, NotRequired, Annotated):
        return faults(value, arguments[0], path)
    if origin in (Union, UnionType):
        branches = [faults(value, branch, path) for branch in arguments]
        # The branch that got furthest explains a failure best.
        return min(branches, key=lambda found: (bool(found), -depth(found), len(found)))
    if is_typeddict(kind):
        if isinstance(value, dict):
            return object_faults(value, kind, path)
    elif origin is Literal:
        if any(type(value) is type(one) and value == one for one in arguments):
            return []
    elif isinstance(value, dict) and origin in (dict, abc.Mapping):
        return item_faults(value.items(), arguments[1], path)
    elif isinstance(value, list) and origin and is_sequence(origin):
        return item_faults(enumerate(value), arguments[0], path)
    elif type(value) is kind or (kind is float and type(value) is int):
        return []
    return [f"{path}: not the right type"]


def is_sequence(origin: Any) -> bool:
    return origin.__name__ in ("list", "Iterable", "Sequence", "SequenceNotStr")


def item_faults(items: abc.Iterable[tuple[Any, Any]], kind: Any, at: str) -> list[str]:
    return [fault for key, item in items for fault in faults(item, kind, f"{at}/{key}")]


def depth(found: list[str]) -> int:
    return min((fault.count("/") for fault in found), default=0)


class GeminiBody(BaseModel):
    """The SDK has a type for each member, but none for the body that it sends."""

    model_config = ConfigDict(extra="forbid")
    contents: list[gemini.Content]
    systemInstruction: gemini.Content | None = None
    generationConfig: gemini.GenerationConfig
    tools: list[gemini.Tool] | None = None
    toolConfig: gemini.ToolConfig | None = None


def check_gemini(body: Body) -> list[str]:
    try:
        # The SDK only warns of a value that is not in an enum.
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            GeminiBody.model_validate_json(json.dumps(body))
    except ValidationError as error:
        return [f"{fault['loc']}: {fault['msg']}" for fault in error.errors()]
    return [str(warning.message) for warning in warned]


def check_gemini_decisions(body: Body) -> list[str]:
    try:
        request = createdecisionrequest.CreateDecisionRequest.model_validate(body)
    except ValidationError as error:
        return [f"{fault['loc']}: {fault['msg']}" for fault in error.errors()]
    written = request.model_dump(mode="json", by_alias=True, exclude_none=True)
    differences = [] if written == body else ["the SDK writes it otherwise"]
    return differences + [f"{key}: an unknown key" for key in extra_keys(request)]


def extra_keys(value: Any) -> Iterator[str]:
    """The keys that the SDK's models have kept without knowing them."""
    if isinstance(value, BaseModel):
        yield from value.model_extra or {}
        value = vars(value)
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from extra_keys(item)


def check_vertex(body: Body) -> list[str]:
    """The SDK moves the model to the URL, and adds the version."""
    if "model" in body or "anthropic_version" not in body:
        return ["anthropic_version must take the place of model"]
    rest = {key: value for key, value in body.items() if key != "anthropic_version"}
    return faults(rest | {"model": "m"}, messages.MessageCreateParams)


CHECKS: dict[str, Callable[[Body], list[str]]] = {
    "messages": lambda body: faults(body, messages.MessageCreateParams),
    "vertex": check_vertex,
    "chat": lambda body: faults(body, chat.CompletionCreateParams),
    "responses": lambda body: faults(body, responses.ResponseCreateParams),
    "gemini": check_gemini,
    "openai_decisions": lambda body: faults(body, decisions.DecisionCreateParams),
    "gemini_decisions": check_gemini_decisions,
}


def call_or_result(item: Body) -> tuple[str, str] | None:
    """Says which of the two an object is, and gives the call's id."""
    for key, kind in (("functionCall", "call"), ("functionResponse", "result")):
        if key in item:
            return kind, f"{item[key]['name']} {item[key].get('id')}"
    match item:
        case {"type": "tool_use" | "function", "id": str(call)}:
            return "call", call
        case {"type": "function_call", "call_id": str(call)}:
            return "call", call
        case {"tool_use_id": call} | {"tool_call_id": call} | {"call_id": call}:
            return "result", call
    return None


def unpaired(body: Body) -> Iterator[str]:
    """No type says that results must follow their calls, before any other content."""
    waiting: list[str] = []
    for _, item in objects(body):
        match call_or_result(item):
            case ("call", call):
                waiting.append(call)
            case ("result", call):
                if waiting[:1] != [call]:
                    yield f"the result of {call} comes where {waiting} are due"
                del waiting[:1]
            case _ if waiting and is_users_content(item):
                yield f"a user's turn comes before the results of {waiting}"
    if waiting:
        yield f"{waiting} have no results"


def is_users_content(item: Body) -> bool:
    if item.get("role") != "user":
        return False
    parts = item.get("content") or item["parts"]
    return isinstance(parts, str) or not call_or_result(parts[0])


def objects(value: Any, place: str = "") -> Iterator[tuple[str, Body]]:
    """Each object, with the keys, types and roles that lead to it."""
    if isinstance(value, dict):
        place += f"({value.get('type')} {value.get('role')})"
        yield place, value
        for key, item in value.items():
            # A Responses body's `input` is a list, and is not free.
            if key not in FREE or isinstance(item, list):
                yield from objects(item, f"{place}/{key}")
    elif isinstance(value, list):
        for item in value:
            yield from objects(item, place)


def blind_spots(
    body: Body, check: Callable[[Body], list[str]], proved: set[str]
) -> Iterator[str]:
    """Proves the check on this body: an unknown key in any object must fail it.

    That is slow, so it is done once for objects with the same place and keys.
    """
    for place, inner in list(objects(body)):
        if (shape := f"{place} {list(inner)}") in proved:
            continue
        proved.add(shape)
        inner["unheard_of"] = 1
        passes = not check(body)
        del inner["unheard_of"]
        if passes:
            yield f"an unknown key would pass beside {list(inner)}"


def main(folder: Path) -> int:
    if {path.name for path in folder.iterdir()} != CHECKS.keys():
        sys.exit(f"expected a folder for each of {list(CHECKS)}")
    files, failed = sorted(folder.glob("*/*.json")), 0
    proved: dict[str, set[str]] = {protocol: set() for protocol in CHECKS}
    for file in files:
        body, check = json.loads(file.read_text("utf-8")), CHECKS[file.parent.name]
        found = check(body) or list(unpaired(body))
        found = found or list(blind_spots(body, check, proved[file.parent.name]))
        for fault in found:
            print(f"{file.relative_to(folder)}: {fault}", file=sys.stderr)
        failed += bool(found)
    print(f"Python SDKs: {len(files) - failed} of {len(files)} bodies fit")
    return 1 if failed or not files else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
