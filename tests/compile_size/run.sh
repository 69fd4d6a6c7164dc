#!/usr/bin/env bash
# Fails if a small game that saves makes the compiler generate too many functions. They are what
# its build time goes on, and unlike a time, their number is the same on a busy machine.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Lower it when the count falls. A new compiler may move the count a little either way.
LIMIT=4450

EXAMPLE=save_and_restore
code=$(realpath -m "${CARGO_TARGET_DIR:-target}")/$EXAMPLE.ll

# Cargo does not know of that file, so it would not notice that it is gone.
[ -f "$code" ] || touch examples/$EXAMPLE.rs
# The code of the example's own crate: its functions, and the generic ones that it instantiates.
cargo rustc --quiet --locked --example $EXAMPLE -- --emit "llvm-ir=$code" -C codegen-units=1
count=$(grep -c '^define ' "$code")

echo "examples/$EXAMPLE.rs generates $count functions, and may generate $LIMIT"
if [ "$count" -gt $LIMIT ]; then
    echo "Every game compiles the library's generic code again. Move new code out of it, into" >&2
    echo "functions that are not generic in the game. The functions are in $code" >&2
    exit 1
fi
