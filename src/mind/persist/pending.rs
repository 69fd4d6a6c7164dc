//! Converting what waits between thinks to and from its saved form: requests, events and mail.

use std::borrow::Cow;

use super::extras;
use super::records::catalog;
use super::wire::{AnyState, SavedMail, SavedOrder, SavedPending, SubsystemName};
use crate::mind::store::ledger::Ledger;
use crate::mind::store::order::{BoxedChange, Order, OrderOf};
use crate::mind::store::stack::Top;
use crate::mind::store::ties::Ties;
use crate::mind::{BoxedState, Game, Mail, Mind, StoredEvent, StoredTask, SubsystemIndex};
use crate::names::nearest;
use crate::save::{FieldPath, SaveError, Wired, serde_as_wire};

/// It is `None` if nothing waits, so a mind saves the same whether or not something once did.
pub(super) fn save<G: Game>(mind: &Mind<G>) -> Option<Box<SavedPending<'_>>> {
    if mind.backlog.is_empty() && mind.backlog.top != Top::Unstarted {
        return None;
    }
    let mut saved = Box::<SavedPending<'_>>::default();
    if let (Top::Unstarted, [first]) = (mind.backlog.top, &mind.stack.frames[..]) {
        saved.requests.push(OrderOf::State(BoxedChange::Push(first.state.to_wire())));
    }
    saved.despawned = mind.has_despawned();
    if let Some(event) = &mind.backlog.first_event {
        saved.events.push(event.to_wire());
    }
    let Some(pending) = mind.backlog.get() else { return Some(saved) };
    for request in &pending.requests {
        saved.requests.push(save_request(request));
    }
    if pending.dropped > 0 {
        saved.requests.push(OrderOf::Dropped(pending.dropped));
    }
    for event in &pending.events {
        saved.events.push(event.to_wire());
    }
    for letter in &pending.outbox {
        saved.outbox.push(letter.to_wire());
    }
    saved.add_ledger(&pending.ledger);
    if let Some(extras) = extras::save(mind) {
        saved.requests.push(OrderOf::Extras(extras));
    }
    saved.add_ties(&pending.ledger);
    Some(saved)
}

impl<'a> SavedPending<'a> {
    fn add_ties(&mut self, ledger: &Ledger) {
        self.requests
            .extend(ledger.ties_to_save().map(|ties| OrderOf::Ties(Box::new(ties.clone()))));
    }

    fn add_ledger(&mut self, ledger: &'a Ledger) {
        self.cooldowns = Cow::Borrowed(&ledger.cooldowns);
        let places =
            ledger.places.iter().filter_map(|(name, mark)| Some((name.clone(), mark.clone()?)));
        self.requests.extend(places.map(|(name, mark)| OrderOf::Place(name, mark)));
        if !ledger.variables.scopes.is_empty() {
            self.requests.push(OrderOf::Variables(ledger.variables.scopes.clone()));
        }
    }
}

/// A first state and a first event go back where they need no heap.
pub(super) fn restore<G: Game>(
    mind: &mut Mind<G>,
    saved: SavedPending<'static>,
) -> Result<(), SaveError> {
    let SavedPending { requests, events, outbox, despawned, cooldowns } = saved;
    for (position, request) in requests.into_iter().enumerate() {
        if let OrderOf::Extras(saved) = request {
            extras::restore(mind, *saved)?;
            continue;
        }
        match restore_request(request, position)? {
            OrderOf::State(BoxedChange::Push(first))
                if position == 0 && mind.stack.frames.is_empty() =>
            {
                mind.set_first_state(first);
            }
            OrderOf::Variables(scopes) => mind.backlog.ledger_mut().variables.scopes = scopes,
            OrderOf::Ties(ties) => restore_ties(mind, ties),
            OrderOf::Dropped(count) => mind.backlog.open().dropped = count,
            OrderOf::Place(name, mark) => mind.backlog.ledger_mut().keep_place(&name, Some(mark)),
            request => mind.backlog.requests().push_back(request),
        }
    }
    for event in events {
        mind.backlog.send(StoredEvent::<G>::from_wire(event).0);
    }
    for letter in outbox {
        mind.backlog.open().outbox.push_back(Mail::from_wire(letter));
    }
    if despawned {
        mind.backlog.despawn();
    }
    if !cooldowns.is_empty() {
        mind.backlog.ledger_mut().cooldowns = cooldowns.into_owned();
    }
    Ok(())
}

/// They are saved after the extras, which must not be there before they are restored.
fn restore_ties<G: Game>(mind: &mut Mind<G>, ties: Box<Ties>) {
    if ties.alarm.is_some() {
        mind.backlog.set_deadlines(true);
        mind.find_ring();
    }
    mind.backlog.ledger_mut().ties = Some(ties);
    mind.backlog.claims_mut().announce();
}

