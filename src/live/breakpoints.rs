//! Breakpoints, which read what each frame has added to the watched agents' tracks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::protocol::AgentId;
use crate::trace::{Cursor, Ending, FieldValue, Mark, MarkKind, SpanId, Text, TraceEvent, TrackId};
use crate::{Address, Recorder};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Breakpoint {
    on: On,
    /// Of a state, a task, an event or a field. Empty is any.
    name: String,
    /// The text that the field must have. Empty is any.
    #[serde(default)]
    value: String,
    /// With none, it is for every watched agent.
    agent: Option<AgentId>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum On {
    State,
    Done,
    Failed,
    Interrupted,
    Event,
    Memory,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    pub(super) all: Vec<Breakpoint>,
    readers: BTreeMap<TrackId, Reader>,
}

#[derive(Default)]
struct Reader {
    cursor: Cursor,
    /// The names of the tasks that are running.
    open: BTreeMap<SpanId, Text>,
}

/// Something that a breakpoint may be for.
struct Happening<'a> {
    on: On,
    name: Text,
    detail: &'a str,
}

impl Breakpoints {
    /// For when entries have been taken back.
    pub(super) fn start_afresh(&mut self) {
        self.readers.clear();
    }

    /// The first that has been hit in `frame`: for whom, and in words.
    pub(super) fn hit(&mut self, recorder: &Recorder, frame: u64) -> Option<(AgentId, String)> {
        if self.all.is_empty() {
            return None;
        }
        let (mut hit, mut gone) = (None, std::mem::take(&mut self.readers));
        recorder.for_each_track(|track| {
            let Some(agent) = track.part.address().map(|id| AgentId(Address::new(id))) else {
                return;
            };
            let reader =
                self.readers.entry(track.id).or_insert(gone.remove(&track.id).unwrap_or_default());
            let (missed, entries) = track.read(&mut reader.cursor);
            if missed > 0 {
                reader.open.clear();
            }
            for (stamp, event) in entries {
                if let Some(happening) = reader.happening(event)
                    && stamp.frame == frame
                    && self.all.iter().any(|it| it.is_for(agent, &happening))
                {
                    hit.get_or_insert_with(|| {
                        (agent, format!("{}: {}", track.name, happening.in_words()))
                    });
                }
            }
        });
        hit
    }
}

impl Reader {
    fn happening<'a>(&mut self, event: &'a TraceEvent) -> Option<Happening<'a>> {
        let (on, name, detail): (On, Text, &str) = match event {
            TraceEvent::Begin(_, span) if &*span.lane == "states" => {
                (On::State, span.name.clone(), "")
            }
            TraceEvent::Begin(id, span) => {
                self.open.insert(*id, span.name.clone());
                return None;
            }
            TraceEvent::End(id, ending, why) => match (self.open.remove(id)?, ending) {
                (name, Ending::Done) => (On::Done, name, why),
                (name, Ending::Failed) => (On::Failed, name, why),
                (name, Ending::Interrupted) => (On::Interrupted, name, why),
                _ => return None,
            },
            TraceEvent::Mark(Mark { kind: MarkKind::Event(_), name, .. }) => {
                (On::Event, name.clone(), "")
            }
            TraceEvent::Value(_, FieldValue::Unlisted) => return None,
            TraceEvent::Value(path, value) => {
                (On::Memory, path.clone().into(), value.text().unwrap_or("(gone)"))
            }
            TraceEvent::Closed => {
                self.open.clear();
                return None;
            }
            _ => return None,
        };
        Some(Happening { on, name, detail })
    }
}

impl Breakpoint {
    fn is_for(&self, agent: AgentId, happening: &Happening<'_>) -> bool {
        let is_part = |rest: &str| self.on == On::Memory && rest.starts_with(['.', '[']);
        self.on == happening.on
            && self.agent.is_none_or(|own| own == agent)
            && happening
                .name
                .strip_prefix(&self.name)
                .is_some_and(|rest| rest.is_empty() || self.name.is_empty() || is_part(rest))
            && (self.value.is_empty() || self.value == happening.detail)
    }
}

impl Happening<'_> {
    fn in_words(&self) -> String {
        let Self { on, name, detail } = self;
        match on {
            On::State => format!("enters {name}"),
            On::Done => format!("{name} is done"),
            On::Failed => format!("{name} {}", Ending::Failed.with_cause(detail)),
            On::Interrupted => format!("{name} is {}", Ending::Interrupted.with_cause(detail)),
            On::Event => format!("gets {name}"),
            On::Memory => format!("{name} = {detail}"),
        }
    }
}
