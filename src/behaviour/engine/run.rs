//! One agent's run through a plan, and the game's side of each turn.

use std::sync::Arc;
use std::time::Duration;

use super::shortcut::Guard;
use super::turn::{Host, ShortcutTaken};
use super::{Entries, Kind, Plan, Question, ROOT, Role, State, StepId, Turn};
use crate::behaviour::question::Aside;
use crate::behaviour::tree::Identities;
use crate::behaviour::{Condition, Scorer, nodes, planner};
use crate::mind::{Clock, HeldPanic, Ledger, MindEvent, PooledList, ScopeId};
use crate::time::{Moment, Nanos};
use crate::trace::TreePlace;
use crate::{BoxedTask, Game, Generator, Outcome, Status, Stop, StopWhen, TaskContext};

/// No step has this id.
const NO_STEP: StepId = StepId::MAX;

fn done_if(holds: bool) -> Status {
    if holds { Status::Done } else { Status::Running }
}

pub(crate) struct Run<G: Game> {
    pub(crate) entries: Entries,
    /// The copies that are running, in the order of their steps.
    pub(crate) tasks: PooledList<BoxedTask<G>, 1>,
    /// The step that this run starts from and ends with.
    pub(crate) top: StepId,
    /// The one running task, if the next turn may take the shortcut to it.
    direct: StepId,
}

impl<G: Game> Run<G> {
    pub(crate) fn new(entries: Entries, tasks: PooledList<BoxedTask<G>, 1>, top: StepId) -> Self {
        Self { entries, tasks, top, direct: NO_STEP }
    }

    pub(crate) fn unstarted(top: StepId) -> Self {
        Self::new(Entries::default(), PooledList::default(), top)
    }

