//! `dt`, sleep and the clock.

use std::time::Duration;

use npc_mind::behaviour::Wait;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::rig::*;

fn sleeper(hook: Hook, time: u64) -> Probe {
    endless("A").on(hook, TaskOp::Sleep(time))
}

#[test]
fn dt_is_the_time_since_the_subsystems_last_turn_and_zero_in_other_task_hooks() {
    let busy = state("S").with(SENSES, endless("E")).with(MOVEMENT, endless("M"));
    let mut agent = agent_after(9, busy.with(ACTION, task("A", 3)));
    agent.shut_down();
    assert_eq!(agent.dts("E.perform"), [10, 30, 30]);
    assert_eq!(agent.dts("M.perform"), [20, 30, 30]);
    assert_eq!(agent.dts("A.perform"), [30, 30, 30]);
    assert_eq!([agent.dts("A.init"), agent.dts("A.finish(Done)")], [[0], [0]]);
    assert_eq!(agent.dts("S.heard(A,action,Done)"), [10]);
}

#[test]
fn a_task_replaced_in_every_think_covers_the_same_ground() {
    let busy = state("S").with(SENSES, endless("E")).with(SPEECH, endless("C"));
    let mut agent = agent(busy.with(ACTION, endless("A")));
    for _ in 0..42 {
        agent.act([Op::SwitchTask(MOVEMENT, endless("M"))]);
    }
    assert_eq!(agent.dts("M.perform").iter().sum::<u128>(), 420);
}

#[test]
fn time_spent_empty_parked_or_disabled_is_left_out_of_dt() {
    let mut agent = agent_after(5, state("S"));
    agent.act([Op::Queue(ACTION, endless("A"))]);

    agent.act([Op::Push(state("T"))]);
    agent.think_for(1000);
    agent.act([Op::End]);

    // The think that disables it has already passed, so that much is owed.
    agent.act([Op::Enable(ACTION, false)]);
    agent.think_for(1000);
    agent.act([Op::Enable(ACTION, true)]);
    agent.think();
    assert_eq!(agent.dts("A.perform"), [10, 10, 10, 10]);
}

#[test]
fn the_host_disables_a_subsystem_from_the_moment_that_it_asks() {
    let mut agent = agent_after(1, state("S").with(ACTION, endless("A")));
    agent.mind.set_enabled(ACTION, false);
    agent.think_for(100_000);
    agent.mind.set_enabled(ACTION, true);
    agent.think_for(7);
    assert_eq!(agent.dts("A.perform"), [10, 7]);
}

#[test]
fn a_subsystem_disabled_while_empty_owes_nothing_for_that_time() {
    let mut agent = agent_after(1, state("S").on(Hook::Init, Op::Enable(ACTION, false)));
    agent.act([Op::Queue(ACTION, endless("A")), Op::Enable(ACTION, true)]);
    assert_eq!(agent.dts("A.perform"), [0]);
}

#[test]
fn a_sleeping_task_is_skipped_and_its_sleep_is_left_out_of_dt() {
    let mut agent = agent_after(
        1,
        state("S").with(SENSES, sleeper(Hook::Perform, 25)).with(ACTION, endless("B")),
    );
    assert_eq!(agent.thinks(3), ["B.init B.perform", "B.perform", "A.perform"]);
    assert_eq!(agent.dts("A.perform"), [10, 5]);
}

#[test]
fn time_both_asleep_and_disabled_is_left_out_once() {
    let mut agent = agent_after(1, state("S").with(ACTION, sleeper(Hook::Perform, 25)));
    agent.act([Op::Enable(ACTION, false)]);
    agent.think_for(100);
    agent.mind.set_enabled(ACTION, true);
    agent.thinks(2);
    assert_eq!(agent.dts("A.perform"), [10, 10, 10]);
}

#[test]
fn sleep_in_init_puts_off_the_first_perform() {
    let mut agent = agent(state("S").with(ACTION, sleeper(Hook::Init, 20)));
    assert_eq!(agent.thinks(3), ["S.init A.init", "", "A.perform"]);
}

#[test]
fn a_task_that_replaces_a_sleeping_one_runs_at_once() {
    for replace in [Op::SwitchTask, Op::PushTask] {
        let mut agent = agent_after(2, state("S").with(ACTION, sleeper(Hook::Init, 5000)));
        assert!(agent.act([replace(ACTION, endless("B"))]).ends_with("B.init B.perform"));
        assert_eq!(agent.dts("B.perform"), [0]);
    }
}

