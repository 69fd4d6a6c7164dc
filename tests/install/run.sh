#!/usr/bin/env bash
# Builds the village outside the checkout, as a game would: once against the output of
# `cargo package`, and once against a git URL of the last commit. The first is then patched, and must
# load the save from before.
set -euo pipefail
cd "$(dirname "$0")/../.."
library=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$library/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

village() { cargo run --quiet -- "$@"; }

# The arguments say where `cargo add` finds the library.
try_install() {
    cd "$scratch"
    rm -rf village
    cargo new --quiet --vcs none village
    cd village
    cp "$library"/examples/village/* src
    # The versions that have been built already.
    cp "$library/Cargo.lock" .
    cargo add --quiet npc-mind "$@"
    cargo add --quiet serde --features derive

    village 24 --trace village.html >straight.txt
    village 15 --save fire.save >/dev/null
    village 9 --load fire.save >resumed.txt
    [ "$(tail -1 straight.txt)" = "$(tail -1 resumed.txt)" ]
    grep -q 'rings the fire bell' straight.txt
    grep -q 'npc-mind inspector' village.html
    village 24 --check
}

try_patch() {
    patch --quiet --directory src -p1 <"$library/tests/install/patch.diff"
    village 9 --load fire.save >patched.txt
    # The patched code says 30 minutes, so only a migrated task has 60.
    grep -m1 'has spent 60 minutes on carrying buckets' patched.txt
    grep -m1 'has spent 100 minutes on work' patched.txt
}

cargo package --quiet --locked --no-verify --allow-dirty
tar -xzf "$CARGO_TARGET_DIR"/package/npc-mind-*.crate -C "$scratch"
try_install --path "$scratch"/npc-mind-*
try_patch
try_install --git "file://$library"
