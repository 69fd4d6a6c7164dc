//! All that a think must see to besides its turn: the host's requests, events, mail and observers.

use std::collections::VecDeque;

use super::claims::{Claimant, ClaimsMut};
use super::extras::Extras;
use super::ledger::Ledger;
use super::order::Order;
use super::stack::Top;
use crate::mind::observer::{MindEvent, Observers, event_word};
use crate::mind::{Address, Game, Mail, Mind, StateChange, StoredEvent};
use crate::time::{Moment, Nanos};

/// How many events can wait in a mind, and how many letters in its outbox. Events that multiply
/// in each think would otherwise fill all memory.
pub(in crate::mind) const MAX_WAITING: usize = 1 << 20;

/// What most minds never need. One that does keeps the block, so that it allocates only once.
pub(in crate::mind) struct Pending<G: Game> {
    pub(in crate::mind) requests: VecDeque<Order<G>>,
    /// Those behind [`Backlog::first_event`].
    pub(in crate::mind) events: VecDeque<StoredEvent<G>>,
    pub(in crate::mind) outbox: VecDeque<Mail<G>>,
    pub(in crate::mind) ledger: Ledger,
    extras: Option<Box<Extras<G>>>,
    /// How many events and letters there has been no room for.
    pub(in crate::mind) dropped: u64,
    /// Those of them that have not been [taken](Mind::take_newly_dropped). It is not saved.
    newly_dropped: u64,
    /// The states seen once a think's changes start to look like a loop.
    pub(in crate::mind) looping_states: Vec<&'static str>,
    /// They are neither saved nor cloned.
    observers: Observers,
}

// The bits of `Backlog::flags`. All but `DESPAWNED` mean "may have": one that is left set costs
// only a closer look.
const EVENTS: u16 = 1;
const REQUESTS: u16 = 2;
const OBSERVERS: u16 = 4;
/// Letters in the outbox, or a count of newly dropped events.
const OUTPUT: u16 = 8;
const DESPAWNED: u16 = 16;
/// Anything else that rules out the fast path: see [`Backlog::set_plain`].
const NOT_PLAIN: u16 = 32;
/// A suspended task that still listens. Only then does an event look past the front of each queue.
const SUSPENDED_LISTENERS: u16 = 64;
/// Something in [`Waiting`](super::waiting::Waiting) to see to.
const STOPPING: u16 = 128;
/// The top state has a parent. This one is exact.
const NESTED: u16 = 256;
/// A state whose parent a patch may have changed.
const MOVED_STATES: u16 = 512;
/// A request or a claim whose time can run out, or an alarm.
pub(super) const DEADLINES: u16 = 1024;
/// A new or void request, for the host to take.
const TICKETS: u16 = 2048;
/// Its last state has ended, and it has not warned of a dropped event since.
const JUST_RESTING: u16 = 4096;
/// A change to its claims that no settlement has seen.
pub(super) const CLAIM_NEWS: u16 = 8192;
/// A task that gets no turns, for lack of what it has claimed.
pub(super) const BARRED: u16 = 16384;
/// Those that give a think nothing to do.
const PASSIVE: u16 = OUTPUT | SUSPENDED_LISTENERS | TICKETS | JUST_RESTING | CLAIM_NEWS | BARRED;

// The last two fields are those that a plain think reads. The mind's clock follows them.
#[repr(C)]
pub(in crate::mind) struct Backlog<G: Game> {
    pending: Option<Box<Pending<G>>>,
    /// The agent's own, for its mail and its warnings.
    pub(in crate::mind) address: Address,
    /// The oldest waiting event. One at a time is the common case, and this keeps that off the heap.
    pub(in crate::mind) first_event: Option<StoredEvent<G>>,
    pub(in crate::mind) top: Top,
    /// What there is to do, so that a think need not look through `pending`.
    flags: u16,
}

impl<G: Game> Backlog<G> {
    pub(in crate::mind) fn new() -> Self {
        let address = Address::default();
        Self { pending: None, address, first_event: None, top: Top::Thinkless, flags: NOT_PLAIN }
    }

    #[inline]
    pub(in crate::mind) fn get(&self) -> Option<&Pending<G>> {
        self.pending.as_deref()
    }

    /// Lends the block to change in any way. The next think then looks through it.
    pub(in crate::mind) fn open(&mut self) -> &mut Pending<G> {
        self.open_for(EVENTS | REQUESTS | OUTPUT)
    }

    #[inline]
    fn open_for(&mut self, flags: u16) -> &mut Pending<G> {
        self.flags |= flags;
        self.pending.get_or_insert_with(Pending::new)
    }

