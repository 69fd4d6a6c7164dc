//! What guards are about.
//!
//! `Patrol` stays at the bottom of the stack. The others are pushed over it and switch among
//! themselves, so when the last of them ends, the patrol goes on from where it was suspended.

use std::time::Duration;

use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::guard::{CERTAIN, Castle, Deed, Stimulus};
use crate::tasks::{Bark, CallForHelp, Fight, LookAround, Walk, Watch};

type Context<'a, 'o> = StateContext<'a, 'o, Castle>;

/// Idle: walks the round.
#[derive(Clone, Serialize, Deserialize)]
pub struct Patrol {
    round: Vec<Cell>,
}
register_state!(Castle, Patrol);

impl Patrol {
    pub fn new(round: Vec<Cell>) -> Self {
        Self { round }
    }

    fn walk_on(&mut self, cx: &mut Context) {
        let Some(&next) = self.round.first() else { return };
        self.round.rotate_left(1);
        let glances = cx.rng.random_range(1..=2);
        cx.queue_task(Subsystem::MOVEMENT, Walk::stroll(next));
        cx.queue_task(Subsystem::MOVEMENT, LookAround { glances });
    }
}

impl State<Castle> for Patrol {
    fn init(&mut self, cx: &mut Context) {
        cx.set_standing(Subsystem::SENSES, true);
        cx.queue_task(Subsystem::SENSES, Watch);
        self.walk_on(cx);
    }

    fn on_event(&mut self, cx: &mut Context, event: &Stimulus) {
        follow_lead(cx, event);
        match event {
            Stimulus::Call(_) => cx.push_state(Searching::new("Hold him, I'm coming!")),
            _ => cx.push_state(Suspicious::default()),
        }
    }

    fn on_task_finished(&mut self, cx: &mut Context, _: &FinishedTask<Castle>) {
        if cx.is_idle(Subsystem::MOVEMENT) {
            self.walk_on(cx);
        }
    }

    fn on_suspend(&mut self, cx: &mut Context) {
        note_errand(cx, "leaves");
    }

    fn on_resume(&mut self, cx: &mut Context) {
        note_errand(cx, "resumes");
        cx.switch_task(Subsystem::COMMUNICATION, Bark::new("Rats, I suppose."));
    }
}

/// Stops and stares. Something more to go on starts a search.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Suspicious {
    stared: Duration,
}
register_state!(Castle, Suspicious);

impl State<Castle> for Suspicious {
    fn init(&mut self, cx: &mut Context) {
        cx.owner.body.face(cx.memory.lead);
        cx.queue_task(Subsystem::COMMUNICATION, Bark::new("Who's there?"));
    }

    fn think(&mut self, cx: &mut Context) {
        self.stared += cx.dt();
        if self.stared > Duration::from_secs(3) {
            cx.end_state();
        }
    }

    fn on_event(&mut self, cx: &mut Context, event: &Stimulus) {
        follow_lead(cx, event);
        cx.owner.body.face(cx.memory.lead);
        if self.stared > Duration::from_secs(1) || matches!(event, Stimulus::Call(_)) {
            cx.switch_state(Searching::new("I'll have a look."));
        }
    }
}

/// Goes to the lead and casts about near it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Searching {
    opening_line: Bark,
    spots_left: u8,
}
register_state!(Castle, Searching);

impl Searching {
    fn new(line: &str) -> Self {
        Self { opening_line: Bark::new(line), spots_left: 2 }
    }
}

impl State<Castle> for Searching {
    fn init(&mut self, cx: &mut Context) {
        cx.queue_task(Subsystem::COMMUNICATION, self.opening_line.clone());
        run_to_lead(cx);
    }

    fn on_event(&mut self, cx: &mut Context, event: &Stimulus) {
        follow_lead(cx, event);
        if cx.memory.thief_in_sight && cx.memory.certainty >= CERTAIN {
            cx.switch_state(Chase::default());
        } else {
            run_to_lead(cx);
        }
    }

    fn on_task_finished(&mut self, cx: &mut Context, task: &FinishedTask<Castle>) {
        if task.get::<Walk>().is_some() {
            cx.queue_task(Subsystem::MOVEMENT, LookAround { glances: 2 });
        } else if task.get::<LookAround>().is_some() {
            let Some(left) = self.spots_left.checked_sub(1) else { return cx.end_state() };
            self.spots_left = left;
            let aside = Cell { x: cx.rng.random_range(-3..=3), y: cx.rng.random_range(-3..=3) };
            cx.queue_task(Subsystem::MOVEMENT, Walk::stroll(cx.memory.lead.plus(aside)));
        }
    }
}

/// Runs, shouts and fights, all at once, while `Watch` goes on looking.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chase {
    out_of_sight: Duration,
}
register_state!(Castle, Chase);

impl State<Castle> for Chase {
    fn init(&mut self, cx: &mut Context) {
        run_to_lead(cx);
        cx.queue_task(Subsystem::COMMUNICATION, CallForHelp);
        cx.queue_task(Subsystem::ACTION, Fight);
    }

    fn think(&mut self, cx: &mut Context) {
        let seen = cx.memory.thief_in_sight;
        self.out_of_sight = if seen { Duration::ZERO } else { self.out_of_sight + cx.dt() };
        if self.out_of_sight > Duration::from_secs(3) {
            cx.switch_state(Searching::new("I've lost him!"));
        }
    }

    fn on_event(&mut self, cx: &mut Context, event: &Stimulus) {
        follow_lead(cx, event);
        run_to_lead(cx);
    }
}

fn follow_lead(cx: &mut Context, event: &Stimulus) {
    if let Stimulus::Hint(cell) | Stimulus::Call(cell) = *event {
        cx.memory.lead = cell;
    }
}

/// Steers the walk that is under way, so that he loses no stride.
fn run_to_lead(cx: &mut Context) {
    let lead = cx.memory.lead;
    match cx.task_mut::<Walk>(Subsystem::MOVEMENT) {
        Some(walk) => walk.to = lead,
        None => cx.switch_task(Subsystem::MOVEMENT, Walk::run(lead)),
    }
}

fn note_errand(cx: &mut Context, verb: &str) {
    let note = match cx.task::<Walk>(Subsystem::MOVEMENT) {
        Some(walk) => format!("{verb} his patrol, on the way to {}", walk.to),
        None => format!("{verb} his patrol, at a halt"),
    };
    cx.owner.body.deeds.push(Deed::Note(note));
}
