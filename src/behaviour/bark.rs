//! Speech with priorities.

use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::parts::{Shared, plain_ready_made};
use crate::{
    Game, Line, Outcome, RegisteredTask, StateContext, Status, Subsystem, Task, TaskContext,
};

/// A line of speech, and the task that says it. [`Game::on_bark_started`] plays or shows it.
///
/// Use [`say`](Self::say), and make [`Subsystem::COMMUNICATION`] standing so that lines outlast
/// changes of state. Queued as a plain task, it just takes its turn. A line's time is on the mind's
/// clock. A line that is suspended is cut off, and is not taken up again unless it is
/// [`again_if_cut_off`](Self::again_if_cut_off).
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Bark {
    line: Shared<String>,
    #[serde(default)]
    priority: i32,
    #[serde(default)]
    patience: Duration,
    #[serde(default, rename = "_stage")]
    stage: Stage,
    /// The lines to say after this one: most urgent first, then oldest first.
    #[serde(default, rename = "_waiting")]
    waiting: Vec<Waiting>,
    #[serde(default)]
    again: bool,
}

/// Leaves out the last field unless that is set, so that a line which does not use it is saved as in 0.1.0.
macro_rules! serialize_with_again {
    ($name:ident { $($field:ident: $key:literal),* }) => {
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let len = [$($key),*].len() + usize::from(self.again);
                let mut fields = to.serialize_struct(stringify!($name), len)?;
                $(fields.serialize_field($key, &self.$field)?;)*
                if self.again {
                    fields.serialize_field("again", &true)?;
                }
                fields.end()
            }
        }
    };
}

serialize_with_again!(Bark {
    line: "line",
    priority: "priority",
    patience: "patience",
    stage: "_stage",
    waiting: "_waiting"
});
serialize_with_again!(Waiting { line: "line", priority: "priority", until: "until" });

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Unsaid,
    Speaking {
        until: Duration,
    },
    Over,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Waiting {
    line: Shared<String>,
    priority: i32,
    until: Duration,
    #[serde(default)]
    again: bool,
}

impl Bark {
    const MOST_WAITING: usize = 8;

    /// A line with priority 0, which is dropped if it cannot be said at once.
    pub fn new(line: impl Into<String>) -> Self {
        let line = Shared::new(line.into());
        Self {
            line,
            priority: 0,
            patience: Duration::ZERO,
            stage: Stage::Unsaid,
            waiting: Vec::new(),
            again: false,
        }
    }

    /// Sets how urgent it is. A higher priority cuts in on a lower.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Lets it wait for this long behind a line that is as urgent or more. That counts on the
    /// mind's clock, and goes on while the speaker is suspended.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Has it start again from its beginning if a suspension or a more urgent line cuts it off. It then waits
    /// for as long as that takes.
    #[must_use]
    pub fn again_if_cut_off(self) -> Self {
        Self { again: true, ..self }
    }

    /// The line. For the task in a mind, it is the one being said.
    pub fn line(&self) -> &str {
        &self.line
    }

    /// The line's priority.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// Says it on [`Subsystem::COMMUNICATION`], after any other kind of task there, however long
    /// that takes.
    ///
    /// If the agent has a line under way, a more urgent one cuts that off. Any other waits for as
    /// long as its patience lasts, or is dropped. At most eight wait, and a line that is being
    /// said or is waiting does not wait a second time.
    pub fn say<G: Game>(&self, cx: &mut StateContext<G>) {
        const VOICE: Subsystem = Subsystem::COMMUNICATION;
        let is_in_front = cx.task_name(VOICE) == Some(<Self as RegisteredTask<G>>::NAME);
        let now = cx.now();
        let Some(current) = cx.task_mut::<Self>(VOICE) else {
            return cx.queue_task(VOICE, self.clone());
        };
        // Its task may not have had a turn since its line ended.
        let is_speaking = current.is_speaking(now);
        let holds_voice = is_speaking || current.stage == Stage::Unsaid;
        let rival = if holds_voice { Some(current.priority) } else { current.next_priority(now) };
        if rival.is_some_and(|rival| self.priority <= rival) {
            return current.keep_for_later(self, now);
        }
        current.waiting.retain(|waiting| waiting.line != self.line);
        let mut next = Self { waiting: std::mem::take(&mut current.waiting), ..self.clone() };
        next.stage = Stage::Unsaid;
        if current.stage == Stage::Unsaid {
            next.keep_for_later(current, now);
        } else if is_speaking && current.again {
            next.keep_for_later(&Self { patience: Duration::MAX, ..current.clone() }, now);
        }
        if is_speaking && is_in_front {
            cx.switch_task(VOICE, next);
        } else {
            *current = next;
        }
    }

    fn as_line(&self) -> Line<'_> {
        Line { text: &self.line, priority: self.priority }
    }

    fn is_speaking(&self, now: Duration) -> bool {
        matches!(self.stage, Stage::Speaking { until } if now < until)
    }

    fn next_priority(&self, now: Duration) -> Option<i32> {
        self.waiting.iter().find(|waiting| waiting.until >= now).map(|waiting| waiting.priority)
    }

    fn keep_for_later(&mut self, lesser: &Self, now: Duration) {
        self.waiting.retain(|waiting| waiting.until >= now);
        let is_known =
            self.line == lesser.line || self.waiting.iter().any(|it| it.line == lesser.line);
        if lesser.patience.is_zero() || is_known {
            return;
        }
        let (line, priority) = (lesser.line.clone(), lesser.priority);
        let position = self.waiting.partition_point(|waiting| waiting.priority >= priority);
        let until = now.saturating_add(lesser.patience);
        self.waiting.insert(position, Waiting { line, priority, until, again: lesser.again });
        self.waiting.truncate(Self::MOST_WAITING);
    }

    fn cut_off<G: Game>(&mut self, cx: &mut TaskContext<G>) {
        if self.is_speaking(cx.now()) {
            self.stage = Stage::Over;
            G::on_bark_cut_off(cx, &self.as_line());
        }
    }
}

impl<G: Game> Task<G> for Bark {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.stage = Stage::Unsaid;
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if self.stage != Stage::Unsaid {
            self.stage = Stage::Over;
            self.waiting.retain(|waiting| waiting.until >= cx.now());
            if self.waiting.is_empty() {
                return Status::Done;
            }
            Waiting { line: self.line, priority: self.priority, again: self.again, .. } =
                self.waiting.remove(0);
        }
        let time = G::on_bark_started(cx, &self.as_line());
        self.stage = Stage::Speaking { until: cx.now().saturating_add(time) };
        cx.sleep(time);
        Status::Running
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {
        let starts_again = self.again && self.is_speaking(cx.now());
        self.cut_off(cx);
        if starts_again {
            self.stage = Stage::Unsaid;
        }
    }

    fn on_resume(&mut self, cx: &mut TaskContext<G>) {
        cx.sleep(Duration::ZERO);
    }

    fn on_finish(&mut self, cx: &mut TaskContext<G>, _: Outcome) {
        self.cut_off(cx);
    }
}

plain_ready_made!(RegisteredTask Bark);
