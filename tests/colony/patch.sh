#!/usr/bin/env bash
# Saves the colony in mid-raid, and loads that in a copy that a patch has changed: it adds a job, renames a task,
# removes a sub-state and reshapes the body.
set -euo pipefail
cd "$(dirname "$0")/../.."

# As an example of this package, the copy shares the library that is built already.
copy=examples/colony_patched
scratch=$(mktemp -d)
trap 'rm -rf $copy $scratch' EXIT
rm -rf $copy
cp -r examples/colony $copy

edit() {
    local file=$copy/$1 before
    before=$(cat "$file")
    sed -i -E "$2" "$file"
    [ "$(cat "$file")" != "$before" ] || { echo "$1 has no match for $2" >&2; exit 1; }
}
# A job.
edit colony.toml 's/^    \{ name = "haul".*/&\n    { name = "sing", score = "0.9", task.Cooldown = { name = "song", time = "1m", task.Bark = "La la la." } },/'
# A task.
edit verbs.rs 's/\bWalk\b/Go/; s/register_task!\(Colony, Go\)/register_task!(Colony, Go, formerly = ["Walk"])/'
edit colony.toml 's/\bWalk\b/Go/g'
# A sub-state.
edit colony.toml '/^\[states.Flank\]/,/^$/d; s/first = "Flank"/first = "Attack"/'
# The body: a field is added, one is widened, and one is renamed.
edit world.rs 's/^    pub wounds: u32,/    #[serde(default)]\n    pub mood: f32,\n    pub wounds: u64,/; s/^    pub ate: /    #[serde(alias = "ate")]\n    pub dined: /; s/body\.ate\b/body.dined/'
edit verbs.rs 's/body\.ate\b/body.dined/'
edit game.rs 's/slept, ate, talked/slept, dined, talked/'

run() {
    cargo run --quiet --locked --example "$@"
}
straight=$(run colony -- --colonists 40 --frames 1500 | tail -1)
run colony -- --colonists 40 --frames 1380 --save "$scratch/raid.save" >/dev/null
[ "$(run colony -- --load "$scratch/raid.save" --frames 120 --threads 2 | tail -1)" = "$straight" ]
run colony_patched -- --load "$scratch/raid.save" --frames 1500 >"$scratch/story.txt" 2>"$scratch/log.txt"

# Somebody was in the state that is gone, and that is all that the game had to report.
grep -q 'Flank' "$scratch/log.txt"
if grep -E 'ERROR' "$scratch/log.txt" | grep -v 'no data file defines `Flank`'; then exit 1; fi
singers=$(grep 'La la la' "$scratch/story.txt" | awk '{print $2}' | sort -u | wc -l)
echo "$singers of the 40 old colonists have taken up the new job"
[ "$singers" = 40 ]
grep -qE 'falls|is gone' "$scratch/story.txt"
