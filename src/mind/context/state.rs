//! What a state can see and do.

use std::any::TypeId;
use std::fmt;
use std::time::Duration;

use crate::generator::Generator;
use crate::mind::observer::MindEvent;
use crate::mind::store::backlog::Backlog;
use crate::mind::store::ledger::Ledger;
use crate::mind::store::order::BoxedChange;
use crate::mind::store::queues::Queues;
use crate::mind::store::waiting::{AskedChange, Manner};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{
    Address, BoxedState, Game, RegisteredState, StateChange, Subsystem, SubsystemIndex, Task,
};
use crate::time::{Moment, Nanos};

/// What a state can see and do in its hooks.
///
/// Changes to queues take effect at once. A change of state takes effect when the hook returns,
/// and only a hook's first request for one counts. Either waits if a task that it would stop
/// [is not ready](crate::Task::when_to_stop).
pub struct StateContext<'a, 'o, G: Game> {
    /// What the host lent for this think.
    pub owner: &'a mut G::Owner<'o>,
    /// What this agent's states and tasks share.
    pub memory: &'a mut G::Memory,
    /// This agent's own generator, which is saved with it.
    pub rng: &'a mut Generator,
    pub(in crate::mind) queues: &'a mut Queues<G>,
    pub(in crate::mind) backlog: &'a mut Backlog<G>,
    pub(in crate::mind) now: Moment,
    pub(in crate::mind) step: &'a mut Step,
    /// When the running hook has asked to wake.
    pub(in crate::mind) wake: Option<Moment>,
    pub(in crate::mind) change: Option<AskedChange<G>>,
    pub(in crate::mind) hook: Hook,
    /// The name of the top state, when the running hook began.
    pub(in crate::mind) top_name: Option<&'static str>,
    /// The running hook is `on_suspend` or `on_finish`.
    pub(in crate::mind) leaving: bool,
    /// The last state whose `think` proved to be the trait's default.
    pub(in crate::mind) default_think: Option<TypeId>,
}

/// What lasts for one hook.
#[derive(Clone, Copy, Default)]
pub(in crate::mind) struct Hook {
    pub(in crate::mind) manner: Manner,
    /// It is the game's or the host's, which may interrupt the tasks of any active state.
    pub(in crate::mind) speaks_for_all: bool,
    pub(in crate::mind) has_consumed: bool,
    pub(in crate::mind) doubts_parent: bool,
}

/// What lasts for one think.
pub(in crate::mind) struct Step {
    /// The clock as the last think left it.
    pub(in crate::mind) before: Moment,
    /// The subsystems whose `counted` moment is up to date. The last think left the rest empty, and
    /// they have had no task since.
    pub(in crate::mind) counting: SubsystemSet,
    /// The subsystems whose tasks the last event has woken.
    pub(in crate::mind) woken: SubsystemSet,
    /// How many states in the stack no change has left or suspended, since this was last set.
    pub(in crate::mind) undisturbed: u8,
    /// How many changes of state there have been.
    pub(in crate::mind) changes: u8,
}

impl<G: Game> StateContext<'_, '_, G> {
    /// The `dt` of this think.
    #[inline]
    pub fn dt(&self) -> Duration {
        (self.now - self.step.before).into()
    }

    /// The mind's clock.
    #[inline]
    pub fn now(&self) -> Duration {
        self.now.0.into()
    }

