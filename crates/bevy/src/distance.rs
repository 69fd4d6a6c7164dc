//! Think rates by distance.

use bevy_ecs::prelude::*;
use bevy_transform::helper::TransformHelper;
use npc_mind::crowd::ThinkRates;

use crate::{BevyGame, Npcs};

/// Each step looks at one in so many NPCs, so that no step has to look at all of them.
const STEPS_IN_A_ROUND: usize = 32;

/// Marks the player or a camera, from which [think rates](crate::NpcMindPlugin::with_think_rates) are measured. Of several, the
/// nearest counts. It is [saved](crate::SavedNpcs) if its entity is.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Viewpoint;

/// It works from `Transform`s. A `GlobalTransform` is as old as the last drawn frame, which would differ after a load.
pub(crate) fn set_intervals<G: BevyGame>(
    rates: &ThinkRates,
    Npcs { crowd, knowledge, steps, .. }: &mut Npcs<G>,
    viewpoints: impl Iterator<Item = Entity>,
    transforms: &TransformHelper,
) {
    let position = |entity| Some(transforms.compute_global_transform(entity).ok()?.translation());
    let viewpoints = Vec::from_iter(viewpoints.filter_map(position));
    let first = (*steps % STEPS_IN_A_ROUND as u64) as usize;
    let turn = knowledge.directory.by_slot().iter().skip(first).step_by(STEPS_IN_A_ROUND);
    for &entity in turn.flatten() {
        if let Some(at) = position(entity)
            && let Some(distance) = viewpoints.iter().map(|it| it.distance(at)).reduce(f32::min)
            && let Some(address) = knowledge.directory.address_of(entity)
            && crowd.interval(address).is_some_and(|old| old != rates.interval_at(distance))
        {
            // It cannot fail, since the crowd has just given this agent's interval.
            let _ = crowd.set_interval(address, rates.interval_at(distance));
        }
    }
}
