//! Looking into a mind from outside.

use std::fmt;
use std::time::Duration;

use super::store::queues::Queues;
use super::store::slots::{Slot, SlotId};
use super::store::stack::Top;
use super::store::task_run::TaskRun;
use super::{Game, Mind, State, StateChange, Subsystem, SubsystemIndex, Task};
use crate::time::{Moment, Nanos};

/// Reading a mind. None of this shows requests that still wait, the first state included.
impl<G: Game> Mind<G> {
    /// The game's subsystems, in the order of their turns.
    pub fn subsystems() -> impl Iterator<Item = Subsystem> {
        SubsystemIndex::<G>::all().map(SubsystemIndex::subsystem)
    }

    /// The name of the top state.
    ///
    /// With nested states that is the innermost. [`active_states`](Self::active_states) has its parents too.
    pub fn state_name(&self) -> Option<&'static str> {
        self.frames().last().map(|frame| frame.state.name())
    }

    /// The names of the top state's parents, outermost first, and then its own.
    pub fn active_states(&self) -> impl DoubleEndedIterator<Item = &'static str> {
        self.frames()[self.base()..].iter().map(|frame| frame.state.name())
    }

    /// The place in the stack of the outermost active state.
    pub(super) fn base(&self) -> usize {
        self.backlog.base(self.frames().len().saturating_sub(1) as u8).into()
    }

    /// The change of state that waits for a task [to allow it](Task::when_to_stop), if one does.
    pub fn waiting_change(&self) -> Option<StateChange> {
        self.backlog.waiting_change()
    }

    /// The stack of states, bottom first. A child comes just after its parent.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateView<'_, G>> + ExactSizeIterator {
        (0..self.frames().len()).map(|level| StateView { mind: self, level })
    }

    /// The highest state in the stack that is an `S`.
    pub fn state<S: State<G>>(&self) -> Option<&S> {
        self.frames().iter().rev().find_map(|frame| frame.state.get())
    }

    /// The highest state in the stack that is an `S`, to change.
    pub fn state_mut<S: State<G>>(&mut self) -> Option<&mut S> {
        let entered = self.frames().len();
        self.stack.frames[..entered].iter_mut().rev().find_map(|frame| frame.state.get_mut())
    }

    /// The name of the task at the front of a queue.
    pub fn task_name(&self, subsystem: Subsystem) -> Option<&'static str> {
        self.queues.name_in_front(subsystem)
    }

    /// The tasks in a queue, front to back. For parked ones, see [`StateView::tasks`].
    pub fn tasks(&self, subsystem: Subsystem) -> impl Iterator<Item = TaskView<'_, G>> {
        self.queues.in_subsystem(subsystem).map(|id| TaskView(self.queues.slot(id)))
    }

    /// The first task in a queue that is a `T`.
    pub fn task<T: Task<G>>(&self, subsystem: Subsystem) -> Option<&T> {
        self.queues.find(subsystem)
    }

    /// The first task in a queue that is a `T`, to change.
    pub fn task_mut<T: Task<G>>(&mut self, subsystem: Subsystem) -> Option<&mut T> {
        self.queues.find_mut(subsystem)
    }

    /// How long ago the agent's [`Cooldown`](crate::behaviour::Cooldown) called `name` last started, if it has.
    pub fn since_cooldown(&self, name: &str) -> Option<Duration> {
        self.backlog.ledger().since_cooldown(name, self.clock)
    }

    /// Whether a subsystem may take turns.
    pub fn is_enabled(&self, subsystem: Subsystem) -> bool {
        SubsystemIndex::<G>::of(subsystem).is_some_and(|index| !self.queues.disabled.has(index))
    }

    /// Whether a subsystem belongs to the mind, and not to the top state.
    pub fn is_standing(&self, subsystem: Subsystem) -> bool {
        SubsystemIndex::<G>::of(subsystem).is_some_and(|index| self.queues.standing.has(index))
    }

    /// How long the mind can go without a think: zero if it has work now, and `None` if only an
    /// event or a request would give it any.
    ///
    /// A host that skips thinks passes the skipped time to the next, or to [`idle`](Self::idle).
    #[inline]
    pub fn next_think(&self) -> Option<Duration> {
        self.idle_time().map(Duration::from)
    }

    #[cold]
    fn is_stopping(&self) -> bool {
        self.backlog.extras().is_some_and(|extras| extras.waiting.has_work(self.base()))
    }

    /// A quick and partial test for work: the subsystem that took the last turn can take another.
    #[inline(always)]
    pub(crate) fn has_turn_waiting(&self) -> bool {
        let last = self.queues.last_turn;
        self.queues.runnable().has(last) && self.queues.wake(last) <= self.clock
    }

    #[inline]
    pub(crate) fn idle_time(&self) -> Option<Nanos> {
        let mut earliest = None;
        for subsystem in self.queues.runnable().iter() {
            let wake = self.queues.wake(subsystem);
            if wake <= self.clock {
                return Some(Nanos::ZERO);
            }
            earliest = Some(wake.min(earliest.unwrap_or(wake)));
        }
        if self.backlog.has_requests()
            || self.waiting_events() > 0
            || self.backlog.may_be_stopping() && self.is_stopping()
        {
            return Some(Nanos::ZERO);
        }
        let state = (self.backlog.top == Top::Thinking).then_some(self.stack.wake);
        let deadline = if self.backlog.may_have_deadlines() {
            self.backlog.first_deadline().map(Moment)
        } else {
            None
        };
        let earliest = earliest.into_iter().chain(state).chain(deadline).min()?;
        (earliest != Moment::NEVER || earliest == self.clock).then(|| earliest - self.clock)
    }
}

