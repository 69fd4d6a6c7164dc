//! Turns and queue operations.

use crate::common::{assert_mentions, warnings_of};
use crate::rig::*;

#[test]
fn a_queue_runs_front_to_back_and_goes_on_after_a_failure() {
    let mut agent =
        agent(state("S").with(ACTION, task("A", 2).failing()).with(ACTION, task("B", 1)));
    assert_eq!(
        agent.thinks(4),
        [
            "S.init A.init A.perform",
            "A.perform A.finish(Failed) S.heard(A,action,Failed)",
            "B.init B.perform B.finish(Done) S.heard(B,action,Done)",
            "",
        ]
    );
}

#[test]
fn long_queues_keep_their_order_through_pushes_parking_and_reuse() {
    // More slots than a byte can number, in a usual subsystem and in an extra one.
    let names = Vec::from_iter((0..600).map(|number| format!("T{number}")));
    for subsystem in [ACTION, GESTURE] {
        let mut agent = agent_after(1, state("S"));
        for _ in 0..2 {
            names[1..].iter().for_each(|name| agent.mind.queue_task(subsystem, task(name, 1)));
            agent.mind.push_task(subsystem, task(&names[0], 1));
            agent.mind.push_state(state("Over"));
            agent.mind.end_state();
            let mut started = Vec::new();
            for _ in &names {
                agent.mind = agent.mind.clone();
                let calls = agent.think();
                started.extend(
                    calls
                        .split(' ')
                        .find_map(|call| call.strip_suffix(".perform").map(str::to_owned)),
                );
            }
            assert_eq!(started, names);
        }
    }
}

fn five_busy() -> Stage {
    let busy = [(GESTURE, "G"), (ACTION, "A"), (SPEECH, "C"), (MOVEMENT, "M"), (SENSES, "S")];
    busy.into_iter()
        .fold(state("X"), |state, (subsystem, name)| state.with(subsystem, endless(name)))
}

fn turns(agent: &mut Agent, count: usize) -> String {
    let calls = agent.thinks(count);
    calls.iter().filter_map(|calls| calls.split(' ').next_back()?.get(..1)).collect()
}

#[test]
fn subsystems_take_turns_from_senses_and_skip_empty_and_disabled_ones() {
    let mut agent = agent(five_busy());
    assert_eq!(turns(&mut agent, 10), "SMCAGSMCAG");
    agent.mind.clear_tasks(SPEECH);
    agent.mind.set_enabled(SENSES, false);
    assert_eq!(turns(&mut agent, 6), "MAGMAG");
    assert!(!agent.mind.is_enabled(SENSES));
    agent.mind.set_enabled(SENSES, true);
    assert_eq!(turns(&mut agent, 4), "SMAG");
}

#[test]
fn a_change_of_state_leaves_the_cursor_alone() {
    let mut agent = agent_after(2, five_busy());
    agent.mind.switch_state(five_busy());
    assert_eq!(turns(&mut agent, 5), "CAGSM");
}

#[test]
fn a_game_can_give_every_busy_subsystem_a_turn() {
    let next = state("T").with(SENSES, endless("S")).with(ACTION, endless("B"));
    let first = state("X").with(GESTURE, endless("G")).with(MOVEMENT, task("M", 2));
    let mut agent = Agent::<true>::new(first.on(Hook::TaskFinished, Op::Switch(next)));
    assert_eq!(
        agent.thinks(3),
        [
            "X.init M.init M.perform G.init G.perform",
            "M.perform M.finish(Done) X.heard(M,movement,Done) G.finish(Interrupted) X.finish \
             T.init B.init B.perform",
            "S.init S.perform B.perform",
        ]
    );
}

#[test]
fn a_task_cleared_before_its_first_turn_gets_no_call_and_the_next_one_runs() {
    let ops = [Op::Queue(ACTION, task("A", 1)), Op::Clear(ACTION), Op::Queue(ACTION, endless("B"))];
    assert_eq!(agent(state("S")).act(ops), "S.init B.init B.perform");
}

