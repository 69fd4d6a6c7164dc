//! Changes of state, and what they do to tasks.

use crate::common::{assert_mentions, warnings_of};
use crate::rig::*;

/// `Low` has two started tasks and a waiting one, and senses are next in turn.
fn low() -> Agent {
    let state = state("Low").with(ACTION, endless("A")).with(ACTION, endless("Z"));
    agent_after(2, state.with(MOVEMENT, endless("M")))
}

/// `High` is over that, with one started task.
fn high() -> Agent {
    let mut agent = low();
    agent.act([Op::Push(state("High").with(ACTION, endless("H")))]);
    agent
}

#[test]
fn a_think_takes_requests_then_events_then_the_state_then_one_turn() {
    let mut agent = agent(state("S").thinking_aloud().with(ACTION, endless("A")));
    agent.mind.send(event("one"));
    agent.mind.send(event("two"));
    assert_eq!(agent.think(), "S.init S.event(one) S.event(two) S.think A.init A.perform");
}

#[test]
fn push_suspends_tasks_then_the_state_and_the_new_one_takes_the_turn() {
    let mut agent = low();
    let calls = agent.act([Op::Push(state("High").thinking_aloud().with(ACTION, endless("H")))]);
    assert_eq!(calls, "M.suspend A.suspend Low.suspend High.init High.think H.init H.perform");
    assert_eq!((agent.stack(), agent.queue(ACTION)), (vec!["Low", "High"], vec!["H"]));
}

#[test]
fn switch_interrupts_tasks_then_finishes_the_state() {
    let mut agent = low();
    let calls = agent.act([Op::Switch(state("Next"))]);
    assert_eq!(calls, "M.finish(Interrupted) A.finish(Interrupted) Low.finish Next.init");
    assert_eq!(agent.stack(), ["Next"]);
}

#[test]
fn end_brings_back_the_queues_and_tasks_resume_at_their_turns() {
    let mut agent = high();
    let calls = agent.act([Op::End]);
    assert_eq!(calls, "H.finish(Interrupted) High.finish Low.resume M.resume M.perform");
    assert_eq!(agent.thinks(2), ["A.resume A.perform", "M.perform"]);
    assert_eq!(agent.queue(ACTION), ["A", "Z"]);
}

const UNWINDING: &str =
    "H.finish(Interrupted) High.finish M.finish(Interrupted) A.finish(Interrupted) Low.finish";

#[test]
fn reset_unwinds_from_the_top_with_no_resume() {
    let mut agent = high();
    assert_eq!(agent.act([Op::Reset(state("New"))]), format!("{UNWINDING} New.init"));
    assert_eq!(agent.stack(), ["New"]);
}

#[test]
fn shut_down_unwinds_then_clears_standing_subsystems_and_all_that_is_pending() {
    let mut agent = high();
    agent.act([Op::Standing(SENSES, true), Op::Queue(SENSES, endless("Eye"))]);
    agent.mind.push_state(state("Never"));
    agent.mind.send(event("one"));
    agent.mind.send(event("two"));
    assert_eq!(agent.shut_down(), format!("{UNWINDING} Eye.finish(Interrupted)"));
    assert_eq!(agent.mind.next_think(), None);
    agent.mind.push_state(state("Again"));
    assert_eq!(agent.think(), "Again.init");
}

#[test]
fn shutting_down_before_the_first_think_calls_nothing() {
    let mut agent = agent(state("S"));
    assert_eq!((agent.shut_down(), agent.think()), (String::new(), String::new()));
}

#[test]
fn the_outgoing_state_gets_no_further_think() {
    let mut agent = agent_after(1, state("Old").thinking_aloud());
    assert_eq!(
        agent.act([Op::Switch(state("New").thinking_aloud())]),
        "Old.finish New.init New.think"
    );
}

#[test]
fn the_next_state_never_hears_of_a_task_that_finished_as_its_state_was_left() {
    let first = state("Old").with(ACTION, task("A", 1)).with(GESTURE, task("G", 1));
    let mut agent = agent(first.on(Hook::TaskFinished, Op::Switch(state("New"))));
    assert_eq!(
        agent.thinks(3),
        [
            "Old.init A.init A.perform A.finish(Done) Old.heard(A,action,Done) Old.finish New.init",
            "",
            ""
        ]
    );
}

