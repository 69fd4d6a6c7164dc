//! The claims of one mind's tasks and states. Nothing here is generic, so it is compiled once.
//!
//! Each belongs to a task, which it knows by its holder number, or to a state, which it knows by its place in
//! the stack. So the life cycle can close it however that ends. [`Reservations`](crate::reserve::Reservations)
//! compares this list with its own copy, and answers with a [`Standing`] for each claim.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::backlog::{BARRED, CLAIM_NEWS, DEADLINES};
use crate::mind::claim::{ClaimRule, Listed, Terms};
use crate::mind::{Address, MindEvent, Observers, Refusal, Reservation, Resource};
use crate::time::{Moment, Nanos};

/// These names are part of the save format, as are those of the next three.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claims {
    /// How many there have been.
    count: u64,
    pub(crate) open: SmallVec<[OpenClaim; 1]>,
    /// The numbers of those whose tasks were done since the last settlement, where that matters to others.
    pub(crate) done: Vec<u64>,
    pub(crate) squad: Option<Address>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenClaim {
    pub(crate) holder: Claimant,
    pub(crate) number: u64,
    /// Until it is settled: the number of its holder's last claim, and what that holds.
    pub(crate) replaces: Option<(u64, Vec<Resource>)>,
    pub(crate) terms: Terms,
    pub(crate) standing: Standing,
    deadline: Option<Nanos>,
    pub(crate) is_in_use: bool,
    pub(crate) is_suspended: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Claimant {
    Task(u8),
    State(u8),
    /// A task's last claim, which it keeps for a while beside its new one.
    Former(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Standing {
    Waiting,
    /// With the position of what it has got among what it wanted.
    Held(u32),
    Met {
        partner: Address,
        leads: bool,
        is_paused: bool,
    },
    /// It is asked for again when its holder resumes.
    GivenUp,
    Refused(Refusal),
}

impl Standing {
    /// Whether it waits or is granted.
    pub(crate) fn is_live(self) -> bool {
        !matches!(self, Self::GivenUp | Self::Refused(_))
    }
}

impl OpenClaim {
    pub(crate) fn held(&self) -> impl Iterator<Item = &Resource> {
        let granted = match self.standing {
            Standing::Held(choice) => self.terms.granted(choice),
            _ => &[],
        };
        let kept = self.replaces.iter().flat_map(|(_, kept)| kept);
        granted.iter().map(|wanted| &wanted.resource).chain(kept)
    }

    /// Whether its task must not have turns as things stand.
    fn bars(&self) -> bool {
        !self.terms.is_optional && !matches!(self.standing, Standing::Held(_))
    }

    fn wait_from(&mut self, now: Moment) {
        let wait = self.terms.wait;
        self.deadline = (wait > Nanos::ZERO && wait < Nanos::NEVER).then(|| (now + wait).0);
    }

    pub(in crate::mind) fn subject(&self) -> Listed<'_> {
        match self.standing {
            Standing::Held(choice) => Listed(self.terms.granted(choice), self.terms.rule),
            _ => Listed(&self.terms.wanted, self.terms.rule),
        }
    }

    /// Its standing, as a recording shows it.
    pub(in crate::mind) fn status(&self) -> &'static str {
        match self.standing {
            Standing::Waiting => "waiting",
            Standing::Held(_) if self.is_in_use => "in use",
            Standing::Held(_) => "reserved",
            Standing::Met { is_paused: true, .. } => "paused",
            Standing::Met { .. } => "met",
            Standing::GivenUp => "given up",
            Standing::Refused(_) => "refused",
        }
    }
}

impl Claims {
    pub(crate) fn of(&self, holder: Claimant) -> Option<&OpenClaim> {
        self.open.iter().find(|claim| claim.holder == holder)
    }

    pub(crate) fn reservation(&self, holder: Claimant) -> Reservation {
        let Some(claim) = self.of(holder) else { return Reservation::None };
        match claim.standing {
            Standing::Waiting | Standing::GivenUp => Reservation::Waiting,
            Standing::Refused(why) => Reservation::Refused(why),
            _ => claim.held().next().cloned().map_or(Reservation::None, Reservation::Held),
        }
    }

    /// The standing of a task's claim, if that keeps it from its turn.
    pub(crate) fn bar(&self, holder: u8) -> Option<Standing> {
        self.of(Claimant::Task(holder)).filter(|claim| claim.bars()).map(|claim| claim.standing)
    }

    pub(crate) fn held(&self) -> impl Iterator<Item = &Resource> {
        self.open.iter().flat_map(OpenClaim::held)
    }

    /// The id of the resource of this kind that was asked for last, among those that it holds.
    pub(crate) fn holding(&self, kind: &str) -> Option<u64> {
        self.held().filter(|resource| resource.kind() == kind).last().map(Resource::id)
    }

    pub(crate) fn first_deadline(&self) -> Option<Nanos> {
        self.open.iter().filter_map(|claim| claim.deadline).min()
    }

    /// Whether a settlement has anything to learn from it.
    pub(crate) fn is_busy(&self) -> bool {
        !self.open.is_empty() || !self.done.is_empty()
    }
}

/// A mind's claims, lent to change. When this is dropped, the mind's flags follow the changes.
pub(in crate::mind) struct ClaimsMut<'a> {
    pub(super) claims: &'a mut Claims,
    pub(super) observers: &'a mut Observers,
    pub(super) flags: &'a mut u16,
}

