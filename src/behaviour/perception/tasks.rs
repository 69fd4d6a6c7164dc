//! Hearsay and forgetting as steps, so that a data file can use them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Contact, PerceivingGame};
use crate::behaviour::parts::plain_ready_made;
use crate::{Address, RegisteredTask, Status, Task, TaskContext};

/// Does [`TaskContext::hear_of`]. It is done if that was news, and otherwise fails.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct HearOf<G: PerceivingGame> {
    contact: Contact<G::Place>,
}

impl<G: PerceivingGame> HearOf<G> {
    /// Takes another agent's word for `contact`.
    pub fn new(contact: Contact<G::Place>) -> Self {
        Self { contact }
    }
}

impl<G: PerceivingGame> Task<G> for HearOf<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if cx.hear_of(&self.contact) {
            Status::Done
        } else {
            cx.fail("the report is no news to it, or has been retold too often")
        }
    }
}

impl<G: PerceivingGame> RegisteredTask<G> for HearOf<G> {
    const NAME: &'static str = "npc_mind::HearOf";
}

impl<G: PerceivingGame> Clone for HearOf<G> {
    fn clone(&self) -> Self {
        Self::new(self.contact.clone())
    }
}

impl<G: PerceivingGame> fmt::Debug for HearOf<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("HearOf").field(&self.contact.subject).finish()
    }
}

/// Does [`TaskContext::forget`], and is done.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Forget {
    subject: Address,
}

impl Forget {
    /// Forgets `subject`.
    pub fn new(subject: impl Into<Address>) -> Self {
        Self { subject: subject.into() }
    }
}

impl<G: PerceivingGame> Task<G> for Forget {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        cx.forget(self.subject);
        Status::Done
    }
}

plain_ready_made!(RegisteredTask Forget for PerceivingGame);
