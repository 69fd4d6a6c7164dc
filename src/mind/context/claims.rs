//! A task's and a state's side of a reservation.

use super::state::StateContext;
use super::task::TaskContext;
use crate::mind::store::claims::{Claimant, OpenClaim, Standing};
use crate::mind::{Address, Claim, Game, Reservation, Status};
use crate::time::Moment;

/// Reservations: see [`reserve`](crate::reserve).
impl<G: Game> TaskContext<'_, '_, G> {
    /// Asks for a reservation, and sleeps until that is settled, after this round of thinks at the earliest.
    ///
    /// From now on `perform` runs only while the task holds it. If it is refused or lost, the task fails in its next
    /// turn, unless the claim is [optional](Claim::optional). It is released however the task ends.
    ///
    /// A task has one claim at a time. A new one replaces the last, which keeps its slot until the new one is
    /// settled. If 255 of the agent's tasks have a request or a claim, it logs an error and reserves nothing.
    pub fn reserve(&mut self, claim: impl Into<Claim>) {
        let holder = self.take_holder();
        if holder == 0 {
            let agent = self.address();
            log::error!("agent {agent}: dropped a claim, because 255 of its tasks have one open");
        } else if self.backlog.claims_mut().ask(Claimant::Task(holder), claim.into().0, self.now) {
            self.timers.wake = Moment::NEVER;
        }
    }

    /// What has come of this task's claim. `on_finish` can still read it.
    pub fn reservation(&self) -> Reservation {
        let claims = self.ledger().claims();
        claims.map_or(Reservation::None, |it| it.reservation(Claimant::Task(self.timers.holder)))
    }

    /// Releases this task's reservation, or withdraws its claim, before the task ends.
    pub fn release(&mut self) {
        self.close_claim(false);
    }

    /// The id of a resource of this kind that any of the agent's tasks or states holds. Of several, it is the one
    /// that was asked for last.
    ///
    /// It is `None` if the agent holds none.
    pub fn holding(&self, kind: &str) -> Option<u64> {
        self.ledger().claims()?.holding(kind)
    }

    /// Marks what the agent holds of this kind as in use, so that no priority can take it. It says whether the
    /// agent holds any.
    pub fn start_using(&mut self, kind: &str) -> bool {
        self.backlog.claims_mut().start_using(kind)
    }

    /// The agent's [squad](crate::Mind::set_squad), to mail.
    pub fn squad(&self) -> Option<Address> {
        self.ledger().claims()?.squad
    }

    pub(crate) fn claim(&self) -> Option<&OpenClaim> {
        self.ledger().claim(Claimant::Task(self.timers.holder))
    }

    pub(crate) fn close_claim(&mut self, is_done: bool) {
        if self.claim().is_some() {
            self.backlog.claims_mut().close(Claimant::Task(self.timers.holder), is_done);
            self.give_holder_back();
        }
    }

    /// Keeps what this task holds through its next [`reserve`](Self::reserve), which must follow at once, and until
    /// [`release_former`](Self::release_former).
    pub(crate) fn keep_as_former(&mut self) {
        self.backlog.claims_mut().set_aside(self.timers.holder);
    }

    pub(crate) fn release_former(&mut self) {
        let former = Claimant::Former(self.timers.holder);
        if self.ledger().claim(former).is_some() {
            self.backlog.claims_mut().close(former, false);
        }
    }

    /// Whether the task with this holder number waits for what it has claimed.
    pub(in crate::mind) fn is_claim_waiting(&self, holder: u8) -> bool {
        matches!(self.ledger().claim(Claimant::Task(holder)), Some(it) if it.standing == Standing::Waiting)
    }

    /// Tells the claim of the task with this holder number, if it has one, of a suspension or its end.
    #[cold]
    pub(in crate::mind) fn suspend_claim(&mut self, holder: u8, is_suspended: bool) {
        self.backlog.suspend_claim(Claimant::Task(holder), is_suspended, self.now);
    }

    /// Fails, with the refusal of this task's claim as the reason.
    #[cold]
    pub(crate) fn fail_for_claim(&mut self) -> Status {
        match self.claim().map(|claim| claim.standing) {
            Some(Standing::Refused(why)) => {
                self.fail(format_args!("it lacks what it has claimed, because {why}"))
            }
            _ => self.fail(format_args!("it has no claim")),
        }
    }

    /// What stands for this task's turn, if it lacks what it has claimed.
    #[cold]
    pub(in crate::mind) fn bar(&mut self) -> Option<Status> {
        if let Standing::Refused(_) = self.ledger().claims()?.bar(self.timers.holder)? {
            return Some(self.fail_for_claim());
        }
        self.timers.wake = Moment::NEVER;
        Some(Status::Running)
    }
}

/// Reservations: see [`reserve`](crate::reserve).
impl<G: Game> StateContext<'_, '_, G> {
    /// Asks for a reservation that lasts until this state leaves the stack. Its tasks and children can use it.
    ///
    /// When it is granted, refused or lost, the state wakes, and its `think` can look at its
    /// [`reservation`](Self::reservation). A state has one claim at a time, and a new one replaces the last.
    pub fn reserve(&mut self, claim: impl Into<Claim>) {
        let holder = self.claimant();
        self.backlog.claims_mut().ask(holder, claim.into().optional().0, self.now);
    }

    /// What has come of this state's claim.
    pub fn reservation(&self) -> Reservation {
        self.ledger().claims().map_or(Reservation::None, |it| it.reservation(self.claimant()))
    }

    /// Releases this state's reservation, or withdraws its claim.
    pub fn release(&mut self) {
        self.close_claim_of(self.hook.manner.level);
    }

    /// See [`TaskContext::holding`].
    pub fn holding(&self, kind: &str) -> Option<u64> {
        self.ledger().claims()?.holding(kind)
    }

    /// See [`TaskContext::start_using`].
    pub fn start_using(&mut self, kind: &str) -> bool {
        self.backlog.claims_mut().start_using(kind)
    }

    /// The agent's [squad](crate::Mind::set_squad), to mail.
    pub fn squad(&self) -> Option<Address> {
        self.ledger().claims()?.squad
    }

    fn claimant(&self) -> Claimant {
        Claimant::State(self.hook.manner.level)
    }

    pub(in crate::mind) fn close_claim_of(&mut self, level: u8) {
        if self.ledger().claim(Claimant::State(level)).is_some() {
            self.backlog.claims_mut().close(Claimant::State(level), false);
        }
    }
}
