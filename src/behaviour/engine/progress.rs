//! How far an agent has got in a plan.
//!
//! Only running tasks and nodes with something to count have an entry. Where a sequence stands
//! follows from which task is running, so no position is ever stored.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::shortcut::Route;
use super::{StepId, Steps};
use crate::behaviour::nodes::Ending;
use crate::mind::{PooledList, ScopeId};
use crate::time::Nanos;

/// Times are on the clock of the task that runs the plan, which stands still while that is suspended.
/// These names are part of the save format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum State {
    /// A copy of this task is in the list of running ones.
    Task,
    /// This node is to start when its turn comes.
    Ready,
    /// This child has ended, and its parent is not to start it again.
    Ended(Ending),
    /// A loop's finished passes, and the count that it has drawn.
    Count {
        done: u32,
        drawn: Option<u32>,
    },
    Deadline(Nanos),
    /// When a `Utility` chose, in which interval since then it last scored, and whether an event
    /// has come since.
    Chosen {
        at: Nanos,
        scored: u32,
        has_heard: bool,
    },
    /// How the task of a `Finally` ended, or that of a `WindDown` or a `FailIfSuspended`, which stopped it.
    CleaningUp(Ending),
    /// The variables that this node has opened, or for a `Finally` those that its clean-up reads. After a patch,
    /// they are to be declared again.
    Scope {
        id: ScopeId,
        is_declared: bool,
    },
    /// Since when this node has waited for a child to allow its interruption, and how it is then to end.
    Stopping {
        since: Nanos,
        ending: Option<Ending>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) step: StepId,
    /// How many of the entries before it are tasks. For a task, that is its place in their list.
    pub(crate) tasks_before: u32,
    pub(crate) state: State,
}

/// In the order of their steps, with at most one for each.
#[derive(Clone, Default)]
pub(crate) struct Entries(PooledList<Entry, 2>);

impl std::ops::Deref for Entries {
    type Target = [Entry];

    #[inline]
    fn deref(&self) -> &[Entry] {
        &self.0
    }
}

impl Entries {
    /// The position of the first entry for `step` or for a later one.
    #[inline]
    fn position(&self, step: StepId) -> usize {
        // Most agents have two or three entries, which a search would only slow.
        if self.len() <= 8 {
            return self.iter().take_while(|entry| entry.step < step).count();
        }
        self.partition_point(|entry| entry.step < step)
    }

    #[inline]
    pub(crate) fn get(&self, step: StepId) -> Option<&Entry> {
        self.0.get(self.position(step)).filter(|entry| entry.step == step)
    }

    #[inline]
    pub(crate) fn state(&self, step: StepId) -> Option<State> {
        self.get(step).map(|entry| entry.state)
    }

    /// The entries that show a step in `steps` to be running.
    #[inline]
    pub(crate) fn running_in(&self, steps: Range<StepId>) -> impl Iterator<Item = &Entry> {
        let within =
            self[self.position(steps.start)..].iter().take_while(move |it| it.step < steps.end);
        within.filter(|entry| !matches!(entry.state, State::Ended(_)))
    }

    /// How many running tasks come before `step`.
    #[inline]
    pub(crate) fn tasks_before(&self, step: StepId) -> usize {
        self.count_tasks(self.position(step)) as usize
    }

    /// Adds or replaces the entry of `step`.
    pub(crate) fn set(&mut self, step: StepId, state: State) {
        let at = self.position(step);
        let old = self.0.get_mut(at).filter(|entry| entry.step == step);
        let was_task = match old {
            Some(entry) => std::mem::replace(&mut entry.state, state) == State::Task,
            None => {
                let tasks_before = self.count_tasks(at);
                self.0.insert(at, Entry { step, tasks_before, state });
                false
            }
        };
        if was_task != (state == State::Task) {
            self.recount_from(at + 1);
        }
    }

    /// The caller removes any tasks among them from their list.
    pub(crate) fn remove(&mut self, steps: Range<StepId>) {
        let positions = self.position(steps.start)..self.position(steps.end);
        if !positions.is_empty() {
            self.0.remove_range(positions.clone());
            self.recount_from(positions.start);
        }
    }

    /// Moves the entry of the only task along `route`. No node on the way has an entry, but for the loop.
    #[inline]
    pub(super) fn follow(&mut self, route: &Route) {
        for entry in self.0.iter_mut() {
            match &mut entry.state {
                State::Task => entry.step = route.next,
                State::Count { done, .. } if route.new_pass == Some(entry.step) => {
                    *done = done.saturating_add(1);
                }
                _ => {}
            }
        }
    }

    #[inline]
    pub(super) fn shrink(&mut self) {
        self.0.shrink();
    }

    pub(crate) fn clear(&mut self) {
        self.remove(0..StepId::MAX);
    }

    /// Among the first `len` entries.
    #[inline]
    fn count_tasks(&self, len: usize) -> u32 {
        self[..len]
            .last()
            .map_or(0, |last| last.tasks_before + u32::from(last.state == State::Task))
    }

    fn recount_from(&mut self, first: usize) {
        for at in first..self.len() {
            self.0[at].tasks_before = self.count_tasks(at);
        }
    }

    pub(crate) fn task_count(&self) -> usize {
        self.count_tasks(self.len()) as usize
    }

    /// The step of the task at `position` in the list of running ones.
    pub(crate) fn step_of_task(&self, position: usize) -> Option<StepId> {
        let after = self.partition_point(|entry| entry.tasks_before as usize <= position);
        self[..after].last().filter(|entry| entry.state == State::Task).map(|entry| entry.step)
    }

    /// The step of the running task, if there is just one, and no node waits to start or to stop it, or notes an ending.
    pub(crate) fn only_task(&self) -> Option<StepId> {
        let (last, above) = self.split_last()?;
        let is_above = |entry: &Entry| {
            !matches!(
                entry.state,
                State::Task | State::Ready | State::Ended(_) | State::Stopping { .. }
            )
        };
        (last.state == State::Task && above.iter().all(is_above)).then_some(last.step)
    }

    /// The first of its timeouts to run out.
    pub(crate) fn deadline(&self) -> Option<Nanos> {
        let deadline =
            |entry: &Entry| if let State::Deadline(at) = entry.state { Some(at) } else { None };
        self.iter().filter_map(deadline).min()
    }

    /// Whether loaded entries are safe to run: each is for a step of its sort, with its task.
    pub(crate) fn fit(&self, steps: &Steps, tasks: usize) -> bool {
        let fits = |entry: &Entry| match entry.state {
            State::Ended(_) => true,
            state => (state == State::Task) == steps[entry.step].node.is_none(),
        };
        self.task_count() == tasks
            && self.iter().all(|entry| entry.step < steps.len() && fits(entry))
    }
}
