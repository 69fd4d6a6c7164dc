//! What guards are about. `guards.toml` gives these their parameters, and adds states of its own.
//!
//! `Patrol` stays at the bottom of the stack. The others are tied to bands of the guard's alertness,
//! and are pushed over it, so when he calms down the patrol goes on from where it was suspended.

use std::time::Duration;

use npc_mind::behaviour::{Alertness, Bark, Choose, Facts, Sequence, Source};
use npc_mind::prelude::*;
use npc_mind::register_source;
use npc_mind::reserve::Claim;
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::guard::{Castle, Clues, Deed, Stimulus};
use crate::tasks::{CallForHelp, Fight, Goal, LookAround, Walk, Watch};

type Context<'a, 'o> = StateContext<'a, 'o, Castle>;

fn alert(clues: &mut Clues) -> &mut Alertness<Castle> {
    &mut clues.alert
}

/// Follows the alertness, and sleeps until that falls or an event comes.
fn steer(cx: &mut Context) {
    Alertness::steer(cx, alert);
    cx.sleep(cx.memory.alert.time_left_in_band(cx.now()));
}

/// Idle: walks the round.
#[derive(Clone, Serialize, Deserialize)]
pub struct Patrol {
    step: Duration,
    shrug: Bark,
}
register_state!(Castle, Patrol);

impl Patrol {
    fn walk_on(&self, cx: &mut Context) {
        let glances = cx.rng.random_range(1..=2);
        cx.queue_task(Subsystem::MOVEMENT, Walk::new(Goal::Round, self.step));
        cx.queue_task(Subsystem::MOVEMENT, LookAround { glances });
    }
}

impl State<Castle> for Patrol {
    fn init(&mut self, cx: &mut Context) {
        cx.set_standing(Subsystem::SENSES, true);
        cx.set_standing(Subsystem::COMMUNICATION, true);
        cx.queue_task(Subsystem::SENSES, Watch);
        self.walk_on(cx);
    }

    fn think(&mut self, cx: &mut Context) {
        Alertness::escalate(cx, alert);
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
        self.shrug.say(cx);
    }
}

/// Stops and stares.
#[derive(Clone, Serialize, Deserialize)]
pub struct Suspicious {
    say: Bark,
}
register_state!(Castle, Suspicious);

impl State<Castle> for Suspicious {
    fn init(&mut self, cx: &mut Context) {
        say_if_roused(cx, &self.say);
    }

    fn think(&mut self, cx: &mut Context) {
        cx.owner.body.face(cx.memory.lead);
        steer(cx);
    }
}

/// The spots to search: every other cell within three of the lead.
#[derive(Serialize, Deserialize)]
struct NearLead;
register_source!(Castle, NearLead);

impl Source<Castle> for NearLead {
    type Target = Cell;

    fn candidates(&self, facts: &Facts<Castle>) -> impl Iterator<Item = (u64, Cell)> {
        let near = (-3..=3)
            .flat_map(move |y| (-3..=3).map(move |x| facts.memory.lead.plus(Cell { x, y })));
        near.filter(|&at| at.x % 2 == 0 && at.y % 2 == 0 && !facts.owner.world.blocks(at))
            .map(|at| (u64::from(at.y as u16) << 16 | u64::from(at.x as u16), at))
    }
}

/// Goes to the lead, and shares the search round it with the other guards.
#[derive(Clone, Serialize, Deserialize)]
pub struct Searching {
    step: Duration,
    say: Bark,
}
register_state!(Castle, Searching);

impl State<Castle> for Searching {
    fn init(&mut self, cx: &mut Context) {
        say_if_roused(cx, &self.say);
        make_for_lead(cx, self.step);
    }

    fn think(&mut self, cx: &mut Context) {
        steer(cx);
    }

    fn on_event(&mut self, cx: &mut Context, _: &Stimulus) {
        make_for_lead(cx, self.step);
    }

    fn on_task_finished(&mut self, cx: &mut Context, _: &FinishedTask<Castle>) {
        if cx.is_idle(Subsystem::MOVEMENT) {
            let search = Sequence::new()
                .then(Walk::new(Goal::Chosen, self.step.saturating_mul(2)))
                .then(LookAround { glances: 1 });
            // No two guards make for one spot, and one that has been searched is left alone for a while.
            let spot = Claim::one("spot").with_capacity(1).once_in(Duration::from_secs(20));
            cx.queue_task(Subsystem::MOVEMENT, LookAround { glances: 1 });
            cx.queue_task(
                Subsystem::MOVEMENT,
                Choose::new(NearLead, search).near_best(0.0).reserving(spot),
            );
        }
    }
}

/// Runs, shouts and fights, all at once, while `Watch` goes on looking.
#[derive(Clone, Serialize, Deserialize)]
pub struct Chase {
    step: Duration,
    cry: Bark,
    curse: Bark,
}
register_state!(Castle, Chase);

impl State<Castle> for Chase {
    fn init(&mut self, cx: &mut Context) {
        make_for_lead(cx, self.step);
        cx.push_task(Subsystem::COMMUNICATION, CallForHelp { cry: self.cry.clone() });
        cx.queue_task(Subsystem::ACTION, Fight);
    }

    fn think(&mut self, cx: &mut Context) {
        steer(cx);
    }

    fn on_event(&mut self, cx: &mut Context, _: &Stimulus) {
        make_for_lead(cx, self.step);
    }

    fn on_finish(&mut self, cx: &mut Context) {
        self.curse.say(cx);
    }
}

fn say_if_roused(cx: &mut Context, bark: &Bark) {
    if !cx.memory.alert.has_fallen(cx.now()) {
        bark.say(cx);
    }
}

/// A walk that is already bound for the lead follows it, and loses no stride.
fn make_for_lead(cx: &mut Context, step: Duration) {
    if !matches!(cx.task(Subsystem::MOVEMENT), Some(Walk { to: Goal::Lead, .. })) {
        cx.clear_tasks(Subsystem::MOVEMENT);
        cx.queue_task(Subsystem::MOVEMENT, Walk::new(Goal::Lead, step));
    }
}

fn note_errand(cx: &mut Context, verb: &str) {
    let note = match cx.task(Subsystem::MOVEMENT) {
        Some(Walk { to: Goal::Cell(to), .. }) => format!("{verb} his patrol, on the way to {to}"),
        _ => format!("{verb} his patrol, at a halt"),
    };
    cx.owner.body.deeds.push(Deed::Note(note));
}
