"""What `triage --batch` must get through."""

import json
import re
from collections.abc import Callable
from dataclasses import replace

from anthropic_service import Anthropic
from loopback import Request, Response, serve
from model import Question
from openai_service import OpenAi
from sdks import anthropic_client
from service import KEY, Batch, Step
from triage import Triage, finish

Do = Callable[[], Response]


def every_kind_of_result(job: Triage) -> None:
    job.give(["invalid", "hopeless", "rejected", "flaky", "missing", "repeated"])
    job.give([*job.fates, "plain", "plain", "plain"])
    output = job.run(1, "--batch")
    assert "1 repeated results" in output and "1 can be tried again" in output, output
    assert [it["line"] for it in job.outcomes() if it["outcome"] == "protocol"] == [5]
    job.check_bill(output)
    for _ in range(2):
        job.check_bill(job.run(1, "--batch"))
        job.check(retried=[5])
        assert job.batches() == [[*range(1, 10)], [1, 2, 4], [2], [5]]


def lose_a_create(job: Triage, hidden_for: int) -> None:
    """Others' batches, of the same size, push it off the list's first page."""
    service, hidden = job.service, list[Batch]()

    def hook(step: Step, request: Request, do: Do) -> Response | None:
        if step == "create" and not service.batches:
            do()
            hidden.append(service.batches.popitem()[1])
            return None
        if step == "list" and hidden and service.steps.count("list") > hidden_for:
            ours = hidden.pop()
            service.batches[ours.id] = ours
            theirs = {f"theirs-{n}": Question(n, "rejected", 0) for n in (7, 8, 9)}
            own = {key: it for key, it in ours.own.items() if key != "metadata"}
            own["displayName"] = "theirs"
            service.batches |= {name: Batch(name, own, theirs) for name in "xyz"}
        return do()

    service.hook = hook
    job.give(["plain"] * 3)
    job.check_bill(job.run(0, "--batch"))
    job.check()
    assert service.steps.count("create") == 1


def a_create_whose_answer_is_lost(job: Triage) -> None:
    lose_a_create(job, hidden_for=0)


def a_lost_create_that_is_listed_late(job: Triage) -> None:
    lose_a_create(job, hidden_for=4)


def each_step_fails_once(job: Triage) -> None:
    """A 500 comes after the step was done, and a download breaks off."""
    failed = set[Step]()

    def hook(step: Step, _: Request, do: Do) -> Response:
        if step in failed:
            return do()
        failed.add(step)
        response = do()
        is_cut = step == "download"
        return replace(response, is_cut=True) if is_cut else job.service.error(500)

    job.service.hook = hook
    job.give(["plain"] * 9)
    output = job.run(0, "--batch")
    job.check_bill(output)
    job.check()
    assert failed >= {"create", "list", "poll", "download"} and "note" not in output


def what_expired_is_sent_again(job: Triage) -> None:
    job.service.endings = ["expired"]
    job.give(["plain"] * 4)
    job.check_bill(job.run(0, "--batch"))
    job.check()
    assert job.batches() == [[1, 2, 3, 4], [1, 3]]


def a_batch_fails_as_a_whole(job: Triage) -> None:
    """Anthropic's have no such state, and only OpenAI's say that the queue is full."""
    service = job.service
    job.give(["plain"] * 4)
    if not isinstance(service, Anthropic):
        service.endings = ["failed"]
        assert 'the provider said "No."' in job.run(2, "--batch")
    if isinstance(service, OpenAi):
        service.endings, service.failure = ["failed"], "token_limit_exceeded"
    job.check_bill(job.run(0, "--batch"))
    job.check()
    assert not isinstance(service, OpenAi) or job.batches()[2:] == [[1, 2], [3, 4]]


def an_open_batch_keeps_its_model(job: Triage) -> None:
    job.give(["plain"] * 2)
    job.leave_a_batch_open()
    assert "2 for another model" in job.run(2, "--batch", "--model=another")
    job.check_bill(job.run(0, "--batch", "--model=another", "--keep-changed"))
    job.check_bill(job.run(0, "--batch", "--max-tokens=50"))
    job.check()


