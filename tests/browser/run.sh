#!/usr/bin/env bash
# Tests the inspector in a browser. It needs node, npm and chromium.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PAGES=$PWD/target/tmp
cargo test --quiet --locked --test inspect becomes_markup
cargo run --quiet --locked --example castle -- --frames 600 --trace "$PAGES/castle.html" | tail -1
npm ci --silent --prefix tests/browser
node --test --test-reporter spec tests/browser/inspector.test.mjs
