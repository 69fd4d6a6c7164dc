"""Has each validator accept every fixture, and name each typo that is planted in one."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from jsonschema import Draft7Validator

SCHEMAS = Path(sys.argv[1]).resolve()
TOOLS = Path(sys.executable).parent
VALIDATORS = [
    ["taplo", "lint", "--colors", "never", "--no-auto-config"],
    ["tombi", "lint", "--offline", "--no-cache"],
]
FOLDERS = ["fixtures/castle", "fixtures/data", "examples/colony", "examples/village"]
GUARDS, KEEP = "fixtures/castle/guards.toml", "fixtures/castle/keep.toml"
SPELLINGS = "tests/schema/spellings.toml"

# A file, some text in it, what that becomes, and what the validator must then say.
TYPOS = [
    (GUARDS, "{ LookAround = 3 }", "{ LookArund = 3 }", "LookArund"),
    (GUARDS, 'from = "1s"', 'form = "1s"', "form"),
    (GUARDS, '["Roam"]', '["Raom"]', "Raom"),
    (GUARDS, "{ Repeat = { Walk", "{ Repeat = { Wlak", "Wlak"),
    (GUARDS, 'event = "Glimpse"', 'event = "Glimse"', "Glimse"),
    (GUARDS, 'push = "Doze"', 'push = "Dose"', "Dose"),
    (GUARDS, "tasks.senses", "tasks.sneses", "sneses"),
    (GUARDS, "memory.traits.sight = 12", "memory.traits.sihgt = 12", "sihgt"),
    (GUARDS, 'to = "Round"', 'to = "Rund"', "Rund"),
    (GUARDS, "weight = 3", 'weight = "heavy"', "heavy"),
    (KEEP, "object.Gate", "object.Gaet", "Gaet"),
    (KEEP, "action.Swing", "action.Swnig", "Swnig"),
    ("fixtures/data/camp.toml", "{ StartUsing = ", "{ StartUsign = ", "StartUsign"),
    ("fixtures/data/inn.toml", "{ Go = ", "{ Goo = ", "Goo"),
    (SPELLINGS, 'item = "each"', 'itme = "each"', "itme"),
]


def schema_of(file):
    name = "stage" if str(file) == SPELLINGS else Path(file).stem
    return SCHEMAS / f"{name}.schema.json"


def lint(validator, schema, text):
    """Whether it passes, and what the validator says apart from quoting the file."""
    with tempfile.TemporaryDirectory() as folder:
        # Without this tombi would look for a catalogue of schemas on the web.
        Path(folder, "tombi.toml").write_text("schema.catalog.paths = []\n")
        Path(folder, "file.toml").write_text(f"#:schema {schema.as_uri()}\n\n{text}")
        command = [TOOLS / validator[0], *validator[1:], "file.toml"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    lines = (done.stdout + done.stderr).splitlines()
    return done.returncode == 0, "\n".join(line for line in lines if "│" not in line)


def fixtures(pattern):
    return sorted(file for folder in FOLDERS for file in Path(folder).glob(pattern))


def failures():
    for schema in SCHEMAS.iterdir():
        Draft7Validator.check_schema(json.loads(schema.read_text()))
    for file in fixtures("*.json"):
        validator = Draft7Validator(json.loads(schema_of(file).read_text()))
        for error in validator.iter_errors(json.loads(file.read_text())):
            yield f"{file} is refused at {error.json_path}: {error.message}"

    accepted = [(file, schema_of(file)) for file in [*fixtures("*.toml"), Path(SPELLINGS)]]
    accepted.append((Path("fixtures/data/trees-2.toml"), SCHEMAS / "no-files.schema.json"))
    for validator in VALIDATORS:
        for file, schema in accepted:
            text = file.read_text()
            passes, said = lint(validator, schema, text)
            if not passes or "strict mode" in said:
                yield f"{validator[0]} refuses {file}:\n{said}"
        for file, right, wrong, word in TYPOS:
            text = Path(file).read_text()
            assert right in text, f"{file} no longer has {right}"
            passes, said = lint(validator, schema_of(file), text.replace(right, wrong, 1))
            if passes or not any(f"{quote}{word}{quote}" in said for quote in "'\""):
                yield f"{validator[0]} does not name `{word}` in {file}:\n{said}"
        print(f"{validator[0]}: tried {len(accepted)} files and {len(TYPOS)} typos")


sys.exit("\n\n".join(failures()) or None)
