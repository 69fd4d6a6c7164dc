//! Triggers, through the public API.

mod common;
#[path = "common/props.rs"]
mod props;

use std::time::Duration;

use common::{assert_mentions, ms, warnings_of};
use npc_mind::prelude::*;
use npc_mind::testing::check_restore;
use npc_mind::trigger::*;
use npc_mind::{Address, Crowd, Generator, register_action, save};
use props::{Deed, Set, prop};
use serde::{Deserialize, Serialize};

type Script = Triggers<char>;

fn script(triggers: impl IntoIterator<Item = (When, char)>) -> (Script, Vec<TriggerId>) {
    let mut script = Script::new();
    let ids = triggers
        .into_iter()
        .map(|(when, it)| script.add(Trigger::new(when, it)).unwrap())
        .collect();
    (script, ids)
}

/// The actions of one update. The triggers are saved and restored first, so every test checks that.
fn update_with(
    script: &mut Script,
    millis: u64,
    mut act: impl FnMut(char, &mut Firing<char>),
) -> String {
    *script = save::from_bytes(&save::to_bytes(script).unwrap()).unwrap();
    let mut fired = String::new();
    script.update(ms(millis), |&action, firing| {
        fired.push(action);
        act(action, firing);
    });
    fired
}

fn update(script: &mut Script, millis: u64) -> String {
    update_with(script, millis, |_, _| {})
}

#[test]
fn timed_triggers_fire_once_by_time_and_then_in_the_order_added() {
    let times = [(20, 'c'), (0, 'a'), (20, 'd'), (15, 'b'), (21, 'e')];
    let (mut script, _) = script(times.map(|(time, it)| (When::at(ms(time)), it)));
    assert_eq!(
        [0, 14, 6, 900, 900].map(|millis| update(&mut script, millis)),
        ["a", "", "bcd", "e", ""]
    );
    assert!(script.is_empty());
}

#[test]
fn names_queue_up_and_fire_after_the_timed_ones_at_the_same_time() {
    let (x, y) = (When::named("x"), When::named("y"));
    let (mut script, _) =
        script([(x.clone(), 'b'), (y, 'a'), (x.repeating(), 'c'), (When::at(ms(3)), 't')]);
    ["y", "x", "nobody", "x"].into_iter().for_each(|name| script.raise(name));
    assert_eq!(update_with(&mut script, 10, |_, firing| assert_eq!(firing.now(), ms(10))), "tabcc");
    assert_eq!((update(&mut script, 10), script.len()), (String::new(), 1));
}

#[test]
fn a_name_raised_by_a_timed_trigger_fires_in_the_same_update() {
    let (mut script, _) = script([(When::named("x"), 'n'), (When::at(ms(1)), 't')]);
    assert_eq!(update_with(&mut script, 1, |_, firing| firing.triggers.raise("x")), "tn");
}

#[test]
fn a_named_trigger_with_a_delay_becomes_a_timed_one() {
    let delayed = When::named("x").with_delay(ms(30));
    let (mut script, ids) = script([(delayed.clone(), 'a'), (delayed.repeating(), 'r')]);
    assert_eq!(script.time_left(ids[0]), None);
    for _ in 0..2 {
        script.raise("x");
        update(&mut script, 10);
    }
    assert_eq!(script.time_left(ids[0]), Some(ms(20)));
    assert_eq!([19, 1, 10, 900].map(|millis| update(&mut script, millis)), ["", "ar", "r", ""]);
}

#[test]
fn three_wait_on_one_name_and_the_first_cancels_itself_and_each_fires_once() {
    let (mut script, ids) = script(['a', 'b', 'c'].map(|it| (When::named("x").repeating(), it)));
    script.raise("x");
    let fired = update_with(&mut script, 1, |action, firing| {
        if action == 'a' {
            assert!(firing.triggers.cancel(firing.id()).is_some());
        }
    });
    assert_eq!((fired, script.action(ids[0]), script.len()), ("abc".into(), None, 2));
}

