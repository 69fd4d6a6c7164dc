//! Nested states in data files, and among states in Rust.

use npc_mind::data::{DataState, Definitions};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

const FILE: &str = "
    [states.Fight]
    first = 'Close'
    tasks.senses = [{ Act = { name = 'watch', turns = 999 } }]
    rules = [{ event = 'A', switch = 'Flee' }, { child_ended = 'Strike', switch = 'Close' }]

    [states.Close]
    parent = 'Fight'
    rules = [{ when.Dial = 0, switch = 'Strike' }]

    [states.Strike]
    parent = 'Fight'
    tasks.action = [{ Act = { name = 'hit', turns = 2 } }]
    rules = [{ event = 'A', say = 'Busy!' }, { idle = 'action', end = true }]
";

fn refusal(text: &str) -> String {
    Definitions::<Arena>::from_text("npcs.toml", text).unwrap_err().to_string()
}

fn striking() -> Fighter {
    let mut fighter = Fighter::from_file("Strike", FILE);
    assert_eq!(fighter.think(), "+watch watch +hit hit");
    fighter
}

#[test]
fn a_parents_tasks_run_on_and_its_rules_come_after_its_childs() {
    let mut fighter = striking();
    assert_eq!(fighter.hear(Cue::A), "watch says:Busy! hit -hit");
    assert_eq!((fighter.think(), fighter.path()), ("watch".into(), "Fight Close".into()));
    assert_eq!(fighter.hear(Cue::A), "!watch +Flee");
}

#[test]
fn data_states_and_rust_states_nest_in_each_other() {
    let file = "states.Hunt.first = 'Stalk'
        states.Feint = { parent = 'Attack', rules = [{ event = 'A', switch = 'Hunt' }] }";
    let mut fighter = Fighter::from_file("Feint", file);
    assert_eq!(
        (fighter.think(), fighter.path()),
        ("+Combat +Attack".into(), "Combat Attack Feint".into())
    );
    assert_eq!(
        (fighter.hear(Cue::A), fighter.path()),
        ("-Attack -Combat +Stalk".into(), "Hunt Stalk".into())
    );
    fighter.mind.switch_state(Attack);
    fighter.think();
    assert_eq!(fighter.path(), "Combat Attack Feint");
}

#[test]
fn a_parents_timer_runs_through_changes_of_child_and_a_total_through_suspensions() {
    for (key, leaves_at) in [("after", None), ("after_total", Some(20))] {
        let file = format!(
            "states.P = {{ first = 'C', rules = [{{ {key} = '100ms', switch = 'Flee' }}] }}
             states.C = {{ parent = 'P', rules = [{{ after = '20ms', switch = 'C' }}] }}"
        );
        let mut fighter = Fighter::from_file("P", &file);
        assert_eq!(fighter.thinks(11), "||||||||||+Flee");

        let mut fighter = Fighter::from_file("P", &file);
        let left = (0..40).find(|think| {
            match think % 10 {
                4 => fighter.mind.push_state(Idle),
                9 => fighter.mind.end_state(),
                _ => {}
            }
            fighter.think().contains("+Flee")
        });
        assert_eq!(left, leaves_at);
    }
}

#[test]
fn a_parents_idle_rule_counts_its_childs_tasks_and_a_childs_leaves_out_its_parents() {
    let file = "states.P = { first = 'C', rules = [{ idle = 'action', switch = 'Flee' }] }
        states.C = { parent = 'P', tasks.action = [{ Wait = '30ms' }], rules = [{ finished = 'Wait', say = 'Done' }] }";
    assert_eq!(Fighter::from_file("P", file).thinks(5), "||||+Flee");
    let file = "states.P = { first = 'C', tasks.action = [{ Wait = '1h' }] }
        states.C = { parent = 'P', rules = [{ idle = 'action', switch = 'Flee' }] }";
    assert_eq!(Fighter::from_file("P", file).think(), "+Flee");
}

#[test]
fn an_edit_goes_on_if_it_can_and_otherwise_starts_the_moved_state_again() {
    let edited = |text: &str| {
        let mut fighter = Fighter::from_file("Close", FILE);
        fighter.think();
        fighter.body.definitions = load(text);
        let mut story = String::new();
        let warnings =
            warnings_of(|| story = fighter.think_for(ms(1000)) + " " + &fighter.thinks(2));
        (fighter.path(), story.contains("!watch"), warnings.concat().contains("has another parent"))
    };
    let renamed = FILE
        .replace("Fight", "Brawl")
        .replace("[states.Brawl]", "[states.Brawl]\nformerly = ['Fight']");
    assert_eq!(edited(&renamed), ("Brawl Close".into(), false, false));
    let deeper =
        FILE.replace("first = 'Close'", "").replacen("parent = 'Fight'", "parent = 'Melee'", 1)
            + "[states.Melee]\nparent = 'Fight'";
    assert_eq!(edited(&deeper), ("Fight Melee Close".into(), false, true));
    assert_eq!(edited("[states.Close]"), ("Close".into(), true, true));
    let childless = "states.Fight.tasks.senses = [{ Act = { name = 'watch', turns = 999 } }]";
    assert_eq!(edited(childless), ("Fight".into(), false, false));
}

#[test]
fn an_edit_to_a_parents_list_leaves_its_childs_tasks_in_the_same_queue_alone() {
    let file = |names: &[&str]| {
        let acts = Vec::from_iter(
            names.iter().map(|name| format!("{{ Act = {{ name = '{name}', turns = 1 }} }}")),
        );
        format!(
            "states.P = {{ first = 'C', tasks.action = [{}] }}
             states.C = {{ parent = 'P', tasks.action = [{{ Act = {{ name = 'c', turns = 3 }} }}] }}",
            acts.join(", ")
        )
    };
    let mut fighter = Fighter::from_file("P", &file(&["a", "b"]));
    fighter.think();
    fighter.body.definitions = load(&file(&["a", "x"]));
    assert_eq!(fighter.think_for(ms(1000)) + "|" + &fighter.thinks(4), "c|c -c|+a a -a|+x x -x|");
}

#[test]
fn faults_of_nesting_are_found_on_loading() {
    assert_mentions(
        refusal("states.A.parent = 'B'\nstates.B.parent = 'A'"),
        &["npcs.toml:1:", "A -> B -> A"],
    );
    assert_mentions(refusal("states.A.parent = 'Combt'"), &["npcs.toml:1:", "`Combat`"]);
    assert_mentions(
        refusal("states.A.first = 'B'\n[states.B]"),
        &["npcs.toml:1:", "parent = \"A\""],
    );
    let stranger = "states.A.rules = [{ child_ended = 'B', end = true }]\n[states.B]";
    assert_mentions(refusal(stranger), &["npcs.toml:1:", "no child of `A`"]);
    assert_mentions(
        refusal("states.A.rules = [{ event = 'A', end = true, reenter = true }]"),
        &["`switch`"],
    );
    let chain = |depth| {
        String::from_iter((1..depth).map(|at| format!("states.S{at}.parent = 'S{}'\n", at - 1)))
            + "[states.S0]"
    };
    assert_mentions(refusal(&chain(17)), &["16 deep"]);
    let mut fighter = Fighter::from_file("S0", &chain(16));
    fighter.mind.switch_state(DataState::named("S15"));
    fighter.think();
    assert_eq!(fighter.mind.active_states().count(), 16);
}