#[cfg(feature = "data")]
impl<G: Game> super::StateContext<'_, '_, G> {
    /// This state's own tasks in a queue, front to back.
    pub(crate) fn tasks(&self, subsystem: Subsystem) -> impl Iterator<Item = TaskView<'_, G>> {
        self.own_tasks(subsystem).map(|id| TaskView(self.queues.slot(id)))
    }
}

impl<G: Game> Queues<G> {
    fn in_subsystem(&self, subsystem: Subsystem) -> impl Iterator<Item = SlotId> {
        SubsystemIndex::<G>::of(subsystem).into_iter().flat_map(|index| self.live(index))
    }

    pub(super) fn name_in_front(&self, subsystem: Subsystem) -> Option<&'static str> {
        self.in_subsystem(subsystem).next().map(|id| self.slot(id).task().name())
    }

    pub(super) fn find<T: 'static>(&self, subsystem: Subsystem) -> Option<&T> {
        self.in_subsystem(subsystem).find_map(|id| self.slot(id).task().as_any().downcast_ref())
    }

    pub(super) fn find_mut<T: 'static>(&mut self, subsystem: Subsystem) -> Option<&mut T> {
        let id =
            self.in_subsystem(subsystem).find(|&id| self.slot(id).task().as_any().is::<T>())?;
        self.slot_mut(id).task_mut().task.as_any_mut().downcast_mut()
    }
}

/// A state in a mind's stack: see [`Mind::states`].
pub struct StateView<'a, G: Game> {
    mind: &'a Mind<G>,
    level: usize,
}

impl<'a, G: Game> StateView<'a, G> {
    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.mind.stack.frames[self.level].state.name()
    }

    /// The state, if it is an `S`.
    pub fn get<S: State<G>>(&self) -> Option<&'a S> {
        self.mind.stack.frames[self.level].state.get()
    }

    /// Its own tasks in a subsystem, front to back: the parked ones, unless it is active.
    pub fn tasks(
        &self,
        subsystem: Subsystem,
    ) -> impl Iterator<Item = TaskView<'a, G>> + use<'a, G> {
        let Self { mind, level } = *self;
        let owns_queue = level >= mind.base() && !mind.is_standing(subsystem);
        let live = owns_queue.then(|| mind.tasks(subsystem)).into_iter().flatten();
        let live = live
            .filter(move |task| !mind.backlog.is_nested() || usize::from(task.0.level) == level);
        let parked = mind.queues.parked().filter(move |&(parked_at, _)| parked_at == level);
        let parked = parked.map(|(_, id)| mind.queues.slot(id));
        live.chain(parked.filter(move |slot| slot.subsystem.subsystem() == subsystem).map(TaskView))
    }
}

/// A task in a mind's queue: see [`Mind::tasks`].
pub struct TaskView<'a, G: Game>(&'a Slot<G>);

impl<'a, G: Game> TaskView<'a, G> {
    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.0.task().name()
    }

    /// The task, if it is a `T`.
    pub fn get<T: Task<G>>(&self) -> Option<&'a T> {
        self.0.task().as_any().downcast_ref()
    }

    /// Whether it has had `init`.
    pub fn is_started(&self) -> bool {
        self.0.run.is_started()
    }

    /// Whether it has had `on_suspend`, and waits for `on_resume`.
    pub fn is_suspended(&self) -> bool {
        matches!(self.0.run, TaskRun::Suspended(_))
    }
}

impl<G: Game> fmt::Debug for StateView<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<G: Game> fmt::Debug for TaskView<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<G: Game> fmt::Debug for Mind<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut mind = f.debug_struct("Mind");
        mind.field("address", &self.address()).field("now", &self.now());
        mind.field("states", &self.states().collect::<Vec<_>>());
        for subsystem in Self::subsystems() {
            mind.field(subsystem.name(), &self.tasks(subsystem).collect::<Vec<_>>());
        }
        mind.finish_non_exhaustive()
    }
}