    /// Suspends every active state, parks their queues, and enters `state` over them.
    #[inline]
    pub fn push_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(BoxedChange::Push(BoxedState::new(state)));
    }

    /// Leaves this state, interrupting its tasks, and enters `state` in its place.
    ///
    /// Among nested states, the ancestors of `state` stay if they are this state or its ancestors.
    #[inline]
    pub fn switch_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(BoxedChange::Switch(BoxedState::new(state)));
    }

    /// Leaves every state, from the top down, and enters `state`.
    ///
    /// Like any change of state, it waits for tasks that take time to stop, unless you [`force`](Self::force) it.
    #[inline]
    pub fn reset_state(&mut self, state: impl RegisteredState<G>) {
        self.ask(BoxedChange::Reset(BoxedState::new(state)));
    }

    /// Leaves this state, interrupting its tasks, and resumes the one beneath or tells its parent.
    #[inline]
    pub fn end_state(&mut self) {
        self.ask(BoxedChange::End);
    }

    /// Asks no task before stopping it, for the rest of this hook: `cx.force().reset_state(Dead)`.
    pub fn force(&mut self) -> &mut Self {
        self.hook.manner.is_forced = true;
        self
    }

    /// Has a switch to one of this state's descendants leave this state too, and enter it again:
    /// `cx.reenter().switch_state(Approach)`.
    pub fn reenter(&mut self) -> &mut Self {
        self.hook.manner.reenters = true;
        self
    }

    /// Keeps this state's parents from hearing of the event or the finished task that it is being told of.
    pub fn consume(&mut self) {
        self.hook.has_consumed = true;
    }

    /// The names of the top state's parents, outermost first, and then its own.
    pub fn active_states(&self) -> impl DoubleEndedIterator<Item = &'static str> {
        let nested = self.backlog.extras_if(self.backlog.is_nested());
        let path = nested.into_iter().flat_map(|extras| &extras.family.path);
        path.map(|state| state.name).chain(self.top_name.filter(|_| nested.is_none()))
    }

    /// Whether one of the [active states](Self::active_states) is an `S`. A data state is known by its name.
    pub fn is_in<S: RegisteredState<G>>(&self) -> bool {
        self.active_states().any(|name| name == S::NAME)
    }

    /// The change of state that waits for a task to stop, if one does.
    pub fn waiting_change(&self) -> Option<StateChange> {
        self.backlog.waiting_change()
    }

    /// The names of the parent and of the child of the state whose hook is running.
    #[cfg(feature = "data")]
    pub(crate) fn relatives(&self) -> (Option<&'static str>, Option<&'static str>) {
        let depth = usize::from(self.hook.manner.level - self.backlog.base(self.hook.manner.level));
        (
            depth.checked_sub(1).and_then(|above| self.active_states().nth(above)),
            self.active_states().nth(depth + 1),
        )
    }

    /// The scope of the state whose hook is running.
    #[cfg(feature = "data")]
    pub(crate) fn own_scope(&mut self) -> crate::mind::ScopeId {
        self.backlog.ledger_mut().variables.of_state(self.hook.manner.level)
    }

    /// Drops that scope, if there is one.
    #[cfg(feature = "data")]
    pub(crate) fn close_own_scope(&mut self) {
        self.close_scope_of(self.hook.manner.level);
    }

    pub(in crate::mind) fn close_scope_of(&mut self, level: u8) {
        // Most minds have none, and must not be given a ledger for this.
        if !self.ledger().variables.scopes.is_empty() {
            self.backlog.ledger_mut().variables.close_state(level);
        }
    }

    /// For a `think`: when it returns, the mind sees whether each active state is still within its parent.
    #[cfg(feature = "data")]
    pub(crate) fn check_nesting_next(&mut self) {
        self.hook.doubts_parent = true;
    }

    /// Skips this state's `think` until `time` has passed on the mind's clock, or an event or a
    /// finished task wakes it. Its tasks run on. The count stands still while it is suspended.
    #[inline]
    pub fn sleep(&mut self, time: Duration) {
        self.wake = Some(self.now + Nanos::from(time));
    }

    /// Lets a subsystem take turns, or stops it. Its tasks get no hook for this, and the setting
    /// outlasts changes of state.
    pub fn set_enabled(&mut self, subsystem: Subsystem, enabled: bool) {
        if let Some(index) = SubsystemIndex::<G>::for_request(subsystem) {
            self.queues.disabled.set(index, !enabled);
        }
    }

    /// Hands a subsystem and the tasks in it to the mind, or back to the top state.
    ///
    /// Changes of state leave a standing subsystem alone. Whichever state is on top hears its
    /// tasks finish.
    pub fn set_standing(&mut self, subsystem: Subsystem, standing: bool) {
        if let Some(index) = SubsystemIndex::<G>::for_request(subsystem) {
            self.make_standing(index, standing);
        }
    }

    pub(in crate::mind) fn make_standing(&mut self, subsystem: SubsystemIndex<G>, standing: bool) {
        if !standing && self.queues.standing.has(subsystem) {
            let level = self.hook.manner.level;
            self.queues.hand_over(subsystem, level);
            if self.backlog.may_be_stopping() {
                for edit in &mut self.backlog.extras_mut().waiting.edits {
                    if edit.subsystem.get() == subsystem.get() {
                        (edit.how.level, edit.how.lowest) = (level, level);
                    }
                }
            }
        }
        self.queues.standing.set(subsystem, standing);
    }

    /// Whether the tasks in a subsystem belong to several states, or may do.
    #[inline]
    pub(in crate::mind) fn is_shared(&self, subsystem: SubsystemIndex<G>) -> bool {
        self.backlog.is_nested() && !self.queues.standing.has(subsystem)
    }

    /// Whether a subsystem's queue is empty, but for any tasks of this state's parents. A task that waits to enter
    /// the queue, until the one in front allows that, counts as in it.
    #[inline]
    pub fn is_idle(&self, subsystem: Subsystem) -> bool {
        let Some(index) = SubsystemIndex::<G>::of(subsystem) else { return true };
        let is_parents = |level| {
            self.is_shared(index) && !self.hook.speaks_for_all && level < self.hook.manner.level
        };
        let waiting = self.backlog.extras_if(self.backlog.may_be_stopping());
        self.queues.front(index).is_none_or(|front| is_parents(self.queues.slot(front).level))
            && waiting.is_none_or(|extras| {
                let mut edits = extras.waiting.edits_of(index);
                edits.all(|edit| edit.task.is_none() || is_parents(edit.how.level))
            })
    }

    /// The name of the task at the front of a queue.
    pub fn task_name(&self, subsystem: Subsystem) -> Option<&'static str> {
        self.queues.name_in_front(subsystem)
    }

    /// The first task in a queue that is a `T`.
    pub fn task<T: Task<G>>(&self, subsystem: Subsystem) -> Option<&T> {
        self.queues.find(subsystem)
    }

    /// The first task in a queue that is a `T`, to change.
    pub fn task_mut<T: Task<G>>(&mut self, subsystem: Subsystem) -> Option<&mut T> {
        self.queues.find_mut(subsystem)
    }

    /// Sends an event to this agent's own mind, for its next think.
    pub fn send(&mut self, event: G::Event) {
        self.backlog.notify(MindEvent::SentToSelf(&event));
        self.backlog.send(event);
    }

    /// This agent's address.
    pub fn address(&self) -> Address {
        self.backlog.address
    }

    /// Leaves an event for another agent in the outbox, for the host to collect.
    pub fn mail(&mut self, to: impl Into<Address>, event: G::Event) {
        self.mail_after(to, Duration::ZERO, event);
    }

    /// Like [`mail`](Self::mail), for delivery once `delay` has passed on the host's clock.
    pub fn mail_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        self.backlog.mail(to.into(), delay.into(), event);
    }

    /// Ends this agent. When the hook returns, the think stops and the mind shuts down, so no
    /// waiting task starts. A [`Crowd`](crate::Crowd) then removes it, and any other host can
    /// ask [`Mind::has_despawned`](crate::Mind::has_despawned).
    pub fn despawn(&mut self) {
        self.backlog.despawn();
        self.backlog.notify(MindEvent::DespawnedByState);
    }

    /// Ends the agent's [`Cooldown`](crate::behaviour::Cooldown) that is called `name`.
    pub fn clear_cooldown(&mut self, name: &str) {
        self.backlog.ledger_mut().clear_cooldown(name);
    }

    #[inline]
    pub(crate) fn ledger(&self) -> &Ledger {
        self.backlog.ledger()
    }

    #[cfg(feature = "data")]
    pub(crate) fn is_observed(&self) -> bool {
        self.backlog.is_observed()
    }

    /// Tells the observers that the change which this hook asks for is the doing of a rule.
    #[cfg(feature = "data")]
    pub(crate) fn note_rule(&mut self, rule: &dyn fmt::Display) {
        self.backlog.notify(MindEvent::RuleFollowed(rule));
    }

    /// Lets one of the library's own states tell the observers why it does something.
    #[allow(dead_code, reason = "which of those states there are depends on features")]
    pub(crate) fn note_as(&mut self, who: &'static str, text: &dyn fmt::Display) {
        self.backlog.notify(MindEvent::Note { who, text });
    }

    #[inline]
    fn ask(&mut self, change: BoxedChange<BoxedState<G>>) {
        if self.leaving || self.change.is_some() {
            self.report_ignored(&change);
        } else {
            self.change = Some(AskedChange { change, manner: self.hook.manner });
        }
    }

    #[cold]
    fn report_ignored(&self, change: &BoxedChange<BoxedState<G>>) {
        let (address, change) = (self.address(), change.by_name());
        match self.change.as_ref().map(|first| first.change.by_name()) {
            Some(first) if !self.leaving => log::warn!(
                "agent {address}: ignored `{change}`, because the same hook had asked for `{first}`"
            ),
            _ => log::warn!(
                "agent {address}: ignored `{change}`, because `on_suspend` and `on_finish` cannot \
                 change state"
            ),
        }
    }
}

impl<G: Game> fmt::Debug for StateContext<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateContext")
            .field("address", &self.address())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
