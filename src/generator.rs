//! The random number generator that is saved with its agent.

use std::convert::Infallible;

use rand::rngs::Xoshiro128PlusPlus;
use rand::{SeedableRng, TryRng};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::save::{SaveError, codec};

/// A random number generator that draws the same values on every platform and after a restore.
///
/// It is xoshiro128++, so it is not for secrets. Draw from it with [`rand::RngExt`], which the
/// prelude brings in.
///
/// ```
/// use npc_mind::{Generator, rand::RngExt};
///
/// let roll: u32 = Generator::new(7).random_range(1..=6);
/// assert_eq!(roll, Generator::new(7).random_range(1..=6));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator(Xoshiro128PlusPlus);

impl Generator {
    /// A generator whose whole sequence follows from `seed`.
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    /// What a save holds of it.
    pub(crate) fn state(&self) -> Result<u128, SaveError> {
        codec::fixed_bytes(&self.0).map(u128::from_le_bytes)
    }

    pub(crate) fn from_state<E: de::Error>(state: u128) -> Result<Self, E> {
        if state == 0 {
            return Err(E::custom("a generator's state is never zero"));
        }
        Ok(Self(Xoshiro128PlusPlus::from_seed(state.to_le_bytes())))
    }
}

impl TryRng for Generator {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

// Saved as one number, so that no save depends on the names of rand's private fields. Text
// formats get it in hex, because many of them cannot hold 128 bits.
impl Serialize for Generator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let state = self.state().map_err(serde::ser::Error::custom)?;
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{state:032x}"))
        } else {
            serializer.serialize_u128(state)
        }
    }
}

impl<'de> Deserialize<'de> for Generator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;

        let state = if deserializer.is_human_readable() {
            let hex = String::deserialize(deserializer)?;
            u128::from_str_radix(&hex, 16).map_err(|_| {
                D::Error::custom(format_args!("generator state {hex:?} is not 32 hex digits"))
            })?
        } else {
            u128::deserialize(deserializer)?
        };
        Self::from_state(state)
    }
}
