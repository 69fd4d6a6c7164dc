//! Entities, their handles, and both across a restore.

use npc_mind::schedule::{Args, Entities, EntityId, FRAME_END, GAMEPLAY, Handle, Job};
use npc_mind::{Schedule, save};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::{Log, play, with_log};

#[derive(Serialize, Deserialize)]
struct Link(u32, Option<Handle<Link>>);

#[derive(Serialize, Deserialize)]
struct Chain {
    links: Entities<Link>,
    freed: Vec<u32>,
}

/// It is saved under a name that sorts first, so its handles load before their store.
#[derive(Default, Serialize, Deserialize)]
struct Bag(Vec<Handle<Link>>);

fn game() -> Schedule {
    let mut schedule = with_log();
    let chain = Chain { links: Entities::new("links"), freed: Vec::new() };
    schedule.add_saved_system("chain", chain).unwrap();
    schedule.add_saved_system("bag", Bag::default()).unwrap();
    let on_free = |chain: &mut Chain, _, link: Link| {
        assert!(link.0 != 13, "unlucky");
        chain.freed.push(link.0);
    };
    schedule.add_entities_with(|chain: &mut Chain| &mut chain.links, on_free).unwrap();
    let show = |Args(handle): Args<Handle<Link>>, chain: &Chain, log: &mut Log| {
        log.0.push(format!("{:?}", chain.links.get(handle).map(|link| link.0)));
    };
    schedule.add_job(Job::one_time("show", GAMEPLAY, show)).unwrap();
    schedule
}

fn links(schedule: &mut Schedule) -> &mut Entities<Link> {
    &mut schedule.system_mut::<Chain>().unwrap().links
}

fn bag(schedule: &mut Schedule) -> &mut Vec<Handle<Link>> {
    &mut schedule.system_mut::<Bag>().unwrap().0
}

fn freed_by_a_frame(schedule: &mut Schedule) -> Vec<u32> {
    let report = schedule.update_parallel(ms(1)).unwrap();
    let freed = std::mem::take(&mut schedule.system_mut::<Chain>().unwrap().freed);
    assert_eq!(report.freed, freed.len());
    freed
}

#[test]
fn an_entity_is_freed_after_the_last_job_of_the_frame_in_which_its_last_handle_drops() {
    let mut schedule = game();
    let count = |chain: &Chain, log: &mut Log| log.0.push(chain.links.len().to_string());
    schedule.add_job(Job::one_time("empty", GAMEPLAY, |bag: &mut Bag| bag.0.clear())).unwrap();
    schedule.add_job(Job::recurring("count", FRAME_END, count)).unwrap();
    let handle = links(&mut schedule).insert(Link(1, None));
    bag(&mut schedule).extend([handle.clone(), handle]);
    assert_eq!(freed_by_a_frame(&mut schedule), [0; 0]);
    schedule.dispatch("empty", ()).unwrap();
    assert_eq!(freed_by_a_frame(&mut schedule), [1]);
    assert_eq!(play(&mut schedule, &[1]), "1 1 0");
}

#[test]
fn a_long_chain_is_freed_in_one_frame() {
    let mut schedule = game();
    let store = links(&mut schedule);
    drop((100..50_000).fold(None, |next, number| Some(store.insert(Link(number, next)))));
    assert!(freed_by_a_frame(&mut schedule).into_iter().eq((100..50_000).rev()));
    assert!(links(&mut schedule).is_empty());
}

#[test]
fn no_id_or_handle_reaches_another_entity() {
    let mut schedule = game();
    let old = links(&mut schedule).insert(Link(1, None)).id();
    freed_by_a_frame(&mut schedule);
    let store = links(&mut schedule);
    let new = store.insert(Link(2, None));
    assert_eq!(new.id().index(), old.index());
    assert!(
        store.get(old).is_none() && store.get_mut(old).is_none() && store.handle(old).is_none()
    );
    store.iter_mut().for_each(|(_, link)| link.0 += 1);
    assert_eq!(store.get(&new).unwrap().0, 3);

    let [mut first, mut second] = ["twin"; 2].map(Entities::new);
    let (mine, theirs) = (first.insert(1), second.insert(2));
    assert!(mine.id() == theirs.id() && mine != theirs);
    assert_eq!((first.get(&mine), first.get(&theirs)), (Some(&1), None));
}

#[test]
fn an_id_gets_a_new_handle_until_the_frame_ends() {
    let mut schedule = game();
    let id: EntityId<Link> = links(&mut schedule).insert(Link(1, None)).id();
    let again = links(&mut schedule).handle(id).unwrap();
    assert_eq!(freed_by_a_frame(&mut schedule), [0; 0]);
    assert_eq!(links(&mut schedule).handle(id), Some(again));
    assert_eq!(freed_by_a_frame(&mut schedule), [1]);
}

