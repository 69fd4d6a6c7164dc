//! A subsystem's turn.

use std::ops::ControlFlow::Continue;

use super::state_runner::StateRunner;
use super::think::Flow;
use crate::mind::context::state::Step;
use crate::mind::context::task::FollowUps;
use crate::mind::observer::MindEvent;
use crate::mind::{FinishedTask, Game, Mind, Status, SubsystemIndex, TaskContext, Turns};

impl<G: Game> Mind<G> {
    /// The last step of a think.
    #[inline(always)]
    pub(super) fn take_turns(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        if G::TURNS == Turns::All {
            for subsystem in SubsystemIndex::all() {
                if self.queues.runnable().has(subsystem) {
                    self.take_turn(owner, step, subsystem).unwrap_or(Continue(()))?;
                }
            }
            return Continue(());
        }
        let last = self.queues.last_turn;
        for subsystem in self.queues.runnable().iter_after(last) {
            // The cursor moves first, so that a task which panics has still had its turn.
            self.queues.last_turn = subsystem;
            if let Some(flow) = self.take_turn(owner, step, subsystem) {
                return flow;
            }
        }
        self.queues.last_turn = last;
        Continue(())
    }

    /// Gives a turn to a busy subsystem. It is `None` if that sleeps.
    #[inline(always)]
    fn take_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        subsystem: SubsystemIndex<G>,
    ) -> Option<Flow> {
        let (now, counted) = (self.clock, self.queues.counted(subsystem));
        let (run, task) = self.queues.front_slot_mut(subsystem).parts();
        if run.wake() > now {
            return None;
        }
        let (memory, rng, backlog) = (&mut self.memory.0, &mut self.rng, &mut self.backlog);
        let mut cx = TaskContext::new(owner, memory, rng, backlog, subsystem, now);
        let status = run.take_turn(task, &mut cx, counted);
        self.queues.set_counted(subsystem, now);
        if cx.needs_no_ending(status) {
            return Some(Continue(()));
        }
        let follow_ups = &mut cx.follow_ups;
        Some(self.end_turn(owner, step, subsystem, status, follow_ups))
    }

    #[inline(never)]
    pub(super) fn end_turn(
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
        let (mut run, task) = self.queues.pop_front(subsystem);
        let mut finished = FinishedTask { task, subsystem, outcome };
        let (memory, rng, backlog) = (&mut self.memory.0, &mut self.rng, &mut self.backlog);
        let mut cx = TaskContext::new(owner, memory, rng, backlog, subsystem, self.clock);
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

impl<G: Game> TaskContext<'_, '_, G> {
    /// Whether a turn has left nothing for [`Mind::end_turn`] to do.
    #[inline(always)]
    pub(super) fn needs_no_ending(&self, status: Status) -> bool {
        status == Status::Running && self.follow_ups.is_none() && !self.backlog.has_despawned()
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
