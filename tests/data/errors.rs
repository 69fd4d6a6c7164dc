//! What loading says of a bad file.

use npc_mind::data::Definitions;
use proptest::prelude::*;

use crate::common::{assert_mentions, seeded};
use crate::stage::Stage;

#[track_caller]
fn problems_in(name: &str, text: &str) -> Vec<String> {
    let error = Definitions::<Stage>::from_text(name, text).unwrap_err();
    error.problems().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_one_problem(text: &str, parts: &[&str]) {
    let problems = problems_in("a.toml", text);
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert_mentions(&problems[0], parts);
}

const BAD: &str = r#"[archetypes.base]
memory.senses = { sihgt = 3, hearing = 300, delay = 2 }
[archetypes.child]
extends = "base"
state = "Idel"
[archetypes.orphan]
extends = "bse"
[states.Idle]
tasks.movment = []
tasks.action = [
  { Sequence = [{ Wiat = "1s" }, { Act = { turns = 1 } }, { Wait = "soon" }] },
  { Timeout = { time = "1s", task = { WaitForEvent = "Nock" } } },
]
rules = [{ event = "Knock" }, { when = "Dail", end = true }]
"#;

#[test]
fn every_error_is_reported_once_with_its_file_line_key_and_nearest_name() {
    let tasks = "states.Idle.tasks.action";
    let expected = [
        (2, "archetypes.base.memory.senses.sihgt", "no key `sihgt` (nearest: `sight`"),
        (2, "archetypes.base.memory.senses.hearing", "from 0 to 255, found 300"),
        (2, "archetypes.base.memory.senses.delay", "a duration with its unit"),
        (5, "archetypes.child.state", "no state `Idel` (nearest: `Idle`"),
        (7, "archetypes.orphan.extends", "no archetype `bse` (nearest: `base`"),
        (9, "states.Idle.tasks.movment", "no subsystem `movment` (nearest: `movement`"),
        (11, &format!("{tasks}[0].Sequence[0].Wiat"), "no task `Wiat` (nearest: `Wait`"),
        (11, &format!("{tasks}[0].Sequence[1].Act"), "needs the key `name`"),
        (11, &format!("{tasks}[0].Sequence[2].Wait"), "\"soon\""),
        (12, &format!("{tasks}[1].Timeout.task.WaitForEvent"), "`Nock` (nearest: `Knock`"),
        (14, "states.Idle.rules[0]", "needs one of `push`"),
        (14, "states.Idle.rules[1].when", "no condition `Dail` (nearest: `Dial`"),
    ];
    let error = Definitions::<Stage>::from_text("a.toml", BAD).unwrap_err();
    assert_eq!(error.problems().len(), expected.len(), "{error}");
    for (problem, (line, key, cause)) in error.problems().iter().zip(expected) {
        assert_eq!(
            (problem.file(), problem.line(), problem.key().unwrap_or_default()),
            (Some("a.toml"), Some(line), key)
        );
        assert_mentions(problem.cause(), &[cause]);
    }
}

#[test]
fn json_errors_have_lines_too() {
    let json = "{\"states\": {\"É\": {\n  \"rules\": [],\n  \"é\": 1, \"taks\": {}}}}";
    assert_mentions(
        &problems_in("a.json", json)[1],
        &["a.json:3:11", "`states.É.taks`", "`tasks`"],
    );
    assert_mentions(
        &problems_in("a.json", "{\n\"states\": {},\n}")[0],
        &["a.json:3:1", "trailing comma"],
    );
    let twice = "{\"states\": {\"A\": {},\n\"A\": {}}}";
    assert_mentions(&problems_in("a.json", twice)[0], &["a.json:2:1", "`A` is here twice"]);
}

#[test]
fn a_broken_extends_hides_no_other_fault_and_invents_none() {
    let text = "archetypes.a = { extends = 'z', state.Greet.times = 1, memory.nme = 'x' }";
    let problems = problems_in("a.toml", text);
    assert!(problems.len() == 2 && problems[1].contains("nearest: `name`"), "{problems:#?}");
}

#[test]
fn a_cycle_is_shown_once() {
    let text = "[archetypes]\nc.extends = 'b'\nb.extends = 'a'\na.extends = 'b'";
    assert_one_problem(text, &["a.toml:4:", "a extends b extends a"]);
    assert_one_problem("archetypes.a.extends = 'a'", &["a extends a"]);
}

#[test]
fn each_kind_of_mistake_names_its_cause() {
    let memory = |text| format!("[archetypes.a.memory]\n{text}");
    let task = |text| format!("states.A.tasks.action = [{text}]");
    let rule = |text| format!("states.A.rules = [{{ {text} }}]");
    for (text, cause) in [
        (String::new(), "no `archetypes` and no `states`"),
        ("[state.A]".into(), "nearest: `states`"),
        ("states = 3".into(), "expected a table"),
        ("[states.Audience]".into(), "taken by a state written in Rust"),
        ("[states.A]\n[states.A]".into(), "a.toml:2:9: duplicate key"),
        ("archetypes.a.extend = 'b'".into(), "nearest: `extends`"),
        ("archetypes.a.extends = 3".into(), "expected a string"),
        ("archetypes.a.state.A = 1\n[states.A]".into(), "takes no parameters"),
        ("archetypes.a.state.Audience = 1".into(), "expected no parameters"),
        (memory("name = “x”"), "curly quotes"),
        (memory("senses = 3"), "expected a table"),
        (memory("senses.hearing = 2.5"), "whole number"),
        (memory("senses.sight = 1e39"), "out of range"),
        (memory("senses.sight = '3'"), "expected a number"),
        (memory("senses.cone = [1, 2, 3]"), "invalid length 3"),
        (task("{ Wait = { Time = '1s' } }"), "nearest: `time`"),
        (rule("event = 'Knock', say = 'x', end = true"), "put `say` in the one that follows"),
        ("'$schema' = 'a.json'".into(), "no `archetypes` and no `states`"),
        ("'$schema' = 3".into(), "the path or URL of a schema"),
        ("$schema = 'a.json'".into(), "write `\"$schema\"`, in quotes"),
        ("{ \"states\": {} }".into(), "looks like JSON"),
        (memory("senses.delay = 00:00:05"), "time of day"),
        (memory("mood = 'Clam'"), "nearest: `Calm`"),
        (memory("skills.x = 1"), "whole number"),
        (memory("alert.bands.high = { threshold = 900, decay = '1s' }"), "`high` must be"),
        (memory("alert._progress.level = 3"), "no key `_progress`"),
        (task("'Wait'"), "needs the key `time`"),
        (task("{ Wait = '1s', Act = 'a' }"), "expected one task"),
        (task("{ Sequence = { tasks = [], _position = 3 } }"), "no key `_position`"),
        (task("{ SendEvent = 'Nock' }"), "nearest: `Knock`"),
        (rule("end = true"), "needs one of `event`"),
        (rule("after = '1s', say = 'x'"), "needs one of `push`"),
        (rule("after = '1s', end = true, push = 'A'"), "only one of"),
        (rule("event = 'Knock', finished = 'Act', end = true"), "not both"),
        (rule("event = 'Knock', outcome = 'done', end = true"), "goes with `finished`"),
        (rule("finished = 'Akt', end = true"), "`Act`"),
    ] {
        assert_one_problem(&text, &[cause]);
    }
}

#[test]
fn a_bad_duration_is_refused_with_its_cause() {
    for (text, cause) in [
        ("1,5s", "a comma could mark decimals or thousands"),
        ("1,500 ms", "a comma"),
        ("1 30s", "each number needs a unit"),
        ("1_000ms", "no separator"),
        ("0", "has no unit"),
        ("1m 30", "has no unit"),
        ("1:30", "a colon"),
        ("1.2.3s", "one decimal point"),
        ("1e3ms", "no exponent"),
        ("-1s", "negative"),
        ("1m −1s", "negative"),
        ("5M", "minutes or months"),
        ("2 Months", "`Months` has no fixed length"),
        ("2 sek", "no unit `sek`"),
        ("999999d", "over 584 years"),
        (&format!("{}s", "9".repeat(50)), "over 584 years"),
        ("", "write a number and its unit"),
        ("never", "or \"forever\""),
    ] {
        assert_one_problem(&format!("archetypes.a.memory.senses.delay = '{text}'"), &[cause]);
    }
}

#[test]
fn what_only_looks_like_json_is_named() {
    for (text, cause) in [
        (" \n", "the file is empty"),
        ("{'states': {}}", "only double quotes"),
        ("{\"states\": NaN}", "no NaN or infinity"),
        ("{\"states\": -Infinity}", "no NaN or infinity"),
        ("```json\n{}\n```", "Markdown code fence"),
        ("{\"states\": {\"A\": {\"formerly\": [null]}}}", "expected a string, found null"),
    ] {
        assert_mentions(&problems_in("a.json", text)[0], &[cause]);
    }
}

#[test]
fn a_comment_in_json_is_named_wherever_it_is() {
    let parts = [
        "{",
        "\"states\"",
        ":",
        "{",
        "\"A//\": {\"rules\": [",
        "]",
        ", \"say\": null",
        "}",
        "}",
        "}",
    ];
    for comment in ["// guards\n", " /* guards */ ", "\n# guards\n"] {
        for at in 0..=parts.len() {
            let text = parts[..at].concat() + comment + &parts[at..].concat();
            assert_mentions(&problems_in("a.json", &text)[0], &["JSON allows no comments"]);
        }
    }
}

#[test]
fn depth_size_and_the_count_of_problems_have_limits() {
    let nested = |depth: usize| {
        let tree = format!("{}\"Done\"{}", "{\"Sequence\": [".repeat(depth), "]}".repeat(depth));
        let tree = tree.replace("\"Done\"", "{\"Wait\": \"1s\"}");
        format!(
            r#"{{"archetypes": {{"npc": {{"state": "A"}}}}, "states": {{"A": {{"tasks": {{"action": [{tree}]}}}}}}}}"#
        )
    };
    // The deepest tree that loads can be run and saved.
    assert_eq!(crate::npc(Definitions::from_text("a.json", &nested(29)).unwrap()).thinks(2), "|");
    for depth in [30, 50_000] {
        assert_mentions(&problems_in("a.json", &nested(depth))[0], &["more than 64 deep"]);
    }
    assert_mentions(
        &problems_in("a.toml", &format!("a = {}", "[".repeat(50_000)))[0],
        &["a.toml:1:"],
    );
    assert_one_problem(&"#".repeat(5 << 20), &["over 4 MiB"]);

    let chain: String = (1..33).map(|n| format!("a{n}.extends = 'a{}'\n", n - 1)).collect();
    assert_one_problem(
        &format!("[archetypes]\na0 = {{}}\n{chain}"),
        &["a32.extends", "over 32 long"],
    );

    let many = problems_in("a.toml", &format!("states.A.tasks.action = [{}]", "1,".repeat(999)));
    assert_eq!((many.len(), &*many[200]), (201, "the list stops at 200 problems"));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_mangled_file_makes_it_panic_or_fail_without_a_place(
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[\\[\\]{}=,.\"\n 0aAé]{0,2}"), 1..4),
    ) {
        let mut text: Vec<String> = BAD.chars().map(String::from).collect();
        edits.into_iter().for_each(|(at, with)| *at.get_mut(&mut text) = with);
        let error = Definitions::<Stage>::from_text("a.toml", &text.concat()).unwrap_err();
        prop_assert!(error.problems().iter().all(|problem| problem.line().is_some()), "{}", error);
    }
}
