//! Boxed tasks as the children of a game's own composite.

use npc_mind::BoxedTask;

use crate::common::{assert_mentions, ms, warnings_of};
use crate::rig::*;

fn group(children: impl Into<Vec<Probe>>) -> Agent {
    agent(state("S").on(Hook::Init, Op::QueueGroup(ACTION, children.into())))
}

#[test]
fn children_have_whole_life_cycles_and_end_with_their_parent() {
    let mut agent = group([endless("A"), task("B", 2)]);
    assert_eq!(
        agent.thinks(2),
        [
            "S.init A.init A.perform B.init B.perform",
            "A.perform B.perform B.finish(Done) A.finish(Interrupted) S.heard(Group,action,Done)",
        ]
    );
}

#[test]
fn suspension_and_interruption_reach_children_across_a_save() {
    let mut agent = group([endless("A"), endless("B")]);
    agent.think();
    assert_eq!(agent.act([Op::Push(state("T"))]), "A.suspend B.suspend S.suspend T.init");
    agent.restore();
    assert_eq!(agent.act([Op::End]), "T.finish S.resume A.resume B.resume A.perform B.perform");
    assert_eq!(agent.dts("B.perform"), [10, 10]);
    assert_eq!(agent.act([Op::Clear(ACTION)]), "A.finish(Interrupted) B.finish(Interrupted)");
}

#[test]
fn a_child_sleeps_alone_and_its_sleep_stands_still_while_suspended() {
    let mut agent = group([endless("A").on(Hook::Init, TaskOp::Sleep(45)), endless("B")]);
    assert_eq!(agent.thinks(2), ["S.init A.init B.init B.perform", "B.perform"]);
    agent.act([Op::Push(state("T"))]);
    agent.think_for(9000);
    agent.act([Op::End]);
    assert_eq!(agent.thinks(3), ["B.perform", "B.perform", "A.perform B.perform"]);
    assert_eq!(agent.dts("A.perform"), [5]);
    assert_eq!(agent.log[agent.log.len() - 2].elapsed, ms(50));
}

#[test]
fn an_interrupted_childs_follow_ups_are_dropped_and_a_finished_ones_kept() {
    let lost = endless("A").on(Hook::Finish, TaskOp::Queue(endless("Lost")));
    let mut agent = group([lost, task("B", 1).on(Hook::Finish, TaskOp::Queue(endless("Kept")))]);
    agent.think();
    assert_eq!(agent.queue(ACTION), ["Kept"]);
}

#[test]
fn handing_a_started_child_to_a_mind_gets_a_warning() {
    let mut agent = group([endless("A")]);
    agent.think();
    let child = agent.mind.task::<Group<false>>(ACTION).unwrap().0[0].clone();
    let warnings = warnings_of(|| agent.mind.queue_task(MOVEMENT, child));
    assert_mentions(&warnings[0], &["`Probe` has started"]);
}

#[test]
fn a_mind_takes_a_boxed_task_out_of_its_box() {
    let mut boxed = BoxedTask::<Rig>::new(endless("A"));
    boxed.get_mut::<Probe>().unwrap().name = "B".into();
    let mut agent = agent(state("S"));
    agent.mind.queue_task(ACTION, BoxedTask::new(boxed.clone()));
    agent.think();
    assert_eq!(
        (agent.queue(ACTION), agent.mind.task_name(ACTION)),
        (vec!["B"], Some(boxed.name()))
    );
}
