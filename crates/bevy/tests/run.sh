#!/usr/bin/env bash
# Lints and tests the plugin. Then it builds the README's game outside the checkout, from a git URL of the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
plugin=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$plugin/target}

cargo fmt --check
# Clippy does the compiling, which spares a second pass over all of Bevy.
linted() { RUSTC_WORKSPACE_WRAPPER=$(rustup which clippy-driver) CLIPPY_ARGS=-Dwarnings "$@"; }
linted cargo test --locked
linted "$plugin/../../tests/outside/run.py" bevy

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo new --quiet --vcs none "$scratch/patrol"
cd "$scratch/patrol"
sed -n '/^```rust/,/^```$/{/^```/!p}' "$plugin/README.md" >src/main.rs
[ "$(wc -l <src/main.rs)" -le 40 ]
cargo add --quiet bevy_npc_mind --git "file://$(git -C "$plugin" rev-parse --show-toplevel)" --features live
cargo add --quiet serde --features derive
cargo add --quiet bevy_app bevy_time bevy_transform --no-default-features
# With the tests' versions and features, Bevy need not be built again.
cp "$plugin/Cargo.lock" .
sed -n '/^\[dev-dependencies\]/,/^$/{/bevy_npc_mind/!p}' "$plugin/Cargo.toml" >>Cargo.toml
cargo build --quiet --all-targets
# The guard walks for ever, until `grep` has seen him at the far end.
{ timeout 60 "$CARGO_TARGET_DIR/debug/patrol" 2>/dev/null || true; } | grep -m1 -e 'at -2.0'
