"""What the providers' services share: keys, the life of a batch, and the bill."""

import random
import re
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from check import CHECKS
from loopback import Json, Request, Response
from model import Question

# Any key that starts so is good, so that each process can be known by its own.
KEY = "made-up-key"
# Less than any client asks for, so that all have to turn pages.
PAGE = 2

Step = Literal["live", "upload", "create", "list", "poll", "cancel", "download"]
Route = tuple[str, Step, Callable[..., Response]]
# It stands between a step and its answer. Calling its last argument does the step.
Hook = Callable[[Step, Request, Callable[[], Response]], Response | None]
# The body of a reply, or the status of a failure.
Result = Json | int
CANCELED, EXPIRED = 499, 504
# Only half of a batch runs if it is canceled or expires, and none if it fails.
Ending = Literal["done", "canceled", "expired", "failed"]


@dataclass
class Batch:
    id: str
    # The members of the create that the service gives back.
    own: Json
    questions: dict[str, Question]
    looks: int = 0
    ending: Ending = "done"
    results: list[tuple[str, Result]] | None = None

    def counts(self) -> tuple[int, int]:
        """How many of its requests have succeeded, and how many have failed."""
        results = dict(self.results or []).values()
        failed = sum(isinstance(it, int) for it in results)
        return len(results) - failed, failed


@dataclass
class Service(ABC):
    url: str = ""
    # The server that the addresses in replies point to, if it is not this one.
    elsewhere: str = ""
    hook: Hook = lambda _step, _request, do: do()
    # Batches run until they are canceled.
    is_slow: bool = False
    # How the next batches end, before all others are done.
    endings: list[Ending] = field(default_factory=list)
    batches: dict[str, Batch] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    # Each question that was answered, with the key of a live call.
    paid: list[tuple[Question, str]] = field(default_factory=list)
    seen: set[Question] = field(default_factory=set)
    # What was wrong with the requests. A case fails if there is anything.
    faults: list[str] = field(default_factory=list)
    lock: threading.RLock = field(default_factory=threading.RLock)

    # The name that `triage` has for it, and the name of its bodies' check.
    provider = protocol = ""
    key_variable = url_variable = url_path = ""
    max_requests = max_bytes = 0

    @abstractmethod
    def routes(self) -> list[Route]: ...

    @abstractmethod
    def key(self, request: Request) -> str: ...

    @abstractmethod
    def error(self, status: int) -> Response: ...

    @abstractmethod
    def reply(self, text: str) -> Json: ...

    def handle(self, request: Request) -> Response | None:
        try:
            for pattern, step, route in self.routes():
                if found := re.fullmatch(pattern, f"{request.method} {request.path}"):
                    return self.take(step, request, route, found.groups())
            raise AssertionError("there is no such route")
        except (AssertionError, LookupError, TypeError, ValueError):
            self.faults.append(f"{request.path}: {traceback.format_exc()}")
            return self.error(400)

    def take(
        self,
        step: Step,
        request: Request,
        route: Callable[..., Response],
        names: tuple[str, ...],
    ) -> Response | None:
        def do() -> Response:
            with self.lock:
                return route(request, *names)

        self.steps.append(step)
        if not self.key(request).startswith(KEY):
            return self.error(401)
        return self.hook(step, request, do)

    def question(self, body: Json) -> Question:
        faults = CHECKS[self.protocol](body)
        assert not faults and not body.get("stream"), faults
        return Question.of(body)

    def run(self, question: Question, key: str = "") -> Result:
        is_first = question not in self.seen
        self.seen.add(question)
        if question.fate == "rejected" or (question.fate == "flaky" and is_first):
            return 400 if question.fate == "rejected" else 500
        self.paid.append((question, key))
        return self.reply(question.answer())

    def live(self, request: Request) -> Response:
        result = self.run(self.question(request.json()), self.key(request))
        return self.error(result) if isinstance(result, int) else Response(result)

    def add(self, prefix: str, own: Json, bodies: list[tuple[str, Json]]) -> Batch:
        questions = {name: self.question(body) for name, body in bodies}
        assert 0 < len(questions) == len(bodies) <= self.max_requests
        batch = Batch(f"{prefix}{len(self.batches)}", own, questions)
        batch.ending = self.endings.pop(0) if self.endings else "done"
        self.batches[batch.id] = batch
        return batch

    def look(self, batch: Batch) -> Batch:
        """A batch ends by being looked at, so that no case depends on a clock."""
        batch.looks += 1
        if batch.looks > 1 and (batch.ending == "canceled" or not self.is_slow):
            self.end(batch)
        return batch

    def end(self, batch: Batch) -> None:
        if batch.results is not None:
            return
        results: list[tuple[str, Result]] = []
        repeats: list[tuple[str, Result]] = []
        for name, question in batch.questions.items():
            if batch.ending == "failed":
                break
            if batch.ending != "done" and question.number % 2:
                is_canceled = batch.ending == "canceled"
                results.append((name, CANCELED if is_canceled else EXPIRED))
            elif question.fate == "missing" and question not in self.seen:
                self.seen.add(question)
            else:
                results.append((name, self.run(question)))
            if question.fate == "repeated":
                repeats.append((name, self.reply(replace(question, number=0).answer())))
        random.Random(batch.id).shuffle(results)
        batch.results = results + repeats

    def stop(self, batch: Batch) -> bool:
        """Returns whether it was still running."""
        if batch.results is None:
            batch.ending, batch.looks = "canceled", 0
        return batch.results is None

    def page(self, after: str | None) -> tuple[list[Batch], bool]:
        """The newest come first. It also says whether there are more."""
        ids = list(reversed(self.batches))
        rest = ids[ids.index(after) + 1 :] if after else ids
        return [self.look(self.batches[it]) for it in rest[:PAGE]], len(rest) > PAGE
