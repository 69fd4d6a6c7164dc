//! What becomes of a panic in an update, and of the agent that it came from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Crowd, CrowdError, Report};
use crate::mind::Caught;
use crate::{Address, Game};

/// What a crowd does about a panic in an update: see [`Crowd::set_on_panic`].
///
/// Either way, the update is finished for every other agent, and the panic is logged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OnPanic {
    /// The update's first panic goes on to the caller. The agent thinks again when it is next due,
    /// and the next [`Report`] also has this update's spawns and despawns.
    #[default]
    Propagate,
    /// The update returns, with each panic in [`Report::panics`]. The agent is
    /// [set aside](Crowd::is_set_aside).
    SetAside,
}

/// A panic in an update: see [`Report::panics`].
// The names of its fields are part of the save format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Panicked {
    /// The agent. For a panic in the delivery of mail, it is the receiver.
    pub address: Address,
    /// The state that it was in. It is `None` for a panic in the delivery of mail.
    pub state: Option<String>,
    /// The task whose hook panicked, if one did. In a composite, it is the innermost.
    pub task: Option<String>,
    /// The panic's message.
    pub message: String,
}

impl fmt::Display for Panicked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "agent {} panicked", self.address)?;
        self.state.iter().try_for_each(|state| write!(f, " in the state `{state}`"))?;
        self.task.iter().try_for_each(|task| write!(f, " in the task `{task}`"))?;
        write!(f, ": {}", self.message)
    }
}

/// What the crowd was doing for an agent when a panic came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum During {
    Think,
    CleanUp,
    /// The closure panicked before it lent an owner for the clean-up.
    Lending {
        is_last_try: bool,
    },
    /// [`Game::is_urgent`], or an event's `Clone` or `Drop`, which is no fault of the receiver.
    Delivery,
}

/// A panic that waits for the end of the update.
pub(super) struct Incident {
    pub(super) agent: Address,
    pub(super) during: During,
    pub(super) caught: Caught,
}

impl Incident {
    pub(super) fn describe(&self) -> Panicked {
        Panicked {
            address: self.agent,
            state: self.caught.culprit.state.map(str::to_owned),
            task: self.caught.culprit.task.map(str::to_owned),
            message: self.caught.message().to_owned(),
        }
    }

    pub(super) fn log(&self) {
        let (agent, place, message) = (self.agent, self.caught.culprit, self.caught.message());
        match self.during {
            During::Think => log::error!("agent {agent} panicked {place}: {message}"),
            During::CleanUp => {
                log::error!("agent {agent} panicked as it shut down, {place}: {message}");
            }
            During::Lending { is_last_try } => log::error!(
                "agent {agent} could not shut down, {place}, because the update's closure \
                 panicked; {}: {message}",
                if is_last_try {
                    "it is removed with no clean-up"
                } else {
                    "the next update tries once more"
                },
            ),
            During::Delivery => log::error!(
                "`Game::is_urgent`, or an event's `Clone` or `Drop`, panicked on mail for agent \
                 {agent}: {message}"
            ),
        }
    }
}

/// Logs each panic, and lets the first go on to the caller.
pub(super) fn propagate(incidents: Vec<Incident>) {
    incidents.iter().for_each(Incident::log);
    let first = incidents.into_iter().next();
    if let Some(incident) = first {
        incident.caught.resume();
    }
}

/// Panics.
impl<G: Game, B> Crowd<G, B> {
    /// What an update does about a panic.
    pub fn on_panic(&self) -> OnPanic {
        self.on_panic
    }

    /// Chooses what an update does about a panic. The setting is saved.
    pub fn set_on_panic(&mut self, on_panic: OnPanic) {
        self.on_panic = on_panic;
    }

    /// Whether an agent is set aside because of a panic.
    ///
    /// It is then as if paused: it does not think, its clock stands still, and its mail waits for
    /// it. It has lost its reservations. It can be read, changed, saved, despawned, removed or [brought back](Self::bring_back).
    pub fn is_set_aside(&self, id: Address) -> bool {
        self.set_aside.contains_key(&id)
    }

    /// The agents that are set aside, each with the panic that caused it, in the order of their ids.
    pub fn agents_set_aside(&self) -> impl ExactSizeIterator<Item = &Panicked> {
        self.set_aside.values()
    }

    /// Lets an agent that is set aside think again, unless it is also paused. A task that
    /// panicked is still in its queue, so clear it first if it would panic again.
    ///
    /// It fails if there is no such agent, and does nothing to one that is not set aside.
    pub fn bring_back(&mut self, id: Address) -> Result<(), CrowdError> {
        self.set_aside.remove(&id);
        self.mark_set_aside(id, false).ok_or(CrowdError::NoSuchAgent(id))
    }

    /// Sets an agent aside, if it is still here. One that is aside already keeps its first reason.
    pub(super) fn put_aside(&mut self, reason: Panicked) {
        if self.mark_set_aside(reason.address, true).is_some() {
            self.dismiss_claims(reason.address);
            self.set_aside.entry(reason.address).or_insert(reason);
        }
    }

    fn mark_set_aside(&mut self, id: Address, is_set_aside: bool) -> Option<()> {
        self.blocks.change(id, self.now, |member| {
            if member.pace.is_set_aside != is_set_aside {
                member.pace.is_set_aside = is_set_aside;
                member.follow(&self.groups, self.now);
            }
        })
    }

    /// Ends an update in which there were panics.
    #[cold]
    pub(super) fn handle_panics(&mut self, incidents: Vec<Incident>, report: &mut Report<B>) {
        let to_try_again = During::Lending { is_last_try: false };
        for incident in &incidents {
            if incident.during == to_try_again && self.contains(incident.agent) {
                self.leaving.insert(incident.agent);
            }
        }
        if self.on_panic == OnPanic::Propagate {
            self.unreported.spawned = std::mem::take(&mut report.spawned);
            self.unreported.despawned = std::mem::take(&mut report.despawned);
            return propagate(incidents);
        }
        for incident in &incidents {
            report.panics.push(incident.describe());
            if incident.during == During::Think {
                self.put_aside(incident.describe());
            }
        }
        incidents.iter().for_each(Incident::log);
    }
}
