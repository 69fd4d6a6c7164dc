//! States that note every hook, and act on a random script.

use std::time::Duration;

use npc_mind::behaviour::{Alertness, Band, Condition};
use npc_mind::prelude::*;
use npc_mind::{BoxedState, rand::Rng};
use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::game::{Event, Memory, Play};
use crate::tasks::Small;
use crate::trace::note;
use crate::{orders, trees};

pub fn random(dice: &mut Dice) -> BoxedState<Play> {
    match dice.below(100) {
        0 if dice.one_in(3) => {
            BoxedState::new(Spin { left: dice.pick(&[30, 31, 32, 33, 70]), pushes: dice.one_in(3) })
        }
        1..6 => BoxedState::new(Watch { is_roused: false }),
        6..22 => BoxedState::new(Holder { script: Script::new(dice), held: random(dice) }),
        22..45 => BoxedState::new(Thoughtless { script: Script::new(dice), padding: [0; 10] }),
        _ => BoxedState::new(Script::new(dice)),
    }
}

/// Small enough to be stored inline.
#[derive(Clone, Serialize, Deserialize)]
struct Script {
    id: u16,
    seed: u32,
}
register_state!(Play, Script);

impl Script {
    fn new(dice: &mut Dice) -> Self {
        Self { id: dice.below(1000) as u16, seed: dice.below(u32::MAX) }
    }

    /// What every hook does.
    fn act(&mut self, cx: &mut StateContext<Play>, hook: &str) {
        let (id, dice) = (self.id, &mut Dice::new(self.seed.into()));
        self.seed = dice.below(u32::MAX);
        let (who, subsystem) = (cx.address().id(), dice.pick(&cx.owner.subsystems));
        let front = (cx.task_name(subsystem), cx.task::<Small>(subsystem).map(|task| task.id));
        note!("{who} state {id} {hook} now {:?} dt {:?} sees {front:?}", cx.now(), cx.dt());
        cx.memory.count += 1;
        match dice.below(24) {
            0 | 1 => note!("  draws {}", cx.rng.next_u64()),
            2 | 3 => cx.sleep(dice.time()),
            4 => _ = trees::condition(dice).holds(&cx.facts()),
            _ => {}
        }
        if cx.is_idle(subsystem) && dice.one_in(if hook == "init" { 1 } else { 3 }) {
            cx.queue_task(subsystem, trees::random(dice, cx.owner, subsystem));
        }
        while cx.owner.allows_order(dice) {
            orders::from_state(cx, dice);
        }
    }
}

/// Implements `State` with hooks that all call `act`, and then the same hook of `$held` if given.
/// It adds the given methods.
macro_rules! scripted_state {
    ($name:ident $(.$script:ident)? $(holding $held:ident)? { $($methods:tt)* }) => {
        impl State<Play> for $name {
            $($methods)*

            fn init(&mut self, cx: &mut StateContext<Play>) {
                self$(.$script)?.act(cx, "init");
                $(self.$held.init(cx);)?
            }

            fn on_event(&mut self, cx: &mut StateContext<Play>, event: &Event) {
                self$(.$script)?.act(cx, &format!("on_event {event:?}"));
                $(self.$held.on_event(cx, event);)?
            }

            fn on_task_finished(&mut self, cx: &mut StateContext<Play>, task: &FinishedTask<Play>) {
                self$(.$script)?.act(cx, &describe(task));
                $(self.$held.on_task_finished(cx, task);)?
            }

            fn on_suspend(&mut self, cx: &mut StateContext<Play>) {
                self$(.$script)?.act(cx, "on_suspend");
                $(self.$held.on_suspend(cx);)?
            }

            fn on_resume(&mut self, cx: &mut StateContext<Play>) {
                self$(.$script)?.act(cx, "on_resume");
                $(self.$held.on_resume(cx);)?
            }

            fn on_finish(&mut self, cx: &mut StateContext<Play>) {
                self$(.$script)?.act(cx, "on_finish");
                $(self.$held.on_finish(cx);)?
            }
        }
    };
}

fn describe(task: &FinishedTask<Play>) -> String {
    let (name, id) = (task.name(), task.get::<Small>().map(|task| task.id));
    format!("on_task_finished {name} {id:?} {} {:?}", task.subsystem(), task.outcome())
}

scripted_state!(Script {
    fn think(&mut self, cx: &mut StateContext<Play>) {
        self.act(cx, "think");
    }
});

/// It has no `think`, which lets its mind rest, and is large enough to be stored on the heap.
#[derive(Clone, Serialize, Deserialize)]
struct Thoughtless {
    script: Script,
    padding: [u64; 10],
}
register_state!(Play, Thoughtless);

scripted_state!(Thoughtless.script {});

/// It passes every hook on to the state that it holds.
#[derive(Clone, Serialize, Deserialize)]
struct Holder {
    script: Script,
    held: BoxedState<Play>,
}
register_state!(Play, Holder);

scripted_state!(Holder.script holding held {
    fn think(&mut self, cx: &mut StateContext<Play>) {
        self.script.act(cx, "think");
        self.held.think(cx);
    }
});

/// Ends after a think or two, so that the tasks beneath it are often suspended and resumed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stunned;
register_state!(Play, Stunned);

impl State<Play> for Stunned {
    fn think(&mut self, cx: &mut StateContext<Play>) {
        note!("stunned now {:?}", cx.now());
        if !cx.rng.next_u32().is_multiple_of(3) {
            cx.end_state();
        }
    }
}

/// Changes state as soon as it starts, again and again, to reach the limit of changes in a think.
#[derive(Clone, Serialize, Deserialize)]
struct Spin {
    left: u8,
    pushes: bool,
}
register_state!(Play, Spin);

impl State<Play> for Spin {
    fn init(&mut self, cx: &mut StateContext<Play>) {
        note!("spin {} now {:?}", self.left, cx.now());
        match self.left.checked_sub(1).map(|left| Self { left, ..*self }) {
            Some(next) if self.pushes => cx.push_state(next),
            Some(next) => cx.switch_state(next),
            None => cx.end_state(),
        }
    }

    fn on_resume(&mut self, cx: &mut StateContext<Play>) {
        note!("spin {} on_resume now {:?}", self.left, cx.now());
        cx.end_state();
    }
}

/// Follows an alertness, which noises raise. The states of its upper bands are roused.
#[derive(Clone, Serialize, Deserialize)]
struct Watch {
    is_roused: bool,
}
register_state!(Play, Watch);

impl State<Play> for Watch {
    fn think(&mut self, cx: &mut StateContext<Play>) {
        let now = cx.now();
        let (level, is_roused) = (alertness(cx.memory).level(now), self.is_roused);
        note!("watch {is_roused} {} {level} now {now:?}", alertness(cx.memory).band(now));
        if is_roused { Alertness::steer(cx, alertness) } else { Alertness::escalate(cx, alertness) }
    }
}

fn alertness(memory: &mut Memory) -> &mut Alertness<Play> {
    memory.alertness.get_or_insert_with(|| {
        let band = |threshold| Band::new(threshold, Duration::from_millis(60));
        let roused = |threshold| band(threshold).with_state(Watch { is_roused: true });
        let bands = [("calm", band(0.0)), ("wary", roused(15.0)), ("alarmed", roused(45.0))];
        let alertness = Alertness::new(100.0, bands).and_then(|new| new.with_hysteresis(4.0));
        alertness.unwrap().with_grace(Duration::from_millis(20))
    })
}
