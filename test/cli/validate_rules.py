"""Usage: validate_rules.py SCHEMA RULES...  Says of each rules file whether the schema takes it."""

import json
import sys
from pathlib import Path

import jsonschema
import yaml


def main(schema_path: str, *rules_paths: str) -> None:
    schema = json.loads(Path(schema_path).read_bytes())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for path in rules_paths:
        valid = validator.is_valid(yaml.safe_load(Path(path).read_bytes()))
        print(path, "valid" if valid else "invalid")


if __name__ == "__main__":
    main(*sys.argv[1:])
