//! Changes of state, and the limits that keep them from running away.

use std::ops::ControlFlow::{Break, Continue};

use super::nested::Way;
use super::state_runner::StateRunner;
use super::think::Flow;
use crate::mind::panics::{Caught, HeldPanic};
use crate::mind::store::claims::Claimant;
use crate::mind::store::order::{BoxedChange, OrderOf};
use crate::mind::store::stack::{MAX_STATES, Top};
use crate::mind::store::waiting::AskedChange;
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{BoxedState, Game, MindEvent, Source, SubsystemIndex};
use crate::time::Moment;

const MAX_CHANGES: u8 = 32;

impl<G: Game> StateRunner<'_, '_, G> {
    pub(super) fn change_state(
        &mut self,
        change: BoxedChange<BoxedState<G>>,
        is_forced: bool,
    ) -> Flow {
        self.speak_for_all();
        self.cx.hook.manner.is_forced = is_forced;
        let asked = AskedChange { change, manner: self.cx.hook.manner };
        if self.cx.step.changes == MAX_CHANGES {
            self.note_looping_state();
            return self.put_off(asked);
        }
        if self.cx.waiting_change().is_some() {
            self.cx.backlog.notify(MindEvent::WaitEnded);
        }
        self.cx.backlog.notify(MindEvent::ChangeRequested);
        self.cx.change = Some(asked);
        self.apply_changes()
    }

    /// Applies the change that the last hook asked for, and each one that follows from it.
    #[inline(always)]
    pub(super) fn apply_changes(&mut self) -> Flow {
        if self.cx.change.is_none() { self.unless_despawned() } else { self.apply_despite_panics() }
    }

    #[inline(never)]
    fn apply_despite_panics(&mut self) -> Flow {
        let mut held = HeldPanic::default();
        let flow = self.apply_each_change(&mut held);
        held.release();
        flow
    }

    /// Calls hooks in the middle of a change of state, which goes on if one of them panics.
    #[inline(always)]
    fn despite_panic(&mut self, held: &mut HeldPanic, hooks: impl FnOnce(&mut Self)) {
        let mut hooks = Some(hooks);
        self.catch_into(held, &mut |it| {
            if let Some(hooks) = hooks.take() {
                hooks(it);
            }
        });
    }

    /// It takes a `dyn`, because catching adds six functions to every game's build for each closure.
    fn catch_into(&mut self, held: &mut HeldPanic, hooks: &mut dyn FnMut(&mut Self)) {
        if let Err(caught) = Caught::catch(|| hooks(self)) {
            self.hold(held, caught);
        }
    }

    #[cold]
    fn hold(&mut self, held: &mut HeldPanic, caught: Caught) {
        self.cx.change = None;
        held.hold(caught.in_state(self.stack.top_name()), self.cx.address());
    }

    #[inline]
    fn apply_each_change(&mut self, held: &mut HeldPanic) -> Flow {
        while let Some(asked) = self.cx.change.take() {
            self.unless_despawned()?;
            if self.cx.step.changes >= MAX_CHANGES / 2 {
                self.note_looping_state();
            }
            if self.cx.step.changes == MAX_CHANGES {
                return self.put_off_unless_reset(asked);
            }
            let Some(way) = self.find_way(&asked) else { continue };
            let (stopped, mut is_allowed) = (self.stopped_by(&asked.change, way.kept), true);
            self.despite_panic(held, |it| is_allowed = it.tasks_allow(&asked, stopped));
            self.is_after_turn = false;
            if !is_allowed {
                self.put_change_off(asked);
                break;
            }
            if self.cx.backlog.may_be_stopping() {
                self.despite_panic(held, |it| it.end_wait(stopped, it.stop_of(&asked)));
            }
            self.cx.step.changes += 1;
            let stay = if way.is_within { way.kept as u8 } else { 0 };
            self.cx.step.undisturbed = self.cx.step.undisturbed.min(stay);
            if self.cx.backlog.is_observed() {
                self.cx
                    .backlog
                    .notify(MindEvent::Changing { change: asked.change.by_name(), kept: way.kept });
            }
            match asked.change {
                BoxedChange::Push(state) => self.push(state, way, held),
                BoxedChange::Switch(state) | BoxedChange::Reset(state) => {
                    self.leave_until(way.kept, held);
                    self.enter_all(state, way, held);
                }
                BoxedChange::End => self.end(&way, held),
            }
        }
        self.unless_despawned()
    }

