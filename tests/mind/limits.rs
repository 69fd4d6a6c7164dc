//! Runaway states and events, and panics in hooks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use npc_mind::Delivery;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::rig::{self, ACTION, Hook, MOVEMENT, Op, TaskOp, endless, state, task};

struct Loop;

#[derive(Default)]
struct Counts {
    inits: u32,
    screened: u32,
    events: u32,
}

impl Game for Loop {
    type Owner<'a> = Counts;
    type Memory = ();
    type Event = u32;

    /// Starts a chain of as many changes as the event says.
    fn on_event(cx: &mut StateContext<Self>, &changes: &u32) -> Delivery {
        cx.owner.screened += 1;
        if changes > 0 {
            cx.switch_state(Chain(changes - 1));
        }
        Delivery::Pass
    }
}

macro_rules! looping_state {
    ($name:ident, |$this:ident, $cx:ident| $init:expr) => {
        register_state!(Loop, $name);
        impl State<Loop> for $name {
            fn init(&mut self, $cx: &mut StateContext<Loop>) {
                let $this = &*self;
                $cx.owner.inits += 1;
                $init
            }

            fn on_event(&mut self, cx: &mut StateContext<Loop>, _: &u32) {
                cx.owner.events += 1;
            }
        }
    };
}

#[derive(Clone, Serialize, Deserialize)]
struct Ping;
looping_state!(Ping, |_this, cx| cx.switch_state(Pong));

#[derive(Clone, Serialize, Deserialize)]
struct Pong;
looping_state!(Pong, |_this, cx| cx.switch_state(Ping));

#[derive(Clone, Serialize, Deserialize)]
struct Tower;
looping_state!(Tower, |_this, cx| cx.push_state(Tower));

#[derive(Clone, Serialize, Deserialize)]
struct Chain(u32);
looping_state!(Chain, |this, cx| if let Some(left) = this.0.checked_sub(1) {
    cx.switch_state(Chain(left));
});

/// Answers each event with two more.
#[derive(Clone, Serialize, Deserialize)]
struct Echo;
register_state!(Loop, Echo);

impl State<Loop> for Echo {
    fn on_event(&mut self, cx: &mut StateContext<Loop>, _: &u32) {
        cx.owner.events += 1;
        (0..2).for_each(|_| cx.send(0));
    }
}

/// Sends itself as many events as a mind can hold.
#[derive(Clone, Serialize, Deserialize)]
struct Flood;
looping_state!(Flood, |_this, cx| (0..MOST_EVENTS).for_each(|_| cx.send(0)));

const MOST_EVENTS: u32 = 1 << 20;

#[test]
fn events_that_multiply_meet_a_limit_with_a_count_and_one_warning() {
    let (mut mind, mut counts) = (Mind::new(Echo, 0).with_address(7.into()), Counts::default());
    mind.send(0);
    assert!(warnings_of(|| (0..20).for_each(|_| mind.think(&mut counts, ms(1)))).is_empty());
    assert_eq!(mind.dropped_events(), 0);

    counts.events = 0;
    let warnings = warnings_of(|| (0..2).for_each(|_| mind.think(&mut counts, ms(1))));
    assert_eq!((counts.events, mind.dropped_events()), (2 << 20, 2 << 20));
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["agent #7", "1048576", "dropped_events"]);
    mind.send(0);
    assert_eq!(mind.dropped_events(), (2 << 20) + 1);
}

#[test]
fn a_full_outbox_drops_new_letters_and_the_count_is_saved() {
    let mut mind = Mind::new(Echo, 0);
    let warnings = warnings_of(|| (0..MOST_EVENTS + 3).for_each(|it| mind.mail(1, it)));
    assert_mentions(warnings.concat(), &["outbox is full"]);
    assert!(mind.take_mail().map(|it| it.into_event()).eq(0..MOST_EVENTS));

    for mut copy in [Mind::restore(&mind.save().unwrap()).unwrap(), mind.clone()] {
        assert_eq!(copy.digest().unwrap(), mind.digest().unwrap());
        copy.think(&mut Counts::default(), ms(1));
        assert_eq!((copy.dropped_events(), copy.next_think()), (3, None));
    }
}

#[test]
fn the_hosts_one_event_counts_towards_the_limit() {
    let (mut mind, mut counts) = (Mind::new(Flood, 0), Counts::default());
    mind.send(0);
    mind.think(&mut counts, ms(1));
    assert_eq!((counts.events, mind.dropped_events()), (1, 1));
}

#[test]
fn two_states_that_switch_to_each_other_let_the_think_return_and_are_both_named() {
    let (mut mind, mut counts) = (Mind::new(Ping, 0), Counts::default());
    let warnings = warnings_of(|| mind.think(&mut counts, ms(1)));
    assert_eq!((counts.inits, warnings.len()), (32, 1));
    assert_mentions(&warnings[0], &["`Ping`, `Pong`"]);
    mind.think(&mut counts, ms(1));
    assert_eq!(counts.inits, 64);
}

#[test]
fn the_host_can_reset_a_mind_out_of_a_loop() {
    let (mut mind, mut counts) = (Mind::new(Ping, 0), Counts::default());
    mind.think(&mut counts, ms(1));
    mind.reset_state(Chain(0));
    (0..2).for_each(|_| mind.think(&mut counts, ms(1)));
    assert_eq!((mind.state_name(), mind.next_think()), (Some("Chain"), None));
}

