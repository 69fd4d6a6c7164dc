//! Changing a perception: taking reports and hearsay, letting time pass, and making room.

use smallvec::SmallVec;

use super::trace::{Crossing, News, Trace};
use super::{Contact, Detection, Perception};
use crate::Address;
use crate::kept_name::KeptName;
use crate::time::Nanos;

/// For one subject. Beyond these, it is the limit on retellings that ends an echo.
const MOST_WITNESSES: usize = 16;

/// A perception that is open to changes at one moment.
pub(super) struct Update<'a, P> {
    /// Its traces are taken out, so that they can change while its settings are read.
    settings: &'a mut Perception<P>,
    traces: Vec<Trace<P>>,
    agent: Address,
    now: Nanos,
    crossings: Vec<(Crossing, Contact<P>)>,
    /// The highest awareness of a subject that is sensed, or that there has just been news of.
    excitement: f32,
}

/// What has come of an [`Update`].
pub(super) struct Updated<P> {
    /// In order.
    pub(super) crossings: Vec<(Crossing, Contact<P>)>,
    pub(super) excitement: f32,
    pub(super) senses_any: bool,
    pub(super) next_crossing: Option<Nanos>,
}

impl<P> Drop for Update<'_, P> {
    fn drop(&mut self) {
        self.settings.traces = std::mem::take(&mut self.traces);
    }
}

impl<'a, P: Clone> Update<'a, P> {
    pub(super) fn new(settings: &'a mut Perception<P>, agent: Address, now: Nanos) -> Self {
        let traces = std::mem::take(&mut settings.traces);
        let mut this =
            Self { settings, traces, agent, now, crossings: Vec::new(), excitement: 0.0 };
        this.catch_up();
        this
    }

    pub(super) fn finish(mut self) -> Updated<P> {
        // The capacity may have been lowered.
        while self.traces.len() > self.settings.capacity.into()
            && let Some(least) = self.least()
        {
            self.forget_at(least);
        }
        self.catch_up();
        Updated {
            crossings: std::mem::take(&mut self.crossings),
            excitement: self.excitement,
            senses_any: self.traces.iter().any(Trace::is_sensed),
            next_crossing: self.first_crossing().map(|(at, ..)| at),
        }
    }

    fn first_crossing(&self) -> Option<(Nanos, Crossing, usize)> {
        let crossing = |(position, trace): (usize, &Trace<P>)| {
            trace.next_crossing(self.settings).map(|(at, crossing)| (at, crossing, position))
        };
        self.traces.iter().enumerate().filter_map(crossing).min_by_key(|&(at, ..)| at)
    }

    fn catch_up(&mut self) {
        while let Some((at, crossing, position)) = self.first_crossing()
            && at <= self.now
        {
            self.cross(position, crossing, at);
        }
        for trace in self.traces.iter().filter(|trace| trace.is_sensed()) {
            self.excitement = self.excitement.max(trace.awareness(self.settings, self.now));
        }
    }

    fn cross(&mut self, position: usize, crossing: Crossing, at: Nanos) {
        let trace = &mut self.traces[position];
        match crossing {
            Crossing::Gained => (trace.is_aware, trace.was_gained) = (true, true),
            Crossing::Lost => trace.lose(self.settings, at),
            Crossing::Forgotten => {}
        }
        if trace.was_gained {
            self.crossings.push((crossing, trace.contact(self.settings, at)));
        }
        if crossing == Crossing::Forgotten {
            self.traces.remove(position);
        }
    }

    fn forget_at(&mut self, position: usize) {
        if self.traces[position].is_aware {
            self.cross(position, Crossing::Lost, self.now);
        }
        self.cross(position, Crossing::Forgotten, self.now);
    }

    pub(super) fn forget(&mut self, subject: Address) {
        self.position(subject).into_iter().for_each(|position| self.forget_at(position));
    }

    fn position(&self, subject: Address) -> Option<usize> {
        self.traces.iter().position(|trace| trace.subject == subject)
    }

    /// See [`Perception::with_capacity`]. The bits of a number that is not negative have its order.
    fn rank(&self, trace: &Trace<P>) -> (bool, u32, std::cmp::Reverse<Nanos>) {
        let weight = if trace.is_sensed() {
            trace.strength
        } else {
            trace.awareness(self.settings, self.now)
        };
        (trace.is_sensed(), weight.to_bits(), std::cmp::Reverse(trace.age(self.now)))
    }

    fn least(&self) -> Option<usize> {
        (0..self.traces.len()).rev().min_by_key(|&at| self.rank(&self.traces[at]))
    }

