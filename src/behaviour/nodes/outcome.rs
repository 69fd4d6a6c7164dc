//! Tasks that decide an outcome, and those that wrap one task to time it, name it or clean up after it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::behaviour::engine::{Composite, Kind, Params, Parts, State, StepId, Turn};
use crate::behaviour::{BoxedCondition, RegisteredCondition};
use crate::mind::{Clock, NO_SCOPE};
use crate::time::Nanos;
use crate::{Game, RegisteredTask, Status, Stop};

/// How a task can end by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    #[default]
    Done,
    Failed,
}

impl Ending {
    /// For a task that has ended.
    pub(crate) fn of(status: Status) -> Self {
        if status == Status::Done { Self::Done } else { Self::Failed }
    }

    pub(crate) fn opposite(self) -> Self {
        if self == Self::Done { Self::Failed } else { Self::Done }
    }
}

impl From<Ending> for Status {
    fn from(ending: Ending) -> Self {
        if ending == Ending::Done { Self::Done } else { Self::Failed }
    }
}

/// `status`, with another ending if it is one.
fn change(status: Status, change: impl FnOnce(Ending) -> Ending) -> Status {
    if status == Status::Running { status } else { change(Ending::of(status)).into() }
}

/// The turn of an `Invert` or a `Force`.
pub(super) fn run_and_change(
    turn: &mut Turn<'_>,
    node: StepId,
    how: impl FnOnce(Ending) -> Ending,
) -> Status {
    let status = turn.run(node + 1);
    match change(status, how) {
        Status::Failed if status == Status::Done => {
            let name = turn.steps.node(node).kind.short_name();
            turn.fail(&format_args!("the task of `{name}` is done"))
        }
        changed => changed,
    }
}

/// Is done at once if its condition holds, and fails at once if not.
pub struct Check<G: Game>(pub(in crate::behaviour) Composite<G>);

// Unlike the other composites it holds no task, and it has been released as `Unpin`.
impl<G: Game> Unpin for Check<G> {}

impl<G: Game> Check<G> {
    /// Asks `condition`.
    pub fn new(condition: impl RegisteredCondition<G>) -> Self {
        let parts = Parts { condition: Some(BoxedCondition::new(condition)), ..Parts::NONE };
        Self(Composite::asking(Kind::Check, Params::default(), parts))
    }
}

/// Fails when its task is done, and is done when that fails.
pub struct Invert<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Invert<G> {
    /// The opposite of `task`.
    pub fn new(task: impl RegisteredTask<G>) -> Self {
        Self(Composite::new(Kind::Invert, Params::default()).with(task))
    }
}

/// Runs its task to the end, and then ends in one way whatever that did.
pub struct Force<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Force<G> {
    /// It is done when `task` ends.
    pub fn done(task: impl RegisteredTask<G>) -> Self {
        Self(
            Composite::new(Kind::Force, Params { outcome: Ending::Done, ..Params::default() })
                .with(task),
        )
    }

    /// It fails when `task` ends.
    pub fn failed(task: impl RegisteredTask<G>) -> Self {
        Self(
            Composite::new(Kind::Force, Params { outcome: Ending::Failed, ..Params::default() })
                .with(task),
        )
    }
}

/// Gives a step a name, and changes nothing else.
///
/// In a [`Tree`](crate::behaviour::Tree), a step keeps its identity by its label through any edit.
/// Views and recordings show the label.
pub struct Label<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Label<G> {
    /// Calls `task` by `name`.
    pub fn new(name: &str, task: impl RegisteredTask<G>) -> Self {
        Self(
            Composite::new(Kind::Label, Params { name: Some(name.into()), ..Params::default() })
                .with(task),
        )
    }
}

/// Interrupts its task and fails, if that has not ended within a time.
///
/// It counts on its mind's clock from its start, and stands still while suspended. However long a
/// think is, the task gets only the time until then. It has that turn before it is interrupted, so
/// a time of zero gives it one. If the task [is not ready](crate::Task::when_to_stop), it fails once that is.
pub struct Timeout<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Timeout<G> {
    /// Gives `task` at most `time`.
    pub fn new(time: Duration, task: impl RegisteredTask<G>) -> Self {
        Self(Composite::new(Kind::Timeout, Params { time, ..Params::default() }).with(task))
    }
}

