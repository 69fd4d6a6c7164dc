//! What a mind keeps only if it has used a polite stop, a nested state, a request or an alarm.

use super::family::{Family, LastChild};
use super::tickets::{Book, Tickets};
use super::waiting::Waiting;
use crate::mind::{Game, Mind};

/// What an alarm calls.
pub(crate) type Ring<G> = fn(&mut Mind<G>);

pub(in crate::mind) struct Extras<G: Game> {
    pub(in crate::mind) waiting: Waiting<G>,
    pub(in crate::mind) family: Family,
    pub(in crate::mind) last_children: Vec<LastChild<G>>,
    pub(in crate::mind) tickets: Tickets<G>,
    /// It is not saved: a restore finds it in the registry.
    pub(in crate::mind) ring: Option<Ring<G>>,
}

impl<G: Game> Extras<G> {
    #[cold]
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            waiting: Waiting::new(),
            family: Family::default(),
            last_children: Vec::new(),
            tickets: Tickets { book: Book::default(), events: Vec::new() },
            ring: None,
        })
    }

    /// Whether it holds nothing to save.
    pub(in crate::mind) fn is_empty(&self) -> bool {
        !self.waiting.has_work(0)
            && self.family.is_flat()
            && self.last_children.is_empty()
            && self.tickets.book.count == 0
    }

    pub(super) fn duplicate(&self) -> Box<Self> {
        Box::new(Self {
            waiting: self.waiting.clone(),
            family: self.family.clone(),
            last_children: self.last_children.clone(),
            tickets: Tickets {
                book: self.tickets.book.duplicate(),
                events: self.tickets.events.clone(),
            },
            ring: self.ring,
        })
    }
}
