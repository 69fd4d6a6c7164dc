//! Recording and printing a mind: the code that has to know the game's types.
//!
//! Only [`Mind::record`] and `Display` reach it, so a game that uses neither compiles none of it.

use std::any::Any;
use std::fmt;
use std::ops::ControlFlow::{self, Continue};

use super::mind_recorder::{GameCode, MindRecorder};
use super::outline::{
    Item, MindView, Order, Outline, QueueFlags, STATES, Section, SeenRow, VisitRow,
};
use crate::mind::observer::{MindEvent, Observer, TaskHook};
use crate::mind::store::family::Family;
use crate::mind::store::queues::Queues;
use crate::mind::store::stack::Frame;
use crate::mind::store::task_run::{TaskMut, TaskRun};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{Address, Game, Mind, StoredTask, SubsystemIndex};
use crate::save::Payload;
use crate::time::Moment;
use crate::trace::{Part, Recorder, TreePlace};

/// Recording.
impl<G: Game> Mind<G> {
    /// Records this mind from now on, on the track `name`: each change of state with its cause, each
    /// task, events, mail, and what changes in memory.
    ///
    /// A restored or cloned mind is not recorded. Once this one is dropped or no longer recorded,
    /// give the other the same name, and the track goes on.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>) {
        self.stop_recording();
        let lanes = || SubsystemIndex::<G>::all().map(SubsystemIndex::name).collect();
        let part = Part::Mind { address: self.address().id(), lanes };
        let track = recorder.open(part, &name.into(), self.clock.0);
        let game = GameCode { describe_event: describe_event::<G>, look_at_mind: look_at::<G> };
        let mut observer = Box::new(MindRecorder::new(track, self.outline(), game));
        for frame in self.frames() {
            observer.enter_state(frame.state.name(), frame.state.0.contents().payload);
        }
        let mut last_tag = 0;
        for subsystem in self.queues.busy().iter() {
            replay_task(&mut observer, &mut last_tag, subsystem, self.queues.front_task(subsystem));
        }
        observer.write_claims(self.backlog.ledger().claims().map_or(&[], |claims| &claims.open));
        observer.after_think(self);
        self.observers().add(observer);
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        if self.backlog.is_observed() {
            self.observers().remove::<MindRecorder>();
        }
    }

    /// Shows a recorded agent at `position` on the inspector's map, from this frame on. Call it after the frame's moves.
    pub fn record_position(&mut self, position: [f32; 2]) {
        self.backlog.notify(MindEvent::Position(position));
    }

    /// Tells a recording who has sent an event that is about to come.
    #[inline]
    pub(crate) fn record_sender(&mut self, from: Address, event: &G::Event) {
        self.backlog.notify(MindEvent::MailArrived { from, event });
    }

    fn outline(&self) -> Outline {
        let (mut states, mut queues) = (Section::new(STATES), Vec::new());
        for level in 0..self.frames().len() {
            states.push_back(Item::State { level });
            for (_, slot) in self.queues.parked().filter(|&(parked_at, _)| parked_at == level) {
                states.push_back(Item::Parked(slot));
            }
        }
        for subsystem in SubsystemIndex::all() {
            let mut queue = Section::new(subsystem.name());
            self.queues.live(subsystem).for_each(|slot| queue.push_back(Item::Queued(slot)));
            queues.push(queue);
        }
        Outline::new(states, queues)
    }
}

/// Tells a new recorder of a running task and its children, as if they had just resumed.
fn replay_task<G: Game>(
    observer: &mut MindRecorder,
    last_tag: &mut u32,
    subsystem: SubsystemIndex<G>,
    TaskMut { run, task }: TaskMut<'_, G>,
) {
    let TaskRun::Running(running) = *run else { return };
    observer.observe(task.hook_event(subsystem, running.started, TaskHook::Resume));
    for child in task.children_mut() {
        // These tags count down, and those of children that start later count up.
        *last_tag = last_tag.wrapping_sub(1);
        if child.run.is_running() {
            child.tag = *last_tag;
            observer.observe(MindEvent::ChildEntered { tag: *last_tag });
            replay_task(observer, last_tag, subsystem, child.task_mut());
            observer.observe(MindEvent::ChildLeft);
        }
    }
}

fn describe_event<G: Game>(event: &dyn Any) -> (&str, &dyn Payload) {
    let event = event.downcast_ref::<G::Event>().expect("a mind lends its own game's events");
    (G::event_name(event), event)
}

