//! Changes of state and of queues that wait for a task to allow them.
//!
//! While a change of state waits, a state gets no hook but `while_change_waits`, since its usual choice would
//! replace that change. What it would have heard is held, for whichever state is active afterwards.

use std::ops::ControlFlow::Continue;

use super::state_runner::StateRunner;
use super::think::Flow;
use crate::mind::panics::HeldPanic;
use crate::mind::store::backlog::MAX_WAITING;
use crate::mind::store::order::{Order, OrderOf};
use crate::mind::store::waiting::{AskedChange, EditKind, QueueEdit, Waiting};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{FinishedTask, Game, Meanwhile, MindEvent, StateContext, Stop, SubsystemIndex};
use crate::save::show::plain_name;
use crate::time::Moment;

impl<G: Game> StateContext<'_, '_, G> {
    /// Lends what waits, and has the next think look at it.
    pub(super) fn waiting(&mut self) -> &mut Waiting<G> {
        self.backlog.set_stopping(true);
        &mut self.backlog.extras_mut().waiting
    }

    #[inline]
    pub(super) fn has_waiting_edits(&mut self, subsystem: SubsystemIndex<G>) -> bool {
        self.backlog.may_be_stopping() && self.waiting().first_edit(subsystem).is_some()
    }

    #[cold]
    pub(super) fn put_edit_off(&mut self, edit: QueueEdit<G>) {
        if !self.has_waiting_edits(edit.subsystem) {
            self.note_refusal(edit.subsystem, &"a change to its queue");
        }
        self.waiting().edits.push(edit);
    }

    fn note_refusal(&mut self, subsystem: SubsystemIndex<G>, what: &dyn std::fmt::Display) {
        let who = plain_name(self.queues.front_task(subsystem).task.name());
        self.backlog.notify(MindEvent::Note { who, text: &format_args!("holds up {what}") });
    }

    /// Applies them all, and asks no task.
    #[inline]
    pub(super) fn apply_waiting_edits(&mut self, subsystem: SubsystemIndex<G>) {
        while self.backlog.may_be_stopping()
            && let Some(position) = self.waiting().first_edit(subsystem)
        {
            let edit = self.waiting().edits.remove(position);
            self.apply(edit);
        }
    }

    /// Applies those that their task now allows, and those that have waited too long.
    fn retry_edits(&mut self, is_after_turn: bool) {
        let mut held = HeldPanic::default();
        for subsystem in SubsystemIndex::all() {
            while let Some(position) = self.waiting().first_edit(subsystem) {
                let how = self.waiting().edits[position].how;
                if !self.allows(subsystem, how, &mut held) {
                    if !self.is_overdue(Moment(how.since), is_after_turn) {
                        break;
                    }
                    self.queues.front_task(subsystem).warn_of_forced_stop(self.backlog);
                }
                let edit = self.waiting().edits.remove(position);
                self.apply(edit);
            }
        }
        held.release();
    }

    /// A task gets its turn in the think that reaches the limit. If a panic ends that think, it gets no other.
    fn is_overdue(&self, since: Moment, is_after_turn: bool) -> bool {
        since + G::LONGEST_STOP.into() <= if is_after_turn { self.now } else { self.step.before }
    }

    /// Whether an edit that waits would interrupt the task in front.
    fn is_to_be_interrupted(&self, subsystem: SubsystemIndex<G>) -> bool {
        let waiting = self.backlog.extras_if(self.backlog.may_be_stopping());
        waiting.is_some_and(|extras| {
            let mut edits = extras.waiting.edits_of(subsystem);
            edits.any(|edit| self.stop_of(subsystem, edit.how) == Some(Stop::Interrupt))
        })
    }

