//! Intervals, pause, time scale and lifetimes.

use std::time::Duration;

use npc_mind::behaviour::Wait;
use npc_mind::prelude::*;
use npc_mind::scene::{Blueprint, Object, ObjectContext, ObjectId};
use npc_mind::{Crowd, register_object};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::props::*;

fn family() -> Set {
    Set::playing([prop("a").with_child(prop("b")).with_child(prop("c")), prop("d")])
}

#[test]
fn the_reference_case_runs_exactly_one_and_two() {
    let every = |tag, millis| prop(tag).with_interval(ms(millis));
    let mut set = Set::of([every("1", 25), every("2", 30), prop("3").paused()]);
    for (parent, child) in [("1", every("4", 50)), ("3", prop("5")), ("3", prop("6"))] {
        set.scene.spawn_under(parent, child).unwrap();
    }
    assert_eq!(set.order(), ["1", "4", "2", "3", "5", "6"]);
    set.settle();
    assert_eq!(set.update(30), "1.run(30) 2.run(30)");
    // Each count starts again from zero, so 1 carries nothing over.
    assert_eq!((set.update(20), set.update(5)), ("4.run(50)".into(), "1.run(25)".into()));
}

#[test]
fn an_object_that_opts_out_does_not_stop_its_children_and_starts_afresh() {
    let mut set = Set::playing([prop("a").with_updates(false).with_child(prop("b"))]);
    assert_eq!(set.update(0), "b.run(0)");
    set.update(500);
    set.scene.set_updates("a", true).unwrap();
    assert_eq!(set.update(10), "a.run(10) b.run(10)");
}

#[test]
fn each_object_of_a_branch_hears_of_a_pause_and_a_resume_once_and_loses_no_time() {
    let mut set = family();
    set.scene.set_interval("a/b", ms(50)).unwrap();
    set.update(20);
    (0..2).for_each(|_| set.scene.pause("a").unwrap());
    assert_eq!(set.update(600_000), "a.pause b.pause c.pause d.run(600000)");
    set.scene.pause("a/c").unwrap();
    set.scene.resume("a/c").unwrap();
    assert_eq!(set.update(0), "d.run(0)");
    set.scene.resume("a").unwrap();
    assert_eq!(set.update(29), "a.resume b.resume c.resume a.run(29) c.run(29) d.run(29)");
    assert_eq!(set.update(1), "a.run(1) b.run(50) c.run(1) d.run(1)");
}

#[test]
fn a_child_paused_on_its_own_stays_so_unless_the_whole_branch_resumes() {
    let mut set = family();
    ["a/b", "a"].into_iter().for_each(|name| set.scene.pause(name).unwrap());
    set.settle();
    set.scene.resume("a").unwrap();
    assert_eq!(
        (set.settle(), set.scene.is_paused("a/b")),
        ("a.resume c.resume".into(), Some(true))
    );
    set.scene.resume_branch("a").unwrap();
    assert_eq!(set.settle(), "b.resume");
}

#[test]
fn an_unpausable_branch_runs_on_while_the_whole_game_is_paused() {
    let mut set =
        Set::playing([prop("hud").with_child(prop("menu").unpausable().with_child(prop("item")))]);
    set.scene.pause(ObjectId::ROOT).unwrap();
    assert_eq!(set.update(5), "hud.pause menu.run(5) item.run(5)");
    set.scene.pause("hud/menu").unwrap();
    assert_eq!(set.update(5), "menu.pause item.pause");
}

#[test]
fn time_scales_multiply_down_a_branch_and_stretch_intervals() {
    let mut set = family();
    set.scene.set_interval("a/c", ms(30)).unwrap();
    set.update(10);
    set.scene.set_time_scale("a", 0.5).unwrap();
    set.scene.set_time_scale("a/b", 4.0).unwrap();
    assert_eq!(set.update(20), "a.run(10) b.run(40) d.run(20)");
    assert_eq!(set.update(20), "a.run(10) b.run(40) c.run(30) d.run(20)");
    assert!(set.scene.set_time_scale("a", f32::NAN).is_err());
    assert_eq!(set.scene.time_scale("a"), Some(0.5));
}

#[test]
fn a_pause_from_a_hook_stops_later_objects_at_once_and_a_resume_waits() {
    let pauser =
        Prop::new("a").on("run", Deed::Pause("b".into())).on("run", Deed::Resume("c".into()));
    let mut set = Set::playing([
        pauser.on("run", Deed::Pause("a".into())).named(),
        prop("b"),
        prop("c").paused(),
    ]);
    assert_eq!(set.update(10), "a.run(10) a.pause b.pause c.resume");
    set.scene.resume("b").unwrap();
    assert_eq!(set.update(1), "b.resume b.run(11) c.run(1)");
}

#[test]
fn a_lifetime_runs_on_the_objects_own_clock_and_can_be_renewed() {
    let cat = Prop::new("a").on("expired", Deed::LiveOn(ms(10))).named();
    let mut set = Set::playing([cat.with_lifetime(ms(30)).with_updates(false).paused()]);
    set.update(900);
    set.scene.resume("a").unwrap();
    let story = [29, 1, 10].map(|millis| set.update(millis));
    assert_eq!(story, ["a.resume", "a.expired", "a.expired a.dying a.dead"]);
}

#[test]
fn a_huge_step_is_legal() {
    let mut set =
        Set::playing([prop("a").with_interval(ms(5)).with_time_scale(4000.0), prop("b").paused()]);
    let updates = [Duration::MAX; 2].map(|dt| set.scene.update(&mut set.diary, dt).updates);
    assert_eq!(updates[0], 1);
    assert!(!set.told().contains("b.run"));
}

struct Guards;

impl Game for Guards {
    type Owner<'a> = Diary;
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Doze;
register_state!(Guards, Doze);

impl State<Guards> for Doze {
    fn init(&mut self, cx: &mut StateContext<Guards>) {
        cx.queue_task(Subsystem::ACTION, Wait::new(ms(5000)));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Guards>, _: &FinishedTask<Guards>) {
        cx.owner.log.push("wakes".into());
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct District(Mind<Guards>, Crowd<Guards>);
register_object!(Props, District);

impl Object<Props> for District {
    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        let dt = cx.dt();
        self.0.think(cx.world, dt);
        self.1.update(dt, |thinker, (), _| thinker.think(cx.world));
    }
}

#[test]
fn pausing_a_district_pauses_its_mind_and_its_crowd() {
    let mut crowd = Crowd::new();
    crowd.spawn(Mind::new(Doze, 0), ());
    let mut set = Set::of([Blueprint::new(District(Mind::new(Doze, 1), crowd)).with_name("town")]);
    set.update(0);
    set.update(2000);
    set.scene.pause("town").unwrap();
    set.update(600_000);
    set.scene.resume("town").unwrap();
    assert_eq!([2999, 1].map(|millis| set.update(millis)), ["", "wakes wakes"]);
}

#[test]
fn an_object_made_unpausable_during_a_pause_resumes() {
    let mut set = Set::playing([prop("a").paused().with_child(prop("b"))]);
    set.scene.set_unpausable("a/b", true).unwrap();
    assert_eq!(set.update(5), "b.resume b.run(5)");
}
