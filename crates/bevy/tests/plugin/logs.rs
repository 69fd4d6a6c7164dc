//! What the log says when an NPC cannot think.

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_npc_mind::prelude::*;
use bevy_transform::prelude::Transform;

use crate::data::Project;
use crate::game::*;

/// All tests share it, so each looks only for words of its own.
struct Lines(Mutex<Vec<String>>);
static LINES: Lines = Lines(Mutex::new(Vec::new()));

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        if record.target().starts_with("bevy_npc_mind") {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

fn listen() {
    // It fails if another test has come first.
    let _ = log::set_logger(&LINES);
    log::set_max_level(log::LevelFilter::Warn);
}

#[track_caller]
fn only_line_with(word: &str) -> String {
    let mut lines = LINES.0.lock().unwrap().clone();
    lines.retain(|line| line.contains(word));
    assert_eq!(lines.len(), 1, "{lines:?}");
    lines.remove(0)
}

#[test]
fn a_missing_component_is_named_once_with_its_npc() {
    listen();
    let mut app = app();
    let entity = app.world_mut().spawn((Name::new("Bodiless"), Brain::new(marcher(NOBODY)))).id();
    app.play(3);
    assert_mentions(only_line_with("Bodiless"), &[&entity.to_string(), "`Transform`"]);
}

struct Heath;

#[derive(Resource)]
struct Fog;

impl Game for Heath {
    type Owner<'a> = Npc<'a, Self>;
    type Memory = ();
    type Event = ();
}

impl BevyGame for Heath {
    type Components = ();
    type Resources = (Res<'static, Stride>, Res<'static, Fog>);
}

#[test]
fn a_missing_resource_is_named_once() {
    listen();
    let mut app = empty_app();
    app.add_plugins(NpcMindPlugin::<Heath>::default());
    app.world_mut().spawn(Brain::<Heath>::new(Mind::empty(0)));
    app.play(4);
    assert!(!only_line_with("Fog").contains("Stride"));
}

#[test]
fn a_fault_of_a_data_file_is_logged_once() {
    listen();
    let mut project = Project::new(Some(b"[archetypes.hermit]\nstate = \"Broood\""));
    project.play_until(|npcs| npcs.data_error().is_some());
    project.app.play(5);
    assert_mentions(only_line_with("Broood"), &["kinds.toml:2:"]);

    let mut app = empty_app();
    app.add_plugins((bevy_asset::AssetPlugin::default(), plugin().with_data_file("lost.toml")));
    project.app = app;
    project.play_until(|npcs| npcs.data_error().is_some());
    assert_mentions(only_line_with("lost.toml"), &["not found"]);
}

#[test]
fn an_unknown_archetype_is_logged_with_its_entity() {
    listen();
    let mut project = Project::sound();
    project.play_until(Npcs::is_ready);
    let npc = (Transform::default(), Brain::<Road>::archetype("pligrim", 1));
    let entity = project.app.world_mut().spawn(npc).id();
    assert_mentions(only_line_with("pligrim"), &[&entity.to_string(), "`pilgrim`"]);
}
