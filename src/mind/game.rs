//! The trait that names a game's own types and rules.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{StateContext, Subsystem, TaskContext, event_names};
use crate::registry::Registry;
use crate::save::Versions;

/// A game's own types, and the rules that all of its minds share.
///
/// Implement it on an empty struct. Only the three types are required. Each game has registered
/// names of its own, so a program may hold several.
pub trait Game: Sized + 'static {
    /// What the host lends for one think: the agent's body, and whatever else it may touch.
    ///
    /// It may borrow for `'a`, as an ECS query does. Where borrows have several lifetimes, use a
    /// trait object: `dyn Body + 'a`.
    type Owner<'a>: ?Sized;

    /// What an agent's states and tasks share. It is saved with them.
    type Memory: Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What the host, tasks and other agents send to a mind.
    type Event: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Up to twelve more subsystems, which take their turns after the usual four.
    ///
    /// Saves hold them by name, so a patch may add to this list or reorder it.
    const EXTRA_SUBSYSTEMS: &'static [Subsystem] = &[];

    /// How many subsystems take a turn in one think.
    const TURNS: Turns = Turns::One;

    /// How long a task can [put off being stopped](crate::Task::when_to_stop), on its mind's clock. After
    /// that it is stopped anyway, and a warning names it.
    const LONGEST_STOP: Duration = Duration::from_secs(5);

    /// Sees each event before the top state does, for what holds in any state: death, a stun.
    ///
    /// A change of state that it asks for applies first, so an event that it passes on goes to
    /// the new top state, once no task holds that change up. A mind with no state drops events without calling this.
    #[expect(unused_variables, reason = "the names show in the docs")]
    fn on_event(cx: &mut StateContext<Self>, event: &Self::Event) -> Delivery {
        Delivery::Pass
    }

    /// Whether a [`Crowd`](crate::Crowd) that delivers this event lets the agent think at the
    /// next update, instead of waiting for its think interval.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn is_urgent(event: &Self::Event) -> bool {
        false
    }

    /// What [`WaitForEvent`](crate::behaviour::WaitForEvent) and data files call this event.
    ///
    /// The default is its variant's name, as serde gives it. Where events are not an enum, write
    /// this and [`event_names`](Self::event_names) yourself.
    fn event_name(event: &Self::Event) -> &str {
        serde_variant::to_variant_name(event).unwrap_or_default()
    }

    /// Every name that [`event_name`](Self::event_name) gives, so that a wrong one can be caught.
    fn event_names() -> &'static [&'static str] {
        event_names::variants_of::<Self::Event>()
    }

    /// Runs when a [`Bark`](crate::behaviour::Bark) starts a line, to play or show it, and says
    /// how long that takes. The default is 60 ms for each character.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        Duration::from_millis(60 * line.text.chars().count() as u64)
    }

    /// Runs when such a line is cut off before its end, to stop its sound.
    #[expect(unused_variables, reason = "the names show in the docs")]
    fn on_bark_cut_off(cx: &mut TaskContext<Self>, line: &Line) {}

    /// Runs when `end_state` has left the stack empty, and may push another state.
    ///
    /// If it does not, the mind rests until the host gives it one.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn on_last_state_ended(cx: &mut StateContext<Self>) {}

    /// Adds tasks and states by hand, where `inventory` cannot run or no macro registers them.
    ///
    /// It runs once, before the first save, restore or look-up. Adding a type that a macro has
    /// also registered is harmless.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn register(registry: &mut Registry<Self>) {}

    /// The version of [`Memory`](Self::Memory), and its migrations. The default is version 1.
    fn memory_versions() -> Versions<Self::Memory> {
        Versions::new(1)
    }

    /// The version of [`Event`](Self::Event), and its migrations. The default is version 1.
    fn event_versions() -> Versions<Self::Event> {
        Versions::new(1)
    }
}

/// What a [`Bark`](crate::behaviour::Bark) says: see [`Game::on_bark_started`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The words, or the game's key for them.
    pub text: &'a str,
    /// How urgent it is.
    pub priority: i32,
}

/// How many subsystems take a turn in one think: see [`Game::TURNS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turns {
    /// The next one that has work, in round-robin order. A think then costs the same however
    /// much the agent is doing.
    One,
    /// Each one that has work, in order from [`Subsystem::SENSES`].
    All,
}

/// Whether an event goes on to the top state after [`Game::on_event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// The top state gets it next.
    Pass,
    /// It has been dealt with. The top state neither sees it nor wakes.
    Consume,
}
