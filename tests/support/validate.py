"""Holds each line of standard input to a schema: validate.py SCHEMA. Exits 1 on a misfit."""

import json
import sys
from pathlib import Path

import jsonschema


def main() -> int:
    path = Path(sys.argv[1]).resolve()
    schema = json.loads(path.read_bytes())
    jsonschema.Draft202012Validator.check_schema(schema)
    resolver = jsonschema.RefResolver(path.as_uri(), schema)
    validator = jsonschema.Draft202012Validator(schema, resolver=resolver)

    lines = sys.stdin.buffer.read().splitlines()
    if not lines:
        print("nothing to validate")
        return 1
    for line in lines:
        error = jsonschema.exceptions.best_match(validator.iter_errors(json.loads(line)))
        if error:
            print(f"{line[:2000]!r} does not fit {path.name}: {error.message[:500]}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
