//! Changes of state and of queues that wait for a task, and what a suspension means.

use npc_mind::behaviour::{
    Bark, FailIfSuspended, Fallback, Locked, Repeat, RestartIfSuspended, Sequence, Wait,
};
use npc_mind::{Crowd, Mind, StateChange, Subsystem};

use crate::arena::*;
use crate::common::{assert_mentions, ms, warnings_of};

#[test]
fn each_change_of_state_waits_for_a_locked_task_and_can_be_read() {
    type Order = fn(&mut Mind<Arena>);
    let cases: [(Order, _, _); 4] = [
        (|it| it.switch_state(Flee), StateChange::Switch("Flee"), "s -s -Idle +Flee"),
        (|it| it.reset_state(Flee), StateChange::Reset("Flee"), "s -s -Idle +Flee"),
        (|it| it.push_state(Flee), StateChange::Push("Flee"), "s -s <Idle +Flee"),
        (Mind::end_state, StateChange::End, "s -s -Idle"),
    ];
    for (order, change, story) in cases {
        let mut fighter = Fighter::doing(locked("s", 3));
        fighter.mind.queue_task(ACTION, act("never", 1));
        order(&mut fighter.mind);
        assert_eq!((fighter.think(), fighter.mind.waiting_change()), ("s".into(), Some(change)));
        assert_eq!((fighter.think(), fighter.mind.waiting_change()), (story.into(), None));
    }
}

#[test]
fn a_suspended_state_hears_of_the_task_that_it_waited_for_when_it_resumes() {
    let mut fighter = Fighter::doing(locked("s", 2));
    fighter.mind.push_state(Flee);
    assert_eq!(fighter.thinks(2), "s -s <Idle +Flee|");
    fighter.mind.end_state();
    assert_eq!(fighter.thinks(2), "-Flee >Idle Idle:Done|");
}

#[test]
fn the_game_hears_events_at_once_and_the_next_state_gets_those_that_it_passes_on() {
    let mut fighter = Fighter::doing(locked("s", 5)).on("Idle.think", |cx| cx.push_state(Combat));
    assert_eq!(fighter.think(), "s");
    assert_eq!(fighter.hear(Cue::Seen), "game:Seen s");
    assert_eq!(fighter.hear(Cue::Scare), "s");
    assert_eq!(fighter.mind.waiting_change(), Some(StateChange::Switch("Flee")));
    fighter.mind.queue_task(MOVEMENT, act("run", 9));
    assert_eq!(fighter.hear(Cue::A), "s -s -Idle +Flee Flee:Seen Flee:A");
    assert_eq!(fighter.think(), "+run run");
}

#[test]
fn other_subsystems_go_on_and_start_new_tasks() {
    let mut fighter = Fighter::new(Idle);
    fighter.mind.queue_task(ACTION, locked("s", 4));
    ["a", "b", "c", "d"]
        .iter()
        .for_each(|name| fighter.mind.queue_task(MOVEMENT, act(name, 1 + u32::from(*name == "d"))));
    fighter.think();
    fighter.mind.send(Cue::Scare);
    assert_eq!(fighter.thinks(3), "+b b -b s|+c c -c s|+d d s -s !d -Idle +Flee");
}

#[test]
fn a_loop_of_locked_tasks_stops_between_two_of_them() {
    let swings =
        || Repeat::forever(Sequence::new().then(Locked::new(act("a", 2))).then(locked("b", 2)));
    let mut fighter = Fighter::doing(swings());
    assert_eq!(fighter.hear(Cue::Scare), "a -a -Idle +Flee");

    let mut fighter = Fighter::doing(swings());
    fighter.mind.push_state(Flee);
    assert_eq!(fighter.think(), "a -a <Idle +Flee");
    fighter.mind.end_state();
    assert_eq!(fighter.think(), "-Flee >Idle +b b");
}

#[test]
fn a_swing_ends_at_the_same_time_at_any_think_rate() {
    for dt in [1, 7, 50, 400, 3000] {
        let swing = Locked::new(Sequence::new().then(Wait::new(ms(600))).then(act("hit", 1)));
        let mut fighter = Fighter::doing(Repeat::forever(swing));
        fighter.mind.send(Cue::Scare);
        let mut story = String::new();
        while fighter.path() != "Flee" {
            fighter.mind.think(&mut fighter.body, ms(dt));
            story = fighter.body.log.join(" ");
        }
        assert_eq!(story, "+hit hit -hit -Idle +Flee");
        assert!((ms(610)..ms(610 + dt)).contains(&fighter.mind.now()), "{dt}");
    }
}

