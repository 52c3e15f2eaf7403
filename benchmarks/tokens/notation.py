"""Compares the type that a prompt shows with JSON Schema, in tokens: notation.py SCHEMAS.jsonl"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from support import compact, count, load_tokenizer, run_structout

# Strings are matched too, since `//` in one starts no comment.
STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|\s*//.*')


@dataclass
class Sizes:
    original: int
    standard: int
    shown: int
    without_descriptions: int
    without_comments: int


def description_lines(schema: object) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from description_lines(item)
    elif isinstance(schema, dict):
        for key, value in schema.items():
            if key in ("description", "title") and isinstance(value, str):
                yield from filter(None, map(str.strip, value.splitlines()))
            else:
                yield from description_lines(value)


def remove_descriptions(shown: str, schema: object) -> str:
    """Leaves in the comments only what the schema's author did not write."""
    lines = sorted(set(description_lines(schema)), key=lambda it: (-len(it), it))

    def shorten(match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        comment = match[0]
        for line in lines:
            comment = comment.replace(f" {line}", "")
        return comment if any(map(str.isalnum, comment)) else ""

    return STRING_OR_COMMENT.sub(shorten, shown)


def measure(schema: object, written: dict[str, str]) -> Sizes:
    # The first line is the instruction, which JSON Schema would need as well.
    _, shown = written["system"].split("\n", 1)
    return Sizes(
        original=count(compact(schema)),
        standard=count(written["standard"]),
        shown=count(shown),
        without_descriptions=count(remove_descriptions(shown, schema)),
        without_comments=count(STRING_OR_COMMENT.sub(r"\1", shown)),
    )


def report(label: str, pairs: list[tuple[int, int]]) -> None:
    part = sum(it for it, _ in pairs)
    whole = sum(it for _, it in pairs)
    middle = median(it / of for it, of in pairs)
    print(f"  {label:<36}{part:>9}{whole:>9}{part / whole:>8.3f}{middle:>8.3f}")


def main() -> None:
    load_tokenizer()
    samples = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    outputs = run_structout("notations", samples)
    sizes = [
        measure(sample["schema"], written)
        for sample, written in zip(samples, outputs, strict=True)
        if written
    ]
    title = f"{len(sizes)} of {len(samples)} schemas load"
    print(f"\n{title:<38}{'tokens':>9}{'of':>9}{'total':>8}{'median':>8}")
    report(
        "The type, of the original schema", [(it.shown, it.original) for it in sizes]
    )
    report(
        "The type, of the standard schema", [(it.shown, it.standard) for it in sizes]
    )
    report(
        "Comments, of the type",
        [(it.shown - it.without_comments, it.shown) for it in sizes],
    )
    report(
        "Descriptions, of the type",
        [(it.shown - it.without_descriptions, it.shown) for it in sizes],
    )


if __name__ == "__main__":
    main()
