//! A subsystem's turn.

use std::ops::ControlFlow::{self, Continue};

use super::state_runner::StateRunner;
use super::think::Flow;
use crate::mind::context::state::Step;
use crate::mind::context::task::{FollowUps, Timers};
use crate::mind::observe::event::MindEvent;
use crate::mind::store::queues::Queues;
use crate::mind::store::task_run::AWAKE;
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{FinishedTask, Game, Mind, Status, SubsystemIndex, TaskContext, Turns};

impl<G: Game> Mind<G> {
    /// The last step of a think. It goes on with `true` only if a task surely wants another turn.
    #[inline(always)]
    pub(super) fn take_turns(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
    ) -> ControlFlow<(), bool> {
        if G::TURNS == Turns::All {
            let mut wants_turn = false;
            for subsystem in SubsystemIndex::all() {
                if self.queues.runnable().has(subsystem) {
                    wants_turn = self.take_turn(owner, step, subsystem)?;
                }
            }
            return Continue(wants_turn);
        }
        let (runnable, mut subsystem) = (self.queues.runnable(), self.queues.last_turn);
        // Most often one subsystem is busy, and took the last turn too.
        if runnable != SubsystemSet::only(subsystem) {
            let is_awake = |&subsystem: &_| self.queues.wake(subsystem) <= self.clock;
            let Some(next) = runnable.iter_after(subsystem).find(is_awake) else {
                return Continue(false);
            };
            (subsystem, self.queues.last_turn) = (next, next);
        }
        self.take_turn(owner, step, subsystem)
    }

    /// A context for the task at the front of a subsystem, and the queues to find it in.
    #[inline(always)]
    fn for_turn<'a, 'o>(
        &'a mut self,
        owner: &'a mut G::Owner<'o>,
        subsystem: SubsystemIndex<G>,
    ) -> (TaskContext<'a, 'o, G>, &'a mut Queues<G>) {
        let cx = TaskContext {
            owner,
            memory: &mut self.memory.0,
            rng: &mut self.rng,
            backlog: &mut self.backlog,
            subsystem,
            now: self.clock,
            timers: Timers::default(),
            dt_was_read: false.into(),
            follow_ups: None,
        };
        (cx, &mut self.queues)
    }

    /// Gives a turn to a busy subsystem, unless it sleeps.
    #[inline(always)]
    fn take_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        subsystem: SubsystemIndex<G>,
    ) -> ControlFlow<(), bool> {
        let (now, counted) = (self.clock, self.queues.counted(subsystem));
        let (mut cx, queues) = self.for_turn(owner, subsystem);
        let (run, task) = queues.slot_mut(queues.busy_front(subsystem)).parts();
        if run.wake() > now {
            return Continue(false);
        }
        let status = run.take_turn(task, &mut cx, counted);
        queues.set_counted(subsystem, now);

        if status == Status::Running && cx.follow_ups.is_none() && !cx.backlog.has_despawned() {
            return Continue(cx.timers.wake == AWAKE);
        }
        // With a copy, the step needs no place in memory unless the turn gets this far.
        let (mut copy, follow_ups) = (*step, &mut cx.follow_ups);
        self.end_turn(owner, &mut copy, subsystem, status, follow_ups)?;
        *step = copy;
        Continue(false)
    }

    #[inline(never)]
    fn end_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        subsystem: SubsystemIndex<G>,
        status: Status,
        follow_ups: &mut FollowUps<G>,
    ) -> Flow {
        let Some(outcome) = status.outcome() else {
            let mut runner = self.state_runner(owner, step);
            runner.follow_up(subsystem, follow_ups)?;
            return runner.unless_despawned();
        };

        // The task leaves its queue first, so a panic cannot leave it there to start again.
        let (mut cx, queues) = self.for_turn(owner, subsystem);
        let (mut run, task) = queues.pop_front(subsystem);
        let mut finished = FinishedTask { task, subsystem, outcome };
        cx.backlog.notify(MindEvent::TaskUnlinked { queue: subsystem.get() });
        if follow_ups.is_some() {
            cx.follow_ups = follow_ups.take();
        }
        run.finish(&mut finished.task, &mut cx, outcome);

        let follow_ups = &mut cx.follow_ups;
        let mut runner = self.state_runner(owner, step);
        runner.follow_up(subsystem, follow_ups)?;
        if runner.cx.backlog.is_observed() {
            runner.cx.backlog.notify(MindEvent::TaskFinished { task: finished.name(), outcome });
        }
        runner.wake_top("on_task_finished", |state, cx| state.on_task_finished(cx, &finished))
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    #[inline(always)]
    fn follow_up(&mut self, subsystem: SubsystemIndex<G>, follow_ups: &mut FollowUps<G>) -> Flow {
        self.unless_despawned()?;
        if follow_ups.is_some() {
            self.cx.place_follow_ups(subsystem, follow_ups.take());
        }
        Continue(())
    }
}
