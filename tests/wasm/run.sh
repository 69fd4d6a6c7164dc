#!/usr/bin/env bash
# Restores a native save in Node, on wasm32-unknown-unknown, and checks that both reach one digest.
# It needs node, and either `rustup target add wasm32-unknown-unknown` or micromamba.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=wasm32-unknown-unknown
out=$PWD/target/wasm-check
frames=2000
mkdir -p "$out"

# With an example beside it, the library is the one that the tests have built.
cargo build --quiet --locked --package npc-mind --package wasm-check --bin wasm-check --example embed
native=$("${CARGO_TARGET_DIR:-target}/debug/wasm-check" "$out/native.save" $frames)

if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
    toolchain=${WASM_TOOLCHAIN:-${XDG_CACHE_HOME:-$HOME/.cache}/npc-mind/wasm-rust}
    [ -d "$toolchain/lib/rustlib/$target" ] ||
        micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge \
            rust=1.96 rust-std-$target=1.96
    PATH=$toolchain/bin:$PATH
fi
cargo build --quiet --locked --package wasm-check --lib --target $target --target-dir "$out"

wasm=$(node tests/wasm/restore.mjs "$out/$target/debug/wasm_check.wasm" "$out/native.save" $frames)
echo "after $frames frames: native $native, wasm $wasm"
[ "$native" = "$wasm" ]
