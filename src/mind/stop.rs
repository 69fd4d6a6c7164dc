//! What a task can say about being stopped, and what a game can see of a change that waits for one.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{BoxedTask, FinishedTask, Game, RegisteredTask};

/// How a task is about to be stopped: see [`Task::when_to_stop`](crate::Task::when_to_stop).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stop {
    /// It would end, with [`Outcome::Interrupted`](crate::Outcome::Interrupted).
    Interrupt,
    /// It would be put aside, to go on later.
    Suspend,
}

/// A task's answer to [`Task::when_to_stop`](crate::Task::when_to_stop).
#[non_exhaustive]
pub enum StopWhen<G: Game> {
    /// It can be stopped at once.
    Now,
    /// It runs on, and is asked again before and after each of its turns.
    NotYet,
    /// It is interrupted at once, and this task runs to its end in its place before the stop goes ahead.
    ///
    /// If the stop was a suspension, or has been called off, the first task later starts again, with
    /// `init` and with its fields as it left them.
    After(BoxedTask<G>),
}

impl<G: Game> StopWhen<G> {
    /// [`After`](Self::After) `task`.
    pub fn after(task: impl RegisteredTask<G>) -> Self {
        Self::After(BoxedTask::new(task))
    }

    /// [`Now`](Self::Now) if it `may_stop`, and otherwise [`NotYet`](Self::NotYet).
    pub fn now_if(may_stop: bool) -> Self {
        if may_stop { Self::Now } else { Self::NotYet }
    }
}

impl<G: Game> fmt::Debug for StopWhen<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Now => f.write_str("Now"),
            Self::NotYet => f.write_str("NotYet"),
            Self::After(task) => f.debug_tuple("After").field(&task.name()).finish(),
        }
    }
}

/// What a suspension means for a task: see [`Task::when_suspended`](crate::Task::when_suspended).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Suspension {
    /// It goes on where it was, after `on_resume`.
    Resume,
    /// It is interrupted just after `on_suspend`. Its next turn starts with `init`, and its fields are
    /// as it left them.
    Restart,
    /// It fails at its next turn, with no `on_resume` or `perform`.
    Fail,
}

/// What happens while a change of state waits: see
/// [`State::while_change_waits`](crate::State::while_change_waits).
#[non_exhaustive]
pub enum Meanwhile<'a, G: Game> {
    /// The tasks are about to be asked again, as they are before and after their turns in each think.
    Think,
    /// [`Game::on_event`] has passed this event on.
    Event(&'a G::Event),
    /// This task is done or has failed.
    TaskFinished(&'a FinishedTask<G>),
}

impl<G: Game> Clone for Meanwhile<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Game> Copy for Meanwhile<'_, G> {}

impl<G: Game> fmt::Debug for Meanwhile<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Think => f.write_str("Think"),
            Self::Event(event) => write!(f, "Event({})", G::event_name(event)),
            Self::TaskFinished(task) => f.debug_tuple("TaskFinished").field(task).finish(),
        }
    }
}

/// A change of state, with the name of the state that it enters: see
/// [`Mind::waiting_change`](crate::Mind::waiting_change).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StateChange {
    /// From `push_state`.
    Push(&'static str),
    /// From `switch_state`.
    Switch(&'static str),
    /// From `reset_state`.
    Reset(&'static str),
    /// From `end_state`.
    End,
}

/// As the call that asked for it, such as `push_state(Flee)`.
impl fmt::Display for StateChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Push(state) => write!(f, "push_state({state})"),
            Self::Switch(state) => write!(f, "switch_state({state})"),
            Self::Reset(state) => write!(f, "reset_state({state})"),
            Self::End => f.write_str("end_state()"),
        }
    }
}