#[test]
fn sleep_and_elapsed_time_stand_still_while_a_task_is_suspended() {
    let mut agent = agent_after(1, state("S").with(ACTION, sleeper(Hook::Init, 5000)));
    agent.mind.push_state(state("T"));
    assert_eq!(agent.think_for(2000), "A.suspend S.suspend T.init");
    agent.restore();
    agent.mind.end_state();
    assert_eq!(agent.think_for(600_000), "T.finish S.resume A.resume");
    assert_eq!([agent.think_for(2999), agent.think_for(1)], ["", "A.perform"]);
    assert_eq!(agent.log.last().unwrap().elapsed, ms(5000));
}

#[test]
fn a_sleeping_state_skips_think_until_its_time_an_event_or_a_finished_task() {
    let dozing = || state("S").thinking_aloud().on(Hook::Init, Op::Sleep(30));
    assert_eq!(agent(dozing()).thinks(4), ["S.init", "", "", "S.think"]);

    let mut roused = agent_after(1, dozing());
    roused.mind.send(event("bang"));
    assert_eq!(roused.think(), "S.event(bang) S.think");

    let mut ignored = agent_after(1, dozing());
    ignored.mind.send(Event { consumed: true, ..event("bang") });
    assert_eq!(ignored.think(), "");

    assert_eq!(agent_after(1, dozing().with(ACTION, task("A", 1))).think(), "S.think");
}

#[test]
fn a_states_sleep_stands_still_while_it_is_suspended() {
    let mut agent = agent_after(1, state("S").thinking_aloud().on(Hook::Init, Op::Sleep(50)));
    agent.mind.push_state(state("T"));
    agent.think_for(20);
    agent.restore();
    agent.mind.end_state();
    assert_eq!(agent.think_for(1000), "T.finish S.resume");
    assert_eq!([agent.think_for(29), agent.think_for(1)], ["", "S.think"]);
}

#[test]
fn zero_and_huge_steps_are_legal_and_the_clock_saturates() {
    let mut agent = agent(state("S").with(ACTION, sleeper(Hook::Resume, 0)));
    assert_eq!(agent.think_for(0), "S.init A.init A.perform");
    agent.mind.think(&mut agent.log, Duration::MAX);
    agent.restore();
    assert_eq!(agent.mind.next_think(), Some(Duration::ZERO));
    assert_eq!(agent.think(), "A.perform");
    assert_eq!(agent.mind.now(), Duration::from_nanos(u64::MAX));
}

struct Quiet;

impl Game for Quiet {
    type Owner<'a> = u32;
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Thoughtless;
register_state!(Quiet, Thoughtless);
impl State<Quiet> for Thoughtless {}

#[derive(Clone, Serialize, Deserialize)]
struct Wrapper(Thoughtless);
register_state!(Quiet, Wrapper);

impl State<Quiet> for Wrapper {
    fn think(&mut self, cx: &mut StateContext<Quiet>) {
        *cx.owner += 1;
        self.0.think(cx);
    }
}

#[test]
fn the_mind_says_when_it_next_needs_a_think() {
    let mut mind = Mind::new(Thoughtless, 0);
    assert_eq!(mind.next_think(), Some(ms(0)));
    mind.think(&mut 0, ms(1));
    assert_eq!(mind.next_think(), None);

    mind.queue_task(ACTION, Wait::new(ms(70)));
    mind.queue_task(MOVEMENT, Wait::new(ms(50)));
    for _ in 0..2 {
        assert_eq!(mind.next_think(), Some(ms(0)));
        mind.think(&mut 0, ms(0));
    }
    mind.think(&mut 0, ms(20));
    assert_eq!(mind.next_think(), Some(ms(30)));
    assert_eq!(Mind::<Quiet>::restore(&mind.save().unwrap()).unwrap().next_think(), Some(ms(30)));

    mind.set_enabled(MOVEMENT, false);
    mind.think(&mut 0, ms(0));
    assert_eq!(mind.next_think(), Some(ms(50)));
    mind.send(());
    assert_eq!(mind.next_think(), Some(ms(0)));
}

#[test]
fn a_state_that_forwards_to_a_default_think_keeps_thinking() {
    let (mut mind, mut thinks) = (Mind::new(Wrapper(Thoughtless), 0), 0);
    (0..3).for_each(|_| mind.think(&mut thinks, ms(1)));
    assert_eq!((thinks, mind.next_think()), (3, Some(ms(0))));
    mind.sleep(ms(40));
    mind.think(&mut thinks, ms(1));
    assert_eq!((thinks, mind.next_think()), (3, Some(ms(40))));
}
