//! Converting a mind, and a boxed task, to and from the structs in `wire.rs`.
//!
//! Each conversion takes its source apart field by field, so the compiler reports one that is left out.

use smallvec::SmallVec;

use super::pending;
use super::records::{StoredMemory, catalog};
use super::stand_ins::MissingState;
use super::wire::{
    AnyTask, ParkedTask, Progress, QueuedTask, SavedChild, SavedMind, SavedState, SavedSubsystem,
};
use crate::mind::store::queues::{LaneSet, Phase, Queues, SlotId};
use crate::mind::store::stack::{Frame, MAX_STATES, Top};
use crate::mind::{BoxedState, BoxedTask, Game, Lane, Mind, StoredTask};
use crate::save::{Origin, SaveError, Wired, serde_as_wire};
use crate::time::Nanos;

type Tasks<G> = Queues<StoredTask<G>>;

pub(super) fn save<G: Game>(mind: &Mind<G>) -> SavedMind<'_> {
    let Mind { clock, queues, top, address, rng, memory, stack: _, first_event: _, backlog: _ } =
        mind;
    let mut saved = SavedMind {
        address: *address,
        clock: *clock,
        rng: rng.clone(),
        memory: memory.to_wire(),
        states: SmallVec::new(),
        top_state_thinks: *top == Top::Thinking,
        subsystems: SmallVec::new(),
        next_turn: Lane::<G>::at((usize::from(queues.last_turn) + 1) % Lane::<G>::COUNT).save(),
        pending: pending::save(mind),
    };
    let frames = mind.frames();
    for Frame { state, sleep } in frames {
        let sleep = if saved.states.len() + 1 == frames.len() { *sleep - *clock } else { *sleep };
        saved.states.push(SavedState { state: state.to_wire(), sleep, parked: Vec::new() });
    }
    for (level, id) in queues.parked() {
        let QueuedTask { task, progress } = save_task(queues, id, *clock);
        let subsystem = Lane::<G>::at(queues.slot(id).lane()).save();
        saved.states[level].parked.push(ParkedTask { subsystem, task, progress });
    }
    for lane in 0..Lane::<G>::COUNT {
        let (enabled, standing) = (!queues.disabled.has(lane), queues.standing.has(lane));
        let busy = queues.busy().has(lane);
        if busy || standing || !enabled {
            let (name, mut tasks) = (Lane::<G>::at(lane).save(), SmallVec::new());
            for id in queues.live(lane) {
                tasks.push(save_task(queues, id, *clock));
            }
            let owed = if busy { *clock - queues.since(lane) } else { Nanos::ZERO };
            saved.subsystems.push(SavedSubsystem { name, enabled, standing, owed, tasks });
        }
    }
    saved
}

