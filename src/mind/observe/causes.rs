//! Which hook is behind a change of state, for a recording.

use smallvec::SmallVec;

use crate::mind::MindEvent;
use crate::save::show::plain_name;
use crate::trace::{Ending, Text};

/// The name of a state, a task or the game, and that of one of its hooks.
type Hook = (&'static str, &'static str);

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
    /// The last hook of a task, and those of the composites that it is within.
    task_hook: Hook,
    parent_hooks: SmallVec<[Hook; 4]>,
    /// The last thing that the top state was told of.
    news: Option<News>,
    /// The name of the last event in this think.
    last_event: Option<Text>,
    /// The cause of the next change, where that is not the last hook.
    known: Option<Cause>,
    /// The cause of the change that waits for the next think.
    put_off: Option<Cause>,
    despawn: Option<Cause>,
    /// The rule of a data file that the last hook has followed.
    rule: Option<Text>,
}

enum News {
    Event { name: Text, text: Text },
    FinishedTask(&'static str, Ending),
}

impl Causes {
    pub(super) fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            MindEvent::ThinkStarted { .. } => self.last_event = None,
            MindEvent::StateHook { state, hook } => self.start_hook(state, hook),
            MindEvent::RuleFollowed(rule) => self.rule = Some(rule.to_string().into()),
            MindEvent::GameHook(hook) => self.start_hook("Game", hook),
            MindEvent::EventDelivered(_) => self.start_hook("Game", "on_event"),
            MindEvent::TaskHook { task, hook, .. } => self.task_hook = (task, hook.name()),
            MindEvent::ChildEntered { .. } => self.parent_hooks.push(self.task_hook),
            MindEvent::ChildLeft => self.task_hook = self.parent_hooks.pop().unwrap_or_default(),
            MindEvent::TaskFinished { task, outcome } => {
                self.news = Some(News::FinishedTask(task, outcome.into()));
            }
            // A change that has waited is the one that was put off, or else the host's.
            MindEvent::ChangeRequested => self.known = self.put_off.take().or(Some(Cause::HOST)),
            MindEvent::ChangePutOff => self.put_off = Some(self.cause()),
            MindEvent::WaitEnded => self.put_off = None,
            MindEvent::ShuttingDown => {
                (self.known, self.put_off) = (self.despawn.take().or(Some(Cause::HOST)), None);
            }
            MindEvent::DespawnedByState => self.despawn_in(self.cause().text),
            MindEvent::DespawnedByTask => {
                self.despawn_in(call(self.task_hook.0, self.task_hook.1.into()));
            }
            _ => {}
        }
    }

    /// A change from now on is the doing of this hook.
    fn start_hook(&mut self, who: &'static str, hook: &'static str) {
        (self.last_hook, self.known, self.rule) = ((who, hook), None, None);
    }

    fn despawn_in(&mut self, hook: Text) {
        let text = Text::join(["despawn in ".into(), hook]);
        self.despawn.get_or_insert(Cause { label: "despawn".into(), text });
    }

    pub(super) fn despawner(&self) -> Text {
        self.despawn.as_ref().map_or("despawn".into(), |cause| cause.text.clone())
    }

    pub(super) fn event(&mut self, name: Text, text: Text) {
        self.last_event = Some(name.clone());
        self.news = Some(News::Event { name, text });
    }

    pub(super) fn cause(&self) -> Cause {
        if let Some(known) = &self.known {
            return known.clone();
        }
        let Cause { label, text } = self.hook_as_cause();
        let Some(rule) = &self.rule else { return Cause { label, text } };
        Cause { label, text: Text::join([text, ", following ".into(), rule.clone()]) }
    }

    fn hook_as_cause(&self) -> Cause {
        let (who, hook) = self.last_hook;
        let label = match (hook, &self.last_event) {
            ("on_event" | "on_task_finished", _) => {
                let (label, argument) = self.news_in_words();
                let text = call(who, Text::join([hook.into(), "(".into(), argument, ")".into()]));
                return Cause { label, text };
            }
            ("think", _) if self.rule.is_some() => hook.into(),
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
    const HOST: Self = Self { label: Text::Static("the host"), text: Text::Static("the host") };
}

/// Such as `Patrol.think`.
fn call(who: &'static str, hook: Text) -> Text {
    Text::join([plain_name(who).into(), ".".into(), hook])
}
