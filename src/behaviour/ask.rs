//! A request of the host, as a step.

use std::time::Duration;

use super::EventName;
use super::parts::{plain_wired, ready_made};
use crate::mind::StoredEvent;
use crate::{Game, RegisteredTask, Reply, Status, Task, TaskContext};

plain_wired!(EventName);

ready_made! {
    /// Makes a [request](TaskContext::request) of the host, and sleeps. It is done when the reply comes, and
    /// fails if its time runs out first.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// # use std::time::Duration;
    /// # use npc_mind::behaviour::*;
    /// # use npc_mind::RegisteredTask;
    /// fn play<G: Game>(clip: G::Event) -> Ask<G> {
    ///     Ask::new(clip).within(Duration::from_secs(3))
    /// }
    /// ```
    RegisteredTask Ask {
        event: StoredEvent<G>,
        #[serde(default)]
        within: Option<Duration>,
        #[serde(default)]
        expect: Option<EventName>,
        #[serde(default, rename = "_reply")]
        reply: Option<StoredEvent<G>>,
    }
}

impl<G: Game> Ask<G> {
    /// Asks `question`, and waits for as long as it takes.
    pub fn new(question: G::Event) -> Self {
        Self { event: StoredEvent(question), within: None, expect: None, reply: None }
    }

    /// Fails if no reply has come within `time`.
    #[must_use]
    pub fn within(self, time: Duration) -> Self {
        Self { within: Some(time), ..self }
    }

    /// Fails if the reply's [name](Game::event_name) is not `event`.
    #[must_use]
    pub fn expecting(self, event: &str) -> Self {
        Self { expect: Some(EventName::new(event)), ..self }
    }

    /// The reply, once it has come. A state reads it from the [finished task](crate::FinishedTask::get).
    pub fn reply(&self) -> Option<&G::Event> {
        self.reply.as_ref().map(|reply| &reply.0)
    }
}

impl<G: Game> Task<G> for Ask<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        self.reply = None;
        match self.within {
            Some(time) => cx.request_within(time, self.event.0.clone()),
            None => cx.request(self.event.0.clone()),
        };
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        match cx.take_reply() {
            Reply::Answered(reply) => {
                let is_expected = self.expect.as_ref().is_none_or(|name| name.matches::<G>(&reply));
                let name = G::event_name(&self.reply.insert(StoredEvent(reply)).0);
                if is_expected {
                    Status::Done
                } else {
                    cx.fail(format_args!("the reply is `{name}`"))
                }
            }
            Reply::Waiting => {
                cx.sleep(Duration::MAX);
                Status::Running
            }
            Reply::Missing => cx.fail("no reply has come in time, or the request is void"),
        }
    }
}
