//! The examples, run as a user would run them.
#![cfg(all(feature = "data", feature = "inspect"))]

mod common;
#[path = "../examples/shared/terminal.rs"]
mod terminal;

use std::process::{Command, Output};

use common::assert_mentions;

fn run_example(name: &str, arguments: &[&str]) -> Output {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", name, "--"]).args(arguments).output().unwrap()
}

#[track_caller]
fn castle(arguments: &[&str]) -> String {
    let output = run_example("castle", arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn last_line(arguments: &[&str]) -> String {
    castle(arguments).lines().last().unwrap().to_owned()
}

#[track_caller]
fn refusal(arguments: &[&str]) -> String {
    let output = run_example("castle", arguments);
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        std::fs::write(&path, contents).unwrap();
        path.to_str().unwrap().to_owned()
    }
}

#[test]
fn the_small_examples_hold_their_own_assertions() {
    for name in [
        "embed",
        "save_and_restore",
        "write_a_task",
        "scene",
        "triggers",
        "particles",
        "pathfinder",
        "hecs",
    ] {
        assert!(run_example(name, &[]).status.success(), "{name}");
    }
}

#[test]
fn with_no_arguments_it_tells_the_whole_story_and_both_runs_end_alike() {
    let story = castle(&[]);
    let mut rest = &story[..];
    for beat in [
        "Patrol -> Suspicious",
        "Suspicious -> Searching",
        "Searching -> Chase",
        "Saved mid-chase",
        "Patrol > Chase: Watch, Walk, CallForHelp, Fight",
        "Hold him, I'm coming!",
        "opens the door",
        "I've lost him!",
        "Searching -> Suspicious",
        "Suspicious -> Patrol",
        "Both runs end alike.",
    ] {
        rest = rest.split_once(beat).unwrap_or_else(|| panic!("no {beat:?} in order:\n{story}")).1;
    }
}

#[test]
fn guards_strike_and_resume_their_patrols_where_they_left_them() {
    let story = castle(&["--frames", "6000"]);
    assert_mentions(&story, &["strikes the thief"]);
    for guard in ["Hall", "Kitchen", "Yard"] {
        let lines = story.lines().filter(|line| line.contains(guard));
        let errands: Vec<_> = lines.filter_map(|line| line.split_once("his patrol")).collect();
        assert!(errands.len() >= 2);
        errands.as_chunks().0.iter().for_each(|[left, resumed]| assert_eq!(left.1, resumed.1));
    }
}

#[test]
fn a_run_split_over_three_processes_ends_on_the_same_digest() {
    let scratch = Scratch::new();
    let save = scratch.file("game.save", "");
    let straight = last_line(&["--seed", "5", "--frames", "900"]);
    assert!(straight.starts_with("frame 900 digest "));

    castle(&["--seed", "5", "--frames", "0", "--save", &save]);
    castle(&["--load", &save, "--frames", "400", "--save", &save]);
    assert_eq!(last_line(&["--load", &save, "--frames", "500"]), straight);
    assert_ne!(last_line(&["--seed", "6", "--frames", "900"]), straight);
}

#[test]
fn a_large_garrison_ends_on_the_same_digest_on_any_threads_and_across_a_save() {
    let scratch = Scratch::new();
    let save = scratch.file("game.save", "");
    let straight = last_line(&["--guards", "200", "--frames", "400"]);
    castle(&["--guards", "200", "--threads", "2", "--frames", "250", "--save", &save]);
    assert_eq!(last_line(&["--load", &save, "--threads", "8", "--frames", "150"]), straight);
    assert_ne!(last_line(&["--guards", "199", "--frames", "400"]), straight);
}

#[test]
fn a_map_as_windows_saves_it_plays_the_same() {
    let text =
        format!("\u{FEFF}{}", include_str!("../fixtures/castle/keep.txt").replace('\n', " \r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (scratch, clean) =
        (Scratch::new(), last_line(&["--level", "fixtures/castle/keep.txt", "--frames", "50"]));
    for file in [scratch.file("bom.txt", text), scratch.file("utf16.txt", utf16)] {
        assert_eq!(last_line(&["--level", &file, "--frames", "50"]), clean);
    }
}

#[test]
fn the_gate_keeps_time_the_bell_calls_reinforcements_and_the_wing_pauses() {
    let story = castle(&["--frames", "900"]);
    let time_of = |what| -> f64 {
        let line = story.lines().find(|line| line.contains(what)).expect(what);
        line.split('s').next().unwrap().trim().parse().unwrap()
    };
    assert_eq!((time_of("swings open"), time_of("swings shut")), (15.0, 30.0));
    assert_eq!(time_of("as a reinforcement") - time_of("rings the alarm"), 3.0);
    assert!(time_of("Mouser is paused") < 1.0 && time_of("Mouser runs again") > 10.0);

    let scratch = Scratch::new();
    let script = scratch.file("bad.toml", "[[objects]]\nobject = 'Bel'");
    assert_mentions(refusal(&["--script", &script]), &["bad.toml:2:", "nearest: `Bell`"]);
}

const GUARDS: &str = include_str!("../fixtures/castle/guards.toml");

#[test]
fn the_hound_lives_wholly_in_data_and_an_old_save_takes_up_an_edit() {
    let story = castle(&["--seed", "2", "--frames", "6000"]);
    assert_mentions(&story, &["Prowl -> Doze", "Zzz...", "-> Bay", "Woof!"]);

    let scratch = Scratch::new();
    let (save, edited) = (scratch.file("game.save", ""), GUARDS.replace("Zzz...", "Snore."));
    castle(&["--frames", "100", "--save", &save]);
    let edited = scratch.file("guards.toml", edited);
    let story = castle(&["--load", &save, "--archetypes", &edited, "--frames", "1000"]);
    assert!(story.contains("Snore.") && !story.contains("Zzz"), "{story}");
}

#[test]
fn the_steward_of_the_designers_guide_does_his_chores_and_frets() {
    let blocks = include_str!("../docs/designers.md").split("```toml").skip(1);
    let steward = String::from_iter(blocks.map(|block| block.split("```").next().unwrap()));
    let scratch = Scratch::new();
    let level = include_str!("../fixtures/castle/keep.txt").to_owned() + "steward Osric: H I e f";
    let (level, npcs) = (
        scratch.file("keep.txt", level),
        scratch.file("guards.toml", GUARDS.to_owned() + &steward),
    );
    let story = castle(&["--archetypes", &npcs, "--level", &level, "--frames", "6000"]);
    assert_mentions(&story, &["All in order.", "Tidy -> Fret", "What was that?"]);
}

#[test]
fn a_bad_archetype_file_gets_every_error() {
    let scratch = Scratch::new();
    let bad = GUARDS.replace("sight = 12", "sihgt = 12").replace("push = \"Doze", "push = \"Dose");
    let message = refusal(&["--archetypes", &scratch.file("bad.toml", bad)]);
    assert_mentions(&message, &["bad.toml:", "(nearest: `sight`", "(nearest: `Doze`"]);
    assert_eq!(message.lines().filter(|line| line.ends_with('^')).count(), 2);
}

#[test]
fn a_bad_map_gets_its_file_line_and_column() {
    let scratch = Scratch::new();
    for (text, expected) in [
        ("####\n#a?#\n", "map.txt:2:3: '?' is no tile"),
        ("####\n#a#\n", "map.txt:2:4: this row has 3 cells"),
        ("####\n#aa#\n", "map.txt:2:3: the place `a` is on the map twice"),
        ("#a#b#\nguard G: a x\n", "map.txt:2:12: there is no place `x`"),
        ("#a#b#\nguard G: a b\n", "map.txt:2:12: walls cut `b` off"),
        ("#a#b#\nguard G: a\n", "map.txt:2:1: the file has no line like `thief"),
        (
            "#a#\nhond G: a\nthief: a\n",
            "line 2 of the level: there is no archetype `hond` (nearest: `hound`",
        ),
        ("", "map.txt:1:1: the file has no map"),
    ] {
        assert_mentions(refusal(&["--level", &scratch.file("map.txt", text)]), &[expected]);
    }
}

#[test]
fn a_bad_save_or_flag_gets_a_message() {
    let scratch = Scratch::new();
    let save = scratch.file("game.save", "");
    castle(&["--frames", "10", "--save", &save]);
    let cut = scratch.file("cut.save", &std::fs::read(&save).unwrap()[..100]);
    assert_mentions(refusal(&["--load", &cut]), &["cut.save", "byte 100", "cut short"]);
    assert_mentions(
        refusal(&["--load", "fixtures/castle/keep.txt"]),
        &["keep.txt", "not an npc-mind save"],
    );
    assert_mentions(
        refusal(&["--load", "absent.save"]),
        &["absent.save", "reading the file failed"],
    );
    assert_mentions(refusal(&["--threads", "0"]), &["--threads takes a number from 1 to 256"]);
    assert_mentions(refusal(&["--frames", "-3"]), &["--frames takes a whole number"]);
}

#[test]
fn a_trace_in_any_format_changes_no_digest() {
    let (scratch, plain) = (Scratch::new(), last_line(&["--frames", "400"]));
    for (name, expected) in [
        ("run.html", "<!doctype html>"),
        ("run.json", "traceEvents"),
        ("run.mmd", "think after Glimpse"),
        ("run.txt", "switch_state(Chase), by Searching.think after Glimpse"),
    ] {
        let file = scratch.file(name, "");
        assert_eq!(last_line(&["--frames", "400", "--trace", &file]), plain);
        assert!(std::fs::read_to_string(file).unwrap().contains(expected), "{name}");
    }
}

#[test]
fn a_short_soak_churns_and_restores_and_does_not_drift() {
    let report = castle(&["--soak", "--guards", "20", "--frames", "2000"]);
    let last = report.lines().rfind(|line| line.contains("restores")).unwrap();
    assert!(last.contains("frame 2000:") && !last.contains(" 0 re"), "{report}");
}

#[test]
#[ignore = "needs a terminal: tests/terminal/run.sh runs it, and checks what it leaves"]
#[should_panic = "the game broke"]
fn a_panic_in_play_restores_the_terminal() {
    terminal::on_full_screen(|terminal| {
        terminal.draw(|screen| screen.render_widget("in play", screen.area()))?;
        panic!("the game broke");
    })
    .unwrap();
}
