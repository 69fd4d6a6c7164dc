//! States with parameters, states that extend others, and steps on leaving.

use npc_mind::data::DataState;
use serde_json::json;

use crate::common::{assert_mentions, warnings_of};
use crate::inn::*;

const FILE: &str = "
    archetypes.brawler.state.Combat = { foe = 9, swings = 2 }

    [states.Start]
    rules = [{ event = 'Hit', when = 'memory.health <= 0.3 and not Noisy', push.Combat.foe = '$event.by' }]

    [states.Combat]
    needs = ['foe']
    params.swings = 1
    variables.rounds = 0
    first.Approach.pace = '= swings * 2'
    on_leave = [{ Glare = '$foe' }, { Show = '$rounds' }]
    rules = [{ event = 'Lost', end = true }, { event = 'Hit', switch.Combat.foe = '$event.by' }]

    [states.Approach]
    parent = 'Combat'
    params.pace = 0
    tasks.movement = [{ Show = '$pace' }]
    rules = [{ event = 'Bell', switch = 'Attack' }]

    [states.Attack]
    parent = 'Combat'
    tasks.action = [{ Flurry = { at = '$foe', count = '$swings' } }, { Set = { name = 'rounds', to = '= rounds + 1' } }]
    rules = [{ idle = 'action', switch = 'Approach' }]
";

#[test]
fn children_see_their_parents_names_which_last_until_it_leaves() {
    let mut visit = Visit::new(FILE);
    assert_eq!(visit.hear(hit(3, 0)), "2");
    assert_eq!(visit.hear(News::Bell(0)), "swing3 0");
    assert_eq!(visit.hear(News::Bell(0)), "swing3 0");
    assert_eq!(visit.hear(News::Lost), "glareSome(3) 2");
    assert!(!visit.holds_values());
}

#[test]
fn a_switch_with_arguments_enters_an_active_state_again() {
    let mut visit = Visit::new(FILE);
    visit.hear(hit(3, 0));
    assert_eq!(visit.hear(hit(4, 0)), "glareSome(3) 0 2");
    assert_eq!(visit.hear(News::Bell(0)), "swing4 0");
}

#[test]
fn an_archetype_and_rust_give_arguments_too() {
    let mut visit = Visit::new(FILE);
    visit.mind = visit.room.definitions.mind("brawler", 1).unwrap();
    assert_eq!(visit.play() + " " + &visit.hear(News::Bell(0)), "4 swing9 swing9 0");
    visit.mind.reset_state(DataState::with_arguments("Combat", &json!({ "foe": 2 })));
    assert_eq!(visit.play() + " " + &visit.hear(News::Bell(0)), "glareSome(9) 1 2 swing2 0");
}

#[test]
fn a_state_that_lacks_an_argument_ends_without_a_step() {
    let mut visit = Visit::new(FILE);
    visit.mind.push_state(DataState::named("Combat"));
    assert_mentions(
        &warnings_of(|| assert_eq!(visit.play(), ""))[0],
        &["`Combat` cannot run", "it needs `foe`"],
    );
    assert_eq!(visit.mind.state_name(), Some("Start"));
}

#[test]
fn a_state_inherits_what_it_does_not_say_and_its_own_rules_come_first() {
    let file = "
        [states.Guest]
        needs = ['greeting']
        params.tip = 1
        tasks.senses = [{ Say = '$greeting' }, { Show = '$tip' }]
        tasks.action = [{ Say = 'sit' }]
        on_leave = [{ Say = 'bye' }]
        rules = [{ event = 'Bell', switch.Flee = 1 }, { event = 'Lost', switch.Flee = 2 }]

        [states.Start]
        extends = 'Guest'
        params.greeting = 'hail'
        tasks.action = [{ Say = 'stand' }]
        on_leave = [{ Say = 'bow' }]
        rules = [{ event = 'Bell', switch.Flee = 3 }]";
    for (news, log) in [(News::Bell(0), "bow bye flee3"), (News::Lost, "bow bye flee2")] {
        let mut visit = Visit::new(file);
        assert_eq!(visit.play(), "hail stand 1");
        assert_eq!(visit.hear(news), log);
    }
}

#[test]
fn a_step_on_leaving_has_one_turn_even_at_a_shut_down() {
    let mut visit = Visit::new("states.Start.on_leave = [{ Search = 2 }, { Say = 'bye' }]");
    visit.play();
    let warnings = warnings_of(|| visit.mind.shut_down(&mut visit.room));
    assert_eq!(visit.room.log, ["search", "!search", "bye"]);
    assert_mentions(&warnings[0], &["`Search` is cut short", "WindDown"]);
}

#[test]
fn a_parent_that_is_entered_again_keeps_its_arguments() {
    let mut visit = Visit::new(
        "states.Start.rules = [{ event = 'Lost', push.Bout.swings = 3 }]
        states.Bout = { params.swings = 1, rules = [{ event = 'Bell', switch = 'Blow', reenter = true }] }
        states.Blow = { parent = 'Bout', tasks.action = [{ Show = '$swings' }] }",
    );
    assert_eq!(visit.hear(News::Lost) + &visit.hear(News::Bell(0)), "3");
}

#[test]
fn a_rule_whose_binding_does_not_fit_is_passed_over() {
    let mut visit = Visit::new(
        "states.Start.rules = [{ event = 'Lost', switch.Flee = '$memory.foe' }, { event = 'Lost', switch.Flee = 0 }]",
    );
    assert_mentions(
        &warnings_of(|| assert_eq!(visit.hear(News::Lost), "flee0"))[0],
        &["`Flee` is not entered"],
    );
}
