//! One update of a crowd: its steps, what agents ask for during it, and its report.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::agent::Member;
use super::block::{Block, SEATS};
use super::limit::{Burst, MailRoom, OWN_ROOM, shared_events};
use super::mail::Deliveries;
use super::panics::{During, Incident};
use super::think::{Lend, Step, Tally, run_parallel, run_serial};
use super::{Agent, Budget, Crowd, Panicked, Thinker, Thought};
use crate::mind::Caught;
use crate::{Address, Game, Mail, Mind, ids};

impl<G: Game, B> Crowd<G, B> {
    /// Lets `dt` pass, and each agent that is due think once.
    ///
    /// 1. Agents that the host has despawned are shut down and removed.
    /// 2. Delayed mail whose time comes within `dt` is delivered.
    /// 3. The agents that are due think, as far as the [`Budget`] goes.
    /// 4. What they asked for applies: despawns, then spawns, then mail, then reservations.
    ///
    /// `lend` runs for each think and each shut-down. It makes the game's owner from the body and
    /// whatever else it borrows, and passes that to [`Thinker::think`].
    ///
    /// # Panics
    ///
    /// If a hook or `lend` does, but only once the update is finished for every other agent. To get
    /// panics in the report instead, see [`set_on_panic`](Self::set_on_panic).
    #[inline]
    pub fn update(
        &mut self,
        dt: Duration,
        mut lend: impl FnMut(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought,
    ) -> Report<B> {
        self.update_with(dt, &mut lend, run_serial)
    }

    /// Like [`update`](Self::update), on the threads of the current rayon pool.
    ///
    /// The results are the same on any number of threads, so long as `lend` changes nothing but
    /// what it is given. Without the `parallel` feature it stays on this thread.
    pub fn update_parallel(
        &mut self,
        dt: Duration,
        lend: impl Fn(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought + Sync,
    ) -> Report<B>
    where
        B: Send,
    {
        self.update_with(dt, &mut &lend, run_parallel)
    }

    #[inline]
    pub(super) fn update_with<L: Lend<G, B>>(
        &mut self,
        dt: Duration,
        lend: &mut L,
        run: impl Fn(&mut [Block<G, B>], Step, &mut L, &mut Tally),
    ) -> Report<B> {
        let (before, has_budget) = (self.now, self.budget != Budget::Unlimited);
        let step =
            Step { before, now: before + dt.into(), has_budget, mail_limit: self.mail_limit };
        let mut report = std::mem::replace(&mut self.unreported, Report::empty());
        let (mut tally, over_limit_before) = (Tally::new(step), self.mail_over_limit);
        if !self.leaving.is_empty() {
            self.apply_commands(lend, &mut report, &mut tally.panics);
        }

        // For what the host has done since the last update.
        self.settle_claims();
        let mut deliveries = Deliveries::within_limit(&mut tally.panics);
        while let Some(letter) = self.delayed.take_due(step.now) {
            self.deliver(letter, &mut deliveries);
        }
        self.now = step.now;

        if has_budget {
            report.postponed =
                self.think_within_budget(|blocks| run(blocks, step, lend, &mut tally));
        } else {
            run(&mut self.blocks.all, step, lend, &mut tally);
        }
        report.thinks = tally.thinks;
        self.count_over_limit(tally.room.dropped);

        self.apply_commands(lend, &mut report, &mut tally.panics);
        self.reservations.pass(dt.into());
        self.settle_claims();
        self.warn_of_limit(over_limit_before);
        if !tally.panics.is_empty() {
            self.handle_panics(tally.panics, &mut report);
        }
        report
    }

    #[inline]
    fn apply_commands(
        &mut self,
        lend: &mut impl Lend<G, B>,
        report: &mut Report<B>,
        panics: &mut Vec<Incident>,
    ) {
        let blocks = self.blocks.all.iter_mut().enumerate();
        let mut busy = std::mem::take(&mut self.busy_blocks);
        busy.extend(blocks.filter(|(_, block)| !block.commands.is_empty()).map(|(at, _)| at));
        self.enforce_limit(&busy);
        let (mut commands, mut room) = (Commands::new(), MailRoom::new(self.mail_limit));
        for &at in &busy {
            let Commands { spawns, despawns, asking, claiming, .. } =
                &mut self.blocks.all[at].commands;
            self.leaving.extend(despawns.drain(..));
            self.asking.extend(asking.drain(..));
            self.claiming.append(claiming);
            commands.spawns.extend(std::mem::take(spawns));
        }

        // A clean-up may give commands of its own, and so end further agents.
        while let Some(id) = self.leaving.pop_first() {
            if self.clean_up(id, lend, &mut commands, panics)
                && let Some(Agent { mut mind, body, mail, .. }) = self.remove(id)
            {
                // The mail for it is lost, but not the mail that it has sent.
                self.count_dropped(mail.len());
                commands.collect(&mut mind, &mut room);
                if let Err(caught) = Caught::catch(|| drop((mind, mail))) {
                    panics.push(Incident { agent: id, during: During::CleanUp, caught });
                }
                report.despawned.push(Despawned { address: id, body });
            }
            self.leaving.extend(commands.despawns.drain(..));
        }
        self.count_over_limit(room.dropped);

        for (parent, child) in commands.spawns {
            let address = self.add_member(child, &mut Deliveries::for_host(panics));
            report.spawned.push(Spawned { address, parent });
        }

        let mut deliveries = Deliveries::within_limit(panics);
        for at in busy.drain(..) {
            let mut mail = std::mem::take(&mut self.blocks.all[at].commands.mail);
            mail.drain(..).for_each(|letter| self.dispatch(letter, &mut deliveries));
            self.blocks.all[at].commands.mail = mail;
        }
        commands.mail.into_iter().for_each(|letter| self.dispatch(letter, &mut deliveries));
        self.busy_blocks = busy;
    }

    /// Shuts an agent's mind down, and says whether the agent can now be removed.
    #[inline]
    fn clean_up(
        &mut self,
        id: Address,
        lend: &mut impl Lend<G, B>,
        commands: &mut Commands<G, B>,
        panics: &mut Vec<Incident>,
    ) -> bool {
        let Some(Member { pace, mind, .. }) = self.blocks.get_mut(id) else { return false };
        // A panic can come between `cx.despawn()` and the shut-down that follows it.
        if mind.has_despawned() && mind.is_shut_down() {
            return true;
        }
        pace.catch_up(mind, self.now);
        let (state, slot) = (mind.state_name(), ids::slot(id.id()));
        let Err(caught) = self.blocks.all[slot / SEATS].shut_down(slot % SEATS, lend, commands)
        else {
            return true;
        };
        let Some(Member { pace, mind, .. }) = self.blocks.get(id) else { return false };

        // A shut-down that starts also ends, whatever its hooks do. If this one has not, there was
        // no owner for it. The agent waits for one more try, and must not think meanwhile.
        let during = match mind.is_shut_down() {
            true => During::CleanUp,
            false => During::Lending { is_last_try: pace.is_set_aside },
        };
        let incident = Incident { agent: id, during, caught: caught.in_state(state) };
        let must_wait = during == During::Lending { is_last_try: false };
        if must_wait {
            self.put_aside(incident.describe());
        }
        panics.push(incident);
        !must_wait
    }
}

/// Spawns and despawns from inside a think. Put it in the owner to let tasks and states use it.
///
/// They apply when every agent has thought, so nobody misses a think: first the despawns, then
/// the spawns. The update's [`Report`] has the new ids.
pub struct Commands<G: Game, B> {
    /// The agent that has it now.
    pub(super) asker: Address,
    /// Each with its parent.
    spawns: Vec<(Address, Agent<G, B>)>,
    despawns: Vec<Address>,
    asking: Vec<Address>,
    claiming: Vec<Address>,
    pub(super) mail: Vec<Mail<G>>,
    pub(super) bursts: Vec<Burst>,
}

impl<G: Game, B> Commands<G, B> {
    /// Commands that no crowd will carry out, for making an owner outside an update, as in a test.
    pub fn new() -> Self {
        Self {
            asker: Address::default(),
            spawns: Vec::new(),
            despawns: Vec::new(),
            asking: Vec::new(),
            claiming: Vec::new(),
            mail: Vec::new(),
            bursts: Vec::new(),
        }
    }

    /// Asks for [`Crowd::spawn`].
    pub fn spawn(&mut self, mind: Mind<G>, body: B) {
        self.insert(Agent::new(mind, body));
    }

    /// Asks for [`Crowd::insert`].
    pub fn insert(&mut self, agent: Agent<G, B>) {
        self.spawns.push((self.asker, agent));
    }

    /// Shuts an agent down and removes it, unless it has left already.
    ///
    /// An agent that ends itself calls `cx.despawn()` instead, which also stops its think.
    pub fn despawn(&mut self, id: Address) {
        self.despawns.push(id);
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.spawns.is_empty()
            && self.despawns.is_empty()
            && self.asking.is_empty()
            && self.claiming.is_empty()
            && self.mail.is_empty()
            && self.bursts.is_empty()
    }

    /// Takes over what a mind has asked for through its contexts, and drops its events and letters
    /// that do not fit in `room`.
    #[inline(always)]
    pub(super) fn collect(&mut self, mind: &mut Mind<G>, room: &mut MailRoom) {
        if mind.may_have_output() {
            self.collect_output(mind, room);
        }
    }

    #[inline(never)]
    fn collect_output(&mut self, mind: &mut Mind<G>, room: &mut MailRoom) {
        room.dropped += mind.take_newly_dropped();
        let shared_from = self.mail.len() + OWN_ROOM;
        mind.take_mail().for_each(|letter| self.mail.push(letter));
        if self.mail.len() > shared_from || shared_events(mind) > 0 {
            let start = shared_from.min(self.mail.len());
            room.trim(mind, start..self.mail.len(), &mut self.mail);
            let seat = ids::slot(mind.address().id()) % SEATS;
            self.bursts.push(Burst { seat, letters: start..self.mail.len() });
        }
        if mind.may_have_requests() {
            self.asking.push(mind.address());
        }
        if mind.may_have_claim_news() {
            self.claiming.push(mind.address());
        }
        if mind.has_despawned() {
            self.despawn(mind.address());
        }
    }
}

impl<G: Game, B> Default for Commands<G, B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, B> fmt::Debug for Commands<G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands")
            .field("spawns", &self.spawns.len())
            .field("despawns", &self.despawns)
            .finish_non_exhaustive()
    }
}

