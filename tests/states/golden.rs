//! Minds with stops that wait, nested states and open requests, as a save holds them. The files and the
//! stories here never change.

use npc_mind::behaviour::{
    Ask, FailIfSuspended, Interruptible, Locked, Parallel, RestartIfSuspended, Timeout, WindDown,
};
use npc_mind::{Mind, StateChange, save};

use crate::arena::*;
use crate::common::ms;

const BINARY: &str = "fixtures/saves/states-2.save";
const TEXT: &str = "fixtures/saves/states-2.json";

fn minds() -> [Mind<Arena>; 3] {
    let mut waiting = Fighter::doing(act("z", 99).with(Manner::Sleeper));
    waiting.mind.queue_task(MOVEMENT, act("step", 2));
    waiting.think();
    waiting.mind.push_state(Flee);
    waiting.hear(Cue::A);

    let mut nested = Fighter::new(Low)
        .on("Combat.init", |cx| cx.queue_task(MOVEMENT, act("circle", 2)))
        .on("Taunt.init", |cx| cx.queue_task(MOVEMENT, Locked::new(act("strut", 3))));
    nested.think();
    nested.mind.switch_state(Taunt);
    nested.think();
    nested.mind.switch_task(MOVEMENT, act("next", 1));
    nested.think();

    let all = Parallel::all()
        .with(Ask::new(Cue::Way(1)).within(ms(25)))
        .with(Timeout::new(ms(0), WindDown::new(act("nap", 9), act("rise", 2))))
        .with(Interruptible::new(RestartIfSuspended::new(FailIfSuspended::new(go(2)))));
    let mut asking = Fighter::doing(all);
    asking.mind.take_requests().count();
    [waiting.mind, nested.mind, asking.mind]
}

#[test]
fn the_saves_load_and_go_on_as_the_minds_that_were_saved() {
    let binary = save::from_bytes(&std::fs::read(BINARY).unwrap()).unwrap();
    let text = serde_json::from_slice(&std::fs::read(TEXT).unwrap()).unwrap();
    for minds in [minds(), binary, text] {
        let [mut waiting, mut nested, mut asking] =
            minds.map(|mind| Fighter { mind, ..Fighter::new(Idle) });

        assert_eq!(waiting.mind.waiting_change(), Some(StateChange::Push("Flee")));
        assert_eq!(waiting.think(), "up -up <Idle +Flee Flee:A");
        waiting.mind.end_state();
        assert_eq!(waiting.think(), "-Flee >Idle Idle:Done +z z");

        assert_eq!(
            nested.thinks(3),
            "strut -strut Taunt:Done Combat:Done|+next next -next Taunt:Done Combat:Done|>circle circle -circle Combat:Done"
        );
        nested.mind.switch_state(Attack);
        assert_eq!(nested.think(), "-Taunt +Attack +Low");

        let ticket = asking.mind.open_requests().last().unwrap().0;
        assert!(asking.mind.reply(ticket, Cue::Found(2)));
        assert_eq!(asking.thinks(2), "+rise rise Answered(Found(2))|rise -rise Idle:Failed");
        assert_eq!(asking.mind.take_requests().count(), 1);
    }
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let minds = minds();
    for (path, bytes) in
        [(BINARY, save::to_bytes(&minds).unwrap()), (TEXT, serde_json::to_vec(&minds).unwrap())]
    {
        if !std::fs::exists(path).unwrap() {
            std::fs::write(path, bytes).unwrap();
        }
    }
}
