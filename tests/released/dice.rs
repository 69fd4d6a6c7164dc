//! The games' own generator, so that no new version of a dependency can change them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// SplitMix64. Tasks carry one as their script, so a restore must bring it back.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }

    pub fn fork(&mut self) -> Self {
        Self(self.next())
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u32) as usize]
    }

    /// A sleep or a delay. Most are round, so that they often end exactly on a think.
    pub fn time(&mut self) -> Duration {
        match self.below(40) {
            0 => Duration::MAX,
            1 => Duration::from_secs(60),
            2..6 => Duration::ZERO,
            6..14 => Duration::from_nanos(self.below(90_000_000).into()),
            _ => Duration::from_millis(self.pick(&[10, 10, 20, 30, 50, 80])),
        }
    }
}
