//! Speech with priorities. Each line takes three thinks.

use npc_mind::behaviour::Bark;
use npc_mind::prelude::*;

use crate::common::ms;
use crate::stage::*;

fn speaker() -> Actor {
    Actor::new(Mind::new(Audience, 0))
}

fn say(actor: &mut Actor, line: &str, priority: i32, patience: u64) {
    actor.mind.send(Cue::Say(Bark::new(line).with_priority(priority).with_patience(ms(patience))));
}

#[test]
fn a_more_urgent_line_cuts_in_and_a_lesser_one_is_dropped() {
    let mut actor = speaker();
    say(&mut actor, "hum", 0, 900);
    assert_eq!(actor.think(), "says:hum");
    say(&mut actor, "halt", 5, 0);
    assert_eq!(actor.think(), "cut:hum says:halt");
    say(&mut actor, "equal", 5, 0);
    say(&mut actor, "less", 1, 0);
    let bark = actor.mind.task::<Bark>(Subsystem::COMMUNICATION).unwrap();
    assert_eq!((bark.line(), bark.priority(), actor.body.priorities_said), ("halt", 5, 5));
    assert_eq!(actor.thinks(4), "||Done|");
}

#[test]
fn patient_lines_wait_by_priority_then_age_until_their_patience_ends() {
    let mut actor = speaker();
    for (line, priority, patience) in [
        ("c", 1, 900),
        ("first", 9, 0),
        ("stale", 0, 50),
        ("d", 1, 900),
        ("b", 2, 900),
        ("d", 1, 900),
    ] {
        say(&mut actor, line, priority, patience);
    }
    assert_eq!(actor.thinks(13), "says:first|||says:b|||says:c|||says:d|||Done");
}

#[test]
fn waiting_lines_outlast_a_cut_and_at_most_eight_wait() {
    let mut actor = speaker();
    (0..20).for_each(|number| say(&mut actor, &number.to_string(), 0, 9000));
    actor.think();
    say(&mut actor, "halt", 1, 0);
    let story = actor.thinks(40);
    assert_eq!(story.matches("says:").count(), 9);
    assert!(story.starts_with("cut:0 says:halt|||says:1") && story.contains("says:8|||Done"));
}

#[test]
fn a_line_waits_for_other_tasks_and_is_not_taken_up_again_after_a_suspension() {
    let mut actor = speaker();
    actor.mind.queue_task(Subsystem::COMMUNICATION, act("wave", 1));
    say(&mut actor, "hum", 0, 0);
    say(&mut actor, "halt", 1, 0);
    assert_eq!(actor.thinks(2), "+wave wave -wave Done|says:halt");
    assert_eq!(actor.suspend_for(ms(5)), "cut:halt|Done");
}

#[test]
fn a_line_in_a_tree_lets_the_tree_go_on_at_once_after_a_suspension() {
    let tree = npc_mind::behaviour::Sequence::new().then(Bark::new("hum")).then(act("a", 1));
    let mut actor = Actor::doing(tree);
    assert_eq!(
        (actor.think(), actor.suspend_for(ms(5))),
        ("says:hum".into(), "cut:hum|+a a -a Done".into())
    );
}

#[test]
fn a_line_that_has_ended_between_thinks_blocks_nothing_and_is_not_cut_off() {
    for priority in [-1, 1] {
        let mut actor = speaker();
        say(&mut actor, "one", 0, 0);
        actor.think();
        say(&mut actor, "two", priority, 0);
        assert_eq!(actor.think_for(ms(1000)), "says:two");
    }
}

#[test]
fn a_waiting_line_that_cuts_in_is_said_once() {
    let mut actor = speaker();
    say(&mut actor, "hum", 1, 0);
    say(&mut actor, "hey", 0, 900);
    actor.think();
    say(&mut actor, "hey", 2, 0);
    assert_eq!(actor.thinks(4), "cut:hum says:hey|||Done");
}
