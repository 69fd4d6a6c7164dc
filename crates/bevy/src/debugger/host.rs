//! A Bevy world, as the debugger sees a game.

use std::fmt::Display;
use std::marker::PhantomData;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_time::Time;
use bevy_transform::helper::TransformHelper;
use npc_mind::live::{Agents, Host, HostError};
use npc_mind::{Address, Mind, save};

use super::NpcDebugger;
use crate::saving::Entities;
use crate::{BevyGame, Npcs, SavedNpcs};

/// What a host keeps from one frame to the next.
pub(super) struct Stage {
    /// The schedule that the plugin has taken over.
    pub(super) frame: Schedule,
    transforms: SystemState<TransformHelper<'static, 'static>>,
    is_2d: bool,
    /// That of the NPC which was last asked for.
    label: Label,
}

#[derive(Default)]
pub(super) struct Label {
    name: String,
    position: Option<[f32; 2]>,
}

impl Stage {
    pub(super) fn new(world: &mut World, is_2d: bool) -> Self {
        let transforms = SystemState::new(world);
        Self { frame: Schedule::default(), transforms, is_2d, label: Label::default() }
    }
}

pub(super) struct WorldHost<'a, G> {
    world: &'a mut World,
    stage: &'a mut Stage,
    game: PhantomData<fn() -> G>,
}

impl<'a, G: BevyGame> WorldHost<'a, G> {
    pub(super) fn new(world: &'a mut World, stage: &'a mut Stage) -> Self {
        Self { world, stage, game: PhantomData }
    }

    pub(super) fn play(&mut self) {
        self.stage.frame.run(self.world);
    }

    fn npcs(&self) -> &Npcs<G> {
        self.world.resource()
    }
}

impl<G: BevyGame> Agents<G, Label> for WorldHost<'_, G> {
    fn ids(&self) -> impl Iterator<Item = Address> {
        self.npcs().crowd.ids()
    }

    fn get(&mut self, id: Address) -> Option<(&mut Mind<G>, &Label)> {
        let entity = self.npcs().entity_of(id)?;
        let Stage { transforms, is_2d, label, .. } = self.stage;
        label.name.clear();
        label.name += self.world.get::<Name>(entity).map_or("NPC", Name::as_str);
        let at = transforms.get(self.world).ok()?.compute_global_transform(entity).ok();
        label.position =
            at.map(|it| it.translation()).map(|at| [at.x, if *is_2d { -at.y } else { at.z }]);
        let (mind, ()) = self.world.resource_mut::<Npcs<G>>().into_inner().crowd.get(id)?;
        Some((mind, label))
    }

    fn change(&mut self, id: Address, change: &mut dyn FnMut(&mut Mind<G>)) {
        self.world.resource_mut::<Npcs<G>>().crowd.change(id, change);
    }
}

impl<G: BevyGame> Host for WorldHost<'_, G> {
    type Game = G;
    type Body = Label;

    fn agents(&mut self) -> &mut impl Agents<G, Label> {
        self
    }

    fn name(label: &Label) -> impl Display {
        &label.name
    }

    fn position(label: &Label) -> Option<[f32; 2]> {
        label.position
    }

    fn clock(&self) -> (u64, Duration) {
        (self.npcs().steps, self.npcs().now())
    }

    fn save(&self) -> Result<Vec<u8>, HostError> {
        Ok(save::to_bytes(&SavedNpcs::<G>::of(self.world)?)?)
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), HostError> {
        Ok(save::from_bytes::<SavedNpcs<G>>(bytes)?.load(self.world, Entities::Kept)?)
    }

    fn step(&mut self, dt: Duration) -> Result<(), HostError> {
        let present = *self.world.resource::<Time>();
        self.world.resource_mut::<Time>().advance_by(dt);
        self.world.resource_mut::<NpcDebugger<G>>().is_replaying = true;
        self.play();
        self.world.resource_mut::<NpcDebugger<G>>().is_replaying = false;
        *self.world.resource_mut::<Time>() = present;
        Ok(())
    }

    #[cfg(feature = "data")]
    fn reload(&mut self) -> Result<bool, HostError> {
        let has_changed = crate::data::read_held_files::<G>(self.world);
        self.npcs().data_error().map_or(Ok(has_changed), |error| Err(error.into()))
    }
}
