//! Writing and reading a mind's own fields in a save with no serde, which is most of the time that
//! a large crowd would take.
//!
//! These are the bytes that the derives in `wire.rs` give, and those remain the definition. They
//! write the first mind of each new shape, and read any shape but [`MIND`].

use smallvec::SmallVec;

use super::wire::{
    ParkedTask, Progress, QueuedTask, SavedMind, SavedState, SavedSubsystem, SubsystemName,
};
use crate::generator::Generator;
use crate::mind::Address;
use crate::save::{
    AnyRecord, CatalogOf, DirectReader, DirectWriter, Layout, Payload, SaveError, Source, Tag,
    Writer,
};
use crate::time::Nanos;

const TIME: Layout = Layout::Plain(Tag::U64);
const FLAG: Layout = Layout::Plain(Tag::Bool);
const RECORD: Layout = Layout::Plain(Tag::Record);
const ELAPSED_AND_SLEEP: Layout = Layout::Struct(&[("elapsed", TIME), ("sleep", TIME)]);
const PROGRESS: Layout = Layout::Enum(&[
    ("New", Layout::Plain(Tag::Unit)),
    ("Running", Layout::Struct(&[("elapsed", TIME)])),
    ("Asleep", ELAPSED_AND_SLEEP),
    ("Suspended", ELAPSED_AND_SLEEP),
]);
const PARKED: Layout =
    Layout::Struct(&[("subsystem", Layout::Names), ("task", RECORD), ("progress", PROGRESS)]);
const STATE: Layout =
    Layout::Struct(&[("state", RECORD), ("sleep", TIME), ("parked", Layout::List(&PARKED))]);
const SUBSYSTEM: Layout = Layout::Struct(&[
    ("name", Layout::Names),
    ("enabled", FLAG),
    ("standing", FLAG),
    ("owed", TIME),
    ("tasks", Layout::List(&Layout::Struct(&[("task", RECORD), ("progress", PROGRESS)]))),
]);
const MIND: Layout = Layout::Struct(&[
    ("address", Layout::Plain(Tag::U64)),
    ("clock", TIME),
    ("rng", Layout::Plain(Tag::U128)),
    ("memory", RECORD),
    ("states", Layout::List(&STATE)),
    ("top_state_thinks", FLAG),
    ("subsystems", Layout::List(&SUBSYSTEM)),
    ("next_turn", Layout::Names),
    ("pending", Layout::Any),
]);

/// The levels of nesting down to a task's progress.
const DEPTH: usize = 7;

/// A mind as the payload of its record.
pub(super) struct MindPayload<'a>(pub(super) SavedMind<'a>);

impl Payload for MindPayload<'_> {
    fn write(&self, writer: Writer<'_>) -> Result<(), SaveError> {
        let mind = &self.0;
        match features(mind).and_then(|features| writer.direct(features, DEPTH)) {
            Some(to) => write(mind, to),
            None => mind.write(writer),
        }
    }

    fn for_other_formats(&self) -> &dyn erased_serde::Serialize {
        &self.0
    }
}

/// A bit for each variant at each place, of up to 16 subsystems and 4 kinds of progress. It is `None` for a mind that only
/// the derives can write.
fn features(mind: &SavedMind<'_>) -> Option<u64> {
    if mind.pending.is_some() {
        return None;
    }
    let [next_turn, queued, parked, queued_progress, parked_progress, any_state] =
        [0, 16, 32, 48, 52, 56];
    let mut features =
        1 << (next_turn + mind.next_turn.index()) | u64::from(!mind.states.is_empty()) << any_state;
    for state in &mind.states {
        for task in &state.parked {
            features |= 1 << (parked + task.subsystem.index())
                | 1 << (parked_progress + task.progress.index()?);
        }
    }
    for subsystem in &mind.subsystems {
        features |= 1 << (queued + subsystem.name.index());
        for task in &subsystem.tasks {
            features |= 1 << (queued_progress + task.progress.index()?);
        }
    }
    Some(features)
}

fn write(mind: &SavedMind<'_>, to: DirectWriter<'_>) -> Result<(), SaveError> {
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
    } = mind;
    to.put(address.id());
    to.put(clock.count());
    to.put(rng.state()?);
    memory.write_direct(to, (&[], "memory"))?;
    to.put_len(states.len(), (&[], "states"))?;
    for (level, SavedState { state, sleep, parked }) in states.iter().enumerate() {
        state.write_direct(to, (&[("states", level)], "state"))?;
        to.put(sleep.count());
        to.put_len(parked.len(), (&[("states", level)], "parked"))?;
        for (at, ParkedTask { subsystem, task, progress }) in parked.iter().enumerate() {
            to.put_unit_variant(subsystem.index());
            task.write_direct(to, (&[("states", level), ("parked", at)], "task"))?;
            progress.write_direct(to);
        }
    }
    to.put(*top_state_thinks);
    to.put_len(subsystems.len(), (&[], "subsystems"))?;
    for (queue, subsystem) in subsystems.iter().enumerate() {
        let SavedSubsystem { name, enabled, standing, owed, tasks } = subsystem;
        to.put_unit_variant(name.index());
        to.put(*enabled);
        to.put(*standing);
        to.put(owed.count());
        to.put_len(tasks.len(), (&[("subsystems", queue)], "tasks"))?;
        for (at, QueuedTask { task, progress }) in tasks.iter().enumerate() {
            task.write_direct(to, (&[("subsystems", queue), ("tasks", at)], "task"))?;
            progress.write_direct(to);
        }
    }
    to.put_unit_variant(next_turn.index());
    to.put(pending.is_some());
    Ok(())
}