#[test]
fn handles_in_systems_entities_and_queues_count_again_after_a_restore() {
    let mut original = game();
    let store = links(&mut original);
    let tail = store.insert(Link(1, None));
    let (head, queued) = (store.insert(Link(2, Some(tail))), store.insert(Link(3, None)));
    drop(store.insert(Link(4, None)));
    bag(&mut original).extend([head.clone(), head]);
    original.dispatch("show", queued).unwrap();

    let mut restored = game();
    let bytes = save::to_bytes(&original.save().unwrap()).unwrap();
    restored.restore(&save::from_bytes(&bytes).unwrap()).unwrap();
    for schedule in [&mut original, &mut restored] {
        assert_eq!(freed_by_a_frame(schedule), [3, 4]);
        bag(schedule).pop();
        assert_eq!(freed_by_a_frame(schedule), [0; 0]);
        bag(schedule).pop();
        assert_eq!(freed_by_a_frame(schedule), [2, 1]);
        assert_eq!(play(schedule, &[]), "Some(3)");
        drop(links(schedule).insert(Link(5, None)));
    }
    assert_eq!(original.digest().unwrap(), restored.digest().unwrap());
}

#[test]
fn a_handle_that_has_outlived_its_store_never_joins_another() {
    let mut schedule = game();
    let old = links(&mut schedule).insert(Link(1, None));
    *links(&mut schedule) = Entities::new("links");
    let new = links(&mut schedule).insert(Link(2, None));
    [old, new].into_iter().for_each(|handle| schedule.dispatch("show", handle).unwrap());
    schedule.restore(&schedule.save().unwrap()).unwrap();
    assert_eq!(play(&mut schedule, &[1]), "None Some(2)");
}

#[test]
fn a_handle_that_could_not_be_joined_again_is_not_saved() {
    for (name, cause) in [("far", "no saved system holds"), ("links", "two stores")] {
        let (mut schedule, mut store) = (game(), Entities::new(name));
        bag(&mut schedule).push(store.insert(Link(1, None)));
        assert_mentions(schedule.save().unwrap_err(), &[name, cause]);
        assert_mentions(schedule.digest().unwrap_err(), &[cause]);
    }
    let alone = save::Options::new().always_verify().save(&Entities::<u8>::new("alone"));
    assert_mentions(alone.unwrap_err(), &["only as part of a schedule's save"]);
}

#[test]
fn a_dropped_system_leaves_the_handles_to_it_with_no_entity() {
    let mut schedule = game();
    let handle = links(&mut schedule).insert(Link(1, None));
    bag(&mut schedule).push(handle);
    let mut patched = with_log();
    patched.add_saved_system("bag", Bag::default()).unwrap();
    patched.restore_with(&schedule.save().unwrap(), &save::Options::new().drop_unknown()).unwrap();
    assert_eq!(bag(&mut patched).len(), 1);
    patched.save().unwrap();
}

#[test]
fn a_panic_in_freeing_one_entity_is_reported_and_the_rest_are_freed() {
    let mut schedule = game();
    (12..15).for_each(|number| drop(links(&mut schedule).insert(Link(number, None))));
    assert_mentions(schedule.update(ms(1)).unwrap_err(), &["`free links` panicked: unlucky"]);
    assert_eq!(schedule.system::<Chain>().unwrap().freed, [12, 14]);
}

#[test]
fn a_store_that_nothing_frees_is_noticed() {
    let mut store = Entities::new("leaky");
    let warnings = warnings_of(|| (0..1500).for_each(|number| drop(store.insert(number))));
    assert_mentions(warnings.concat(), &["`leaky`", "add_entities"]);

    let again = game().add_entities(|chain: &mut Chain| &mut chain.links);
    assert_mentions(again.unwrap_err(), &["already has a store of entities `links`"]);
    let absent = with_log().add_entities(|chain: &mut Chain| &mut chain.links);
    assert_mentions(absent.unwrap_err(), &["no system `Chain`"]);
}

#[test]
fn a_handle_that_a_recurring_job_was_given_survives_a_restore() {
    let mut schedule = game();
    let handle = links(&mut schedule).insert(Link(7, None));
    let show = |Args(handle): Args<Handle<Link>>, chain: &Chain, log: &mut Log| {
        log.0.extend(chain.links.get(handle).map(|link| link.0.to_string()));
    };
    schedule.add_job(Job::recurring("watch", GAMEPLAY, show).with_args(handle)).unwrap();
    schedule.restore(&schedule.save().unwrap()).unwrap();
    assert_eq!(play(&mut schedule, &[1, 1]), "7 7");
}

#[test]
fn freeing_that_breeds_entities_still_ends() {
    let (mut schedule, mut store) = (Schedule::new(), Entities::new("phoenix"));
    drop(store.insert(()));
    schedule.add_system(store).unwrap();
    schedule
        .add_entities_with(|store: &mut Entities<()>| store, |store, _, ()| drop(store.insert(())))
        .unwrap();
    assert_eq!(schedule.update(ms(1)).unwrap().freed, 1);
}
