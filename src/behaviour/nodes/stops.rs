//! Saying when a task may be stopped, and what a suspension means for it.

use super::Ending;
use crate::behaviour::engine::{Composite, Kind, Params, State, StepId, Turn};
use crate::{Game, RegisteredTask, Status, Stop};

macro_rules! decorators {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<G: Game>(pub(in crate::behaviour) Composite<G>);

        impl<G: Game> $name<G> {
            /// Runs `task` in this way, and ends as that does.
            pub fn new(task: impl RegisteredTask<G>) -> Self {
                Self(Composite::new(Kind::$name, Params::default()).with(task))
            }
        }
    )*};
}

decorators! {
    /// Cannot be interrupted or suspended until its task has ended, unless the stop is forced or has waited
    /// for [`Game::LONGEST_STOP`]. It says [`NotYet`](crate::StopWhen::NotYet).
    Locked;
    /// Can be stopped at once, whatever the tasks within it would say. A [`Locked`] round it still holds.
    Interruptible;
    /// Interrupts its task when it is suspended, and starts a fresh copy when it resumes.
    RestartIfSuspended;
    /// Interrupts its task when it is suspended, and fails when it resumes.
    FailIfSuspended;
}

/// Runs a task. Before that is interrupted or suspended, it stops the task and runs another to its end, as a
/// sleeper gets out of bed. It is [`StopWhen::After`](crate::StopWhen::After) as a node.
///
/// If it goes on after that, its task starts afresh. A forced stop does not wait for it: for what must always
/// happen, use [`Finally`](super::Finally).
#[doc(alias("LatentAbort"))]
pub struct WindDown<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> WindDown<G> {
    /// Runs `task`, and `before_stopping` only if that is cut short.
    pub fn new(task: impl RegisteredTask<G>, before_stopping: impl RegisteredTask<G>) -> Self {
        Self(
            Composite::new(Kind::WindDown, Params::default())
                .with(task)
                .with_extra(before_stopping),
        )
    }
}

/// The entry of a node that has stopped its task.
const HAS_STOPPED: State = State::CleaningUp(Ending::Failed);

/// Whether a `WindDown` may be stopped. It starts to wind down once its task allows that.
pub(in crate::behaviour) fn wind_down(turn: &mut Turn<'_>, node: StepId, stop: Stop) -> bool {
    let (task, last) = (node + 1, turn.steps[node + 1].end);
    if turn.is_running(last) || turn.entries.state(node) == Some(HAS_STOPPED) {
        return !turn.is_running(last);
    }
    if turn.may_stop(task, Stop::Interrupt) {
        turn.note(
            "WindDown",
            &format_args!(
                "starts, before the {}",
                if stop == Stop::Suspend { "suspension" } else { "interruption" }
            ),
        );
        turn.stop(task);
        turn.entries.set(node, HAS_STOPPED);
        turn.make_ready(last);
    }
    false
}

pub(super) fn run_or_wind_down(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (task, last) = (node + 1, turn.steps[node + 1].end);
    if turn.is_running(last) {
        turn.entries.set(node, HAS_STOPPED);
        return if turn.run_freely(last) == Status::Running {
            Status::Running
        } else {
            turn.stay_awake()
        };
    }
    if turn.stopping.is_some() && turn.entries.state(node) == Some(HAS_STOPPED) {
        return turn.stay_awake();
    }
    turn.entries.remove(node..node + 1);
    turn.run(task)
}

pub(super) fn fail_if_suspended(turn: &mut Turn<'_>, node: StepId) -> Status {
    if turn.entries.state(node) == Some(HAS_STOPPED) {
        turn.fail(&"it was suspended")
    } else {
        turn.run(node + 1)
    }
}

/// Stops the task of each node under `top` that does not go on after a suspension, and says whether there was one.
pub(in crate::behaviour) fn suspend(turn: &mut Turn<'_>, top: StepId) -> bool {
    let (steps, mut has_stopped) = (turn.steps, false);
    let minds = |step: StepId| {
        let above = steps.path_up(step).skip(1).take_while(|&node| node >= top);
        above
            .filter(|&node| {
                matches!(steps.kind(node), Some(Kind::RestartIfSuspended | Kind::FailIfSuspended))
            })
            .last()
    };
    while let Some(node) = turn.entries.iter().find_map(|entry| minds(entry.step)) {
        turn.stop(node + 1);
        turn.entries.remove(steps.subtree(node));
        turn.entries.set(node, HAS_STOPPED);
        has_stopped = true;
    }
    // Only force can suspend a wind-down, and that cuts it short.
    while let Some(last) = turn.entries.iter().find_map(|it| steps.wind_down_around(top, it.step)) {
        turn.stop(last);
        turn.entries.remove(steps.subtree(last));
        turn.entries.set(steps[last].parent, HAS_STOPPED);
        has_stopped = true;
    }
    has_stopped
}
