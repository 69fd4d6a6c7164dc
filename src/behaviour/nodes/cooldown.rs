//! Limits on how often a task runs. The mind keeps each by name, so they hold in any state.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::behaviour::engine::{Composite, Kind, Params, StepId, Turn};
use crate::behaviour::parts::plain_ready_made;
use crate::behaviour::{Condition, Facts, RegisteredCondition};
use crate::{Game, RegisteredTask, Status};

fn named(name: impl Into<String>) -> Params {
    Params { name: Some(name.into().into()), ..Params::default() }
}

/// Runs its task, or fails at once if the agent's cooldown of that name has not run out.
///
/// The cooldown starts when the task is done or is interrupted, and not when it fails. It
/// belongs to the mind, so it is shared by every `Cooldown` of that name, in any state. It counts
/// on the mind's clock, and goes on while tasks are suspended. A time of zero never blocks.
pub struct Cooldown<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Cooldown<G> {
    /// Lets `task` run again only `time` after it last did.
    pub fn new(name: impl Into<String>, time: Duration, task: impl RegisteredTask<G>) -> Self {
        Self(Composite::new(Kind::Cooldown, Params { time, ..named(name) }).with(task))
    }
}

pub(super) fn cooldown(turn: &mut Turn<'_>, node: StepId) -> Status {
    let params = turn.params(node);
    if !turn.is_running(node + 1)
        && turn.host.ledger().is_cooling(params.name(), params.time, turn.clock.due)
    {
        return turn.fail(&format_args!("`{}` is cooling down", params.name()));
    }
    turn.run(node + 1)
}

pub(super) fn start(turn: &mut Turn<'_>, node: StepId) {
    let name = turn.params(node).name();
    turn.host.ledger_mut().start_cooldown(name, turn.clock.due);
}

/// Runs its task unless the agent has ever finished that, and otherwise is done at once.
///
/// A run that fails or is interrupted does not count. It is a cooldown that never runs out, so
/// [`ClearCooldown`] lets the task run again.
pub struct Once<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Once<G> {
    /// Runs `task` once for each agent. Every `Once` called `name` counts as the same.
    pub fn new(name: &str, task: impl RegisteredTask<G>) -> Self {
        Self(Composite::new(Kind::Once, named(name)).with(task))
    }
}

pub(super) fn once(turn: &mut Turn<'_>, node: StepId) -> Status {
    if !turn.is_running(node + 1)
        && turn.host.ledger().cooldown_start(turn.params(node).name()).is_some()
    {
        return Status::Done;
    }
    let status = turn.run(node + 1);
    if status == Status::Done {
        start(turn, node);
    }
    status
}

/// Ends one of the agent's cooldowns, and is done.
pub struct ClearCooldown<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> ClearCooldown<G> {
    /// Ends the cooldown, or forgets the [`Once`], that is called `name`.
    pub fn new(name: &str) -> Self {
        Self(Composite::new(Kind::ClearCooldown, named(name)))
    }
}

pub(super) fn clear(turn: &mut Turn<'_>, node: StepId) -> Status {
    let name = turn.params(node).name();
    turn.host.ledger_mut().clear_cooldown(name);
    Status::Done
}

/// Holds while a [`Cooldown`] with this name and time would fail.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoolingDown {
    name: String,
    time: Duration,
}

impl CoolingDown {
    /// Holds until `time` after the cooldown `name` last started.
    pub fn new(name: &str, time: Duration) -> Self {
        Self { name: name.to_owned(), time }
    }
}

impl<G: Game> Condition<G> for CoolingDown {
    fn holds(&self, facts: &Facts<G>) -> bool {
        facts.since_cooldown(&self.name).is_some_and(|since| since < self.time)
    }
}

plain_ready_made!(RegisteredCondition CoolingDown);
