//! One update of a crowd.

use std::time::Duration;

use super::alarms::SEATS;
use super::block::Span;
use super::budget::Budget;
use super::limit::MailRoom;
use super::mail::Deliveries;
use super::member::Member;
use super::panics::{During, Incident};
use super::runner::{Choose, Runner, Serial, Tally};
use super::thinker::Lend;
use super::{Agent, Commands, Crowd, Despawned, Report, Spawned, Thinker, Thought};
use crate::mind::Caught;
use crate::{Address, Game, ids};

impl<G: Game, B> Crowd<G, B> {
    /// Lets `dt` pass, and each agent that is due think once.
    ///
    /// 1. Agents that the host has despawned are shut down and removed.
    /// 2. Delayed mail whose time comes within `dt` is delivered.
    /// 3. The agents that are due think, as far as the [`Budget`] goes.
    /// 4. What they asked for applies: despawns, then spawns, then mail.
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
        lend: impl FnMut(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought,
    ) -> Report<B> {
        self.update_with(dt, &mut Serial(lend))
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
        #[cfg(feature = "parallel")]
        let mut runner = super::runner::Parallel { lend: &lend, mail_limit: self.mail_limit };
        #[cfg(not(feature = "parallel"))]
        let mut runner = Serial(lend);
        self.update_with(dt, &mut runner)
    }

    #[inline]
    fn update_with(&mut self, dt: Duration, runner: &mut impl Runner<G, B>) -> Report<B> {
        let mut report = self.unreported.start_report();
        let (mut tally, over_limit_before) = (Tally::new(self.mail_limit), self.mail_over_limit);
        if !self.leaving.is_empty() {
            self.apply_commands(runner.lend(), &mut report, &mut tally.panics);
        }

        let span = Span { before: self.now, now: self.now + dt.into() };
        let mut delivery = Deliveries::within_limit(&mut tally.panics);
        while let Some(letter) = self.delayed.take_due(span.now) {
            self.deliver(letter, &mut delivery);
        }
        self.now = span.now;

        match self.budget {
            Budget::Unlimited => {
                let all_due: Choose<G, B> = |block, span| block.alarms.mark_due(span.now);
                runner.run(&mut self.blocks.all, span, all_due, &mut tally);
            }
            _ => report.postponed = self.think_within_budget(span, runner, &mut tally),
        }
        report.thinks = tally.thinks;
        self.count_over_limit(tally.room.dropped);

        self.apply_commands(runner.lend(), &mut report, &mut tally.panics);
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
        for &at in &busy {
            self.leaving.extend(self.blocks.all[at].commands.despawns.drain(..));
        }

        // A clean-up may give commands of its own, and so end further agents.
        let (mut from_clean_ups, mut room) = (Commands::new(), MailRoom::new(self.mail_limit));
        while let Some(id) = self.leaving.pop_first() {
            if self.clean_up(id, lend, &mut from_clean_ups, panics) {
                let body = self.take_body(id, &mut from_clean_ups, &mut room, panics);
                report.despawned.extend(body.map(|body| Despawned { address: id, body }));
            }
            self.leaving.extend(from_clean_ups.despawns.drain(..));
        }
        self.count_over_limit(room.dropped);

        for &at in &busy {
            let spawns = std::mem::take(&mut self.blocks.all[at].commands.spawns);
            report.spawned.extend(spawns.into_iter().map(|it| self.adopt(it, panics)));
        }
        report.spawned.extend(from_clean_ups.spawns.into_iter().map(|it| self.adopt(it, panics)));

        let mut delivery = Deliveries::within_limit(panics);
        for at in busy.drain(..) {
            let mut mail = std::mem::take(&mut self.blocks.all[at].commands.mail);
            mail.drain(..).for_each(|letter| self.dispatch(letter, &mut delivery));
            self.blocks.all[at].commands.mail = mail;
        }
        from_clean_ups.mail.into_iter().for_each(|letter| self.dispatch(letter, &mut delivery));
        self.busy_blocks = busy;
    }

    fn adopt(
        &mut self,
        (parent, child): (Address, Agent<G, B>),
        panics: &mut Vec<Incident>,
    ) -> Spawned {
        Spawned { address: self.add_member(child, &mut Deliveries::for_host(panics)), parent }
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

    /// Removes an agent for good, but for the mail that it has sent.
    fn take_body(
        &mut self,
        id: Address,
        commands: &mut Commands<G, B>,
        room: &mut MailRoom,
        panics: &mut Vec<Incident>,
    ) -> Option<B> {
        let Agent { mut mind, body, mail, .. } = self.remove(id)?;
        self.count_dropped(mail.len());
        room.admit(&mut mind, &mut commands.mail);
        if let Err(caught) = Caught::catch(|| drop((mind, mail))) {
            panics.push(Incident { agent: id, during: During::CleanUp, caught });
        }
        Some(body)
    }
}