pub(super) fn save_request<G: Game>(request: &Order<G>) -> SavedOrder<'_> {
    use OrderOf::*;
    match *request {
        State(ref change) => State(save_change(change)),
        Task { placement, subsystem, ref task } => {
            Task { placement, subsystem: subsystem.save(), task: task.to_wire() }
        }
        ClearTasks { subsystem } => ClearTasks { subsystem: subsystem.save() },
        SetEnabled { subsystem, enabled } => SetEnabled { subsystem: subsystem.save(), enabled },
        SetStanding { subsystem, standing } => {
            SetStanding { subsystem: subsystem.save(), standing }
        }
        Sleep(time) => Sleep(time),
        Deliver(ref event) => Deliver(event.to_wire()),
        Force => Force,
        Dropped(_) | Place(..) | Extras(()) | Variables(_) | Ties(_) => {
            unreachable!("only a save holds these")
        }
    }
}

pub(super) fn restore_request<G: Game>(
    request: SavedOrder<'static>,
    position: usize,
) -> Result<Order<G>, SaveError> {
    use OrderOf::*;

    let find =
        |name| SubsystemIndex::restore(name, (&[("pending.requests", position)], "subsystem"));
    Ok(match request {
        State(change) => State(restore_change(change)),
        Task { placement, subsystem, task } => {
            Task { placement, subsystem: find(subsystem)?, task: StoredTask::from_wire(task) }
        }
        ClearTasks { subsystem } => ClearTasks { subsystem: find(subsystem)? },
        SetEnabled { subsystem, enabled } => SetEnabled { subsystem: find(subsystem)?, enabled },
        SetStanding { subsystem, standing } => {
            SetStanding { subsystem: find(subsystem)?, standing }
        }
        Sleep(time) => Sleep(time),
        Deliver(event) => Deliver(StoredEvent::from_wire(event)),
        Dropped(count) => Dropped(count),
        Place(name, mark) => Place(name, mark),
        Force => Force,
        Extras(_) => Extras(()),
        Variables(scopes) => Variables(scopes),
        Ties(ties) => Ties(ties),
    })
}

pub(super) fn save_change<G: Game>(
    change: &BoxedChange<BoxedState<G>>,
) -> BoxedChange<AnyState<'_>> {
    match change {
        BoxedChange::Push(state) => BoxedChange::Push(state.to_wire()),
        BoxedChange::Switch(state) => BoxedChange::Switch(state.to_wire()),
        BoxedChange::Reset(state) => BoxedChange::Reset(state.to_wire()),
        BoxedChange::End => BoxedChange::End,
    }
}

pub(super) fn restore_change<G: Game>(
    saved: BoxedChange<AnyState<'static>>,
) -> BoxedChange<BoxedState<G>> {
    match saved {
        BoxedChange::Push(state) => BoxedChange::Push(BoxedState::from_wire(state)),
        BoxedChange::Switch(state) => BoxedChange::Switch(BoxedState::from_wire(state)),
        BoxedChange::Reset(state) => BoxedChange::Reset(BoxedState::from_wire(state)),
        BoxedChange::End => BoxedChange::End,
    }
}

impl<G: Game> Wired for Mail<G> {
    type Wire<'a> = SavedMail<'a>;

    fn to_wire(&self) -> SavedMail<'_> {
        let &Self { from, to, delay, ref event } = self;
        SavedMail { from, to, delay, event: event.to_wire() }
    }

    fn from_wire(SavedMail { from, to, delay, event }: SavedMail<'static>) -> Self {
        Self { from, to, delay, event: StoredEvent::from_wire(event) }
    }
}

serde_as_wire!(Mail<G: Game>, SavedMail<'_>, catalog::<G>);

impl<G: Game> SubsystemIndex<G> {
    pub(super) fn save(self) -> SubsystemName {
        SubsystemName::Known(self.get() as u8, self.name())
    }

    #[inline]
    pub(super) fn restore(saved: SubsystemName, path: FieldPath<'_>) -> Result<Self, SaveError> {
        match saved {
            SubsystemName::Known(index, _) => Ok(Self::at(index.into())),
            SubsystemName::Extra(name) => {
                find_extra(&name, path, Self::COUNT, |at| Self::at(at).name()).map(Self::at)
            }
        }
    }
}

fn find_extra(
    name: &str,
    path: FieldPath<'_>,
    count: usize,
    name_of: fn(usize) -> &'static str,
) -> Result<usize, SaveError> {
    (0..count).map(name_of).position(|known| known == name).ok_or_else(|| {
        SaveError::incompatible(format_args!(
            "the game has no subsystem `{name}`{}. Keep it in `Game::EXTRA_SUBSYSTEMS` for as long \
             as saves may hold it",
            nearest(name, (0..count).map(name_of)),
        ))
        .along(path)
    })
}
