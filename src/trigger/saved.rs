//! Triggers as a save holds them. These names are part of the save format.

use std::collections::{BTreeMap, VecDeque};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Armed, TriggerId, Triggers};
use crate::time::Nanos;

/// The parameters are borrowed to save and owned to load.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Triggers")]
enum Saved<T, N> {
    V1 { clock: Nanos, next_id: u64, armed: T, raised: N },
}

impl<A: Serialize> Serialize for Triggers<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { now: clock, next_id, ref armed, ref raised, .. } = self;
        Saved::V1 { clock, next_id, armed, raised }.serialize(serializer)
    }
}

impl<'de, A: Deserialize<'de>> Deserialize<'de> for Triggers<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved::<BTreeMap<TriggerId, Armed<A>>, VecDeque<String>>::V1 {
            clock,
            next_id,
            armed,
            raised,
        } = Saved::deserialize(deserializer)?;
        if next_id > u64::MAX / 2
            || armed.last_key_value().is_some_and(|(last, _)| last.0 >= next_id)
        {
            return Err(D::Error::custom(format_args!(
                "no triggers can have {next_id} as their next id"
            )));
        }
        let mut triggers = Self { now: clock, next_id, raised, ..Self::new() };
        armed.into_iter().for_each(|(id, armed)| triggers.insert(id, armed));
        Ok(triggers)
    }
}
