//! A mind as a save holds it: what it means, and nothing of how it is laid out in memory.
//!
//! These names are part of the save format. Both conversions take their source apart field by
//! field, so the compiler reports one that is left out.

use serde::de::Error;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::records::StoredMemory;
use super::stand_ins::MissingState;
use crate::generator::Generator;
use crate::mind::boxed_task::mend_started;
use crate::mind::store::backlog::{Backlog, RequestOf, StateChange};
use crate::mind::store::queues::{LaneSet, Phase, Queues, SlotId};
use crate::mind::store::stack::{Frame, MAX_STATES, Top};
use crate::mind::{Address, BoxedState, Game, Lane, Mind, StoredTask};
use crate::save::{Held, SaveError};
use crate::time::Nanos;

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Mind")]
pub(in crate::mind) struct SavedMind<'a, G: Game> {
    address: Address,
    clock: Nanos,
    rng: Generator,
    memory: Held<'a, StoredMemory<G>>,
    /// Bottom first.
    states: SmallVec<[SavedState<'a, G>; 2]>,
    top_state_thinks: bool,
    /// Only those that hold a task or have a setting.
    subsystems: SmallVec<[SavedSubsystem<'a, G>; 1]>,
    next_turn: Lane<G>,
    pending: Backlog<G>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "State")]
struct SavedState<'a, G: Game> {
    state: Held<'a, BoxedState<G>>,
    sleep: Nanos,
    parked: Vec<ParkedTask<'a, G>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct ParkedTask<'a, G: Game> {
    subsystem: Lane<G>,
    task: Held<'a, StoredTask<G>>,
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Subsystem")]
struct SavedSubsystem<'a, G: Game> {
    name: Lane<G>,
    enabled: bool,
    standing: bool,
    /// What its next `dt` has gathered so far.
    owed: Nanos,
    tasks: SmallVec<[QueuedTask<'a, G>; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct QueuedTask<'a, G: Game> {
    task: Held<'a, StoredTask<G>>,
    progress: Progress,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Progress {
    New,
    Running { elapsed: Nanos },
    Asleep { elapsed: Nanos, sleep: Nanos },
    Suspended { elapsed: Nanos, sleep: Nanos },
}

type Tasks<G> = Queues<StoredTask<G>>;

impl<'a, G: Game> SavedMind<'a, G> {
    pub(in crate::mind) fn of(mind: &'a Mind<G>) -> Self {
        let Mind { clock, queues, stack, top, first_event, backlog, address, rng, memory } = mind;

        let mut pending = backlog.clone();
        if let Some(event) = first_event {
            pending.open().events.push_front(event.clone());
        }
        if let (Top::Unstarted, [first]) = (top, &stack[..]) {
            let enter = RequestOf::State(StateChange::Push(first.state.clone()));
            pending.open().requests.push_front(enter);
        }

        Self {
            address: *address,
            clock: *clock,
            rng: rng.clone(),
            memory: Held::Lent(memory),
            states: save_states(mind.frames(), queues, *clock),
            top_state_thinks: *top == Top::Thinking,
            subsystems: Lane::all()
                .filter_map(|lane| save_subsystem(queues, lane, *clock))
                .collect(),
            next_turn: Lane::at((usize::from(queues.last_turn) + 1) % Lane::<G>::COUNT),
            pending,
        }
    }

    pub(in crate::mind) fn into_mind(self) -> Result<Mind<G>, SaveError> {
        let Self {
            address,
            clock,
            rng,
            memory,
            states,
            top_state_thinks,
            subsystems,
            next_turn,
            pending,
        } = self;
        let mut mind = Mind::blank(rng, memory.into_owned());
        (mind.address, mind.clock, mind.backlog) = (address, clock, pending);
        mind.queues.last_turn =
            (next_turn.index().checked_sub(1).unwrap_or(Lane::<G>::COUNT - 1)) as u8;

        // Parking passes through the live queues, so it comes first.
        restore_states(&mut mind, states)?;
        let mut seen = LaneSet::EMPTY;
        for subsystem in subsystems {
            require(!seen.has(subsystem.name.index()), "a subsystem is listed twice")?;
            seen.set(subsystem.name.index(), true);
            restore_subsystem(&mut mind.queues, subsystem, clock)?;
        }

        mind.top = match mind.stack.last() {
            None => Top::Thinkless,
            Some(top) if top.state.get::<MissingState<G>>().is_some() => Top::Missing,
            Some(_) if top_state_thinks => Top::Thinking,
            Some(_) => Top::ThinklessWhenSaved,
        };
        move_pending_inline(&mut mind);
        Ok(mind)
    }
}

fn save_states<'a, G: Game>(
    frames: &'a [Frame<G>],
    queues: &'a Tasks<G>,
    now: Nanos,
) -> SmallVec<[SavedState<'a, G>; 2]> {
    let mut states = SmallVec::<[_; 2]>::new();
    for (level, Frame { state, sleep }) in frames.iter().enumerate() {
        let sleep = if level + 1 == frames.len() { *sleep - now } else { *sleep };
        states.push(SavedState { state: Held::Lent(state), sleep, parked: Vec::new() });
    }
    for (level, id) in queues.parked() {
        let QueuedTask { task, progress } = save_task(queues, id, now);
        let subsystem = Lane::at(queues.slot(id).lane());
        states[level].parked.push(ParkedTask { subsystem, task, progress });
    }
    states
}

#[inline]
fn save_subsystem<G: Game>(
    queues: &Tasks<G>,
    name: Lane<G>,
    now: Nanos,
) -> Option<SavedSubsystem<'_, G>> {
    let lane = name.index();
    let (enabled, standing) = (!queues.disabled.has(lane), queues.standing.has(lane));
    let busy = queues.busy().has(lane);
    (busy || standing || !enabled).then(|| SavedSubsystem {
        name,
        enabled,
        standing,
        owed: if busy { now - queues.since(lane) } else { Nanos::ZERO },
        tasks: queues.live(lane).map(|id| save_task(queues, id, now)).collect(),
    })
}

#[inline]
fn save_task<G: Game>(queues: &Tasks<G>, id: SlotId, now: Nanos) -> QueuedTask<'_, G> {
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
    QueuedTask { task: Held::Lent(slot.task()), progress }
}