#[test]
fn a_hooks_first_request_wins() {
    let mut agent = agent_after(1, state("S"));
    let ops = [Op::Push(state("First")), Op::Switch(state("Second")), Op::End];
    let warnings = warnings_of(|| assert_eq!(agent.act(ops), "S.suspend First.init"));
    assert_eq!(warnings.len(), 2);
    assert_mentions(&warnings[0], &["ignored `switch_state(Stage)`", "`push_state(Stage)`"]);
}

#[test]
fn on_suspend_and_on_finish_cannot_change_state() {
    let first = state("S").on(Hook::Suspend, Op::End).on(Hook::Finish, Op::Push(state("No")));
    let mut agent = agent_after(1, first);
    let warnings = warnings_of(|| {
        assert_eq!(agent.act([Op::Push(state("T"))]), "S.suspend T.init");
        assert_eq!(agent.act([Op::Reset(state("U"))]), "T.finish S.finish U.init");
    });
    assert_eq!(warnings.len(), 2);
    warnings.iter().for_each(|warning| assert_mentions(warning, &["ignored", "`on_suspend`"]));
}

#[test]
fn tasks_queued_in_on_suspend_are_parked_with_their_state() {
    let mut agent =
        agent_after(1, state("S").on(Hook::Suspend, Op::Queue(ACTION, endless("Late"))));
    assert_eq!(agent.act([Op::Push(state("T"))]), "S.suspend T.init");
    assert_eq!(agent.act([Op::End]), "T.finish S.resume Late.init Late.perform");
}

#[test]
fn tasks_queued_while_leaving_go_with_their_state_unstarted() {
    let mut agent = agent_after(1, state("S").on(Hook::Finish, Op::Queue(ACTION, endless("X"))));
    let ops = [Op::Switch(state("T")), Op::Queue(MOVEMENT, endless("Y"))];
    assert_eq!((agent.act(ops), agent.think()), ("S.finish T.init".into(), String::new()));
}

#[test]
fn a_standing_subsystem_outlasts_states_and_the_top_one_hears_it() {
    let first = state("S").on(Hook::Init, Op::Standing(SENSES, true)).with(SENSES, task("Eye", 4));
    let mut agent = agent_after(1, first);
    assert_eq!(agent.act([Op::Push(state("T"))]), "S.suspend T.init Eye.perform");
    assert_eq!(agent.act([Op::Reset(state("U"))]), "T.finish S.finish U.init Eye.perform");
    assert_eq!(agent.think(), "Eye.perform Eye.finish(Done) U.heard(Eye,senses,Done)");
    assert!(agent.mind.is_standing(SENSES) && !agent.mind.is_standing(ACTION));
}

#[test]
fn tasks_parked_before_their_subsystem_became_standing_still_belong_to_their_state() {
    let mut ending = high();
    ending.act([Op::Standing(ACTION, true), Op::End]);
    assert_eq!(ending.queue(ACTION), ["H", "A", "Z"]);

    let calls = high().act([Op::Standing(ACTION, true), Op::Reset(state("New"))]);
    let expected = "High.finish M.finish(Interrupted) A.finish(Interrupted) Low.finish New.init";
    assert_eq!(calls, format!("{expected} H.perform"));
}

#[test]
fn after_its_last_state_a_mind_rests_and_drops_events_until_given_one() {
    let mut agent = agent_after(1, state("S"));
    assert_eq!(agent.act([Op::End]), "S.finish");
    assert_eq!((agent.mind.state_name(), agent.mind.next_think()), (None, None));
    agent.mind.send(event("lost"));
    agent.mind.end_state();
    assert_eq!(agent.think(), "");
    agent.mind.switch_state(state("T"));
    assert_eq!(agent.think(), "T.init");
}

#[test]
fn a_game_can_say_what_follows_the_last_state() {
    let mut agent = agent_after(1, state("S"));
    agent.mind.memory_mut().last_resort = Some(state("Idle"));
    assert_eq!(agent.act([Op::Switch(state("T"))]), "S.finish T.init");
    assert_eq!(agent.act([Op::End]), "T.finish Idle.init");
}

#[test]
fn a_task_given_to_a_resting_mind_runs_until_a_state_comes() {
    let mut agent = agent_after(1, state("S").on(Hook::Init, Op::End));
    agent.mind.queue_task(ACTION, endless("A"));
    assert_eq!(agent.think(), "A.init A.perform");
    agent.mind.push_state(state("T"));
    assert_eq!(agent.think(), "A.finish(Interrupted) T.init");
}
