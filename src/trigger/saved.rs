//! Triggers as a save holds them. These names are part of the save format.

use std::collections::{BTreeMap, VecDeque};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::limit::DEFAULT_LIMIT;
use super::{Armed, TriggerId, Triggers};
use crate::generator::Generator;
use crate::time::Nanos;

/// The parameters are borrowed to save and owned to load.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Triggers")]
enum Saved<T, N> {
    V1 {
        clock: Nanos,
        next_id: u64,
        armed: T,
        raised: N,
    },
    /// Written only by triggers in which `rng`, `limit` or `dropped` is not at its default.
    V2 {
        clock: Nanos,
        next_id: u64,
        armed: T,
        raised: N,
        rng: Generator,
        limit: u32,
        dropped: u64,
    },
}

impl<A: Serialize> Serialize for Triggers<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { now: clock, next_id, ref armed, ref raised, ref rng, limit, dropped, .. } =
            self;
        let saved = if *rng == Generator::new(0) && limit == DEFAULT_LIMIT && dropped == 0 {
            Saved::V1 { clock, next_id, armed, raised }
        } else {
            Saved::V2 { clock, next_id, armed, raised, rng: rng.clone(), limit, dropped }
        };
        saved.serialize(serializer)
    }
}

impl<'de, A: Deserialize<'de>> Deserialize<'de> for Triggers<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        type Loaded<A> = Saved<BTreeMap<TriggerId, Armed<A>>, VecDeque<String>>;
        let (mut triggers, armed) = match Loaded::<A>::deserialize(deserializer)? {
            Saved::V1 { clock, next_id, armed, raised } => {
                (Self { now: clock, next_id, raised, ..Self::new() }, armed)
            }
            Saved::V2 { limit: 0, .. } => {
                return Err(D::Error::custom("no triggers can have a limit of 0"));
            }
            Saved::V2 { clock, next_id, armed, raised, rng, limit, dropped } => {
                (Self { now: clock, next_id, raised, rng, limit, dropped, ..Self::new() }, armed)
            }
        };
        let next_id = triggers.next_id;
        if next_id > u64::MAX / 2
            || armed.last_key_value().is_some_and(|(last, _)| last.0 >= next_id)
        {
            return Err(D::Error::custom(format_args!(
                "no triggers can have {next_id} as their next id"
            )));
        }
        armed.into_iter().for_each(|(id, armed)| triggers.insert(id, armed));
        Ok(triggers)
    }
}
