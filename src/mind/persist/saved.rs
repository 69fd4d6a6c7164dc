//! Converting a mind, and a boxed task, to and from the structs in `wire.rs`.
//!
//! Each conversion takes its source apart field by field, so the compiler reports one that is left out.

use smallvec::SmallVec;

use super::pending;
use super::records::catalog;
use super::stand_ins::MissingState;
use super::wire::{
    AnyTask, ChildProgress, ParkedTask, Progress, QueuedTask, SavedChild, SavedMind, SavedState,
    SavedSubsystem,
};
use crate::mind::store::queues::Queues;
use crate::mind::store::slots::Slot;
use crate::mind::store::stack::{Frame, MAX_STATES, Top};
use crate::mind::store::task_run::{Running, Suspended, TaskRun};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{BoxedState, BoxedTask, Game, Mind, StoredMemory, StoredTask, SubsystemIndex};
use crate::save::{Origin, SaveError, Wired, serde_as_wire};
use crate::time::{Moment, Nanos};

pub(super) fn save<G: Game>(mind: &Mind<G>) -> SavedMind<'_> {
    let Mind { backlog, clock, queues, stack, rng, memory } = mind;
    let mut saved = SavedMind {
        address: backlog.address,
        clock: clock.0,
        rng: rng.clone(),
        memory: memory.to_wire(),
        states: SmallVec::new(),
        top_state_thinks: backlog.top == Top::Thinking,
        subsystems: SmallVec::new(),
        next_turn: SubsystemIndex::<G>::at(
            (queues.last_turn.get() + 1) % SubsystemIndex::<G>::COUNT,
        )
        .save(),
        pending: pending::save(mind),
    };
    let frames = mind.frames();
    for Frame { state, sleep_left } in frames {
        let level = saved.states.len();
        let sleep = match (level.checked_sub(mind.base()), backlog.extras()) {
            (None, _) => *sleep_left,
            (Some(depth), Some(extras)) if backlog.is_nested() => {
                extras.family.path[depth].wake - *clock
            }
            _ => stack.wake - *clock,
        };
        saved.states.push(SavedState { state: state.to_wire(), sleep, parked: Vec::new() });
    }
    for (level, id) in queues.parked() {
        let QueuedTask { task, progress } = save_task(queues.slot(id), *clock);
        let subsystem = queues.slot(id).subsystem.save();
        saved.states[level].parked.push(ParkedTask { subsystem, task, progress });
    }
    for subsystem in SubsystemIndex::all() {
        let (enabled, standing) = (!queues.disabled.has(subsystem), queues.standing.has(subsystem));
        let busy = queues.busy().has(subsystem);
        if busy || standing || !enabled {
            let (name, mut tasks) = (subsystem.save(), SmallVec::new());
            for id in queues.live(subsystem) {
                tasks.push(save_task(queues.slot(id), *clock));
            }
            let owed =
                if busy { *clock - queues.owed(subsystem, *clock).from } else { Nanos::ZERO };
            saved.subsystems.push(SavedSubsystem { name, enabled, standing, owed, tasks });
        }
    }
    saved
}

#[inline]
fn save_task<G: Game>(slot: &Slot<G>, now: Moment) -> QueuedTask<'_> {
    let progress = match slot.run {
        TaskRun::New => Progress::New,
        TaskRun::Running(running) => match running.suspend(now) {
            Suspended { holder: 0, elapsed, sleep: Nanos::ZERO } => Progress::Running { elapsed },
            Suspended { holder: 0, elapsed, sleep } => Progress::Asleep { elapsed, sleep },
            Suspended { holder, elapsed, sleep } => {
                Progress::Asking { holder, elapsed, sleep, is_suspended: false }
            }
        },
        TaskRun::Suspended(Suspended { holder: 0, elapsed, sleep }) => {
            Progress::Suspended { elapsed, sleep }
        }
        TaskRun::Suspended(Suspended { holder, elapsed, sleep }) => {
            Progress::Asking { holder, elapsed, sleep, is_suspended: true }
        }
    };
    QueuedTask { task: slot.task().to_wire(), progress }
}

