//! A rendezvous: two agents that each run a task, for as long as both can.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::ReservingGame;
use crate::behaviour::holders::{self, holder_task, lending};
use crate::behaviour::parts::{Shared, plain_ready_made, wired_struct};
use crate::behaviour::{Condition, Facts, RegisteredCondition};
use crate::kept_name::KeptName;
use crate::mind::{Claim, ClaimRule, NamedTarget, Refusal, Resource, Standing, Target, Terms};
use crate::save::Payload;
use crate::{Address, BoxedTask, Game, RegisteredTask, Status, Stop, StopWhen, Task, TaskContext};

wired_struct! {
    /// Waits for another agent to `Meet` at the same resource, and then runs a task while that one runs its own. The
    /// task reads the partner's address with [`TaskContext::target`], and [`Leads`] tells the two sides apart.
    ///
    /// | When the partner | This side |
    /// | --- | --- |
    /// | Is suspended | Suspends its task, and resumes it with the partner |
    /// | Is done | Interrupts its task, and is done |
    /// | Fails, is interrupted or leaves | Interrupts its task, and fails |
    /// | Does not come, or does not resume, [in time](Self::waiting) | Fails |
    ///
    /// Each stop waits until the task [allows it](Task::when_to_stop). The resource need not have been added, and any
    /// number of pairs can meet at it.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// # use std::time::Duration;
    /// # use npc_mind::behaviour::*;
    /// # use npc_mind::RegisteredTask;
    /// fn gossip<G: ReservingGame>() -> Meet<G> {
    ///     Meet::new("well", Tree::named("Talk")).waiting(Duration::from_secs(10))
    /// }
    /// ```
    #[doc(alias("conversation", "rendezvous"))]
    pub struct Meet {
        at: Resource,
        task: BoxedTask<G>,
        #[serde(default)]
        with: Option<Address>,
        #[serde(default = "usual_wait")]
        wait: Duration,
        #[serde(default)]
        end_if_suspended: bool,
        #[serde(default, rename = "_partner")]
        partner: Option<Shared<Address>>,
        #[serde(default, rename = "_stopping_since")]
        stopping_since: Option<Duration>,
    }
}
holder_task!(Meet<G: ReservingGame>);

fn usual_wait() -> Duration {
    Duration::from_secs(30)
}

impl Target for Address {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn fields(&self) -> &dyn Payload {
        self
    }
}

impl<G: Game> Meet<G> {
    /// Runs `task` with whoever else asks to meet `at`.
    pub fn new(at: impl Into<Resource>, task: impl RegisteredTask<G>) -> Self {
        Self {
            at: at.into(),
            task: BoxedTask::new(task),
            with: None,
            wait: usual_wait(),
            end_if_suspended: false,
            partner: None,
            stopping_since: None,
        }
    }

    /// Meets only this agent.
    #[must_use]
    pub fn with_partner(self, partner: Address) -> Self {
        Self { with: Some(partner), ..self }
    }

    /// Sets how long it waits for a partner to come, or to resume. The default is 30 seconds. With zero, it meets only
    /// one that is waiting already, and a suspension of that one ends the meeting.
    #[must_use]
    pub fn waiting(self, time: Duration) -> Self {
        Self { wait: time, ..self }
    }

    /// Has a suspension of this side end the meeting, and not pause it. Both sides then fail.
    #[must_use]
    pub fn ending_if_suspended(self) -> Self {
        Self { end_if_suspended: true, ..self }
    }

    fn lent_target(&self) -> Option<NamedTarget> {
        let partner: Arc<dyn Target> = self.partner.as_ref()?.to_arc();
        Some(NamedTarget::new(KeptName::Kept(super::PARTNER), partner))
    }

    /// Suspends its task once that allows it, and then sleeps.
    fn pause(&mut self, cx: &mut TaskContext<G>) -> Status {
        let waited = cx.elapsed().saturating_sub(*self.stopping_since.get_or_insert(cx.elapsed()));
        if waited < G::LONGEST_STOP
            && matches!(self.task.when_to_stop(cx, Stop::Suspend), StopWhen::NotYet)
        {
            let outer = cx.stopping.replace(Stop::Suspend);
            let status = self.task.perform_and_spend(cx);
            cx.stopping = outer;
            return status;
        }
        self.stopping_since = None;
        self.task.on_suspend(cx);
        holders::await_verdict(cx)
    }
}

impl<G: Game> Task<G> for Meet<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        (self.partner, self.stopping_since) = (None, None);
        cx.reserve(Claim(Terms {
            rule: ClaimRule::Meeting { with: self.with },
            wait: self.wait.into(),
            gives_up: self.end_if_suspended,
            is_optional: true,
            ..Claim::one(self.at.clone()).0
        }));
    }

    // The suspension may have ended the meeting, and no verdict says so to this side.
    fn on_resume(&mut self, cx: &mut TaskContext<G>) {
        cx.sleep(Duration::ZERO);
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let standing = cx.claim().map(|claim| claim.standing);
        if let Some(Standing::Met { partner, .. }) = standing {
            self.partner.get_or_insert_with(|| Shared::new(partner));
        }
        lending(self.lent_target(), cx, |cx| match standing {
            Some(Standing::Waiting) => holders::await_verdict(cx),
            Some(Standing::Met { is_paused: false, .. }) => {
                self.stopping_since = None;
                holders::run(&mut self.task, cx)
            }
            Some(Standing::Met { .. }) if !self.wait.is_zero() => self.pause(cx),
            _ if !holders::stop(&mut self.task, &mut self.stopping_since, cx) => Status::Running,
            Some(Standing::Refused(Refusal::PartnerDone)) => Status::Done,
            Some(Standing::Met { .. }) => cx.fail("one side has been suspended"),
            _ => cx.fail_for_claim(),
        })
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        lending(self.lent_target(), cx, |cx| holders::ask(&mut self.task, cx, stop))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}

/// Holds for one side of a [`Meet`]: the agent that was waiting when the other came.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Leads;

impl<G: Game> Condition<G> for Leads {
    fn holds(&self, facts: &Facts<G>) -> bool {
        let claims = facts.ledger.claims().into_iter().flat_map(|claims| &claims.open);
        let latest = claims.rev().find(|claim| matches!(claim.standing, Standing::Met { .. }));
        latest.is_some_and(|claim| matches!(claim.standing, Standing::Met { leads: true, .. }))
    }
}

plain_ready_made!(RegisteredCondition Leads for ReservingGame);