    /// Says whether there was room for it.
    fn admit(&mut self, new: Trace<P>) -> bool {
        if self.traces.len() >= self.settings.capacity.into() {
            match self.least().filter(|&least| self.rank(&self.traces[least]) < self.rank(&new)) {
                Some(least) => self.forget_at(least),
                None => return false,
            }
        }
        self.excitement = self.excitement.max(new.awareness(self.settings, self.now));
        self.traces.push(new);
        true
    }

    pub(super) fn sense(&mut self, sense: &'static str, mut detected: SmallVec<[Detection<P>; 4]>) {
        let (sense, news) = (KeptName::Kept(sense), News::first_hand(self.agent, self.now));
        // So that nothing follows from the order in which the game has found them.
        detected.retain(|it| it.strength > 0.0);
        detected.sort_by(|a, b| b.strength.total_cmp(&a.strength).then(a.subject.cmp(&b.subject)));
        for trace in &mut self.traces {
            let found = detected.iter().find(|it| it.subject == trace.subject);
            let mut senses = trace.senses.clone();
            senses.retain(|(name, _)| *name != sense);
            if found.is_none() && senses.len() == trace.senses.len() {
                continue;
            }
            senses.extend(found.map(|it| (sense.clone(), it.strength)));
            let strength = senses.iter().map(|&(_, strength)| strength).reduce(f32::max);
            if strength != trace.is_sensed().then_some(trace.strength) {
                trace.anchor(self.settings, self.now);
            }
            (trace.senses, trace.strength) = (senses, strength.unwrap_or(trace.strength));
            trace.news = news;
            found.into_iter().for_each(|it| trace.place = it.place.clone());
        }
        for Detection { subject, place, strength } in detected {
            if self.position(subject).is_none() {
                let mut new = Trace::new(subject, place, strength, news);
                new.senses.push((sense.clone(), strength));
                self.admit(new);
            }
        }
    }

    pub(super) fn notice(&mut self, Detection { subject, place, strength }: Detection<P>) {
        if strength > 0.0 {
            let known = self.position(subject).map(|at| &self.traces[at]);
            let before = known.map_or(0.0, |trace| trace.awareness(self.settings, self.now));
            let news = News::first_hand(self.agent, self.now);
            self.learn(Trace::new(subject, place, strength, news), before + strength);
        }
    }

    /// Says whether it has taken the place.
    pub(super) fn hear_of(&mut self, told: &Contact<P>) -> bool {
        let (source, time, age) = (told.source, Nanos::from(told.time), Nanos::from(told.age));
        let known = self.position(told.subject).map_or(&[][..], |at| &self.traces[at].witnesses);
        // Minds that were never given an address cannot tell their own news by it.
        let is_own = source == self.agent && source != Address::default();
        if is_own
            || told.retold >= self.settings.retellings
            || age >= self.settings.forget_after.into()
            || known.iter().any(|&(witness, latest)| witness == source && latest >= time)
        {
            return false;
        }
        let news = News { source, time, retold: told.retold + 1, learnt: self.now, age };
        let strength = if told.strength > 0.0 { told.strength.min(f32::MAX) } else { 0.0 };
        let heard = Trace::new(told.subject, told.place.clone(), strength, news);
        // What the teller is aware of is worth being aware of, though its awareness may have begun to fall.
        let is_taken = self
            .learn(heard, told.awareness.max(if told.is_aware { self.settings.gain } else { 0.0 }));
        let Some(at) = self.position(told.subject) else { return false };
        let witnesses = &mut self.traces[at].witnesses;
        witnesses.retain(|&(witness, _)| witness != source);
        witnesses.drain(..witnesses.len().saturating_sub(MOST_WITNESSES - 1));
        witnesses.push((source, time));
        is_taken
    }

    /// Raises the awareness, and takes the place from `new` unless it knows a later one. It says whether it has.
    fn learn(&mut self, mut new: Trace<P>, awareness: f32) -> bool {
        let (settings, now) = (&*self.settings, self.now);
        let Some(at) = self.position(new.subject) else {
            new.raise_to(awareness, settings, now);
            return self.admit(new);
        };
        let trace = &mut self.traces[at];
        trace.raise_to(awareness, settings, now);
        self.excitement = self.excitement.max(trace.awareness(settings, now));
        let is_later = !trace.is_sensed() && new.age(now) <= trace.age(now);
        if is_later {
            (trace.place, trace.news, trace.strength) = (new.place, new.news, new.strength);
        }
        is_later
    }
}
