//! Tasks that note every hook, and act on a random script.

use npc_mind::prelude::*;
use npc_mind::{BoxedTask, rand::Rng};
use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::game::{Event, Play};
use crate::trace::note;
use crate::trees::{self, Place};

/// Small enough to be stored inline.
#[derive(Clone, Serialize, Deserialize)]
pub struct Small {
    pub id: u16,
    dice: Dice,
    /// It ends once in this many turns.
    stamina: u8,
    sleeps: bool,
    sleeps_on_suspend: bool,
    wakes: bool,
}
register_task!(Play, Small);

impl Small {
    pub fn new(dice: &mut Dice, place: Place) -> Self {
        let sleeps = place.may_sleep() && !dice.one_in(3);
        Self {
            id: dice.below(1000) as u16,
            dice: dice.fork(),
            stamina: dice.pick(&[1, 2, 3, 5, 20]),
            sleeps,
            sleeps_on_suspend: sleeps && place.may_sleep_on_suspend(),
            wakes: place.may_wake() && dice.one_in(2),
        }
    }

    /// What every hook does.
    fn act(&mut self, cx: &mut TaskContext<Play>, hook: &str, may_sleep: bool) {
        let Self { id, dice, .. } = self;
        // A child that ends without reading its `dt` passes it on to the next.
        let dt = (*id % 5 != 0).then(|| cx.dt());
        let (who, subsystem, now) = (cx.address().id(), cx.subsystem(), cx.now());
        note!(
            "{who} task {id} {hook} {subsystem} now {now:?} dt {dt:?} elapsed {:?}",
            cx.elapsed()
        );
        cx.memory.count += 1;
        if dice.one_in(10) {
            let draw = cx.rng.next_u32();
            note!("  draws {draw}");
            cx.memory.draws.push(draw as u8);
        }
        if may_sleep && dice.one_in(3) {
            let time = dice.time();
            note!("  sleeps {time:?}");
            cx.sleep(time);
        }
        if dice.one_in(2) && cx.owner.allows_order(dice) {
            give_order(cx, dice);
        }
    }

    fn status(&mut self) -> Status {
        match self.dice.one_in(self.stamina.into()) {
            true => self.dice.pick(&[Status::Done, Status::Done, Status::Failed]),
            false => Status::Running,
        }
    }
}

fn give_order(cx: &mut TaskContext<Play>, dice: &mut Dice) {
    let (order, subsystem) = (dice.below(81), cx.subsystem());
    note!("  gives order {order}");
    match order {
        0..20 => cx.queue_task(trees::random(dice, cx.owner, subsystem)),
        20..40 => cx.push_task(trees::random(dice, cx.owner, subsystem)),
        40..60 => cx.send(Event::random(dice)),
        60..70 => cx.mail(dice.pick(&cx.owner.addresses), Event::random(dice)),
        70..80 => cx.mail_after(dice.pick(&cx.owner.addresses), dice.time(), Event::random(dice)),
        _ => cx.despawn(),
    }
}

impl Task<Play> for Small {
    fn init(&mut self, cx: &mut TaskContext<Play>) {
        self.act(cx, "init", self.sleeps);
    }

    fn perform(&mut self, cx: &mut TaskContext<Play>) -> Status {
        self.act(cx, "perform", self.sleeps);
        self.status()
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Play>) {
        self.act(cx, "on_suspend", self.sleeps_on_suspend);
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Play>) {
        self.act(cx, "on_resume", self.sleeps);
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Play>, outcome: Outcome) {
        self.act(cx, &format!("on_finish {outcome:?}"), self.sleeps);
    }

    fn hear(&mut self, event: &Event) -> bool {
        let wakes = self.wakes && self.dice.one_in(2);
        note!("task {} hear {event:?} wakes {wakes}", self.id);
        wakes
    }
}

/// Implements `Task` with the given methods, and leaves the other hooks to the field `script`.
macro_rules! scripted_task {
    ($name:ident { $($methods:tt)* }) => {
        register_task!(Play, $name);

        impl Task<Play> for $name {
            $($methods)*

            fn init(&mut self, cx: &mut TaskContext<Play>) {
                self.script.init(cx);
            }

            fn on_suspend(&mut self, cx: &mut TaskContext<Play>) {
                self.script.on_suspend(cx);
            }

            fn on_resume(&mut self, cx: &mut TaskContext<Play>) {
                self.script.on_resume(cx);
            }

            fn on_finish(&mut self, cx: &mut TaskContext<Play>, outcome: Outcome) {
                self.script.on_finish(cx, outcome);
            }

            fn hear(&mut self, event: &Event) -> bool {
                self.script.hear(event)
            }
        }
    };
}

/// Large enough to be stored on the heap.
#[derive(Clone, Serialize, Deserialize)]
pub struct Large {
    script: Small,
    turns: [u64; 10],
    name: String,
}

impl Large {
    pub fn new(dice: &mut Dice, place: Place) -> Self {
        let script = Small::new(dice, place);
        Self { name: format!("large {}", script.id), script, turns: [0; 10] }
    }
}

scripted_task!(Large {
    fn perform(&mut self, cx: &mut TaskContext<Play>) -> Status {
        self.turns[cx.memory.count as usize % 10] += 1;
        self.script.perform(cx)
    }
});

/// A game's own composite, which does to its children all that a parent can.
#[derive(Clone, Serialize, Deserialize)]
pub struct Juggler {
    pub script: Small,
    pub children: Vec<BoxedTask<Play>>,
}

scripted_task!(Juggler {
    fn perform(&mut self, cx: &mut TaskContext<Play>) -> Status {
        let Self { script, children } = self;
        script.act(cx, "juggle", script.sleeps);
        for child in children.iter_mut() {
            match script.dice.below(12) {
                0 => child.interrupt(cx),
                1 => child.on_suspend(cx),
                2 => child.on_resume(cx),
                3 => child.init(cx),
                4 => {}
                5..8 => _ = child.perform(cx),
                _ => _ = child.perform_and_spend(cx),
            }
            let (name, is_started) = (child.name(), child.is_started());
            note!("  child {name} started {is_started} sleeps {:?}", child.sleep_left(cx));
        }
        if script.sleeps && script.dice.one_in(2) {
            cx.sleep(children.iter().map(|child| child.sleep_left(cx)).min().unwrap_or_default());
        }
        if script.dice.one_in(2) { script.status() } else { Status::Running }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<Play>] {
        &mut self.children
    }
});
