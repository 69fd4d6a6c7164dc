//! What holds over random operations.

use std::collections::BTreeMap;

use npc_mind::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::common::seeded;
use crate::rig::{self, *};

#[derive(Clone, Debug)]
enum Step {
    Think(u64),
    Ask(Op),
    Send(Event),
}

fn subsystem() -> impl Strategy<Value = Subsystem> {
    select(Mind::<Rig>::subsystems().collect::<Vec<_>>())
}

fn probe() -> BoxedStrategy<Probe> {
    let plain = (1..6_u32, any::<bool>()).prop_map(|(turns, fails)| {
        if fails { task("T", turns).failing() } else { task("T", turns) }
    });
    let scripted = plain.prop_recursive(2, 6, 2, |inner| {
        let op = prop_oneof![
            inner.clone().prop_map(TaskOp::Queue),
            inner.clone().prop_map(TaskOp::Push),
            (0..60_u64).prop_map(TaskOp::Sleep),
            (0..60_u64).prop_map(TaskOp::Sleep),
            Just(TaskOp::Send("own".into())),
            Just(TaskOp::Mail(1, "letter".into())),
        ];
        let hook =
            select(vec![Hook::Init, Hook::Perform, Hook::Suspend, Hook::Resume, Hook::Finish]);
        (inner, hook, op).prop_map(|(probe, hook, op)| probe.on(hook, op))
    });
    scripted.boxed()
}

fn op_with(stage: BoxedStrategy<Stage>) -> BoxedStrategy<Op> {
    let placed = || (subsystem(), probe());
    prop_oneof![
        8 => placed().prop_map(|(at, task)| Op::Queue(at, task)),
        3 => placed().prop_map(|(at, task)| Op::PushTask(at, task)),
        2 => placed().prop_map(|(at, task)| Op::SwitchTask(at, task)),
        2 => (subsystem(), vec(probe(), 1..3)).prop_map(|(at, tasks)| Op::QueueGroup(at, tasks)),
        1 => subsystem().prop_map(Op::Clear),
        4 => stage.clone().prop_map(Op::Push),
        1 => stage.clone().prop_map(Op::Switch),
        1 => stage.prop_map(Op::Reset),
        3 => Just(Op::End),
        1 => (0..60_u64).prop_map(Op::Sleep),
        2 => (subsystem(), any::<bool>()).prop_map(|(at, on)| Op::Enable(at, on)),
        2 => (subsystem(), any::<bool>()).prop_map(|(at, on)| Op::Standing(at, on)),
        1 => Just(Op::Send("own".into())),
    ]
    .boxed()
}

fn stage() -> BoxedStrategy<Stage> {
    use Hook::*;
    let scripted = Just(state("S").thinking_aloud()).prop_recursive(2, 12, 4, |inner| {
        let hook = select(vec![Init, Init, Think, Event, TaskFinished, Suspend, Resume, Finish]);
        vec((hook, op_with(inner)), 0..5).prop_map(|script| {
            script.into_iter().fold(state("S").thinking_aloud(), |it, (hook, op)| it.on(hook, op))
        })
    });
    scripted.boxed()
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let op = op_with(stage());
    let event = (vec(op.clone(), 0..2), any::<bool>(), vec(op.clone(), 0..3)).prop_map(
        |(for_game, consumed, for_state)| Event { for_game, consumed, for_state, name: "E".into() },
    );
    let step = prop_oneof![
        5 => (0..30_u64).prop_map(Step::Think),
        2 => op.prop_map(Step::Ask),
        1 => event.prop_map(Step::Send),
    ];
    vec(step, 1..80)
}

/// Plays `steps` and shuts down. `before_think` may swap the mind for a copy.
fn play<const ALL: bool>(
    first: &Stage,
    steps: &[Step],
    mut before_think: impl FnMut(&mut Agent<ALL>),
) -> (Agent<ALL>, Vec<Option<std::time::Duration>>) {
    let (mut agent, mut forecasts) = (Agent::<ALL>::new(first.clone()), Vec::new());
    for step in steps {
        match step {
            Step::Ask(op) => op.ask(&mut agent.mind),
            Step::Send(event) => agent.mind.send(event.clone()),
            Step::Think(millis) => {
                before_think(&mut agent);
                forecasts.push(agent.mind.next_think());
                agent.think_for(*millis);
            }
        }
    }
    agent.shut_down();
    (agent, forecasts)
}

