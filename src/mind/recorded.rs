//! Starting a mind's recording, and what it gets before and after each think.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::backlog::StateChange;
use super::erased::ErasedTask;
use super::queues::Phase;
use super::recording::{HOST, Recording};
use super::session::Session;
use super::stack::MAX_STATES;
use super::watcher::TaskHook;
use super::{BoxedState, Game, Lane, Mind};
use crate::time::Nanos;
use crate::trace::{Part, Recorder};

/// Recording.
impl<G: Game> Mind<G> {
    /// Records this mind from now on, on the track `name`: each change of state with its cause, each
    /// task, events, mail, and what changes in memory.
    ///
    /// A restored or cloned mind is not recorded. Give it the same name, and the track goes on.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>) {
        self.stop_recording();
        let lanes = || Lane::<G>::all().map(Lane::name).collect();
        let part = Part::Mind { address: self.address.id(), lanes };
        let mut recording = Recording::new(recorder.open(part, name.into(), self.clock));
        for frame in self.frames() {
            recording.enter_state(frame.state.name(), frame.state.parameters());
        }
        for lane in Lane::<G>::all() {
            let front = self.queues.front(lane.index()).map(|id| self.queues.slot(id));
            if let Some(slot) = front.filter(|slot| slot.phase == Phase::Running) {
                adopt(&mut recording, lane.name(), &mut *slot.task().clone(), slot.clock);
            }
        }
        self.watcher().recording = Some(recording);
        self.record_result();
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        self.backlog.watcher().into_iter().for_each(|watcher| watcher.recording = None);
    }

    /// Runs a think or a shut-down that ends at the moment `now`, for a mind that is watched.
    #[cold]
    #[inline(never)]
    pub(super) fn watched<T>(&mut self, now: Nanos, run: impl FnOnce(&mut Self) -> T) -> T {
        self.backlog.record(|recording| recording.start_think(now));
        let result = run(self);
        self.record_result();
        result
    }

    pub(super) fn record_shut_down(&mut self) {
        let Some(top) = self.state_name() else { return };
        let who = if self.has_despawned() { "despawn" } else { HOST };
        self.backlog.record(|recording| {
            recording.blame("", who);
            recording.change("shut_down()".to_owned(), Some(top), None);
        });
    }

    fn record_result(&mut self) {
        let Some(mut recording) = self.backlog.watcher().and_then(|it| it.recording.take()) else {
            return;
        };
        recording.memory(self.memory());
        let signature = self.signature();
        if std::mem::replace(&mut recording.signature, signature) != signature || recording.is_stale
        {
            recording.outline(self.outline());
        }
        self.watcher().recording = Some(recording);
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
    lane: &'static str,
    task: &mut dyn ErasedTask<G>,
    started: Nanos,
) {
    recording.task(lane, task.name(), started, TaskHook::Resume, task.payload());
    recording.depth += 1;
    for child in task.offspring() {
        if let Some(started) = child.running_since() {
            adopt(recording, lane, child.erased(), started);
        }
    }
    recording.depth -= 1;
}

impl<G: Game> Session<'_, '_, G> {
    /// Records a change that is about to apply, unless it will do nothing.
    #[inline(always)]
    pub(super) fn record_change(&mut self, change: &StateChange<BoxedState<G>>) {
        let stack = &*self.stack;
        self.cx.backlog.record(|recording| {
            let from_top = |depth| stack.iter().nth_back(depth).map(|frame| frame.state.name());
            let to = match change {
                StateChange::Push(_) if stack.len() == MAX_STATES => return,
                StateChange::End if stack.is_empty() => return,
                StateChange::End => from_top(1),
                StateChange::Push(to) | StateChange::Switch(to) | StateChange::Reset(to) => {
                    Some(to.name())
                }
            };
            recording.change(change.to_string().replace('`', ""), from_top(0), to);
        });
    }
}
