//! Who has sent each event. A mind's queue of events does not say, so a recording keeps a list of its own.

use std::collections::VecDeque;

use crate::mind::MindEvent;
use crate::trace::Text;

const MOST_WAITING: usize = 256;
const THE_HOST: u64 = 0;

#[derive(Default)]
pub(super) struct Senders {
    /// The text of each event that waits in the mind and came through its crowd, with its sender.
    waiting: VecDeque<(Text, u64)>,
    /// The sender of the event that is being delivered.
    current: Option<u64>,
}

impl Senders {
    pub(super) fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            MindEvent::StateHook { hook: "on_event", .. } => {}
            MindEvent::StateHook { .. }
            | MindEvent::GameHook(_)
            | MindEvent::ThinkStarted { .. } => self.current = None,
            _ => {}
        }
    }

    pub(super) fn expect(&mut self, event: Text, sender: u64) {
        if self.waiting.len() == MOST_WAITING {
            self.waiting.pop_front();
        }
        self.waiting.push_back((event, sender));
    }

    /// An event that the mind sends itself on hearing another has that one's sender.
    pub(super) fn pass_on(&mut self, event: Text) {
        if let Some(sender) = self.current {
            self.expect(event, sender);
        }
    }

    /// The agent that has sent the event which is delivered now, if one has.
    pub(super) fn deliver(&mut self, event: &Text) -> Option<u64> {
        let position = self.waiting.iter().position(|(waiting, _)| waiting == event);
        let sender = position.and_then(|at| self.waiting.remove(at)).map(|(_, sender)| sender);
        self.current = sender.filter(|&sender| sender != THE_HOST);
        self.current
    }
}
