//! Starting a mind's recording, and what it gets before and after each think.

use std::any::Any;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::event::TaskHook;
use super::recording::Recording;
use crate::mind::erased::ErasedTask;
use crate::mind::store::queues::Phase;
use crate::mind::{Game, Lane, Mind};
use crate::save::Payload;
use crate::time::Nanos;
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
        let lanes = || Lane::<G>::all().map(Lane::name).collect();
        let part = Part::Mind { address: self.address.id(), lanes };
        let tape = recorder.open(part, name.into(), self.clock);
        let mut recording = Recording::new(tape, describe_event::<G>, record_result::<G>);
        // These count down, and those of children that start later count up.
        let mut tags = 0;
        for frame in self.frames() {
            recording.enter_state(frame.state.name(), frame.state.parameters());
        }
        for lane in Lane::<G>::all() {
            let Some(id) = self.queues.front(lane.index()) else { continue };
            let slot = self.queues.slot_mut(id);
            if let (Phase::Running, started) = (slot.phase, slot.clock) {
                adopt(&mut recording, &mut tags, lane.name(), &mut **slot.task_mut(), started);
            }
        }
        record_result::<G>(&mut recording, self);
        self.observers().add(Box::new(recording));
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        if self.backlog.is_observed() {
            self.observers().remove::<Recording>();
        }
    }

    /// It changes with whatever the tree shows that no hook tells of.
    fn signature(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for lane in Lane::<G>::all() {
            let subsystem = lane.subsystem();
            (self.is_enabled(subsystem), self.is_standing(subsystem)).hash(&mut hasher);
            (self.queues.since(lane.index()) > self.clock).hash(&mut hasher);
            self.tasks(subsystem).for_each(|task| task.name().hash(&mut hasher));
        }
        hasher.finish()
    }
}

/// Opens the spans of a task that was running before the recording started.
fn adopt<G: Game>(
    recording: &mut Recording,
    tags: &mut u32,
    lane: &'static str,
    task: &mut dyn ErasedTask<G>,
    started: Nanos,
) {
    recording.task(lane, task.name(), started, TaskHook::Resume, task.payload());
    for child in task.offspring() {
        *tags = tags.wrapping_sub(1);
        let tag = *tags;
        if let Some(started) = child.retag(tag) {
            recording.tasks.enter_child(tag);
            adopt(recording, tags, lane, child.erased(), started);
            recording.tasks.leave_child();
        }
    }
}

fn describe_event<G: Game>(event: &dyn Any) -> (&str, &dyn Payload) {
    let event = event.downcast_ref::<G::Event>().expect("a mind lends its own game's events");
    (G::event_name(event), event)
}

fn record_result<G: Game>(recording: &mut Recording, mind: &mut dyn Any) {
    let mind = mind.downcast_mut::<Mind<G>>().expect("a mind lends itself");
    recording.memory(mind.memory());
    let signature = mind.signature();
    if std::mem::replace(&mut recording.signature, signature) != signature || recording.is_stale {
        recording.outline(mind.outline());
    }
}
