//! How a node stops a child that may not be ready: see [`Task::when_to_stop`](crate::Task::when_to_stop).

use std::ops::Range;

use super::{Kind, State, StepId, Turn};
use crate::behaviour::nodes::{self, Ending};
use crate::mind::Caught;
use crate::time::Moment;
use crate::{Status, Stop};

impl Turn<'_> {
    /// Asks `step` and the tasks in it, and starts any wind-down that they ask for.
    pub(crate) fn may_stop(&mut self, step: StepId, stop: Stop) -> bool {
        let first = self.entries.running_in(self.steps.subtree(step)).next().copied();
        match (first, self.steps.kind(step)) {
            (None, _) => true,
            (Some(entry), _) if (entry.step, entry.state) == (step, State::Ready) => true,
            (Some(entry), None) => {
                self.host.may_stop_task(entry.tasks_before as usize, stop, self.clock.now)
            }
            (_, Some(Kind::Locked)) => false,
            (_, Some(Kind::Interruptible)) => true,
            (_, Some(Kind::WindDown)) => nodes::wind_down(self, step, stop),
            // Each is asked, so that they all wind down at the same time.
            _ => {
                self.steps.children(step).filter(|&child| !self.may_stop(child, stop)).count() == 0
            }
        }
    }

    /// Gives `step` a turn in which it may start tasks, whatever stop waits for the tree.
    pub(crate) fn run_freely(&mut self, step: StepId) -> Status {
        let stopping = self.stopping.take();
        let status = self.run(step);
        self.stopping = stopping;
        status
    }

    /// Interrupts each child of `node` in `children` that allows it, and says whether all have ended. The
    /// others get a turn first if it `gives_turn`, in which no new task starts.
    pub(crate) fn stop_when_ready(
        &mut self,
        node: StepId,
        children: Range<StepId>,
        since: Moment,
        gives_turn: bool,
    ) -> bool {
        match self.stop_despite_panic(node, children, since, gives_turn) {
            (_, Some(panic)) => panic.resume(),
            (is_over, None) => is_over,
        }
    }

    /// The same, and it gives back a panic in a child's turn. A task that panics in each must still meet the limit.
    fn stop_despite_panic(
        &mut self,
        node: StepId,
        children: Range<StepId>,
        since: Moment,
        gives_turn: bool,
    ) -> (bool, Option<Caught>) {
        let (steps, start, mut end, mut is_over) = (self.steps, self.clock, self.clock, true);
        let mut panic = None;
        for child in steps.children(node).filter(|child| children.contains(child)) {
            self.clock = start;
            let mut is_ready = self.may_stop(child, Stop::Interrupt);
            if !is_ready && gives_turn && panic.is_none() {
                let outer = self.stopping.replace(Stop::Interrupt);
                panic = Caught::catch(|| _ = self.run(child)).err();
                self.stopping = outer;
                (end.dt_from, end.due) =
                    (end.dt_from.max(self.clock.dt_from), self.clock.due.max(end.dt_from));
                is_ready = self.may_stop(child, Stop::Interrupt);
            }
            if !is_ready {
                if start.now - since < self.host.longest_stop() {
                    is_over = false;
                    continue;
                }
                for entry in self
                    .entries
                    .running_in(steps.subtree(child))
                    .filter(|it| it.state == State::Task)
                {
                    self.host.warn_of_forced_stop(entry.tasks_before as usize);
                }
            }
            self.stop(child);
        }
        self.clock = end;
        self.clock.spend_until(end.dt_from);
        if !is_over {
            self.stay_awake();
        }
        (is_over, panic)
    }

    /// The same, and it keeps the wait in the node's entry. `ending` is kept with that.
    pub(crate) fn stop_children(
        &mut self,
        node: StepId,
        children: Range<StepId>,
        ending: Option<Ending>,
        gives_turn: bool,
    ) -> bool {
        let since = match self.entries.state(node) {
            Some(State::Stopping { since, .. }) => Some(since),
            _ => None,
        };
        let moment = since.map_or(self.clock.now, |since| self.moment_of(since));
        let (is_over, panic) = self.stop_despite_panic(node, children, moment, gives_turn);
        if is_over && panic.is_none() {
            self.call_stop_off(node);
            return true;
        }
        if since.is_none() {
            self.note(self.steps.node(node).kind.short_name(), &"waits for its task to stop");
        }
        self.entries.set(node, State::Stopping { since: self.elapsed_at(moment), ending });
        if let Some(panic) = panic {
            panic.resume();
        }
        false
    }

    /// The same for one child, which has not had its turn.
    pub(crate) fn stop_child(&mut self, node: StepId, child: StepId) -> bool {
        self.stop_children(node, child..child + 1, None, true)
    }

    pub(crate) fn is_stopping_child(&self, node: StepId) -> bool {
        matches!(self.entries.state(node), Some(State::Stopping { .. }))
    }

    /// For a node that lets its child go on after all.
    pub(crate) fn call_stop_off(&mut self, node: StepId) {
        if self.is_stopping_child(node) {
            self.entries.remove(node..node + 1);
        }
    }
}
