//! Moving several agents into a crowd, so that they still know each other.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Agent, Crowd, Group};
use crate::{Address, Game, SaveError, ids};

/// A slot would have to be used four billion times to reach this generation, so its ids name nobody.
const NOBODY: u32 = ids::RESERVED_GENERATION - 1;

impl<G: Game, B: Serialize + DeserializeOwned> Crowd<G, B> {
    /// Inserts copies of agents that were [removed](Self::remove) from one crowd, and gives their new ids in the same
    /// order. Each [`Address`] that one of them holds of another, in its mind or its body, is
    /// [translated](Address::translate) to the new id.
    ///
    /// `others` pairs any further old addresses with what they are to become, such as the player's with itself. A
    /// group's stays as it is. Any other address becomes one that no agent has, so no mail goes to a stranger.
    ///
    /// It fails if an agent cannot be saved, and the crowd is then unchanged.
    pub fn insert_together(
        &mut self,
        agents: &[Agent<G, B>],
        others: &[(Address, Address)],
    ) -> Result<Vec<Address>, SaveError> {
        let mut coming = self.ids.clone();
        let moved = agents.iter().map(|agent| (agent.mind.address(), Address::new(coming.take())));
        let mut known = BTreeMap::from_iter(others.iter().copied().chain(moved));
        known.insert(Address::default(), Address::default());
        let mut translate = |old: Address| {
            let nobody = Address::new(ids::compose(NOBODY, known.len() as u32));
            *known.entry(old).or_insert(if Group::at(old).is_some() { old } else { nobody })
        };
        let copies = agents.iter().map(|agent| Address::translate(agent, &mut translate));
        let mut copies = copies.collect::<Result<Vec<_>, _>>()?;
        // What they have sent waits until all of its receivers are here.
        let outboxes =
            Vec::from_iter(copies.iter_mut().map(|it| Vec::from_iter(it.mind.take_mail())));
        Ok(self.for_host(|crowd, deliveries| {
            let ids = Vec::from_iter(copies.into_iter().map(|it| crowd.add_member(it, deliveries)));
            outboxes.into_iter().flatten().for_each(|letter| crowd.dispatch(letter, deliveries));
            ids
        }))
    }
}
