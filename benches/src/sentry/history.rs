//! Sentries that did one unusual thing before their patrols. It should not slow them afterwards.

use npc_mind::Address;
use npc_mind::behaviour::{Cooldown, Sequence};
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use super::minds::{Look, Patrol, Sentry};
use crate::hosts::Noise;
use crate::workload::{Body, FRAME};

pub fn after_a_letter(agent: u64) -> Mind<Sentry> {
    let mut mind = prepare(Errand::Letter, agent);
    assert_eq!(mind.take_mail().count(), 1);
    mind
}

pub fn after_a_request(agent: u64) -> Mind<Sentry> {
    let mut mind = Mind::new(Patrol, agent);
    mind.clear_tasks(Subsystem::ACTION);
    mind
}

/// The cooldown is over by the second frame.
pub fn after_a_cooldown(agent: u64) -> Mind<Sentry> {
    prepare(Errand::Cooldown, agent)
}

/// Runs the errand on a spare body, so that the real one ends with the enum's checksum.
fn prepare(errand: Errand, agent: u64) -> Mind<Sentry> {
    let mut mind = Mind::new(Prepare { errand, is_done: false }, agent);
    mind.think(&mut Body::new(agent), FRAME);
    assert!(mind.state::<Prepare>().is_some_and(|state| state.is_done));
    mind
}

#[derive(Clone, Serialize, Deserialize)]
enum Errand {
    Letter,
    Cooldown,
}

/// Runs an errand in its first think, and becomes a patrol in its second.
#[derive(Clone, Serialize, Deserialize)]
struct Prepare {
    errand: Errand,
    is_done: bool,
}
register_state!(Sentry, Prepare);

impl State<Sentry> for Prepare {
    fn think(&mut self, cx: &mut StateContext<Sentry>) {
        if self.is_done {
            return cx.switch_state(Patrol);
        }
        self.is_done = true;
        match self.errand {
            Errand::Letter => cx.mail(Address::new(0), Noise),
            Errand::Cooldown => {
                cx.queue_task(Subsystem::SENSES, Cooldown::new("errand", FRAME, Sequence::new()));
            }
        }
    }

    /// It looks round after a noise in the first frame, as a patrol would.
    fn on_event(&mut self, cx: &mut StateContext<Sentry>, _: &Noise) {
        cx.push_state(Look);
    }

    fn on_resume(&mut self, cx: &mut StateContext<Sentry>) {
        cx.switch_state(Patrol);
    }
}