pub(super) fn set_deadline(turn: &mut Turn<'_>, node: StepId) -> Nanos {
    let deadline = turn.elapsed_at(turn.clock.due) + turn.params(node).time.into();
    turn.entries.set(node, State::Deadline(deadline));
    deadline
}

pub(super) fn timeout(turn: &mut Turn<'_>, node: StepId) -> Status {
    let deadline = match turn.entries.state(node) {
        Some(State::Deadline(deadline)) => deadline,
        _ => set_deadline(turn, node),
    };
    let (deadline, Clock { now, dt_from, .. }) = (turn.moment_of(deadline), turn.clock);
    let (task, horizon) = (node + 1, deadline.max(dt_from).min(now));
    let wait = |turn: &mut Turn<'_>, gives_turn| {
        if turn.stop_when_ready(node, task..task + 1, deadline, gives_turn) {
            time_out(turn, node)
        } else {
            Status::Running
        }
    };
    if deadline <= dt_from && !turn.is_past_guards() && !turn.may_stop(task, Stop::Interrupt) {
        return wait(turn, true);
    }
    match turn.run_until(task, horizon) {
        Status::Running if deadline <= now => {
            turn.clock.now = horizon;
            let is_ready = turn.may_stop(task, Stop::Interrupt);
            if is_ready {
                turn.stop(task);
            }
            turn.clock = Clock { now, dt_from: horizon, due: horizon, ..turn.clock };
            if is_ready { time_out(turn, node) } else { wait(turn, horizon < now) }
        }
        status => {
            turn.wake_by(deadline);
            status
        }
    }
}

fn time_out(turn: &mut Turn<'_>, node: StepId) -> Status {
    let time = turn.params(node).time;
    turn.fail(&format_args!("its time of {time:?} has run out"))
}

/// Runs a task, and then a clean-up however that has ended. It ends as the task did.
///
/// When it is interrupted, there is no more time: the clean-up gets one turn, and is then interrupted
/// too, even if it is [`Locked`](super::Locked). For a clean-up that takes time, use
/// [`WindDown`](super::WindDown). An agent that has despawned itself starts no task, so it gets no clean-up.
pub struct Finally<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Finally<G> {
    /// Runs `task`, and then `clean_up`.
    pub fn new(task: impl RegisteredTask<G>, clean_up: impl RegisteredTask<G>) -> Self {
        Self(Composite::new(Kind::Finally, Params::default()).with(task).with_extra(clean_up))
    }
}

pub(super) fn finally(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (task, clean_up) = (node + 1, turn.steps[node + 1].end);
    let ending = match turn.entries.state(node) {
        Some(State::CleaningUp(ending)) if !turn.is_running(task) => ending,
        // A patch has made a clean-up of a running step.
        _ if turn.is_running(clean_up) => Ending::Done,
        _ => {
            // An interruption comes from outside, so the scope must be kept for the clean-up.
            match *turn.host.scope() {
                NO_SCOPE => turn.entries.remove(node..node + 1),
                id => turn.entries.set(node, State::Scope { id, is_declared: true }),
            }
            match turn.run(task) {
                Status::Running => return Status::Running,
                status => Ending::of(status),
            }
        }
    };
    turn.entries.set(node, State::CleaningUp(ending));
    change(turn.run_freely(clean_up), |_| ending)
}

pub(super) fn clean_up_at_once(turn: &mut Turn<'_>, node: StepId) {
    if !matches!(turn.entries.state(node), Some(State::CleaningUp(_))) {
        let (clean_up, clock) = (turn.steps[node + 1].end, turn.clock);
        let scope = if let Some(State::Scope { id, .. }) = turn.entries.state(node) {
            id
        } else {
            NO_SCOPE
        };
        turn.entries.set(node, State::CleaningUp(Ending::Failed));
        turn.clock.spend_until(clock.now);
        super::scope::within(turn, scope, |turn| turn.run_freely(clean_up));
        turn.stop(clean_up);
        turn.clock = clock;
    }
}
