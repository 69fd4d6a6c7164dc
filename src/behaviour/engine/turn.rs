//! One walk through a plan: what the logic of a node can see and do.

use super::{Entries, Params, Role, State, StepId, Steps};
use crate::behaviour::nodes;
use crate::behaviour::question::Aside;
use crate::behaviour::tree::Identities;
use crate::mind::{Clock, Ledger, MindEvent, ScopeId};
use crate::time::{Moment, Nanos};
use crate::trace::TreePlace;
use crate::{Generator, Outcome, Status, Stop};

/// Which of a step's conditions or scorers to ask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    /// The node's own.
    Own,
    /// Its parent's, about a step that is not running.
    ToStart,
    /// Its parent's, about the step that is.
    ToGoOn,
}

/// The game's side of a turn. A task is named by its position in the list of running ones.
pub(crate) trait Host {
    /// Lists a fresh copy of the task of `step`.
    fn add_task(&mut self, position: usize, step: StepId);
    fn run_task(
        &mut self,
        position: usize,
        step: StepId,
        clock: &mut Clock,
        stopping: Option<Stop>,
    ) -> Status;
    fn may_stop_task(&mut self, position: usize, stop: Stop, now: Moment) -> bool;
    fn longest_stop(&self) -> Nanos;
    fn warn_of_forced_stop(&mut self, position: usize);
    fn interrupt_task(&mut self, position: usize, now: Moment);
    fn remove_task(&mut self, position: usize);
    /// When the first timer in a task runs out. It is `None` if the task has not started.
    fn deadline(&mut self, position: usize) -> Option<Moment>;
    fn holds(&self, step: StepId, question: Question, now: Moment, aside: Option<&Aside>) -> bool;
    fn score(&self, step: StepId, question: Question, now: Moment, aside: Option<&Aside>) -> f32;
    /// Where names are looked up.
    fn scope(&mut self) -> &mut ScopeId;
    fn identities(&self) -> &Identities;
    fn rng(&mut self) -> &mut Generator;
    fn ledger(&self) -> &Ledger;
    fn ledger_mut(&mut self) -> &mut Ledger;
    /// Uses up one of this turn's passes for catching up, if any is left.
    fn may_catch_up(&mut self) -> bool;
    fn tell(&mut self, event: MindEvent<'_>);
    /// Only a named tree's steps have one.
    fn place(&self, step: StepId) -> Option<TreePlace>;
}

pub(crate) struct Turn<'a> {
    pub(crate) steps: &'a Steps,
    pub(crate) entries: &'a mut Entries,
    pub(crate) host: &'a mut dyn Host,
    /// Each step that runs moves it on, and leaves in it when that step wakes.
    pub(crate) clock: Clock,
    /// The stop that waits for the step in hand. Until it comes, no new step starts.
    pub(crate) stopping: Option<Stop>,
    /// When the task that runs the plan started, suspensions aside.
    pub(super) started: Moment,
    pub(super) taken: ShortcutTaken,
    pub(crate) is_observed: bool,
    /// Whether the observers have been told what is stopping the step in hand.
    pub(super) has_blamed: bool,
}

/// What the shortcut has done of a turn, before the walk.
#[derive(Default)]
pub(super) struct ShortcutTaken {
    /// How the running task has just ended.
    pub(super) ending: Option<(Status, Clock)>,
    /// The loop that has started a pass, and when that was due.
    pub(super) pass: Option<(StepId, Moment)>,
}

