//! What the host can ask of a mind between thinks.

use std::time::Duration;

use super::store::order::{BoxedChange, Order, OrderOf, Placement};
use super::{
    Address, BoxedState, Game, Mail, Mind, RegisteredState, RegisteredTask, StoredTask, Subsystem,
    SubsystemIndex,
};

/// Events and mail.
impl<G: Game> Mind<G> {
    /// Leaves an event for the next think, or [drops it](Self::dropped_events) if 1,048,576 wait.
    #[inline]
    pub fn send(&mut self, event: G::Event) {
        self.backlog.send(event);
    }

    /// Leaves an event for another agent in this one's outbox.
    pub fn mail(&mut self, to: impl Into<Address>, event: G::Event) {
        self.mail_after(to, Duration::ZERO, event);
    }

    /// Like [`mail`](Self::mail), for delivery once `delay` has passed on the host's clock.
    pub fn mail_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        self.backlog.mail(to.into(), delay.into(), event);
    }

    /// Takes mail from the outbox, oldest first. Whatever the iterator does not reach stays.
    ///
    /// Hand each letter to its receiver with [`send`](Self::send).
    #[inline]
    pub fn take_mail(&mut self) -> impl Iterator<Item = Mail<G>> {
        std::iter::from_fn(|| self.backlog.next_letter())
    }

    /// How many events and letters it has dropped, in all, for lack of room. Up to 1,048,576
    /// events can wait in a mind, and as many letters in its outbox.
    pub fn dropped_events(&self) -> u64 {
        self.backlog.get().map_or(0, |pending| pending.dropped)
    }

    /// Whether a task or state has called `despawn`. The mind has then shut down, for good.
    #[inline]
    pub fn has_despawned(&self) -> bool {
        self.backlog.has_despawned()
    }
}

/// The requests of [`StateContext`](crate::StateContext), from outside.
///
/// Hooks need the owner, so these wait for the next think, and then apply in order. They are
/// saved meanwhile. While a change of state waits for a task, a later one replaces it, and the rest but for
/// `set_enabled` wait behind it.
impl<G: Game> Mind<G> {
    /// Asks for [`StateContext::queue_task`](crate::StateContext::queue_task).
    pub fn queue_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        self.ask_for_task(subsystem, Placement::Queue, StoredTask::new(task));
    }

    /// Asks for [`StateContext::push_task`](crate::StateContext::push_task).
    pub fn push_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        self.ask_for_task(subsystem, Placement::Push, StoredTask::new(task));
    }

    /// Asks for [`StateContext::switch_task`](crate::StateContext::switch_task).
    pub fn switch_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        self.ask_for_task(subsystem, Placement::Switch, StoredTask::new(task));
    }

    /// Asks for [`StateContext::clear_tasks`](crate::StateContext::clear_tasks).
    pub fn clear_tasks(&mut self, subsystem: Subsystem) {
        self.ask_of(subsystem, |subsystem| OrderOf::ClearTasks { subsystem });
    }

    /// Asks for [`StateContext::push_state`](crate::StateContext::push_state).
    pub fn push_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(OrderOf::State(BoxedChange::Push(BoxedState::new(state))));
    }

    /// Asks for [`StateContext::switch_state`](crate::StateContext::switch_state).
    pub fn switch_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(OrderOf::State(BoxedChange::Switch(BoxedState::new(state))));
    }

    /// Asks for [`StateContext::reset_state`](crate::StateContext::reset_state).
    pub fn reset_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(OrderOf::State(BoxedChange::Reset(BoxedState::new(state))));
    }

    /// Asks for [`StateContext::end_state`](crate::StateContext::end_state).
    pub fn end_state(&mut self) {
        self.ask(OrderOf::State(BoxedChange::End));
    }

    /// Has the next of these calls ask no task before it stops it: `mind.force().reset_state(Dead)`.
    pub fn force(&mut self) -> &mut Self {
        self.ask(OrderOf::Force);
        self
    }

    /// Asks for [`StateContext::sleep`](crate::StateContext::sleep), for the top state.
    pub fn sleep(&mut self, time: Duration) {
        self.ask(OrderOf::Sleep(time.into()));
    }

    /// Asks for [`StateContext::set_enabled`](crate::StateContext::set_enabled).
    pub fn set_enabled(&mut self, subsystem: Subsystem, enabled: bool) {
        self.ask_of(subsystem, |subsystem| OrderOf::SetEnabled { subsystem, enabled });
    }

    /// Asks for [`StateContext::set_standing`](crate::StateContext::set_standing).
    pub fn set_standing(&mut self, subsystem: Subsystem, standing: bool) {
        self.ask_of(subsystem, |subsystem| OrderOf::SetStanding { subsystem, standing });
    }

    fn ask_for_task(&mut self, subsystem: Subsystem, placement: Placement, task: StoredTask<G>) {
        self.ask_of(subsystem, |subsystem| OrderOf::Task { placement, subsystem, task });
    }

    fn ask_of(
        &mut self,
        subsystem: Subsystem,
        request: impl FnOnce(SubsystemIndex<G>) -> Order<G>,
    ) {
        if let Some(subsystem) = SubsystemIndex::for_request(subsystem) {
            self.ask(request(subsystem));
        }
    }

    fn ask(&mut self, request: Order<G>) {
        self.backlog.requests().push_back(request);
    }
}
