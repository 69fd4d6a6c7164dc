//! Tasks that wait for and send events.

use std::fmt;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::parts::{Shared, plain_ready_made, ready_made};
use crate::mind::{StoredEvent, is_same_variant};
use crate::names::nearest;
use crate::save::{Kind, UnknownName};
use crate::{Address, Game, Listening, RegisteredTask, Registry, Status, Task, TaskContext};

/// Sleeps until an event of one name comes, then is done. The event still goes to the top state.
///
/// It hears from when it is the next thing for its subsystem to do, whether or not that has had its
/// turn. To give up after a time, put it in a [`Timeout`](super::Timeout).
///
/// To wait for the answer to something that this agent has asked the game, use [`Ask`](super::Ask).
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct WaitForEvent {
    event: EventName,
    #[serde(default, rename = "_heard")]
    heard: bool,
    #[serde(default)]
    while_suspended: bool,
}

/// One that does not use the last field is saved as in 0.1.0.
impl Serialize for WaitForEvent {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { event, heard, while_suspended } = self;
        let mut fields = to.serialize_struct("WaitForEvent", 2 + usize::from(*while_suspended))?;
        fields.serialize_field("event", event)?;
        fields.serialize_field("_heard", heard)?;
        if *while_suspended {
            fields.serialize_field("while_suspended", while_suspended)?;
        }
        fields.end()
    }
}

#[cfg(feature = "data")]
pub(crate) const EVENT_NAME: &str = "NpcMindEventName";

/// A newtype, by whose name the reader of a data file knows to check it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "NpcMindEventName")]
pub(crate) struct EventName(Shared<String>);

impl EventName {
    pub(super) fn new(name: impl Into<String>) -> Self {
        Self(Shared::new(name.into()))
    }

    pub(crate) fn matches<G: Game>(&self, event: &G::Event) -> bool {
        let name = G::event_name(event);
        name == *self.0 || is_same_variant::<G::Event>(&self.0, name)
    }
}

impl WaitForEvent {
    /// Waits for an event whose [`Game::event_name`], or whose serde `alias`, is `event`. If the
    /// game has no such name, the task logs an error and fails.
    pub fn named(event: impl Into<String>) -> Self {
        Self::of(EventName::new(event))
    }

    /// Has it hear while it is suspended too. It is then done in its first turn after it resumes.
    #[must_use]
    pub fn even_while_suspended(self) -> Self {
        Self { while_suspended: true, ..self }
    }

    pub(super) fn of(event: EventName) -> Self {
        Self { event, heard: false, while_suspended: false }
    }

    pub(super) fn has_heard(&self) -> bool {
        self.heard
    }

    pub(super) fn event(&self) -> &EventName {
        &self.event
    }

    fn unknown_name<G: Game>(&self) -> Option<UnknownName> {
        let name = &*self.event.0;
        let fault = check_event_name::<G>(name).err().filter(|_| !self.heard)?;
        let cause = format!(
            "a `WaitForEvent` would wait for ever, because {fault}. If the event was renamed, give it \
             `#[serde(alias = \"{name}\")]`. If it is gone for good, restore with \
             `save::Options::drop_unknown`"
        );
        Some(UnknownName { kind: Kind::Event, name: name.clone(), cause })
    }
}

impl<G: Game> Task<G> for WaitForEvent {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.heard = false;
    }

    fn listening(&self) -> Listening {
        if self.while_suspended { Listening::Always } else { Listening::WhileRunning }
    }

    fn hear(&mut self, event: &G::Event) -> bool {
        self.heard |= self.event.matches::<G>(event);
        self.heard
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if self.heard {
            return Status::Done;
        }
        if let Err(fault) = check_event_name::<G>(&self.event.0) {
            log::error!("agent {}: `WaitForEvent` fails, because {fault}", cx.address());
            return cx.fail(fault);
        }
        cx.sleep(Duration::MAX);
        Status::Running
    }
}

pub(crate) fn check_event_name<G: Game>(name: &str) -> Result<(), String> {
    match G::event_names() {
        known if known.contains(&name) => Ok(()),
        // A game that lists its names by hand need not list their aliases.
        known if known.iter().any(|known| is_same_variant::<G::Event>(name, known)) => Ok(()),
        [] => Err(format!(
            "no event is called `{name}`: the game's events are not an enum, so name them in \
             `Game::event_name` and `Game::event_names`"
        )),
        known => {
            Err(format!("no event is called `{name}`{}", nearest(name, known.iter().copied())))
        }
    }
}

plain_ready_made!(RegisteredTask WaitForEvent);

/// Registers [`WaitForEvent`], so that a restore checks the name in each.
pub(super) fn register_wait<G: Game>(registry: &mut Registry<G>) {
    registry.add_task_with_names::<WaitForEvent>(|task| {
        crate::mind::stored_task::<G, WaitForEvent>(task)?.unknown_name::<G>()
    });
}

ready_made! {
    /// Sends an event, to the agent's own mind or to another, and is done.
    RegisteredTask SendEvent {
        event: StoredEvent<G>,
        #[serde(default)]
        to: Option<Address>,
    }
}

impl<G: Game> SendEvent<G> {
    /// Sends `event` to the agent's own mind, for its next think.
    pub fn new(event: G::Event) -> Self {
        Self { event: StoredEvent(event), to: None }
    }

    /// Mails it to another agent, or to a group, instead.
    #[must_use]
    pub fn to(self, receiver: impl Into<Address>) -> Self {
        Self { to: Some(receiver.into()), ..self }
    }
}

impl<G: Game> Task<G> for SendEvent<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        match self.to {
            Some(receiver) => cx.mail(receiver, self.event.0.clone()),
            None => cx.send(self.event.0.clone()),
        }
        Status::Done
    }
}

impl<G: Game> fmt::Debug for StoredEvent<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        G::event_name(&self.0).fmt(f)
    }
}
