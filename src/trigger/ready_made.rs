//! The actions that any game has.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Action, ActionContext, BoxedAction, RegisteredAction, TriggerGame};
use crate::save::{AnyRecord, Kind, Record, Versions, Wired, serde_as_wire, wire_versions};

/// Raises a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raise {
    name: String,
}

impl Raise {
    /// Raises `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }
}

impl<G: TriggerGame> Action<G> for Raise {
    fn fire(&self, cx: &mut ActionContext<G>) {
        cx.triggers.raise(&self.name);
    }
}

impl<G: TriggerGame> RegisteredAction<G> for Raise {
    const NAME: &'static str = "npc_mind::Raise";
}

/// Cancels every trigger that has a label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cancel {
    label: String,
}

impl Cancel {
    /// Cancels those labelled `label`.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into() }
    }
}

impl<G: TriggerGame> Action<G> for Cancel {
    fn fire(&self, cx: &mut ActionContext<G>) {
        cx.triggers.cancel_labelled(&self.label);
    }
}

impl<G: TriggerGame> RegisteredAction<G> for Cancel {
    const NAME: &'static str = "npc_mind::Cancel";
}

/// Runs several actions, in order.
pub struct Actions<G: TriggerGame> {
    actions: Vec<BoxedAction<G>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Actions", bound = "")]
pub(crate) struct ActionsWire<'a> {
    actions: Vec<AnyRecord<'a, { Kind::Action as usize }>>,
}

impl<G: TriggerGame> Wired for Actions<G> {
    type Wire<'a> = ActionsWire<'a>;

    fn to_wire(&self) -> ActionsWire<'_> {
        ActionsWire { actions: self.actions.to_wire() }
    }

    fn from_wire(wire: ActionsWire<'static>) -> Self {
        Self { actions: Wired::from_wire(wire.actions) }
    }
}

serde_as_wire!(Actions<G: TriggerGame>, ActionsWire<'_>, BoxedAction::<G>::CATALOG);

impl<G: TriggerGame> Actions<G> {
    /// None yet.
    pub fn new() -> Self {
        Self { actions: Vec::new() }
    }

    /// Adds an action at the end.
    #[must_use]
    pub fn then(mut self, action: impl RegisteredAction<G>) -> Self {
        self.actions.push(BoxedAction::new(action));
        self
    }
}

impl<G: TriggerGame> Default for Actions<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: TriggerGame> fmt::Debug for Actions<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Actions").field(&self.actions).finish()
    }
}

impl<G: TriggerGame> Action<G> for Actions<G> {
    fn fire(&self, cx: &mut ActionContext<G>) {
        self.actions.iter().for_each(|action| action.fire(cx));
    }
}

impl<G: TriggerGame> RegisteredAction<G> for Actions<G> {
    const NAME: &'static str = "npc_mind::Actions";

    fn versions() -> Versions<Self> {
        wire_versions!(ActionsWire<'static>, BoxedAction::<G>::CATALOG)
    }
}