#[test]
fn a_replaced_task_finishes_before_its_replacement_starts() {
    let mut agent =
        agent_after(1, state("S").with(MOVEMENT, endless("Walk")).with(MOVEMENT, endless("Z")));
    let calls = agent.act([Op::SwitchTask(MOVEMENT, endless("Flee"))]);
    assert_eq!(calls, "Walk.finish(Interrupted) Flee.init Flee.perform");
    assert_eq!(agent.queue(MOVEMENT), ["Flee", "Z"]);
}

#[test]
fn a_push_suspends_a_started_task_once_and_an_unstarted_one_never() {
    let mut agent = agent_after(1, state("S").with(ACTION, endless("A")));
    let calls = agent.act([Op::PushTask(ACTION, task("B", 1)), Op::PushTask(ACTION, task("C", 1))]);
    assert_eq!(calls, "A.suspend C.init C.perform C.finish(Done) S.heard(C,action,Done)");
    assert_eq!(agent.think(), "B.init B.perform B.finish(Done) S.heard(B,action,Done)");
    // A is in front again, but has not resumed.
    assert_eq!(agent.act([Op::PushTask(ACTION, task("D", 2))]), "D.init D.perform");
    agent.think();
    assert_eq!(agent.think(), "A.resume A.perform");
}

#[test]
fn clearing_interrupts_front_to_back_and_the_state_hears_nothing() {
    let mut agent =
        agent_after(1, state("S").with(ACTION, endless("A")).with(ACTION, endless("Z")));
    agent.act([Op::PushTask(ACTION, endless("B"))]);
    assert_eq!(agent.act([Op::Clear(ACTION)]), "B.finish(Interrupted) A.finish(Interrupted)");
    assert_eq!(agent.mind.task_name(ACTION), None);
}

#[test]
fn follow_ups_join_the_tasks_own_queue() {
    let first = endless("A")
        .on(Hook::Init, TaskOp::Queue(endless("Last")))
        .on(Hook::Perform, TaskOp::Push(endless("Sub")));
    let mut agent = agent(state("S").with(ACTION, first).with(ACTION, endless("B")));
    assert_eq!(agent.think(), "S.init A.init A.perform A.suspend");
    assert_eq!(agent.queue(ACTION), ["Sub", "A", "B", "Last"]);
}

#[test]
fn a_follow_up_pushed_by_a_task_that_then_finishes_runs_next() {
    for hook in [Hook::Init, Hook::Perform, Hook::Finish] {
        let first = task("A", 1).on(hook, TaskOp::Push(endless("Next")));
        let mut agent = agent(state("S").with(ACTION, first).with(ACTION, endless("B")));
        assert_eq!(
            agent.thinks(2),
            [
                "S.init A.init A.perform A.finish(Done) S.heard(A,action,Done)",
                "Next.init Next.perform"
            ]
        );
    }
}

#[test]
fn follow_ups_asked_for_while_being_interrupted_are_dropped() {
    let first = endless("A")
        .on(Hook::Finish, TaskOp::Push(endless("X")))
        .on(Hook::Finish, TaskOp::Queue(endless("Y")));
    let mut agent = agent_after(1, state("S").with(ACTION, first));
    agent.act([Op::SwitchTask(ACTION, endless("B"))]);
    assert_eq!(agent.queue(ACTION), ["B"]);
}

#[test]
fn a_request_for_an_undeclared_subsystem_is_logged_and_ignored() {
    let tail = npc_mind::Subsystem::named("tail");
    let mut agent = agent(state("S").with(tail, endless("A")));
    let warnings = warnings_of(|| assert_eq!(agent.think(), "S.init"));
    assert_mentions(&warnings[0], &["`tail`", "EXTRA_SUBSYSTEMS"]);
    assert_eq!(agent.mind.task_name(tail), None);
}

#[test]
fn a_very_long_queue_runs_in_order() {
    let mut agent = agent(state("S"));
    (0..70_000).for_each(|number| agent.mind.queue_task(ACTION, task(&number.to_string(), 1)));
    for number in 0..70_000 {
        assert!(agent.think().ends_with(&format!("S.heard({number},action,Done)")));
    }
}
