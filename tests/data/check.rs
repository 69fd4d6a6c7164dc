//! The check that a game runs in its own CI.

use std::process::{Command, ExitCode, Termination};

use npc_mind::data::{Definitions, Level, Report};

use crate::common::assert_mentions;
use crate::stage::Stage;

const START: &str = "archetypes.npc.state = 'A'\n";

fn with_file(text: &str, check: impl FnOnce(&std::path::Path) -> Report) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    std::fs::write(&path, text).unwrap();
    check(&path)
}

fn check(text: &str, entered_by_code: &[&str]) -> Report {
    with_file(&format!("{START}{text}"), |path| {
        Definitions::<Stage>::check([path], entered_by_code)
    })
}

#[track_caller]
fn unreached(text: &str, entered_by_code: &[&str]) -> Vec<String> {
    let report = check(text, entered_by_code);
    assert!(report.errors().is_empty(), "{report}");
    report.warnings().iter().map(|it| it.key().unwrap().replace("states.", "")).collect()
}

#[test]
fn each_way_into_a_state_reaches_it() {
    let text = "
        archetypes.npc.memory.alert.bands.wary = { threshold = 5, decay = '1s', state = 'Band' }
        [states]
        A.rules = [{ event = 'Knock', push = 'Pushed' }, { event = 'Bell', switch = 'Old' }]
        Pushed.rules = [{ after = '1s', reset = { Child = {} } }]
        Renamed.formerly = ['Old']
        Child.parent = 'Parent'
        Parent.first = 'First'
        First.parent = 'Parent'
        Band = {}
        Sibling.parent = 'Parent'";
    assert_eq!(unreached(text, &[]), ["Sibling"]);
}

#[test]
fn states_that_only_reach_each_other_are_unreached_unless_code_enters_one() {
    let text = "
        [states]
        A = { say = 'B', tasks.action = [{ Act = 'a' }] }
        Act = {}
        B.rules = [{ after = '1s', switch = 'C' }]
        C.rules = [{ after = '1s', switch = 'B' }]";
    assert_eq!(unreached(text, &[]), ["Act", "B", "C"]);
    assert_eq!(unreached(text, &["C"]), ["Act"]);
    assert!(crate::load(&format!("{START}{text}")).warnings().is_empty());
}

#[test]
fn a_wrong_name_from_the_code_and_an_empty_list_of_files_are_errors() {
    assert_mentions(
        check("[states.A]\n[states.Doze]", &["Dose"]),
        &["error: ", "`Dose`", "nearest: `Doze`"],
    );
    let none: [&str; 0] = [];
    assert_mentions(Definitions::<Stage>::check(none, &[]), &["no files to check", "1 error,"]);
    assert!(!Level::<()>::check(none).passes());
}

#[test]
fn errors_always_fail_and_warnings_do_unless_allowed() {
    let dead_rule = "[states.A]\ntasks.action = [{ Repeat.task.Wait = '1s' }]\nrules = [{ finished = 'Wait', end = true }]";
    let [clean, warned, broken] =
        ["[states.A]", dead_rule, "states.A.sya = 1"].map(|it| check(it, &[]));
    let passes = |it: &Report| [it.passes(), it.clone().allow_warnings().passes()];
    assert_eq!(
        [&clean, &warned, &broken].map(passes),
        [[true, true], [false, true], [false, false]]
    );
    assert_eq!(clean.clone().report(), ExitCode::SUCCESS);
    assert_eq!(clean.to_string(), "0 errors, 0 warnings");
    assert!(!warned.and(clean.allow_warnings()).passes());
}

#[test]
fn reports_on_levels_and_definitions_add_up() {
    let level = |text| with_file(text, |path| Level::<()>::check([path]));
    assert!(level("[[objects]]\nobject = 'Folder'").passes());
    let both = check("[states.A]\n[states.B]", &[]).and(level("[[objects]]\nobject = 'Foldr'"));
    assert_mentions(
        both,
        &["error: ", "`Foldr`", "warning: ", "nothing reaches the state `B`", "1 error, 1 warning"],
    );
}

#[test]
#[ignore = "it fails on purpose, and the next test runs it"]
fn returned_by_a_game() -> Report {
    check("[states.A]\n[states.Lost]", &[])
}

#[test]
fn a_returned_report_is_printed_and_fails_the_process() {
    let mut this = Command::new(std::env::current_exe().unwrap());
    let output = this.args(["--ignored", "--exact", "check::returned_by_a_game"]).output().unwrap();
    assert!(!output.status.success());
    assert_mentions(
        String::from_utf8_lossy(&output.stderr),
        &["warning: ", "3 | [states.Lost]\n  |         ^^^^\n"],
    );
}
