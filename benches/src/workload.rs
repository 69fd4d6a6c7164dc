//! What both workloads share: the body, the noises and the checksum.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const FRAME: Duration = Duration::from_millis(16);

/// One implementation of a workload, with all of its agents.
pub trait Run {
    fn frame(&mut self, frame: u64);
    fn checksum(&mut self) -> u64;
    /// Frees the room that serde leaves at the end of a long list.
    fn shrink_to_fit(&mut self) {}
}

/// A named way to build a [`Run`] of some number of agents.
#[derive(Clone, Copy)]
pub struct Contender {
    pub name: &'static str,
    pub build: fn(u64) -> Box<dyn Run>,
    /// Whether it must reach the enum's checksum.
    pub is_exact: bool,
    pub most_agents: u64,
}

impl Contender {
    pub const fn new(name: &'static str, build: fn(u64) -> Box<dyn Run>) -> Self {
        Self { name, build, is_exact: true, most_agents: u64::MAX }
    }
}

#[inline]
pub fn mix(z: u64) -> u64 {
    let z = z.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ z >> 31
}

#[inline]
pub fn hears_noise(agent: u64, frame: u64) -> bool {
    mix(agent << 32 | frame).is_multiple_of(200)
}

/// 48 bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    pub x: i32,
    pub y: i32,
    pub route: [(i32, i32); 4],
    pub waypoint: u16,
    /// Only the trees use it: a noise has come, and no task has seen to it yet.
    pub is_alarmed: bool,
    pub acc: u32,
}

impl Body {
    pub fn new(agent: u64) -> Self {
        let h = mix(agent << 32 | 0xFFFF_FFFF);
        let (x, y) = ((h % 1024) as i32, ((h >> 16) % 1024) as i32);
        let (w, d) = (8 + ((h >> 32) % 13) as i32, 8 + ((h >> 48) % 13) as i32);
        let route = [(x + w, y), (x + w, y + d), (x, y + d), (x, y)];
        Self { x, y, route, waypoint: 0, is_alarmed: false, acc: 0 }
    }

    #[inline]
    pub fn note(&mut self, activity: u32) {
        self.acc = self.acc.wrapping_mul(31).wrapping_add(activity);
    }

    /// Takes one step, and says whether it has arrived.
    #[inline]
    pub fn step_to(&mut self, (x, y): (i32, i32)) -> bool {
        self.x += (x - self.x).signum();
        self.y += (y - self.y).signum();
        (self.x, self.y) == (x, y)
    }

    #[inline]
    pub fn walk(&mut self) -> bool {
        self.note(1);
        self.step_to(self.route[self.waypoint as usize % 4])
    }

    #[inline]
    pub fn wait(&mut self, left: &mut u8) -> bool {
        self.note(2);
        *left -= 1;
        if *left == 0 {
            self.waypoint = (self.waypoint + 1) % 4;
        }
        *left == 0
    }

    #[inline]
    pub fn look(&mut self, left: &mut u8) -> bool {
        self.note(3);
        *left -= 1;
        *left == 0
    }
}

pub fn checksum<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> u64 {
    let values =
        bodies.into_iter().flat_map(|body| [body.x as u64, body.y as u64, body.acc.into()]);
    values.fold(0, |sum, value| mix(sum ^ value))
}
