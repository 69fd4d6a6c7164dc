//! Data files as assets, and NPCs that start from archetypes.

use std::io;
use std::marker::PhantomData;

use bevy_app::{App, PreUpdate};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetEvent, AssetLoadFailedEvent, AssetLoader, AssetPath, AssetServer,
    AssetTrackingSystems, Assets, AsyncReadExt, Handle, LoadContext,
};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use npc_mind::Address;
use npc_mind::data::{DataError, MAX_FILE_BYTES};

use crate::npcs::LACKING_ARCHETYPE;
use crate::{BevyGame, Npcs};

/// A file's bytes. What they mean depends on the game's other files, so the loader leaves them as they are.
#[derive(Asset, TypePath)]
struct DataFile(Vec<u8>);

/// It claims no extension, so other plugins can have `.toml` and `.json`. Bevy finds it by its asset's type.
#[derive(TypePath)]
struct DataFileLoader;

impl AssetLoader for DataFileLoader {
    type Asset = DataFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<DataFile> {
        // One byte too many is enough for the file to be refused by name.
        let mut bytes = Vec::new();
        reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
        Ok(DataFile(bytes))
    }
}

#[derive(Resource)]
pub(crate) struct Files<G: BevyGame> {
    /// Each with its path, for messages.
    all: Vec<(String, Handle<DataFile>)>,
    /// One has changed since they were last read.
    is_stale: bool,
    /// Changes wait, because the debugger may have to play old frames again with the old files.
    pub(crate) is_held: bool,
    game: PhantomData<fn() -> G>,
}

pub(crate) fn add_files<G: BevyGame>(app: &mut App, paths: &[AssetPath<'static>]) {
    let server = app.world().get_resource::<AssetServer>().cloned();
    let server =
        server.expect("add Bevy's `AssetPlugin` before an `NpcMindPlugin` with data files");
    if !app.world().contains_resource::<Assets<DataFile>>() {
        app.init_asset::<DataFile>().register_asset_loader(DataFileLoader);
    }
    let all = paths.iter().map(|path| (path.to_string(), server.load(path.clone()))).collect();
    app.world_mut().resource_mut::<Npcs<G>>().lacks_data = true;
    app.insert_resource(Files::<G> { all, is_stale: false, is_held: false, game: PhantomData })
        .add_systems(PreUpdate, follow_files::<G>.after(AssetTrackingSystems));
}

fn follow_files<G: BevyGame>(
    mut changes: MessageReader<AssetEvent<DataFile>>,
    mut failures: MessageReader<AssetLoadFailedEvent<DataFile>>,
    assets: Res<Assets<DataFile>>,
    mut files: ResMut<Files<G>>,
    mut npcs: ResMut<Npcs<G>>,
) {
    for failure in failures.read() {
        if files.all.iter().any(|(_, handle)| handle.id() == failure.id) {
            npcs.report_data_error(failure.error.to_string());
        }
    }
    files.is_stale |= changes.read().count() > 0;
    if !files.is_held {
        files.read_if_stale(&assets, &mut npcs);
    }
}

/// Takes up the edits that have waited for the debugger, and says whether there were any.
#[cfg(feature = "live")]
pub(crate) fn read_held_files<G: BevyGame>(world: &mut World) -> bool {
    let read =
        |mut files: ResMut<Files<G>>, assets: Res<Assets<DataFile>>, mut npcs: ResMut<Npcs<G>>| {
            files.read_if_stale(&assets, &mut npcs)
        };
    // It cannot run in a game that has no files.
    world.run_system_cached(read).unwrap_or(false)
}

impl<G: BevyGame> Files<G> {
    /// Says whether that has changed the definitions.
    fn read_if_stale(&mut self, assets: &Assets<DataFile>, npcs: &mut Npcs<G>) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        let loaded = self.all.iter().map(|(path, it)| Some((path.as_str(), &*assets.get(it)?.0)));
        let Some(loaded) = loaded.collect::<Option<Vec<_>>>() else { return false };
        match npcs.knowledge.definitions.reload_from(loaded) {
            Ok(has_changed) => {
                (npcs.lacks_data, npcs.data_error) = (false, None);
                npcs.start_waiting_archetypes();
                has_changed
            }
            Err(error) => {
                npcs.report_data_error(error.to_string());
                false
            }
        }
    }
}

impl<G: BevyGame> Npcs<G> {
    /// Bevy tells of one edit several times, and its mistake is logged only the first time.
    fn report_data_error(&mut self, error: String) {
        if self.data_error.as_ref() != Some(&error) {
            log::error!("{error}");
            self.data_error = Some(error);
        }
    }

    /// Fills an NPC's empty mind from an archetype, or pauses it until that can be done.
    pub(crate) fn start_from_archetype(&mut self, address: Address, archetype: String) {
        let entity = self.entity_of(address).unwrap_or(Entity::PLACEHOLDER);
        let report = |error: &DataError| log::error!("{entity} cannot start: {error}");
        let has_started =
            self.is_ready() && self.fill_mind(address, &archetype).inspect_err(report).is_ok();
        self.set_member(address, LACKING_ARCHETYPE, !has_started);
        if !has_started {
            self.archetypes.insert(address, archetype);
        }
    }

    pub(crate) fn start_waiting_archetypes(&mut self) {
        for (address, archetype) in std::mem::take(&mut self.archetypes) {
            self.start_from_archetype(address, archetype);
        }
    }

    fn fill_mind(&mut self, address: Address, archetype: &str) -> Result<(), DataError> {
        let definitions = &self.knowledge.definitions;
        let (state, memory) = (definitions.first_state(archetype)?, definitions.memory(archetype)?);
        if let Some(mut mind) = self.crowd.mind_mut(address) {
            *mind.memory_mut() = memory;
            mind.push_state(state);
        }
        Ok(())
    }
}
