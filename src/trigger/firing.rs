//! One update, which fires the timed triggers and then the named, and recording what it does.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::{Running, Trigger, TriggerId, Triggers};
use crate::generator::Generator;
use crate::save::show::Shown;
use crate::time::Nanos;
use crate::trace::{MarkKind, Part, Recorder, Style, Text, TrackWriter};

/// The most calls that one repeating trigger gets in an update.
const MAX_CALLS: u64 = 1000;

/// A trigger as it fires.
pub struct Firing<'a, A> {
    /// All the triggers, to raise names and to add, pause or cancel any. This one is among them
    /// only if it will fire again.
    pub triggers: &'a mut Triggers<A>,
    /// The random numbers of these triggers, which all of their actions share and which are saved
    /// with them. [`Triggers::with_seed`] seeds them.
    pub rng: &'a mut Generator,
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
    /// How many due triggers and waiting names were left for the next update, because this one
    /// reached [the limit](Triggers::with_limit). Any are also logged as a warning.
    pub postponed: usize,
    /// How many firings of repeating triggers got no call of their own, and are in the
    /// [`count`](Firing::count) of another. Any are also logged as a warning.
    pub merged: u64,
}

impl Report {
    fn warn(&self, limit: u32) {
        let Self { postponed, merged, .. } = *self;
        if postponed > 0 {
            log::warn!(
                "an update of triggers reached its limit of {limit} firings, so {postponed} \
                 triggers and names wait for the next"
            );
        }
        if merged > 0 {
            log::warn!(
                "a repeating trigger gets at most {MAX_CALLS} calls in an update, so {merged} \
                 firings are only in the `count()` of another"
            );
        }
    }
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
    /// update. So an update always ends. What is beyond [the limit](Self::with_limit) of either
    /// step waits too.
    pub fn update(&mut self, dt: Duration, act: impl FnMut(&A, &mut Firing<'_, A>)) -> Report {
        self.run_update(dt.into(), act, |update| {
            update.fire_timed(update.triggers.now);
            update.fire_named();
        })
    }

    /// Fires only the triggers that are due at time zero, to set a level up before its first frame.
    ///
    /// No time passes, and names wait for the first [`update`](Self::update), even those that
    /// these actions raise. A trigger that has fired here does not fire again for time zero.
    pub fn start(&mut self, act: impl FnMut(&A, &mut Firing<'_, A>)) -> Report {
        self.run_update(Nanos::ZERO, act, |update| update.fire_timed(Nanos::ZERO))
    }

    fn run_update<F>(&mut self, dt: Nanos, act: F, steps: fn(&mut Update<A, F>)) -> Report {
        if self.running.is_some() {
            log::error!("ignored an update of triggers from inside their own");
            return Report::default();
        }
        self.now = self.now + dt;
        self.recording.iter_mut().for_each(|it| it.track.set_own_clock(self.now));
        self.running = Some(Running { firing: None, armed_at_start: self.len() });
        self.has_warned = false;
        let mut update = Update { triggers: self, act, lent_rng: None, report: Report::default() };
        steps(&mut update);
        update.report.warn(update.triggers.limit);
        std::mem::take(&mut update.report)
    }
}

struct Update<'a, A, F> {
    triggers: &'a mut Triggers<A>,
    act: F,
    /// The copy of the generator that an action has, while it runs.
    lent_rng: Option<Generator>,
    report: Report,
}

impl<A: Clone, F: FnMut(&A, &mut Firing<'_, A>)> Update<'_, A, F> {
    /// Fires what is due by the moment `until`.
    fn fire_timed(&mut self, until: Nanos) {
        let Triggers { timed, due, .. } = &mut *self.triggers;
        while timed.first().is_some_and(|&(moment, _)| moment <= until) {
            due.extend(timed.pop_first());
        }
        for _ in 0..self.triggers.limit() {
            let Triggers { armed, due, timed, delayed, .. } = &mut *self.triggers;
            let Some((moment, id)) = due.pop_first() else { break };
            let Some(armed) = armed.get_mut(&id) else { continue };
            *delayed -= armed.delayed().min(1);
            armed.moments.pop_front();
            // Otherwise each trigger in turn could keep the memory of a whole flood.
            if armed.moments.capacity() > 4 * (armed.moments.len() + 4) {
                armed.moments.shrink_to(2 * armed.moments.len());
            }
            let mut count = 1;
            if let Some(period) = armed.trigger.condition().period() {
                count += (until - moment).whole_periods(period).0.saturating_sub(MAX_CALLS - 1);
                let next =
                    moment + Nanos::saturating(u128::from(count) * u128::from(period.count()));
                // The clock stops at its end, and so does a trigger that repeats.
                armed.moments.extend((next < Nanos::NEVER).then_some(next));
            }
            if let Some(&next) = armed.moments.front() {
                if next <= until { due } else { timed }.insert((next, id));
            }
            self.fire(id, count);
        }
        self.report.postponed += self.triggers.due.len();
    }

    fn fire_named(&mut self) {
        let mut heard = 0;
        for left in (1..=self.triggers.raised.len()).rev() {
            // A name reaches all of its triggers in one update, so the first goes whatever it costs.
            let Some(name) = self.triggers.raised.front() else { break };
            let listeners = self.triggers.listening.count(name);
            if heard > 0 && heard + listeners > self.triggers.limit() {
                self.report.postponed += left;
                break;
            }
            heard += listeners;

            let Some(name) = self.triggers.raised.pop_front() else { break };
            self.triggers.recording.iter().for_each(|recording| recording.name(&name));
            let (mut from, end) = (TriggerId(0), TriggerId(self.triggers.next_id));
            while let Some(id) =
                self.triggers.listening.first_from(&name, from).filter(|&id| id < end)
            {
                from = TriggerId(id.0 + 1);
                self.hear(id, &name);
            }
        }
    }

    fn hear(&mut self, id: TriggerId, name: &str) {
        let (now, limit) = (self.triggers.now, self.triggers.limit());
        let Some(armed) = self.triggers.armed.get(&id) else { return };
        let (repeats, delay) =
            (armed.trigger.condition().repeats(), armed.trigger.condition().delay());
        let is_now = delay == Nanos::ZERO;
        if !is_now && !armed.moments.is_empty() && self.triggers.delayed >= limit {
            let what = format_args!("a delayed firing for `{name}`, because {limit} of them wait");
            return self.triggers.count_dropped(1, what);
        }
        self.triggers.change(id, |armed| {
            armed.is_listening = repeats;
            armed.moments.extend((!is_now).then_some(now + delay));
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
            // It is `None` if an earlier action has put other triggers in the place of these.
            let armed_at_start = triggers.running.map_or(triggers.len(), |it| it.armed_at_start);
            triggers.running = Some(Running { firing: Some(id), armed_at_start });
            self.report.firings += 1;
            self.report.merged = self.report.merged.saturating_add(count - 1);
            let rng = self.lent_rng.insert(triggers.rng.clone());
            (self.act)(&trigger.action, &mut Firing { triggers, rng, id, count });
            self.take_rng_back();
        } else {
            if count > 1 {
                let what =
                    format_args!("the loads of trigger #{} beyond {MAX_CALLS} in one update", id.0);
                triggers.count_dropped(count - 1, what);
            }
            trigger.loaded_by.remove(0);
            self.report.loaded.extend(triggers.arm(trigger).map(|new| Loaded { id: new, by: id }));
        }
    }
}

impl<A, F> Update<'_, A, F> {
    fn take_rng_back(&mut self) {
        // Triggers that the action has put in the place of these keep their own generator.
        if let Some(rng) = self.lent_rng.take().filter(|_| self.triggers.running.is_some()) {
            self.triggers.rng = rng;
        }
    }
}

// What is still due, after a panic in an action or at the limit, fires in the next update.
impl<A, F> Drop for Update<'_, A, F> {
    fn drop(&mut self) {
        self.take_rng_back();
        let Triggers { timed, due, running, has_warned, .. } = &mut *self.triggers;
        timed.extend(std::mem::take(due));
        (*running, *has_warned) = (None, false);
    }
}

pub(super) struct Recording<A> {
    track: TrackWriter,
    show: fn(&A) -> Shown,
}

/// Recording.
impl<A> Triggers<A> {
    /// Records these triggers from now on, on the track `name`: each name as it is delivered, and
    /// each firing with its condition and its action.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>)
    where
        A: Serialize,
    {
        self.stop_recording();
        let track = recorder.open(Part::Triggers, &name.into(), self.now);
        self.recording = Some(Box::new(Recording { track, show: |action| Shown::new(action) }));
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        self.recording = None;
    }
}

impl<A> Recording<A> {
    #[cold]
    fn name(&self, name: &str) {
        self.track.mark(MarkKind::Event(None), name.to_owned(), name.to_owned());
    }

    #[cold]
    fn firing(&self, id: TriggerId, trigger: &Trigger<A>) {
        let name = trigger.label.clone().unwrap_or_else(|| format!("#{}", id.0));
        let verb = if trigger.loaded_by.is_empty() { "fires " } else { "loads " };
        let action = self.track.texts().text_of_save((self.show)(&trigger.action), Style::Whole);
        let when = format!(", {}", trigger.condition().words());
        self.track.mark(MarkKind::Note, name, Text::join([verb.into(), action, when.into()]));
    }
}
