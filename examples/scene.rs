//! A scene: a fuse that burns down and lights a lamp, and a pause that stops it.

use std::time::Duration;

use npc_mind::scene::{Blueprint, Object, ObjectContext, ObjectId, SceneGame};
use npc_mind::{Scene, register_object, save};
use serde::{Deserialize, Serialize};

struct Cellar;

impl SceneGame for Cellar {
    type World<'a> = Vec<String>;
}

#[derive(Clone, Serialize, Deserialize)]
struct Fuse;
register_object!(Cellar, Fuse);

impl Object<Cellar> for Fuse {
    fn update(&mut self, cx: &mut ObjectContext<Cellar>) {
        cx.world.push(format!("fizz at {:?}", cx.now()));
    }

    fn on_expired(&mut self, cx: &mut ObjectContext<Cellar>) {
        cx.scene.spawn(Blueprint::new(Lamp).with_name("lamp")).expect("there is one fuse");
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Lamp;
register_object!(Cellar, Lamp);

impl Object<Cellar> for Lamp {
    const UPDATES: bool = false;

    fn begin_play(&mut self, cx: &mut ObjectContext<Cellar>) {
        cx.world.push("light".into());
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut scene, mut told, second) = (Scene::new(), Vec::new(), Duration::from_secs(1));
    scene.spawn(Blueprint::new(Fuse).with_interval(second).with_lifetime(second * 2))?;
    scene.update(&mut told, second);

    scene.pause(ObjectId::ROOT)?;
    scene.update(&mut told, second * 600);
    let mut scene: Scene<Cellar> = save::from_bytes(&save::to_bytes(&scene)?)?;
    scene.resume(ObjectId::ROOT)?;
    scene.update(&mut told, second);

    println!("{}", told.join(", "));
    assert_eq!(told, ["fizz at 1s", "fizz at 2s", "light"]);
    assert!(scene.len() == 1 && scene.get::<Lamp>("lamp").is_some());
    Ok(())
}
