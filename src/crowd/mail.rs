//! Delivering events to agents and groups, at once or after a delay.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BinaryHeap};
use std::time::Duration;

use super::block::Blocks;
use super::limit::OWN_ROOM;
use super::panics::{self, During, Incident};
use super::{Crowd, Group};
use crate::mind::Caught;
use crate::time::Nanos;
use crate::{Address, Game, Mail};

/// The sender of the host's letters. No agent has this id.
const HOST: Address = Address::new(0);

/// A run of deliveries with no think between them, so that no agent gains room.
pub(super) struct Deliveries<'a> {
    is_for_host: bool,
    /// What is left of the shared room for events. It is counted when the first letter needs it.
    room: Option<usize>,
    /// The groups that have been mailed since the shared room ran out. Without this, each of a
    /// million letters that nobody has room for would visit every member.
    full_groups: BTreeMap<Group, FullGroup>,
    panics: &'a mut Vec<Incident>,
}

struct FullGroup {
    size: u64,
    /// The members that may have room of their own left.
    with_room: Vec<Address>,
}

impl<'a> Deliveries<'a> {
    pub(super) fn within_limit(panics: &'a mut Vec<Incident>) -> Self {
        Self { is_for_host: false, room: None, full_groups: BTreeMap::new(), panics }
    }

    /// The crowd's limit refuses none of these.
    pub(super) fn for_host(panics: &'a mut Vec<Incident>) -> Self {
        Self { is_for_host: true, room: Some(0), ..Self::within_limit(panics) }
    }
}

/// One letter on its way into the minds of its receivers.
struct Handover<'a> {
    now: Nanos,
    from: Address,
    is_from_host: bool,
    /// The game is asked once for each letter, when there proves to be a receiver.
    is_urgent: Option<bool>,
    limit: u32,
    room: &'a mut Option<usize>,
    dropped: u64,
    panics: &'a mut Vec<Incident>,
}

impl Handover<'_> {
    fn room<G: Game, B>(&mut self, blocks: &mut Blocks<G, B>) -> usize {
        *self.room.get_or_insert_with(|| blocks.room_for_events(self.limit))
    }

    /// Gives an agent the event, and says whether the crowd had room for it.
    fn give<G: Game, B>(
        &mut self,
        blocks: &mut Blocks<G, B>,
        id: Address,
        event: impl FnOnce() -> G::Event,
    ) -> bool {
        if blocks.get(id).is_some_and(|member| member.mind.waiting_events() >= OWN_ROOM) {
            let room = self.room(blocks);
            if room == 0 && !self.is_from_host {
                self.dropped += 1;
                return false;
            }
            *self.room = Some(room.saturating_sub(1));
        }
        let event = event();
        let is_urgent = *self.is_urgent.get_or_insert_with(|| {
            // If the game panics on an event, that is still delivered, as not urgent.
            Caught::catch(|| G::is_urgent(&event)).unwrap_or_else(|caught| {
                self.panics.push(Incident { agent: id, during: During::Delivery, caught });
                false
            })
        });
        blocks.change(id, self.now, |member| {
            member.mind.record_sender(self.from, &event);
            member.receive(event, is_urgent, self.now);
            self.dropped += member.mind.take_newly_dropped();
        });
        true
    }
}

/// Mail. `to` is an agent's id or a [`Group`].
impl<G: Game, B> Crowd<G, B> {
    /// Leaves an event for an agent's next think, or for that of each agent in a group.
    ///
    /// It ends a sleep. It does not shorten a think interval unless it is
    /// [urgent](Game::is_urgent).
    pub fn send(&mut self, to: impl Into<Address>, event: G::Event) {
        self.send_after(to, Duration::ZERO, event);
    }

    /// Like [`send`](Self::send), in the update in which `delay` has passed on the crowd's clock.
    /// A group's letter goes to whoever is in it then.
    pub fn send_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        let mail = Mail::new(HOST, to.into(), delay.into(), event);
        self.for_host(|crowd, deliveries| crowd.dispatch(mail, deliveries));
    }

    /// How many letters have been dropped, in all, because the agent that they were for had left
    /// or was despawned before their time, or [for lack of room](Self::mail_over_limit). Events
    /// that were waiting in an agent's mind when it left are not counted.
    pub fn dropped_mail(&self) -> u64 {
        self.dropped_mail
    }

    pub(super) fn count_dropped(&mut self, letters: usize) {
        self.dropped_mail = self.dropped_mail.saturating_add(letters as u64);
    }

    pub(super) fn can_receive(&self, to: Address) -> bool {
        Group::at(to).is_some() || self.contains(to)
    }

    /// Does work that delivers mail outside an update. A panic goes on when the work is done.
    pub(super) fn for_host<T>(&mut self, work: impl FnOnce(&mut Self, &mut Deliveries) -> T) -> T {
        let (mut panics, over_limit_before) = (Vec::new(), self.mail_over_limit);
        let result = work(self, &mut Deliveries::for_host(&mut panics));
        self.warn_of_limit(over_limit_before);
        if !panics.is_empty() {
            panics::propagate(panics);
        }
        result
    }

    pub(super) fn dispatch(&mut self, mail: Mail<G>, deliveries: &mut Deliveries) {
        if mail.delay == Nanos::ZERO || !self.can_receive(mail.to) {
            self.deliver(mail, deliveries);
        } else if deliveries.is_for_host || self.delayed.has_room(mail.to, self.mail_limit) {
            self.delayed.hold(mail, self.now);
        } else {
            self.count_over_limit(1);
        }
    }

    pub(super) fn deliver(&mut self, mail: Mail<G>, deliveries: &mut Deliveries) {
        let agent = mail.to;
        if let Err(caught) = Caught::catch(|| self.hand_over(mail, deliveries)) {
            deliveries.panics.push(Incident { agent, during: During::Delivery, caught });
        }
    }

    fn hand_over(&mut self, mail: Mail<G>, deliveries: &mut Deliveries) {
        let (from, to, event) = (mail.from, mail.to, mail.into_event());
        let mut handover = Handover {
            now: self.now,
            from,
            is_from_host: deliveries.is_for_host || from == HOST,
            is_urgent: None,
            limit: self.mail_limit,
            room: &mut deliveries.room,
            dropped: 0,
            panics: deliveries.panics,
        };
        let Self { blocks, groups, .. } = self;
        match Group::at(to) {
            Some(group) if handover.room(blocks) > 0 || handover.is_from_host => {
                for id in groups.members(group).filter(|&id| id != from) {
                    handover.give(blocks, id, || event.clone());
                }
            }
            Some(group) => {
                let full = deliveries.full_groups.entry(group).or_insert_with(|| {
                    let with_room = Vec::from_iter(groups.members(group));
                    FullGroup { size: with_room.len() as u64, with_room }
                });
                let mut tried = 0;
                full.with_room.retain(|&id| {
                    tried += u64::from(id != from);
                    id == from || handover.give(blocks, id, || event.clone())
                });
                handover.dropped += full.size - u64::from(groups.has(group, from)) - tried;
            }
            None if self.leaving.contains(&to) || blocks.get(to).is_none() => self.count_dropped(1),
            None => _ = handover.give(blocks, to, || event),
        }
        self.count_over_limit(handover.dropped);
    }
}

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

/// Mail that waits for its time.
///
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
    fn has_room(&self, to: Address, limit: u32) -> bool {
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
