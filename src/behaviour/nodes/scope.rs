//! Nodes that own variables. Only data files build them, and give each a task that declares those.

use crate::behaviour::engine::{Composite, State, StepId, Turn};
use crate::mind::{NO_SCOPE, ScopeId};
use crate::{Game, Status};

/// Runs a tree with its parameters and variables.
pub(in crate::behaviour) struct Scope<G: Game>(pub(in crate::behaviour) Composite<G>);

/// Runs a task once for each item of a list. Its declaring task takes the next item, and fails after the last.
pub(in crate::behaviour) struct ForEach<G: Game>(pub(in crate::behaviour) Composite<G>);

/// Lends `work` a turn in which names are looked up in `scope`.
pub(super) fn within<T>(
    turn: &mut Turn<'_>,
    scope: ScopeId,
    work: impl FnOnce(&mut Turn<'_>) -> T,
) -> T {
    let outer = std::mem::replace(turn.host.scope(), scope);
    let result = work(turn);
    *turn.host.scope() = outer;
    result
}

/// The node's scope, and whether that needs no declaring.
fn open(turn: &mut Turn<'_>, node: StepId) -> (ScopeId, bool) {
    let id = match turn.entries.state(node) {
        Some(State::Scope { id, is_declared: true }) => return (id, true),
        Some(State::Scope { id, .. }) => id,
        _ => NO_SCOPE,
    };
    let parent = *turn.host.scope();
    let id = turn.host.ledger_mut().variables.open(id, parent);
    turn.entries.set(node, State::Scope { id, is_declared: true });
    (id, false)
}

/// Runs the node's declaring task, which ends at once, and says whether that is done.
fn declare(turn: &mut Turn<'_>, node: StepId) -> bool {
    let (Some(task), clock) = (turn.steps.extra_child(node), turn.clock) else { return false };
    let status = turn.run_freely(task);
    turn.stop(task);
    turn.clock = clock;
    status == Status::Done
}

pub(super) fn scope(turn: &mut Turn<'_>, node: StepId) -> Status {
    if turn.steps.extra_child(node).is_none() {
        return turn.run(node + 1);
    }
    let (id, is_declared) = open(turn, node);
    within(turn, id, |turn| {
        if is_declared || declare(turn, node) { turn.run(node + 1) } else { Status::Failed }
    })
}

pub(super) fn for_each(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (task, (id, _)) = (node + 1, open(turn, node));
    within(turn, id, |turn| {
        while turn.is_running(task) || declare(turn, node) {
            match turn.run(task) {
                Status::Done if turn.host.may_catch_up() => {}
                Status::Done => return turn.stay_awake(),
                status => return status,
            }
        }
        Status::Done
    })
}

pub(super) fn close(turn: &mut Turn<'_>, node: StepId) {
    if let Some(State::Scope { id, .. }) = turn.entries.state(node) {
        turn.host.ledger_mut().variables.close(id);
    }
}
