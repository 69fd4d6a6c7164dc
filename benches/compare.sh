#!/usr/bin/env bash
# Measures an older commit beside the working tree, in one run.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."

HELP="\
Usage: benches/compare.sh COMMIT [--debug] [--release] [--castle] [--clean] [--bench ARGUMENTS...]

Prints each measure for COMMIT and for the working tree. With no option: --debug --release.

  --debug      CPU time to compile examples/save_and_restore.rs as its own crate, with the library
               built, and again after a field is added to its memory
  --release    the same in release, and the size of its binary
  --castle     CPU time of 200 castle guards, plain and recorded
  --clean      CPU time of \`cargo run --release --example castle\` and \`cargo test\` from clean,
               and --castle. It takes about half an hour
  --bench ...  run the benchmark of each, without Bevy. The remaining arguments go to both

Builds are kept between runs in \$COMPARE_CACHE, or else in target/compare."

refuse() {
    echo "compare.sh: $1. See --help" >&2
    exit 2
}

commit='' profiles=() castle=false clean=false bench=false
while [ $# -gt 0 ] && ! $bench; do
    case $1 in
        --debug | --release) profiles+=("${1#--}") ;;
        --castle) castle=true ;;
        --clean) clean=true castle=true ;;
        --bench) bench=true ;;
        -h | --help) echo "$HELP" && exit ;;
        -*) refuse "there is no option $1" ;;
        *)
            [ -z "$commit" ] || refuse "name only one commit"
            commit=$(git rev-parse --quiet --verify --short=7 "$1^{commit}") || refuse "there is no commit $1"
            ;;
    esac
    shift
done
[ -n "$commit" ] || refuse "name the commit to compare with"
if [ ${#profiles[@]} = 0 ] && ! $castle && ! $bench; then profiles=(debug release); fi

# Measure cargo's defaults, which are what a game gets.
unset "${!CARGO_PROFILE_@}" CARGO_INCREMENTAL RUSTC_WRAPPER
export LC_ALL=C

cache=${COMPARE_CACHE:-target/compare}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
# Working trees may share a cache, so each has a folder of its own there.
declare -A folders=([old]=$cache/$commit [new]=$cache/working-$(pwd | cksum | cut -d' ' -f1))
declare -A trees=([old]=$cache/$commit/tree [new]=$PWD)
if [ ! -d "${trees[old]}" ]; then
    mkdir -p "${trees[old]}.partial"
    git archive "$commit" | tar -x -C "${trees[old]}.partial"
    mv "${trees[old]}.partial" "${trees[old]}"
fi

# Runs a command, and shows its output only if it fails.
quietly() {
    "$@" >"$folder/log" 2>&1 || { cat "$folder/log" >&4 && return 1; }
}
exec 4>&2

# User and system time of a command and of all that it starts.
cpu_seconds() {
    local TIMEFORMAT='%U %S' times
    times=$({ time quietly "$@"; } 2>&1)
    awk '{ printf "%.2f", $1 + $2 }' <<<"$times"
}

# Prints a row of the table. It runs MEASURE for each side, with $tree and $folder set.
row() {
    local name=$1 measure=("${@:2}") side figures=()
    for side in old new; do
        local tree=${trees[$side]} folder=${folders[$side]}
        mkdir -p "$folder"
        figures+=("$(CARGO_TARGET_DIR=$folder/target "${measure[@]}")")
    done
    echo "| $name | ${figures[0]} | ${figures[1]} | $(divide "${figures[1]}" "${figures[0]}") |"
}

divide() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'
}

# The older commit's example, which both sides can compile.
EXAMPLE=${trees[old]}/examples/save_and_restore.rs

# A package that uses the library as a game would, without its dev-dependencies.
write_game_package() {
    mkdir -p "$folder/game/src"
    cp "$tree/Cargo.lock" "$folder/game/"
    cat >"$folder/game/Cargo.toml" <<END
[package]
name = "small-game"
edition = "2024"

[dependencies]
npc-mind = { path = "$tree" }
serde = { version = "1", features = ["derive"] }

[workspace]
END
}

build_game() {
    cargo build --manifest-path "$folder/game/Cargo.toml" --profile "${1/debug/dev}"
}

compile_game() {
    write_game_package
    # An empty program builds the library, and nothing of the game.
    echo 'fn main() {}' >"$folder/game/src/main.rs"
    quietly build_game "$1"
    rm -rf "$CARGO_TARGET_DIR/$1"/incremental/small_game-*
    cp "$EXAMPLE" "$folder/game/src/main.rs"
    cpu_seconds build_game "$1"
}

binary_megabytes() {
    divide "$(wc -c <"$CARGO_TARGET_DIR/release/small-game")" 1000000
}

# The example's memory is a list, so this makes it a struct with the given extra fields.
write_game_with_fields() {
    grep -q 'type Memory = Vec<u8>;' "$EXAMPLE" || refuse "the example's memory is not a Vec<u8> in $commit"
    sed 's/type Memory = Vec<u8>;/type Memory = Rolls;/' "$EXAMPLE" - >"$folder/game/src/main.rs" <<END
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Rolls { rolls: Vec<u8>, $1 }
impl Rolls { fn push(&mut self, roll: u8) { self.rolls.push(roll) } }
END
}

add_a_field() {
    # Only a debug build is incremental, and so gains from the build before.
    if [ "$1" = debug ]; then
        write_game_with_fields ''
        quietly build_game debug
    fi
    write_game_with_fields 'coins: u32'
    cpu_seconds build_game "$1"
}

from_clean() {
    cd "$tree"
    cargo fetch --quiet
    rm -rf "$folder/clean"
    CARGO_TARGET_DIR=$folder/clean cpu_seconds cargo "$@"
    rm -rf "$folder/clean"
}

# Keeps its figure in a file called NAME. The other arguments go to the castle.
run_castle() {
    quietly cargo build --manifest-path "$tree/Cargo.toml" --release --example castle
    cd "$folder"
    cpu_seconds "$CARGO_TARGET_DIR/release/examples/castle" --guards 200 --frames 10000 "${@:2}" | tee "$1"
}

recorded_over_plain() {
    divide "$(<"$folder/recorded")" "$(<"$folder/plain")"
}

if [ ${#profiles[@]} != 0 ] || $castle; then
    echo "| Measure | $commit | Working tree | Ratio |"
    echo "| --- | --- | --- | --- |"
fi
for profile in "${profiles[@]}"; do
    row "A small game in $profile, CPU seconds" compile_game "$profile"
    if [ "$profile" = release ]; then row "Its binary, MB" binary_megabytes; fi
    row "After adding a field to its memory, CPU seconds" add_a_field "$profile"
done
if $clean; then
    row "The castle in release from clean, CPU seconds" from_clean run --release --example castle
    row "The tests from clean, CPU seconds" from_clean test
fi
if $castle; then
    row "200 castle guards for 10,000 frames, CPU seconds" run_castle plain
    row "The same, recorded and exported" run_castle recorded --trace castle.html
    row "Recorded, as a multiple of plain" recorded_over_plain
fi

if $bench; then
    # Build both first, so that the two runs are close in time.
    for side in old new; do
        folder=${folders[$side]}
        mkdir -p "$folder"
        quietly cargo build --release --no-default-features \
            --manifest-path "${trees[$side]}/benches/Cargo.toml" --target-dir "$folder/target"
    done
    printf '\n## %s\n' "$commit"
    "${folders[old]}/target/release/npc-mind-bench" "$@"
    printf '\n## Working tree\n'
    "${folders[new]}/target/release/npc-mind-bench" "$@"
fi
