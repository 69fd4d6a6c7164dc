//! The plugin and its options.

use std::any::TypeId;
use std::fmt;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_transform::helper::TransformHelper;
use npc_mind::crowd::ThinkRates;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::saving::{Column, SaveList};
use crate::think::Thinking;
use crate::{BevyGame, Npcs, Viewpoint, distance, life_cycle};

/// The plugin's systems, which run in this order in [its schedule](NpcMindPlugin::in_schedule).
///
/// `Prepare` and `Think` do not run until every game of that schedule [is ready](Npcs::is_ready). So the time that data files take
/// to load changes nothing that their systems do.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NpcSystems {
    /// Think rates are set by distance. It is a good place for systems that sense, and tell minds of what they find.
    Prepare,
    /// Minds think. A system that runs after this sees what their commands have done.
    Think,
    /// Both of those for one game, in an app that has several: see [`of`](Self::of).
    Game(TypeId),
}

impl NpcSystems {
    /// The systems of the game `G` alone, to order them against another game's or to give them a run condition.
    pub fn of<G: BevyGame>() -> Self {
        Self::Game(TypeId::of::<G>())
    }
}

/// Runs the minds of the game `G`. An app can have one for each of several games.
#[must_use]
pub struct NpcMindPlugin<G: BevyGame> {
    schedule: InternedScheduleLabel,
    is_parallel: bool,
    think_rates: Option<ThinkRates>,
    #[cfg(feature = "data")]
    data_files: Vec<bevy_asset::AssetPath<'static>>,
    save_list: SaveList<G>,
    observers: Vec<AddObserver>,
}

type AddObserver = Box<dyn Fn(&mut App) + Send + Sync>;

impl<G: BevyGame> Default for NpcMindPlugin<G> {
    fn default() -> Self {
        Self {
            schedule: FixedUpdate.intern(),
            is_parallel: true,
            think_rates: None,
            #[cfg(feature = "data")]
            data_files: Vec::new(),
            save_list: SaveList::default(),
            observers: Vec::new(),
        }
    }
}

impl<G: BevyGame> NpcMindPlugin<G> {
    /// Has minds think in `schedule`, and not in `FixedUpdate`. Each run gives them `Time::delta`, and a run with none is skipped.
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self
    }

    /// Keeps all thinks on one thread, as for a profiler. The results are the same.
    pub fn on_one_thread(mut self) -> Self {
        self.is_parallel = false;
        self
    }

    /// Gives each NPC that has a `Transform` the interval for its distance from the nearest [`Viewpoint`], within 32 steps.
    /// While there is no viewpoint, intervals stay as they are.
    pub fn with_think_rates(mut self, rates: ThinkRates) -> Self {
        self.think_rates = Some(rates);
        self
    }

    /// Loads a data file as an asset, and again when Bevy sees it change. Several are read as one. Add Bevy's `AssetPlugin` first.
    #[cfg(feature = "data")]
    pub fn with_data_file(mut self, path: impl Into<bevy_asset::AssetPath<'static>>) -> Self {
        self.data_files.push(path.into());
        self
    }

    /// Passes each `E` that is triggered on an NPC to its mind, as the event that `translate` gives, if any.
    pub fn hearing<E: EntityEvent>(mut self, translate: fn(&E) -> Option<G::Event>) -> Self {
        self.observers.push(Box::new(move |app| {
            app.add_observer(move |on: On<E>, mut npcs: ResMut<Npcs<G>>| {
                if let Some(event) = translate(on.event()) {
                    npcs.tell(on.event_target(), event);
                }
            });
        }));
        self
    }

    /// Has [`SavedNpcs`](crate::SavedNpcs) hold this component, under a `name` that outlives the type's. Mark each `Entity` in it
    /// with `#[entities]`.
    ///
    /// # Panics
    ///
    /// If the name is listed already.
    pub fn saving<C: Component + Clone + Serialize + DeserializeOwned>(
        mut self,
        name: &'static str,
    ) -> Self {
        self.save_list.add(name, Column::of_component::<C>());
        self
    }

    /// Like [`saving`](Self::saving), for a resource. One that holds an `Entity` derives `MapEntities` too, so that it can be marked.
    pub fn saving_resource<R: Resource + Clone + Serialize + DeserializeOwned>(
        mut self,
        name: &'static str,
    ) -> Self {
        self.save_list.add(name, Column::of_resource::<R>());
        self
    }

    /// Lets old saves load that hold a component or resource of this name, which a patch has removed.
    pub fn no_longer_saving(mut self, name: &'static str) -> Self {
        self.save_list.retire(name);
        self
    }
}

/// The schedule that the game `G` thinks in.
#[cfg(feature = "live")]
#[derive(Resource)]
pub(crate) struct ThinksIn<G: BevyGame>(
    pub(crate) InternedScheduleLabel,
    std::marker::PhantomData<fn() -> G>,
);

impl<G: BevyGame> Plugin for NpcMindPlugin<G> {
    fn build(&self, app: &mut App) {
        let think = Thinking::new(self.is_parallel).into_system::<G>();
        let is_ready = |npcs: Res<Npcs<G>>| npcs.is_ready();
        let sets = (NpcSystems::Prepare, NpcSystems::Think).chain().run_if(is_ready);
        app.insert_resource(Npcs::<G>::new())
            .insert_resource(self.save_list.clone())
            .configure_sets(self.schedule, sets)
            .add_systems(
                self.schedule,
                think.in_set(NpcSystems::Think).in_set(NpcSystems::of::<G>()),
            );
        life_cycle::add_observers::<G>(app);
        self.observers.iter().for_each(|add| add(app));

        if let Some(rates) = self.think_rates.clone() {
            let set_intervals = move |npcs: ResMut<Npcs<G>>,
                                      viewpoints: Query<Entity, With<Viewpoint>>,
                                      transforms: TransformHelper| {
                distance::set_intervals(&rates, npcs.into_inner(), viewpoints.iter(), &transforms);
            };
            app.add_systems(
                self.schedule,
                set_intervals.in_set(NpcSystems::Prepare).in_set(NpcSystems::of::<G>()),
            );
        }
        #[cfg(feature = "data")]
        if !self.data_files.is_empty() {
            crate::data::add_files::<G>(app, &self.data_files);
        }
        #[cfg(feature = "live")]
        app.insert_resource(ThinksIn::<G>(self.schedule, std::marker::PhantomData));
    }
}

impl<G: BevyGame> fmt::Debug for NpcMindPlugin<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NpcMindPlugin").field("schedule", &self.schedule).finish_non_exhaustive()
    }
}
