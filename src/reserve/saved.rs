//! Reservations as a save holds them. Who holds and waits for each resource follows from the claims.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Filed, Reservations, Resource, Verdict};
use crate::time::Nanos;

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Reservations")]
enum Saved<C> {
    V1 {
        /// Sorted.
        resources: Vec<(Resource, u32)>,
        /// By their turns.
        claims: Vec<C>,
        filed: u64,
        clock: Nanos,
        spent: Vec<(Nanos, u64, Resource)>,
        stirred: Vec<Resource>,
        verdicts: Vec<Verdict>,
    },
}

impl Serialize for Reservations {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let added = self.resources.iter().filter_map(|(id, it)| Some((id.clone(), it.capacity?)));
        let (mut resources, mut claims) =
            (Vec::from_iter(added), Vec::from_iter(self.agents.values().flatten()));
        resources.sort_unstable();
        claims.sort_unstable_by_key(|claim| claim.turn);
        Saved::V1 {
            resources,
            claims,
            filed: self.filed,
            clock: self.clock,
            spent: self.spent.iter().cloned().collect(),
            stirred: Vec::from_iter(BTreeSet::from_iter(self.stirred.iter().cloned())),
            verdicts: self.verdicts.clone(),
        }
        .serialize(to)
    }
}

impl<'de> Deserialize<'de> for Reservations {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        restore(Saved::deserialize(from)?)
            .map_err(|fault| de::Error::custom(format_args!("no reservations can be so: {fault}")))
    }
}

fn restore(saved: Saved<Filed>) -> Result<Reservations, &'static str> {
    let Saved::V1 { resources, claims, filed, clock, spent, stirred, verdicts } = saved;
    let mut board = Reservations { filed, clock, stirred, verdicts, ..Reservations::default() };
    for (resource, capacity) in resources {
        board.resources.entry(resource).or_default().capacity = Some(capacity);
    }
    let mut last_turn = 0;
    for claim in claims {
        if claim.turn <= last_turn || claim.turn > filed || filed == u64::MAX {
            return Err("its claims are out of order");
        }
        if !claim.standing.is_live() {
            return Err("it holds a claim that has ended");
        }
        last_turn = claim.turn;
        board.enter(claim);
    }
    spent.into_iter().for_each(|(until, turn, resource)| board.add_spent(until, turn, resource));
    if board.resources.values().any(|it| it.capacity.is_some_and(|capacity| it.taken > capacity)) {
        return Err("a resource has more holders than slots");
    }
    Ok(board)
}