pub(super) fn restore<G: Game>(saved: SavedMind<'static>) -> Result<Mind<G>, SaveError> {
    let SavedMind {
        address,
        clock,
        rng,
        memory,
        states,
        top_state_thinks,
        subsystems,
        next_turn,
        pending,
    } = saved;
    let mut mind = Mind::blank(rng, StoredMemory::from_wire(memory));
    let now = Moment(clock);
    (mind.backlog.address, mind.clock) = (address, now);
    let next_turn = SubsystemIndex::<G>::restore(next_turn, (&[], "next_turn"))?.get();
    mind.queues.last_turn =
        SubsystemIndex::at(next_turn.checked_sub(1).unwrap_or(SubsystemIndex::<G>::COUNT - 1));

    // Parking passes through the live queues, so it comes first.
    let height = states.len();
    let is_patched = |task: &AnyTask<'_>| task.origin() != Origin::Saved;
    let may_have_lost_tasks = pending.is_some()
        && (states.iter().any(|state| state.parked.iter().any(|it| is_patched(&it.task)))
            || subsystems.iter().any(|queue| queue.tasks.iter().any(|it| is_patched(&it.task))));
    require(height <= MAX_STATES, "its stack is over 256 states high")?;
    for state in states {
        restore_state(&mut mind, state, height)?;
    }
    let mut seen = SubsystemSet::EMPTY;
    for (at, saved) in subsystems.into_iter().enumerate() {
        let SavedSubsystem { name, enabled, standing, owed, tasks } = saved;
        let subsystem = SubsystemIndex::<G>::restore(name, (&[("subsystems", at)], "name"))?;
        let queues = &mut mind.queues;
        require(!seen.has(subsystem), "a subsystem is listed twice")?;
        require(owed <= clock, "a subsystem is owed more time than has passed")?;
        seen.set(subsystem, true);
        queues.disabled.set(subsystem, !enabled);
        queues.standing.set(subsystem, standing);
        queues.set_counted(subsystem, now - owed);
        for QueuedTask { task, progress } in tasks {
            let is_in_front = !queues.busy().has(subsystem);
            restore_task(queues, subsystem, task, progress, now, is_in_front)?;
        }
        queues.hand_over(subsystem, height.saturating_sub(1) as u8);
    }
    mind.backlog.top = match mind.stack.frames.last() {
        None => Top::Thinkless,
        Some(top) if top.state.get::<MissingState<G>>().is_some() => Top::Missing,
        Some(_) if top_state_thinks => Top::Thinking,
        Some(_) => Top::ThinklessWhenSaved,
    };
    // The first event looks for them, and clears this if there are none.
    mind.backlog.set_suspended_listeners(true);
    mind.backlog.set_moved_states(true);
    mind.backlog.set_just_resting(height == 0);
    if let Some(saved) = pending {
        pending::restore(&mut mind, *saved)?;
    }
    if may_have_lost_tasks || mind.claims().is_some() {
        mind.close_orphans();
    }
    Ok(mind)
}

#[inline]
fn restore_state<G: Game>(
    mind: &mut Mind<G>,
    saved: SavedState<'static>,
    height: usize,
) -> Result<(), SaveError> {
    let (SavedState { state, mut sleep, parked }, level) = (saved, mind.stack.frames.len());
    // The sleep may be that of a state inside it, whose stand-in must get a hook.
    if state.origin() == Origin::LostChild {
        sleep = Nanos::ZERO;
    }
    if level + 1 == height {
        require(parked.is_empty(), "its top state has parked tasks")?;
        mind.stack.wake = mind.clock + sleep;
    }
    let restarts = state.origin() == Origin::Restarted;
    let state = BoxedState::from_wire(state);
    mind.stack.frames.push(Frame {
        state: if restarts { state.restarting() } else { state },
        sleep_left: sleep,
    });
    if parked.is_empty() {
        return Ok(());
    }
    for (at, ParkedTask { subsystem, task, progress }) in parked.into_iter().enumerate() {
        let subsystem = SubsystemIndex::<G>::restore(
            subsystem,
            (&[("states", level), ("parked", at)], "subsystem"),
        )?;
        restore_task(&mut mind.queues, subsystem, task, progress, mind.clock, false)?;
    }
    for subsystem in SubsystemIndex::all().rev() {
        mind.queues.park(subsystem, level);
    }
    Ok(())
}