    /// For a run that has just been linked to today's plan. A planner in a tree saves no definition of its own.
    pub(crate) fn give_definitions(&mut self, plan: &Plan<G>) {
        for (position, task) in self.tasks.iter_mut().enumerate() {
            let step = self.entries.step_of_task(position);
            if let Some(written) = step.and_then(|step| plan.parts[step as usize].task.as_ref()) {
                planner::take_definition(task, written);
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.tasks.clear();
        self.direct = NO_STEP;
    }

    /// Starts the node of a composite, whose `perform` then never has to.
    pub(super) fn start(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>) {
        self.entries.clear();
        if !plan.keeps_child() {
            self.tasks.clear();
        }
        self.walk(plan, cx, ShortcutTaken::default(), self.top, |turn, top| {
            turn.start(top);
            Status::Running
        });
    }

    #[inline(always)]
    pub(crate) fn perform(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>) -> Status {
        // A guard may move it to the task's own.
        let scope = cx.scope;
        let guards = plan.steps.0.get(self.direct as usize).and_then(|it| it.guards.as_deref());
        let guards = guards.filter(|_| cx.stopping.is_none());
        let Some(wake_by) = guards.and_then(|guards| self.try_guards(plan, guards, true, cx))
        else {
            cx.scope = scope;
            return self.perform_in_full(plan, cx, ShortcutTaken::default());
        };
        let mut clock = cx.clock();
        let status = self.tasks[0].run_at_inline(cx, &mut clock);
        cx.scope = scope;
        if status != Status::Running {
            return self.go_on(plan, cx, status, clock);
        }
        clock.wake = clock.wake.min(wake_by);
        cx.set_clock(clock);
        status
    }

    /// If all of `guards` hold, when their nodes want their next turn. Unless it `asks`, conditions are
    /// taken to hold.
    #[inline(always)]
    fn try_guards(
        &self,
        plan: &Plan<G>,
        guards: &[Guard],
        asks: bool,
        cx: &mut TaskContext<G>,
    ) -> Option<Moment> {
        let (now, mut wake_by) = (cx.clock().now, Moment::NEVER);
        for &guard in guards {
            match guard {
                Guard::Answers(step, question, expected) => {
                    if asks && plan.holds(step, question, cx, now, None) != expected {
                        return None;
                    }
                    wake_by = Clock::AWAKE;
                }
                Guard::InScope(step) => match self.entries.state(step)? {
                    State::Scope { id, is_declared: true } => cx.scope = id,
                    _ => return None,
                },
                Guard::InTime(step) => match self.entries.state(step)? {
                    State::Deadline(elapsed) if cx.started() + elapsed > now => {
                        wake_by = wake_by.min(cx.started() + elapsed);
                    }
                    _ => return None,
                },
            }
        }
        Some(wake_by)
    }

    /// The rest of a turn in which the shortcut's task has ended.
    #[inline(never)]
    fn go_on(
        &mut self,
        plan: &Arc<Plan<G>>,
        cx: &mut TaskContext<G>,
        mut status: Status,
        mut clock: Clock,
    ) -> Status {
        let (mut pass, scope) = (None, cx.scope);
        if status == Status::Done
            && !cx.is_observed()
            && let Some(route) = &plan.steps[self.direct].route
            && let Some(written) = &plan.parts[route.next as usize].task
            && let Some(guards) = &plan.steps[route.next].guards
            && let Some(wake_by) = self.try_guards(plan, guards, false, cx)
            && self.try_guards(plan, &route.guards, true, cx).is_some()
        {
            self.tasks[0] = written.clone();
            self.entries.follow(route);
            (self.direct, pass) = (route.next, route.new_pass.map(|node| (node, clock.due)));
            status = self.tasks[0].run_at(cx, &mut clock);
            if status == Status::Running {
                clock.wake = clock.wake.min(wake_by);
                cx.set_clock(clock);
                cx.scope = scope;
                return status;
            }
        }
        cx.scope = scope;
        self.perform_in_full(plan, cx, ShortcutTaken { ending: Some((status, clock)), pass })
    }

    #[inline(never)]
    fn perform_in_full(
        &mut self,
        plan: &Arc<Plan<G>>,
        cx: &mut TaskContext<G>,
        taken: ShortcutTaken,
    ) -> Status {
        let run: fn(&mut Turn<'_>, StepId) -> Status = if plan.naming.is_some() {
            |turn, top| turn.run(top)
        } else {
            |turn, top| turn.run_started(top)
        };
        let (status, clock) = self.walk(plan, cx, taken, self.top, run);
        cx.set_clock(clock);
        self.direct = self.entries.only_task().unwrap_or(NO_STEP);
        if self.direct != NO_STEP {
            // A branch that has taken over ran beside the old one for a moment.
            self.tasks.shrink();
            self.entries.shrink();
        }
        status
    }

    /// See [`Task::when_to_stop`](crate::Task::when_to_stop).
    pub(crate) fn when_to_stop(
        &mut self,
        plan: &Arc<Plan<G>>,
        cx: &mut TaskContext<G>,
        stop: Stop,
    ) -> StopWhen<G> {
        let ask: fn(&mut Turn<'_>, StepId) -> Status = match stop {
            Stop::Interrupt => |turn, top| done_if(turn.may_stop(top, Stop::Interrupt)),
            Stop::Suspend => |turn, top| done_if(turn.may_stop(top, Stop::Suspend)),
        };
        let is_ready =
            self.walk(plan, cx, ShortcutTaken::default(), self.top, ask).0 == Status::Done;
        self.direct = self.entries.only_task().unwrap_or(NO_STEP);
        if !is_ready {
            // A wind-down may have started.
            cx.sleep(Duration::ZERO);
        }
        StopWhen::now_if(is_ready)
    }

    /// Stops the steps that do not go on after a suspension. The life cycle has suspended their tasks.
    pub(crate) fn suspend(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>) {
        let stop = |turn: &mut Turn<'_>, top| done_if(nodes::suspend(turn, top));
        if self.walk(plan, cx, ShortcutTaken::default(), self.top, stop).0 == Status::Done {
            cx.sleep(Duration::ZERO);
        }
        self.direct = self.entries.only_task().unwrap_or(NO_STEP);
    }

    /// Ends the nodes that are running. The life cycle has interrupted their tasks already.
    pub(crate) fn interrupt(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>) {
        let end: fn(&mut Turn<'_>, StepId) -> Status = if plan.naming.is_some() {
            |turn, top| {
                turn.has_blamed = true;
                turn.stop(top);
                Status::Failed
            }
        } else {
            |turn, top| {
                turn.finish(top, Outcome::Interrupted);
                Status::Failed
            }
        };
        // A clean-up starts tasks here. After a panic nothing else could find them to end them.
        let (mut held, agent) = (HeldPanic::default(), cx.address());
        held.catch(agent, &mut || _ = self.walk(plan, cx, ShortcutTaken::default(), self.top, end));
        for task in self.tasks.iter_mut() {
            held.catch(agent, &mut || task.interrupt(cx));
        }
        held.release();
    }

    /// Interrupts a node that was running before a patch.
    pub(crate) fn end(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>, node: StepId) {
        self.walk(plan, cx, ShortcutTaken::default(), node, |turn, node| {
            turn.finish(node, Outcome::Interrupted);
            Status::Running
        });
    }

    /// See [`Turn::restart`].
    pub(crate) fn restart(&mut self, plan: &Arc<Plan<G>>, cx: &mut TaskContext<G>, step: StepId) {
        self.walk(plan, cx, ShortcutTaken::default(), step, |turn, step| {
            turn.restart(step);
            Status::Running
        });
    }

    /// Lends `work` a turn at `step`, and gives back the clock as that leaves it.
    fn walk(
        &mut self,
        plan: &Arc<Plan<G>>,
        cx: &mut TaskContext<G>,
        taken: ShortcutTaken,
        step: StepId,
        work: fn(&mut Turn<'_>, StepId) -> Status,
    ) -> (Status, Clock) {
        self.direct = NO_STEP;
        let (mut clock, started, stopping) = (cx.clock(), cx.started(), cx.stopping);
        // A run that has only woken starts nothing in the past, unless a timer in it has ended there.
        if matches!(self.tasks.first(), Some(task) if task.is_started()) {
            clock.due = clock.now;
        }
        let is_observed = cx.is_observed();
        let host = &mut GameSide { plan, tasks: &mut self.tasks, cx };
        let mut turn = Turn {
            steps: &plan.steps,
            entries: &mut self.entries,
            host,
            clock,
            stopping,
            started,
            taken,
            is_observed,
            has_blamed: false,
        };
        (work(&mut turn, step), turn.clock)
    }
}

impl<G: Game> Clone for Run<G> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), tasks: self.tasks.clone(), ..*self }
    }
}

