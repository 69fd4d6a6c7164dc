//! Whoever looks on while a mind thinks: a test's log of hooks, or a recorder.
//!
//! It lives in the backlog, so a mind with none pays one null check for a hook.

use super::recording::Recording;
use crate::mind::erased::ErasedTask;
use crate::mind::store::backlog::Backlog;
use crate::mind::{Game, Mind, Outcome, TaskContext};

#[derive(Default)]
pub(in crate::mind) struct Watcher {
    hooks: Option<Vec<String>>,
    pub(in crate::mind) recording: Option<Recording>,
}

#[derive(Clone, Copy)]
pub(in crate::mind) enum TaskHook {
    Init,
    Perform,
    Suspend,
    Resume,
    Finish(Outcome),
}

impl TaskHook {
    pub(in crate::mind) fn words(self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Perform => "perform",
            Self::Suspend => "on_suspend",
            Self::Resume => "on_resume",
            Self::Finish(Outcome::Done) => "on_finish(Done)",
            Self::Finish(Outcome::Failed) => "on_finish(Failed)",
            Self::Finish(Outcome::Interrupted) => "on_finish(Interrupted)",
        }
    }
}

impl<G: Game> Backlog<G> {
    #[inline(always)]
    pub(in crate::mind) fn watcher(&mut self) -> Option<&mut Watcher> {
        self.get_mut()?.watcher.as_deref_mut()
    }

    /// Runs `write` only if the mind is being recorded.
    #[inline(always)]
    pub(in crate::mind) fn record(&mut self, write: impl FnOnce(&mut Recording)) {
        #[cold]
        #[inline(never)]
        fn out_of_line(watcher: &mut Watcher, write: impl FnOnce(&mut Recording)) {
            watcher.recording.as_mut().map(write);
        }

        if let Some(watcher) = self.watcher() {
            out_of_line(watcher, write);
        }
    }

    /// Notes that a state's hook is about to run.
    #[inline]
    pub(in crate::mind) fn note(&mut self, state: &'static str, hook: &'static str) {
        if let Some(watcher) = self.watcher() {
            watcher.note_state(state, hook);
        }
    }

    /// Takes back the last note, whose hook proved to be one that the type does not have.
    #[inline]
    pub(in crate::mind) fn retract_note(&mut self) {
        self.watcher().and_then(|watcher| watcher.hooks.as_mut()?.pop());
    }
}

impl Watcher {
    #[cold]
    fn note_state(&mut self, state: &'static str, hook: &'static str) {
        self.log(state, hook);
        self.recording.iter_mut().for_each(|recording| recording.blame.hook(state, hook));
    }

    fn log(&mut self, name: &str, hook: &str) {
        self.hooks.iter_mut().for_each(|hooks| hooks.push(format!("{name}.{hook}")));
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    /// Notes that a task's hook is about to run.
    #[inline(always)]
    pub(in crate::mind) fn note(&mut self, task: &dyn ErasedTask<G>, hook: TaskHook) {
        if self.backlog.watcher().is_some() {
            self.tell_watcher(task, hook);
        }
    }

    #[cold]
    #[inline(never)]
    fn tell_watcher(&mut self, task: &dyn ErasedTask<G>, hook: TaskHook) {
        let (lane, started) = (self.lane.name(), self.timers.started);
        let Some(watcher) = self.backlog.watcher() else { return };
        watcher.log(task.name(), hook.words());
        if let Some(recording) = &mut watcher.recording {
            recording.task(lane, task.name(), started, hook, task.payload());
        }
    }
}

impl<G: Game> Mind<G> {
    pub(in crate::mind) fn watcher(&mut self) -> &mut Watcher {
        self.backlog.open().watcher.get_or_insert_default()
    }

    /// The hooks since the last call. The first call starts the log.
    pub(crate) fn take_hook_log(&mut self) -> Vec<String> {
        self.watcher().hooks.replace(Vec::new()).unwrap_or_default()
    }
}
