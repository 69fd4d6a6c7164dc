//! Level scripting: actions that fire at a time, or when a name is raised.
//!
//! ```
//! use npc_mind::trigger::{Trigger, Triggers, When};
//! use std::time::Duration;
//!
//! let second = Duration::from_secs(1);
//! let mut triggers = Triggers::new();
//! triggers.add(Trigger::new(When::named("alarm").with_delay(second * 2), "send guards"))?;
//! triggers.raise("alarm");
//!
//! let mut done = Vec::new();
//! for _ in 0..3 {
//!     triggers.update(second, |action, firing| done.push((*action, firing.now())));
//! }
//! assert_eq!(done, [("send guards", second * 3)]);
//! # Ok::<(), npc_mind::trigger::TriggerError>(())
//! ```

mod action;
mod definition;
mod firing;
mod limit;
mod ready_made;
mod saved;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::time::Duration;

pub use action::{Action, ActionContext, BoxedAction, RegisteredAction, TriggerGame};
pub use definition::{Trigger, TriggerError, TriggerId, When};
pub use firing::{Firing, Loaded, Report};
pub use ready_made::{Actions, Cancel, Raise};
use serde::{Deserialize, Serialize};

use crate::generator::Generator;
use crate::time::Nanos;

/// Triggers that wait for a time or a name, each with an action of type `A`.
///
/// If `A` has serde's traits, so does this: store it with [`save`](crate::save).
pub struct Triggers<A> {
    now: Nanos,
    next_id: u64,
    armed: BTreeMap<TriggerId, Armed<A>>,
    raised: VecDeque<String>,
    /// An action borrows all the triggers, so it draws from a copy, which then replaces this.
    rng: Generator,
    limit: u32,
    dropped: u64,
    /// Whether a drop has been logged since an update last started or ended.
    has_warned: bool,
    /// The sum of [`Armed::delayed`].
    delayed: usize,
    /// The first moment of each trigger that has one and is not paused.
    timed: BTreeSet<(Nanos, TriggerId)>,
    listening: Index,
    labelled: Index,
    /// During an update, the part of `timed` that was due at its start. What an action arms is
    /// not in it, so no chain of triggers can keep an update going.
    due: BTreeSet<(Nanos, TriggerId)>,
    running: Option<Running>,
    recording: Option<Box<firing::Recording<A>>>,
}

/// An update that is under way.
#[derive(Clone, Copy)]
struct Running {
    /// The trigger whose action was called last.
    firing: Option<TriggerId>,
    armed_at_start: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Armed<A> {
    trigger: Trigger<A>,
    is_listening: bool,
    /// When it fires, soonest first; or while paused, in how long. A name that repeats with a
    /// delay can have several.
    moments: VecDeque<Nanos>,
    is_paused: bool,
}

impl<A> Armed<A> {
    /// How many times it has heard its name and has yet to fire.
    fn delayed(&self) -> usize {
        self.trigger.condition().name().map_or(0, |_| self.moments.len())
    }
}

/// Triggers by a name or a label.
#[derive(Clone, Default)]
struct Index(BTreeMap<String, BTreeSet<TriggerId>>);

impl Index {
    fn add(&mut self, key: &str, id: TriggerId) {
        match self.0.get_mut(key) {
            Some(ids) => _ = ids.insert(id),
            None => _ = self.0.insert(key.to_owned(), [id].into()),
        }
    }

    fn remove(&mut self, key: &str, id: TriggerId) {
        if self.0.get_mut(key).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.0.remove(key);
        }
    }

    fn count(&self, key: &str) -> usize {
        self.0.get(key).map_or(0, BTreeSet::len)
    }

    fn first_from(&self, key: &str, from: TriggerId) -> Option<TriggerId> {
        self.0.get(key)?.range(from..).next().copied()
    }
}

impl<A> Triggers<A> {
    /// No triggers, at time zero.
    pub fn new() -> Self {
        Self {
            now: Nanos::ZERO,
            next_id: 1,
            armed: BTreeMap::new(),
            raised: VecDeque::new(),
            rng: Generator::new(0),
            limit: limit::DEFAULT_LIMIT,
            dropped: 0,
            has_warned: false,
            delayed: 0,
            timed: BTreeSet::new(),
            listening: Index::default(),
            labelled: Index::default(),
            due: BTreeSet::new(),
            running: None,
            recording: None,
        }
    }

