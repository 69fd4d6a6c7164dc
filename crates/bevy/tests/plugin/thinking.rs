//! Who thinks when, and what passes between minds and the world.

use std::time::Duration;

use bevy_app::{App, FixedUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_npc_mind::Viewpoint;
use bevy_npc_mind::npc_mind::Request;
use bevy_npc_mind::npc_mind::behaviour::{Ask, Sequence};
use bevy_npc_mind::npc_mind::crowd::{Budget, Group, ThinkRates};
use bevy_npc_mind::prelude::*;
use bevy_time::{Time, Virtual};
use bevy_transform::prelude::Transform;

use crate::game::*;

#[test]
fn any_number_of_threads_gives_one_result_and_one_order_of_commands() {
    for budget in [Budget::Unlimited, Budget::Thinks(200)] {
        let [parallel, serial] = [plugin(), plugin().on_one_thread()].map(|plugin| {
            let mut app = app_with(plugin);
            app.npcs().set_budget(budget);
            (0..600).for_each(|seed| _ = app.world_mut().spawn(bustler(seed)));
            app.play(40);
            app
        });
        assert!(parallel.diary().len() > 50);
        assert_eq!(parallel.diary(), serial.diary());
        assert!(parallel.save() == serial.save());
    }
}

#[test]
fn a_few_among_many_sleepers_think_and_change_only_their_own_components() {
    let mut app = app();
    let npcs =
        Vec::from_iter((0..400).map(|number| {
            app.spawn(if number % 100 == 7 { marcher(NOBODY) } else { listener() }).0
        }));
    app.play(2);
    let mut changed = app.world_mut().query_filtered::<Entity, Changed<Transform>>();
    app.world_mut().run_schedule(bevy_app::First);
    app.world_mut().clear_trackers();
    app.world_mut().resource_mut::<Time>().advance_by(STEP);
    app.world_mut().run_schedule(FixedUpdate);
    assert_eq!(Vec::from_iter(changed.iter(app.world())), [7, 107, 207, 307].map(|it| npcs[it]));
    assert_eq!((app.x(npcs[107]), app.x(npcs[108])), (3.0, 0.0));
}

#[test]
fn virtual_time_pauses_and_slows_minds_in_either_schedule() {
    for plugin in [plugin(), plugin().in_schedule(Update)] {
        let mut app = app_with(plugin);
        let (entity, address) = app.spawn(marcher(NOBODY));
        app.play(4);
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.play(4);
        assert_eq!((app.x(entity), app.npcs().mind(address).unwrap().now()), (4.0, STEP * 4));
        let mut time = app.world_mut().resource_mut::<Time<Virtual>>();
        time.unpause();
        time.set_relative_speed(0.5);
        app.play(4);
        assert_eq!(app.npcs().mind(address).unwrap().now(), STEP * 6);
    }
}

#[test]
fn entity_events_systems_and_delayed_mail_to_groups_reach_minds_in_order() {
    const BAND: Group = Group::new(1);
    let mut app = app();
    let entity =
        app.world_mut().spawn((Transform::default(), Brain::new(listener()).with_group(BAND))).id();
    let (address, rock) =
        (app.npcs().address_of(entity).unwrap(), app.world_mut().spawn_empty().id());
    app.npcs().send_after(BAND, STEP * 3, Word::Ouch(9));
    for (entity, damage) in [(entity, 1), (entity, 0), (rock, 5), (entity, 2)] {
        app.world_mut().trigger(Hit { entity, damage });
    }
    assert!(app.npcs().tell(entity, Word::Ouch(3)) && !app.npcs().tell(rock, Word::Leave));
    app.play(2);
    assert_eq!(app.words(address), [1, 2, 3].map(Word::Ouch));
    app.play(1);
    assert_eq!(app.words(address), [1, 2, 3, 9].map(Word::Ouch));
}

#[test]
fn a_system_after_the_thinks_answers_requests() {
    let answer = |mut npcs: ResMut<Npcs<Road>>| {
        for request in Vec::from_iter(npcs.take_requests()) {
            let Request::New(ticket, question) = request else { continue };
            assert!(npcs.reply(ticket, question));
        }
    };
    let (mut app, mut mind) = (app(), listener());
    let ask = Ask::new(Word::Ouch(1));
    mind.queue_task(Subsystem::ACTION, Sequence::new().then(ask).then(March { guide: NOBODY }));
    let (entity, _) = app.spawn(mind);
    app.play(5);
    assert_eq!(app.x(entity), 0.0);
    app.add_systems(FixedUpdate, answer.after(NpcSystems::Think)).play(5);
    assert!(app.x(entity) > 0.0);
}

#[test]
fn think_rates_follow_the_nearest_viewpoint_through_parents() {
    let slow = Duration::from_secs(1);
    let mut app = app_with(plugin().with_think_rates(ThinkRates::new(slow).within(10.0, STEP)));
    let cart = app.world_mut().spawn(Transform::from_xyz(0.0, 0.0, 100.0)).id();
    let [near, far] = [(); 2].map(|()| app.spawn(listener()));
    app.world_mut().entity_mut(far.0).insert(ChildOf(cart));
    let intervals = |app: &mut App| {
        app.play(32);
        [near, far].map(|(_, address)| app.npcs().interval(address).unwrap())
    };
    assert_eq!(intervals(&mut app), [Duration::ZERO; 2]);
    app.world_mut().spawn((Viewpoint, Transform::default()));
    assert_eq!(intervals(&mut app), [STEP, slow]);
    app.world_mut().spawn((Viewpoint, Transform::from_xyz(0.0, 0.0, 95.0)));
    assert_eq!(intervals(&mut app), [STEP, STEP]);
}

#[test]
fn an_npc_that_lacks_a_component_keeps_its_events_and_its_time() {
    let mut app = app();
    let entity = app.world_mut().spawn(Brain::new(marcher(NOBODY))).id();
    let ((other, _), address) =
        (app.spawn(marcher(NOBODY)), app.npcs().address_of(entity).unwrap());
    app.npcs().tell(entity, Word::Ouch(1));
    app.play(3);
    app.world_mut().entity_mut(entity).insert(Transform::default());
    app.play(1);
    assert_eq!((app.x(entity), app.x(other), app.words(address)), (1.0, 4.0, vec![Word::Ouch(1)]));
    assert_eq!(app.npcs().mind(address).unwrap().now(), STEP * 4);
}

struct Farm;

impl Game for Farm {
    type Owner<'a> = Npc<'a, Self>;
    type Memory = ();
    type Event = ();
}

impl BevyGame for Farm {
    type Components = ();
    type Resources = ();
}

#[test]
fn each_of_two_games_has_its_own_minds_and_systems() {
    let mut app = app();
    app.add_plugins(NpcMindPlugin::<Farm>::default())
        .configure_sets(FixedUpdate, NpcSystems::of::<Road>().run_if(|| false));
    let (pilgrim, _) = app.spawn(marcher(NOBODY));
    app.world_mut().spawn(Brain::new(Mind::<Farm>::empty(1)));
    app.play(2);
    let farm = app.world().resource::<Npcs<Farm>>();
    assert_eq!((farm.len(), farm.now(), app.x(pilgrim)), (1, STEP * 2, 0.0));
}
