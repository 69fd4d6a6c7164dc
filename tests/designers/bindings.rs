//! Fields that come from memory, the owner and events.

use crate::common::{assert_mentions, warnings_of};
use crate::inn::*;

#[test]
fn any_field_comes_from_memory_or_the_owner() {
    for (task, log) in [
        ("{ Go = '$memory.seat' }", "go1,2"),
        ("{ Go.to = { x = '$memory.round.1.y', y = 0 } }", "go6,0"),
        ("{ Go.to = '$owner.door' }", "go7,8"),
        ("{ Say = '$memory.name' }", "Ada"),
        ("{ Say = '$memory.mood' }", "Calm"),
        ("{ Show = '$memory.debts.cook' }", "-4"),
        ("{ Show = '= door.x * 2' }", "14"),
        ("{ Glare = '$memory.foe' }", "glareNone"),
        ("{ Glare = '$memory.coins' }", "glareSome(5)"),
        ("{ Repeat = { times = '$memory.seat.y', task.Say = '$memory.name' } }", "Ada Ada"),
        ("{ If = { condition.Richer.than = '$memory.seat.y', then.Say = 'rich' } }", "rich"),
    ] {
        assert_eq!(Visit::doing(task, "").play(), log, "{task}");
    }
}

#[test]
fn other_text_stays_text() {
    for line in ["$5, please", "$foe", "$owner", "$memory.name, is it?", "= 2 + 2", "$result"] {
        assert_eq!(Visit::doing(&format!("{{ Say = '{line}' }}"), "").play(), line);
    }
}

#[test]
fn a_variant_stays_one_however_it_is_spelt() {
    let tasks = "{ Set = { name = 'memory.mood', to = '=(' } }, { Say = '$memory.mood' }";
    assert_eq!(Visit::doing(tasks, "").play(), "=(");
}

#[test]
fn a_binding_is_read_each_time_that_its_task_starts() {
    let mut visit = Visit::doing("{ Repeat.task.Show = '$memory.coins' }", "");
    assert_eq!(visit.thinks(1), "5");
    visit.mind.memory_mut().coins = 6;
    assert_eq!(visit.thinks(1), "6");
}

#[test]
fn a_value_that_does_not_fit_fails_its_task_and_says_why() {
    let mut visit =
        Visit::doing("{ Fallback = [{ Swing = '$memory.foe' }, { Say = 'nobody' }] }", "");
    let warnings = warnings_of(|| assert_eq!(visit.play(), "nobody"));
    assert_mentions(&warnings[0], &["`Swing` fails", "null"]);
}

#[test]
fn two_events_in_one_think_keep_their_own_targets() {
    let mut visit = Visit::new(
        "states.Start.rules = [{ event = 'Hit', push.Fight.foe = '$event.by' }]
        [states.Fight]
        needs = ['foe']
        tasks.action = [{ Swing = '$foe' }]
        rules = [{ event = 'Hit', push.Fight.foe = '$event.by' }, { idle = 'action', end = true }]",
    );
    visit.play();
    visit.mind.send(hit(1, 0));
    assert_eq!(visit.hear(hit(2, 0)), "swing2 swing1");
    assert!(!visit.holds_values());
}

#[test]
fn a_rule_reads_its_event_in_its_condition_and_for_a_state_in_rust() {
    let mut visit = Visit::new(
        "states.Start.rules = [
            { event = 'Hit', when = 'event.damage > memory.coins', push.Flee = { from = '$event.by', then.Show = '$event.damage' } },
            { event = 'Bell', when.Richer.than = '$event', push.Flee = '$event' },
        ]",
    );
    assert_eq!(visit.hear(hit(1, 5)) + &visit.hear(News::Bell(5)), "");
    assert_eq!(visit.hear(hit(2, 6)), "flee2 6");
    visit.mind.end_state();
    assert_eq!(visit.hear(News::Bell(4)), "flee4");
}

#[test]
fn a_wait_matches_on_an_events_fields() {
    let waits =
        "{ WaitForMatch = { event = 'Hit', fields.by = '$memory.coins' } }, { Say = 'ouch' },
        { WaitForMatch = { event = 'Bell', fields = 2 } }, { Say = 'dinner' }";
    let mut visit = Visit::doing(waits, "");
    visit.play();
    assert_eq!(visit.hear(hit(4, 5)) + &visit.hear(News::Bell(5)), "");
    assert_eq!(visit.hear(hit(5, 1)), "ouch");
    assert_eq!(visit.hear(News::Bell(1)), "");
    assert_eq!(visit.hear(News::Bell(2)), "dinner");
}