/// Each task and state goes `init`, then work between matched suspensions, then one `on_finish`.
pub fn assert_each_init_has_one_finish(log: &Log) {
    let mut last_hooks: BTreeMap<u32, Hook> = BTreeMap::new();
    for call in log {
        let before = last_hooks.insert(call.serial, call.hook);
        let allowed = match (before, call.hook) {
            (None, hook) => hook == Hook::Init,
            (Some(Hook::Finish), _) | (_, Hook::Init) => false,
            (Some(Hook::Suspend), hook) => matches!(hook, Hook::Resume | Hook::Finish),
            (_, hook) => hook != Hook::Resume,
        };
        assert!(allowed, "{} came after {before:?}", call.text);
    }
    assert!(last_hooks.values().all(|&hook| hook == Hook::Finish), "left open: {last_hooks:?}");
}

fn assert_copy_changes_nothing<const ALL: bool>(
    first: &Stage,
    steps: &[Step],
    copy: impl FnMut(&mut Agent<ALL>),
) {
    let (straight, forecasts) = play::<ALL>(first, steps, |_| {});
    let (copied, copied_forecasts) = play(first, steps, copy);
    assert_eq!(copied.log, straight.log);
    assert_eq!(copied_forecasts, forecasts);
    assert_eq!(copied.mind.save().unwrap(), straight.mind.save().unwrap());
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn each_init_has_one_on_finish(first in stage(), steps in steps()) {
        assert_each_init_has_one_finish(&play::<false>(&first, &steps, |_| {}).0.log);
        assert_each_init_has_one_finish(&play::<true>(&first, &steps, |_| {}).0.log);
    }

    #[test]
    fn a_think_has_at_most_one_perform(first in stage(), steps in steps()) {
        // A composite's children all perform within their parent's one turn.
        prop_assume!(!format!("{first:?}").contains("QueueGroup"));
        let mut steps = steps;
        steps.retain(|step| !format!("{step:?}").contains("QueueGroup"));
        let mut starts = Vec::new();
        let (agent, _) = play::<false>(&first, &steps, |agent| starts.push(agent.log.len()));
        starts.push(agent.log.len());
        for think in starts.windows(2) {
            let calls = &agent.log[think[0]..think[1]];
            prop_assert!(calls.iter().filter(|call| call.hook == Hook::Perform).count() <= 1);
        }
    }

    #[test]
    fn no_time_is_counted_twice(first in stage(), steps in steps()) {
        let mut steps = steps;
        steps.retain(|step| !format!("{step:?}").contains("QueueGroup"));
        prop_assume!(!format!("{first:?}").contains("QueueGroup"));
        let (agent, _) = play::<false>(&first, &steps, |_| {});
        for subsystem in Mind::<Rig>::subsystems() {
            let calls = agent.log.iter().filter(|call| call.subsystem == Some(subsystem));
            prop_assert!(calls.map(|call| call.dt).sum::<std::time::Duration>() <= agent.mind.now());
        }
    }

    #[test]
    fn no_busy_subsystem_starves(watched in subsystem(), steps in steps()) {
        // Whatever else goes on, this one is kept busy, awake, enabled and out of states' reach.
        let mut agent = rig::agent(state("S"));
        let mut waited = 0;
        for step in &steps {
            match step {
                Step::Ask(op) => op.ask(&mut agent.mind),
                Step::Send(event) if !format!("{event:?}").contains(watched.name()) => {
                    agent.mind.send(event.clone());
                }
                _ => {}
            }
            agent.mind.set_standing(watched, true);
            agent.mind.set_enabled(watched, true);
            agent.mind.switch_task(watched, endless("Watched"));
            let served = agent.think().contains("Watched.perform");
            let still_wanted = agent.mind.is_enabled(watched)
                && agent.mind.task::<Probe>(watched).is_some_and(|it| it.name == "Watched");
            waited = if served || !still_wanted { 0 } else { waited + 1 };
            prop_assert!(waited < Mind::<Rig>::subsystems().count());
        }
    }

    #[test]
    fn restoring_before_every_think_changes_nothing(first in stage(), steps in steps()) {
        assert_copy_changes_nothing::<false>(&first, &steps, Agent::restore);
    }

    #[test]
    fn restoring_changes_nothing_when_every_subsystem_has_a_turn(first in stage(), steps in steps()) {
        assert_copy_changes_nothing::<true>(&first, &steps, Agent::restore);
    }

    #[test]
    fn cloning_or_a_trip_through_json_changes_nothing(first in stage(), steps in steps()) {
        assert_copy_changes_nothing::<false>(&first, &steps, |agent| {
            let json = serde_json::to_value(agent.mind.clone()).unwrap();
            agent.mind = serde_json::from_value(json).unwrap();
        });
    }
}