fn restore_task<G: Game>(
    queues: &mut Queues<G>,
    subsystem: SubsystemIndex<G>,
    task: AnyTask<'static>,
    progress: Progress,
    now: Moment,
    may_run: bool,
) -> Result<(), SaveError> {
    let (holder, elapsed, sleep, is_running) = match mend(&task, progress)? {
        Progress::New => (0, None, Nanos::ZERO, false),
        Progress::Running { elapsed } => (0, Some(elapsed), Nanos::ZERO, true),
        Progress::Asleep { elapsed, sleep } => (0, Some(elapsed), sleep, true),
        Progress::Suspended { elapsed, sleep } => (0, Some(elapsed), sleep, false),
        Progress::Asking { holder, elapsed, sleep, is_suspended } => {
            (holder, Some(elapsed), sleep, !is_suspended)
        }
    };
    require(may_run || !is_running, "a task is running, but is not in front")?;
    require(elapsed <= Some(now.0), "a task has run for more time than has passed")?;
    let id = queues.add_back(subsystem);
    let slot = queues.slot_mut(id);
    slot.fill(StoredTask::from_wire(task));
    slot.run = match elapsed {
        None => TaskRun::New,
        Some(elapsed) if is_running => {
            TaskRun::Running(Suspended { holder, elapsed, sleep }.resume(now))
        }
        Some(elapsed) => TaskRun::Suspended(Suspended { holder, elapsed, sleep }),
    };
    Ok(())
}

/// A stand-in starts afresh, and a task that has lost a child wakes.
#[inline]
fn mend(task: &AnyTask<'_>, mut progress: Progress) -> Result<Progress, SaveError> {
    if matches!(progress, Progress::New) {
        return Ok(progress);
    }
    match (task.origin_of_started()?, &mut progress) {
        (Origin::StandIn, _) => progress = Progress::New,
        (
            Origin::LostChild,
            Progress::Asleep { sleep, .. }
            | Progress::Suspended { sleep, .. }
            | Progress::Asking { sleep, .. },
        ) => *sleep = Nanos::ZERO,
        _ => {}
    }
    Ok(progress)
}

#[inline]
pub(super) fn require(holds: bool, fault: &str) -> Result<(), SaveError> {
    if holds {
        Ok(())
    } else {
        Err(SaveError::incompatible(format_args!("no mind can be so: {fault}")))
    }
}

impl<G: Game> Wired for BoxedTask<G> {
    type Wire<'a> = SavedChild<'a>;

    fn to_wire(&self) -> SavedChild<'_> {
        let with_parent = self.with_parent;
        let progress = match self.run {
            TaskRun::New => ChildProgress::New,
            TaskRun::Running(Running { holder, started: Moment(started), wake: Moment(wake) }) => {
                match holder {
                    0 => ChildProgress::Running { started, wake },
                    _ => ChildProgress::Asking { holder, started, wake },
                }
            }
            TaskRun::Suspended(Suspended { holder, elapsed, sleep }) => match holder {
                0 => ChildProgress::Suspended { elapsed, sleep, with_parent },
                _ => ChildProgress::AskingSuspended { holder, elapsed, sleep, with_parent },
            },
        };
        SavedChild { task: self.task.to_wire(), progress }
    }

    fn from_wire(SavedChild { task, progress }: SavedChild<'static>) -> Self {
        let (run, with_parent) = progress.to_run();
        Self { task: StoredTask::from_wire(task), run, with_parent, tag: 0 }
    }
}

impl ChildProgress {
    /// With whether it was suspended with its parent.
    fn to_run(self) -> (TaskRun, bool) {
        let running = |holder, started, wake| {
            TaskRun::Running(Running { holder, started: Moment(started), wake: Moment(wake) })
        };
        let suspended =
            |holder, elapsed, sleep| TaskRun::Suspended(Suspended { holder, elapsed, sleep });
        match self {
            Self::New => (TaskRun::New, false),
            Self::Running { started, wake } => (running(0, started, wake), false),
            Self::Asking { holder, started, wake } => (running(holder, started, wake), false),
            Self::Suspended { elapsed, sleep, with_parent } => {
                (suspended(0, elapsed, sleep), with_parent)
            }
            Self::AskingSuspended { holder, elapsed, sleep, with_parent } => {
                (suspended(holder, elapsed, sleep), with_parent)
            }
        }
    }
}

serde_as_wire!(BoxedTask<G: Game>, SavedChild<'_>, catalog::<G>);