fn restore_states<G: Game>(
    mind: &mut Mind<G>,
    states: SmallVec<[SavedState<'_, G>; 2]>,
) -> Result<(), SaveError> {
    let height = states.len();
    require(height <= MAX_STATES, "its stack is over 256 states high")?;
    for (level, SavedState { state, mut sleep, parked }) in states.into_iter().enumerate() {
        // The sleep may be that of a state inside it, whose stand-in must get a hook.
        if matches!(state, Held::Patched(_)) {
            sleep = Nanos::ZERO;
        }
        if level + 1 == height {
            require(parked.is_empty(), "its top state has parked tasks")?;
            sleep = mind.clock + sleep;
        }
        mind.stack.push(Frame { state: state.into_owned(), sleep });
        if parked.is_empty() {
            continue;
        }
        for ParkedTask { subsystem, task, progress } in parked {
            let task = QueuedTask { task, progress };
            restore_task(&mut mind.queues, subsystem.index(), task, mind.clock, false)?;
        }
        Lane::<G>::all().rev().for_each(|lane| mind.queues.park(lane.index(), level));
    }
    Ok(())
}

#[inline]
fn restore_subsystem<G: Game>(
    queues: &mut Tasks<G>,
    SavedSubsystem { name, enabled, standing, owed, tasks }: SavedSubsystem<'_, G>,
    now: Nanos,
) -> Result<(), SaveError> {
    let lane = name.index();
    queues.disabled.set(lane, !enabled);
    queues.standing.set(lane, standing);
    require(owed <= now, "a subsystem is owed more time than has passed")?;
    queues.set_since(lane, now - owed);
    for (position, task) in tasks.into_iter().enumerate() {
        restore_task(queues, lane, task, now, position == 0)?;
    }
    Ok(())
}

#[inline]
fn restore_task<G: Game>(
    queues: &mut Tasks<G>,
    lane: usize,
    QueuedTask { task, progress }: QueuedTask<'_, G>,
    now: Nanos,
    may_run: bool,
) -> Result<(), SaveError> {
    let progress = if matches!(task, Held::StandIn(_)) { Progress::New } else { progress };
    queues.add_back(lane).fill(task.into_owned());
    let id = queues.busy_back(lane);
    let wakes =
        !matches!(progress, Progress::New) && mend_started(&mut **queues.slot_mut(id).task_mut())?;
    let cut = |sleep| if wakes { Nanos::ZERO } else { sleep };
    let (phase, elapsed) = match progress {
        Progress::New => return Ok(()),
        Progress::Running { elapsed } => (Phase::Running, elapsed),
        Progress::Asleep { elapsed, sleep } => {
            queues.set_since(lane, now + cut(sleep));
            (Phase::Running, elapsed)
        }
        Progress::Suspended { elapsed, sleep } => {
            queues.pause_sleep(id, cut(sleep));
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

/// Puts a first state and a first event back where they need no heap.
fn move_pending_inline<G: Game>(mind: &mut Mind<G>) {
    let Some(pending) = mind.backlog.get_mut() else { return };
    mind.first_event = pending.events.pop_front();
    match pending.requests.pop_front() {
        Some(RequestOf::State(StateChange::Push(first))) if mind.stack.is_empty() => {
            mind.set_first_state(first);
        }
        Some(other) => pending.requests.push_front(other),
        None => {}
    }
    mind.backlog.free_if_empty();
}

#[inline]
fn require(holds: bool, fault: &str) -> Result<(), SaveError> {
    if holds { Ok(()) } else { Err(SaveError::custom(format_args!("no mind can be so: {fault}"))) }
}