impl<G: Game> Plan<G> {
    /// Whether it is a composite that runs its one task in place, and so keeps that between starts.
    pub(super) fn keeps_child(&self) -> bool {
        self.naming.is_none() && self.steps.kind(ROOT).is_some_and(Kind::keeps_child)
    }

    /// The nodes above the task `step`, in words. A composite by itself is not one, as it has its own row.
    pub(crate) fn path_to(&self, step: StepId) -> Option<String> {
        self.steps.describe_path(
            if self.naming.is_some() { self.steps.branch_of(step) } else { step },
            step,
        )
    }

    #[inline]
    fn holds(
        &self,
        step: StepId,
        question: Question,
        cx: &TaskContext<G>,
        now: Moment,
        aside: Option<&Aside>,
    ) -> bool {
        let parts = &self.parts[step as usize];
        match if question == Question::Own { &parts.condition } else { &parts.guard } {
            Some(condition) => {
                condition.holds(&cx.facts_at(now, question == Question::ToGoOn).with_aside(aside))
            }
            None => true,
        }
    }
}

struct GameSide<'r, 'a, 'o, G: Game> {
    plan: &'r Arc<Plan<G>>,
    tasks: &'r mut PooledList<BoxedTask<G>, 1>,
    cx: &'r mut TaskContext<'a, 'o, G>,
}

impl<G: Game> Host for GameSide<'_, '_, '_, G> {
    fn add_task(&mut self, position: usize, step: StepId) {
        let plan = self.plan;
        let Some(written) = &plan.parts[step as usize].task else { return };
        let mut task = written.clone();
        if let Some(naming) = &plan.naming
            && plan.steps.in_role(step, Role::Held).next().is_some()
        {
            (naming.hand_out_branches)(plan, step, &mut task);
        }
        self.tasks.insert(position, task);
    }

    fn run_task(
        &mut self,
        position: usize,
        step: StepId,
        clock: &mut Clock,
        stopping: Option<Stop>,
    ) -> Status {
        if self.cx.is_observed()
            && !self.tasks[position].is_started()
            && let Some(path) = self.plan.path_to(step)
        {
            self.cx.tell(MindEvent::ChildPath(&path));
        }
        let outer = std::mem::replace(&mut self.cx.stopping, stopping);
        let status = self.tasks[position].run_at(self.cx, clock);
        self.cx.stopping = outer;
        status
    }

    fn may_stop_task(&mut self, position: usize, stop: Stop, now: Moment) -> bool {
        self.tasks[position].may_stop_at(self.cx, stop, now)
    }

    fn longest_stop(&self) -> Nanos {
        G::LONGEST_STOP.into()
    }

    fn warn_of_forced_stop(&mut self, position: usize) {
        self.tasks[position].warn_of_forced_stop(self.cx);
    }

    fn interrupt_task(&mut self, position: usize, now: Moment) {
        self.tasks[position].interrupt_at(self.cx, now);
    }

    fn remove_task(&mut self, position: usize) {
        if !self.plan.keeps_child() {
            self.tasks.remove_range(position..position + 1);
        }
    }

    fn deadline(&mut self, position: usize) -> Option<Moment> {
        self.tasks[position].deadline()
    }

    fn holds(&self, step: StepId, question: Question, now: Moment, aside: Option<&Aside>) -> bool {
        self.plan.holds(step, question, self.cx, now, aside)
    }

    fn score(&self, step: StepId, question: Question, now: Moment, aside: Option<&Aside>) -> f32 {
        let parts = &self.plan.parts[step as usize];
        match if question == Question::Own { &parts.scorer } else { &parts.score } {
            Some(scorer) => {
                scorer.score(&self.cx.facts_at(now, question == Question::ToGoOn).with_aside(aside))
            }
            None => 0.0,
        }
    }

    fn scope(&mut self) -> &mut ScopeId {
        &mut self.cx.scope
    }

    fn identities(&self) -> &Identities {
        self.plan.identities()
    }

    fn rng(&mut self) -> &mut Generator {
        self.cx.rng
    }

    fn ledger(&self) -> &Ledger {
        self.cx.ledger()
    }

    fn ledger_mut(&mut self) -> &mut Ledger {
        self.cx.ledger_mut()
    }

    fn may_catch_up(&mut self) -> bool {
        self.cx.may_catch_up()
    }

    fn tell(&mut self, event: MindEvent<'_>) {
        self.cx.tell(event);
    }

    fn place(&self, step: StepId) -> Option<TreePlace> {
        Some((self.plan.naming.as_ref()?.place)(self.plan, step))
    }
}
