//! Saving a world's NPCs, and going on in another world.

use bevy_app::App;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_npc_mind::npc_mind::{Address, save};
use bevy_npc_mind::prelude::*;
use bevy_npc_mind::{NpcSaveError, SavedNpcs, Viewpoint};
use bevy_transform::prelude::Transform;
use serde::{Deserialize, Serialize};

use crate::game::*;

#[derive(Component)]
struct Odd;

/// Puts some NPCs in another table, and leaves gaps among the entities.
fn shuffle(app: &mut App, seed: usize) {
    let world = app.world_mut();
    let npcs = Vec::from_iter(world.query_filtered::<Entity, With<Brain<Road>>>().iter(world));
    for &npc in npcs.iter().rev().step_by(2 + seed % 3) {
        world.entity_mut(npc).insert(Odd);
        world.spawn_empty();
    }
}

fn busy_app() -> App {
    let mut app = app();
    app.npcs().reservations_mut().add("bed", 1);
    (0..200).for_each(|seed| _ = app.world_mut().spawn(bustler(seed)));
    (1..4).for_each(|steps| _ = app.spawn(sleeper(STEP * steps * 4)));
    app
}

#[test]
fn a_load_before_every_step_changes_nothing_whatever_order_the_queries_have() {
    let (mut straight, mut restored) = (busy_app(), busy_app());
    for step in 0..30 {
        let bytes = restored.save();
        assert!(bytes == straight.save(), "step {step}");
        if step % 2 == 0 {
            restored = app();
        }
        restored.load(&bytes);
        shuffle(&mut restored, step);
        straight.play(1);
        restored.play(1);
    }
    let world = restored.world_mut();
    assert!(world.query::<&Friend>().iter(world).count() > 20);
}

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/saves/bevy-world.save");

#[test]
fn a_released_save_loads_and_goes_on() {
    let (mut straight, mut loaded) = (busy_app(), app());
    straight.play(10);
    loaded.load(&std::fs::read(GOLDEN).unwrap());
    [&mut straight, &mut loaded].into_iter().for_each(|app| app.play(20));
    assert!(straight.save() == loaded.save());
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let mut app = busy_app();
    app.play(10);
    if !std::fs::exists(GOLDEN).unwrap() {
        std::fs::write(GOLDEN, app.save()).unwrap();
    }
}

#[test]
fn references_hierarchies_and_disabled_entities_survive() {
    let mut app = app();
    let ((parent, guide), (dead, _)) = (app.spawn(listener()), app.spawn(listener()));
    let (child, follower) = app.spawn(marcher(guide));
    let player = app.world_mut().spawn((Addressable::<Road>::default(), Friend(dead))).id();
    let address = app.npcs().address_of(player).unwrap();
    app.play(2);
    app.world_mut().entity_mut(child).insert((ChildOf(parent), Friend(player), Disabled));
    app.world_mut().despawn(dead);

    let mut other = self::app();
    let (stranger, _) = other.spawn(marcher(NOBODY));
    other.play(1);
    other.load(&app.save());
    assert!(other.world().get_entity(stranger).is_err() && other.diary().is_empty());
    let [parent, child, player] =
        [guide, follower, address].map(|it| other.npcs().entity_of(it).unwrap());
    assert_eq!(other.world().get::<ChildOf>(child), Some(&ChildOf(parent)));
    assert_eq!(other.world().get::<Friend>(child).unwrap().0, player);
    assert_eq!(other.world().get::<Friend>(player).unwrap().0, Entity::PLACEHOLDER);
    other.play(2);
    other.world_mut().entity_mut(child).remove::<Disabled>();
    other.play(1);
    assert_eq!(other.x(child), 3.0);
}

#[test]
fn an_observer_that_gives_a_brain_does_not_replace_a_loaded_mind() {
    let mut app = app();
    app.add_observer(|added: On<Add<Transform>>, mut commands: Commands| {
        commands.entity(added.entity).insert(Brain::new(listener()));
    });
    let entity = app.world_mut().spawn(Transform::default()).id();
    app.npcs().tell(entity, Word::Ouch(1));
    app.play(1);
    let bytes = app.save();
    app.load(&bytes);
    assert!(app.save() == bytes);
    assert_eq!(app.words(Address::new(1)), [Word::Ouch(1)]);
}

