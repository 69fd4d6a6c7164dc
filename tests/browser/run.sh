#!/usr/bin/env bash
# Checks the inspector's code, and tests it in a browser on files and on running games. It needs node, npm and chromium.
set -euo pipefail
cd "$(dirname "$0")/../.."

export PAGES=$PWD/target/tmp EXAMPLES=$PWD/target/debug/examples
npm ci --silent --prefix tests/browser
tests/browser/node_modules/.bin/tsc --project tests/browser
tests/browser/node_modules/.bin/eslint --config tests/browser/eslint.config.mjs src/inspect/viewer tests/browser/*.mjs
cargo test --quiet --locked --test inspect pages::
cargo build --quiet --locked --example castle --example colony
node --test --test-reporter spec tests/browser/*.test.mjs
