//! Waiting for an event whose fields have certain values.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::bound::wait_or_fail;
use super::expression::Sources;
use super::template::Template;
use super::{Scalar, WAIT_FOR_MATCH, pick};
use crate::behaviour::EventName;
use crate::datum::Datum;
use crate::{Game, Listening, RegisteredTask, Status, Task, TaskContext};

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct WaitForMatch<G: Game> {
    event: EventName,
    fields: Template<G>,
    /// What `fields` came to as it started.
    #[serde(default, rename = "_wanted")]
    wanted: Option<Datum>,
    #[serde(default, rename = "_heard")]
    heard: bool,
}

/// Whether each value in `wanted` is at its place in `event`, from `path` on. A table may leave fields out.
fn matches<E: Serialize>(event: &E, path: &mut Vec<String>, wanted: &Datum) -> bool {
    let found = pick::in_event(event, &pick::path(path));
    let mut part = |name: String, wanted| {
        path.push(name);
        let is_same = matches(event, path, wanted);
        path.pop();
        is_same
    };
    match (wanted, Scalar::of(wanted)) {
        (Datum::FromCode(inner), _) => matches(event, path, inner),
        (Datum::List(items), count) => {
            found == count && items.iter().enumerate().all(|(at, it)| part(at.to_string(), it))
        }
        (Datum::Table(entries), Scalar::Many(_) | Scalar::Text(_)) => {
            entries.iter().all(|(key, it)| match key {
                Datum::Text(name) => part(name.clone(), it),
                Datum::Whole(number) => part(number.to_string(), it),
                Datum::Address(address) => part(address.id().to_string(), it),
                _ => false,
            })
        }
        (Datum::Time(text, _), time) => found.equals(time) || found == Scalar::text(text),
        (_, scalar) => found.equals(scalar),
    }
}

impl<G: Game> Task<G> for WaitForMatch<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        (self.wanted, self.heard) = (None, false);
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if self.heard {
            return Status::Done;
        }
        if self.wanted.is_none() {
            match self.fields.hold(&Sources { facts: &cx.facts(), result: None }) {
                Ok(wanted) => self.wanted = Some(wanted),
                Err(unfilled) => return wait_or_fail(WAIT_FOR_MATCH, unfilled, cx),
            }
        }
        cx.sleep(Duration::MAX);
        Status::Running
    }

    fn listening(&self) -> Listening {
        Listening::WhileRunning
    }

    fn hear(&mut self, event: &G::Event) -> bool {
        let wanted = self.wanted.as_ref().filter(|_| self.event.matches::<G>(event));
        self.heard |= wanted.is_some_and(|wanted| matches(event, &mut Vec::new(), wanted));
        self.heard
    }
}

impl<G: Game> Clone for WaitForMatch<G> {
    fn clone(&self) -> Self {
        Self {
            event: self.event.clone(),
            fields: self.fields.clone(),
            wanted: self.wanted.clone(),
            ..*self
        }
    }
}

impl<G: Game> RegisteredTask<G> for WaitForMatch<G> {
    const NAME: &'static str = WAIT_FOR_MATCH;
}
