//! The components that give an entity a mind, or only an address.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;
use std::time::Duration;

use bevy_ecs::prelude::*;
use npc_mind::Mind;
use npc_mind::crowd::Group;

use crate::{BevyGame, Npcs, life_cycle};

/// Makes an entity an NPC. When it is inserted, its mind moves into [`Npcs`], where it gets an address.
///
/// Despawning the entity, removing this or inserting another [shuts the mind down](Mind::shut_down) at once, while the
/// entity still has its components. A new `Brain` has a new address.
#[derive(Component)]
#[component(immutable, on_add = life_cycle::start::<G>, on_insert = life_cycle::start::<G>)]
pub struct Brain<G: BevyGame> {
    /// The component is immutable so that no new mind can slip past its hooks, and they take this out.
    start: Mutex<Option<Box<Start<G>>>>,
}

pub(crate) struct Start<G: BevyGame> {
    pub(crate) make_mind: MakeMind<G>,
    #[cfg(feature = "data")]
    pub(crate) archetype: Option<String>,
    pub(crate) interval: Duration,
    pub(crate) groups: Vec<Group>,
}

type MakeMind<G> = Box<dyn FnOnce(&Npcs<G>) -> Mind<G> + Send>;

impl<G: BevyGame> Brain<G> {
    /// A brain with this mind.
    pub fn new(mind: Mind<G>) -> Self {
        Self::from_fn(|_| mind)
    }

    /// A brain whose mind is made as it is inserted. By then, entities that the same `Commands` have spawned earlier have
    /// their [addresses](Npcs::address_of).
    pub fn from_fn(make_mind: impl FnOnce(&Npcs<G>) -> Mind<G> + Send + 'static) -> Self {
        let start = Start {
            make_mind: Box::new(make_mind),
            #[cfg(feature = "data")]
            archetype: None,
            interval: Duration::ZERO,
            groups: Vec::new(),
        };
        Self { start: Mutex::new(Some(Box::new(start))) }
    }

    /// A brain with the memory and first state of an archetype of the [data files](crate::NpcMindPlugin::with_data_file).
    ///
    /// The files need not have loaded: the NPC has its address at once, and keeps its events until it can start. If they have
    /// no such archetype, that is logged, and it waits for an edit that adds one.
    ///
    /// The archetype's memory replaces any that was set while it waited. Keep an NPC's own values in components, or tell it them.
    #[cfg(feature = "data")]
    pub fn archetype(name: impl Into<String>, seed: u64) -> Self {
        Self::new(Mind::empty(seed)).change(|start| start.archetype = Some(name.into()))
    }

    /// Has it think once in each `interval`, and not in every step.
    #[must_use]
    pub fn with_interval(self, interval: Duration) -> Self {
        self.change(|start| start.interval = interval)
    }

    /// Puts it in a group, which can be mailed, paused or slowed as one. The two highest numbers are the plugin's own.
    #[must_use]
    pub fn with_group(self, group: Group) -> Self {
        self.change(|start| start.groups.push(group))
    }

    fn change(mut self, change: impl FnOnce(&mut Start<G>)) -> Self {
        if let Ok(Some(start)) = self.start.get_mut() {
            change(start);
        }
        self
    }

    /// For an entity whose mind is in the crowd already.
    pub(crate) fn restored() -> Self {
        Self { start: Mutex::new(None) }
    }

    pub(crate) fn take_start(&self) -> Option<Box<Start<G>>> {
        self.start.lock().ok()?.take()
    }
}

impl<G: BevyGame> fmt::Debug for Brain<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Brain").finish_non_exhaustive()
    }
}

/// Gives an [address](Npcs::address_of) to an entity that has no mind, such as the player or a bed. Minds can then remember
/// it, and it is [saved](crate::SavedNpcs) with them. Mail to it is dropped.
#[derive(Component)]
#[component(on_add = life_cycle::give_address::<G>)]
pub struct Addressable<G: BevyGame>(PhantomData<fn() -> G>);

impl<G: BevyGame> Default for Addressable<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: BevyGame> fmt::Debug for Addressable<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Addressable")
    }
}