#[test]
fn a_trigger_that_an_earlier_one_cancels_does_not_fire_and_one_that_it_adds_waits() {
    for when in [When::at(ms(0)), When::named("x")] {
        let (mut script, ids) = script([(when.clone(), 'a'), (when.clone(), 'b')]);
        script.raise("x");
        let fired = update_with(&mut script, 1, |_, firing| {
            firing.triggers.cancel(ids[1]);
            firing.triggers.add(Trigger::new(when.clone(), 'c')).unwrap();
        });
        script.raise("x");
        assert_eq!((fired, update(&mut script, 0)), ("a".into(), "c".into()));
    }
}

#[test]
fn a_10_ms_repeat_in_a_35_ms_frame_counts_three_firings_and_carries_5_ms() {
    let (mut script, ids) = script([(When::every(ms(10)), 'r'), (When::at(ms(25)), 'a')]);
    assert_eq!((update(&mut script, 35), script.time_left(ids[0])), ("rrar".into(), Some(ms(5))));
    assert_eq!([4, 1].map(|millis| update(&mut script, millis)), ["", "r"]);
}

#[test]
fn a_huge_step_counts_every_firing_in_a_bounded_number_of_calls() {
    let (mut script, _) = script([(When::after(ms(0)).then_every(Duration::from_nanos(1)), 'r')]);
    let mut total = 0;
    let report = script.update(ms(1000), |_, firing| total += firing.count());
    assert_eq!((report.firings, total), (1000, 1_000_000_001));
    assert!(
        [Duration::MAX; 2]
            .map(|dt| script.update(dt, |_, _| {}).firings)
            .iter()
            .all(|&it| it <= 1000)
    );
}

#[test]
fn a_timer_paused_as_it_expires_fires_once() {
    // By its own action, in a frame that spans three periods.
    let (mut own, ids) = script([(When::every(ms(10)), 'r')]);
    assert_eq!(
        update_with(&mut own, 35, |_, firing| firing.triggers.pause(firing.id()).unwrap()),
        "r"
    );
    assert_eq!(update(&mut own, 900), "");
    own.resume(ids[0]).unwrap();
    assert_eq!([9, 1].map(|millis| update(&mut own, millis)), ["", "r"]);

    // By another that is due at the same moment.
    let (mut other, ids) = script([(When::at(ms(10)), 'a'), (When::at(ms(10)), 'b')]);
    assert_eq!(
        update_with(&mut other, 10, |_, firing| firing.triggers.pause(ids[1]).unwrap()),
        "a"
    );
    other.resume(ids[1]).unwrap();
    assert_eq!([0, 900].map(|millis| update(&mut other, millis)), ["b", ""]);
    assert_mentions(other.pause(ids[1]).unwrap_err(), &["no trigger #2"]);
}

#[test]
fn a_paused_trigger_hears_no_name() {
    let (mut script, ids) = script([(When::named("x"), 'a')]);
    script.pause(ids[0]).unwrap();
    assert_eq!(script.is_paused(ids[0]), Some(true));
    script.raise("x");
    update(&mut script, 1);
    script.resume(ids[0]).unwrap();
    assert_eq!(update(&mut script, 1), "");
    script.raise("x");
    assert_eq!(update(&mut script, 1), "a");
}

#[test]
fn a_load_trigger_arms_the_same_data_under_a_new_id_with_a_new_name_or_time() {
    let (mut script, last) =
        (Script::new(), Trigger::new(When::after(ms(20)), 'a').with_label("trap"));
    let first = script.add(last.loaded_by(When::named("x")).loaded_by(When::at(ms(10)))).unwrap();
    script.raise("x");
    assert_eq!(update(&mut script, 5), "");
    let report = script.update(ms(5), |_, _| unreachable!());
    let [npc_mind::trigger::Loaded { id: new, by: old, .. }] = report.loaded[..] else {
        panic!("{report:?}")
    };
    assert_eq!((old, script.action(old), script.action(new)), (first, None, Some(&'a')));

    script.raise("x");
    update(&mut script, 5);
    assert_eq!(script.clone().cancel_labelled("trap"), 1);
    assert_eq!([19, 1].map(|millis| update(&mut script, millis)), ["", "a"]);
}

#[test]
fn two_triggers_that_raise_each_other_take_one_step_in_each_update() {
    let (mut script, _) =
        script([(When::named("a").repeating(), 'b'), (When::named("b").repeating(), 'a')]);
    script.raise("a");
    let story =
        [(); 3].map(|()| update_with(&mut script, 1, |next, firing| firing.triggers.raise(next)));
    assert_eq!(story, ["b", "a", "b"]);
}

