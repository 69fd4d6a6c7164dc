//! Recording triggers: each name that is raised, and each firing.

use serde::Serialize;

use super::{Trigger, TriggerId, Triggers};
use crate::save::show::Shown;
use crate::trace::{MarkKind, Part, Recorder, Style, Text, TrackWriter};

pub(super) struct Recording<A> {
    pub(super) track: TrackWriter,
    show: fn(&A) -> Shown,
}

/// Recording.
impl<A> Triggers<A> {
    /// Records these triggers from now on, on the track `name`: each name as it is delivered, and
    /// each firing with its condition and its action.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>)
    where
        A: Serialize,
    {
        self.stop_recording();
        let track = recorder.open(Part::Triggers, &name.into(), self.now);
        self.recording = Some(Box::new(Recording { track, show: |action| Shown::new(action) }));
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        self.recording = None;
    }
}

impl<A> Recording<A> {
    #[cold]
    pub(super) fn name(&self, name: &str) {
        self.track.mark(MarkKind::Event, name.to_owned(), name.to_owned());
    }

    #[cold]
    pub(super) fn firing(&self, id: TriggerId, trigger: &Trigger<A>) {
        let name = trigger.label.clone().unwrap_or_else(|| format!("#{}", id.0));
        let verb = if trigger.loaded_by.is_empty() { "fires " } else { "loads " };
        let action = self.track.texts().text_of_save((self.show)(&trigger.action), Style::Whole);
        let when = format!(", {}", trigger.condition().words());
        self.track.mark(MarkKind::Note, name, Text::join([verb.into(), action, when.into()]));
    }
}
