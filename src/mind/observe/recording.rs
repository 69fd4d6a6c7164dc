//! Turning a mind's hooks into the entries of its track.

use std::collections::BTreeMap;

use super::blame::{Blame, Cause, event_word};
use super::outline::Section;
use super::task_spans::{RunningTask, TaskSpans, ending};
use super::watcher::TaskHook;
use crate::mind::{Address, Outcome};
use crate::save::show::{Shown, plain_name};
use crate::save::{ChangeDetector, Payload};
use crate::time::Nanos;
use crate::trace::{Content, Ending, MarkKind, Row, SpanId, Tape, Transition, What};

pub(in crate::mind) const STATES: &str = "states";
/// Each change keeps a copy of its section, so a long queue would cost its length squared.
const MOST_ROWS: usize = 64;

pub(in crate::mind) struct Recording {
    pub(in crate::mind) tape: Tape,
    pub(in crate::mind) tasks: TaskSpans,
    pub(in crate::mind) blame: Blame,
    /// Whether the tree has changed since it was written, and a hash that tells of other changes.
    pub(in crate::mind) is_stale: bool,
    pub(in crate::mind) signature: u64,
    states: Vec<SpanId>,
    sections: Vec<Section>,
    memory: ChangeDetector,
    fields: BTreeMap<String, String>,
}

impl Recording {
    pub(in crate::mind) fn new(tape: Tape) -> Self {
        let (tasks, blame, signature, states, sections, memory, fields) = Default::default();
        Self { tape, tasks, blame, is_stale: true, signature, states, sections, memory, fields }
    }

    pub(in crate::mind) fn start_think(&mut self, now: Nanos) {
        self.tape.set_own_clock(now);
        self.tasks.start_think();
        self.blame.start_think();
    }

    pub(in crate::mind) fn task(
        &mut self,
        lane: &'static str,
        name: &'static str,
        started: Nanos,
        hook: TaskHook,
        fields: &dyn Payload,
    ) {
        self.is_stale |= !matches!(hook, TaskHook::Perform);
        self.tasks.hook(&self.tape, RunningTask { lane, name, started }, hook, fields);
    }

    pub(in crate::mind) fn enter_state(&mut self, name: &'static str, parameters: String) {
        self.is_stale = true;
        self.states.push(self.tape.begin(STATES, self.states.len(), plain_name(name), parameters));
    }

    pub(in crate::mind) fn leave_state(&mut self) {
        self.is_stale = true;
        self.states.pop().into_iter().for_each(|span| self.tape.end(span, Ending::Ended));
    }

    /// The agent has despawned on its way to this state.
    pub(in crate::mind) fn never_enter(&mut self, name: &'static str) {
        self.tape.cut_change_short();
        let why = format!("never starts, after {}", self.blame.despawner());
        self.tape.mark(MarkKind::Note, plain_name(name), why);
    }

    pub(in crate::mind) fn event(&mut self, name: &str, event: &dyn Payload) {
        let text = Shown::new(event).text();
        self.tape.mark(MarkKind::Event, event_word(name).to_owned(), text.clone());
        self.blame.event(name, text);
    }

    pub(in crate::mind) fn finished(&mut self, task: &str, outcome: Outcome) {
        self.blame.finished_task(format!("{} {}", plain_name(task), ending(outcome).word()));
    }

    pub(in crate::mind) fn mail(
        &mut self,
        to: Address,
        delay: Nanos,
        name: &str,
        event: &dyn Payload,
    ) {
        let mut text = Shown::new(event).text();
        if delay > Nanos::ZERO {
            text += &format!(", after {:?}", std::time::Duration::from(delay));
        }
        self.tape.mark(MarkKind::Mail(to.id()), name.to_owned(), text);
    }

    pub(in crate::mind) fn change(
        &mut self,
        request: String,
        from: Option<&'static str>,
        to: Option<&'static str>,
    ) {
        let Cause { label, text } = self.blame.cause();
        let transition = Transition { from: from.map(plain_name), to: to.map(plain_name), label };
        self.tape.mark(MarkKind::Change(Box::new(transition)), request, text);
    }

    pub(in crate::mind) fn memory(&mut self, memory: &dyn Payload) {
        if !self.memory.has_changed(memory) {
            return;
        }
        let mut old = std::mem::replace(&mut self.fields, Shown::new(memory).fields());
        for (path, value) in &self.fields {
            if old.remove(path).as_ref() != Some(value) {
                self.tape.write(What::Value(path.clone(), Content::Now(value.clone())));
            }
        }
        for path in old.into_keys() {
            let is_regrouped =
                self.fields.keys().any(|new| is_within(new, &path) || is_within(&path, new));
            let content = if is_regrouped { Content::Unlisted } else { Content::Gone };
            self.tape.write(What::Value(path, content));
        }
    }

    pub(in crate::mind) fn outline(&mut self, mut sections: Vec<Section>) {
        sections.iter_mut().for_each(|section| shorten(&mut section.rows));
        for (position, section) in sections.iter().enumerate() {
            if self.sections.get(position) != Some(section) {
                self.tape.write(What::Outline(section.name, section.rows.clone()));
            }
        }
        (self.sections, self.is_stale) = (sections, false);
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.starts_with(['.', '[']))
}

/// Leaves out the middle, as a queue matters at its front and a stack at its top.
fn shorten(rows: &mut Vec<Row>) {
    if rows.len() > MOST_ROWS {
        let middle = MOST_ROWS / 2..rows.len() + 1 - MOST_ROWS / 2;
        let name = format!("… {} more", middle.len()).into();
        rows.splice(middle, [Row { depth: 1, name, parameters: String::new(), status: "" }]);
    }
}
