//! The resource that holds every mind.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use npc_mind::crowd::Group;
use npc_mind::{Address, Crowd};

use crate::BevyGame;
use crate::owner::Knowledge;

/// Two groups that are always paused, so that the plugin's pauses and the game's own never undo each other.
pub(crate) const DISABLED: Group = Group::new(u32::MAX);
pub(crate) const LACKING_ARCHETYPE: Group = Group::new(u32::MAX - 1);

/// The minds of all entities that have a [`Brain`](crate::Brain).
///
/// It dereferences to their [`Crowd`], which has mail, groups, pause, time scale, budgets, requests and reservations. The crowd
/// knows an NPC by its [address](Self::address_of). Leave its `spawn`, `insert`, `remove` and `update` to the plugin.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_npc_mind::prelude::*;
/// # #[derive(Component)] struct Frozen;
/// fn freeze<G: BevyGame>(frozen: On<Add<Frozen>>, mut npcs: ResMut<Npcs<G>>) -> Result {
///     let address = npcs.address_of(frozen.entity).ok_or("it has no mind")?;
///     Ok(npcs.set_time_scale(address, 0.25)?)
/// }
/// ```
#[derive(Resource)]
pub struct Npcs<G: BevyGame> {
    pub(crate) crowd: Crowd<G>,
    pub(crate) knowledge: Knowledge<G>,
    /// How many times the crowd has been updated.
    pub(crate) steps: u64,
    /// How many `Addressable` entities there have been.
    pub(crate) addressables: u32,
    /// The NPCs that have yet to get their archetypes.
    pub(crate) archetypes: BTreeMap<Address, String>,
    pub(crate) lacks_data: bool,
    pub(crate) data_error: Option<String>,
    /// While a save is loaded, the observers leave its entities as they are.
    pub(crate) is_loading: bool,
}

impl<G: BevyGame> Npcs<G> {
    pub(crate) fn new() -> Self {
        let mut crowd = Crowd::new();
        for group in [DISABLED, LACKING_ARCHETYPE] {
            crowd.pause(group).expect("a group is never missing");
        }
        Self {
            crowd,
            knowledge: Knowledge::default(),
            steps: 0,
            addressables: 0,
            archetypes: BTreeMap::new(),
            lacks_data: false,
            data_error: None,
            is_loading: false,
        }
    }

    /// The address of an entity that has a [`Brain`](crate::Brain) or is [`Addressable`](crate::Addressable). It is the same
    /// after a load, and never becomes another's.
    pub fn address_of(&self, entity: Entity) -> Option<Address> {
        self.knowledge.directory.address_of(entity)
    }

    /// The entity that has this address, if it is still there.
    pub fn entity_of(&self, address: Address) -> Option<Entity> {
        self.knowledge.directory.entity_of(address)
    }

    /// Leaves an event for an entity's next think, and wakes it. It says `false` if the entity has no mind.
    pub fn tell(&mut self, entity: Entity, event: G::Event) -> bool {
        let address = self.knowledge.directory.mind_of(entity);
        address.map(|address| self.crowd.send(address, event)).is_some()
    }

    /// Whether this game's data files have first loaded. Until then minds wait, with their clocks, and so do the
    /// [plugin's sets](crate::NpcSystems).
    pub fn is_ready(&self) -> bool {
        !self.lacks_data
    }

    /// Whether a [save is being loaded](crate::SavedNpcs::load_into). An observer that greets a new NPC, or spawns its companions,
    /// can ask this so as not to do it twice.
    pub fn is_loading(&self) -> bool {
        self.is_loading
    }

    /// What is wrong with the data files, as it has been logged. The last ones that were right stay in use.
    pub fn data_error(&self) -> Option<&str> {
        self.data_error.as_deref()
    }

    /// What the data files define.
    #[cfg(feature = "data")]
    pub fn definitions(&self) -> &npc_mind::data::Definitions<G> {
        &self.knowledge.definitions
    }

    /// Puts an NPC in one of the plugin's groups or takes it out, unless it is so already.
    pub(crate) fn set_member(&mut self, address: Address, group: Group, is_member: bool) {
        // Neither can fail, since the crowd has just listed this agent's groups.
        let _ = match self.crowd.groups(address).map(|groups| groups.contains(&group)) {
            Some(false) if is_member => self.crowd.join(address, group),
            Some(true) if !is_member => self.crowd.leave(address, group),
            _ => Ok(()),
        };
    }
}

impl<G: BevyGame> Deref for Npcs<G> {
    type Target = Crowd<G>;

    fn deref(&self) -> &Crowd<G> {
        &self.crowd
    }
}

impl<G: BevyGame> DerefMut for Npcs<G> {
    fn deref_mut(&mut self) -> &mut Crowd<G> {
        &mut self.crowd
    }
}

impl<G: BevyGame> fmt::Debug for Npcs<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Npcs").field(&self.crowd).finish()
    }
}
