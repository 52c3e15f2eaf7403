"""Counts the tokens that structout, instructor and Pydantic AI spend on the same calls.

With --bodies, it also prints every request.
"""

import sys
from dataclasses import dataclass, replace
from threading import Thread
from typing import Any

import instructor
import pydantic_ai
from openai import OpenAI
from outputs import INVOICE, PATCH, PERSON, faulty_invoice, printed_invoice
from pydantic import BaseModel
from pydantic_ai import Agent, NativeOutput, PromptedOutput, ToolOutput
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from server import OUTPUT_PRICE, Conversation, Server
from support import TOKENIZER, compact, load_tokenizer, run_structout

MODEL = "gpt-5.6-terra"
KEY = "made-up"
SYSTEM = "You extract structured data from documents."
OURS = "structout"

MOST_OF_PEERS_COST = 0.55
MOST_OF_FIRST_ANSWER = 0.1


@dataclass(frozen=True)
class Case:
    name: str
    value: BaseModel
    user: str = "Extract the invoice."
    is_prompted: bool = False
    is_faulty: bool = False

    def conversation(self) -> Conversation:
        correct = self.value.model_dump()
        return Conversation(
            faulty_invoice() if self.is_faulty else correct, correct, PATCH
        )


PROMPTED_FAULTY = Case(
    "Invoice, prompted, one fault", INVOICE, is_prompted=True, is_faulty=True
)
CASES = [
    Case("Invoice, native, clean", INVOICE),
    Case("Invoice, native, one fault", INVOICE, is_faulty=True),
    Case("Invoice, prompted, clean", INVOICE, is_prompted=True),
    PROMPTED_FAULTY,
    replace(
        PROMPTED_FAULTY,
        name="Invoice, prompted, one fault, with its text",
        user=f"{PROMPTED_FAULTY.user}\n\n{printed_invoice()}",
    ),
    Case("Person, native, clean", PERSON, "Extract the person."),
    Case("Person, prompted, clean", PERSON, "Extract the person.", is_prompted=True),
]

# The conversation that each library, in each of its modes, had in a case.
Results = dict[str, Conversation]


def ask_instructor(case: Case, mode: instructor.Mode, url: str) -> object:
    client = instructor.from_openai(OpenAI(base_url=url, api_key=KEY), mode=mode)
    return client.create(
        model=MODEL,
        response_model=type(case.value),
        messages=[
            {"role": "system", "content": SYSTEM},
            {"role": "user", "content": case.user},
        ],
    ).model_dump()


def ask_pydantic_ai(case: Case, mode: Any, url: str) -> object:
    model = OpenAIChatModel(MODEL, provider=OpenAIProvider(base_url=url, api_key=KEY))
    agent = Agent(model, instructions=SYSTEM, output_type=mode(type(case.value)))
    # In the Chat format, Pydantic AI refuses to give tools to a model that reasons.
    result = agent.run_sync(case.user, model_settings={"thinking": False})
    return result.output.model_dump()


def check(case: Case, library: str, conversation: Conversation, value: object) -> None:
    turns = len(conversation.turns)
    if value != conversation.correct or turns != (2 if case.is_faulty else 1):
        sys.exit(f"{case.name}: {library} gave {value} after {turns} turns")


def measure_ours(server: Server) -> list[Conversation]:
    conversations = [case.conversation() for case in CASES]
    calls = [
        {
            "base_url": server.add(conversation),
            "model": MODEL,
            "output": type(case.value).__name__,
            "is_prompted": case.is_prompted,
            "system": SYSTEM,
            "user": case.user,
        }
        for case, conversation in zip(CASES, conversations)
    ]
    values = run_structout("calls", calls)
    for case, conversation, value in zip(CASES, conversations, values, strict=True):
        check(case, OURS, conversation, value)
    return conversations


def measure_peers(server: Server, case: Case) -> Results:
    results: Results = {}
    outputs = [PromptedOutput] if case.is_prompted else [NativeOutput, ToolOutput]
    for output in outputs:
        library = f"Pydantic AI {output.__name__}"
        results[library] = case.conversation()
        value = ask_pydantic_ai(case, output, server.add(results[library]))
        check(case, library, results[library], value)
    for mode in ["JSON", "MD_JSON"] if case.is_prompted else ["JSON_SCHEMA", "TOOLS"]:
        library = f"instructor {mode}"
        results[library] = case.conversation()
        value = ask_instructor(
            case, instructor.Mode[mode], server.add(results[library])
        )
        check(case, library, results[library], value)
    return results


def report(case: Case, results: Results) -> None:
    print(f"\n{case.name:<44}{'input':>14}{'output':>14}{'cost':>8}{'ours/theirs':>13}")
    for library, conversation in results.items():
        inputs = " + ".join(str(turn.input) for turn in conversation.turns)
        outputs = " + ".join(str(turn.output) for turn in conversation.turns)
        ratio = results[OURS].cost / conversation.cost
        print(
            f"  {library:<42}{inputs:>14}{outputs:>14}{conversation.cost:>8}{ratio:>13.3f}"
        )
        if "--bodies" in sys.argv:
            for turn in conversation.turns:
                print(compact(turn.request))


def missed_targets(case: Case, results: Results) -> list[str]:
    ours = results[OURS]
    if not case.is_faulty:
        return [
            f"we cost {ours.cost}, and {library} {theirs.cost}"
            for library, theirs in results.items()
            if ours.cost > theirs.cost
        ]
    missed = []
    share = ours.turns[1].output / ours.turns[0].output
    if share > MOST_OF_FIRST_ANSWER:
        missed.append(f"our second answer is {share:.3f} of the first")
    if case is PROMPTED_FAULTY:
        ratio = ours.cost / results["Pydantic AI PromptedOutput"].cost
        if ratio > MOST_OF_PEERS_COST:
            missed.append(
                f"we cost {ratio:.3f} of Pydantic AI, over {MOST_OF_PEERS_COST}"
            )
    return missed


def main() -> None:
    pydantic_ai.BANNER_ENABLED = False
    # A failed download must end this thread, and not one of the server's.
    load_tokenizer()
    print(f"Tokens by {TOKENIZER}. Cost is input + {OUTPUT_PRICE} x output.")
    missed = []
    with Server() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for case, ours in zip(CASES, measure_ours(server)):
            results = {OURS: ours} | measure_peers(server, case)
            report(case, results)
            missed += [
                f"Missed: {case.name}: {it}" for it in missed_targets(case, results)
            ]
        server.shutdown()
    if missed:
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    main()
