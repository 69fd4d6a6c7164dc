#!/usr/bin/env bash
# Compares the public API with public-api.txt. After a change that you mean, run it with --write.
set -euo pipefail
cd "$(dirname "$0")/../.."
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

# rustdoc's JSON is unstable, and this lets a stable toolchain write it.
RUSTC_BOOTSTRAP=npc_mind cargo rustdoc --quiet --locked --lib --all-features -- -Z unstable-options --output-format json
listing=$CARGO_TARGET_DIR/public-api.txt
cargo run --quiet --locked --manifest-path tests/api/Cargo.toml -- "$CARGO_TARGET_DIR/doc/npc_mind.json" >"$listing"

if grep -E '\b(bincode|erased_serde|getrandom|inventory|oxhttp|rayon|rayon_core|serde_json|smallvec|toml)::' "$listing"; then
    echo "a private dependency is in the public API" >&2
    exit 1
fi
if [ "${1:-}" = --write ]; then cp "$listing" public-api.txt; else diff -u public-api.txt "$listing"; fi
