//! An alertness as saves and data files hold it. Bands go by name, so a file can override one.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Alertness, Band, Progress};
use crate::Game;
use crate::save::Purpose;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Alertness")]
struct Saved<Bands> {
    bands: Bands,
    max: f32,
    #[serde(default)]
    hysteresis: f32,
    #[serde(default)]
    grace: Duration,
    #[serde(default, rename = "_progress")]
    progress: Progress,
}

impl<G: Game> Serialize for Alertness<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { ref bands, max, hysteresis, grace, progress } = self;
        if Purpose::current() == Purpose::Comparison {
            return Saved { bands: bands.id, max, hysteresis, grace, progress }
                .serialize(serializer);
        }
        let bands: BTreeMap<_, _> = bands.iter().map(|(name, band)| (name, band)).collect();
        Saved { bands, max, hysteresis, grace, progress }.serialize(serializer)
    }
}

impl<'de, G: Game> Deserialize<'de> for Alertness<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { bands, max, hysteresis, grace, progress } =
            Saved::<BTreeMap<String, Band<G>>>::deserialize(deserializer)?;
        if progress.band >= bands.len().max(1) || progress.level < 0.0 || progress.level.is_nan() {
            return Err(D::Error::custom("its level is in none of its bands"));
        }
        let alertness = Self::new(max, bands).and_then(|it| it.with_hysteresis(hysteresis));
        Ok(Self { grace, progress, ..alertness.map_err(D::Error::custom)? })
    }
}
