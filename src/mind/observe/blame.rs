//! Which hook is behind a change of state, for a recording.

use super::event::event_word;
use crate::save::show::plain_name;

/// A state, a task or the game, and one of its hooks.
pub(in crate::mind) type Hook = (&'static str, &'static str);

#[derive(Clone)]
pub(in crate::mind) struct Cause {
    /// In a word or two, with none of its values.
    pub(in crate::mind) label: String,
    pub(in crate::mind) text: String,
}

#[derive(Default)]
pub(in crate::mind) struct Blame {
    /// The last hook that could have asked for a change.
    asker: Hook,
    /// What the last event or finished task was: in a word, and in full.
    subject: (String, String),
    /// The name of the last event in this think.
    heard: Option<String>,
    /// The cause of the next change, where that is not the last hook.
    known: Option<Cause>,
    put_off: Option<Cause>,
    despawn: Option<Cause>,
}

impl Blame {
    pub(in crate::mind) fn start_think(&mut self) {
        self.heard = None;
    }

    /// A change from now on is the doing of this hook.
    pub(in crate::mind) fn hook(&mut self, who: &'static str, hook: &'static str) {
        (self.asker, self.known) = ((who, hook), None);
    }

    /// The next change has waited: it is the one that was put off, or else the host's.
    pub(in crate::mind) fn request(&mut self) {
        self.known = Some(self.put_off.take().unwrap_or_else(Cause::host));
    }

    pub(in crate::mind) fn shut_down(&mut self) {
        (self.known, self.put_off) = (Some(self.despawn.take().unwrap_or_else(Cause::host)), None);
    }

    pub(in crate::mind) fn put_off(&mut self) {
        self.put_off = Some(self.cause());
    }

    pub(in crate::mind) fn state_despawns(&mut self) {
        let cause = self.cause();
        self.despawn.get_or_insert_with(|| Cause::despawn(&cause.text));
    }

    pub(in crate::mind) fn task_despawns(&mut self, (task, hook): Hook) {
        self.despawn.get_or_insert_with(|| Cause::despawn(&format!("{}.{hook}", plain_name(task))));
    }

    pub(in crate::mind) fn despawner(&self) -> &str {
        self.despawn.as_ref().map_or("despawn", |cause| &cause.text)
    }

    pub(in crate::mind) fn event(&mut self, name: &str, text: String) {
        let name = event_word(name);
        (self.subject, self.heard) = ((name.to_owned(), text), Some(name.to_owned()));
    }

    pub(in crate::mind) fn finished_task(&mut self, words: String) {
        self.subject = (words.clone(), words);
    }

    pub(in crate::mind) fn cause(&self) -> Cause {
        let (who, hook) = (plain_name(self.asker.0), self.asker.1);
        match (&self.known, hook, &self.heard) {
            (Some(known), ..) => known.clone(),
            (_, "on_event" | "on_task_finished", _) => {
                let (word, whole) = &self.subject;
                Cause { label: word.clone(), text: format!("{who}.{hook}({whole})") }
            }
            (_, "think", Some(event)) => {
                let label = format!("think after {event}");
                Cause { text: format!("{who}.{label}"), label }
            }
            _ => Cause { label: hook.to_owned(), text: format!("{who}.{hook}") },
        }
    }
}

impl Cause {
    fn host() -> Self {
        Self { label: "the host".to_owned(), text: "the host".to_owned() }
    }

    fn despawn(hook: &str) -> Self {
        Self { label: "despawn".to_owned(), text: format!("despawn in {hook}") }
    }
}
