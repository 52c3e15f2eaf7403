"""Fails if the Python SDK's strict transform changes a schema: unchanged.py FILE..."""

import json
import sys
from pathlib import Path

# The public function takes only pydantic types.
from openai.lib._pydantic import _ensure_strict_json_schema


def is_unchanged(text: str) -> bool:
    schema = json.loads(text)
    strict = _ensure_strict_json_schema(schema, path=(), root=schema)
    return json.dumps(strict) == json.dumps(json.loads(text))


def main(files: list[str]) -> int:
    if is_unchanged('{"type":"object","properties":{"a":{"type":"string"}}}'):
        sys.exit("the transform passes an open object, so it proves nothing")
    changed = [
        file for file in files if not is_unchanged(Path(file).read_text("utf-8"))
    ]
    for file in changed:
        print(f"changed: {file}", file=sys.stderr)
    print(f"Python SDK: {len(files) - len(changed)} of {len(files)} schemas unchanged")
    return 1 if changed or not files else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
