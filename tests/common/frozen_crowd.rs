//! The crowd behind `fixtures/saves/crowd-1.save`. Like `frozen.rs`, it never changes.
#![allow(dead_code, reason = "each program that includes it uses its own part")]

use std::time::Duration;

use npc_mind::crowd::{Agent, Budget, Group};
use npc_mind::{Crowd, Mind};
use serde::{Deserialize, Serialize};

use crate::frozen::{Body, Frozen, Roam, Signal};

#[derive(Serialize, Deserialize)]
pub struct Throng {
    pub crowd: Crowd<Frozen, Body>,
    /// On its way to a crowd.
    pub traveller: Option<Agent<Frozen, Body>>,
}

impl Throng {
    /// A crowd caught with something of every kind set or pending.
    pub fn busy() -> Self {
        let (ms, [fast, still]) = (Duration::from_millis, [1, 2].map(Group::new));
        let mut crowd = Crowd::new();
        let ids =
            [0, 1, 2, 3, 4, 5, 6, 7].map(|it| crowd.spawn(Mind::new(Roam, it), Body::default()));
        crowd.set_interval(ids[1], ms(100)).unwrap();
        crowd.set_interval(ids[2], ms(70)).unwrap();
        crowd.set_time_scale(ids[2], 0.75).unwrap();
        crowd.set_time_scale(fast, 1.5).unwrap();
        [1, 2, 3].into_iter().for_each(|at| crowd.join(ids[at], fast).unwrap());
        crowd.join(ids[4], still).unwrap();
        crowd.set_budget(Budget::Thinks(5));

        let mut throng = Self { crowd, traveller: None };
        throng.run(100);
        let crowd = &mut throng.crowd;
        crowd.pause(still).unwrap();
        crowd.send_after(fast, ms(900), Signal::Bang);
        crowd.send_after(ids[0], ms(300), Signal::Bang);
        crowd.send_after(ids[2], ms(500), Signal::Bang);
        crowd.hurry(ids[1]).unwrap();
        crowd.despawn(ids[5]).unwrap();
        throng.traveller = crowd.remove(ids[2]);
        throng
    }

    pub fn run(&mut self, frames: u32) {
        if let Some(agent) = self.traveller.take() {
            self.crowd.insert(agent);
        }
        for _ in 0..frames {
            self.crowd.update(Duration::from_millis(16), |thinker, body, _| thinker.think(body));
        }
    }
}
