//! The work of the twelve tasks, which every implementation shares.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::DEPTH;
use crate::workload::{Body, mix};

pub trait Work {
    fn new(roll: u64) -> Self;
    /// Takes one turn, and says whether it is done.
    fn step(&mut self, body: &mut Body) -> bool;
}

/// Calls `$with!` with the twelve types, four for each subsystem.
macro_rules! for_each_job {
    ($with:ident) => {
        $with! {
            0 Glance, 1 Listen, 2 Sweep, 3 Track,
            4 March, 5 Dodge, 6 FollowPath, 7 Circle,
            8 Aim, 9 Reload, 10 Volley, 11 Combo
        }
    };
}
pub(super) use for_each_job;

/// The number and the roll of each job in a fresh queue.
pub fn plan(lane: usize, body: &Body) -> impl Iterator<Item = (usize, u64)> + use<> {
    let seed = u64::from(body.acc) << 32 ^ body.x as u64;
    (0..DEPTH).map(move |place| {
        let roll = mix(seed.wrapping_add(place));
        (lane * 4 + roll as usize % 4, roll >> 2)
    })
}

/// Declares jobs that play one value of a table in each turn.
macro_rules! table_jobs {
    ($($name:ident [$item:ty; $len:literal] $mark:literal),*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name([$item; $len], u8);

        impl Work for $name {
            fn new(roll: u64) -> Self {
                Self(from_fn(|at| (roll >> at) as $item), 2 + (roll % 7) as u8)
            }

            fn step(&mut self, body: &mut Body) -> bool {
                self.1 -= 1;
                body.note((self.0[usize::from(self.1) * 5 % $len] as u32) ^ $mark);
                self.1 == 0
            }
        }
    )*};
}

table_jobs!(
    Listen [u8; 3] 11, Sweep [u32; 8] 12, Track [u32; 18] 13,
    Reload [u16; 4] 14, Volley [u32; 10] 15, Combo [u64; 16] 16
);

/// Declares jobs that count down and nudge the body.
macro_rules! counting_jobs {
    ($($name:ident $mark:literal $nudge:literal),*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name(u8);

        impl Work for $name {
            fn new(roll: u64) -> Self {
                Self(1 + (roll % 9) as u8)
            }

            fn step(&mut self, body: &mut Body) -> bool {
                self.0 -= 1;
                body.note($mark);
                body.y += $nudge * (i32::from(self.0 % 2) * 2 - 1);
                self.0 == 0
            }
        }
    )*};
}

counting_jobs!(Glance 4 0, Dodge 5 1, Aim 6 0);

/// Declares jobs that take one step towards each of some points near the route.
macro_rules! moving_jobs {
    ($($name:ident $len:literal),*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        pub struct $name([(i32, i32); $len], u8);

        impl Work for $name {
            fn new(roll: u64) -> Self {
                let offset = |shift: usize| (roll >> shift & 15) as i32;
                Self(from_fn(|at| (offset(at), offset(at + 20))), 3 + (roll % 8) as u8)
            }

            fn step(&mut self, body: &mut Body) -> bool {
                self.1 -= 1;
                let ((x, y), (dx, dy)) = (body.route[0], self.0[usize::from(self.1) % self.0.len()]);
                body.note($len);
                body.step_to((x + dx, y + dy)) || self.1 == 0
            }
        }
    )*};
}

moving_jobs!(March 1, Circle 4, FollowPath 12);
