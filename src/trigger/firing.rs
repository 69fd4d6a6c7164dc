//! One update: the timed triggers, and then the named.

use std::fmt;
use std::time::Duration;

use super::{MAX_PENDING, TriggerId, Triggers};
use crate::time::Nanos;

/// The most calls that one repeating trigger gets in an update.
const MAX_CALLS: u64 = 1000;

/// A trigger as it fires.
pub struct Firing<'a, A> {
    /// All the triggers, to raise names and to add, pause or cancel any. This one is among them
    /// only if it will fire again.
    pub triggers: &'a mut Triggers<A>,
    pub(super) id: TriggerId,
    pub(super) count: u64,
}

impl<A> Firing<'_, A> {
    /// The trigger's id.
    pub fn id(&self) -> TriggerId {
        self.id
    }

    /// The clock, which is the same for every firing of an update.
    pub fn now(&self) -> Duration {
        self.triggers.now()
    }

    /// How many firings this call stands for. It is 1, unless one update spans over 1,000 periods:
    /// then the first call stands for the excess too.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl<A> fmt::Debug for Firing<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Firing").field("id", &self.id).finish_non_exhaustive()
    }
}

/// What happened in one [`Triggers::update`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many times an action was called.
    pub firings: usize,
    /// The triggers that load triggers armed, in order.
    pub loaded: Vec<Loaded>,
}

/// A trigger that a load trigger has armed: see [`Report::loaded`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The new trigger.
    pub id: TriggerId,
    /// The load trigger that fired.
    pub by: TriggerId,
}

impl<A: Clone> Triggers<A> {
    /// Lets `dt` pass, and calls `act` for each trigger that fires.
    ///
    /// 1. Timed triggers fire, by their time and then in the order added.
    /// 2. Each name that is waiting by then fires its triggers, in the order added.
    ///
    /// A timed trigger that an action arms, and a name that is raised in step 2, wait for the next
    /// update. So an update always ends.
    pub fn update(&mut self, dt: Duration, act: impl FnMut(&A, &mut Firing<'_, A>)) -> Report {
        if self.firing.is_some() {
            log::error!("ignored an update of triggers from inside their own");
            return Report::default();
        }
        self.now = self.now + dt.into();
        self.recording.iter_mut().for_each(|recording| recording.tape.set_own_clock(self.now));
        let mut update = Update { triggers: self, act, report: Report::default() };
        update.fire_timed();
        update.fire_named();
        std::mem::take(&mut update.report)
    }
}

struct Update<'a, A, F> {
    triggers: &'a mut Triggers<A>,
    act: F,
    report: Report,
}

impl<A: Clone, F: FnMut(&A, &mut Firing<'_, A>)> Update<'_, A, F> {
    fn fire_timed(&mut self) {
        let Triggers { now, timed, due, .. } = &mut *self.triggers;
        let now = *now;
        while timed.first().is_some_and(|&(moment, _)| moment <= now) {
            due.extend(timed.pop_first());
        }
        while let Some((moment, id)) = self.triggers.due.pop_first() {
            let Some(armed) = self.triggers.armed.get_mut(&id) else { continue };
            armed.moments.pop_front();
            let mut count = 1;
            if let Some(period) = armed.trigger.condition().period() {
                count += (now - moment).whole_periods(period).0.saturating_sub(MAX_CALLS - 1);
                let next =
                    moment + Nanos::saturating(u128::from(count) * u128::from(period.count()));
                // The clock stops at its end, and so does a trigger that repeats.
                armed.moments.extend((next < Nanos::NEVER).then_some(next));
            }
            if let Some(&next) = armed.moments.front() {
                let Triggers { due, timed, .. } = &mut *self.triggers;
                if next <= now { due } else { timed }.insert((next, id));
            }
            self.fire(id, count);
        }
    }

    fn fire_named(&mut self) {
        for _ in 0..self.triggers.raised.len() {
            let Some(name) = self.triggers.raised.pop_front() else { break };
            self.triggers.recording.iter().for_each(|recording| recording.name(&name));
            let (mut from, end) = (TriggerId(0), TriggerId(self.triggers.next_id));
            while let Some(id) =
                self.triggers.listening.first_from(&name, from).filter(|&id| id < end)
            {
                from = TriggerId(id.0 + 1);
                self.hear(id);
            }
        }
    }

    fn hear(&mut self, id: TriggerId) {
        let (now, mut is_now) = (self.triggers.now, false);
        self.triggers.change(id, |armed| {
            let when = armed.trigger.condition();
            (armed.is_listening, is_now) = (when.repeats(), when.delay() == Nanos::ZERO);
            if !is_now && armed.moments.len() < MAX_PENDING {
                armed.moments.push_back(now + when.delay());
                if armed.moments.len() == MAX_PENDING {
                    log::warn!("a trigger has {MAX_PENDING} delayed firings, and drops any more");
                }
            }
        });
        if is_now {
            self.fire(id, 1);
        }
    }

    /// A trigger with nothing left to wait for goes first, so a panic cannot fire it twice.
    fn fire(&mut self, id: TriggerId, count: u64) {
        let triggers = &mut *self.triggers;
        let goes_on =
            triggers.armed.get(&id).filter(|it| it.is_listening || !it.moments.is_empty());
        let trigger = goes_on.map(|armed| armed.trigger.clone());
        let Some(mut trigger) = trigger.or_else(|| triggers.cancel(id)) else { return };
        triggers.recording.iter().for_each(|recording| recording.firing(id, &trigger));
        if trigger.loaded_by.is_empty() {
            triggers.firing = Some((id, triggers.firing.map_or(0, |(_, raised)| raised)));
            self.report.firings += 1;
            (self.act)(&trigger.action, &mut Firing { triggers, id, count });
        } else {
            trigger.loaded_by.remove(0);
            self.report.loaded.push(Loaded { id: triggers.arm(trigger), by: id });
        }
    }
}

// After a panic in an action, the rest fire in the next update.
impl<A, F> Drop for Update<'_, A, F> {
    fn drop(&mut self) {
        let Triggers { timed, due, firing, .. } = &mut *self.triggers;
        timed.extend(std::mem::take(due));
        *firing = None;
    }
}
