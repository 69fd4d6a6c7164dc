//! A subsystem's turn.

use std::ops::ControlFlow::Continue;

use super::state_runner::StateRunner;
use super::think::{Flow, Step};
use crate::mind::context::task::{FollowUps, Timers};
use crate::mind::observe::event::MindEvent;
use crate::mind::store::queues::{LaneSet, Phase, Queues, SlotId};
use crate::mind::{FinishedTask, Game, Lane, Mind, Status, StoredTask, TaskContext, Turns};
use crate::time::Nanos;

impl<G: Game> Mind<G> {
    #[inline(always)]
    pub(in crate::mind) fn take_turns(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
    ) -> Flow {
        if G::TURNS == Turns::All {
            for lane in Lane::all() {
                if self.queues.runnable().has(lane.index()) && self.is_awake(lane) {
                    self.take_turn(owner, step, lane)?;
                }
            }
            return Continue(());
        }
        match self.next_lane() {
            Some(lane) => self.take_turn(owner, step, lane),
            None => Continue(()),
        }
    }

    /// Moves the cursor to the next lane that has work.
    #[inline(always)]
    fn next_lane(&mut self) -> Option<Lane<G>> {
        let (runnable, last) = (self.queues.runnable(), Lane::at(self.queues.last_turn.into()));
        if runnable == LaneSet::only(last.index()) {
            return self.is_awake(last).then_some(last);
        }
        let mut lanes = runnable.starting_at(last.index() + 1).map(Lane::at);
        let lane = lanes.find(|&lane| self.is_awake(lane))?;
        self.queues.last_turn = lane.index() as u8;
        Some(lane)
    }

    #[inline(always)]
    fn is_awake(&self, lane: Lane<G>) -> bool {
        self.queues.since(lane.index()) <= self.clock
    }

    /// A context for the task at the front of `lane`, and the queues to find it in.
    #[inline(always)]
    fn for_turn<'a, 'o>(
        &'a mut self,
        owner: &'a mut G::Owner<'o>,
        lane: Lane<G>,
        timers: Timers,
    ) -> (TaskContext<'a, 'o, G>, &'a mut Queues<StoredTask<G>>) {
        let cx = TaskContext {
            owner,
            memory: &mut self.memory.0,
            rng: &mut self.rng,
            backlog: &mut self.backlog,
            address: self.address,
            lane,
            now: self.clock,
            timers,
            dt_was_read: false.into(),
            follow_ups: None,
        };
        (cx, &mut self.queues)
    }

    #[inline(always)]
    fn take_turn(&mut self, owner: &mut G::Owner<'_>, step: &mut Step, lane: Lane<G>) -> Flow {
        let (now, id) = (self.clock, self.queues.busy_front(lane.index()));
        let dt = now - self.queues.since(lane.index());
        let (mut cx, queues) = self.for_turn(owner, lane, Timers { dt, started: now, wake: now });
        let slot = queues.slot_mut(id);
        let status = match slot.phase {
            Phase::Running => {
                cx.timers.started = slot.clock;
                slot.task_mut().run(&mut cx)
            }
            Phase::New | Phase::Suspended => open_and_run(queues, id, &mut cx),
        };
        queues.set_since(lane.index(), cx.timers.wake.max(now));

        if status == Status::Running && cx.follow_ups.is_none() && !cx.backlog.has_despawned() {
            return Continue(());
        }
        let (started, follow_ups) = (cx.timers.started, &mut cx.follow_ups);
        self.end_turn(owner, step, lane, status, started, follow_ups)
    }

    #[inline(never)]
    fn end_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        lane: Lane<G>,
        status: Status,
        started: Nanos,
        follow_ups: &mut FollowUps<G>,
    ) -> Flow {
        let Some(outcome) = status.outcome() else {
            let mut session = self.session(owner, step);
            session.follow_up(lane, follow_ups)?;
            return session.unless_despawned();
        };

        // The task leaves its queue first, so a panic cannot end it twice.
        let (mut cx, queues) = self.for_turn(owner, lane, Timers::since(started));
        let id = queues.busy_front(lane.index());
        queues.unlink_front(lane.index());
        cx.backlog.notify(MindEvent::TaskUnlinked { queue: lane.index() });
        queues.set_since(lane.index(), cx.now);
        let mut finished = FinishedTask { task: queues.remove(id), lane, outcome };
        if follow_ups.is_some() {
            cx.follow_ups = follow_ups.take();
        }
        finished.task.finish(&mut cx, outcome);

        let follow_ups = &mut cx.follow_ups;
        let mut session = self.session(owner, step);
        session.follow_up(lane, follow_ups)?;
        if session.cx.backlog.is_observed() {
            session
                .cx
                .backlog
                .notify(MindEvent::TaskFinished { task: finished.task.name(), outcome });
        }
        session.wake_top(|state, cx| state.hear_task(cx, &finished))
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    #[inline(always)]
    fn follow_up(&mut self, lane: Lane<G>, follow_ups: &mut FollowUps<G>) -> Flow {
        self.unless_despawned()?;
        if follow_ups.is_some() {
            self.cx.place_follow_ups(lane, follow_ups.take());
        }
        Continue(())
    }
}

/// Starts or resumes a task, and lets it perform unless it has gone to sleep.
#[inline(never)]
fn open_and_run<G: Game>(
    queues: &mut Queues<StoredTask<G>>,
    id: SlotId,
    cx: &mut TaskContext<G>,
) -> Status {
    let (dt, is_new) = (cx.timers.dt, queues.slot(id).phase == Phase::New);
    cx.timers = if is_new {
        Timers::since(cx.now)
    } else {
        Timers::resumed(cx.now, queues.slot(id).clock, queues.take_paused_sleep(id))
    };
    // The phase changes before the hook runs, so one that panics still gets its `on_finish`.
    let slot = queues.slot_mut(id);
    (slot.phase, slot.clock) = (Phase::Running, cx.timers.started);
    let task = &mut **slot.task_mut();
    if is_new {
        task.start(cx)
    } else {
        task.resume(cx)
    };
    if cx.timers.wake > cx.now || cx.backlog.has_despawned() {
        return Status::Running;
    }
    cx.timers.dt = dt;
    task.run(cx)
}