    /// Whether a think would have nothing to do before its turn, and nobody to tell of it.
    #[inline(always)]
    pub(in crate::mind) fn is_quiet(&self) -> bool {
        self.top == Top::Thinkless && self.flags & !(PASSIVE | NOT_PLAIN) == 0
    }

    /// Notes whether a think has left the mind plain: one subsystem is busy and took the last turn,
    /// none is disabled, and the top state has no `think`. Between thinks none of that can change.
    #[inline(always)]
    pub(in crate::mind) fn set_plain(&mut self, is_plain: bool) {
        self.flags = if is_plain { self.flags & !NOT_PLAIN } else { self.flags | NOT_PLAIN };
    }

    /// Whether the mind is plain, and nothing has come since. Mail that it has sent does not count.
    #[inline(always)]
    pub(in crate::mind) fn allows_fast_path(&self) -> bool {
        self.flags & !PASSIVE == 0
    }

    /// Whether it holds nothing to save.
    pub(in crate::mind) fn is_empty(&self) -> bool {
        self.first_event.is_none()
            && !self.has_despawned()
            && self.get().is_none_or(Pending::is_empty)
    }

    #[inline(always)]
    pub(in crate::mind) fn has_despawned(&self) -> bool {
        self.flags & DESPAWNED != 0
    }

    pub(in crate::mind) fn despawn(&mut self) {
        self.flags |= DESPAWNED;
    }

    #[inline]
    pub(in crate::mind) fn ledger(&self) -> &Ledger {
        if let Some(pending) = &self.pending { &pending.ledger } else { Ledger::EMPTY }
    }

    pub(in crate::mind) fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.open_for(0).ledger
    }

    #[inline]
    pub(in crate::mind) fn may_have_suspended_listeners(&self) -> bool {
        self.flags & SUSPENDED_LISTENERS != 0
    }

    pub(in crate::mind) fn set_suspended_listeners(&mut self, may_have: bool) {
        self.set_flag(SUSPENDED_LISTENERS, may_have);
    }

    #[inline]
    fn set_flag(&mut self, flag: u16, is_set: bool) {
        self.flags = self.flags & !flag | if is_set { flag } else { 0 };
    }

    /// Drops the waiting requests and events.
    pub(in crate::mind) fn drop_input(&mut self) {
        self.first_event = None;
        if let Some(pending) = &mut self.pending {
            pending.requests.clear();
            pending.events.clear();
            if let Some(extras) = &mut pending.extras {
                extras.waiting = super::waiting::Waiting::new();
            }
            pending.ledger.variables.scopes.clear();
        }
        self.flags &= !(STOPPING | JUST_RESTING);
    }
}

/// Declares a reader and a setter for each flag.
macro_rules! flags {
    ($($flag:ident: $get:ident, $set:ident;)*) => {$(
        #[inline(always)]
        pub(in crate::mind) fn $get(&self) -> bool {
            self.flags & $flag != 0
        }

        #[inline]
        pub(in crate::mind) fn $set(&mut self, is_set: bool) {
            self.set_flag($flag, is_set);
        }
    )*};
}

/// Polite stops, nested states, requests and claims.
impl<G: Game> Backlog<G> {
    flags! {
        STOPPING: may_be_stopping, set_stopping;
        NESTED: is_nested, set_nested;
        MOVED_STATES: may_have_moved_states, set_moved_states;
        DEADLINES: may_have_deadlines, set_deadlines;
        TICKETS: may_have_tickets, set_tickets;
        JUST_RESTING: is_just_resting, set_just_resting;
    }

    #[inline]
    pub(in crate::mind) fn extras(&self) -> Option<&Extras<G>> {
        if let Some(pending) = &self.pending { pending.extras.as_deref() } else { None }
    }

    #[inline(always)]
    pub(in crate::mind) fn may_have_claim_news(&self) -> bool {
        self.flags & CLAIM_NEWS != 0
    }

    #[inline(always)]
    pub(in crate::mind) fn may_have_barred_tasks(&self) -> bool {
        self.flags & BARRED != 0
    }

