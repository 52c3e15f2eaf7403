"""The tokenizer, and the way to our side of the benchmark in tests/tokens.rs."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from huggingface_hub import hf_hub_download
from tokenizers import CompiledTokenizer, Tokenizer

ROOT = Path(__file__).parents[2]
TOKENIZER = os.environ.get("TOKENIZER", "HuggingFaceTB/SmolLM2-135M-Instruct")
SKIPPED = 75


@cache
def load_tokenizer() -> CompiledTokenizer:
    try:
        path = hf_hub_download(TOKENIZER, "tokenizer.json", token=False)
    except OSError as error:
        print(f"{TOKENIZER} could not be downloaded: {error}", file=sys.stderr)
        sys.exit(SKIPPED)
    return Tokenizer.from_file(path).compile()


def count(text: str) -> int:
    return len(load_tokenizer().encode(text, add_special_tokens=False).ids)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def run_structout(test: str, inputs: Iterable[object]) -> list[Any]:
    """Gives the test's output for each of the inputs."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "input.jsonl")
        result = Path(folder, "output.jsonl")
        source.write_text("".join(compact(it) + "\n" for it in inputs), "utf-8")
        files = {
            "STRUCTOUT_TOKENS_INPUT": str(source),
            "STRUCTOUT_TOKENS_OUTPUT": str(result),
        }
        command = [".ci/together", "test", "--quiet", "--test", "tokens"]
        subprocess.run(
            [*command, "--", "--ignored", "--exact", test],
            cwd=ROOT,
            env=os.environ | files,
            stdout=sys.stderr,
            check=True,
        )
        return [json.loads(line) for line in result.read_bytes().splitlines()]
