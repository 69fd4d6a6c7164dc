//! One update of a crowd.

use std::time::Duration;

use super::block::{Block, Span};
use super::budget::Budget;
use super::thinker::Lend;
use super::{Agent, Commands, Crowd, Thinker, Thought};
use crate::{Address, Game};

/// What happened in one [`Crowd::update`].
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
}

/// An agent that is gone: see [`Report::despawned`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Despawned<B> {
    /// Where it was.
    pub address: Address,
    /// Its body, after the last hook.
    pub body: B,
}

/// An agent that another has spawned: see [`Report::spawned`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spawned {
    /// The new agent.
    pub address: Address,
    /// The agent that asked for it.
    pub parent: Address,
}

/// Says which of a block's agents think.
pub(super) type Choose<G, B> = fn(&mut Block<G, B>, Span) -> u64;

/// Runs blocks, on one thread or several.
pub(super) trait Runner<G: Game, B> {
    /// Returns how many agents thought.
    fn run(&mut self, blocks: &mut [Block<G, B>], span: Span, choose: Choose<G, B>) -> usize;

    fn lend(&mut self) -> impl Lend<G, B>;
}

struct Serial<F>(F);

impl<G: Game, B, F: Lend<G, B>> Runner<G, B> for Serial<F> {
    fn run(&mut self, blocks: &mut [Block<G, B>], span: Span, choose: Choose<G, B>) -> usize {
        let run = |block: &mut Block<G, B>| {
            let seats = choose(block, span);
            block.run(seats, span, &mut self.0)
        };
        blocks.iter_mut().map(run).sum()
    }

    fn lend(&mut self) -> impl Lend<G, B> {
        &mut self.0
    }
}

#[cfg(feature = "parallel")]
struct Parallel<F>(F);

#[cfg(feature = "parallel")]
impl<G: Game, B: Send, F> Runner<G, B> for Parallel<F>
where
    F: Fn(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought + Sync,
{
    fn run(&mut self, blocks: &mut [Block<G, B>], span: Span, choose: Choose<G, B>) -> usize {
        use rayon::prelude::*;

        let run = |block: &mut Block<G, B>| {
            let seats = choose(block, span);
            block.run(seats, span, &mut &self.0)
        };
        blocks.par_iter_mut().map(run).sum()
    }

    fn lend(&mut self) -> impl Lend<G, B> {
        &self.0
    }
}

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
        let mut runner = Parallel(lend);
        #[cfg(not(feature = "parallel"))]
        let mut runner = Serial(lend);
        self.update_with(dt, &mut runner)
    }

    fn update_with(&mut self, dt: Duration, runner: &mut impl Runner<G, B>) -> Report<B> {
        let mut report =
            Report { thinks: 0, postponed: 0, spawned: Vec::new(), despawned: Vec::new() };
        if !self.leaving.is_empty() {
            self.apply_commands(&mut runner.lend(), &mut report);
        }

        let span = Span { before: self.now, now: self.now + dt.into() };
        while let Some(letter) = self.post.take_due(span.now) {
            self.deliver(letter);
        }
        self.now = span.now;

        (report.thinks, report.postponed) = match self.budget {
            Budget::Unlimited => {
                let all_due: Choose<G, B> = |block, span| block.alarms.ring(span.now);
                (runner.run(&mut self.blocks.all, span, all_due), 0)
            }
            _ => self.think_within_budget(span, runner),
        };

        self.apply_commands(&mut runner.lend(), &mut report);
        report
    }

    fn apply_commands(&mut self, lend: &mut impl Lend<G, B>, report: &mut Report<B>) {
        let blocks = self.blocks.all.iter_mut().enumerate();
        let mut busy = std::mem::take(&mut self.busy_blocks);
        busy.extend(blocks.filter(|(_, block)| !block.commands.is_empty()).map(|(at, _)| at));
        for &at in &busy {
            self.leaving.extend(self.blocks.all[at].commands.despawns.drain(..));
        }

        // A clean-up may give commands of its own, and so end further agents.
        let mut last_words = Commands::new();
        while let Some(id) = self.leaving.pop_first() {
            let body = self.shut_down(id, lend, &mut last_words);
            report.despawned.extend(body.map(|body| Despawned { address: id, body }));
            self.leaving.extend(last_words.despawns.drain(..));
        }

        for &at in &busy {
            let spawns = std::mem::take(&mut self.blocks.all[at].commands.spawns);
            report.spawned.extend(spawns.into_iter().map(|it| self.adopt(it)));
        }
        report.spawned.extend(last_words.spawns.into_iter().map(|it| self.adopt(it)));

        for at in busy.drain(..) {
            let mut mail = std::mem::take(&mut self.blocks.all[at].commands.mail);
            mail.drain(..).for_each(|letter| self.dispatch(letter));
            self.blocks.all[at].commands.mail = mail;
        }
        last_words.mail.into_iter().for_each(|letter| self.dispatch(letter));
        self.busy_blocks = busy;
    }

    fn adopt(&mut self, (parent, child): (Address, Agent<G, B>)) -> Spawned {
        Spawned { address: self.insert(child), parent }
    }

    /// Gives an agent its clean-up, removes it, and returns its body.
    fn shut_down(
        &mut self,
        id: Address,
        lend: &mut impl Lend<G, B>,
        commands: &mut Commands<G, B>,
    ) -> Option<B> {
        let mut agent = self.remove(id)?;
        self.count_dropped(agent.mail.len());
        if !agent.mind.has_despawned() {
            commands.asker = id;
            lend(Thinker::to_shut_down(&mut agent.mind), &mut agent.body, commands);
        }
        commands.mail.extend(agent.mind.take_mail());
        Some(agent.body)
    }
}