    pub(in crate::mind) fn claims_mut(&mut self) -> ClaimsMut<'_> {
        let Pending { ledger, observers, .. } =
            &mut **self.pending.get_or_insert_with(Pending::new);
        ClaimsMut { claims: &mut ledger.ties_mut().claims, observers, flags: &mut self.flags }
    }

    pub(in crate::mind) fn suspend_claim(
        &mut self,
        holder: Claimant,
        is_suspended: bool,
        now: Moment,
    ) {
        match self.ledger().claim(holder) {
            Some(_) if is_suspended => self.claims_mut().suspend(holder),
            Some(_) => self.claims_mut().resume(holder, now),
            None => {}
        }
    }

    /// When the time of a request or a claim next runs out, or the alarm rings.
    pub(in crate::mind) fn first_deadline(&self) -> Option<Nanos> {
        super::tickets::first_deadline(self.book(), self.ledger())
    }

    pub(in crate::mind) fn book(&self) -> Option<&super::tickets::Book> {
        if let Some(extras) = self.extras() { Some(&extras.tickets.book) } else { None }
    }

    /// Looks at the flag first, since to reach the extras of one mind among many is a cache miss.
    #[inline]
    pub(in crate::mind) fn extras_if(&self, flag: bool) -> Option<&Extras<G>> {
        if flag { self.extras() } else { None }
    }

    pub(in crate::mind) fn extras_mut(&mut self) -> &mut Extras<G> {
        self.open_for(0).extras.get_or_insert_with(Extras::new)
    }

    /// Whether a task can join the back of its queue with no more ado.
    #[inline(always)]
    pub(in crate::mind) fn has_simple_queues(&self) -> bool {
        self.flags & (STOPPING | NESTED) == 0
    }

    #[inline]
    pub(in crate::mind) fn waiting_change(&self) -> Option<StateChange> {
        if !self.may_be_stopping() {
            return None;
        }
        Some(self.extras()?.waiting.change.as_ref()?.change.by_name())
    }

    /// The place in the stack of the outermost active state, given that of the innermost.
    #[inline]
    pub(in crate::mind) fn base(&self, top: u8) -> u8 {
        match self.is_nested().then(|| self.extras()) {
            Some(Some(extras)) => extras.family.base,
            _ => top,
        }
    }
}

/// Requests.
impl<G: Game> Backlog<G> {
    pub(in crate::mind) fn requests(&mut self) -> &mut VecDeque<Order<G>> {
        &mut self.open_for(REQUESTS).requests
    }

    #[inline]
    pub(in crate::mind) fn has_requests(&self) -> bool {
        matches!(self.top, Top::Unstarted | Top::Missing)
            || self.flags & REQUESTS != 0 && self.get().is_some_and(|it| !it.requests.is_empty())
    }

    pub(in crate::mind) fn next_request(&mut self) -> Option<Order<G>> {
        self.pending.as_mut()?.requests.pop_front()
    }

    /// Clears the flags of requests and events. Call it once those that were waiting are done.
    #[inline]
    pub(in crate::mind) fn update_flags(&mut self) {
        if self.flags & (EVENTS | REQUESTS) != 0 {
            let events = if self.event_count() > 0 { EVENTS } else { 0 };
            let requests = if self.has_requests() { REQUESTS } else { 0 };
            self.flags = self.flags & !(EVENTS | REQUESTS) | events | requests;
        }
    }
}

/// Events and mail.
impl<G: Game> Backlog<G> {
    #[inline]
    pub(in crate::mind) fn event_count(&self) -> usize {
        if self.flags & EVENTS == 0 {
            debug_assert!(self.first_event.is_none());
            return 0;
        }
        usize::from(self.first_event.is_some()) + self.get().map_or(0, |it| it.events.len())
    }

    #[inline]
    pub(in crate::mind) fn send(&mut self, event: G::Event) {
        if self.event_count() > 0 {
            return self.send_behind_others(event);
        }
        self.first_event = Some(StoredEvent(event));
        self.flags |= EVENTS;
    }

    fn send_behind_others(&mut self, event: G::Event) {
        if self.event_count() >= MAX_WAITING {
            return self.count_dropped("queue of events", G::event_name(&event));
        }
        self.open_for(EVENTS).events.push_back(StoredEvent(event));
    }

    pub(in crate::mind) fn coming_events(&self) -> impl Iterator<Item = &G::Event> {
        let others = self.get().into_iter().flat_map(|pending| &pending.events);
        self.first_event.iter().chain(others).map(|event| &event.0)
    }

    #[inline]
    pub(in crate::mind) fn next_event(&mut self) -> Option<StoredEvent<G>> {
        self.first_event.take().or_else(|| self.pending.as_mut()?.events.pop_front())
    }

    pub(in crate::mind) fn mail(&mut self, to: Address, delay: Nanos, event: G::Event) {
        if self.open_for(OUTPUT).outbox.len() >= MAX_WAITING {
            return self.count_dropped("outbox", G::event_name(&event));
        }
        self.notify(MindEvent::MailSent { to, delay, event: &event });
        let letter = Mail::new(self.address, to, delay, event);
        self.open_for(OUTPUT).outbox.push_back(letter);
    }

    #[inline]
    pub(in crate::mind) fn next_letter(&mut self) -> Option<Mail<G>> {
        let pending = self.pending.as_mut().filter(|_| self.flags & OUTPUT != 0)?;
        if pending.outbox.is_empty() && pending.newly_dropped == 0 {
            self.flags &= !OUTPUT;
        }
        pending.outbox.pop_front()
    }

