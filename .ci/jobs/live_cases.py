"""What `triage` must get through with live calls."""

import threading
from collections.abc import Callable

from loopback import Json, Request, Response, to_lines
from model import ticket
from service import Step
from triage import CONCURRENCY, HANG, Triage, finish


def every_kind_of_reply(job: Triage) -> None:
    job.give(["plain", "invalid", "hopeless", "rejected", "flaky"])
    for _ in range(2):
        job.check_bill(job.run(1))
        job.check()
        assert len(job.service.steps) == 1 + 2 + 3 + 2 + 2


def a_wrong_key_stops_it(job: Triage) -> None:
    job.give(["plain"] * 1000)
    assert 'the provider said "No."' in job.run(2, key="wrong-key")
    assert 1 <= len(job.service.steps) <= CONCURRENCY and not job.outcomes()


def a_second_process_is_refused(job: Triage) -> None:
    has_asked, may_answer = threading.Event(), threading.Event()

    def hook(_step: Step, _: Request, do: Callable[[], Response]) -> Response:
        has_asked.set()
        may_answer.wait(HANG)
        return do()

    job.service.hook = hook
    job.give(["plain"] * 20)
    first = job.start()
    try:
        assert has_asked.wait(HANG)
        assert "in use by another run" in job.run(2, "--batch")
    finally:
        may_answer.set()
        output = finish(first)
    job.check_bill(output)
    job.check()


def the_first_release_is_continued(job: Triage) -> None:
    job.give(["plain", "hopeless", "plain", "plain", "plain"])
    old: list[Json] = [
        {"line": 3, "id": "r3", "outcome": "ticket", "ticket": ticket(3)},
        {"line": 2, "id": "r2", "outcome": "invalid", "error": "It broke a rule."},
        {"line": 1, "id": "r1", "outcome": "auth", "error": "The key is wrong."},
    ]
    job.journal.write_bytes(to_lines(old) + b'{"line":4,"id":"r4","outc')
    job.run(1)
    job.check(retried=[1])
    assert sorted(question.number for question, _ in job.service.paid) == [1, 4, 5]


CASES = [
    every_kind_of_reply,
    the_first_release_is_continued,
    a_wrong_key_stops_it,
    a_second_process_is_refused,
]
