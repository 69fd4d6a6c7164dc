//! Turning a mind's hooks into the entries of its track.

use std::any::Any;
use std::collections::BTreeMap;

use super::blame::{Blame, Cause};
use super::event::{MindEvent, Observer, TaskHook, event_word};
use super::outline::{Section, state_parameters};
use super::task_spans::{RunningTask, TaskSpans, ending};
use crate::mind::store::backlog::StateChange;
use crate::mind::store::stack::MAX_STATES;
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
    states: Vec<(&'static str, SpanId)>,
    describe_event: DescribeEvent,
    record_result: fn(&mut Self, &mut dyn Any),
    sections: Vec<Section>,
    memory: ChangeDetector,
    fields: BTreeMap<String, String>,
}

type DescribeEvent = fn(&dyn Any) -> (&str, &dyn Payload);

impl Observer for Recording {
    fn observe(&mut self, event: MindEvent<'_>) {
        let from_top = |depth| self.states.iter().nth_back(depth).map(|&(name, _)| name);
        match event {
            MindEvent::ThinkStarted { now } => self.start_think(now),
            MindEvent::ShuttingDown => {
                if let Some(top) = from_top(0) {
                    self.blame.shut_down();
                    self.change("shut_down()".to_owned(), Some(top), None);
                }
            }
            MindEvent::AddressChanged(address) => self.tape.set_address(address.id()),
            MindEvent::StateHook { state, hook } => self.blame.hook(state, hook),
            MindEvent::ThinkWasDefault => {}
            MindEvent::GameHook(hook) => self.blame.hook("Game", hook),
            MindEvent::TaskHook { subsystem, task, fields, started, hook } => {
                self.task(subsystem, task, started, hook, fields)
            }
            MindEvent::ChildEntered { tag } => self.tasks.enter_child(tag),
            MindEvent::ChildLeft => self.tasks.leave_child(),
            MindEvent::TaskFinished { task, outcome } => self.finished(task, outcome),
            MindEvent::ChangeRequested => self.blame.request(),
            MindEvent::ChangePutOff => self.blame.put_off(),
            MindEvent::Changing(change) => {
                let to = match change {
                    StateChange::Push(_) if self.states.len() == MAX_STATES => return,
                    StateChange::End if self.states.is_empty() => return,
                    StateChange::End => from_top(1),
                    StateChange::Push(to) | StateChange::Switch(to) | StateChange::Reset(to) => {
                        Some(to)
                    }
                };
                self.change(change.to_string().replace('`', ""), from_top(0), to);
            }
            MindEvent::StateEntered { state, fields } => {
                self.enter_state(state, state_parameters(state, fields))
            }
            MindEvent::StateNeverEntered(state) => self.never_enter(state),
            MindEvent::StateLeft => self.leave_state(),
            MindEvent::TaskLinked { .. }
            | MindEvent::TaskUnlinked { .. }
            | MindEvent::QueueParked { .. }
            | MindEvent::TaskUnparked => self.is_stale = true,
            MindEvent::EventDelivered(event) => {
                let (name, event) = (self.describe_event)(event);
                self.event(name, event);
                self.blame.hook("Game", "on_event");
            }
            MindEvent::EventPassedOn(event) => {
                let (name, event) = (self.describe_event)(event);
                self.blame.event(name, Shown::new(event).text());
            }
            MindEvent::MailSent { to, delay, event } => {
                let (name, event) = (self.describe_event)(event);
                self.mail(to, delay, name, event);
            }
            MindEvent::DespawnedByState => self.blame.state_despawns(),
            MindEvent::DespawnedByTask => self.blame.task_despawns(self.tasks.running_hook()),
            MindEvent::Note { who, text } => self.tape.mark(MarkKind::Note, who, text.to_string()),
        }
    }

    fn after_think(&mut self, mind: &mut dyn Any) {
        (self.record_result)(self, mind);
    }
}

impl Recording {
    pub(in crate::mind) fn new(
        tape: Tape,
        describe_event: DescribeEvent,
        record_result: fn(&mut Self, &mut dyn Any),
    ) -> Self {
        let (tasks, blame, signature, states, sections, memory, fields) = Default::default();
        Self {
            tape,
            tasks,
            blame,
            is_stale: true,
            signature,
            states,
            sections,
            memory,
            fields,
            describe_event,
            record_result,
        }
    }

    pub(in crate::mind) fn start_think(&mut self, now: Nanos) {
        self.tape.set_own_clock(now);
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
        self.states
            .push((name, self.tape.begin(STATES, self.states.len(), plain_name(name), parameters)));
    }

    pub(in crate::mind) fn leave_state(&mut self) {
        self.is_stale = true;
        self.states.pop().into_iter().for_each(|(_, span)| self.tape.end(span, Ending::Ended));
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
