//! Turning a mind's hooks into the entries of its track.

use std::collections::BTreeMap;

use super::outline::Section;
use super::watcher::TaskHook;
use super::{Address, Outcome};
use crate::save::Payload;
use crate::save::show::{Shown, plain_name};
use crate::time::Nanos;
use crate::trace::{Ending, MarkKind, SpanId, Tape, Transition, What};

pub(super) const STATES: &str = "states";
pub(super) const HOST: &str = "the host";

pub(super) struct Recording {
    tape: Tape,
    /// How many composites the running hook is within.
    pub(super) depth: usize,
    /// Whether the tree has changed since it was written, and a hash that tells of other changes.
    pub(super) is_stale: bool,
    pub(super) signature: u64,
    states: Vec<SpanId>,
    tasks: Vec<(RunningTask, SpanId)>,
    /// The last hook that could have asked for a change of state.
    asker: (&'static str, &'static str),
    /// What the last event or finished task was: in a word, and in full.
    subject: (String, String),
    /// The name of the last event in this think.
    heard: Option<String>,
    sections: Vec<Section>,
    memory: Option<Shown>,
    fields: BTreeMap<String, String>,
}

/// Tasks have no ids. Two that agree on all of this look the same on a timeline anyway.
#[derive(PartialEq)]
struct RunningTask {
    lane: &'static str,
    depth: usize,
    name: &'static str,
    started: Nanos,
}

impl Recording {
    pub(super) fn new(tape: Tape) -> Self {
        let (depth, signature, states, tasks, asker, subject, heard, sections, memory, fields) =
            Default::default();
        let is_stale = true;
        Self {
            tape,
            depth,
            is_stale,
            signature,
            states,
            tasks,
            asker,
            subject,
            heard,
            sections,
            memory,
            fields,
        }
    }

    pub(super) fn start_think(&mut self, now: Nanos) {
        (self.tape.own_clock, self.depth, self.heard) = (now, 0, None);
    }

    pub(super) fn task(
        &mut self,
        lane: &'static str,
        name: &'static str,
        started: Nanos,
        hook: TaskHook,
        task: &dyn Payload,
    ) {
        let ending = match hook {
            TaskHook::Perform => return,
            TaskHook::Init | TaskHook::Resume => None,
            TaskHook::Suspend => Some(Ending::Suspended),
            TaskHook::Finish(outcome) => Some(ending(outcome)),
        };
        self.is_stale = true;
        let running = RunningTask { lane, depth: self.depth, name, started };
        let begin =
            || self.tape.begin(lane, self.depth, plain_name(name), Shown::new(task).parameters());
        let Some(ending) = ending else { return self.tasks.push((running, begin())) };
        // One that ends while it is suspended has no span yet.
        let position = self.tasks.iter().position(|(other, _)| *other == running);
        let span = position.map_or_else(begin, |position| self.tasks.remove(position).1);
        self.tape.end(span, ending);
    }

    pub(super) fn enter_state(&mut self, name: &'static str, parameters: String) {
        self.is_stale = true;
        self.states.push(self.tape.begin(STATES, self.states.len(), plain_name(name), parameters));
    }

    pub(super) fn leave_state(&mut self) {
        self.is_stale = true;
        self.states.pop().into_iter().for_each(|span| self.tape.end(span, Ending::Ended));
    }

    /// A change of state from now on is the doing of this hook. The host's has no `who`.
    pub(super) fn blame(&mut self, who: &'static str, hook: &'static str) {
        self.asker = (who, hook);
    }

    pub(super) fn event(&mut self, name: &str, event: &dyn Payload) {
        let text = Shown::new(event).text();
        let name = if name.is_empty() { "event" } else { name };
        self.tape.mark(MarkKind::Event, name.to_owned(), text.clone());
        (self.subject, self.heard) = ((name.to_owned(), text), Some(name.to_owned()));
    }

    pub(super) fn finished(&mut self, task: &str, outcome: Outcome) {
        let words = format!("{} {}", plain_name(task), ending(outcome).word());
        self.subject = (words.clone(), words);
    }

    pub(super) fn mail(&mut self, to: Address, delay: Nanos, name: &str, event: &dyn Payload) {
        let mut text = Shown::new(event).text();
        if delay > Nanos::ZERO {
            text += &format!(", after {:?}", std::time::Duration::from(delay));
        }
        self.tape.mark(MarkKind::Mail(to.id()), name.to_owned(), text);
    }

    pub(super) fn change(
        &mut self,
        request: String,
        from: Option<&'static str>,
        to: Option<&'static str>,
    ) {
        let (label, cause) = match self.asker {
            ("", who) => (who.to_owned(), who.to_owned()),
            (who, hook @ ("on_event" | "on_task_finished")) => {
                (self.subject.0.clone(), format!("{}.{hook}({})", plain_name(who), self.subject.1))
            }
            (who, hook) => {
                let heard = self.heard.as_ref().filter(|_| hook == "think");
                let label = heard.map_or(hook.to_owned(), |event| format!("{hook} after {event}"));
                (label.clone(), format!("{}.{label}", plain_name(who)))
            }
        };
        let transition = Transition { from: from.map(plain_name), to: to.map(plain_name), label };
        self.tape.mark(MarkKind::Change(Box::new(transition)), request, cause);
    }

    pub(super) fn memory(&mut self, memory: &dyn Payload) {
        let memory = Shown::new(memory);
        if self.memory.as_ref() == Some(&memory) {
            return;
        }
        let mut old = std::mem::replace(&mut self.fields, memory.fields());
        self.memory = Some(memory);
        for (path, value) in &self.fields {
            if old.remove(path).as_ref() != Some(value) {
                self.tape.write(What::Value(path.clone(), Some(value.clone())));
            }
        }
        old.into_keys().for_each(|path| self.tape.write(What::Value(path, None)));
    }

    pub(super) fn outline(&mut self, sections: Vec<Section>) {
        for (position, section) in sections.iter().enumerate() {
            if self.sections.get(position) != Some(section) {
                self.tape.write(What::Outline(section.name, section.rows.clone()));
            }
        }
        (self.sections, self.is_stale) = (sections, false);
    }
}

fn ending(outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Done => Ending::Done,
        Outcome::Failed => Ending::Failed,
        Outcome::Interrupted => Ending::Interrupted,
    }
}
