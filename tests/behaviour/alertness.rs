//! Alertness, and the states tied to its bands.

use std::time::Duration;

use npc_mind::behaviour::{Alertness, Band};
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::stage::*;

/// In a second it falls by 10 while calm, by 20 while wary and by 40 while alarmed.
fn guard() -> Alertness<Stage> {
    let wary = Band::new(20.0, ms(2000)).with_state(Roused("wary".into()));
    let alarmed = Band::new(60.0, ms(1000)).with_state(Roused("alarmed".into()));
    let bands = [("wary", wary), ("alarmed", alarmed), ("calm", Band::new(0.0, ms(2000)))];
    Alertness::new(100.0, bands).unwrap()
}

#[test]
fn the_level_falls_through_each_band_in_its_decay_time() {
    let mut alert = guard();
    alert.raise(500.0, ms(0));
    let seen =
        [0, 500, 1000, 2000, 4000, 5000, 9000].map(|at| (alert.level(ms(at)), alert.band(ms(at))));
    let bands = ["alarmed", "alarmed", "alarmed", "wary", "calm", "calm", "calm"];
    assert!([100.0, 80.0, 60.0, 40.0, 10.0, 0.0, 0.0].into_iter().zip(bands).eq(seen), "{seen:?}");
    assert_eq!(
        ["wary", "alarmed", "bored"].map(|it| alert.is_at_least(it, ms(2000))),
        [Some(true), Some(false), None]
    );
    assert_eq!((alert.has_fallen(ms(500)), alert.has_fallen(ms(2000))), (false, true));
}

#[test]
fn hysteresis_holds_a_band_on_the_way_down_but_not_on_the_way_up() {
    let mut alert = guard().with_hysteresis(5.0).unwrap();
    alert.raise(17.0, ms(0));
    assert_eq!(alert.band(ms(0)), "calm");
    alert.raise(3.0, ms(0));
    assert_eq!((alert.band(ms(400)), alert.time_left_in_band(ms(400)).as_millis()), ("wary", 100));
    alert.raise(1.0, ms(400));
    assert_eq!(
        (alert.level(ms(400)), alert.band(ms(600)), alert.band(ms(601))),
        (17.0, "wary", "calm")
    );
    assert_eq!(alert.time_left_in_band(ms(601)), Duration::MAX);

    let mut alert = guard().with_hysteresis(f32::INFINITY).unwrap();
    alert.raise(20.0, ms(0));
    assert_eq!((alert.band(ms(1999)), alert.band(ms(2001))), ("wary", "calm"));
}

#[test]
fn a_repeated_stimulus_does_not_stack_within_the_grace_period_but_a_larger_one_counts() {
    let never = [("calm", Band::new(0.0, Duration::MAX))];
    let mut alert = Alertness::<Stage>::new(100.0, never).unwrap().with_grace(ms(500));
    let levels = [
        (0, 10.0),
        (100, 10.0),
        (200, 15.0),
        (499, 12.0),
        (500, 10.0),
        (600, f32::NAN),
        (2000, -5.0),
    ];
    let levels = levels.map(|(at, amount)| (alert.raise(amount, ms(at)), alert.level(ms(at))).1);
    assert_eq!(levels, [10.0, 10.0, 15.0, 15.0, 25.0, 25.0, 25.0]);
    alert.raise_to(20.0, ms(2000));
    assert_eq!(alert.level(Duration::MAX), 25.0);
    alert.calm();
    assert_eq!(alert.level(ms(2000)), 0.0);
}

#[test]
fn a_decay_of_zero_falls_through_at_once() {
    let bands = [("calm", Band::new(0.0, ms(1000))), ("jolt", Band::new(50.0, ms(0)))];
    let mut alert = Alertness::<Stage>::new(100.0, bands).unwrap();
    alert.raise(f32::INFINITY, ms(0));
    assert_eq!(
        (alert.band(ms(0)), alert.band(ms(1)), alert.level(ms(500))),
        ("jolt", "calm", 25.0)
    );
}

#[test]
fn bad_bands_are_refused_by_name() {
    let refusal = |max, bands: &[(&str, f32)]| {
        let bands = bands.iter().map(|&(name, threshold)| (name, Band::new(threshold, ms(1))));
        Alertness::<Stage>::new(max, bands).unwrap_err()
    };
    assert_mentions(refusal(9.0, &[]), &["threshold 0"]);
    assert_mentions(refusal(f32::NAN, &[("a", 0.0)]), &["`max`", "NaN"]);
    assert_mentions(refusal(9.0, &[("a", 0.0), ("b", 9.0)]), &["`b`", "below `max`"]);
    assert_mentions(refusal(9.0, &[("a", 0.0), ("b", f32::NAN)]), &["`b`", "NaN"]);
    assert_mentions(refusal(9.0, &[("a", 0.0), ("b", 0.0)]), &["`a` and `b`"]);
    assert_mentions(refusal(9.0, &[("a", 0.0), ("a", 1.0)]), &["two bands", "`a`"]);
    assert_mentions(guard().with_hysteresis(-1.0).unwrap_err(), &["`hysteresis`"]);
}

#[derive(Clone, Serialize, Deserialize)]
struct Rest;
register_state!(Stage, Rest);

impl State<Stage> for Rest {
    fn think(&mut self, cx: &mut StateContext<Stage>) {
        Alertness::escalate(cx, |notes| &mut notes.alert);
    }

    fn on_resume(&mut self, cx: &mut StateContext<Stage>) {
        cx.owner.log.push("rests".into());
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Roused(String);
register_state!(Stage, Roused);

impl State<Stage> for Roused {
    fn init(&mut self, cx: &mut StateContext<Stage>) {
        cx.owner.log.push(self.0.clone());
    }

    fn think(&mut self, cx: &mut StateContext<Stage>) {
        Alertness::steer(cx, |notes| &mut notes.alert);
        cx.sleep(cx.memory.alert.time_left_in_band(cx.now()));
    }
}

#[test]
fn a_bands_state_that_a_restore_dropped_is_never_pushed() {
    let text = serde_json::to_string(&guard()).unwrap();
    let gone = text.replace("Roused@1", "npc_mind::Missing@1");
    let gone = ["wary", "alarmed"]
        .iter()
        .fold(gone, |text, name| text.replace(&format!(":\"{name}\"}}"), ":{}}"));
    let mut actor = Actor::new(Mind::new(Rest, 0));
    actor.mind.memory_mut().alert = serde_json::from_str(&gone).unwrap();
    actor.mind.send(Cue::Scare(90.0));
    assert_eq!([actor.think(), actor.think()], ["", ""]);
}

#[test]
fn states_follow_the_bands_up_and_down_over_the_resting_state() {
    let mut actor = Actor::new(Mind::new(Rest, 0));
    actor.mind.memory_mut().alert = guard();
    for (amount, entered) in [(10.0, ""), (30.0, "wary"), (5.0, ""), (90.0, "alarmed")] {
        actor.mind.send(Cue::Scare(amount));
        assert_eq!(actor.think(), entered);
    }
    assert_eq!(actor.mind.states().len(), 2);

    let (start, mut story) = (actor.mind.now(), Vec::new());
    while actor.mind.states().len() > 1 {
        let told = actor.think_for(actor.mind.next_think().unwrap());
        story.extend((!told.is_empty()).then(|| (told, (actor.mind.now() - start).as_millis())));
    }
    assert_eq!(story, [("wary".into(), 1000), ("rests".into(), 3000)]);
}
