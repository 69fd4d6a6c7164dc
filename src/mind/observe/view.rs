//! Recording and printing a mind: the code that has to know the game's types.
//!
//! Only [`Mind::record`] and `Display` reach it, so a game that uses neither compiles none of it.

use std::any::Any;
use std::fmt;
use std::ops::ControlFlow::{self, Continue};

use super::mind_recorder::{GameCode, MindRecorder};
use super::outline::{MindView, Order, Outline, QueueFlags, TaskRow, VisitTask};
use crate::mind::observer::{MindEvent, Observer, TaskHook};
use crate::mind::store::queues::Queues;
use crate::mind::store::slots::SlotId;
use crate::mind::store::stack::Frame;
use crate::mind::store::task_run::TaskRun;
use crate::mind::{Game, Mind, StoredTask, SubsystemIndex};
use crate::save::Payload;
use crate::time::Moment;
use crate::trace::{Part, Recorder};

/// Recording.
impl<G: Game> Mind<G> {
    /// Records this mind from now on, on the track `name`: each change of state with its cause, each
    /// task, events, mail, and what changes in memory.
    ///
    /// A restored or cloned mind is not recorded. Once this one is dropped or no longer recorded,
    /// give the other the same name, and the track goes on.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>) {
        self.stop_recording();
        let part = Part::Mind { address: self.address().id(), lanes: subsystem_names::<G> };
        let track = recorder.open(part, &name.into(), self.clock.0);
        let game = GameCode { describe_event: describe_event::<G>, look_at_mind: look_at::<G> };
        let mut observer = Box::new(MindRecorder::new(track, subsystem_names::<G>(), game));
        self.replay_contents(&mut *observer);
        self.replay_running_tasks(&mut *observer);
        observer.after_think(self);
        self.observers().add(observer);
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        if self.backlog.is_observed() {
            self.observers().remove::<MindRecorder>();
        }
    }

    /// Tells a new observer of events that would have built today's stack and queues.
    fn replay_contents(&self, observer: &mut dyn Observer) {
        let link = |queue, slot| MindEvent::TaskLinked { queue, slot, at_front: false };
        for (level, frame) in self.frames().iter().enumerate() {
            let (state, fields) = (frame.state.name(), frame.state.0.contents().payload);
            observer.observe(MindEvent::StateEntered { state, fields });
            // The first queue is still empty, so they can all pass through it.
            for (parked_at, slot) in self.queues.parked() {
                if parked_at == level {
                    observer.observe(link(0, slot));
                }
            }
            observer.observe(MindEvent::QueueParked { queue: 0 });
        }
        for subsystem in SubsystemIndex::all() {
            for slot in self.queues.live(subsystem) {
                observer.observe(link(subsystem.get(), slot));
            }
        }
    }

    /// Tells a new observer of the tasks that are running, as if they had just resumed.
    fn replay_running_tasks(&mut self, observer: &mut dyn Observer) {
        let mut last_tag = 0;
        for subsystem in SubsystemIndex::all() {
            let Some(id) = self.queues.front(subsystem) else { continue };
            if let (&mut TaskRun::Running(running), task) = self.queues.slot_mut(id).parts() {
                replay_task(observer, &mut last_tag, subsystem, task, running.started);
            }
        }
    }
}

fn replay_task<G: Game>(
    observer: &mut dyn Observer,
    last_tag: &mut u32,
    subsystem: SubsystemIndex<G>,
    task: &mut StoredTask<G>,
    Moment(started): Moment,
) {
    let (name, fields, hook) = (task.name(), task.contents().payload, TaskHook::Resume);
    observer.observe(MindEvent::TaskHook {
        subsystem: subsystem.name(),
        queue: subsystem.get(),
        task: name,
        fields,
        started,
        hook,
    });
    for child in task.children_mut() {
        // These tags count down, and those of children that start later count up.
        *last_tag = last_tag.wrapping_sub(1);
        if let TaskRun::Running(running) = child.run {
            child.tag = *last_tag;
            observer.observe(MindEvent::ChildEntered { tag: *last_tag });
            replay_task(observer, last_tag, subsystem, &mut child.task, running.started);
            observer.observe(MindEvent::ChildLeft);
        }
    }
}

fn subsystem_names<G: Game>() -> Vec<&'static str> {
    SubsystemIndex::<G>::all().map(SubsystemIndex::name).collect()
}

fn describe_event<G: Game>(event: &dyn Any) -> (&str, &dyn Payload) {
    let event = event.downcast_ref::<G::Event>().expect("a mind lends its own game's events");
    (G::event_name(event), event)
}

fn look_at<G: Game>(mind: &mut dyn Any, recorder: &mut MindRecorder) {
    let mind = mind.downcast_mut::<Mind<G>>().expect("a mind lends itself");
    let view = &mut View { stack: &mind.stack.frames, queues: &mut mind.queues, clock: mind.clock };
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
        let mut outline = Outline::new(subsystem_names::<G>());
        self.replay_contents(&mut outline);
        // A copy, because a task lends its children only through `&mut`.
        let queues = &mut self.queues.clone();
        outline.print(&mut View { stack: &self.stack.frames, queues, clock: self.clock }, f)
    }
}

struct View<'a, G: Game> {
    stack: &'a [Frame<G>],
    queues: &'a mut Queues<G>,
    clock: Moment,
}

impl<G: Game> MindView for View<'_, G> {
    fn state(&self, level: usize) -> (&'static str, &dyn Payload) {
        let state = &self.stack[level].state;
        (state.name(), state.0.contents().payload)
    }

    fn queue_flags(&self) -> QueueFlags {
        let mut flags = QueueFlags::default();
        for queue in SubsystemIndex::all() {
            let is_asleep = self.queues.busy().has(queue) && self.queues.wake(queue) > self.clock;
            flags.standing |= u16::from(self.queues.standing.has(queue)) << queue.get();
            flags.disabled |= u16::from(self.queues.disabled.has(queue)) << queue.get();
            flags.asleep |= u16::from(is_asleep) << queue.get();
        }
        flags
    }

    fn walk(&mut self, slot: SlotId, order: Order, visit: VisitTask<'_>) -> ControlFlow<()> {
        let (run, task) = self.queues.slot_mut(slot).parts();
        let status = if run.wake() > self.clock { "asleep" } else { phase_word(*run) };
        walk_tree(task, 0, status, order, visit)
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
    depth: usize,
    status: &'static str,
    order: Order,
    visit: VisitTask<'_>,
) -> ControlFlow<()> {
    if order == Order::Forwards {
        visit(TaskRow { depth, name: task.name(), fields: task.contents().payload, status })?;
    }
    let mut children = task.children_mut().iter_mut();
    while let Some(child) = order.next(&mut children) {
        walk_tree(&mut child.task, depth + 1, phase_word(child.run), order, visit)?;
    }
    if order == Order::Backwards {
        visit(TaskRow { depth, name: task.name(), fields: task.contents().payload, status })?;
    }
    Continue(())
}
