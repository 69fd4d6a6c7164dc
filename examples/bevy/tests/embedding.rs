//! Minds in a headless Bevy app.

use bevy_app::App;
use bevy_ecs::prelude::Entity;
use npc_mind::{Address, Mind};
use npc_mind_bevy_example::behaviour::{Follow, Guide};
use npc_mind_bevy_example::{Brain, Directory, Position, app, load, save, spawn};

/// A guide, and then 500 pilgrims: enough for `par_iter_mut` to split them.
fn procession() -> (App, Address, Vec<Address>) {
    let mut app = app();
    let guide = spawn(app.world_mut(), Mind::new(Guide, 0));
    let pilgrim = |seed| spawn(app.world_mut(), Mind::new(Follow(guide), seed));
    let pilgrims = (1..=500).map(pilgrim).collect();
    run(&mut app, 20);
    (app, guide, pilgrims)
}

fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

fn entity(app: &App, address: Address) -> Entity {
    app.world().resource::<Directory>().entity(address).unwrap()
}

fn despawn(app: &mut App, address: Address) {
    let entity = entity(app, address);
    app.world_mut().despawn(entity);
}

#[test]
fn a_despawn_runs_the_last_hooks_and_posts_their_mail() {
    let (mut app, guide, pilgrims) = procession();
    despawn(&mut app, pilgrims[0]);
    run(&mut app, 2);
    assert_eq!(app.world().get::<Brain>(entity(&app, guide)).unwrap().0.memory(), &pilgrims[1..]);

    despawn(&mut app, guide);
    run(&mut app, 1);
    assert_eq!(app.world_mut().query::<&Brain>().iter(app.world()).count(), 0);
}

#[test]
fn references_survive_a_load_into_other_entities_and_the_game_goes_on_exactly() {
    let (mut original, guide, pilgrims) = procession();
    despawn(&mut original, pilgrims[3]);
    let mut loaded = app();
    (0..77).for_each(|_| _ = loaded.world_mut().spawn(Position(0)));
    load(loaded.world_mut(), &save(original.world()).unwrap()).unwrap();
    assert_ne!(entity(&loaded, guide), entity(&original, guide));

    for app in [&mut original, &mut loaded] {
        spawn(app.world_mut(), Mind::new(Follow(guide), 0));
        run(app, 100);
    }
    assert_eq!(save(loaded.world()).unwrap(), save(original.world()).unwrap());
    let at = |address| loaded.world().get::<Position>(entity(&loaded, address)).unwrap().0;
    assert!(at(guide) > 80 && at(guide).abs_diff(at(pilgrims[0])) < 15);
}