#[test]
fn queue_operations_wait_in_order() {
    let cases: [(Deed, _); 4] = [
        (
            |cx| cx.switch_task(ACTION, act("n", 1)),
            "Idle:A s|s -s Idle:Done|+n n -n Idle:Done|+x x",
        ),
        (|cx| cx.push_task(ACTION, act("n", 1)), "Idle:A s|s -s Idle:Done|+n n -n Idle:Done|+x x"),
        (
            |cx| {
                cx.clear_tasks(ACTION);
                cx.queue_task(ACTION, act("n", 1));
            },
            "Idle:A s|s -s Idle:Done|+n n -n Idle:Done|",
        ),
        (|cx| cx.force().switch_task(ACTION, act("n", 1)), "Idle:A !s +n n -n Idle:Done|+x x|x|x"),
    ];
    for (deed, story) in cases {
        let mut fighter = Fighter::doing(locked("s", 3)).on("Idle.A", deed);
        fighter.mind.queue_task(ACTION, act("x", 9));
        fighter.mind.send(Cue::A);
        assert_eq!(fighter.thinks(4), story);
    }
}

#[test]
fn a_sleeper_gets_up_first_and_goes_back_to_bed_after_a_suspension() {
    let sleeper = || Fighter::doing(act("z", 99).with(Manner::Sleeper));
    let mut fighter = sleeper();
    fighter.mind.send(Cue::Scare);
    assert_eq!(fighter.thinks(2), "!z +up up|up -up -Idle +Flee");

    let mut fighter = sleeper();
    fighter.mind.push_task(ACTION, act("drink", 1));
    assert_eq!(fighter.thinks(4), "!z +up up|up -up|+drink drink -drink Idle:Done|+z z");
    assert_eq!(fighter.mind.task_name(ACTION), Some("Act"));
}

#[test]
fn a_wind_down_gets_none_of_the_time_that_was_slept() {
    use npc_mind::behaviour::WindDown;
    let mut fighter = Fighter::doing(WindDown::new(Wait::new(ms(9000)), act("up", 2)));
    fighter.think_for(ms(500));
    fighter.mind.send(Cue::Scare);
    assert_eq!(fighter.thinks(2), "+up up|up -up -Idle +Flee");
    assert_eq!(fighter.body.moved, TURN);
}

#[test]
fn a_task_that_never_agrees_is_stopped_at_the_limit_and_named() {
    let cases: [(Deed, _); 2] =
        [(|cx| cx.switch_state(Flee), "s !s -Idle +Flee"), (|cx| cx.clear_tasks(ACTION), "s !s")];
    for (deed, story) in cases {
        let mut fighter = Fighter::doing(Locked::new(act("s", 999))).on("Idle.A", deed);
        fighter.hear(Cue::A);
        // Asking again does not put the limit off.
        fighter.mind.send(Cue::A);
        assert!(!fighter.think_for(ms(999)).contains("!s"));
        let warnings = warnings_of(|| assert!(fighter.think_for(ms(1)).starts_with(story)));
        assert_mentions(&warnings[0], &["the task `Act`, within `Locked`,", "1s", "LONGEST_STOP"]);
        assert_mentions(fighter.recorder.to_log(), &["holds up", "stopped by force"]);
    }
}

#[test]
fn death_despawning_and_shutting_down_do_not_wait() {
    let waiting = || {
        let mut fighter = Fighter::doing(locked("s", 99));
        fighter.hear(Cue::Scare);
        fighter
    };
    let mut fighter = waiting();
    fighter.mind.send(Cue::Killed);
    assert_eq!(fighter.hear(Cue::Killed), "!s -Idle +Dead");
    assert_eq!(fighter.mind.waiting_change(), None);

    let mut fighter = waiting();
    fighter.mind.force().reset_state(Dead);
    assert_eq!(fighter.think(), "!s -Idle +Dead");

    let mut fighter = waiting();
    fighter.mind.shut_down(&mut fighter.body);
    assert_eq!(fighter.think(), "!s -Idle");
    assert_eq!(fighter.mind.next_think(), None);

    let mut fighter = Fighter::doing(locked("s", 99)).on("Idle.A", |cx| cx.despawn());
    assert_eq!(fighter.hear(Cue::A), "Idle:A !s -Idle");

    let (Fighter { mind, body, .. }, mut crowd) = (waiting(), Crowd::new());
    let id = crowd.spawn(mind, body);
    crowd.despawn(id).unwrap();
    let report = crowd.update(TURN, |thinker, body, _| thinker.think(body));
    assert_eq!(report.despawned[0].body.log, ["!s", "-Idle"]);
}