    #[inline(always)]
    pub(super) fn unless_despawned(&self) -> Flow {
        if self.cx.backlog.has_despawned() { Break(()) } else { Continue(()) }
    }

    /// The subsystems whose running tasks a change would stop, if it leaves `kept` states in the stack.
    #[inline]
    fn stopped_by(&self, change: &BoxedChange<BoxedState<G>>, kept: usize) -> SubsystemSet {
        let (mut stopped, height) = (self.owned_subsystems(), self.stack.frames.len());
        match change {
            BoxedChange::Push(_) if height == MAX_STATES => return SubsystemSet::EMPTY,
            BoxedChange::End if height == 0 => return SubsystemSet::EMPTY,
            BoxedChange::Push(_) => {}
            // The top state only gains a child.
            _ if kept == height && height > 0 => return SubsystemSet::EMPTY,
            _ if self.cx.backlog.is_nested() => {
                for subsystem in stopped.iter() {
                    stopped.set(
                        subsystem,
                        self.cx.queues.last_above(subsystem, kept as i16 - 1).is_some(),
                    );
                }
            }
            _ => {}
        }
        stopped
    }

    fn push(&mut self, state: BoxedState<G>, way: Way<G>, held: &mut HeldPanic) {
        match self.stack.frames.len() {
            height if height + way.parents.len() >= MAX_STATES => return self.drop_push(&state),
            // Tasks that were queued with no state have nothing to be parked with.
            0 => {
                self.clear(self.owned_subsystems(), 0, held);
                if self.cx.backlog.extras().is_some() {
                    self.cx.drop_waiting_of(0);
                }
            }
            _ => self.suspend_path(held),
        }
        self.enter_all(state, way, held);
    }

    fn end(&mut self, way: &Way<G>, held: &mut HeldPanic) {
        if self.stack.frames.is_empty() {
            return;
        }
        while self.stack.frames.len() > way.kept + 1 {
            self.leave_top(held);
        }
        let ended = self.take_top(held);
        match (self.stack.frames.last(), &ended) {
            _ if self.cx.backlog.has_despawned() => {}
            (Some(_), Some(child)) if way.is_within => self.despite_panic(held, |it| {
                it.call_top("on_child_ended", |state, cx| {
                    cx.wake = Some(Moment::START);
                    state.on_child_ended(cx, child);
                })
            }),
            (Some(frame), _) => {
                self.stack.wake = self.cx.now + frame.sleep_left;
                self.resume_path(held);
            }
            (None, _) => {
                self.cx.backlog.notify(MindEvent::GameHook("on_last_state_ended"));
                self.cx.backlog.set_just_resting(true);
                self.speak_for_all();
                self.despite_panic(held, |it| G::on_last_state_ended(&mut it.cx));
            }
        }
        self.despite_panic(held, |_| drop(ended));
    }

    fn resume_path(&mut self, held: &mut HeldPanic) {
        self.activate_path();
        self.cx.backlog.top = Top::Thinking;
        self.cx.unpark(self.active_levels().start);
        for level in self.active_levels() {
            self.cx.backlog.suspend_claim(Claimant::State(level as u8), false, self.cx.now);
            self.despite_panic(held, |it| {
                it.with_state(level, |state, cx| state.for_hook(cx, "on_resume").on_resume(cx))
            });
        }
        if self.cx.backlog.extras().is_some_and(|extras| !extras.waiting.news.is_empty()) {
            self.cx.backlog.set_stopping(true);
        }
        // A patch may have moved them while they were suspended.
        if !self.is_cut_short() {
            self.despite_panic(held, |it| it.check_nesting(Source::File));
        }
    }

