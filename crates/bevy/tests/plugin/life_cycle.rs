//! Entities that come, go and are disabled.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_npc_mind::npc_mind::behaviour::{Reserve, Wait};
use bevy_npc_mind::npc_mind::crowd::OnPanic;
use bevy_npc_mind::npc_mind::reserve::Claim;
use bevy_npc_mind::prelude::*;
use bevy_transform::prelude::Transform;
use serde::{Deserialize, Serialize};

use crate::game::*;

type Ending = fn(&mut World, Entity);

const ENDINGS: [(&str, Ending); 8] = [
    ("despawn", |world, npc| _ = world.despawn(npc)),
    ("remove", |world, npc| _ = world.entity_mut(npc).remove::<(Brain<Road>, Transform)>()),
    ("replace", |world, npc| _ = world.entity_mut(npc).insert(Brain::new(listener()))),
    ("clear", |world, npc| _ = world.entity_mut(npc).clear()),
    ("despawn while disabled", |world, npc| {
        world.entity_mut(npc).insert(Disabled);
        world.despawn(npc);
    }),
    ("despawn its parent", |world, npc| {
        world.spawn_empty().add_child(npc).reborrow_scope(|it| it.despawn())
    }),
    ("its own wish", |world, npc| _ = world.resource_mut::<Npcs<Road>>().tell(npc, Word::Leave)),
    ("the crowd's despawn", |world, npc| {
        let mut npcs = world.resource_mut::<Npcs<Road>>();
        let address = npcs.address_of(npc).unwrap();
        npcs.despawn(address).unwrap();
    }),
];

#[test]
fn every_ending_cleans_up_once_and_frees_the_bed() {
    for (name, end) in ENDINGS {
        let mut app = app();
        app.npcs().reservations_mut().add("bed", 1);
        let (_, guide) = app.spawn(listener());
        let mut mind = listener();
        mind.queue_task(Subsystem::ACTION, Reserve::new(Claim::one("bed"), March { guide }));
        let (entity, address) = app.spawn(mind);
        app.play(3);
        let (_, next) = app.spawn(sleeper(STEP * 100));
        app.play(2);
        let (x, holds) =
            (app.x(entity), |npcs: &Npcs<Road>| npcs.mind(next).unwrap().reserved().count());
        assert!(x > 0.0 && holds(app.npcs()) == 0);

        end(app.world_mut(), entity);
        app.play(3);
        assert_eq!(app.diary(), [format!("{address} stops at {x}")], "{name}");
        assert_eq!(app.words(guide), [Word::Farewell(address)], "{name}");
        assert_eq!(holds(app.npcs()), 1, "{name}");
        assert!(!app.npcs().contains(address) && app.npcs().entity_of(address).is_none(), "{name}");
        let stays = ["remove", "replace", "clear"].contains(&name);
        assert_eq!(app.world().get_entity(entity).is_ok(), stays, "{name}");
        assert_eq!(app.npcs().address_of(entity).is_some(), name == "replace", "{name}");
    }
}

#[test]
fn the_order_in_which_entities_are_despawned_does_not_matter() {
    let [forwards, backwards] = [[0, 1, 2], [2, 1, 0]].map(|order| {
        let mut app = app();
        let (_, guide) = app.spawn(listener());
        let npcs = [(); 3].map(|()| app.spawn(marcher(guide)).0);
        app.play(1);
        order.into_iter().for_each(|it| _ = app.world_mut().despawn(npcs[it]));
        app.play(1);
        (app.words(guide), app.spawn(listener()).1)
    });
    assert_eq!(forwards.0.len(), 3);
    assert_eq!(forwards, backwards);
}

#[test]
fn a_disabled_npc_is_paused_apart_from_the_games_own_pause() {
    let (mut app, mut mind) = (app(), listener());
    mind.queue_task(Subsystem::ACTION, Wait::new(STEP * 5));
    mind.queue_task(Subsystem::ACTION, March { guide: NOBODY });
    let (entity, address) = app.spawn(mind);
    let born_disabled = (Transform::default(), Brain::new(marcher(NOBODY)), Disabled);
    let born_disabled = app.world_mut().spawn(born_disabled).id();
    app.play(2);
    app.world_mut().entity_mut(entity).insert(Disabled);
    app.npcs().pause(address).unwrap();
    app.npcs().tell(entity, Word::Ouch(1));
    app.play(20);
    app.world_mut().entity_mut(entity).remove::<Disabled>();
    app.play(20);
    assert_eq!(app.words(address), []);
    app.npcs().resume(address).unwrap();
    app.play(2);
    assert_eq!((app.x(entity), app.words(address)), (0.0, vec![Word::Ouch(1)]));
    app.play(4);
    assert_eq!((app.x(entity) > 0.0, app.x(born_disabled)), (true, 0.0));
}