    /// Seeds the generator that actions draw from as [`rng`](Firing::rng). Without this, the seed
    /// is 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { rng: Generator::new(seed), ..self }
    }

    /// Arms a trigger. It fails if a condition is bad, such as a period of zero, or if an action
    /// adds it beyond [the limit](Self::with_limit).
    pub fn add(&mut self, trigger: Trigger<A>) -> Result<TriggerId, TriggerError> {
        let checked = trigger.loaded_by.iter().chain([&trigger.when]).try_for_each(When::check);
        checked.map_err(|cause| TriggerError::BadWhen { cause: cause.to_owned() })?;
        self.arm(trigger).ok_or(TriggerError::TooMany { limit: self.limit })
    }

    /// Queues a name. In the next update it fires each trigger that waits on it. It is
    /// [dropped](Self::dropped) if as many names wait as [the limit](Self::with_limit) allows.
    pub fn raise(&mut self, name: impl Into<String>) {
        let (name, limit) = (name.into(), self.limit());
        if self.raised.len() < limit {
            self.raised.push_back(name);
        } else {
            self.count_dropped(1, format_args!("the name `{name}`, because {limit} names wait"));
        }
    }

    /// Removes a trigger, with any firing that it has under way. It is `None` if there is none.
    pub fn cancel(&mut self, id: TriggerId) -> Option<Trigger<A>> {
        self.unlist(id);
        let armed = self.armed.remove(&id)?;
        self.delayed -= armed.delayed();
        let trigger = armed.trigger;
        trigger.label.iter().for_each(|label| self.labelled.remove(label, id));
        Some(trigger)
    }

    /// Cancels every trigger that has this label, and says how many that was.
    pub fn cancel_labelled(&mut self, label: &str) -> usize {
        let ids = self.labelled.0.remove(label).unwrap_or_default();
        ids.into_iter().filter_map(|id| self.cancel(id)).count()
    }

    /// Stops a trigger's time, and makes it deaf to names. One that repeats, and is paused by its
    /// own action, drops any further firings of that update.
    pub fn pause(&mut self, id: TriggerId) -> Result<(), TriggerError> {
        let (now, is_firing) = (self.now, self.running.is_some_and(|it| it.firing == Some(id)));
        let own = self.armed.get(&id).filter(|_| is_firing);
        let period = own.and_then(|armed| armed.trigger.condition().period()).unwrap_or_default();
        self.set_paused(id, true, |due| if due <= now { period } else { due - now })
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self, id: TriggerId) -> Result<(), TriggerError> {
        let now = self.now;
        self.set_paused(id, false, |left| now + left)
    }

    /// Whether a trigger is paused. It is `None` if it is gone.
    pub fn is_paused(&self, id: TriggerId) -> Option<bool> {
        self.armed.get(&id).map(|armed| armed.is_paused)
    }

    /// The clock: the sum of the `dt` of every update so far.
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// How many triggers wait.
    pub fn len(&self) -> usize {
        self.armed.len()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.armed.is_empty()
    }

    /// The action of a trigger that waits.
    pub fn action(&self, id: TriggerId) -> Option<&A> {
        self.armed.get(&id).map(|armed| &armed.trigger.action)
    }

    /// How long until a trigger fires. It is `None` if it is gone, or waits for a name.
    pub fn time_left(&self, id: TriggerId) -> Option<Duration> {
        let armed = self.armed.get(&id)?;
        let from = if armed.is_paused { Nanos::ZERO } else { self.now };
        Some((*armed.moments.front()? - from).into())
    }

    /// Every trigger that waits, in the order added.
    pub fn iter(&self) -> impl Iterator<Item = (TriggerId, &A)> {
        self.armed.iter().map(|(&id, armed)| (id, &armed.trigger.action))
    }

    /// Adds a trigger whose conditions have been checked, unless the limit drops it.
    pub(crate) fn arm(&mut self, trigger: Trigger<A>) -> Option<TriggerId> {
        if !self.has_room() {
            // Describing the condition allocates, and only the first drop is logged.
            let when = fmt::from_fn(|f| f.write_str(&trigger.condition().words()));
            let limit = self.limit();
            let what = format_args!("a new trigger ({when}), because {limit} triggers wait");
            self.count_dropped(1, what);
            return None;
        }
        let (id, first) = (TriggerId(self.next_id), trigger.condition().first_moment(self.now));
        self.next_id += 1;
        let (is_listening, moments) = (first.is_none(), first.into_iter().collect());
        self.insert(id, Armed { trigger, is_listening, moments, is_paused: false });
        Some(id)
    }

    fn insert(&mut self, id: TriggerId, armed: Armed<A>) {
        armed.trigger.label.iter().for_each(|label| self.labelled.add(label, id));
        self.delayed += armed.delayed();
        self.armed.insert(id, armed);
        self.list(id);
    }

    fn set_paused(
        &mut self,
        id: TriggerId,
        paused: bool,
        convert: impl Fn(Nanos) -> Nanos,
    ) -> Result<(), TriggerError> {
        if self.armed.get(&id).ok_or(TriggerError::NoSuchTrigger(id))?.is_paused != paused {
            self.change(id, |armed| {
                armed.is_paused = paused;
                armed.moments.iter_mut().for_each(|moment| *moment = convert(*moment));
            });
        }
        Ok(())
    }

    fn change(&mut self, id: TriggerId, edit: impl FnOnce(&mut Armed<A>)) {
        self.unlist(id);
        if let Some(armed) = self.armed.get_mut(&id) {
            self.delayed -= armed.delayed();
            edit(armed);
            self.delayed += armed.delayed();
        }
        self.list(id);
    }

    fn list(&mut self, id: TriggerId) {
        let Some(armed) = self.armed.get(&id).filter(|armed| !armed.is_paused) else { return };
        self.timed.extend(armed.moments.front().map(|&moment| (moment, id)));
        if let Some(name) = armed.trigger.condition().name().filter(|_| armed.is_listening) {
            self.listening.add(name, id);
        }
    }

    fn unlist(&mut self, id: TriggerId) {
        let Some(armed) = self.armed.get(&id) else { return };
        if let Some(&moment) = armed.moments.front() {
            self.timed.remove(&(moment, id));
            self.due.remove(&(moment, id));
        }
        armed.trigger.condition().name().iter().for_each(|name| self.listening.remove(name, id));
    }
}

/// A clone that an action makes has yet to fire the rest of that update.
impl<A: Clone> Clone for Triggers<A> {
    fn clone(&self) -> Self {
        Self {
            armed: self.armed.clone(),
            raised: self.raised.clone(),
            rng: self.rng.clone(),
            timed: &self.timed | &self.due,
            listening: self.listening.clone(),
            labelled: self.labelled.clone(),
            due: BTreeSet::new(),
            running: None,
            recording: None,
            ..*self
        }
    }
}

impl<A> Default for Triggers<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A> fmt::Debug for Triggers<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Triggers")
            .field("len", &self.len())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