    /// Enters the ancestors of `state` that are not active, then that, and then first children. It stops at
    /// one that asks for a change.
    fn enter_all(&mut self, state: BoxedState<G>, mut way: Way<G>, held: &mut HeldPanic) {
        while let Some(parent) = way.parents.pop() {
            self.enter(parent, std::mem::replace(&mut way.is_within, true), held);
            if self.is_cut_short() {
                return;
            }
        }
        self.enter(state, way.is_within, held);
        let mut nesting = way.nesting;
        while (nesting.first.is_some() || nesting.has_history) && !self.is_cut_short() {
            let Some((child, its_nesting)) = self.first_child(nesting) else { break };
            self.enter(child, true, held);
            nesting = its_nesting;
        }
    }

    fn enter(&mut self, state: BoxedState<G>, is_child: bool, held: &mut HeldPanic) {
        if self.cx.backlog.has_despawned() {
            return self.cx.backlog.notify(MindEvent::StateNeverEntered(state.name()));
        }
        if self.stack.frames.len() == MAX_STATES {
            return self.warn_of_full_stack(&format_args!("the child `{}`", state.name()));
        }
        if self.cx.backlog.is_observed() {
            let (level, fields) = (self.stack.frames.len(), state.0.contents().payload);
            self.cx.backlog.notify(MindEvent::StateEntered { level, state: state.name(), fields });
        }
        if is_child {
            self.add_to_path(state.name());
        }
        self.stack.push(state);
        self.cx.backlog.top = Top::Thinking;
        self.despite_panic(held, |it| it.call_top("init", |state, cx| state.init(cx)));
    }

    fn suspend_path(&mut self, held: &mut HeldPanic) {
        for subsystem in self.owned_subsystems().iter() {
            self.despite_panic(held, |it| it.cx.suspend_front(subsystem));
        }
        self.cx.leaving = true;
        for level in self.active_levels().rev() {
            self.despite_panic(held, |it| {
                it.with_state(level, |state, cx| state.for_hook(cx, "on_suspend").on_suspend(cx))
            });
            self.cx.backlog.suspend_claim(Claimant::State(level as u8), true, self.cx.now);
        }
        self.cx.leaving = false;

        let (owned, top, is_nested) =
            (self.owned_subsystems(), self.stack.frames.len() - 1, self.cx.backlog.is_nested());
        for subsystem in SubsystemIndex::all().rev().filter(|&subsystem| owned.has(subsystem)) {
            // A subsystem that `on_suspend` took back from standing still has a running task.
            self.despite_panic(held, |it| {
                it.cx.apply_waiting_edits(subsystem);
                it.cx.suspend_front(subsystem);
            });
            if !is_nested {
                self.cx.queues.park(subsystem, top);
            }
        }
        if is_nested {
            return self.park_path(owned);
        }
        self.cx.backlog.notify(MindEvent::QueuesParked(owned));
        self.stack.frames[top].sleep_left = self.stack.wake - self.cx.now;
    }

    /// The state leaves the stack before its `on_finish`, so a panic cannot end it twice.
    fn take_top(&mut self, held: &mut HeldPanic) -> Option<BoxedState<G>> {
        let level = self.stack.frames.len().saturating_sub(1);
        self.clear(self.owned_subsystems(), level, held);
        while let Some(id) = self.cx.queues.unpark(level) {
            self.despite_panic(held, |it| it.cx.interrupt_unparked(id));
        }
        self.cx.backlog.top =
            if self.cx.backlog.is_nested() { Top::Thinking } else { Top::Thinkless };
        self.start_hook(level);
        let mut state = self.stack.frames.pop()?.state;
        self.cx.backlog.notify(MindEvent::StateLeft);
        self.cx.leaving = true;
        let cx = &mut self.cx;
        if let Err(caught) = Caught::catch(|| state.for_hook(cx, "on_finish").on_finish(cx)) {
            self.hold(held, caught.in_state(Some(state.name())));
        }
        self.cx.leaving = false;
        self.clear(self.owned_subsystems(), level, held);
        self.cx.close_scope_of(level as u8);
        self.cx.close_claim_of(level as u8);
        if self.cx.backlog.extras().is_some() {
            self.cx.drop_waiting_of(level as u8);
            if self.remove_from_path() {
                self.despite_panic(held, |it| it.remember_child(&state));
            }
        }
        Some(state)
    }