/// Not generic and never inlined, so that the code which loads a mind is compiled in this crate.
#[inline(never)]
pub(super) fn load(
    game: CatalogOf,
    source: Source<'_, '_>,
) -> Result<SavedMind<'static>, SaveError> {
    match &source {
        Source::Save(reader) if let Some(from) = reader.direct(&MIND) => read(game, from),
        _ => source.load(),
    }
}

#[inline]
fn read(game: CatalogOf, from: DirectReader<'_>) -> Result<SavedMind<'static>, SaveError> {
    let mut mind = SavedMind {
        address: Address::loaded(from.take()?),
        clock: time(from)?,
        rng: Generator::from_state::<SaveError>(from.take()?)
            .map_err(|error| error.along((&[], "rng")))?,
        memory: AnyRecord::read_direct(from.field(3), game, (&[], "memory"))?,
        states: SmallVec::new(),
        top_state_thinks: false,
        subsystems: SmallVec::new(),
        next_turn: SubsystemName::Known(0, ""),
        pending: None,
    };
    let (count, from_state) = from.field(4).list()?;
    for level in 0..count {
        let state =
            AnyRecord::read_direct(from_state.field(0), game, (&[("states", level)], "state"))?;
        let (sleep, mut parked, (count, from)) =
            (time(from)?, Vec::new(), from_state.field(2).list()?);
        for at in 0..count {
            parked.push(ParkedTask {
                subsystem: name(from.field(0))?,
                task: AnyRecord::read_direct(
                    from.field(1),
                    game,
                    (&[("states", level), ("parked", at)], "task"),
                )?,
                progress: Progress::read(from.field(2))?,
            });
        }
        mind.states.push(SavedState { state, sleep, parked });
    }
    mind.top_state_thinks = from.take()?;
    let (count, from_queue) = from.field(6).list()?;
    for queue in 0..count {
        mind.subsystems.push(SavedSubsystem {
            name: name(from_queue.field(0))?,
            enabled: from.take()?,
            standing: from.take()?,
            owed: time(from)?,
            tasks: SmallVec::new(),
        });
        let (tasks, (count, from)) =
            (&mut mind.subsystems[queue].tasks, from_queue.field(4).list()?);
        for at in 0..count {
            tasks.push(QueuedTask {
                task: AnyRecord::read_direct(
                    from.field(0),
                    game,
                    (&[("subsystems", queue), ("tasks", at)], "task"),
                )?,
                progress: Progress::read(from.field(1))?,
            });
        }
    }
    mind.next_turn = name(from.field(7))?;
    mind.pending = from.field(8).load("pending")?;
    Ok(mind)
}

#[inline(always)]
fn time(from: DirectReader<'_>) -> Result<Nanos, SaveError> {
    from.take::<u64>().map(|count| Nanos::saturating(count.into()))
}

#[inline]
fn name(from: DirectReader<'_>) -> Result<SubsystemName, SaveError> {
    from.variant().map(|(_, name)| SubsystemName::of(name))
}

impl Progress {
    fn index(self) -> Option<u8> {
        match self {
            Self::New => Some(0),
            Self::Running { .. } => Some(1),
            Self::Asleep { .. } => Some(2),
            Self::Suspended { .. } => Some(3),
            Self::Asking { .. } => None,
        }
    }

    fn write_direct(self, to: DirectWriter<'_>) {
        let (index, elapsed, sleep): (u8, _, _) = match self {
            Self::New => return to.put_unit_variant(0),
            Self::Running { elapsed } => (1, elapsed, None),
            Self::Asleep { elapsed, sleep } => (2, elapsed, Some(sleep)),
            Self::Suspended { elapsed, sleep } => (3, elapsed, Some(sleep)),
            Self::Asking { .. } => unreachable!("`features` has ruled it out"),
        };
        to.put(index);
        to.put(elapsed.count());
        sleep.into_iter().for_each(|sleep| to.put(sleep.count()));
    }

    #[inline]
    fn read(from: DirectReader<'_>) -> Result<Self, SaveError> {
        Ok(match from.variant()?.0 {
            0 => Self::New,
            1 => Self::Running { elapsed: time(from)? },
            2 => Self::Asleep { elapsed: time(from)?, sleep: time(from)? },
            _ => Self::Suspended { elapsed: time(from)?, sleep: time(from)? },
        })
    }
}