def results_that_are_late_or_spoiled_are_fetched_again(job: Triage) -> None:
    """A sign-in page, an empty file and an ended batch that names no file."""
    downloads = [b"<html>Sign in</html>", b""]
    has_hidden_files = False

    def hook(step: Step, _: Request, do: Do) -> Response:
        nonlocal has_hidden_files
        response = do()
        if step == "download" and downloads:
            return Response(downloads.pop())
        has_ended = any(it.results for it in job.service.batches.values())
        if step == "poll" and has_ended and not has_hidden_files:
            has_hidden_files = True
            text = re.sub(
                "responsesFile|output_file_id", "x", json.dumps(response.body)
            )
            return Response(json.loads(text))
        return response

    job.service.hook = hook
    job.give(["plain"] * 4)
    job.check_bill(job.run(0, "--batch"))
    job.check()
    assert not downloads and job.batches() == [[1, 2, 3, 4]]


def an_input_that_is_no_file_is_refused(job: Triage) -> None:
    (job.folder / "reports.jsonl").symlink_to("/dev/null")
    process = job.start("--batch")
    assert "must be a file" in finish(process) and process.returncode == 2


def canceling_keeps_what_was_done(job: Triage) -> None:
    job.give(["plain"] * 6)
    job.service.is_slow = True
    job.leave_a_batch_open()
    output = job.run(2, "--cancel")
    assert "canceled: 3\nticket: 3\n" in output, output
    job.service.is_slow = False
    job.check_bill(job.run(0, "--batch"))
    job.check(retried=[1, 3, 5])
    assert job.batches() == [[1, 2, 3, 4, 5, 6], [1, 3, 5]]


def a_batch_ends_as_it_is_canceled(job: Triage) -> None:
    def hook(step: Step, _: Request, do: Do) -> Response:
        if step == "cancel":
            job.service.end(*job.service.batches.values())
        return do()

    job.give(["plain"] * 4)
    job.service.is_slow, job.service.hook = True, hook
    job.leave_a_batch_open()
    job.check_bill(job.run(2, "--batch", "--cancel"))
    job.check()
    assert job.service.steps.count("cancel") == 1


def an_open_batch_outlasts_a_wrong_key(job: Triage) -> None:
    job.give(["plain", "invalid"])
    job.run(2, "--batch", key="wrong-key")
    assert len(job.service.steps) == 1
    job.leave_a_batch_open()
    job.run(2, "--batch", key="wrong-key")
    # The second round is a live call, as the switch is left off.
    job.check_bill(job.run(0))
    job.check()
    assert (job.batches(), job.service.steps.count("live")) == ([[1, 2]], 1)


def a_batch_that_is_gone_can_be_given_up(job: Triage) -> None:
    for gone in ("poll", "download"):

        def hook(step: Step, _: Request, do: Do, gone: str = gone) -> Response:
            return job.service.error(404) if step == gone else do()

        job.give(["plain"] * 2)
        job.leave_a_batch_open()
        job.service.end(batch := [*job.service.batches.values()][-1])
        usual, job.service.hook = job.service.hook, hook
        output = job.run(2, "--batch")
        assert batch.id in output
        job.give_up(output)
        job.service.hook = usual
    job.run(0, "--batch")
    job.check()
    assert job.batches() == [[1, 2]] * 3


def the_key_goes_to_no_other_server(job: Triage) -> None:
    service, strays = job.service, list[Request]()

    def other_server(request: Request) -> Response:
        strays.append(request)
        return Response(b"")

    def redirect(origin: str) -> None:
        def hook(step: Step, request: Request, do: Do) -> Response:
            if step != "download" or "moved" in request.query:
                return do()
            location = f"{origin}{request.path}?alt=media&moved=1"
            return Response(b"", 302, {"location": location})

        service.hook = hook

    with serve(other_server) as service.elsewhere:
        job.give(["plain"] * 3)
        redirect(service.elsewhere)
        assert "302" in job.run(2, "--batch")
        redirect(service.url)
        job.check_bill(job.run(0, "--batch"))
        job.check()
        assert not strays
        if isinstance(service, Anthropic):
            # The SDK does follow `results_url`, which shows that a stray key is seen.
            with anthropic_client(service) as client:
                list(client.messages.batches.results(*service.batches))
            assert KEY in str(strays)


CASES = [
    every_kind_of_result,
    a_create_whose_answer_is_lost,
    a_lost_create_that_is_listed_late,
    each_step_fails_once,
    what_expired_is_sent_again,
    a_batch_fails_as_a_whole,
    an_open_batch_keeps_its_model,
    results_that_are_late_or_spoiled_are_fetched_again,
    an_input_that_is_no_file_is_refused,
    canceling_keeps_what_was_done,
    a_batch_ends_as_it_is_canceled,
    an_open_batch_outlasts_a_wrong_key,
    a_batch_that_is_gone_can_be_given_up,
    the_key_goes_to_no_other_server,
]
