#!/usr/bin/env bash
# Fuzzes the target $1, `restore`, `parts`, `expressions` or `features`, for $2 seconds. It needs `cargo install --locked cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")"
target=${1:-restore}

# The seeds are the golden data files, two expressions, and the golden saves without their header and checksum.
mkdir -p "corpus/$target"
cp ../../fixtures/data/* ../../examples/colony/colony.toml "corpus/$target"
export SEEDS=$PWD/corpus/$target
echo 'memory.health * 2 <= min(noise, 1) and not (Noisy or memory.mood == Calm)' >"corpus/$target/condition"
echo 'floor(abs(memory.patience / 2s - count(memory.round)) % -Thirst) + door.x' >"corpus/$target/value"
for save in ../../fixtures/saves/*.save; do
    tail -c +21 "$save" | head -c -8 >"corpus/$target/$(basename "$save")"
done
# With no sanitizer it builds on stable Rust, and the crate has no unchecked code for one to watch.
cargo fuzz run "$target" --fuzz-dir . --sanitizer none -- \
    -max_total_time="${2:-600}" -timeout=10 -rss_limit_mb=1024 -max_len=32768
