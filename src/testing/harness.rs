//! Driving one task or state, with no game around it.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::mind::{MindEvent, Observer};
use crate::mind::{SavedChild, StoredEvent, catalog};
use crate::save::record::BareEvent;
use crate::save::{Versions, Wired, serde_as_wire, wire_versions};
use crate::{
    BoxedTask, FinishedTask, Game, Mind, Outcome, RegisteredState, RegisteredTask, State,
    StateContext, Subsystem, Task,
};

/// Drives one task, one state or a whole mind, and records every hook that runs.
///
/// ```
/// use npc_mind::{behaviour::Wait, prelude::*, testing::Harness};
/// use std::time::Duration;
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
///
/// let second = Duration::from_secs(1);
/// let mut harness = Harness::<Castle>::for_task(Subsystem::ACTION, Wait::new(3 * second));
/// assert_eq!(harness.run(&mut (), second, 10), Some(4));
/// assert_eq!(harness.outcome(), Some(Outcome::Done));
/// assert_eq!(harness.take_hooks().last().unwrap(), "npc_mind::Wait.on_finish(Done)");
/// ```
pub struct Harness<G: Game> {
    mind: Mind<G>,
}

impl<G: Game> Harness<G> {
    /// Runs `task` under a state that only watches. The generator's seed is 0.
    pub fn for_task(subsystem: Subsystem, task: impl RegisteredTask<G>) -> Self {
        let mut mind = Mind::new(Holder::watching(), 0);
        mind.queue_task(subsystem, task);
        Self::for_mind(mind)
    }

    /// Runs `state` as a mind's first state. The generator's seed is 0.
    pub fn for_state(state: impl RegisteredState<G>) -> Self {
        Self::for_mind(Mind::new(state, 0))
    }

    /// Runs a mind that the test has set up or restored.
    pub fn for_mind(mind: Mind<G>) -> Self {
        let mut harness = Self { mind };
        harness.take_hooks();
        harness
    }

    /// The mind, to read its memory, stack and queues.
    pub fn mind(&self) -> &Mind<G> {
        &self.mind
    }

    /// The mind, to send it events, make requests, take its mail or shut it down.
    pub fn mind_mut(&mut self) -> &mut Mind<G> {
        &mut self.mind
    }

    /// One think.
    pub fn think(&mut self, owner: &mut G::Owner<'_>, dt: Duration) {
        self.mind.think(owner, dt);
    }

    /// Thinks until the task under test has finished, or until no state is left.
    ///
    /// It returns how many thinks that took, or `None` if `most` were not enough.
    pub fn run(&mut self, owner: &mut G::Owner<'_>, dt: Duration, most: usize) -> Option<usize> {
        (1..=most).find(|_| {
            self.think(owner, dt);
            self.outcome().is_some() || self.mind.state_name().is_none()
        })
    }

    /// Pushes an idle state at the next think, which suspends whatever is running.
    pub fn suspend(&mut self) {
        self.mind.push_state(Holder::watching());
    }

    /// Ends the state that [`suspend`](Self::suspend) pushed, at the next think.
    pub fn resume(&mut self) {
        self.mind.end_state();
    }

    /// The hooks that have run since the last call, in order, such as `"Walk.init"` and
    /// `"Walk.on_finish(Done)"`. Those of a composite's children are there too.
    pub fn take_hooks(&mut self) -> Vec<String> {
        // The test may have put another mind in place, which has no log yet.
        let observers = self.mind.observers();
        let HookLog(mut hooks) = *observers.remove().unwrap_or_default();
        observers.add(Box::<HookLog>::default());
        hooks.retain(|hook| !hook.starts_with(NAME));
        hooks
    }

    /// How the first task to finish under [`for_task`](Self::for_task) ended, once it has.
    ///
    /// States hear nothing of interruptions, so look for those in [`take_hooks`](Self::take_hooks).
    pub fn outcome(&self) -> Option<Outcome> {
        self.holder()?.finished.as_ref().map(|&(_, outcome)| outcome)
    }

    /// That task as it ended, with any results in its fields.
    pub fn finished<T: Task<G>>(&self) -> Option<&T> {
        self.holder()?.finished.as_ref()?.0.get()
    }

    /// The events that reached the watching state of [`for_task`](Self::for_task). One that the
    /// task sends arrives a think later.
    pub fn events(&self) -> &[G::Event] {
        self.holder().map_or(&[], |holder| &holder.events)
    }

    fn holder(&self) -> Option<&Holder<G>> {
        self.mind.states().next()?.get()
    }
}

impl<G: Game> fmt::Debug for Harness<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Harness").field(&self.mind).finish()
    }
}

#[derive(Default)]
struct HookLog(Vec<String>);

impl Observer for HookLog {
    fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            MindEvent::StateHook { state, hook } => self.0.push(format!("{state}.{hook}")),
            MindEvent::TaskHook { task, hook, .. } => {
                self.0.push(format!("{task}.{}", hook.name()))
            }
            MindEvent::ThinkWasDefault => _ = self.0.pop(),
            _ => {}
        }
    }
}

const NAME: &str = "npc_mind::Harness";

/// The state that a task under test belongs to.
pub(crate) struct Holder<G: Game> {
    finished: Option<(BoxedTask<G>, Outcome)>,
    events: Vec<G::Event>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Holder")]
pub(crate) struct SavedHolder<'a> {
    finished: Option<(SavedChild<'a>, Outcome)>,
    events: Vec<BareEvent<'a>>,
}

impl<G: Game> Wired for Holder<G> {
    type Wire<'a> = SavedHolder<'a>;

    fn to_wire(&self) -> SavedHolder<'_> {
        let mut saved = SavedHolder { finished: None, events: Vec::new() };
        if let Some((task, outcome)) = &self.finished {
            saved.finished = Some((task.to_wire(), *outcome));
        }
        for event in &self.events {
            saved.events.push(BareEvent::Borrowed(event));
        }
        saved
    }

    fn from_wire(saved: SavedHolder<'static>) -> Self {
        let mut holder = Self::watching();
        if let Some((task, outcome)) = saved.finished {
            holder.finished = Some((BoxedTask::from_wire(task), outcome));
        }
        for event in saved.events {
            holder.events.push(event.into_box().take::<StoredEvent<G>>().0);
        }
        holder
    }
}

serde_as_wire!(Holder<G: Game>, SavedHolder<'_>, catalog::<G>);

impl<G: Game> Holder<G> {
    fn watching() -> Self {
        Self { finished: None, events: Vec::new() }
    }
}

impl<G: Game> Clone for Holder<G> {
    fn clone(&self) -> Self {
        Self { finished: self.finished.clone(), events: self.events.clone() }
    }
}

impl<G: Game> State<G> for Holder<G> {
    fn on_event(&mut self, _: &mut StateContext<G>, event: &G::Event) {
        self.events.push(event.clone());
    }

    fn on_task_finished(&mut self, _: &mut StateContext<G>, task: &FinishedTask<G>) {
        self.finished.get_or_insert_with(|| (task.to_boxed(), task.outcome()));
    }
}

impl<G: Game> RegisteredState<G> for Holder<G> {
    const NAME: &'static str = NAME;

    fn versions() -> Versions<Self> {
        wire_versions!(SavedHolder<'static>, catalog::<G>)
    }
}
