//! Mail that waits for its time.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};

use super::Group;
use super::limit::OWN_ROOM;
use crate::time::Nanos;
use crate::{Address, Game, Mail};

/// When a letter is due, and then the order of sending.
type DueOrder = Reverse<(Nanos, u64)>;

struct Letter<G: Game>(DueOrder, Mail<G>);

impl<G: Game> Letter<G> {
    /// The mail, with the delay that it has left.
    fn at(self, now: Nanos) -> Mail<G> {
        let Self(Reverse((due, _)), mut mail) = self;
        mail.delay = due - now;
        mail
    }
}

/// Letters are kept by receiver, so that one who leaves takes its own without a search. Heaps
/// keep their room, so a steady flow of mail allocates nothing.
pub(super) struct DelayedMail<G: Game> {
    boxes: BTreeMap<Address, BinaryHeap<Letter<G>>>,
    /// Whose box to open when. It may name letters that have since been taken.
    agenda: BinaryHeap<(DueOrder, Address)>,
    held: usize,
    /// How many of those are beyond the room that each box has of its own.
    shared: usize,
    sent: u64,
}

/// Groups never leave, so they share one box.
fn box_of(to: Address) -> Address {
    if Group::at(to).is_some() { Group::new(0).into() } else { to }
}

impl<G: Game> DelayedMail<G> {
    pub(super) fn has_room(&self, to: Address, limit: u32) -> bool {
        self.shared < limit as usize
            || self.boxes.get(&box_of(to)).is_none_or(|letters| letters.len() < OWN_ROOM)
    }

    pub(super) fn hold(&mut self, mail: Mail<G>, now: Nanos) {
        let order = Reverse((now + mail.delay, self.sent));
        self.sent += 1;
        self.held += 1;
        let owner = box_of(mail.to);
        self.agenda.push((order, owner));
        let letters = self.boxes.entry(owner).or_default();
        self.shared += usize::from(letters.len() >= OWN_ROOM);
        letters.push(Letter(order, mail));
    }

    /// The next letter that is due by `now`.
    pub(super) fn take_due(&mut self, now: Nanos) -> Option<Mail<G>> {
        loop {
            let &(_, to) = self.agenda.peek().filter(|(Reverse((due, _)), _)| *due <= now)?;
            self.agenda.pop();
            let Some(letters) = self.boxes.get_mut(&to) else { continue };
            let letter = letters.pop()?;
            self.held -= 1;
            self.shared -= usize::from(letters.len() >= OWN_ROOM);
            return Some(letter.at(now));
        }
    }

    /// The letters for an agent that leaves for good, in the order of delivery.
    pub(super) fn take_all_for(&mut self, id: Address, now: Nanos) -> Vec<Mail<G>> {
        let letters = self.boxes.remove(&id).unwrap_or_default();
        self.held -= letters.len();
        self.shared -= letters.len().saturating_sub(OWN_ROOM);
        if self.agenda.len() > self.held * 2 {
            self.agenda.retain(|(_, to)| self.boxes.contains_key(to));
        }
        in_order(letters.into_vec(), now)
    }

    /// A copy of every letter, in the order of delivery.
    pub(super) fn list(&self, now: Nanos) -> Vec<Mail<G>> {
        in_order(self.boxes.values().flatten().cloned().collect(), now)
    }
}

fn in_order<G: Game>(mut letters: Vec<Letter<G>>, now: Nanos) -> Vec<Mail<G>> {
    letters.sort_unstable_by_key(|letter| letter.0.0);
    letters.into_iter().map(|letter| letter.at(now)).collect()
}

impl<G: Game> Default for DelayedMail<G> {
    fn default() -> Self {
        Self { boxes: BTreeMap::new(), agenda: BinaryHeap::new(), held: 0, shared: 0, sent: 0 }
    }
}

impl<G: Game> Clone for DelayedMail<G> {
    fn clone(&self) -> Self {
        Self { boxes: self.boxes.clone(), agenda: self.agenda.clone(), ..*self }
    }
}

impl<G: Game> Clone for Letter<G> {
    fn clone(&self) -> Self {
        Self(self.0, self.1.clone())
    }
}

impl<G: Game> Ord for Letter<G> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<G: Game> PartialOrd for Letter<G> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<G: Game> PartialEq for Letter<G> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<G: Game> Eq for Letter<G> {}
