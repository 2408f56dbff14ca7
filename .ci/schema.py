#!/usr/bin/env python3
"""Checks the JSON Schema with a real validator: it accepts every scenario and rule table here, and refuses some mistakes.

Usage: .ci/schema.py SPELLODDS_BINARY
"""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import tomllib

MISTAKES: list[dict[str, object]] = [
    {"system": "flax"},
    {"system": "flux", "caster": {"levle": 3}},
    {"system": "formula", "spell": {"level": 10}},
    {"cast": {"rol": "d6"}},
    {"cast": {"rows": [{"totl": 1}]}},
    {"cast": {}, "counters": {"mana": {"each_spell": 3}}},
]

schema: dict[str, object] = json.loads(subprocess.run([sys.argv[1], "schema"], capture_output=True, check=True).stdout)
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
files: list[Path] = [file for folder in ("scenarios", "tests/data", "benches") for file in Path(folder).rglob("*.toml")]
for file in files:
    validator.validate(tomllib.loads(file.read_text(encoding="utf-8")))
if not files or any(validator.is_valid(mistake) for mistake in MISTAKES):
    sys.exit("the schema accepts a mistake, or no scenario was found")
print(f"ok      schema: {len(files)} scenarios")
