//! Trees that take parameters.

use npc_mind::Subsystem;
use npc_mind::behaviour::Tree;
use npc_mind::data::DataState;
use serde_json::json;

use crate::common::{assert_mentions, ms, warnings_of};
use crate::inn::*;

const COMBO: &str = r#"
    [trees.Combo]
    needs = ["target"]
    params = { swings = 1, rest = "0s" }
    task.Sequence = [{ Repeat = { times = "$swings", task.Swing.at = "$target" } }, { Wait = "$rest" }]
"#;

#[test]
fn a_call_gives_what_is_needed_and_may_leave_the_rest() {
    let calls = "{ Combo.target = 1 }, { Combo = { target = 2, swings = 3 } }, { Combo = 4 }";
    assert_eq!(Visit::doing(calls, COMBO).play(), "swing1 swing2 swing2 swing2 swing4");
}

#[test]
fn arguments_pass_through_trees_and_a_default_reads_the_names_before_it() {
    let outer = "[trees.Twice]
        needs = ['foe']
        params = { n = 1, double = '= n * 2' }
        task.Combo = { target = '$foe', swings = '$double' }";
    let mut visit = Visit::doing("{ Twice.foe = '$memory.coins' }", &format!("{COMBO}\n{outer}"));
    assert_eq!(visit.play(), "swing5 swing5");
    assert!(!visit.holds_values());
}

#[test]
fn an_argument_is_read_as_its_tree_starts() {
    let mut visit = Visit::doing("{ Combo = { target = '$memory.coins', swings = 9 } }", COMBO);
    assert_eq!(visit.thinks(1), "swing5");
    visit.mind.memory_mut().coins = 6;
    assert_eq!(visit.play(), ["swing5"; 8].join(" "));
}

#[test]
fn arguments_that_are_known_on_loading_cost_an_agent_nothing() {
    let mut visit = Visit::doing("{ Combo = { target = 1, rest = '1s' } }", COMBO);
    assert_eq!(visit.play(), "swing1");
    assert!(!visit.holds_values());
}

#[test]
fn a_task_and_a_condition_can_be_arguments() {
    let trees = "trees.Again = { needs = ['what', 'when'], task.If = { condition = '$when', then.Sequence = ['$what', '$what'] } }";
    let inner = "{ Again = { what.Show = '$memory.coins', when = 'memory.coins > 1' } }";
    let calls = format!(
        "{{ Again = {{ what = {inner}, when = true }} }}, {{ Again = {{ what.Say = 'no', when = 'Noisy' }} }}"
    );
    assert_eq!(Visit::doing(&calls, trees).play(), "5 5 5 5");
}

#[test]
fn a_path_leads_into_an_argument() {
    let tree = "trees.Across = { needs = ['spot'], task.Go.to = { x = '$spot.y', y = '$spot.x' } }";
    let calls = "{ Across.spot = { x = 8, y = 9 } }, { Across.spot = '$memory.seat' }";
    assert_eq!(Visit::doing(calls, tree).play(), "go9,8 go2,1");
}

#[test]
fn a_rule_knows_a_call_and_a_bound_task_by_their_own_names() {
    for (task, name) in [
        ("{ Combo = 5 }", "Combo"),
        ("{ Combo = '$memory.coins' }", "Combo"),
        ("{ Swing = '$memory.coins' }", "Swing"),
        ("{ Flurry = { at = 5, count = 1 } }", "Flurry"),
        ("{ Flurry = { at = '$memory.coins', count = 1 } }", "Flurry"),
    ] {
        let rule = format!(
            "states.Start.rules = [{{ finished = '{name}', switch.Flee.from = 0 }}]\n{COMBO}"
        );
        let mut visit = Visit::doing(task, &rule);
        assert_eq!(visit.room.definitions.warnings(), [], "{task}");
        assert_eq!(visit.play(), "swing5 flee0", "{task}");
    }
}

#[test]
fn rust_calls_a_tree_of_either_kind() {
    let mut visit = Visit::doing("", COMBO);
    visit.play();
    visit.mind.queue_task(
        Subsystem::ACTION,
        Tree::with_arguments("Combo", &json!({ "target": 3, "swings": 2 })),
    );
    visit.mind.queue_task(
        Subsystem::ACTION,
        Tree::with_arguments("Flurry", &Blows { at: Id(4), count: 2 }),
    );
    assert_eq!(visit.play(), "swing3 swing3 swing4 swing4");
}

#[test]
fn wrong_arguments_from_rust_are_logged_and_fail() {
    for (arguments, cause) in [
        (json!({}), "it needs `target`"),
        (json!({ "target": 1, "swing": 2 }), "nearest: `swings`"),
        (json!({ "target": "x" }), "whole number"),
    ] {
        let mut visit = Visit::doing("", COMBO);
        visit.play();
        visit.mind.queue_task(Subsystem::ACTION, Tree::with_arguments("Combo", &arguments));
        assert_mentions(warnings_of(|| assert_eq!(visit.play(), "")).join("\n"), &[cause]);
        assert!(!visit.holds_values());
    }
}

#[test]
fn a_bound_wait_takes_as_long_at_any_think_rate() {
    let tree = "trees.Drum = { needs = ['beat'], task.Repeat.task.Sequence = [{ Wait = '$beat' }, { Say = 'boom' }] }";
    let count = |beat: &str, step| {
        let mut visit = Visit::doing(&format!("{{ Drum = '{beat}' }}"), tree);
        visit.think_for(ms(0));
        (0..1000 / step).map(|_| visit.think_for(ms(step)).len()).sum::<usize>()
    };
    for step in [5, 20, 50, 125] {
        assert_eq!(count("= memory.patience * 5", step), count("150ms", step), "every {step} ms");
        assert_eq!(count("150ms", step), 6);
    }
}

#[test]
fn a_suspension_or_an_interruption_at_any_step_loses_and_leaks_nothing() {
    let tree = "states.Aside = { variables.spot = 0, rules = [{ when = 'spot == 0', end = true }] }
        states.Rest = {}
        [trees.Tour]
        needs = ['stops']
        variables.seen = 0
        task.ForEach = { item = 'spot', in = '$stops', task.Sequence = [
            { Set = { name = 'seen', to = '= seen + result.found.x', task.Search = 2 } }, { Go = '$spot' }, { Show = '$seen' },
        ] }";
    let whole = "search search go3,4 2 search search go5,6 4";
    for step in 1..10 {
        let [mut suspended, mut stopped] =
            [(); 2].map(|()| Visit::doing("{ Tour = '$memory.round' }", tree));
        let before = suspended.thinks(step);
        suspended.mind.push_state(DataState::named("Aside"));
        assert_eq!(format!("{before} {}", suspended.play()).trim(), whole);

        stopped.thinks(step);
        stopped.mind.switch_state(DataState::named("Rest"));
        assert!(["", "!search"].contains(&&*stopped.play()));
        assert!(!suspended.holds_values() && !stopped.holds_values());
    }
}
