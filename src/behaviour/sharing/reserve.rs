//! Holding a reservation while a task runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ReservingGame;
use crate::behaviour::holders::{self, holder_task};
use crate::behaviour::parts::{Shared, plain_ready_made, wired_struct};
use crate::behaviour::{Condition, Facts, RegisteredCondition};
use crate::kept_name::KeptName;
use crate::mind::{Claim, NamedTarget, Standing};
use crate::{BoxedTask, Game, RegisteredTask, Status, Stop, StopWhen, Task, TaskContext};

wired_struct! {
    /// Reserves something, runs a task while it holds that, and ends as the task does.
    ///
    /// It fails if its claim is refused. If it loses what it holds, it interrupts the task once that
    /// [allows it](Task::when_to_stop), and fails.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// # use std::time::Duration;
    /// # use npc_mind::behaviour::*;
    /// # use npc_mind::RegisteredTask;
    /// use npc_mind::reserve::{Claim, Resource};
    ///
    /// fn nap<G: ReservingGame>(bed: u64) -> Reserve<G> {
    ///     let claim = Claim::one(Resource::new("bed", bed)).waiting(Duration::from_secs(60));
    ///     Reserve::new(claim, Wait::new(Duration::from_secs(8)))
    /// }
    /// ```
    #[doc(alias("SmartObject", "lock", "token"))]
    pub struct Reserve {
        claim: Shared<Claim>,
        #[serde(default)]
        task: Option<BoxedTask<G>>,
        #[serde(default, rename = "_stopping_since")]
        stopping_since: Option<Duration>,
    }
}
holder_task!(Reserve<G: ReservingGame>);

impl<G: Game> Reserve<G> {
    /// Runs `task` once `claim` is granted.
    pub fn new(claim: impl Into<Claim>, task: impl RegisteredTask<G>) -> Self {
        Self { task: Some(BoxedTask::new(task)), ..Self::until_stopped(claim) }
    }

    /// Runs no task, and holds the reservation until it is interrupted.
    pub fn until_stopped(claim: impl Into<Claim>) -> Self {
        Self { claim: Shared::new(claim.into()), task: None, stopping_since: None }
    }

    fn lent_target(&self) -> Option<NamedTarget> {
        None
    }
}

impl<G: Game> Task<G> for Reserve<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        self.stopping_since = None;
        cx.reserve(Claim::clone(&self.claim).optional());
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        match (cx.claim().map(|claim| claim.standing), &mut self.task) {
            (Some(Standing::Held(_)), Some(task)) => holders::run(task, cx),
            (Some(standing), _) if standing.is_live() => holders::await_verdict(cx),
            (_, Some(task)) => match holders::stop(task, &mut self.stopping_since, cx) {
                true => cx.fail_for_claim(),
                false => Status::Running,
            },
            (_, None) => cx.fail_for_claim(),
        }
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        self.task.as_mut().map_or(StopWhen::Now, |task| holders::ask(task, cx, stop))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.task.as_mut_slice()
    }
}

/// Does [`TaskContext::start_using`], and is done. It fails if the agent holds nothing of the kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StartUsing {
    kind: KeptName,
}

impl StartUsing {
    /// Marks what the agent holds of this kind as in use.
    pub fn new(kind: &str) -> Self {
        Self { kind: KeptName::new(kind) }
    }
}

impl<G: Game> Task<G> for StartUsing {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let kind = self.kind.as_str();
        if cx.start_using(kind) {
            return Status::Done;
        }
        log::warn!("agent {}: `StartUsing` fails, because it holds no `{kind}`", cx.address());
        cx.fail(format_args!("the agent holds no `{kind}`"))
    }
}

plain_ready_made!(RegisteredTask StartUsing for ReservingGame);

/// Holds while any of the agent's tasks or states holds a resource of some kind, or has a role of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Holds {
    kind: KeptName,
}

impl Holds {
    /// Asks about this kind.
    pub fn new(kind: &str) -> Self {
        Self { kind: KeptName::new(kind) }
    }
}

impl<G: Game> Condition<G> for Holds {
    fn holds(&self, facts: &Facts<G>) -> bool {
        facts.holding(self.kind.as_str()).is_some()
    }
}

plain_ready_made!(RegisteredCondition Holds for ReservingGame);
