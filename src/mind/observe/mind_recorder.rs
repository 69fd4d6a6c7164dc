//! The observer that turns a mind's events into the entries of its track.

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::causes::{Cause, Causes};
use super::outline::{MindView, Outline, STATES};
use super::task_spans::TaskSpans;
use crate::mind::Change;
use crate::mind::observer::{MindEvent, Observer, event_word};
use crate::mind::store::stack::MAX_STATES;
use crate::save::show::{Shown, plain_name};
use crate::save::{ChangeDetector, Payload};
use crate::time::Nanos;
use crate::trace::{
    Ending, FieldValue, MarkKind, Span, SpanId, Style, Text, TraceEvent, TrackWriter, Transition,
};

/// The functions that know the game's types, for what a mind lends as `Any`.
pub(super) struct GameCode {
    /// An event's name and its fields.
    pub(super) describe_event: fn(&dyn Any) -> (&str, &dyn Payload),
    /// Calls [`MindRecorder::write_memory`] and [`MindRecorder::write_outline`].
    pub(super) look_at_mind: fn(&mut dyn Any, &mut MindRecorder),
}

pub(super) struct MindRecorder {
    track: TrackWriter,
    game: GameCode,
    /// The stack, from the bottom up.
    states: Vec<(&'static str, SpanId)>,
    tasks: TaskSpans,
    causes: Causes,
    memory_detector: ChangeDetector,
    /// The text of each field of memory as last recorded, by its path.
    memory: BTreeMap<String, String>,
    pub(super) outline: Outline,
}

impl Observer for MindRecorder {
    fn observe(&mut self, event: MindEvent<'_>) {
        self.outline.observe(event);
        self.causes.observe(event);
        self.tasks.observe(event, &self.track);
        match event {
            MindEvent::ThinkStarted { now } => self.track.set_own_clock(now),
            MindEvent::ShuttingDown if !self.states.is_empty() => {
                self.write_transition("shut_down()".into(), None);
            }
            MindEvent::AddressChanged(address) => self.track.set_address(address.id()),
            MindEvent::Changing { change, kept } => self.write_change(change, kept),
            MindEvent::StateEntered { state, fields, .. } => self.enter_state(state, fields),
            MindEvent::StateNeverEntered(state) => {
                self.track.cut_change_short();
                let why = Text::join(["never starts, after ".into(), self.causes.despawner()]);
                self.track.mark(MarkKind::Note, plain_name(state), why);
            }
            MindEvent::StateLeft => {
                if let Some((_, span)) = self.states.pop() {
                    self.track.end(span, Ending::Ended);
                }
            }
            MindEvent::EventDelivered(event) => {
                let (name, text) = self.hear(event);
                self.track.mark(MarkKind::Event, name, text);
            }
            MindEvent::EventPassedOn(event) => _ = self.hear(event),
            MindEvent::MailSent { to, delay, event } => self.write_mail(to.id(), delay, event),
            MindEvent::Note { who, text } => self.track.mark(MarkKind::Note, who, text.to_string()),
            _ => {}
        }
    }

    fn after_think(&mut self, mind: &mut dyn Any) {
        (self.game.look_at_mind)(mind, self);
    }
}

impl MindRecorder {
    pub(super) fn new(track: TrackWriter, outline: Outline, game: GameCode) -> Self {
        Self {
            track,
            game,
            states: Vec::new(),
            tasks: TaskSpans::default(),
            causes: Causes::default(),
            memory_detector: ChangeDetector::default(),
            memory: BTreeMap::new(),
            outline,
        }
    }

    /// Records what a think has changed in memory.
    pub(super) fn write_memory(&mut self, memory: &impl Serialize) {
        if self.memory_detector.may_have_changed(memory) {
            self.write_changed_fields(memory);
        }
    }

    /// Unlike other values, memory is formatted as soon as it changes. Each field whose text
    /// differs is an entry of its own, and counts towards the track's capacity.
    fn write_changed_fields(&mut self, memory: &dyn Payload) {
        let mut old = std::mem::replace(&mut self.memory, Shown::new(memory).fields());
        for (path, value) in &self.memory {
            if old.remove(path).as_ref() != Some(value) {
                self.track.write(TraceEvent::Value(path.clone(), FieldValue::Now(value.clone())));
            }
        }
        for path in old.into_keys() {
            let is_regrouped =
                self.memory.keys().any(|new| is_within(new, &path) || is_within(&path, new));
            let value = if is_regrouped { FieldValue::Unlisted } else { FieldValue::Gone };
            self.track.write(TraceEvent::Value(path, value));
        }
    }

    pub(super) fn write_outline(&mut self, mind: &mut dyn MindView) {
        self.outline.record(mind, &self.track);
    }

    pub(super) fn enter_state(&mut self, state: &'static str, fields: &dyn Payload) {
        let span = self.track.begin(Span {
            lane: STATES.into(),
            depth: self.states.len(),
            name: plain_name(state).into(),
            detail: self.track.texts().text(fields, Style::StateParameters(state)),
        });
        self.states.push((state, span));
    }

    /// Records a change that is about to apply, unless it will do nothing.
    fn write_change(&mut self, change: Change, kept: usize) {
        let to = match change {
            Change::Push(_) if self.states.len() == MAX_STATES => return,
            Change::End if self.states.is_empty() => return,
            Change::End => self.states.iter().take(kept).next_back().map(|&(state, _)| state),
            Change::Push(to) | Change::Switch(to) | Change::Reset(to) => Some(to),
        };
        self.write_transition(change.to_string().into(), to);
    }

    fn write_transition(&mut self, request: Text, to: Option<&'static str>) {
        let Cause { label, text } = self.causes.cause();
        let from = self.states.last().map(|&(state, _)| plain_name(state));
        let transition = Transition { from, to: to.map(plain_name), label };
        self.track.mark(MarkKind::Change(Box::new(transition)), request, text);
    }

    /// Takes an event as the cause of what follows, and returns its name and its text.
    fn hear(&mut self, event: &dyn Any) -> (Text, Text) {
        let (name, fields) = (self.game.describe_event)(event);
        let name = Text::from(event_word(name).to_owned());
        let text = self.track.texts().text(fields, Style::Whole);
        self.causes.event(name.clone(), text.clone());
        (name, text)
    }

    fn write_mail(&mut self, to: u64, delay: Nanos, event: &dyn Any) {
        let (name, fields) = (self.game.describe_event)(event);
        let mut text = self.track.texts().text(fields, Style::Whole);
        if delay > Nanos::ZERO {
            text = Text::join([text, format!(", after {:?}", Duration::from(delay)).into()]);
        }
        self.track.mark(MarkKind::Mail(to), name.to_owned(), text);
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.starts_with(['.', '[']))
}
