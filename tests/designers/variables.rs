//! Variables, `Set` and `ForEach`.

use crate::common::{assert_mentions, warnings_of};
use crate::inn::*;

#[test]
fn each_run_of_a_tree_has_its_own_variables() {
    let tree = "[trees.Count]
        params.from = 0
        variables.n = '$from'
        task.While = { condition = 'n < from + 2', task.Sequence = [{ Show = '$n' }, { Wait = '10ms' }, { Set = { name = 'n', to = '= n + 1' } }] }";
    let calls = "{ Parallel = { rule = 'all', tasks = ['Count', { Count = 10 }] } }, 'Count'";
    assert_eq!(Visit::doing(calls, tree).play(), "0 10 1 11 0 1");
}

#[test]
fn a_finished_tasks_field_is_kept_for_the_next() {
    let tasks =
        "{ Set = { name = 'seat', to = '$result.found', task.Search = 2 } }, { Go = '$seat' }";
    assert_eq!(
        Visit::doing(tasks, "states.Start.variables.seat = '= none'").play(),
        "search search go2,0"
    );
}

#[test]
fn set_writes_a_field_of_memory_and_no_other() {
    let writes = [
        ("coins", "'= memory.coins * 2'"),
        ("mood", "{ Fond.of = '$memory.coins' }"),
        ("foe", "3"),
        ("patience", "'= memory.patience + 1s'"),
        ("round.0", "'$memory.seat'"),
        ("debts.bard", "1"),
        ("name", "'$5'"),
    ];
    let tasks =
        writes.map(|(name, to)| format!("{{ Set = {{ name = 'memory.{name}', to = {to} }} }}"));
    let mut visit = Visit::doing(&tasks.join(","), "");
    let mut expected = Guest {
        coins: 10,
        mood: Mood::Fond { of: Id(10) },
        foe: Some(Id(3)),
        patience: TURN * 103,
        name: "$5".into(),
        ..visit.mind.memory().clone()
    };
    expected.round[0] = expected.seat;
    expected.debts.insert("bard".into(), 1);
    visit.play();
    assert_eq!(visit.mind.memory(), &expected);
}

#[test]
fn a_set_that_does_not_fit_fails_and_changes_nothing() {
    let mut visit = Visit::doing(
        "{ Fallback = [{ Set = { name = 'memory.coins', to = '= memory.coins - 6' } }, { Show = '$memory.coins' }] }",
        "",
    );
    assert_mentions(
        &warnings_of(|| assert_eq!(visit.play(), "5"))[0],
        &["`Set` fails", "from 0 to 255"],
    );
}

#[test]
fn for_each_goes_through_the_list_as_it_was_and_stops_at_a_failure() {
    for (list, task, log) in [
        ("['a', '$memory.name']", "{ Say = '$it' }", "a Ada end"),
        ("[]", "{ Say = '$it' }", "end"),
        (
            "'$memory.round'",
            "{ Sequence = [{ Go = '$it' }, { Set = { name = 'memory.round', to = [] } }] }",
            "go3,4 go5,6 end",
        ),
        (
            "[[1, 2], [3]]",
            "{ ForEach = { item = 'n', in = '$it', task.Show = '$n' } }",
            "1 2 3 end",
        ),
        ("[1, 2, 1]", "{ Sequence = [{ Check = 'it < 2' }, { Show = '$it' }] }", "1"),
    ] {
        let tasks = format!(
            "{{ Sequence = [{{ ForEach = {{ item = 'it', in = {list}, task = {task} }} }}, {{ Say = 'end' }}] }}"
        );
        let mut visit = Visit::doing(&tasks, "");
        assert_eq!(visit.play(), log);
        assert!(!visit.holds_values());
    }
}

#[test]
fn a_variable_that_is_made_of_itself_stops_growing() {
    for to in ["['$v']", "['$v', '$v', '$v']"] {
        let tasks = format!("{{ Repeat.task.Set = {{ name = 'v', to = {to} }} }}");
        let mut visit = Visit::doing(&tasks, "states.Start.variables.v = []");
        let warnings = warnings_of(|| drop(visit.thinks(17)));
        assert_mentions(&warnings[0], &["`Set` fails", "at most 10000 values, nested 16 deep"]);
    }
}

#[test]
fn a_variable_that_starts_as_none_has_the_fields_of_what_it_is_given() {
    let tasks = "{ Set = { name = 'spot', to = '$memory.seat' } }, { Show = '= spot.y + 1' }";
    assert_eq!(Visit::doing(tasks, "states.Start.variables.spot = '= none'").play(), "3");
}

#[test]
fn a_long_chain_of_first_values_loads() {
    let chain = String::from_iter(
        (0..30).map(|at| format!("states.Start.variables.v{} = '= v{at} + v{at}'\n", at + 1)),
    );
    assert_eq!(
        Visit::doing("{ Show = '$v30' }", &format!("states.Start.variables.v0 = 1\n{chain}"))
            .play(),
        "1073741824"
    );
}
