#!/usr/bin/env bash
# Fuzzes the save decoder for $1 seconds (600 by default). It needs `cargo install cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")"

# The seeds are the golden saves, without their header and checksum.
mkdir -p corpus/restore
for save in ../../fixtures/saves/*.save; do
    tail -c +21 "$save" | head -c -8 >"corpus/restore/$(basename "$save")"
done
# With no sanitizer it builds on stable Rust, and the crate has no unchecked code for one to watch.
cargo fuzz run restore --fuzz-dir . --sanitizer none -- \
    -max_total_time="${1:-600}" -timeout=10 -rss_limit_mb=1024 -max_len=8192