impl Drop for ClaimsMut<'_> {
    fn drop(&mut self) {
        let is_barred = self.claims.open.iter().any(OpenClaim::bars);
        *self.flags = *self.flags & !BARRED | if is_barred { BARRED } else { 0 };
        if self.claims.first_deadline().is_some() {
            *self.flags |= DEADLINES;
        }
        if !self.observers.all.is_empty() {
            self.observers.notify(MindEvent::Claims(&self.claims.open));
        }
    }
}

impl ClaimsMut<'_> {
    fn note(&mut self, at: usize, verb: &str, rest: &dyn fmt::Display) {
        if !self.observers.all.is_empty() {
            let text = &format_args!("{verb} {}{rest}", self.claims.open[at].subject());
            self.observers.notify(MindEvent::Note { who: "reservation", text });
        }
    }

    fn position(&self, holder: Claimant) -> Option<usize> {
        self.claims.open.iter().position(|claim| claim.holder == holder)
    }

    fn next_number(&mut self) -> u64 {
        self.announce();
        self.claims.count = self.claims.count.wrapping_add(1);
        self.claims.count
    }

    /// Has the next settlement look at them.
    pub(in crate::mind) fn announce(&mut self) {
        *self.flags |= CLAIM_NEWS;
    }

    /// Says whether the claim is now waiting. To ask for the same again changes nothing, and so loses no place.
    pub(in crate::mind) fn ask(&mut self, holder: Claimant, terms: Terms, now: Moment) -> bool {
        let (mut replaces, mut is_suspended) = (None, false);
        if let Some(at) = self.position(holder) {
            let old = &self.claims.open[at];
            // One that has had to make do with a later choice may now get an earlier.
            let is_settled = old.standing.is_live()
                && (old.is_in_use || !matches!(old.standing, Standing::Held(1..)));
            if is_settled && old.terms == terms {
                return old.standing == Standing::Waiting;
            }
            let old = self.claims.open.remove(at);
            is_suspended = old.is_suspended;
            let kept = Vec::from_iter(old.held().cloned());
            let number = old.replaces.map_or(old.number, |(number, _)| number);
            replaces = (!kept.is_empty()).then_some((number, kept));
        }
        let mut claim = OpenClaim {
            holder,
            number: self.next_number(),
            replaces,
            standing: Standing::Waiting,
            deadline: None,
            is_in_use: terms.is_in_use,
            is_suspended,
            terms,
        };
        claim.wait_from(now);
        self.claims.open.push(claim);
        self.note(self.claims.open.len() - 1, "asks for", &"");
        true
    }

    /// Lets a task make a new claim and keep this one, until it closes either.
    pub(in crate::mind) fn set_aside(&mut self, holder: u8) {
        self.close(Claimant::Former(holder), false);
        if let Some(at) = self.position(Claimant::Task(holder)) {
            self.claims.open[at].holder = Claimant::Former(holder);
        }
    }

    pub(in crate::mind) fn close(&mut self, holder: Claimant, is_done: bool) {
        if let Claimant::Task(holder) = holder {
            self.close(Claimant::Former(holder), false);
        }
        let Some(at) = self.position(holder) else { return };
        let claim = &self.claims.open[at];
        if claim.standing.is_live() {
            let is_granted = claim.standing != Standing::Waiting;
            if is_done && is_granted && (claim.terms.once > Nanos::ZERO || claim.terms.is_meeting())
            {
                self.claims.done.push(claim.number);
            }
            self.note(at, if is_granted { "releases" } else { "no longer waits for" }, &"");
            self.announce();
        }
        self.claims.open.remove(at);
    }

    pub(in crate::mind) fn suspend(&mut self, holder: Claimant) {
        let Some(at) = self.position(holder) else { return };
        self.claims.open[at].is_suspended = true;
        let OpenClaim { terms, standing, .. } = &self.claims.open[at];
        match (standing.is_live() && terms.gives_up, *standing) {
            (false, _) => {}
            (true, Standing::Met { .. }) => self.set(at, Standing::Refused(Refusal::Left)),
            (true, _) => {
                self.give_up(at);
                if let Claimant::Task(holder) = holder {
                    self.close(Claimant::Former(holder), false);
                }
            }
        }
        self.announce();
    }

    fn give_up(&mut self, at: usize) {
        self.note(at, "gives up", &" while it is suspended");
        let claim = &mut self.claims.open[at];
        // Its holder has set out for this one, so no other will do when it resumes.
        let had = claim.held().next().filter(|_| claim.terms.rule == ClaimRule::Any).cloned();
        if let Some(had) = had.filter(|it| claim.terms.wanted.iter().any(|w| w.resource == *it)) {
            claim.terms.wanted.retain(|wanted| wanted.resource == had);
        }
        (claim.standing, claim.deadline, claim.replaces) = (Standing::GivenUp, None, None);
    }

    pub(in crate::mind) fn resume(&mut self, holder: Claimant, now: Moment) {
        let Some(at) = self.position(holder) else { return };
        self.claims.open[at].is_suspended = false;
        if self.claims.open[at].standing == Standing::GivenUp {
            let (number, claim) = (self.next_number(), &mut self.claims.open[at]);
            (claim.number, claim.standing) = (number, Standing::Waiting);
            claim.wait_from(now);
            self.note(at, "asks again for", &"");
        }
        self.announce();
    }

    /// Says whether it holds anything of this kind.
    pub(in crate::mind) fn start_using(&mut self, kind: &str) -> bool {
        let mut holds_any = false;
        for at in 0..self.claims.open.len() {
            if self.claims.open[at].held().any(|resource| resource.kind() == kind) {
                holds_any = true;
                if !std::mem::replace(&mut self.claims.open[at].is_in_use, true) {
                    self.note(at, "starts using", &"");
                    self.announce();
                }
            }
        }
        holds_any
    }

    fn set(&mut self, at: usize, standing: Standing) {
        let had = self.claims.open[at].standing;
        if let Standing::Refused(why) = standing {
            let verb = if had == Standing::Waiting { "is refused" } else { "loses" };
            self.note(at, verb, &format_args!(", because {why}"));
        }
        let claim = &mut self.claims.open[at];
        (claim.standing, claim.replaces) = (standing, None);
        if standing != Standing::Waiting {
            claim.deadline = None;
        }
        match standing {
            Standing::Held(_) => self.note(at, "holds", &""),
            Standing::Met { partner, is_paused, .. } => {
                let verb = if is_paused { "pauses" } else { "holds" };
                self.note(at, verb, &format_args!(" with {partner}"));
            }
            _ => {}
        }
    }

    /// Takes a settlement's answer, and says whom to wake.
    pub(in crate::mind) fn answer(
        &mut self,
        number: u64,
        standing: Standing,
        now: Moment,
    ) -> Option<Claimant> {
        let is_it = |claim: &OpenClaim| claim.number == number && claim.standing.is_live();
        let at = self.claims.open.iter().position(is_it)?;
        // An agent that thinks seldom has yet to notice that its time has run out.
        let is_late = matches!(standing, Standing::Held(_))
            && self.claims.open[at].deadline.is_some_and(|deadline| deadline <= now.0);
        let standing = if is_late { Standing::Refused(Refusal::TimedOut) } else { standing };
        if is_late {
            self.announce();
        }
        self.set(at, standing);
        let claim = &mut self.claims.open[at];
        if let Standing::Met { is_paused: true, .. } = standing {
            claim.wait_from(now);
        }
        (standing != Standing::Waiting).then_some(claim.holder)
    }

    /// Refuses one claim whose time has run out by `now`, and gives its holder and that time.
    pub(in crate::mind) fn time_one_out(&mut self, now: Moment) -> Option<(Claimant, Moment)> {
        let deadline = self.claims.first_deadline().filter(|&deadline| deadline <= now.0)?;
        let at = self.claims.open.iter().position(|claim| claim.deadline == Some(deadline))?;
        self.set(at, Standing::Refused(Refusal::TimedOut));
        self.announce();
        Some((self.claims.open[at].holder, Moment(deadline)))
    }

    /// Refuses one claim that is live, or with `only_roles` one for a role, and gives its holder.
    pub(in crate::mind) fn lose_one(&mut self, only_roles: bool) -> Option<Claimant> {
        let at = self.claims.open.iter().position(|claim| {
            claim.standing.is_live() && !only_roles
                || claim.terms.rule == ClaimRule::Role
                    && !matches!(claim.standing, Standing::Refused(_))
        })?;
        self.set(at, Standing::Refused(Refusal::Left));
        self.announce();
        Some(self.claims.open[at].holder)
    }

    pub(in crate::mind) fn set_squad(&mut self, squad: Option<Address>) {
        self.claims.squad = squad;
    }

    /// For once a settlement has looked at them.
    pub(in crate::mind) fn mark_seen(&mut self) {
        self.claims.done.clear();
        *self.flags &= !CLAIM_NEWS;
    }
}