#[test]
fn a_task_in_a_disabled_subsystem_is_not_asked() {
    let mut fighter = Fighter::doing(locked("s", 99));
    fighter.hear(Cue::Scare);
    fighter.mind.set_enabled(ACTION, false);
    assert_eq!(fighter.think(), "!s -Idle +Flee");
}

#[test]
fn a_data_rule_waits_unless_it_is_forced_and_a_forced_one_passes_a_waiting_change() {
    let file =
        "states.Duel.tasks.action = [{ Repeat.task.Locked.task.Act = { name = 's', turns = 3 } }]
        states.Duel.rules = [
            { when.Dial = 1, reset = 'Dead', force = true },
            { when.Dial = 0, switch = 'Flee' },
            { event = 'A', reset = 'Dead', force = true },
        ]";
    let waiting = || {
        let mut fighter = Fighter::from_file("Duel", file);
        fighter.think();
        fighter.body.dials[0] = 1.0;
        assert_eq!(fighter.think(), "s");
        fighter
    };
    assert_eq!(waiting().think(), "s -s +Flee");
    assert_eq!(waiting().hear(Cue::A), "!s +Dead");
    let mut fighter = waiting();
    fighter.body.dials[1] = 1.0;
    assert_eq!(fighter.think(), "!s +Dead");
}

#[test]
fn a_recording_gives_the_cause_of_a_change_that_has_waited() {
    let mut fighter = Fighter::doing(locked("s", 3)).on("Idle.A", |cx| cx.push_state(Flee));
    fighter.mind.send(Cue::A);
    fighter.thinks(2);
    let log = fighter.recorder.to_log();
    assert_mentions(
        &log,
        &["holds up push_state(Flee)", "30ms push_state(Flee), by Idle.on_event(A)"],
    );
}

fn through_suspension(mut fighter: Fighter) -> String {
    fighter.mind.push_state(Flee);
    let suspended = fighter.think();
    fighter.mind.end_state();
    format!("{suspended}|{}", fighter.think()).replace(" <Idle +Flee|-Flee >Idle", "|")
}

#[test]
fn a_task_can_start_again_or_fail_after_a_suspension_by_itself_or_in_a_tree() {
    let with = |manner| act("a", 9).with(manner);
    assert_eq!(through_suspension(Fighter::doing(with(Manner::Plain))), "<a| >a a");
    assert_eq!(through_suspension(Fighter::doing(with(Manner::Restarts))), "<a !a| +a a");
    assert_eq!(through_suspension(Fighter::doing(with(Manner::Fails))), "<a| -a Idle:Failed");
    let or_else = |task| Fighter::doing(Fallback::new().or(task).or(act("b", 9)));
    assert_eq!(through_suspension(or_else(with(Manner::Restarts))), "<a !a| +a a");
    assert_eq!(through_suspension(or_else(with(Manner::Fails))), "<a| -a +b b");
}

#[test]
fn a_sleeping_subtree_can_start_again_or_fail_after_a_suspension() {
    let steps = || Sequence::new().then(act("a", 1)).then(Wait::new(ms(900)));
    assert_eq!(
        through_suspension(Fighter::doing(RestartIfSuspended::new(steps()))),
        "<Idle +Flee|-Flee >Idle +a a -a"
    );
    let fallback = Fallback::new().or(FailIfSuspended::new(steps())).or(act("b", 9));
    assert_eq!(through_suspension(Fighter::doing(fallback)), "<Idle +Flee|-Flee >Idle +b b");
}

#[test]
fn a_bark_that_was_cut_off_can_be_said_again() {
    let speaker = || {
        let mut fighter = Fighter::new(Idle)
            .on("Idle.init", |cx| Bark::new("news").again_if_cut_off().say(cx))
            .on("Idle.A", |cx| Bark::new("ouch").with_priority(1).say(cx));
        assert_eq!(fighter.think(), "+Idle says:news");
        fighter
    };
    assert_mentions(through_suspension(speaker()), &[">Idle says:news"]);
    let mut fighter = speaker();
    fighter.mind.send(Cue::A);
    assert_eq!(fighter.thinks(7), "Idle:A says:ouch|||says:news|||Idle:Done");
    assert_eq!(fighter.mind.task_name(Subsystem::COMMUNICATION), None);
}

#[test]
fn a_mind_whose_last_state_has_ended_warns_once_that_it_drops_events() {
    let (mut mind, mut body) = (Mind::<Arena>::new(Idle, 0), Body::default());
    mind.end_state();
    let warnings = warnings_of(|| {
        for _ in 0..3 {
            mind.send(Cue::Killed);
            mind.think(&mut body, TURN);
        }
    });
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["`Killed`", "on_last_state_ended"]);
}