    /// If a change waits that another is about to replace, drops the host's orders that were meant for its state.
    fn drop_orders_for_replaced_change(&mut self) {
        if self.waiting_change().is_none() {
            return;
        }
        let mut standing = self.queues.standing;
        self.waiting().held.retain(|order| match *order {
            OrderOf::Task { subsystem, .. } | OrderOf::ClearTasks { subsystem } => {
                standing.has(subsystem)
            }
            OrderOf::SetStanding { subsystem, standing: is_standing } => {
                standing.set(subsystem, is_standing);
                true
            }
            OrderOf::Sleep(_) => false,
            _ => true,
        });
    }

    /// For a subsystem whose task has just ended by itself.
    #[cold]
    pub(super) fn apply_edits_after_ending(&mut self, subsystem: SubsystemIndex<G>) {
        if let Some(position) = self.waiting().first_edit(subsystem) {
            // A switch was meant for that task, and not for the next.
            let kind = &mut self.waiting().edits[position].how.kind;
            *kind = if *kind == EditKind::Switch { EditKind::Push } else { *kind };
            self.apply_waiting_edits(subsystem);
        }
    }

    /// Forgets what waits on behalf of the state at `level`, which is leaving.
    #[cold]
    pub(super) fn drop_waiting_of(&mut self, level: u8) {
        let standing = self.queues.standing;
        let waiting = &mut self.backlog.extras_mut().waiting;
        // Where a task has been dropped, a later switch was meant for that one.
        let mut lost_task = SubsystemSet::EMPTY;
        waiting.edits.retain_mut(|QueueEdit { subsystem, task, how }| {
            if how.level < level || standing.has(*subsystem) {
                return true;
            }
            // The game and the host also interrupt the tasks of the parents, which may stay.
            let reaches_parents = how.lowest < level
                && match how.kind {
                    EditKind::Clear => true,
                    EditKind::Switch => !lost_task.has(*subsystem),
                    EditKind::Queue | EditKind::Push => false,
                };
            if task.take().is_some() {
                lost_task.set(*subsystem, true);
            }
            how.level = level.saturating_sub(1);
            reaches_parents
        });
        waiting.news.retain(|(owner, _)| *owner < Some(level));
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    /// Asks the tasks at the front of `stopped`, and says whether the change can go ahead.
    #[inline]
    pub(super) fn tasks_allow(&mut self, asked: &AskedChange<G>, stopped: SubsystemSet) -> bool {
        let mut refusing = SubsystemSet::EMPTY;
        for subsystem in stopped.iter().filter(|_| !asked.manner.is_forced) {
            // The edits that wait go ahead with the change.
            let stop = if self.cx.is_to_be_interrupted(subsystem) {
                Stop::Interrupt
            } else {
                self.stop_of(asked)
            };
            refusing.set(subsystem, !self.cx.front_may_stop(subsystem, stop));
        }
        refusing == SubsystemSet::EMPTY || self.overrules(asked, refusing)
    }

    /// With no state, a push has nothing to park tasks with.
    #[inline]
    pub(super) fn stop_of(&self, asked: &AskedChange<G>) -> Stop {
        if self.stack.frames.is_empty() { Stop::Interrupt } else { asked.change.stop() }
    }

    #[cold]
    fn overrules(&mut self, asked: &AskedChange<G>, refusing: SubsystemSet) -> bool {
        let (now, cx) = (self.cx.now, &mut self.cx);
        for subsystem in refusing.without(cx.waiting().refusing).iter() {
            cx.note_refusal(subsystem, &asked.change.by_name());
            // A task that locks late has its whole time too. Each subsystem joins once, so the wait still ends.
            cx.waiting().since = Some(now);
        }
        cx.waiting().refusing.0 |= refusing.0;
        let since = *cx.waiting().since.get_or_insert(now);
        let is_overdue = cx.is_overdue(since, self.is_after_turn);
        for subsystem in refusing.iter().filter(|_| is_overdue) {
            cx.queues.front_task(subsystem).warn_of_forced_stop(cx.backlog);
        }
        is_overdue
    }

    #[cold]
    pub(super) fn put_change_off(&mut self, asked: AskedChange<G>) {
        self.cx.backlog.notify(MindEvent::ChangePutOff);
        self.cx.drop_orders_for_replaced_change();
        self.cx.waiting().change = Some(asked);
    }

    /// For a change that goes ahead, in place of any that was waiting.
    #[cold]
    pub(super) fn end_wait(&mut self, stopped: SubsystemSet, stop: Stop) {
        self.cx.drop_orders_for_replaced_change();
        self.cx.waiting().forget_change();
        self.cx.backlog.notify(MindEvent::WaitEnded);
        for subsystem in stopped.iter() {
            if stop == Stop::Interrupt && self.cx.has_waiting_edits(subsystem) {
                // It has agreed to an interruption, so no edit may suspend it first.
                self.cx.interrupt_next(subsystem, None, 0);
                self.cx.apply_edits_after_ending(subsystem);
            }
            self.cx.apply_waiting_edits(subsystem);
        }
    }

    /// Whether what is meant for a state must wait behind a change, or behind what has waited for one.
    #[inline]
    pub(super) fn must_hold(&mut self) -> bool {
        self.cx.backlog.may_be_stopping() && {
            let waiting = self.cx.waiting();
            waiting.change.is_some() || !waiting.held.is_empty()
        }
    }

    #[cold]
    pub(super) fn hold_order(&mut self, order: Order<G>) {
        if self.cx.waiting().held.len() >= MAX_WAITING {
            return self
                .cx
                .backlog
                .count_dropped("list of events that wait for a change of state", "");
        }
        self.cx.waiting().held.push_back(order);
    }

    /// Calls `while_change_waits` from the state at `level` outwards, or with none from the top. It says
    /// whether one has asked for a change.
    #[cold]
    pub(super) fn tell_meanwhile(&mut self, level: Option<u8>, news: Meanwhile<'_, G>) -> bool {
        let first = level.map_or(usize::MAX, usize::from);
        let mut levels = self.active_levels().rev().filter(|&level| level <= first);
        while !self.is_cut_short()
            && self.cx.waiting_change().is_some()
            && let Some(level) = levels.next()
        {
            self.with_state(level, |state, cx| {
                state.for_hook(cx, "while_change_waits").while_change_waits(cx, news)
            });
        }
        self.is_cut_short()
    }

    /// Asks again for all that waits, and then passes on what was held meanwhile.
    #[cold]
    pub(super) fn see_to_waiting(&mut self, is_after_turn: bool) -> Flow {
        self.cx.retry_edits(is_after_turn);
        self.tell_meanwhile(None, Meanwhile::Think);
        let mut flow = self.apply_changes();
        if flow.is_continue()
            && let Some(asked) = self.cx.waiting().change.take()
        {
            self.cx.backlog.notify(MindEvent::ChangeRequested);
            (self.cx.change, self.is_after_turn) = (Some(asked), is_after_turn);
            flow = self.apply_changes();
        }
        if self.cx.waiting_change().is_none() {
            // It may have been dropped, or left for the next think.
            self.cx.waiting().forget_change();
        }
        flow?;
        while self.cx.waiting_change().is_none() {
            if let Some((level, task)) = self.next_news() {
                self.tell_of_task(level, &task)?;
            } else if let Some(order) = self.cx.waiting().held.pop_front() {
                self.carry_out(order, false)?;
                self.unless_despawned()?;
            } else {
                break;
            }
        }
        let base = self.active_levels().start;
        let has_work = self.cx.waiting().has_work(base);
        self.cx.backlog.set_stopping(has_work);
        Continue(())
    }

    /// The oldest that an active state has yet to hear.
    fn next_news(&mut self) -> Option<(Option<u8>, FinishedTask<G>)> {
        let (base, waiting) = (self.active_levels().start, self.cx.waiting());
        Some(waiting.news.remove(waiting.next_news(base)?))
    }
}
