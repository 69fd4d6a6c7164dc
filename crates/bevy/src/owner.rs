//! What a game says that its tasks borrow, and what they are lent for one think.

use std::fmt;

use bevy_ecs::entity::{Entities, EntityAllocator};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{Allow, IterQueryData, QueryItem};
use bevy_ecs::system::{ReadOnlySystemParam, SystemParamItem, SystemParamValidationError};
use bevy_ecs::world::CommandQueue;
use npc_mind::{Address, Game};

use crate::Brain;
use crate::directory::Directory;

/// A [`Game`] whose NPCs are Bevy's entities. Its `Owner<'a>` is [`Npc<'a, Self>`].
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_npc_mind::prelude::*;
/// # use bevy_transform::prelude::*;
/// # #[derive(Component)] struct Speed(f32);
/// # #[derive(Resource)] struct Weather;
/// struct Castle;
///
/// impl Game for Castle {
///     type Owner<'a> = Npc<'a, Self>;
///     type Memory = ();
///     type Event = ();
/// }
///
/// impl BevyGame for Castle {
///     type Components = (&'static mut Transform, &'static Speed);
///     type Resources = Res<'static, Weather>;
/// }
/// ```
pub trait BevyGame: for<'a> Game<Owner<'a> = Npc<'a, Self>> {
    /// What a task borrows from its own entity: anything that a `Query` can fetch. Derive `QueryData` to give the parts
    /// names. An NPC that lacks one of them does not think until it has it.
    type Components: for<'w, 's> IterQueryData<Item<'w, 's>: Send> + 'static;

    /// What every task can read: `()`, a `Res`, a read-only `Query`, a tuple of those, or a struct that derives `SystemParam`.
    ///
    /// A query of a component that tasks also change needs `Without<Brain<Self>>`. While these cannot be fetched, as when a resource is
    /// missing, all minds wait.
    type Resources: for<'w, 's> ReadOnlySystemParam<Item<'w, 's>: Sync> + 'static;
}

/// All that thinks borrow from the world. Use it within a `ParamSet`, which gives its parts the one lifetime that
/// [`Npc`] has room for.
pub(crate) type Borrowed<G> = (
    Bodies<'static, G>,
    Result<<G as BevyGame>::Resources, SystemParamValidationError>,
    &'static Entities,
    &'static EntityAllocator,
);

/// A disabled NPC is paused, but it still needs its components to clean up.
pub(crate) type Bodies<'a, G> =
    Query<'a, 'a, (Entity, <G as BevyGame>::Components), (With<Brain<G>>, Allow<Disabled>)>;

pub(crate) type Body<'a, G> = QueryItem<'a, 'a, <G as BevyGame>::Components>;

/// What the plugin knows and every think can read.
pub(crate) struct Knowledge<G: Game> {
    pub(crate) directory: Directory,
    #[cfg(feature = "data")]
    pub(crate) definitions: npc_mind::data::Definitions<G>,
    #[cfg(not(feature = "data"))]
    game: std::marker::PhantomData<fn() -> G>,
}

impl<G: Game> Default for Knowledge<G> {
    fn default() -> Self {
        Self {
            directory: Directory::default(),
            #[cfg(feature = "data")]
            definitions: npc_mind::data::Definitions::default(),
            #[cfg(not(feature = "data"))]
            game: std::marker::PhantomData,
        }
    }
}

/// The part of an [`Npc`] that is the same for all of them.
pub(crate) struct Surroundings<'a, G: BevyGame> {
    pub(crate) knowledge: &'a Knowledge<G>,
    pub(crate) resources: &'a SystemParamItem<'a, 'a, G::Resources>,
    pub(crate) entities: &'a Entities,
    pub(crate) allocator: &'a EntityAllocator,
}

impl<'a, G: BevyGame> Surroundings<'a, G> {
    /// Lends `work` an owner, and adds the commands that it gives to `queue`, even if it then panics.
    #[inline(always)]
    pub(crate) fn lend<T>(
        &'a self,
        (entity, components): (Entity, Body<'a, G>),
        queue: &mut CommandQueue,
        work: impl FnOnce(&mut Npc<'a, G>) -> T,
    ) -> T {
        struct Loan<'a, 'q, G: BevyGame>(Npc<'a, G>, &'q mut CommandQueue);

        impl<G: BevyGame> Drop for Loan<'_, '_, G> {
            #[inline(always)]
            fn drop(&mut self) {
                if let Some(given) = &mut self.0.queue {
                    self.1.append(given);
                }
            }
        }

        let resources = self.resources;
        let npc = Npc { entity, components, resources, surroundings: self, queue: None };
        work(&mut Loan(npc, queue).0)
    }
}

/// What a task or a state gets as `cx.owner`: its entity, and what [`BevyGame`] has asked for.
pub struct Npc<'a, G: BevyGame> {
    /// Its entity. A load gives it another, so a mind that has to remember an entity keeps its [`Address`].
    pub entity: Entity,
    /// Its own [components](BevyGame::Components).
    pub components: QueryItem<'a, 'a, G::Components>,
    /// The [resources](BevyGame::Resources) that all NPCs read.
    pub resources: &'a SystemParamItem<'a, 'a, G::Resources>,
    surroundings: &'a Surroundings<'a, G>,
    /// Most thinks give no command, and so need none.
    queue: Option<Box<CommandQueue>>,
}

impl<'a, G: BevyGame> Npc<'a, G> {
    /// Bevy's commands, to trigger an event, write a message, spawn, or change any entity.
    ///
    /// They apply when all NPCs have thought, in the order of [`Crowd::iter`](npc_mind::Crowd::iter) on any number of threads.
    /// Those of an `on_finish` that a despawn has caused apply after that despawn, so there use `try_insert` on this entity.
    pub fn commands(&mut self) -> Commands<'_, '_> {
        let Surroundings { entities, allocator, .. } = self.surroundings;
        Commands::new_from_entities(self.queue.get_or_insert_default(), allocator, entities)
    }

    /// The entity that has this address, if it is still there.
    pub fn entity_of(&self, address: Address) -> Option<Entity> {
        self.surroundings.knowledge.directory.entity_of(address)
    }

    /// The address of an entity that has a [`Brain`] or is [`Addressable`](crate::Addressable).
    pub fn address_of(&self, entity: Entity) -> Option<Address> {
        self.surroundings.knowledge.directory.address_of(entity)
    }

    /// What the data files define, for `register_data!(MyGame, |npc| npc.definitions())`.
    #[cfg(feature = "data")]
    pub fn definitions(&self) -> &'a npc_mind::data::Definitions<G> {
        &self.surroundings.knowledge.definitions
    }
}

impl<G: BevyGame> fmt::Debug for Npc<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Npc").field("entity", &self.entity).finish_non_exhaustive()
    }
}