#[test]
fn names_that_multiply_are_cut_off_with_a_warning() {
    let (mut script, _) = script([(When::at(ms(0)), 'a'), (When::at(ms(0)), 'b')]);
    let flood =
        |_: &char, firing: &mut Firing<char>| (0..600_000).for_each(|_| firing.triggers.raise(""));
    let logged = warnings_of(|| _ = script.update(ms(1), flood));
    assert_eq!(logged.len(), 1);
    assert_mentions(&logged[0], &["dropped", "1048576"]);
}

#[test]
fn a_bad_condition_is_refused() {
    let mut script = Script::new();
    for (when, cause) in [
        (When::every(ms(0)), "period of zero"),
        (When::named("x").then_every(ms(1)), "no period"),
        (When::at(ms(1)).repeating(), "only a named trigger"),
    ] {
        assert_mentions(script.add(Trigger::new(when.clone(), 'a')).unwrap_err(), &[cause]);
        assert!(script.add(Trigger::new(When::at(ms(1)), 'a').loaded_by(when)).is_err());
    }
    assert!(script.is_empty());
}

#[test]
fn after_a_panic_in_an_action_the_rest_fire_and_that_one_does_not_again() {
    let (mut script, _) = script(['a', 'b'].map(|it| (When::at(ms(1)), it)));
    let faulty = std::panic::AssertUnwindSafe(|| script.update(ms(1), |_, _| panic!("a bug")));
    assert!(std::panic::catch_unwind(faulty).is_err());
    assert_eq!(script.update(ms(0), |&action, _| assert_eq!(action, 'b')).firings, 1);
}

fn meddle(script: &mut Script, rng: &mut Generator) {
    let (name, time) = (["x", "y"][rng.random_range(0..2)], ms(rng.random_range(1..40)));
    let id = script.iter().nth(rng.random_range(0..=script.len())).map(|(id, _)| id);
    let when = match rng.random_range(0..9) {
        0 => return script.raise(name),
        1 => return id.into_iter().for_each(|id| script.pause(id).unwrap()),
        2 => return id.into_iter().for_each(|id| script.resume(id).unwrap()),
        3..6 => return id.into_iter().for_each(|id| _ = script.cancel(id)),
        6 => When::every(time),
        7 => When::named(name).with_delay(time).repeating(),
        _ => When::after(time),
    };
    script.add(Trigger::new(when, 'a').loaded_by(When::after(time)).with_label(name)).unwrap();
}

#[test]
fn save_load_and_save_gives_the_same_bytes_and_the_same_future() {
    let step = |(script, fired): &mut (Script, Vec<TriggerId>), frame| {
        let rng = &mut Generator::new(frame);
        (0..3).for_each(|_| meddle(script, rng));
        fired.clear();
        script.update(ms(10), |_, firing| {
            fired.push(firing.id());
            meddle(firing.triggers, rng);
        });
        script.raise("x");
        let bytes = save::to_bytes(script).unwrap();
        assert_eq!(save::to_bytes(&save::from_bytes::<Script>(&bytes).unwrap()).unwrap(), bytes);
    };
    assert_eq!(check_restore(300, Default::default, step), Ok(()));
}

#[test]
fn registered_actions_raise_names_and_spawn_and_despawn_objects() {
    let (mut set, mut script) = (Set::playing([prop("old")]), Triggers::new());
    let swap = Actions::new()
        .then(BoxedAction::new(Deed::Despawn("old".into())))
        .then(Deed::Spawn(prop("new").into()));
    script.add(Trigger::new(When::named("x"), BoxedAction::new(swap))).unwrap();
    script.add(Trigger::new(When::at(ms(5)), BoxedAction::new(Raise::new("x")))).unwrap();
    let mut script: Triggers<BoxedAction<props::Props>> =
        save::from_bytes(&save::to_bytes(&script).unwrap()).unwrap();
    assert_eq!(script.run(&mut set.scene, ms(5)).firings, 2);
    set.settle();
    assert_eq!(set.order(), ["new"]);
}

struct Barracks;

impl Game for Barracks {
    type Owner<'a> = u32;
    type Memory = ();
    type Event = u32;
}

