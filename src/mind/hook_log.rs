//! Recording which hooks run, for the `testing` module.
//!
//! The log lives in the backlog, so a mind that keeps none pays one null check for a hook.

use super::backlog::Backlog;
use super::{Game, Mind};

impl<G: Game> Backlog<G> {
    #[inline]
    pub(super) fn hook_log(&mut self) -> Option<&mut Vec<String>> {
        self.get_mut()?.hook_log.as_mut()
    }

    #[inline]
    pub(super) fn note(&mut self, name: &str, hook: &str) {
        if let Some(log) = self.hook_log() {
            append(log, name, hook);
        }
    }

    /// Takes back the last note, whose hook proved to be one that the type does not have.
    #[inline]
    pub(super) fn retract_note(&mut self) {
        self.hook_log().and_then(Vec::pop);
    }
}

#[cold]
fn append(log: &mut Vec<String>, name: &str, hook: &str) {
    log.push(format!("{name}.{hook}"));
}

impl<G: Game> Mind<G> {
    /// The hooks since the last call. The first call starts the recording.
    pub(crate) fn take_hook_log(&mut self) -> Vec<String> {
        self.backlog.open().hook_log.replace(Vec::new()).unwrap_or_default()
    }
}
