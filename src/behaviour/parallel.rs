//! Running tasks side by side in one subsystem.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::dropped::Template;
use super::parts::{Shared, plain_wired, ready_made, sleep_with};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rule {
    All,
    Any,
    Race,
}

plain_wired!(Rule);

ready_made! {
    /// Gives each of its tasks a turn, in order and with the whole `dt`, in each of its own.
    ///
    /// After the turn that settles it, those still running are interrupted. If several settle it
    /// in one turn, the first in order decides.
    RegisteredTask Parallel {
        rule: Rule,
        tasks: Shared<Vec<Template<G>>>,
        #[serde(default, rename = "_running")]
        running: SmallVec<[BoxedTask<G>; 4]>,
    }
}

impl<G: Game> Parallel<G> {
    /// It is done when all are, and fails when one does. With none it is done.
    pub fn all() -> Self {
        Self::by(Rule::All)
    }

    /// It is done when one is, and fails when all have. With none it fails.
    pub fn any() -> Self {
        Self::by(Rule::Any)
    }

    /// It ends as the first to end does. With none it fails.
    pub fn race() -> Self {
        Self::by(Rule::Race)
    }

    /// Adds a task.
    #[must_use]
    pub fn with(mut self, task: impl RegisteredTask<G>) -> Self {
        self.tasks.push(Template::new(task));
        self
    }

    fn by(rule: Rule) -> Self {
        Self { rule, tasks: Shared::default(), running: SmallVec::new() }
    }
}

impl<G: Game> Task<G> for Parallel<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.running = self.tasks.iter().map(|template| template.task.clone()).collect();
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let mut settled = None;
        self.running.retain(|child| {
            let status = child.perform(cx);
            match (self.rule, status) {
                (_, Status::Running) | (Rule::All, Status::Done) | (Rule::Any, Status::Failed) => {}
                _ => _ = settled.get_or_insert(status),
            }
            status == Status::Running
        });
        settled.unwrap_or_else(|| match self.rule {
            _ if !self.running.is_empty() => sleep_with(&self.running, cx),
            Rule::All => Status::Done,
            Rule::Any | Rule::Race => Status::Failed,
        })
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut self.running
    }
}