fn look_at<G: Game>(mind: &mut dyn Any, recorder: &mut MindRecorder) {
    let mind = mind.downcast_mut::<Mind<G>>().expect("a mind lends itself");
    if recorder.outline.is_stale {
        recorder.outline.take_items_of(mind.outline());
    }
    let family = mind.backlog.extras().map(|extras| &extras.family);
    let view = &mut View {
        stack: &mind.stack.frames,
        family,
        queues: &mut mind.queues,
        clock: mind.clock,
    };
    recorder.write_memory(&mind.memory.0);
    recorder.write_outline(view);
}

/// The stack from the bottom up and then each queue, as a tree with parameters.
///
/// ```text
/// states
///   Patrol (suspended)
///     Walk { to: 5 } (parked)
///   Search
/// senses (standing)
///   Watch
/// movement
///   Sequence
///     Wait { time: 2s }
///   Walk { to: 9 } (waiting)
/// communication
/// action
/// ```
impl<G: Game> fmt::Display for Mind<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A copy, because a task lends its children only through `&mut`.
        let queues = &mut self.queues.clone();
        let family = self.backlog.extras().map(|extras| &extras.family);
        self.outline()
            .print(&mut View { stack: &self.stack.frames, family, queues, clock: self.clock }, f)
    }
}

struct View<'a, G: Game> {
    stack: &'a [Frame<G>],
    family: Option<&'a Family>,
    queues: &'a mut Queues<G>,
    clock: Moment,
}

impl<G: Game> View<'_, G> {
    fn root_of(&self, level: usize) -> usize {
        self.family.map_or(level, |family| family.root_of(level))
    }
}

impl<G: Game> MindView for View<'_, G> {
    fn queue_flags(&self) -> QueueFlags {
        let mut asleep = SubsystemSet::EMPTY;
        for subsystem in self.queues.busy().iter() {
            asleep.set(subsystem, self.queues.wake(subsystem) > self.clock);
        }
        QueueFlags { standing: self.queues.standing, disabled: self.queues.disabled, asleep }
    }

    fn walk(&mut self, item: Item, order: Order, visit: VisitRow<'_>) -> ControlFlow<()> {
        match item {
            Item::State { level } => {
                let state = &self.stack[level].state;
                let status =
                    if level < self.root_of(self.stack.len() - 1) { "suspended" } else { "" };
                visit(SeenRow {
                    depth: 1 + level - self.root_of(level),
                    path: None,
                    name: state.name(),
                    fields: state.0.contents().payload,
                    status,
                    place: None,
                })
            }
            Item::Parked(slot) => {
                let level = usize::from(self.queues.slot(slot).level);
                let depth = 2 + level - self.root_of(level);
                walk_tree(
                    self.queues.slot_mut(slot).task_mut().task,
                    (depth, None, None),
                    "parked",
                    order,
                    visit,
                )
            }
            Item::Queued(slot) => {
                let TaskMut { run, task } = self.queues.slot_mut(slot).task_mut();
                let status = if run.wake() > self.clock { "asleep" } else { phase_word(*run) };
                walk_tree(task, (1, None, None), status, order, visit)
            }
        }
    }
}

fn phase_word(run: TaskRun) -> &'static str {
    match run {
        TaskRun::New => "waiting",
        TaskRun::Running(_) => "",
        TaskRun::Suspended(_) => "suspended",
    }
}

fn walk_tree<G: Game>(
    task: &mut StoredTask<G>,
    (depth, path, place): (usize, Option<&str>, Option<TreePlace>),
    status: &'static str,
    order: Order,
    visit: VisitRow<'_>,
) -> ControlFlow<()> {
    let place = place.or_else(|| task.composed()?.place(None));
    if order == Order::Forwards {
        visit(SeenRow {
            depth,
            path,
            name: task.name(),
            fields: task.contents().payload,
            status,
            place: place.clone(),
        })?;
    }
    let mut positions = 0..task.children_mut().len();
    while let Some(position) = order.next(&mut positions) {
        let path = task.composed().and_then(|composed| composed.path_to(position));
        let place = task.composed().and_then(|composed| composed.place(Some(position)));
        let child = &mut task.children_mut()[position];
        walk_tree(
            &mut child.task,
            (depth + 1, path.as_deref(), place),
            phase_word(child.run),
            order,
            visit,
        )?;
    }
    if order == Order::Backwards {
        visit(SeenRow {
            depth,
            path,
            name: task.name(),
            fields: task.contents().payload,
            status,
            place,
        })?;
    }
    Continue(())
}