impl TriggerGame for Barracks {
    type World<'a> = Crowd<Barracks, u32>;
}

#[derive(Clone, Serialize, Deserialize)]
struct Order(Address);
register_action!(Barracks, Order);
register_state!(Barracks, Order);

impl Action<Barracks> for Order {
    fn fire(&self, cx: &mut ActionContext<Barracks>) {
        cx.world.send(self.0, 7);
    }
}

impl State<Barracks> for Order {
    fn on_event(&mut self, cx: &mut StateContext<Barracks>, order: &u32) {
        *cx.owner = *order;
    }
}

#[test]
fn an_action_can_mail_an_agent() {
    let (mut crowd, mut script) = (Crowd::new(), Triggers::new());
    let id = crowd.spawn(Mind::new(Order(Address::new(0)), 0), 0);
    script.add(Trigger::new(When::at(ms(0)), BoxedAction::new(Order(id)))).unwrap();
    script.run(&mut crowd, ms(0));
    crowd.update(ms(0), |thinker, body, _| thinker.think(body));
    assert_eq!(crowd.body(id), Some(&7));
}

#[test]
fn pausing_another_trigger_from_an_action_adds_no_time_to_it() {
    let mut script = Script::new();
    update(&mut script, 100_000);
    let timer = script.add(Trigger::new(When::after(ms(5000)), 't')).unwrap();
    script.add(Trigger::new(When::at(ms(0)), 'p')).unwrap();
    update_with(&mut script, 1000, |_, firing| firing.triggers.pause(timer).unwrap());
    assert_eq!(script.time_left(timer), Some(ms(4000)));
}

#[test]
fn a_clone_made_by_an_action_fires_the_rest() {
    let ((mut script, _), mut checkpoint) =
        (script(['a', 'b'].map(|it| (When::at(ms(1)), it))), None);
    script.update(ms(1), |_, firing| _ = checkpoint.get_or_insert_with(|| firing.triggers.clone()));
    assert_eq!(checkpoint.unwrap().update(ms(0), |&action, _| assert_eq!(action, 'b')).firings, 1);
}

#[test]
fn a_start_fires_only_the_triggers_of_time_zero() {
    let (mut script, _) = script([
        (When::named("x").repeating(), 'n'),
        (When::at(ms(0)), 'a'),
        (When::after(ms(0)).then_every(ms(10)), 'r'),
        (When::at(Duration::from_nanos(1)), 'l'),
    ]);
    script.raise("x");
    let mut fired = String::new();
    script.start(|&action, firing| {
        fired.push(action);
        firing.triggers.raise("x");
    });
    assert_eq!((&*fired, script.now()), ("ar", ms(0)));
    assert_eq!([0, 10].map(|millis| update(&mut script, millis)), ["nnn", "lr"]);

    script.add(Trigger::new(When::at(ms(5)), 'o')).unwrap();
    assert_eq!(script.start(|_, _| unreachable!()).firings, 0);
    assert_eq!(update(&mut script, 0), "o");
}

#[test]
fn actions_draw_one_sequence_from_the_seed_through_restores_and_panics() {
    let (script, _) = script([(When::every(ms(1)), 'r')]);
    let (mut script, mut drawn) = (script.with_seed(7), Vec::<u32>::new());
    update_with(&mut script, 2, |_, firing| drawn.push(firing.rng.random()));
    let faulty = std::panic::AssertUnwindSafe(|| {
        update_with(&mut script, 1, |_, firing| {
            drawn.push(firing.rng.random());
            panic!("a bug");
        })
    });
    assert!(std::panic::catch_unwind(faulty).is_err());
    update_with(&mut script.clone(), 1, |_, firing| drawn.push(firing.rng.random()));
    let mut rng = Generator::new(7);
    assert_eq!(drawn, [(); 4].map(|()| rng.random::<u32>()));
}

#[derive(Serialize, Deserialize)]
struct SpawnAny;
register_action!(props::Props, SpawnAny);

impl Action<props::Props> for SpawnAny {
    fn fire(&self, cx: &mut ActionContext<props::Props>) {
        cx.world.spawn(prop(&cx.rng.random::<u32>().to_string())).unwrap();
    }
}

