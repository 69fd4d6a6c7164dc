//! Data files as assets.

use std::time::{Duration, Instant};

use bevy_app::{App, FixedUpdate};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_npc_mind::npc_mind::Address;
use bevy_npc_mind::prelude::*;
use bevy_transform::prelude::Transform;
use tempfile::TempDir;

use crate::game::*;

const KINDS: &str = "[archetypes.pilgrim]\nstate = \"Rest\"\nmemory.rank = 3\n";
const STATES: &str = r#"
[states.Rest]
rules = [{ event = "Leave", switch = "Walk" }]

[states.Walk]
tasks.movement = ["March"]
"#;

pub struct Project {
    pub app: App,
    folder: TempDir,
}

impl Project {
    pub fn new(kinds: Option<&[u8]>) -> Self {
        let (folder, mut app) = (tempfile::tempdir().unwrap(), empty_app());
        std::fs::write(folder.path().join("states.toml"), STATES).unwrap();
        kinds
            .into_iter()
            .for_each(|it| std::fs::write(folder.path().join("kinds.toml"), it).unwrap());
        let file_path = folder.path().to_str().unwrap().to_owned();
        app.add_plugins(AssetPlugin { file_path, ..AssetPlugin::default() })
            .add_plugins(plugin().with_data_file("kinds.toml").with_data_file("states.toml"));
        Self { app, folder }
    }

    pub fn sound() -> Self {
        Self::new(Some(KINDS.as_bytes()))
    }

    pub fn write(&self, file: &str, text: &str) {
        std::fs::write(self.folder.path().join(file), text).unwrap();
    }

    fn spawn(&mut self, archetype: &str) -> (Entity, Address) {
        let brain = Brain::<Road>::archetype(archetype, 1);
        let entity = self.app.world_mut().spawn((Transform::default(), brain)).id();
        (entity, self.app.npcs().address_of(entity).unwrap())
    }

    /// Bevy reads files on other threads.
    #[track_caller]
    pub fn play_until(&mut self, holds: impl Fn(&Npcs<Road>) -> bool) {
        let start = Instant::now();
        while !holds(self.app.npcs()) {
            assert!(start.elapsed().as_secs() < 30, "{:?}", self.app.npcs().data_error());
            std::thread::sleep(Duration::from_millis(2));
            self.app.update();
        }
    }
}

fn is_in(address: Address, state: &str) -> impl Fn(&Npcs<Road>) -> bool {
    move |npcs| npcs.mind(address).unwrap().state_name() == Some(state)
}

#[test]
fn an_npc_is_spawned_told_saved_and_loaded_before_its_file_has_loaded() {
    let mut first = Project::sound();
    let (entity, address) = first.spawn("pilgrim");
    first.app.npcs().tell(entity, Word::Leave);
    let mut second = Project::sound();
    second.app.load(&first.app.save());
    for project in [&mut first, &mut second] {
        assert!(!project.app.npcs().is_ready());
        project.play_until(|npcs| npcs.now() == STEP * 5);
        let mind = project.app.npcs().mind(address).unwrap();
        assert_eq!((mind.state_name(), mind.memory().rank), (Some("Walk"), 3));
    }
    assert!(first.app.save() == second.app.save() && first.app.x(entity) > 0.0);

    let mut third = Project::sound();
    third.app.load(&first.app.save());
    [&mut first, &mut third]
        .into_iter()
        .for_each(|it| it.play_until(|npcs| npcs.now() == STEP * 9));
    assert!(first.app.save() == third.app.save());
}

#[test]
fn a_load_goes_on_exactly_however_long_its_files_take() {
    let with_wind = |mut project: Project| {
        let blow = |mut all: Query<&mut Transform>| {
            all.iter_mut().for_each(|mut it| it.translation.y += 1.0);
        };
        project.app.add_systems(FixedUpdate, blow.in_set(NpcSystems::Prepare));
        project
    };
    let mut straight = with_wind(Project::sound());
    straight.spawn("pilgrim");
    straight.play_until(|npcs| npcs.now() == STEP * 3);

    let mut loaded = with_wind(Project::new(Some(b"oops")));
    loaded.app.load(&straight.app.save());
    loaded.play_until(|npcs| npcs.data_error().is_some());
    loaded.app.play(10);
    loaded.write("kinds.toml", KINDS);
    for project in [&mut straight, &mut loaded] {
        project.play_until(|npcs| npcs.now() == STEP * 6);
    }
    assert!(straight.app.save() == loaded.app.save());
}

#[test]
fn an_edit_applies_as_it_is_saved_and_a_mistake_changes_nothing() {
    let mut project = Project::sound();
    let ((_, pilgrim), (_, monk)) = (project.spawn("pilgrim"), project.spawn("monk"));
    project.play_until(is_in(pilgrim, "Rest"));
    project.write("states.toml", &STATES.replace("\"Leave\"", "\"Laeve\""));
    project.play_until(|npcs| npcs.data_error().is_some_and(|it| it.contains("Laeve")));
    assert_mentions(
        project.app.npcs().data_error().unwrap(),
        &["states.toml:3:", "`Leave`", "^^^"],
    );
    project.app.play(60);
    assert!(is_in(pilgrim, "Rest")(project.app.npcs()));

    project.write("states.toml", &STATES.replace("event = \"Leave\"", "after = \"1s\""));
    project.play_until(is_in(pilgrim, "Walk"));
    assert_eq!(project.app.npcs().data_error(), None);
    assert_eq!(project.app.npcs().mind(monk).unwrap().state_name(), None);
    project.write("kinds.toml", &format!("{KINDS}[archetypes.monk]\nextends = \"pilgrim\""));
    project.play_until(is_in(monk, "Rest"));
}

#[test]
fn a_file_as_people_save_it_loads_or_says_why_not() {
    let windows = format!("\u{FEFF}{}", KINDS.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [windows.as_bytes(), &utf16] {
        Project::new(Some(bytes)).play_until(Npcs::is_ready);
    }
    let huge = vec![b' '; 5 << 20];
    for (bytes, words) in
        [(None, "not found"), (Some(&b"# caf\xE9"[..]), "UTF-8"), (Some(&huge), "4 MiB")]
    {
        let mut project = Project::new(bytes);
        project.play_until(|npcs| npcs.data_error().is_some());
        assert_mentions(project.app.npcs().data_error().unwrap(), &["kinds.toml", words]);
        project.write("kinds.toml", KINDS);
        project.play_until(Npcs::is_ready);
    }
}
