//! The host's requests, and what it can read.

use npc_mind::prelude::*;

use crate::common::ms;
use crate::rig::*;

#[test]
fn requests_wait_for_the_next_think_survive_a_save_and_apply_in_order() {
    let mut agent = agent(state("S"));
    agent.mind.queue_task(ACTION, endless("Parked"));
    agent.mind.push_state(state("T"));
    agent.mind.queue_task(ACTION, endless("B"));
    agent.mind.push_task(ACTION, endless("Gone"));
    agent.mind.switch_task(ACTION, endless("A"));
    agent.restore();
    assert_eq!((agent.mind.state_name(), agent.mind.task_name(ACTION)), (None, None));

    assert_eq!(agent.think(), "S.init S.suspend T.init A.init A.perform");
    assert_eq!(agent.queue(ACTION), ["A", "B"]);
    assert_eq!(
        (agent.mind.state_name(), agent.mind.task_name(ACTION)),
        (Some("Stage"), Some("Probe"))
    );
}

#[test]
fn the_host_reads_every_queue_of_every_state() {
    let mut agent =
        agent_after(1, state("S").with(ACTION, endless("A")).with(ACTION, endless("B")));
    agent.act([Op::Push(state("T").with(ACTION, endless("C")))]);

    let queues: Vec<Vec<_>> = (agent.mind.states())
        .map(|state| {
            let tasks = state.tasks(ACTION);
            tasks
                .map(|it| (&*it.get::<Probe>().unwrap().name, it.is_started(), it.is_suspended()))
                .collect()
        })
        .collect();
    assert_eq!(queues, [vec![("A", true, true), ("B", false, false)], vec![("C", true, false)]]);
    assert!(agent.mind.states().all(|state| state.tasks(MOVEMENT).count() == 0));
    assert_eq!(
        Mind::<Rig>::subsystems().collect::<Vec<_>>(),
        [SENSES, MOVEMENT, SPEECH, ACTION, GESTURE]
    );
    crate::common::assert_mentions(
        format!("{:?}", agent.mind),
        &["[Stage, Stage]", "action: [Probe]"],
    );
}

#[test]
fn the_host_borrows_a_state_or_a_task_by_its_type() {
    let mut agent = agent_after(1, state("S").with(ACTION, endless("A")));
    agent.mind.state_mut::<Stage>().unwrap().name = "Renamed".into();
    agent.mind.task_mut::<Probe>(ACTION).unwrap().turns = 1;
    assert_eq!(agent.mind.state::<Stage>().unwrap().name, "Renamed");
    assert_eq!(agent.mind.task::<Probe>(ACTION).unwrap().turns, 1);
    assert!(agent.mind.state::<npc_mind::BoxedState<Rig>>().is_none());
    assert!(agent.mind.task::<npc_mind::behaviour::Wait>(ACTION).is_none());
    assert_eq!(agent.think(), "A.perform A.finish(Done) Renamed.heard(A,action,Done)");
}

#[test]
fn a_state_can_ask_what_a_subsystem_runs() {
    struct Plain;
    impl Game for Plain {
        type Owner<'a> = Vec<(bool, Option<&'static str>)>;
        type Memory = ();
        type Event = ();
    }

    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Asks;
    register_state!(Plain, Asks);
    impl State<Plain> for Asks {
        fn think(&mut self, cx: &mut StateContext<Plain>) {
            cx.owner.push((cx.is_idle(ACTION), cx.task_name(ACTION)));
            cx.queue_task(ACTION, npc_mind::behaviour::Wait::new(crate::common::ms(50)));
        }
    }

    let (mut mind, mut answers) = (Mind::new(Asks, 0), Vec::new());
    (0..2).for_each(|_| mind.think(&mut answers, crate::common::ms(1)));
    assert_eq!(answers, [(true, None), (false, Some("npc_mind::Wait"))]);
}

#[test]
fn idling_lets_time_pass_only_while_the_mind_has_nothing_to_do() {
    let mut agent = agent(state("S"));
    agent.mind.queue_task(ACTION, npc_mind::behaviour::Wait::new(ms(100)));
    agent.mind.sleep(ms(9000));
    assert_eq!(agent.mind.idle(ms(30)), ms(0));
    agent.think_for(0);
    assert_eq!([30, 500, 1].map(|time| agent.mind.idle(ms(time))), [30, 70, 0].map(ms));
    assert_eq!(agent.mind.now(), ms(100));
}

#[test]
fn a_letter_keeps_its_delay_across_a_save() {
    let mut agent = agent(state("S"));
    agent.mind.mail_after(4, ms(250), event("late"));
    agent.restore();
    let letter = agent.mind.take_mail().next().unwrap();
    assert_eq!((letter.receiver().id(), letter.delay()), (4, ms(250)));
}
