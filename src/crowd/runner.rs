//! Running a crowd's blocks, on one thread or several.

use super::block::{Block, Span};
use super::limit::MailRoom;
use super::panics::Incident;
use super::thinker::Lend;
use crate::Game;

/// Says which of a block's agents think.
pub(super) type Choose<G, B> = fn(&mut Block<G, B>, Span) -> u64;

/// What comes of blocks that run one after another.
pub(super) struct Tally {
    pub(super) thinks: usize,
    pub(super) room: MailRoom,
    /// In the order of the agents' slots.
    pub(super) panics: Vec<Incident>,
}

impl Tally {
    pub(super) fn new(mail_limit: u32) -> Self {
        Self { thinks: 0, room: MailRoom::new(mail_limit), panics: Vec::new() }
    }

    #[cfg(feature = "parallel")]
    fn add(&mut self, mut later: Self) {
        self.thinks += later.thinks;
        self.room.dropped += later.room.dropped;
        self.panics.append(&mut later.panics);
    }
}

pub(super) trait Runner<G: Game, B> {
    fn run(
        &mut self,
        blocks: &mut [Block<G, B>],
        span: Span,
        choose: Choose<G, B>,
        tally: &mut Tally,
    );

    /// It has the type that `run` hands to the blocks, so their loop is compiled only once.
    fn lend(&mut self) -> &mut impl Lend<G, B>;
}

pub(super) struct Serial<F>(pub(super) F);

impl<G: Game, B, F: Lend<G, B>> Runner<G, B> for Serial<F> {
    #[inline]
    fn run(
        &mut self,
        blocks: &mut [Block<G, B>],
        span: Span,
        choose: Choose<G, B>,
        tally: &mut Tally,
    ) {
        for block in blocks {
            let seats = choose(block, span);
            block.run(seats, span, &mut self.0, tally);
        }
    }

    fn lend(&mut self) -> &mut impl Lend<G, B> {
        &mut self.0
    }
}

#[cfg(feature = "parallel")]
pub(super) struct Parallel<'a, F> {
    pub(super) lend: &'a F,
    pub(super) mail_limit: u32,
}

#[cfg(feature = "parallel")]
impl<G: Game, B: Send, F> Runner<G, B> for Parallel<'_, F>
where
    F: Fn(super::Thinker<'_, G>, &mut B, &mut super::Commands<G, B>) -> super::Thought + Sync,
{
    fn run(
        &mut self,
        blocks: &mut [Block<G, B>],
        span: Span,
        choose: Choose<G, B>,
        tally: &mut Tally,
    ) {
        use rayon::prelude::*;

        let start = || Tally::new(self.mail_limit);
        let run = |mut tally: Tally, block: &mut Block<G, B>| {
            let seats = choose(block, span);
            block.run(seats, span, &mut &*self.lend, &mut tally);
            tally
        };
        // Both `fold` and `reduce` keep the order of the blocks.
        tally.add(blocks.par_iter_mut().fold(start, run).reduce(start, |mut earlier, later| {
            earlier.add(later);
            earlier
        }));
    }

    fn lend(&mut self) -> &mut impl Lend<G, B> {
        &mut self.lend
    }
}
