//! Starting a mind's recording, and what it gets before and after each think.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::recording::Recording;
use super::watcher::TaskHook;
use crate::mind::erased::ErasedTask;
use crate::mind::run::state_runner::StateRunner;
use crate::mind::store::backlog::StateChange;
use crate::mind::store::queues::Phase;
use crate::mind::store::stack::MAX_STATES;
use crate::mind::{BoxedState, Game, Lane, Mind, TaskContext};
use crate::time::Nanos;
use crate::trace::{MarkKind, Part, Recorder};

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
        let mut recording = Recording::new(recorder.open(part, name.into(), self.clock));
        for frame in self.frames() {
            recording.enter_state(frame.state.name(), frame.state.parameters());
        }
        for lane in Lane::<G>::all() {
            let Some(id) = self.queues.front(lane.index()) else { continue };
            let slot = self.queues.slot_mut(id);
            if let (Phase::Running, started) = (slot.phase, slot.clock) {
                adopt(&mut recording, lane.name(), &mut **slot.task_mut(), started);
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
    pub(in crate::mind) fn watched<T>(
        &mut self,
        now: Nanos,
        run: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.backlog.record(|recording| recording.start_think(now));
        let result = run(self);
        self.record_result();
        result
    }

    pub(in crate::mind) fn record_shut_down(&mut self) {
        let Some(top) = self.state_name() else { return };
        self.backlog.record(|recording| {
            recording.blame.shut_down();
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

impl<G: Game> TaskContext<'_, '_, G> {
    pub(crate) fn is_recorded(&mut self) -> bool {
        self.backlog.watcher().is_some_and(|watcher| watcher.recording.is_some())
    }

    /// Lets a ready-made task say why it does something.
    pub(crate) fn note_for_recording(&mut self, who: &'static str, what: impl FnOnce() -> String) {
        self.backlog.record(|recording| recording.tape.mark(MarkKind::Note, who, what()));
    }
}

#[cfg(feature = "data")]
impl<G: Game> crate::mind::StateContext<'_, '_, G> {
    /// Lets a data state say why it does something.
    pub(crate) fn note_for_recording(&mut self, who: &'static str, what: impl FnOnce() -> String) {
        self.backlog.record(|recording| recording.tape.mark(MarkKind::Note, who, what()));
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
    for child in task.offspring() {
        let tag = recording.tasks.new_tag();
        if let Some(started) = child.retag(tag) {
            recording.tasks.enter_child(tag);
            adopt(recording, lane, child.erased(), started);
            recording.tasks.leave_child();
        }
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    /// Records a change that is about to apply, unless it will do nothing.
    #[inline(always)]
    pub(in crate::mind) fn record_change(&mut self, change: &StateChange<BoxedState<G>>) {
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
