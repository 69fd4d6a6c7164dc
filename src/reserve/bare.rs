//! Settling the claims of minds that are in no crowd.

use std::time::Duration;

use super::Reservations;
use crate::mind::Claims;
use crate::{Address, Game, Mind};

/// Two minds that have claims have the same address, so neither could be answered. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("two minds with claims have the address {0}: give each its own, with `Mind::with_address`")]
pub struct SharedAddress(Address);

impl Reservations {
    /// Settles the claims of bare minds, and wakes those that get an answer. Call it once in each frame, after the
    /// thinks and after any [`remove`](Self::remove). `dt` counts down the times of [`Claim::once_in`](super::Claim::once_in).
    ///
    /// Give it every mind, in any order. An agent that is left out has gone, and loses what it holds. So a mind that
    /// is dropped leaks nothing.
    ///
    /// It fails if two of the minds that have claims share an address.
    pub fn settle<'a, G: Game>(
        &mut self,
        dt: Duration,
        minds: impl IntoIterator<Item = &'a mut Mind<G>>,
    ) -> Result<(), SharedAddress> {
        let is_involved = |mind: &&mut Mind<G>| {
            mind.may_have_claim_news() || mind.claims().is_some_and(Claims::is_busy)
        };
        let mut minds =
            Vec::from_iter(minds.into_iter().filter(is_involved).map(|it| (it.address(), it)));
        minds.sort_unstable_by_key(|&(address, _)| address);
        if let Some([(address, _), _]) = minds.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(SharedAddress(*address));
        }
        self.pass(dt.into());
        let mut gone =
            Vec::from_iter(self.agents.keys().copied().filter(|&it| find(&minds, it).is_none()));
        gone.sort_unstable();
        gone.into_iter().for_each(|agent| self.dismiss(agent, None));
        self.answer(&mut minds);
        for (address, mind) in &mut minds {
            if mind.may_have_claim_news() || !self.knows(*address) {
                self.file(*address, mind.claims());
                mind.mark_claims_seen();
            }
        }
        self.grant();
        self.answer(&mut minds);
        Ok(())
    }

    fn answer<G: Game>(&mut self, minds: &mut [(Address, &mut Mind<G>)]) {
        for verdict in self.take_verdicts() {
            if let Some(at) = find(minds, verdict.agent) {
                minds[at].1.answer_claim(verdict.number, verdict.standing);
            }
        }
    }
}

fn find<T>(minds: &[(Address, T)], agent: Address) -> Option<usize> {
    minds.binary_search_by_key(&agent, |&(address, _)| address).ok()
}
