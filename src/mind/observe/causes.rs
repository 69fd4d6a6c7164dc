//! Which hook is behind a change of state, for a recording.

use crate::save::show::plain_name;
use crate::trace::{Ending, Text};

/// The name of a state, a task or the game, and that of one of its hooks.
pub(super) type Hook = (&'static str, &'static str);

#[derive(Clone)]
pub(super) struct Cause {
    /// In a word or two, with none of its values.
    pub(super) label: Text,
    pub(super) text: Text,
}

/// Follows a mind's hooks, so that it can say at any moment what a change would be caused by.
#[derive(Default)]
pub(super) struct Causes {
    /// The last hook that could have asked for a change.
    last_hook: Hook,
    /// The last thing that the top state was told of.
    news: Option<News>,
    /// The name of the last event in this think.
    last_event: Option<Text>,
    /// The cause of the next change, where that is not the last hook.
    known: Option<Cause>,
    /// The cause of the change that waits for the next think.
    put_off: Option<Cause>,
    despawn: Option<Cause>,
}

enum News {
    Event { name: Text, text: Text },
    FinishedTask(&'static str, Ending),
}

impl Causes {
    pub(super) fn start_think(&mut self) {
        self.last_event = None;
    }

    /// A change from now on is the doing of this hook.
    pub(super) fn hook(&mut self, who: &'static str, hook: &'static str) {
        (self.last_hook, self.known) = ((who, hook), None);
    }

    /// The next change has waited: it is the one that was put off, or else the host's.
    pub(super) fn request(&mut self) {
        self.known = Some(self.put_off.take().unwrap_or_else(Cause::host));
    }

    pub(super) fn shut_down(&mut self) {
        (self.known, self.put_off) = (Some(self.despawn.take().unwrap_or_else(Cause::host)), None);
    }

    pub(super) fn put_off(&mut self) {
        self.put_off = Some(self.cause());
    }

    pub(super) fn state_despawns(&mut self) {
        let cause = self.cause();
        self.despawn.get_or_insert_with(|| Cause::despawn(cause.text));
    }

    pub(super) fn task_despawns(&mut self, (task, hook): Hook) {
        self.despawn.get_or_insert_with(|| Cause::despawn(call(task, hook.into())));
    }

    pub(super) fn despawner(&self) -> Text {
        self.despawn.as_ref().map_or("despawn".into(), |cause| cause.text.clone())
    }

    pub(super) fn event(&mut self, name: Text, text: Text) {
        self.last_event = Some(name.clone());
        self.news = Some(News::Event { name, text });
    }

    pub(super) fn finished_task(&mut self, task: &'static str, ending: Ending) {
        self.news = Some(News::FinishedTask(task, ending));
    }

    pub(super) fn cause(&self) -> Cause {
        if let Some(known) = &self.known {
            return known.clone();
        }
        let (who, hook) = self.last_hook;
        let label = match (hook, &self.last_event) {
            ("on_event" | "on_task_finished", _) => {
                let (label, argument) = self.news_in_words();
                let text = call(who, Text::join([hook.into(), "(".into(), argument, ")".into()]));
                return Cause { label, text };
            }
            ("think", Some(event)) => Text::join(["think after ".into(), event.clone()]),
            _ => hook.into(),
        };
        Cause { text: call(who, label.clone()), label }
    }

    /// In a word or two, and in full.
    fn news_in_words(&self) -> (Text, Text) {
        let words = match &self.news {
            Some(News::Event { name, text }) => return (name.clone(), text.clone()),
            Some(News::FinishedTask(task, ending)) => {
                Text::join([plain_name(task), " ", ending.word()].map(Text::from))
            }
            None => "".into(),
        };
        (words.clone(), words)
    }
}

impl Cause {
    fn host() -> Self {
        Self { label: "the host".into(), text: "the host".into() }
    }

    fn despawn(hook: Text) -> Self {
        Self { label: "despawn".into(), text: Text::join(["despawn in ".into(), hook]) }
    }
}

/// Such as `Patrol.think`.
fn call(who: &'static str, hook: Text) -> Text {
    Text::join([plain_name(who).into(), ".".into(), hook])
}
