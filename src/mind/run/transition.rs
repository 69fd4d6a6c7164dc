//! Changes of state, and the limits that keep them from running away.

use std::ops::ControlFlow::{Break, Continue};

use super::state_runner::StateRunner;
use super::think::Flow;
use crate::mind::panics::{Caught, HeldPanic};
use crate::mind::store::backlog::{RequestOf, StateChange};
use crate::mind::store::stack::{MAX_STATES, Top};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{BoxedState, Game, MindEvent, SubsystemIndex};

const MAX_CHANGES: u8 = 32;

impl<G: Game> StateRunner<'_, '_, G> {
    pub(super) fn change_state(&mut self, change: StateChange<BoxedState<G>>) -> Flow {
        if self.cx.step.changes == MAX_CHANGES {
            self.note_looping_state();
            return self.put_off(change);
        }
        self.cx.backlog.notify(MindEvent::ChangeRequested);
        self.cx.change = Some(change);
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
        while let Some(change) = self.cx.change.take() {
            self.unless_despawned()?;
            if self.cx.step.changes >= MAX_CHANGES / 2 {
                self.note_looping_state();
            }
            if self.cx.step.changes == MAX_CHANGES {
                return self.put_off_unless_reset(change);
            }
            self.cx.step.changes += 1;
            if self.cx.backlog.is_observed() {
                self.cx.backlog.notify(MindEvent::Changing(change.by_name()));
            }
            match change {
                StateChange::Push(state) => self.push(state, held),
                StateChange::Switch(state) => {
                    self.leave_top(held);
                    self.enter(state, held);
                }
                StateChange::Reset(state) => {
                    self.leave_all(held);
                    self.enter(state, held);
                }
                StateChange::End => self.end(held),
            }
        }
        self.unless_despawned()
    }

    #[inline(always)]
    pub(super) fn unless_despawned(&self) -> Flow {
        if self.cx.backlog.has_despawned() { Break(()) } else { Continue(()) }
    }

    fn push(&mut self, state: BoxedState<G>, held: &mut HeldPanic) {
        match self.stack.frames.len() {
            MAX_STATES => return self.drop_push(&state),
            // Tasks that were queued with no state have nothing to be parked with.
            0 => self.clear(self.owned_subsystems(), held),
            height => self.suspend_top(height - 1, held),
        }
        self.enter(state, held);
    }

    fn end(&mut self, held: &mut HeldPanic) {
        if self.stack.frames.is_empty() {
            return;
        }
        self.leave_top(held);
        match self.stack.frames.last() {
            _ if self.cx.backlog.has_despawned() => {}
            Some(frame) => {
                self.stack.wake = self.cx.now + frame.sleep_left;
                self.cx.backlog.top = Top::Thinking;
                self.cx.unpark(self.stack.frames.len() - 1);
                self.despite_panic(held, |it| {
                    it.call_top("on_resume", |state, cx| state.on_resume(cx))
                });
            }
            None => {
                self.cx.backlog.notify(MindEvent::GameHook("on_last_state_ended"));
                self.despite_panic(held, |it| G::on_last_state_ended(&mut it.cx));
            }
        }
    }

    fn enter(&mut self, state: BoxedState<G>, held: &mut HeldPanic) {
        if self.cx.backlog.has_despawned() {
            return self.cx.backlog.notify(MindEvent::StateNeverEntered(state.name()));
        }
        if self.cx.backlog.is_observed() {
            let (level, fields) = (self.stack.frames.len(), state.0.contents().payload);
            self.cx.backlog.notify(MindEvent::StateEntered { level, state: state.name(), fields });
        }
        self.stack.push(state);
        self.cx.backlog.top = Top::Thinking;
        self.despite_panic(held, |it| it.call_top("init", |state, cx| state.init(cx)));
    }

    fn suspend_top(&mut self, level: usize, held: &mut HeldPanic) {
        for subsystem in self.owned_subsystems().iter() {
            self.despite_panic(held, |it| it.cx.suspend_front(subsystem));
        }
        self.cx.leaving = true;
        self.despite_panic(held, |it| it.call_top("on_suspend", |state, cx| state.on_suspend(cx)));
        self.cx.leaving = false;

        let owned = self.owned_subsystems();
        for subsystem in SubsystemIndex::all().rev().filter(|&subsystem| owned.has(subsystem)) {
            // A subsystem that `on_suspend` took back from standing still has a running task.
            self.despite_panic(held, |it| it.cx.suspend_front(subsystem));
            self.cx.queues.park(subsystem, level);
        }
        self.cx.backlog.notify(MindEvent::QueuesParked(owned));
        self.stack.frames[level].sleep_left = self.stack.wake - self.cx.now;
    }

    /// The state leaves the stack before its `on_finish`, so a panic cannot end it twice.
    fn leave_top(&mut self, held: &mut HeldPanic) {
        self.clear(self.owned_subsystems(), held);
        while let Some(id) = self.cx.queues.unpark(self.stack.frames.len().saturating_sub(1)) {
            self.despite_panic(held, |it| it.cx.interrupt_unparked(id));
        }
        self.cx.backlog.top = Top::Thinkless;
        let Some(mut frame) = self.stack.frames.pop() else { return };
        self.cx.backlog.notify(MindEvent::StateLeft);
        self.cx.leaving = true;
        let cx = &mut self.cx;
        if let Err(caught) = Caught::catch(|| frame.state.for_hook(cx, "on_finish").on_finish(cx)) {
            self.hold(held, caught.in_state(Some(frame.state.name())));
        }
        self.cx.leaving = false;
        self.clear(self.owned_subsystems(), held);
        self.despite_panic(held, |_| drop(frame));
    }

    pub(super) fn leave_all(&mut self, held: &mut HeldPanic) {
        self.leave_top(held);
        while !self.stack.frames.is_empty() {
            self.leave_top(held);
        }
    }

    /// The busy subsystems that belong to the top state.
    #[inline]
    fn owned_subsystems(&self) -> SubsystemSet {
        self.cx.queues.busy().without(self.cx.queues.standing)
    }

    #[inline]
    pub(super) fn clear(&mut self, subsystems: SubsystemSet, held: &mut HeldPanic) {
        for subsystem in subsystems.iter() {
            // A task leaves its queue before its `on_finish`, so each try gets further than the last.
            while self.cx.queues.busy().has(subsystem) {
                self.despite_panic(held, |it| it.cx.clear(subsystem));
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
    fn put_off_unless_reset(&mut self, change: StateChange<BoxedState<G>>) -> Flow {
        let flow = self.put_off(change);
        let requests = &mut self.cx.backlog.requests();
        let is_reset = |request| matches!(request, &RequestOf::State(StateChange::Reset(_)));
        if requests.iter().skip(1).any(is_reset) {
            requests.pop_front();
        } else {
            self.cx.backlog.notify(MindEvent::ChangePutOff);
        }
        flow
    }

    #[cold]
    fn put_off(&mut self, change: StateChange<BoxedState<G>>) -> Flow {
        log::warn!(
            "agent {}: {MAX_CHANGES} changes of state in one think, among {}; `{}` waits for \
             the next",
            self.cx.address(),
            distinct(self.cx.backlog.open().looping_states.iter().copied()),
            change.by_name(),
        );
        self.cx.backlog.requests().push_front(RequestOf::State(change));
        Break(())
    }

    #[cold]
    fn drop_push(&mut self, state: &BoxedState<G>) {
        self.cx.step.changes -= 1;
        log::warn!(
            "agent {}: dropped `push_state({})`, because the stack is full, with {MAX_STATES} of {}",
            self.cx.address(),
            state.name(),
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