    fn leave_top(&mut self, held: &mut HeldPanic) {
        let state = self.take_top(held);
        self.despite_panic(held, |_| drop(state));
    }

    /// Leaves states until `kept` are left. With no state at all, it interrupts the tasks that a state would own.
    pub(super) fn leave_until(&mut self, kept: usize, held: &mut HeldPanic) {
        if self.stack.frames.is_empty() {
            self.leave_top(held);
        }
        while self.stack.frames.len() > kept {
            self.leave_top(held);
        }
    }

    /// The busy subsystems that belong to the active states.
    #[inline]
    fn owned_subsystems(&self) -> SubsystemSet {
        self.cx.queues.busy().without(self.cx.queues.standing)
    }

    /// Interrupts the tasks of the states from `level` up, and asks none.
    #[inline]
    pub(super) fn clear(&mut self, subsystems: SubsystemSet, level: usize, held: &mut HeldPanic) {
        for subsystem in subsystems.iter() {
            // A task leaves its queue before its `on_finish`, so each try gets further than the last.
            let mut is_clear = false;
            while !is_clear {
                self.despite_panic(held, |it| {
                    while it.cx.interrupt_next(subsystem, None, level as u8) {}
                    is_clear = true;
                });
            }
        }
    }

    #[cold]
    fn note_looping_state(&mut self) {
        let seen = &mut self.cx.backlog.open().looping_states;
        if self.cx.step.changes == MAX_CHANGES / 2 {
            seen.clear();
        }
        seen.extend(self.stack.top_name());
    }

    /// A loop of states would use up every think, so the host could never get a word in. Its
    /// reset would undo the change anyway.
    #[cold]
    fn put_off_unless_reset(&mut self, asked: AskedChange<G>) -> Flow {
        let flow = self.put_off(asked);
        if self.cx.waiting_change().is_some() {
            return flow;
        }
        let requests = &mut self.cx.backlog.requests();
        let is_reset = |request| matches!(request, &OrderOf::State(BoxedChange::Reset(_)));
        if requests.iter().skip(1).any(is_reset) {
            requests.pop_front();
        } else {
            self.cx.backlog.notify(MindEvent::ChangePutOff);
        }
        flow
    }

    #[cold]
    fn put_off(&mut self, asked: AskedChange<G>) -> Flow {
        log::warn!(
            "agent {}: {MAX_CHANGES} changes of state in one think, among {}; `{}` waits for \
             the next",
            self.cx.address(),
            distinct(self.cx.backlog.open().looping_states.iter().copied()),
            asked.change.by_name(),
        );
        if asked.manner.is_forced || self.cx.backlog.is_nested() {
            // The host's orders do not say who has asked, or how.
            self.put_change_off(asked);
        } else {
            self.cx.backlog.requests().push_front(OrderOf::State(asked.change));
        }
        Break(())
    }

    #[cold]
    fn drop_push(&mut self, state: &BoxedState<G>) {
        self.cx.step.changes -= 1;
        self.warn_of_full_stack(&format_args!("`push_state({})`", state.name()));
    }

    #[cold]
    fn warn_of_full_stack(&self, dropped: &dyn std::fmt::Display) {
        log::warn!(
            "agent {}: dropped {dropped}, because the stack is full, with {MAX_STATES} of {}",
            self.cx.address(),
            distinct(self.stack.frames.iter().map(|frame| frame.state.name())),
        );
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.collect();
    names.sort_unstable();
    names.dedup();
    format!("`{}`", names.join("`, `"))
}