#[test]
fn a_registered_action_runs_at_the_start_and_draws() {
    let (mut set, mut script) = (Set::default(), Triggers::new().with_seed(3));
    for when in [When::at(ms(0)), When::named("x")] {
        script.add(Trigger::new(when, BoxedAction::new(SpawnAny))).unwrap();
    }
    script.raise("x");
    script.run_start(&mut set.scene);
    assert_eq!(set.order(), [Generator::new(3).random::<u32>().to_string()]);
}

fn limited(limit: u32, triggers: impl IntoIterator<Item = (When, char)>) -> Script {
    script(triggers).0.with_limit(limit)
}

#[test]
fn names_beyond_the_limit_are_dropped_and_counted_with_one_warning_for_each_flood() {
    let mut script = limited(3, [(When::named("x").repeating(), 'a')]);
    let logged = warnings_of(|| {
        (0..5).for_each(|_| script.raise("x"));
        let flood =
            |_: &char, firing: &mut Firing<char>| (0..2).for_each(|_| firing.triggers.raise("x"));
        assert_eq!(script.update(ms(1), flood).firings, 3);
    });
    assert_eq!((update(&mut script, 1), script.dropped(), logged.len()), ("aaa".into(), 5, 2));
    assert_mentions(&logged[1], &["dropped the name `x`", "3 names wait"]);
}

#[test]
fn firings_beyond_the_limit_wait_for_the_next_update_in_order() {
    let timed = "abcdefg".chars().map(|it| (When::at(ms(1)), it));
    let named = ['x', 'y'].map(|it| (When::named("n").repeating(), it));
    let mut script = limited(5, timed.chain(named));
    (0..5).for_each(|_| script.raise("n"));
    let logged = warnings_of(|| assert_eq!(script.clone().update(ms(1), |_, _| {}).postponed, 5));
    assert_mentions(&logged[0], &["limit of 5 firings", "5 triggers and names wait"]);
    assert_eq!([1; 4].map(|millis| update(&mut script, millis)), ["abcdexyxy", "fgxyxy", "xy", ""]);
    assert_eq!(script.dropped(), 0);
}

#[test]
fn a_name_reaches_all_of_its_triggers_even_if_they_outnumber_the_limit() {
    let mut script = limited(2, ['a', 'b', 'c'].map(|it| (When::named("x").repeating(), it)));
    (0..2).for_each(|_| script.raise("x"));
    assert_eq!([1; 3].map(|millis| update(&mut script, millis)), ["abc", "abc", ""]);
}

#[test]
fn delayed_firings_share_the_limit_and_each_trigger_can_have_one() {
    let late = |name| When::named(name).with_delay(ms(100)).repeating();
    let (script, ids) = script([(late("x"), 'a'), (late("x"), 'b'), (late("y"), 'c')]);
    let mut script = script.with_limit(4);
    let hear = |script: &mut Script, names: &str| {
        for name in names.chars() {
            script.raise(name);
            script.update(ms(1), |_, _| unreachable!());
        }
    };
    hear(&mut script, "xxxyy");
    let mut copy = script.clone();
    assert_eq!(
        (update(&mut copy, 100) + &update(&mut copy, 0), copy.dropped()),
        ("ababc".into(), 3)
    );

    // Cancelling and firing both make room.
    script.cancel(ids[0]);
    hear(&mut script, "y");
    assert_eq!(script.update(ms(100), |_, _| {}).firings, 4);
    hear(&mut script, "yyyy");
    assert_eq!((update(&mut script, 100), script.dropped()), ("cccc".into(), 3));
}

#[test]
fn triggers_that_add_triggers_stop_at_the_limit_but_can_replace_themselves() {
    let again = || Trigger::new(When::after(ms(1)), 'a');
    let (mut script, mut errors) = (limited(4, [(When::at(ms(0)), 'a')]), Vec::new());
    for _ in 0..4 {
        update_with(&mut script, 1, |_, firing| {
            errors.extend((0..2).filter_map(|_| firing.triggers.add(again()).err()));
        });
    }
    assert_eq!((script.len(), script.dropped(), errors.len()), (4, 8, 8));
    assert_mentions(&errors[0], &["while 4 wait", "with_limit"]);

    (0..3).for_each(|_| _ = script.add(again()).unwrap());
    update_with(&mut script, 1, |_, firing| _ = firing.triggers.add(again()).unwrap());
    assert_eq!(script.len(), 7);
}

