#!/usr/bin/env bash
# Tries the JSON Schemas on the validators that editors use. It needs python3 with venv.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
schemas=$target/tmp/schemas
tools=$target/tmp/schema-tools

rm -rf "$schemas"
cargo test --quiet --locked --test colony --test data --test designers --test planner --test sharing the_schemas_of_the_fixtures
cargo run --quiet --locked --example castle -- --schema "$schemas"
cargo run --quiet --locked --example village -- --schema "$schemas"

[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -r tests/schema/requirements.txt
"$tools/bin/python" tests/schema/validate.py "$schemas"