    /// Counts an event or a letter that there is no room for. Only the first gets a warning.
    #[cold]
    pub(in crate::mind) fn count_dropped(&mut self, place: &str, event_name: &str) {
        let (agent, pending) = (self.address, self.open_for(OUTPUT));
        if pending.dropped == 0 {
            let name = event_word(event_name);
            log::warn!(
                "agent {agent}: dropped `{name}`, because its {place} is full, with {MAX_WAITING}; \
                 look for an event that causes several more. `Mind::dropped_events` counts any others"
            );
        }
        pending.dropped = pending.dropped.saturating_add(1);
        pending.newly_dropped = pending.newly_dropped.saturating_add(1);
    }
}

/// For a host inside this crate, which limits the events of many minds together.
impl<G: Game> Mind<G> {
    #[inline(always)]
    pub(crate) fn waiting_events(&self) -> usize {
        self.backlog.event_count()
    }

    /// False only if its hooks have left no event, letter, request, claim, newly dropped event or despawn.
    #[inline(always)]
    pub(crate) fn may_have_output(&self) -> bool {
        self.backlog.flags & (EVENTS | OUTPUT | DESPAWNED | TICKETS | CLAIM_NEWS) != 0
    }

    /// How many events and letters it has dropped since the last call.
    #[inline]
    pub(crate) fn take_newly_dropped(&mut self) -> u64 {
        let pending = self.backlog.pending.as_mut();
        pending.map_or(0, |pending| std::mem::take(&mut pending.newly_dropped))
    }

    /// Drops the `count` newest events, and frees the memory that a burst of events and mail has
    /// left unused.
    pub(crate) fn drop_newest_events(&mut self, count: usize) {
        let pending = self.backlog.open();
        pending.events.truncate(pending.events.len().saturating_sub(count));
        pending.events.shrink_to_fit();
        pending.outbox.shrink_to_fit();
    }
}

/// Observers.
impl<G: Game> Backlog<G> {
    /// Call [`is_observed`](Self::is_observed) first where an event takes work to make.
    #[inline(always)]
    pub(in crate::mind) fn notify(&mut self, event: MindEvent<'_>) {
        if self.is_observed() {
            // The copy keeps the compiler from building the event in memory before the check.
            self.tell_observers(&{ event });
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_observers(&mut self, event: &MindEvent<'_>) {
        if let Some(pending) = &mut self.pending {
            pending.observers.notify(*event);
        }
    }

    #[inline(always)]
    pub(in crate::mind) fn is_observed(&self) -> bool {
        self.flags & OBSERVERS != 0
    }

    #[cold]
    pub(in crate::mind) fn observers(&mut self) -> &mut Observers {
        &mut self.open_for(OBSERVERS).observers
    }

    /// Takes the observers out, so that they can look at the mind. With none, it clears their flag.
    pub(in crate::mind) fn take_observers(&mut self) -> Option<Observers> {
        self.flags &= !OBSERVERS;
        Some(std::mem::take(&mut self.pending.as_mut()?.observers)).filter(|it| !it.all.is_empty())
    }
}

impl<G: Game> Pending<G> {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self {
            requests: VecDeque::new(),
            events: VecDeque::new(),
            outbox: VecDeque::new(),
            ledger: Ledger::EMPTY.duplicate(),
            extras: None,
            dropped: 0,
            newly_dropped: 0,
            looping_states: Vec::new(),
            observers: Observers::default(),
        })
    }

    fn is_empty(&self) -> bool {
        self.requests.is_empty()
            && self.events.is_empty()
            && self.outbox.is_empty()
            && self.ledger.is_empty()
            && self.extras.as_deref().is_none_or(Extras::is_empty)
            && self.dropped == 0
    }
}

impl<G: Game> Clone for Backlog<G> {
    fn clone(&self) -> Self {
        let pending = self.get().filter(|pending| !pending.is_empty()).map(|pending| {
            let mut copy = Pending::new();
            copy.requests = pending.requests.clone();
            copy.events = pending.events.clone();
            copy.outbox = pending.outbox.clone();
            copy.ledger = pending.ledger.duplicate();
            copy.extras = pending.extras.as_deref().map(Extras::duplicate);
            copy.dropped = pending.dropped;
            copy
        });
        let (first_event, flags) = (self.first_event.clone(), self.flags & !OBSERVERS);
        // A copy may take the place of a later mind, whose claims a settlement knows.
        let flags = flags | if self.ledger().ties.is_some() { CLAIM_NEWS } else { 0 };
        Self { pending, first_event, flags, ..*self }
    }
}