impl<'a> Turn<'a> {
    #[inline]
    pub(crate) fn params(&self, node: StepId) -> &'a Params {
        &self.steps.node(node).params
    }

    /// Whether the running task has had this turn already. The nodes above it have then been seen
    /// to let it, and must not ask their conditions again before they hear how it ended.
    #[inline]
    pub(crate) fn is_past_guards(&self) -> bool {
        self.taken.ending.is_some()
    }

    #[inline]
    pub(crate) fn is_running(&self, step: StepId) -> bool {
        self.entries.running_in(self.steps.subtree(step)).next().is_some()
    }

    /// The first of a node's children that is running, listeners aside.
    #[inline]
    pub(crate) fn running_child(&self, node: StepId) -> Option<StepId> {
        let first = self.entries.running_in(node + 1..self.steps[node].end).next()?;
        let child = self.steps.path_up(first.step).find(|&step| self.steps[step].parent == node)?;
        (self.steps[child].role != Role::Listener).then_some(child)
    }

    pub(crate) fn has_ended(&self, child: StepId) -> bool {
        matches!(self.entries.state(child), Some(State::Ended(_)))
    }

    /// Has `step` count as running, though it does not start until it is [run](Self::run).
    pub(crate) fn make_ready(&mut self, step: StepId) {
        if self.steps[step].node.is_some() {
            self.entries.set(step, State::Ready);
        } else {
            self.task_position(step);
        }
    }

    /// Where the task of `step` is listed. If it is not, a copy is added.
    #[inline]
    fn task_position(&mut self, step: StepId) -> usize {
        match self.entries.get(step) {
            Some(entry) if entry.state == State::Task => entry.tasks_before as usize,
            _ => {
                let position = self.entries.tasks_before(step);
                // The copy comes first, as making it runs the game's code.
                self.host.add_task(position, step);
                self.entries.set(step, State::Task);
                position
            }
        }
    }

    /// Gives `step` a turn, and starts it first unless it is running.
    pub(crate) fn run(&mut self, step: StepId) -> Status {
        if self.steps[step].node.is_none() {
            return self.run_task(step);
        }
        let first = self.entries.running_in(self.steps.subtree(step)).next();
        if first.is_none_or(|entry| (entry.step, entry.state) == (step, State::Ready)) {
            if self.stopping.is_some() {
                self.make_ready(step);
                return self.stay_awake();
            }
            self.start(step);
        }
        self.run_started(step)
    }

    pub(super) fn start(&mut self, node: StepId) {
        self.entries.remove(node..node + 1);
        nodes::start(self, node);
    }

    pub(super) fn run_started(&mut self, node: StepId) -> Status {
        let status = nodes::turn(self, node);
        if let Some(outcome) = status.outcome() {
            self.finish(node, outcome);
        }
        status
    }

    fn run_task(&mut self, step: StepId) -> Status {
        let position = self.task_position(step);
        let status = match self.taken.ending.take() {
            Some((status, clock)) => {
                self.clock = clock;
                status
            }
            None => self.host.run_task(position, step, &mut self.clock, self.stopping),
        };
        if status != Status::Running {
            self.entries.remove(step..step + 1);
            self.host.remove_task(position);
            status.outcome().into_iter().for_each(|outcome| self.report(step, outcome));
        }
        status
    }

    /// Gives `step` a turn in which the time is only `horizon`.
    pub(crate) fn run_until(&mut self, step: StepId, horizon: Moment) -> Status {
        let now = self.clock.now;
        self.clock.limit_to(horizon);
        let status = self.run(step);
        self.clock.now = now;
        status
    }

    /// Interrupts `step`, if it is running.
    pub(crate) fn stop(&mut self, step: StepId) {
        let had_blamed = self.blame(self.steps[step].parent);
        match self.entries.get(step).copied() {
            Some(entry) if entry.state == State::Task => {
                self.host.interrupt_task(entry.tasks_before as usize, self.clock.now);
                self.entries.remove(step..step + 1);
                self.host.remove_task(entry.tasks_before as usize);
                self.report(step, Outcome::Interrupted);
            }
            Some(entry) if entry.state == State::Ready => {
                self.entries.remove(step..step + 1);
                // A patch may have moved a running step into it.
                self.stop(step);
            }
            _ if self.steps[step].node.is_none() || !self.is_running(step) => {}
            _ => self.finish(step, Outcome::Interrupted),
        }
        self.has_blamed = had_blamed;
    }

    /// Interrupts `step`, which was running before a patch, and has it start again in its next turn.
    pub(super) fn restart(&mut self, step: StepId) {
        match self.steps[step].node {
            Some(_) => self.finish(step, Outcome::Interrupted),
            None => self.stop(step),
        }
        self.entries.set(step, State::Ready);
    }

    /// Ends a node, after interrupting its children.
    pub(super) fn finish(&mut self, node: StepId, outcome: Outcome) {
        let steps = self.steps;
        if self.entries.running_in(node + 1..steps[node].end).next().is_some() {
            steps.children(node).for_each(|child| self.stop(child));
        }
        nodes::finish(self, node, outcome);
        self.entries.remove(steps.subtree(node));
        self.report(node, outcome);
    }

    /// When the first timer in `step` runs out. For a step that has yet to start, it is when that is due.
    pub(crate) fn deadline(&mut self, step: StepId) -> Moment {
        let mut first = None;
        for entry in self.entries.running_in(self.steps.subtree(step)) {
            let deadline = match entry.state {
                State::Task => self.host.deadline(entry.tasks_before as usize),
                State::Deadline(elapsed) => Some(self.started + elapsed),
                State::Ready => None,
                _ => Some(Moment::NEVER),
            };
            first = Some(deadline.unwrap_or(self.clock.due).min(first.unwrap_or(Moment::NEVER)));
        }
        first.unwrap_or(self.clock.due)
    }

    pub(crate) fn holds(&self, step: StepId, question: Question) -> bool {
        self.host.holds(step, question, self.clock.now, None)
    }

    pub(crate) fn score(&self, step: StepId, question: Question) -> f32 {
        self.host.score(step, question, self.clock.now, None)
    }

    /// `moment` on the clock that entries count by.
    pub(crate) fn elapsed_at(&self, moment: Moment) -> Nanos {
        moment - self.started
    }

    pub(crate) fn moment_of(&self, elapsed: Nanos) -> Moment {
        self.started + elapsed
    }

    /// Asks for the next turn, even if the step that has just run sleeps.
    pub(crate) fn stay_awake(&mut self) -> Status {
        self.clock.wake = Clock::AWAKE;
        Status::Running
    }

    /// Asks for a turn at `moment`, even if the step that has just run sleeps for longer.
    pub(crate) fn wake_by(&mut self, moment: Moment) {
        self.clock.wake_by(moment);
    }
}

/// Decides whether a loop may start another pass in this turn, so that a think always returns.
#[derive(Default)]
pub(crate) struct Passes {
    last_start: Option<Moment>,
}

impl Passes {
    /// Counts a pass that the shortcut has started for `node`.
    pub(crate) fn so_far(turn: &mut Turn<'_>, node: StepId) -> Self {
        Self { last_start: turn.taken.pass.take_if(|pass| pass.0 == node).map(|pass| pass.1) }
    }

    /// The first pass of a turn may always start. A later one may only if the one before it took time.
    pub(crate) fn may_start(&mut self, turn: &mut Turn<'_>) -> bool {
        if let Some(last_start) = self.last_start {
            if turn.clock.due <= last_start {
                return false;
            }
            if !turn.host.may_catch_up() {
                turn.clock.due = turn.clock.now;
            }
        }
        self.last_start = Some(turn.clock.due);
        true
    }
}
