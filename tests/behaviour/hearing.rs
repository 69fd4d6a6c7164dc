//! A wait hears an event whoever's turn it is, and however many events share a frame.

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, RegisteredTask};

use crate::common::ms;
use crate::stage::*;

const BELL: Cue = Cue::Bell { times: 1 };

fn on(event: &str, task: impl RegisteredTask<Stage>) -> Sequence<Stage> {
    Sequence::new().then(WaitForEvent::named(event)).then(task)
}

/// How many times `a` runs, with `busy` other subsystems taking turns and each list of events in one frame.
fn answers(queue: &[BoxedTask<Stage>], busy: usize, frames: &[&[Cue]]) -> usize {
    let mut actor = Actor::new(Mind::new(Audience, 1));
    for subsystem in Mind::<Stage>::subsystems().take(busy) {
        actor.mind.queue_task(subsystem, act("busy", 99));
    }
    queue.iter().for_each(|task| actor.mind.queue_task(Subsystem::ACTION, task.clone()));
    let mut story = String::new();
    for &events in frames.iter().chain(&[&[][..]; 12]) {
        events.iter().for_each(|event| actor.mind.send(event.clone()));
        story += &actor.think();
    }
    story.matches("+a").count()
}

#[test]
fn two_events_are_both_heard_in_one_frame_or_in_two_whatever_else_is_busy() {
    let in_a_tree = [BoxedTask::new(on("Knock", on("Bell", act("a", 1))))];
    let in_a_queue = ["Knock", "Bell"].map(|event| BoxedTask::new(WaitForEvent::named(event)));
    let in_a_queue = [&in_a_queue[..], &[BoxedTask::new(act("a", 1))]].concat();
    for (queue, busy) in
        [&in_a_tree[..], &in_a_queue].into_iter().flat_map(|it| (0..4).map(move |busy| (it, busy)))
    {
        assert_eq!(answers(queue, busy, &[&[Cue::Knock, BELL]]), 1, "{busy}");
        assert_eq!(answers(queue, busy, &[&[], &[Cue::Knock], &[BELL]]), 1, "{busy}");
        assert_eq!(answers(queue, busy, &[&[BELL, Cue::Knock]]), 0, "{busy}");
    }
}

#[test]
fn a_loop_answers_each_of_many_events_in_one_frame() {
    let porter = [BoxedTask::new(Repeat::forever(on("Knock", act("a", 1))))];
    assert_eq!(answers(&porter, 2, &[&vec![Cue::Knock; 100]]), 100);
}

#[test]
fn a_wait_behind_a_task_that_has_not_had_its_turn_hears_the_next_frames_event() {
    let queue = [BoxedTask::new(act("b", 1)), BoxedTask::new(on("Knock", act("a", 1)))];
    assert_eq!([0, 1, 2, 3].map(|busy| answers(&queue, busy, &[&[], &[Cue::Knock]])), [1; 4]);
}

#[test]
fn a_wait_hears_what_comes_in_the_think_in_which_the_timer_before_it_ends() {
    let late = Sequence::new().then(Wait::new(ms(15))).then(on("Knock", act("a", 1)));
    let awake = While::new(All::new(), late.clone());
    for task in [BoxedTask::new(late), BoxedTask::new(awake)] {
        assert_eq!(answers(&[task], 0, &[&[], &[], &[Cue::Knock]]), 1);
    }
}

#[test]
fn an_event_gives_no_turn_to_a_subsystem_with_no_wait() {
    let mut actor = Actor::doing(Sequence::new().then(act("a", 9)));
    actor.mind.queue_task(Subsystem::SENSES, act("b", 9));
    (0..3).for_each(|_| actor.mind.send(Cue::Knock));
    assert_eq!(actor.thinks(2), "+b b|+a a");
}

#[test]
fn turns_that_send_events_do_not_multiply_them() {
    let chatter = (0..3).fold(Sequence::new(), |all, _| all.then(SendEvent::new(BELL)));
    let tree = Parallel::all().with(WaitForEvent::named("Knock")).with(Repeat::forever(chatter));
    let mut actor = Actor::doing(tree);
    let sizes = [(); 2].map(|()| {
        actor.thinks(20);
        actor.mind.save().unwrap().len()
    });
    assert!(sizes[1] <= sizes[0] + 8, "the waiting events pile up: {sizes:?}");
    assert_eq!(actor.mind.dropped_events(), 0);
}

#[test]
fn a_wait_hears_while_suspended_only_if_it_asks_to() {
    for (wait, story) in [
        (WaitForEvent::named("Knock"), "|"),
        (WaitForEvent::named("Knock").even_while_suspended(), "+a a -a Done|"),
    ] {
        for by_state in [false, true] {
            let mut actor = Actor::doing(Sequence::new().then(wait.clone()).then(act("a", 1)));
            actor.think();
            if by_state {
                actor.mind.push_state(Audience);
            } else {
                actor.mind.push_task(Subsystem::ACTION, Wait::new(ms(1000)));
            }
            actor.think();
            for event in [BELL, Cue::Knock] {
                actor.mind.send(event);
                // With no restore, which would have the mind look for such waits anyway.
                actor.mind.think(&mut actor.body, TURN);
            }
            if by_state {
                actor.mind.end_state();
            } else {
                assert_eq!(actor.think_for(ms(1000)), "Done");
            }
            assert_eq!(actor.thinks(2), story);
        }
    }
}

#[test]
fn an_event_comes_before_a_timer_that_runs_out_in_the_same_think() {
    let wait = || WaitForEvent::named("Knock");
    let timed = Sequence::new().then(Timeout::new(ms(5), wait())).then(act("a", 1));
    let too_late = Force::failed(Wait::new(ms(5)));
    let race = Sequence::new().then(Parallel::race().with(wait()).with(too_late)).then(act("a", 1));
    for task in [timed, race] {
        for (events, count) in [(&[Cue::Knock][..], 1), (&[BELL, Cue::Knock], 1), (&[BELL], 0)] {
            let mut actor = Actor::doing(task.clone());
            actor.think();
            events.iter().for_each(|event| actor.mind.send(event.clone()));
            let story = actor.think_for(ms(50));
            assert_eq!(story.matches("+a").count(), count, "{} events: {story}", events.len());
        }
    }
}
