//! The observer that turns a mind's events into the entries of its track.

use std::any::Any;
use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh64::xxh64;

use super::causes::{Cause, Causes};
use super::outline::{MindView, Outline, STATES};
use super::senders::Senders;
use super::task_spans::TaskSpans;
use crate::mind::StateChange;
use crate::mind::observer::{MindEvent, Observer, event_word};
use crate::mind::store::claims::OpenClaim;
use crate::mind::store::stack::MAX_STATES;
use crate::save::show::{Shown, plain_name};
use crate::save::{ChangeDetector, Payload};
use crate::time::Nanos;
use crate::trace::{
    Ending, FieldValue, MarkKind, Row, Span, SpanId, Style, Text, TraceEvent, TrackWriter,
    Transition, TreePlace,
};

/// Each reload brings new trees, whose steps would pile up.
const MOST_STEPS: usize = 4096;

/// The functions that know the game's types, for what a mind lends as `Any`.
pub(super) struct GameCode {
    /// An event's name and its fields.
    pub(super) describe_event: fn(&dyn Any) -> (&str, &dyn Payload),
    /// Calls [`MindRecorder::write_memory`] and [`MindRecorder::write_outline`].
    pub(super) look_at_mind: fn(&mut dyn Any, &mut MindRecorder),
}

pub(super) struct MindRecorder {
    pub(super) track: TrackWriter,
    game: GameCode,
    /// The stack, from the bottom up.
    states: Vec<(&'static str, SpanId)>,
    tasks: TaskSpans,
    causes: Causes,
    memory_detector: ChangeDetector,
    /// The text of each field of memory as last recorded, by its path.
    memory: BTreeMap<String, String>,
    pub(super) outline: Outline,
    /// How each step of a named tree was last recorded to end, with a hash of the reason.
    steps: FxHashMap<TreePlace, (Ending, u64)>,
    senders: Senders,
    /// Its claims as last recorded.
    claims: Vec<OpenClaim>,
    /// How far the mind's clock was ahead of the recording's, in nanoseconds.
    clock_lead: Option<i128>,
}

impl Observer for MindRecorder {
    fn observe(&mut self, event: MindEvent<'_>) {
        self.outline.observe(event);
        self.causes.observe(event);
        self.senders.observe(event);
        self.tasks.observe(event, &self.track, &self.causes);
        match event {
            MindEvent::ThinkStarted { now } => self.write_clock(now),
            MindEvent::StepEnded(place, outcome) => self.write_step(place, outcome.into()),
            MindEvent::MailArrived { from, event } => {
                self.senders.expect(self.text_of(event), from.id())
            }
            MindEvent::Claims(claims) => self.write_claims(claims),
            MindEvent::SentToSelf(event) => self.senders.pass_on(self.text_of(event)),
            #[cfg(feature = "live")]
            MindEvent::Input(text) => self.track.mark(MarkKind::Input, "input", text.to_owned()),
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
                let sender = self.senders.deliver(&text);
                self.track.mark(MarkKind::Event(sender), name, text);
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
            steps: FxHashMap::default(),
            senders: Senders::default(),
            claims: Vec::new(),
            clock_lead: None,
        }
    }

    pub(super) fn write_clock(&mut self, now: Nanos) {
        self.track.set_own_clock(now);
        let lead = Some(i128::from(now.count()) - i128::from(self.track.now().time.count()));
        if std::mem::replace(&mut self.clock_lead, lead) != lead {
            self.track.write(TraceEvent::Clock(now));
        }
    }

    /// A reactive node asks its steps in every turn, so only a change is recorded.
    fn write_step(&mut self, place: &TreePlace, ending: Ending) {
        let why =
            if ending == Ending::Failed { self.tasks.endings.reason() } else { Text::default() };
        // The values in a reason may differ in each turn, and come after its bracket.
        let gist = |why: &Text| why.split(" (").next().map_or(0, |it| xxh64(it.as_bytes(), 0));
        if self.steps.len() == MOST_STEPS {
            self.steps.clear();
        }
        if self.steps.insert(place.clone(), (ending, gist(&why))) != Some((ending, gist(&why))) {
            self.track.write(TraceEvent::Step(place.clone(), ending, why));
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
        let mut old = std::mem::replace(&mut self.memory, Shown::for_view(memory).fields());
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

    pub(super) fn write_claims(&mut self, claims: &[OpenClaim]) {
        if self.claims != claims {
            self.claims = claims.to_vec();
            let row = |claim: &OpenClaim| {
                let (name, status) = (claim.subject().to_string().into(), claim.status());
                Row { depth: 1, name, parameters: "".into(), status, place: None }
            };
            self.track
                .write(TraceEvent::Outline("reservations held", claims.iter().map(row).collect()));
        }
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
    fn write_change(&mut self, change: StateChange, kept: usize) {
        let to = match change {
            StateChange::Push(_) if self.states.len() == MAX_STATES => return,
            StateChange::End if self.states.is_empty() => return,
            StateChange::End => self.states.iter().take(kept).next_back().map(|&(state, _)| state),
            StateChange::Push(to) | StateChange::Switch(to) | StateChange::Reset(to) => Some(to),
        };
        self.write_transition(change.to_string().into(), to);
    }

    fn write_transition(&mut self, request: Text, to: Option<&'static str>) {
        let Cause { label, text } = self.causes.cause();
        let from = self.states.last().map(|&(state, _)| plain_name(state));
        let transition = Transition { from, to: to.map(plain_name), label };
        self.track.mark(MarkKind::Change(Box::new(transition)), request, text);
    }

    fn text_of(&self, event: &dyn Any) -> Text {
        self.track.texts().text((self.game.describe_event)(event).1, Style::Whole)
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