#[test]
fn a_reference_to_an_entity_that_is_not_saved_is_refused() {
    let mut app = app();
    let ((npc, _), rock) = (app.spawn(listener()), app.world_mut().spawn_empty().id());
    app.world_mut().entity_mut(npc).insert(Friend(rock));
    let error = SavedNpcs::<Road>::of(app.world()).unwrap_err();
    assert_mentions(error, &["`Friend`", &rock.to_string(), "`Addressable`"]);
    assert_mentions(
        SavedNpcs::<Road>::of(&World::new()).unwrap_err(),
        &["no `NpcMindPlugin`", "Road"],
    );
}

#[test]
fn a_patch_can_reshape_and_drop_components_and_a_refused_load_changes_nothing() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Health {
        now: u32,
        poison: u8,
    }
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Life {
        #[serde(default)]
        armour: u8,
        now: i64,
    }
    let mut old = app_with(plugin().saving::<Health>("Health"));
    let (entity, address) = old.spawn(listener());
    old.world_mut().entity_mut(entity).insert(Health { now: 7, poison: 1 });
    let load = |plugin| {
        let mut app = app_with(plugin);
        app.spawn(marcher(NOBODY));
        let (before, saved) =
            (app.save(), save::from_bytes::<SavedNpcs<Road>>(&old.save()).unwrap());
        let loaded = saved.load_into(app.world_mut());
        assert_eq!(loaded.is_err(), app.save() == before);
        loaded.map(|()| app)
    };

    let mut new = load(plugin().saving::<Life>("Health")).unwrap();
    let entity = new.npcs().entity_of(address).unwrap();
    assert_eq!(new.world().get::<Life>(entity), Some(&Life { armour: 0, now: 7 }));
    assert!(load(plugin().no_longer_saving("Health")).is_ok());
    assert_mentions(load(plugin()).unwrap_err(), &["`Health`", "`no_longer_saving`"]);
    let error = load(plugin().saving::<Stride>("Health")).unwrap_err();
    assert!(matches!(error, NpcSaveError::Value { name: "Health", .. }), "{error}");
}

#[test]
#[should_panic = "saves two things as `Friend`"]
fn one_name_is_for_one_thing() {
    let _ = plugin().saving::<Name>("Friend");
}

#[test]
fn a_resource_keeps_its_entity_and_the_player_his_viewpoint() {
    #[derive(Resource, MapEntities, Clone, Serialize, Deserialize)]
    struct Player(#[entities] Entity);

    let mut app = app_with(plugin().saving_resource::<Player>("Player"));
    let old = app.world_mut().spawn((Addressable::<Road>::default(), Viewpoint)).id();
    app.insert_resource(Player(old));
    app.load(&app.save());
    let new = app.world().resource::<Player>().0;
    assert!(new != old && app.world().get::<Viewpoint>(new).is_some());
}

#[test]
fn the_games_observers_cannot_disturb_a_load() {
    let mut app = app();
    app.add_observer(
        |added: On<Add<Brain<Road>>>, all: Query<&Transform>, mut commands: Commands| {
            assert!(all.contains(added.entity));
            commands.entity(added.entity).insert(Transform::from_xyz(100.0, 0.0, 0.0));
        },
    );
    app.add_observer(|_: On<Remove<Odd>>, mut commands: Commands| {
        commands.spawn((Transform::default(), Brain::new(listener())));
    });
    let (slime, _) = app.spawn(marcher(NOBODY));
    app.world_mut().entity_mut(slime).insert(Odd);
    app.play(3);
    let bytes = app.save();
    app.load(&bytes);
    let world = app.world_mut();
    assert_eq!(world.query::<&Brain<Road>>().iter(world).count(), 1);
    assert!(app.save() == bytes);

    let mut culled = self::app();
    culled.add_observer(
        |added: On<Add<Brain<Road>>>, npcs: Res<Npcs<Road>>, mut commands: Commands| {
            assert!(npcs.is_loading());
            commands.entity(added.entity).despawn();
        },
    );
    culled.load(&bytes);
    culled.play(1);
    assert!(culled.npcs().is_empty());
}