#[test]
fn a_mind_can_be_made_from_an_entity_that_the_same_commands_have_spawned() {
    let mut app = app();
    let mut commands = app.world_mut().commands();
    let guide = commands.spawn((Transform::default(), Brain::new(listener()))).id();
    let brain = Brain::from_fn(move |npcs| marcher(npcs.address_of(guide).unwrap()));
    let follower = commands.spawn((Transform::default(), brain)).id();
    app.world_mut().flush();
    app.play(1);
    app.world_mut().despawn(follower);
    app.play(1);
    let guide = app.npcs().address_of(guide).unwrap();
    assert_eq!(app.words(guide).len(), 1);
}

#[test]
fn an_addressable_entity_has_an_address_of_its_own_while_it_has_no_mind() {
    let mut app = app();
    let player = app.world_mut().spawn((Transform::default(), Addressable::<Road>::default())).id();
    let first = app.npcs().address_of(player).unwrap();
    assert!(app.npcs().entity_of(first) == Some(player) && !app.npcs().tell(player, Word::Leave));
    app.world_mut().entity_mut(player).insert(Brain::new(listener()));
    assert!(app.npcs().entity_of(first).is_none() && app.npcs().tell(player, Word::Ouch(1)));
    app.world_mut().entity_mut(player).remove::<Brain<Road>>();
    let second = app.npcs().address_of(player).unwrap();
    assert_ne!(first, second);
    app.world_mut().despawn(player);
    assert_eq!(app.npcs().entity_of(second), None);
}

#[test]
fn a_brain_that_is_moved_to_another_entity_has_no_mind_there() {
    let mut app = app();
    let (first, _) = app.spawn(listener());
    let brain = app.world_mut().entity_mut(first).take::<Brain<Road>>().unwrap();
    let second = app.world_mut().spawn((Transform::default(), brain)).id();
    app.play(1);
    assert_eq!((app.npcs().address_of(second), app.npcs().len()), (None, 0));
}

#[derive(Clone, Serialize, Deserialize)]
struct Stumble;
register_task!(Road, Stumble);

impl Task<Road> for Stumble {
    fn perform(&mut self, cx: &mut TaskContext<Road>) -> Status {
        let entity = cx.owner.entity;
        cx.owner.commands().entity(entity).insert(Name::new("fallen"));
        panic!("it stumbles");
    }

    fn on_finish(&mut self, _: &mut TaskContext<Road>, _: Outcome) {
        panic!("it stumbles again");
    }
}

#[test]
fn an_npc_that_panics_is_set_aside_with_its_commands_given() {
    let (mut app, mut mind) = (app(), listener());
    app.npcs().set_on_panic(OnPanic::SetAside);
    mind.queue_task(Subsystem::ACTION, Stumble);
    let ((faulty, address), (sound, _)) = (app.spawn(mind), app.spawn(marcher(NOBODY)));
    app.play(2);
    assert!(app.npcs().is_set_aside(address) && app.world().get::<Name>(faulty).is_some());
    app.world_mut().despawn(faulty);
    app.play(1);
    assert_eq!((app.x(sound), app.npcs().len()), (3.0, 1));
}

#[test]
fn observers_find_an_npcs_address_as_it_is_spawned() {
    let mut app = app();
    app.add_observer(|added: On<Add<Transform>>, mut npcs: ResMut<Npcs<Road>>| {
        assert!(npcs.address_of(added.entity).is_some());
        npcs.tell(added.entity, Word::Ouch(1));
    });
    app.world_mut().spawn((Transform::default(), Addressable::<Road>::default()));
    let (_, address) = app.spawn(listener());
    app.play(1);
    assert_eq!(app.words(address), [Word::Ouch(1)]);
}

#[test]
fn while_a_resource_is_missing_minds_wait_and_can_still_be_despawned() {
    let mut app = app();
    app.npcs().reservations_mut().add("bed", 1);
    let ((first, _), (_, second)) = (app.spawn(sleeper(STEP * 99)), app.spawn(sleeper(STEP * 99)));
    app.play(2);
    app.world_mut().remove_resource::<Stride>();
    app.play(5);
    app.world_mut().despawn(first);
    app.insert_resource(Stride(1.0)).play(1);
    assert_eq!((app.npcs().now(), app.npcs().len()), (STEP * 3, 1));
    assert_eq!(app.npcs().reservations().holders("bed"), [second]);
}