#[test]
fn a_load_trigger_that_repeats_stops_at_the_limit_and_counts_what_it_did_not_arm() {
    for (limit, armed) in [(10, 9), (5000, 1000)] {
        let mut script = Script::new().with_limit(limit);
        script.add(Trigger::new(When::named("x"), 'a').loaded_by(When::every(ms(1)))).unwrap();
        let mut loaded = script.update(ms(3000), |_, _| {}).loaded.len();
        while script.time_left(script.iter().next().unwrap().0) == Some(ms(0)) {
            loaded += script.update(ms(0), |_, _| {}).loaded.len();
        }
        assert_eq!(
            (loaded, script.len(), script.dropped()),
            (armed, armed + 1, 3000 - armed as u64)
        );
    }
}

#[test]
fn tiny_periods_in_a_huge_step_are_counted_in_full_and_warned_of() {
    let mut script = limited(1500, [0; 3].map(|_| (When::every(Duration::from_nanos(1)), 'r')));
    let (mut total, mut reports) = (0, Vec::new());
    let logged = warnings_of(|| {
        reports.extend([1000, 0].map(|dt| script.update(ms(dt), |_, it| total += it.count())));
    });
    let counts = Vec::from_iter(reports.iter().map(|it| (it.firings, it.postponed, it.merged)));
    assert_eq!(counts, [(1500, 3, 2_999_997_000), (1500, 0, 0)]);
    assert_eq!(total, 3_000_000_000);
    assert_mentions(&logged[1], &["1000 calls", "2999997000 firings"]);
}

#[test]
fn a_flood_of_every_kind_stays_bounded_and_restores_exactly() {
    let step = |script: &mut Script, frame: u64| {
        meddle(script, &mut Generator::new(frame));
        script.raise("x");
        let report = script.update(ms(10), |_, firing| {
            (0..3).for_each(|_| firing.triggers.raise("x"));
            let delay = ms(firing.rng.random_range(0..3) * 40);
            let when = When::named("x").with_delay(delay).repeating();
            let _ = firing.triggers.add(Trigger::new(when, 'a'));
        });
        assert!(report.firings <= 100 && script.len() <= 50, "{report:?} {script:?}");
        assert!(frame < 50 || script.dropped() > 0);
    };
    let start = || limited(20, [(When::named("x").repeating(), 'a')]);
    assert_eq!(check_restore(60, start, step), Ok(()));
}

#[test]
fn triggers_save_in_their_first_form_until_they_need_the_second() {
    let (plain, _) = script([(When::every(ms(1)), 'r')]);
    assert!(serde_json::to_value(&plain).unwrap().get("V1").is_some());
    let mut saved = serde_json::to_value(plain.with_limit(0)).unwrap();
    assert_eq!(saved["V2"]["limit"], 1);
    saved["V2"]["limit"] = 0.into();
    assert_mentions(Script::deserialize(saved).unwrap_err(), &["limit of 0"]);
}

/// A scene and triggers in their second saved forms. Its file never changes.
fn second_forms() -> (Set, Script) {
    let mut set = Set::playing([prop("gone"), prop("going"), prop("stays")]);
    set.scene.despawn_and_keep("gone").unwrap();
    set.settle();
    set.scene.despawn_and_keep("going").unwrap();
    let mut script = limited(2, [(When::named("x").repeating(), 'a')]).with_seed(5);
    (0..3).for_each(|_| script.raise("x"));
    (Set { scene: set.scene.with_seed(4), ..set }, script)
}

#[test]
fn a_golden_save_of_the_second_forms_loads_and_goes_on() {
    let golden = std::fs::read("fixtures/saves/scene-and-triggers-2.save").unwrap();
    assert_eq!(save::to_bytes(&second_forms()).unwrap(), golden);
    let (mut set, mut script): (Set, Script) = save::from_bytes(&golden).unwrap();
    assert_eq!(set.update(1), "going.dying going.dead stays.run(1)");
    assert_eq!((set.scene.kept().count(), script.dropped()), (2, 1));
    assert_eq!(update(&mut script, 1), "aa");
}
