"""Kills `triage` at random points, and runs it again until it ends."""

import os
import random
import threading
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from loopback import Request, Response
from model import Fate
from service import KEY, Step
from triage import CONCURRENCY, Triage, finish

SEED = os.environ.get("SEED", "1")
KILLS = 12
FATES: list[Fate] = ["plain", "plain", "plain", "invalid", "hopeless", "rejected"]


@dataclass
class Run:
    key: str
    output: str
    # The lines that had a final outcome when it had ended.
    lines: set[int]


def run_once(job: Triage, key: str, at: int, delay: float, *flags: str) -> Run:
    """Kills it so many seconds after a request, or with no delay before the answer."""
    requests = count(1)

    def hook(_: Step, request: Request, do: Callable[[], Response]) -> Response | None:
        is_due = job.service.key(request) == key and next(requests) == at
        response = do()
        if not is_due:
            return response
        if delay:
            timer.start()
            return response
        job.kill()
        return None

    job.service.hook = hook
    if job.journal.exists():
        # A batch that an old journal has only planned is not waited for.
        os.utime(job.journal, (0, 0))
    with job.service.lock:
        process = job.start(*flags, key=key)
        timer = threading.Timer(delay, process.kill)
    output = finish(process)
    if "has not said whether it has created" in output:
        # It was killed just before a create. If there is a batch, the bill will show it.
        job.give_up(output)
    else:
        assert process.returncode in (-9, 1), output
    lines = {it["line"] for it in job.outcomes() if not it.get("can_retry")}
    return Run(key, output if process.returncode == 1 else "", lines)


def run_to_the_end(job: Triage, most_requests: int, *flags: str) -> list[Run]:
    dice = random.Random(f"{SEED} {job.folder.name}")
    job.give(FATES + dice.choices(FATES, k=120))
    runs = list[Run]()
    while not runs or not runs[-1].output:
        at = dice.randint(1, most_requests) if len(runs) < KILLS else 0
        # The first kill has no delay, so it cannot come too late.
        delay = dice.choice([0, dice.uniform(0, 0.05)]) if runs else 0
        runs.append(run_once(job, f"{KEY}-{len(runs)}", at, delay, *flags))
    assert len(runs) > 1
    outcomes = job.outcomes()
    last = {it["line"]: it for it in outcomes}
    unproven = [it for it in outcomes if it.get("can_retry")]
    job.check(retried=[it["line"] for it in unproven if it is not last[it["line"]]])
    return runs


def killed_in_live_calls(job: Triage) -> None:
    done = set[int]()
    for run in run_to_the_end(job, 25):
        paid = [question for question, key in job.service.paid if key == run.key]
        lines = {question.number for question in paid}
        assert len(paid) == len(set(paid)) and not lines & done
        # A failure is recorded only once a success has followed it.
        lost = [line for line in lines - run.lines if job.fates[line - 1] != "hopeless"]
        assert len(lost) <= CONCURRENCY and done <= run.lines
        done = run.lines


def killed_in_batches(job: Triage) -> None:
    job.check_bill(run_to_the_end(job, 4, "--batch")[-1].output)
    batches = job.service.batches.values()
    asked = [question for batch in batches for question in batch.questions.values()]
    assert len(asked) == len(set(asked))


CASES = [killed_in_live_calls, killed_in_batches]
