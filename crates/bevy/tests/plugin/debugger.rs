//! The live debugger's plugin, driven as its page drives it.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use bevy_app::{App, FixedPostUpdate, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_npc_mind::prelude::*;
use bevy_npc_mind::{DebuggerPlugin, NpcDebugger};
use bevy_time::{Time, Virtual};
use bevy_transform::prelude::Transform;
use serde_json::{Value, json};

use crate::data::Project;
use crate::game::*;

fn debugger(app: &mut App) -> Mut<'_, NpcDebugger<Road>> {
    app.world_mut().resource_mut()
}

/// Updates the app until the debugger has answered, or has run on.
fn ask(app: &mut App, order: Value) -> Result<Vec<u8>, String> {
    let address = debugger(app).url().to_owned();
    let request = thread::spawn(move || {
        let (host, query) = address["http://".len()..].split_once('/').unwrap();
        let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), Vec::new());
        let body = order.to_string();
        let head = format!("host: {host}\r\nconnection: close\r\ncontent-length: {}", body.len());
        write!(stream, "POST /order{query} HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let body =
            answer.split_off(answer.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        if answer[9..12] == *b"200" { Ok(body) } else { Err(String::from_utf8(body).unwrap()) }
    });
    let was_paused = debugger(app).paused().is_some();
    while !request.is_finished() && was_paused == debugger(app).paused().is_some() {
        thread::sleep(Duration::from_millis(1));
        app.update();
    }
    request.join().unwrap()
}

fn play_to(app: &mut App, step: u32) {
    while app.npcs().now() < STEP * step {
        app.update();
    }
    debugger(app).pause("the test looks");
    app.update();
}

#[derive(Component)]
struct Mesh;

#[test]
fn it_pauses_and_rewinds_the_games_own_systems_too() {
    let blow =
        |mut all: Query<&mut Transform>| all.iter_mut().for_each(|mut it| it.translation.z += 1.0);
    for in_update in [false, true] {
        let [mut plain, mut app] = [false, true].map(|has_debugger| {
            let mut app = empty_app();
            match in_update {
                false => app.add_plugins(plugin()).add_systems(FixedPostUpdate, blow),
                true => app
                    .add_plugins(plugin().in_schedule(Update))
                    .add_systems(Update, blow.after(NpcSystems::Think)),
            };
            if has_debugger {
                app.add_plugins(DebuggerPlugin::<Road>::default());
            }
            app
        });
        let [_, guard] = [&mut plain, &mut app].map(|app| {
            (0..50).for_each(|seed| _ = app.world_mut().spawn(bustler(seed)));
            let guard =
                app.world_mut().spawn((Transform::default(), Brain::new(listener()), Mesh)).id();
            app.update();
            guard
        });
        let saves = Vec::from_iter((0..=60).map(|_| (plain.save(), plain.update()).0));

        play_to(&mut app, 45);
        app.play(5);
        assert!(app.save() == saves[45]);
        for frame in [44, 7, 31] {
            ask(&mut app, json!({ "rewind": frame })).unwrap();
            assert_mentions(debugger(&mut app).paused().unwrap(), &["checked by digest"]);
            assert!(app.save() == saves[frame], "frame {frame}");
        }
        assert!(app.world().get::<Mesh>(guard).is_some());
        assert!(ask(&mut app, json!("save")).unwrap() == saves[31]);
        ask(&mut app, json!("run")).unwrap();
        play_to(&mut app, 60);
        assert!(app.save() == saves[60]);
    }
}

#[test]
fn it_shows_names_and_positions_and_answers_while_virtual_time_is_paused() {
    for (plugin, place) in [
        (DebuggerPlugin::<Road>::default(), [1.0, 3.0]),
        (DebuggerPlugin::default().in_2d(), [1.0, -2.0]),
    ] {
        let mut app = empty_app();
        app.add_plugins((plugin, crate::game::plugin()));
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.spawn(listener());
        app.world_mut().spawn((
            Name::new("Ada"),
            Transform::from_xyz(1.0, 2.0, 3.0),
            Brain::new(marcher(NOBODY)),
        ));
        let found: Value =
            serde_json::from_slice(&ask(&mut app, json!({ "find": "ada" })).unwrap()).unwrap();
        assert_eq!(
            (&found["listed"][0][1], &found["on_map"][0][1]),
            (&json!("Ada"), &json!(place))
        );

        ask(&mut app, json!({ "watch": ["#2"] })).unwrap();
        ask(&mut app, json!({ "breakpoints": [{ "on": "event", "name": "Ouch" }] })).unwrap();
        app.world_mut().resource_mut::<Time<Virtual>>().unpause();
        app.npcs().send_after(2, STEP * 4, Word::Ouch(1));
        app.play(10);
        assert_mentions(debugger(&mut app).paused().unwrap(), &["Ada", "Ouch"]);
        assert_eq!(app.npcs().now(), STEP * 4);
    }
}

#[test]
fn minds_that_the_game_holds_back_go_on_afterwards() {
    let mut app = empty_app();
    app.add_plugins((plugin(), DebuggerPlugin::<Road>::default()));
    app.configure_sets(FixedUpdate, NpcSystems::Think.run_if(|stride: Res<Stride>| stride.0 > 0.0));
    let (entity, _) = app.spawn(marcher(NOBODY));
    app.insert_resource(Stride(0.0)).play(10);
    app.insert_resource(Stride(1.0));
    play_to(&mut app, 8);
    ask(&mut app, json!({ "rewind": 3 })).unwrap();
    assert_eq!(app.x(entity), 3.0);
}

#[test]
fn an_edit_waits_until_a_paused_game_goes_on() {
    let mut project = Project::sound();
    project.app.add_plugins(DebuggerPlugin::<Road>::default());
    project.play_until(Npcs::is_ready);
    play_to(&mut project.app, 5);
    project.write("kinds.toml", "archetypes.monk.state = \"Rest\"");
    let has_monk = |npcs: &Npcs<Road>| npcs.definitions().archetype_names().eq(["monk"]);
    for _ in 0..3000 {
        thread::sleep(Duration::from_millis(10));
        project.app.play(2);
        assert!(!has_monk(project.app.npcs()));
        ask(&mut project.app, json!("step")).unwrap();
        if has_monk(project.app.npcs()) {
            return;
        }
    }
    panic!("the edit never applies");
}
