//! Saying what a mind lacks in order to think. Bevy knows the names of types only under its `debug` feature.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParamValidationError;

use crate::BevyGame;

/// A mistake in a bundle hits every NPC that is spawned from it, and the log needs only a few of them.
const MOST_ENTITIES: usize = 16;

/// What has been warned of, so that no warning comes again in every step.
#[derive(Default)]
pub(crate) struct Warnings {
    entities: EntityHashSet,
    has_named_resource: bool,
}

impl Warnings {
    pub(crate) fn of_resource(&mut self, missing: &SystemParamValidationError) {
        if !std::mem::replace(&mut self.has_named_resource, true) {
            let (name, field, cause) =
                (missing.param.shortname(), &missing.field, &missing.message);
            log::warn!(
                "no NPC can think without `{name}{field}` of `BevyGame::Resources`: {cause}"
            );
        }
    }

    /// The warning is a command, because it takes the whole world to find what is missing.
    pub(crate) fn of_components<G: BevyGame>(&mut self, entity: Entity, commands: &mut Commands) {
        if self.entities.len() < MOST_ENTITIES && self.entities.insert(entity) {
            commands.queue(move |world: &mut World| name_missing_components::<G>(world, entity));
        }
    }
}

fn name_missing_components<G: BevyGame>(world: &mut World, entity: Entity) {
    let query = world.query::<G::Components>();
    let Ok(npc) = world.get_entity(entity) else { return };
    let missing = query.component_access().with_filters().filter(|&id| !npc.contains_id(id));
    let names = missing.filter_map(|id| world.components().get_name(id));
    let names = Vec::from_iter(names.map(|name| format!("`{}`", name.shortname())));
    let who = npc.get::<Name>().map_or(entity.to_string(), |name| format!("{name} ({entity})"));
    if names.is_empty() {
        log::warn!("{who} cannot think, since a component of the game's own disables it");
    } else {
        log::warn!("{who} cannot think without {} of `BevyGame::Components`", names.join(" and "));
    }
}
