"""Runs the example `triage` against a service, and reads what it leaves."""

import re
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from loopback import Json, Request, Response, from_lines, to_lines
from model import INPUT_TOKENS, OUTPUT_TOKENS, Fate, report, ticket
from service import KEY, Service, Step

CONCURRENCY = 8
# Only a run that hangs takes so many seconds.
HANG = 200
FAILURES = {"hopeless": "invalid", "rejected": "bad_request"}


@dataclass
class Triage:
    program: Path
    folder: Path
    service: Service
    fates: Sequence[Fate] = ()
    process: "subprocess.Popen[str] | None" = None

    @property
    def journal(self) -> Path:
        return self.folder / "tickets.jsonl"

    def give(self, fates: Sequence[Fate]) -> None:
        """Writes the input. Each report has the number of its line."""
        self.fates = fates
        lines = (
            {"id": f"r{n}", "report": report(n, it)} for n, it in enumerate(fates, 1)
        )
        (self.folder / "reports.jsonl").write_bytes(to_lines(lines))

    def start(self, *flags: str, key: str = KEY) -> "subprocess.Popen[str]":
        service = self.service
        url = service.url + service.url_path
        options = [f"--provider={service.provider}", f"--concurrency={CONCURRENCY}"]
        # A hook that kills it must not run before it is known.
        with service.lock:
            self.process = subprocess.Popen(
                [self.program, *options, *flags, "reports.jsonl", self.journal],
                cwd=self.folder,
                env={service.key_variable: key, service.url_variable: url},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            return self.process

    def kill(self) -> None:
        with self.service.lock:
            assert self.process
            self.process.kill()

    def run(self, status: int, *flags: str, key: str = KEY) -> str:
        """Returns what it printed."""
        process = self.start(*flags, key=key)
        output = finish(process)
        assert process.returncode == status, (process.returncode, output)
        assert key not in output + self.journal.read_text("utf-8")
        return output

    def leave_a_batch_open(self) -> None:
        def hook(step: Step, _: Request, do: Callable[[], Response]) -> Response | None:
            if step != "poll":
                return do()
            self.kill()
            return None

        usual, self.service.hook = self.service.hook, hook
        self.run(-9, "--batch")
        self.service.hook = usual

    def give_up(self, output: str) -> None:
        """Adds the line that a run has printed to the journal."""
        [line] = re.findall(r"\{.*\}", output)
        with self.journal.open("a") as journal:
            print(line, file=journal)

    def outcomes(self) -> list[Json]:
        whole = self.journal.read_bytes().rpartition(b"\n")[0]
        return [record for record in from_lines(whole) if "outcome" in record]

    def check(self, retried: Sequence[int] = ()) -> None:
        """Each input has one outcome, its own, and only the `retried` had one before."""
        outcomes, lines = self.outcomes(), range(1, len(self.fates) + 1)
        assert sorted(it["line"] for it in outcomes) == sorted([*lines, *retried])
        for line, record in {it["line"]: it for it in outcomes}.items():
            failure = FAILURES.get(self.fates[line - 1])
            own = (f"r{line}", failure or "ticket", None if failure else ticket(line))
            assert (record["id"], record["outcome"], record.get("ticket")) == own, (
                record
            )

    def check_bill(self, output: str) -> None:
        """Nothing was paid twice, and the summary has all that was paid."""
        paid = [question for question, _ in self.service.paid]
        assert len(paid) == len(set(paid))
        tokens = f"{len(paid) * INPUT_TOKENS} in, {len(paid) * OUTPUT_TOKENS} out"
        assert f"total: {len(self.fates)}\ntokens: {tokens}\n" in output, output

    def batches(self) -> list[list[int]]:
        batches = self.service.batches.values()
        return [[it.number for it in batch.questions.values()] for batch in batches]


def finish(process: "subprocess.Popen[str]") -> str:
    try:
        return process.communicate(timeout=HANG)[0]
    finally:
        process.kill()
