//! A subsystem's turn.

use std::ops::ControlFlow::Continue;

use super::queues::{Phase, Queues, SlotId};
use super::task_context::{FollowUps, Timers};
use super::think::{Flow, Step};
use super::{FinishedTask, Game, Lane, Mind, Outcome, StoredTask, TaskContext, Turns};
use crate::time::Nanos;

impl<G: Game> Mind<G> {
    #[inline(always)]
    pub(super) fn take_turns(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        if G::TURNS == Turns::All {
            for lane in Lane::all() {
                if self.queues.runnable().has(lane.index()) && self.is_awake(lane) {
                    self.take_turn(owner, step, lane)?;
                }
            }
            return Continue(());
        }
        let lanes = self.queues.runnable().starting_at(self.queues.cursor.into());
        let Some(lane) = lanes.map(Lane::at).find(|&lane| self.is_awake(lane)) else {
            return Continue(());
        };
        self.queues.cursor = ((lane.index() + 1) % Lane::<G>::COUNT) as u8;
        self.take_turn(owner, step, lane)
    }

    #[inline(always)]
    fn is_awake(&self, lane: Lane<G>) -> bool {
        self.queues.since(lane.index()) <= self.clock
    }

    #[inline(always)]
    fn take_turn(&mut self, owner: &mut G::Owner<'_>, step: &mut Step, lane: Lane<G>) -> Flow {
        let (now, index, queues) = (self.clock, lane.index(), &mut self.queues);
        let Some(id) = queues.front(index) else { return Continue(()) };
        let dt = now - queues.since(index);
        let slot = queues.slot_mut(id);
        let mut cx = TaskContext {
            owner: &mut *owner,
            memory: &mut self.memory.0,
            rng: &mut self.rng,
            backlog: &mut self.backlog,
            address: self.address,
            lane,
            now,
            timers: Timers { dt, started: slot.clock, wake: now },
            follow_ups: FollowUps::new(),
        };

        let outcome = match slot.phase {
            Phase::Running => slot.task_mut().run(&mut cx).outcome(),
            Phase::New | Phase::Suspended => open_and_run(queues, id, &mut cx),
        };
        queues.set_since(index, cx.timers.wake.max(now));

        if outcome.is_none() && cx.follow_ups.is_empty() && !cx.backlog.has_despawned() {
            return Continue(());
        }
        let finished = outcome.map(|outcome| finish(queues, id, &mut cx, outcome));
        let follow_ups = cx.follow_ups;
        self.end_turn(owner, step, lane, follow_ups, finished)
    }

    #[inline(never)]
    fn end_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        lane: Lane<G>,
        follow_ups: FollowUps<G>,
        finished: Option<FinishedTask<G>>,
    ) -> Flow {
        let mut session = self.session(owner, step);
        session.unless_despawned()?;
        if !follow_ups.is_empty() {
            session.cx.place_follow_ups(lane, follow_ups);
        }
        match &finished {
            Some(finished) => session.wake_top(|state, cx| state.hear_task(cx, finished)),
            None => session.unless_despawned(),
        }
    }
}

/// Starts or resumes a task, and lets it perform unless it has gone to sleep.
#[inline(never)]
fn open_and_run<G: Game>(
    queues: &mut Queues<StoredTask<G>>,
    id: SlotId,
    cx: &mut TaskContext<G>,
) -> Option<Outcome> {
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
        return None;
    }
    cx.timers.dt = dt;
    task.run(cx).outcome()
}

/// The task leaves its queue first, so a panic cannot end it twice.
#[inline(always)]
fn finish<G: Game>(
    queues: &mut Queues<StoredTask<G>>,
    id: SlotId,
    cx: &mut TaskContext<G>,
    outcome: Outcome,
) -> FinishedTask<G> {
    queues.unlink_front(cx.lane.index());
    queues.set_since(cx.lane.index(), cx.now);
    let mut finished = FinishedTask { task: queues.remove(id), lane: cx.lane, outcome };
    cx.timers.dt = Nanos::ZERO;
    finished.task.finish(cx, outcome);
    finished
}