#[test]
fn thirty_two_changes_apply_in_one_think_without_a_warning() {
    let (mut mind, mut counts) = (Mind::new(Chain(31), 0), Counts::default());
    mind.send(0);
    assert!(warnings_of(|| mind.think(&mut counts, ms(1))).is_empty());
    assert_eq!((counts.inits, counts.events), (32, 1));
}

#[test]
fn the_33rd_change_and_undelivered_events_wait_across_a_save() {
    let (mut mind, mut counts) = (Mind::new(Chain(0), 0), Counts::default());
    mind.send(32);
    mind.send(0);
    mind.think(&mut counts, ms(1));
    assert_eq!((counts.inits, counts.screened, counts.events), (32, 1, 0));

    let mut mind = Mind::<Loop>::restore(&mind.save().unwrap()).unwrap();
    mind.think(&mut counts, ms(1));
    assert_eq!((counts.inits, counts.screened, counts.events), (33, 2, 2));
}

#[test]
fn a_push_onto_256_states_is_dropped() {
    let (mut mind, mut counts) = (Mind::new(Tower, 0), Counts::default());
    let warnings = warnings_of(|| (0..12).for_each(|_| mind.think(&mut counts, ms(1))));
    assert_eq!((mind.states().len(), counts.inits), (256, 256));
    assert_mentions(warnings.last().unwrap(), &["dropped `push_state(Tower)`", "256 of `Tower`"]);
    assert_eq!(Mind::<Loop>::restore(&mind.save().unwrap()).unwrap().states().len(), 256);
}

#[test]
fn after_a_panic_in_any_hook_a_mind_restores_thinks_and_finishes_everything_once() {
    use Hook::*;
    let task_hooks = [Init, Perform, Suspend, Resume, Finish];
    let state_hooks = [Init, Think, Event, TaskFinished, Suspend, Resume, Finish];
    let in_tasks = task_hooks.map(|hook| (endless("A").on(hook, TaskOp::Panic), state("S")));
    let in_states = state_hooks.map(|hook| (endless("A"), state("S").on(hook, Op::Panic)));

    for (probe, stage) in in_tasks.into_iter().chain(in_states) {
        let mut agent = rig::agent_after(1, state("Base").with(ACTION, endless("Parked")));
        let panicked = catch_unwind(AssertUnwindSafe(|| {
            agent.act([Op::Push(stage.with(ACTION, probe).with(MOVEMENT, task("M", 1)))]);
            agent.mind.send(rig::event("ping"));
            agent.thinks(2);
            agent.act([Op::Push(state("T"))]);
            agent.act([Op::End]);
            agent.act([Op::End]);
        }));
        assert!(panicked.is_err());
        agent.restore();
        agent.thinks(2);
        agent.shut_down();
        crate::properties::assert_each_init_has_one_finish(&agent.log);
    }
}

/// The hooks that run in `work`, which must panic.
fn hooks_despite_panic(agent: &mut rig::Agent, work: impl FnOnce(&mut rig::Agent)) -> String {
    let start = agent.log.len();
    assert!(catch_unwind(AssertUnwindSafe(|| work(agent))).is_err());
    Vec::from_iter(agent.log[start..].iter().map(|call| &*call.text)).join(" ")
}

#[test]
fn a_change_of_state_is_finished_before_a_panic_in_it_goes_on() {
    let (a, b) = ("A.finish(Interrupted) S.finish", "B.finish(Interrupted) Base.finish");
    for (hook, change, expected, stack) in [
        (Hook::Finish, Op::End, format!("{a} Base.resume"), &["Base"][..]),
        (Hook::Finish, Op::Switch(state("T")), format!("{a} T.init"), &["Base", "T"]),
        (Hook::Finish, Op::Reset(state("T")), format!("{a} {b} T.init"), &["T"]),
        (
            Hook::Suspend,
            Op::Push(state("T")),
            "A.suspend S.suspend T.init".into(),
            &["Base", "S", "T"],
        ),
    ] {
        let mut agent = rig::agent_after(1, state("Base").with(ACTION, endless("B")));
        let faulty = endless("A").on(hook, TaskOp::Panic);
        agent.act([Op::Push(state("S").on(hook, Op::Panic).with(ACTION, faulty))]);
        assert_eq!(hooks_despite_panic(&mut agent, |it| _ = it.act([change])), expected);
        agent.restore();
        assert_eq!(agent.stack(), stack);
    }
}

#[test]
fn a_shut_down_finishes_everything_however_many_hooks_panic() {
    let faulty = |name| endless(name).on(Hook::Finish, TaskOp::Panic);
    let mut agent = rig::agent_after(1, state("Base").with(ACTION, faulty("Parked")));
    agent.act([Op::Push(state("S").on(Hook::Finish, Op::Panic))]);
    agent.act([
        Op::Standing(ACTION, true),
        Op::Queue(ACTION, faulty("Standing")),
        Op::QueueGroup(MOVEMENT, vec![faulty("A"), endless("B")]),
    ]);
    agent.thinks(2);
    let mut hooks = String::new();
    let log = warnings_of(|| hooks = hooks_despite_panic(&mut agent, |it| _ = it.shut_down()));
    assert_eq!(
        hooks.replace("(Interrupted)", ""),
        "A.finish B.finish S.finish Parked.finish Base.finish Standing.finish"
    );
    assert_eq!(log.len(), 3, "all but the first, which goes on");
    assert_mentions(&log[0], &["`Stage` panicked", "scripted"]);
}
