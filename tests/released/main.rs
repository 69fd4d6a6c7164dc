//! Thousands of random games must play and save exactly as they did in 0.1.0.
//!
//! Each game grows from a seed. `fixtures/released` holds what 0.1.0 made of it: a hash of every
//! hook that ran, a hash of its saves, and for some a hash of what the recorder exported. A
//! game may differ from it only by a correction in the changelog. `corrected.txt` has today's hashes
//! for those that meet one in the timing of composites or in the hearing of events, and
//! `RELEASED_WRITE=corrected` writes that anew. The groups with a quirk hold the other corrections.
//!
//! This folder may use only 0.1.0's API, and any change to the games needs new fixtures from it:
//!
//! ```sh
//! mkdir -p /tmp/old/fixtures/released && git archive 393515f | tar -x -C /tmp/old
//! cp -R tests/released /tmp/old/tests/
//! (cd /tmp/old && RELEASED_WRITE=all cargo test --test released)
//! cp /tmp/old/fixtures/released/* fixtures/released/
//! ```
//!
//! To see how a game differs, run this in both places and compare the two files:
//!
//! ```sh
//! RELEASED_TRACE=123 cargo test --quiet --test released 2>trace.txt
//! ```

mod dice;
mod game;
mod host;
mod orders;
mod states;
mod tasks;
mod trace;
mod trees;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::{env, fs, io, panic};

use rayon::prelude::*;

use game::Quirk;

/// Seeds that share a fixture.
struct Group {
    name: &'static str,
    seeds: Range<u64>,
    quirk: Option<Quirk>,
}

/// The first group must never change. Each of the others allows one [`Quirk`], so that correcting
/// it changes that fixture alone. `RELEASED_WRITE=NAME` then writes it anew.
const GROUPS: [Group; 4] = [
    Group { name: "exact", seeds: 0..2500, quirk: None },
    Group { name: "sleep-on-suspend", seeds: 2500..2650, quirk: Some(Quirk::SleepOnSuspend) },
    Group { name: "sleep-disabled", seeds: 2650..2800, quirk: Some(Quirk::SleepWhileDisabled) },
    Group { name: "woken-child", seeds: 2800..3000, quirk: Some(Quirk::WokenChild) },
];

const CORRECTED: &str = "corrected";
const HEADER: &str = "# Seed, hooks, saves and perhaps exports. See tests/released/main.rs.";
const COLUMNS: [&str; 3] = ["hooks", "saves", "exports"];

#[test]
fn random_games_play_and_save_as_released() {
    if let Ok(seed) = env::var("RELEASED_TRACE") {
        return print_trace(seed.parse().expect("RELEASED_TRACE is a seed"));
    }
    if let Ok(name) = env::var("RELEASED_WRITE") {
        return write_fixtures(&name);
    }
    let faults: Vec<String> = GROUPS.iter().flat_map(Group::differences).collect();
    assert!(
        faults.is_empty(),
        "{}\nSet RELEASED_TRACE to a seed to print that game.",
        faults.join("\n")
    );
}

fn print_trace(seed: u64) {
    let group = GROUPS.iter().find(|group| group.seeds.contains(&seed));
    let group = group.unwrap_or_else(|| panic!("no game has the seed {seed}"));
    trace::start(true);
    let played = panic::catch_unwind(|| host::play(seed, group.quirk));
    // Unlike `eprint!`, this is not captured by the test runner.
    io::stderr().write_all(trace::take().text().as_bytes()).unwrap();
    assert!(played.is_ok(), "the game panicked");
}

fn fixture_path(name: &str) -> String {
    format!("{}/fixtures/released/{name}.txt", env!("CARGO_MANIFEST_DIR"))
}

/// Hashes by seed.
fn read_fixture(name: &str) -> BTreeMap<u64, String> {
    let text = fs::read_to_string(fixture_path(name)).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let games = lines.map(|line| line.split_once(' ').expect("a seed, and its hashes"));
    games.map(|(seed, hashes)| (seed.parse().unwrap(), hashes.to_owned())).collect()
}

fn write_fixture(name: &str, games: impl IntoIterator<Item = (u64, Option<String>)>) {
    let line = |(seed, hashes): (u64, Option<String>)| {
        format!("{seed} {}\n", hashes.unwrap_or_else(|| panic!("game {seed} panicked")))
    };
    let lines: String = games.into_iter().map(line).collect();
    fs::write(fixture_path(name), format!("{HEADER}\n{lines}")).unwrap();
}

fn write_fixtures(name: &str) {
    if name == CORRECTED {
        let corrected = GROUPS.iter().flat_map(|group| {
            let released = read_fixture(group.name);
            group.play().into_iter().filter(move |(seed, now)| now.as_ref() != released.get(seed))
        });
        return write_fixture(name, corrected);
    }
    let groups = Vec::from_iter(GROUPS.iter().filter(|group| name == "all" || name == group.name));
    assert!(
        !groups.is_empty(),
        "RELEASED_WRITE is `all`, `corrected` or a group's name, not `{name}`"
    );
    groups.iter().for_each(|group| write_fixture(group.name, group.play()));
}

impl Group {
    /// Each seed, and its hashes unless it panicked.
    fn play(&self) -> Vec<(u64, Option<String>)> {
        let play = |seed| {
            trace::start(false);
            let played = panic::catch_unwind(|| host::play(seed, self.quirk));
            (seed, played.ok().map(|()| trace::take().hashes()))
        };
        self.seeds.clone().into_par_iter().map(play).collect()
    }

    /// A line for each kind of difference, which names the seeds.
    fn differences(&self) -> Vec<String> {
        let mut expected = read_fixture(self.name);
        assert!(expected.keys().copied().eq(self.seeds.clone()), "the games of {}", self.name);
        expected.extend(read_fixture(CORRECTED));

        // Other hooks lead to other saves and exports, so only a game's first difference counts.
        let mut faults = Vec::new();
        for (seed, hashes) in self.play() {
            let differs = |hashes: &str, column| {
                hashes.split(' ').nth(column) != expected[&seed].split(' ').nth(column)
            };
            let fault = match hashes {
                None => Some("panics"),
                Some(hashes) => (0..3).find(|&at| differs(&hashes, at)).map(|at| COLUMNS[at]),
            };
            faults.extend(fault.map(|fault| (fault, seed)));
        }

        let describe = |kind: &str| {
            let seeds = Vec::from_iter(faults.iter().filter(|f| f.0 == kind).map(|f| f.1));
            let (name, count, first) = (self.name, seeds.len(), &seeds[..seeds.len().min(40)]);
            (count > 0).then(|| format!("{name}: {count} games differ in {kind}, first {first:?}"))
        };
        ["panics"].into_iter().chain(COLUMNS).filter_map(describe).collect()
    }
}
