#!/usr/bin/env bash
# Plays the castle and the colony in tmux, which it needs.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo build --quiet --locked --example castle --example colony
cargo test --quiet --locked --test castle --no-run
scratch=$(mktemp -d)
terminal() { tmux -u -S "$scratch/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT

keys() { terminal send-keys "$@"; }

# Waits for a pattern on the screen, and prints its line.
expect() {
    for _ in $(seq 300); do
        terminal capture-pane -p | grep -m1 -E -- "$1" && return
        sleep 0.1
    done
    echo "the screen never showed: $1" >&2
    terminal capture-pane -p >&2
    return 1
}

# Runs a command in a new window.
start() {
    terminal new-window "
        stty -g > $scratch/before
        $1
        echo exit code \$?
        stty -g | cmp - $scratch/before && echo settings restored
        sleep 600"
}

expect_clean_exit() {
    expect 'exit code 0'
    expect 'settings restored'
    [ "$(terminal display-message -p '#{alternate_on} #{cursor_flag}')" = '0 1' ]
}

edit() {
    sed "$1" fixtures/castle/guards.toml > "$scratch/edited"
    mv "$scratch/edited" "$scratch/guards.toml"
}

edit ''
printf '%s\n' '##############' '#S.V...#.....#' '########....a#' '##############' \
    'guard Hall: a' 'hound Fang: a' 'thief: S 999s V' > "$scratch/map.txt"
terminal -f /dev/null new-session -d -x 120 -y 36
start "target/debug/examples/castle --level $scratch/map.txt --archetypes $scratch/guards.toml --trace $scratch/trace.txt"

expect 'watching the script'
expect 'Patrol \{ step: 500ms'

keys Space
frame=$(expect 'PAUSED' | grep -oE 'frame [0-9]+' | cut -d' ' -f2)
keys k . . .
expect "PAUSED  frame $((frame + 3)) "
keys Right . . . . Right . . . .
expect 'get back to the >'
expect '#>\.@\.'
keys t . . .
expect '>Hall .* Searching'
keys Tab
expect '^.*  Sniff'
keys l
expect "PAUSED  frame $frame · watching the script"

keys Tab Space
edit 's/step = "500ms"/step = "750ms"/'
expect 'Patrol \{ step: 750ms'
edit 's/sight = 9/sihgt = 9/'
expect 'Not reloaded'
edit ''
expect 'Patrol \{ step: 500ms'

for size in '1 1' '3 2' '60 3' '61 17' '24 6'; do
    terminal resize-window -x "${size% *}" -y "${size#* }"
    sleep 0.2
done
expect '^#@'
terminal resize-window -x 80 -y 24
keys q
expect_clean_exit
grep -q 'Clatter' "$scratch/trace.txt"

start 'cargo test --quiet --locked --test castle -- --ignored --nocapture a_panic_in_play'
expect_clean_exit
expect '^the game broke'

start 'target/debug/examples/colony --colonists 8'
expect 'Ada1 +Living'
keys Space
terminal resize-window -x 3 -y 2
terminal resize-window -x 80 -y 24
keys q
expect '^frame [0-9]+ digest'
expect_clean_exit
