//! Parameters and variables that are added, removed and retyped while agents hold them.

use std::time::Duration;

use crate::common::{assert_mentions, warnings_of};
use crate::inn::*;

/// The same steps in a tree and in a state: they count, wait for a bell, and then do `last`.
fn files(declarations: &str, last: &str) -> [String; 2] {
    let steps = format!(
        "[{{ Set = {{ name = 'n', to = '= n + 1' }} }}, {{ Say = 'once' }}, {{ WaitForEvent = 'Bell' }}, {last}]"
    );
    [
        doing("'Count'", &format!("[trees.Count]\n{declarations}\ntask.Sequence = {steps}")),
        format!("[states.Start]\n{declarations}\ntasks.action = {steps}"),
    ]
}

/// What is done after the edit, which is the same whether or not the agent has had time to notice it.
#[track_caller]
fn after_edit(before: &str, after: &str, last: &str, expected: &str) {
    for (old, new) in files(before, "{ Show = '$n' }").iter().zip(files(after, last)) {
        for pause in [Duration::ZERO, Duration::from_secs(2)] {
            let mut visit = Visit::new(old);
            assert_eq!(visit.play(), "once");
            visit.room.definitions = load(&new);
            let mut log = visit.think_for(pause).join(" ");
            log += &visit.hear(News::Bell(0));
            assert_eq!(log, expected, "after {pause:?} in {new}");
        }
    }
}

#[test]
fn a_variable_keeps_its_value_by_name_and_a_new_one_has_its_first() {
    after_edit(
        "variables.n = 0",
        "variables = { m = 7, n = 50 }",
        "{ Show = '$n' }, { Show = '$m' }",
        "1 7",
    );
}

#[test]
fn a_new_parameter_has_its_default() {
    after_edit(
        "variables.n = 0",
        "params.p = '$memory.coins'\nvariables.n = 0",
        "{ Show = '= n + p' }",
        "6",
    );
}

#[test]
fn a_name_that_is_removed_is_dropped() {
    after_edit(
        "params.p = 2\nvariables = { n = '$p', m = 0 }",
        "variables.n = 0",
        "{ Show = '$n' }",
        "3",
    );
}

#[test]
fn a_name_with_a_new_type_starts_again() {
    let warnings = warnings_of(|| {
        after_edit(
            "variables = { n = 0, m = 1 }",
            "variables = { n = 0, m = 'hi' }",
            "{ Say = '$m' }",
            "hi",
        )
    });
    assert_mentions(
        warnings.join("\n"),
        &["`m` of `Count` has a new type", "`m` of `Start` has a new type"],
    );
}

#[test]
fn an_edited_argument_reaches_the_steps_that_have_not_started() {
    let file = |line| {
        doing(
            &format!("{{ Late = '{line}' }}"),
            "trees.Late = { needs = ['line'], task.Sequence = [{ Say = 'once' }, { WaitForEvent = 'Bell' }, { Say = '$line' }] }",
        )
    };
    for (argument, expected) in [("new", "new"), ("$memory.name", "Ada")] {
        let mut visit = Visit::new(&file("old"));
        visit.play();
        visit.room.definitions = load(&file(argument));
        assert_eq!(visit.hear(News::Bell(0)), expected);
    }
}

#[test]
fn an_edit_that_takes_all_names_away_leaves_none() {
    for old in files("variables.n = 0", "{ Show = '$n' }") {
        let mut visit = Visit::new(&old);
        visit.play();
        assert!(visit.holds_values());
        visit.room.definitions = load(&doing("{ WaitForEvent = 'Lost' }", ""));
        visit.think_for(Duration::from_secs(2));
        visit.play();
        assert!(!visit.holds_values());
    }
}

#[test]
fn a_rule_reads_a_new_variable_at_once() {
    let mut visit = Visit::new("states.Start = {}");
    visit.play();
    visit.room.definitions = load(
        "states.Start = { variables.m = 4, rules = [{ event = 'Lost', when = 'm == 4', switch.Flee = '$m' }] }",
    );
    assert_eq!(visit.hear(News::Lost), "flee4");
}

#[test]
fn a_state_that_comes_to_need_more_leaves_once() {
    let mut visit = Visit::new("states.Start = { variables.n = 1, on_leave = [{ Show = '$n' }] }");
    visit.play();
    visit.room.definitions =
        load("states.Start = { needs = ['m'], variables.n = 1, on_leave = [{ Show = '$n' }] }");
    let warnings = warnings_of(|| assert_eq!(visit.think_for(Duration::from_secs(2)), ["1"]));
    assert_mentions(warnings.join("\n"), &["`Start` cannot run, because it needs `m`"]);
}