/// What happened in one [`Crowd::update`].
///
/// After updates that ended in a panic, `spawned` and `despawned` start with theirs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<B> {
    /// How many agents thought.
    pub thinks: usize,
    /// How many more were due, and wait for a later update because of the [`Budget`].
    pub postponed: usize,
    /// The agents that [`Commands`] added, in order.
    pub spawned: Vec<Spawned>,
    /// The agents that were shut down and removed.
    pub despawned: Vec<Despawned<B>>,
    /// The panics, under [`OnPanic::SetAside`](super::OnPanic::SetAside), in an order that does
    /// not depend on threads.
    pub panics: Vec<Panicked>,
}

impl<B> Report<B> {
    pub(super) fn empty() -> Self {
        let (spawned, despawned, panics) = (Vec::new(), Vec::new(), Vec::new());
        Self { thinks: 0, postponed: 0, spawned, despawned, panics }
    }
}

/// An agent that is gone: see [`Report::despawned`].
// The names of its fields, and of those of `Spawned`, are part of the save format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Despawned<B> {
    /// Where it was.
    pub address: Address,
    /// Its body, after the last hook.
    pub body: B,
}

/// An agent that another has spawned: see [`Report::spawned`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spawned {
    /// The new agent.
    pub address: Address,
    /// The agent that asked for it.
    pub parent: Address,
}