#[inline]
fn save_task<G: Game>(queues: &Tasks<G>, id: SlotId, now: Nanos) -> QueuedTask<'_> {
    let slot = queues.slot(id);
    let progress = match slot.phase {
        Phase::New => Progress::New,
        Phase::Running => match (now - slot.clock, queues.since(slot.lane()) - now) {
            (elapsed, Nanos::ZERO) => Progress::Running { elapsed },
            (elapsed, sleep) => Progress::Asleep { elapsed, sleep },
        },
        Phase::Suspended => {
            Progress::Suspended { elapsed: slot.clock, sleep: queues.paused_sleep(id) }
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
    (mind.address, mind.clock) = (address, clock);
    let next_turn = Lane::<G>::restore(next_turn)?.index();
    mind.queues.last_turn = next_turn.checked_sub(1).unwrap_or(Lane::<G>::COUNT - 1) as u8;

    // Parking passes through the live queues, so it comes first.
    let height = states.len();
    require(height <= MAX_STATES, "its stack is over 256 states high")?;
    for state in states {
        restore_state(&mut mind, state, height)?;
    }
    let mut seen = LaneSet::EMPTY;
    for SavedSubsystem { name, enabled, standing, owed, tasks } in subsystems {
        let (lane, queues) = (Lane::<G>::restore(name)?.index(), &mut mind.queues);
        require(!seen.has(lane), "a subsystem is listed twice")?;
        require(owed <= clock, "a subsystem is owed more time than has passed")?;
        seen.set(lane, true);
        queues.disabled.set(lane, !enabled);
        queues.standing.set(lane, standing);
        queues.set_since(lane, clock - owed);
        for QueuedTask { task, progress } in tasks {
            let is_in_front = !queues.busy().has(lane);
            restore_task(queues, lane, task, progress, clock, is_in_front)?;
        }
    }
    mind.top = match mind.stack.last() {
        None => Top::Thinkless,
        Some(top) if top.state.get::<MissingState<G>>().is_some() => Top::Missing,
        Some(_) if top_state_thinks => Top::Thinking,
        Some(_) => Top::ThinklessWhenSaved,
    };
    if let Some(saved) = pending {
        pending::restore(&mut mind, *saved)?;
    }
    Ok(mind)
}

#[inline]
fn restore_state<G: Game>(
    mind: &mut Mind<G>,
    saved: SavedState<'static>,
    height: usize,
) -> Result<(), SaveError> {
    let (SavedState { state, mut sleep, parked }, level) = (saved, mind.stack.len());
    // The sleep may be that of a state inside it, whose stand-in must get a hook.
    if state.origin() == Origin::LostChild {
        sleep = Nanos::ZERO;
    }
    if level + 1 == height {
        require(parked.is_empty(), "its top state has parked tasks")?;
        sleep = mind.clock + sleep;
    }
    mind.stack.push(Frame { state: BoxedState::from_wire(state), sleep });
    if parked.is_empty() {
        return Ok(());
    }
    for ParkedTask { subsystem, task, progress } in parked {
        let lane = Lane::<G>::restore(subsystem)?.index();
        restore_task(&mut mind.queues, lane, task, progress, mind.clock, false)?;
    }
    for lane in (0..Lane::<G>::COUNT).rev() {
        mind.queues.park(lane, level);
    }
    Ok(())
}

fn restore_task<G: Game>(
    queues: &mut Tasks<G>,
    lane: usize,
    task: AnyTask<'static>,
    progress: Progress,
    now: Nanos,
    may_run: bool,
) -> Result<(), SaveError> {
    let progress = mend(&task, progress)?;
    queues.add_back(lane).fill(StoredTask::from_wire(task));
    let id = queues.busy_back(lane);
    let (phase, elapsed) = match progress {
        Progress::New => return Ok(()),
        Progress::Running { elapsed } => (Phase::Running, elapsed),
        Progress::Asleep { elapsed, sleep } => {
            queues.set_since(lane, now + sleep);
            (Phase::Running, elapsed)
        }
        Progress::Suspended { elapsed, sleep } => {
            queues.pause_sleep(id, sleep);
            (Phase::Suspended, elapsed)
        }
    };
    require(may_run || phase != Phase::Running, "a task is running, but is not in front")?;
    require(elapsed <= now, "a task has run for more time than has passed")?;
    let slot = queues.slot_mut(id);
    slot.phase = phase;
    slot.clock = if phase == Phase::Running { now - elapsed } else { elapsed };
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
        (Origin::LostChild, Progress::Asleep { sleep, .. } | Progress::Suspended { sleep, .. }) => {
            *sleep = Nanos::ZERO
        }
        _ => {}
    }
    Ok(progress)
}

#[inline]
fn require(holds: bool, fault: &str) -> Result<(), SaveError> {
    if holds {
        Ok(())
    } else {
        Err(SaveError::incompatible(format_args!("no mind can be so: {fault}")))
    }
}

impl<G: Game> Wired for BoxedTask<G> {
    type Wire<'a> = SavedChild<'a>;

    fn to_wire(&self) -> SavedChild<'_> {
        SavedChild { task: self.task.to_wire(), progress: self.progress }
    }

    fn from_wire(SavedChild { task, progress }: SavedChild<'static>) -> Self {
        Self { task: StoredTask::from_wire(task), progress }
    }
}

serde_as_wire!(BoxedTask<G: Game>, catalog::<G>);
