//! Random trees of the ready-made tasks, conditions and scorers.

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, register_condition, register_scorer};
use serde::{Deserialize, Serialize};

use crate::dice::Dice;
use crate::game::{Event, Play, Quirk, World};
use crate::tasks::{Juggler, Large, Small};
use crate::trace::note;

/// Where a task will run. It says what the task may do without meeting another group's [`Quirk`].
#[derive(Clone, Copy)]
pub struct Place {
    quirk: Option<Quirk>,
    is_switchable: bool,
    is_child: bool,
    /// Whether a task above it may take turns while it sleeps.
    has_wakeful_parent: bool,
}

impl Place {
    pub fn queue(world: &World, subsystem: Subsystem) -> Self {
        let is_switchable = world.switchable.contains(&subsystem);
        Self { quirk: world.quirk, is_switchable, is_child: false, has_wakeful_parent: false }
    }

    pub fn may_sleep(self) -> bool {
        !(self.is_child && self.is_switchable) || self.quirk == Some(Quirk::SleepWhileDisabled)
    }

    pub fn may_sleep_on_suspend(self) -> bool {
        !self.is_child || self.quirk == Some(Quirk::SleepOnSuspend)
    }

    pub fn may_wake(self) -> bool {
        !self.has_wakeful_parent || self.quirk == Some(Quirk::WokenChild)
    }
}

pub fn random(dice: &mut Dice, world: &World, subsystem: Subsystem) -> BoxedTask<Play> {
    tree(dice, world, Place::queue(world, subsystem), world.depth)
}

fn tree(dice: &mut Dice, world: &World, place: Place, depth: u32) -> BoxedTask<Play> {
    if depth == 0 || dice.one_in(if place.is_child { 2 } else { 4 }) {
        return leaf(dice, world, place);
    }
    let kind = dice.below(18);
    let has_wakeful_parent = place.has_wakeful_parent || kind >= 9;
    let below = Place { is_child: true, has_wakeful_parent, ..place };
    let child = |dice: &mut Dice| tree(dice, world, below, depth - 1);
    let children = |dice: &mut Dice| {
        Vec::from_iter((0..dice.pick(&[0, 1, 2, 2, 2, 2, 3, 3])).map(|_| child(dice))).into_iter()
    };
    let (flip, times) = (dice.one_in(2), dice.below(4));
    match kind {
        // These sleep exactly while their child does.
        0 | 1 => BoxedTask::new(children(dice).fold(Sequence::new(), Sequence::then)),
        2 => BoxedTask::new(children(dice).fold(Fallback::new(), Fallback::or)),
        3 => BoxedTask::new(children(dice).fold(RandomChoice::new(), |choice, task| {
            choice.option(dice.pick(&[-1.0, 0.0, 0.5, 1.0, 1.0, 3.0]), task)
        })),
        4 if flip => BoxedTask::new(If::new(condition(dice), child(dice))),
        4 => BoxedTask::new(If::new(condition(dice), child(dice)).otherwise(child(dice))),
        5 if flip => BoxedTask::new(Repeat::forever(child(dice))),
        5 => BoxedTask::new(Repeat::times(times, child(dice))),
        6 if flip => BoxedTask::new(Retry::forever(child(dice))),
        6 => BoxedTask::new(Retry::times(times, child(dice))),
        7 => BoxedTask::new(Cooldown::new(dice.pick(&["a", "a", "b"]), dice.time(), child(dice))),
        8 if flip => BoxedTask::new(Invert::new(child(dice))),
        8 if times < 2 => BoxedTask::new(Force::done(child(dice))),
        8 => BoxedTask::new(Force::failed(child(dice))),
        // These may be awake while a child sleeps.
        9 => BoxedTask::new(children(dice).fold(Sequence::reactive(), Sequence::then)),
        10 => BoxedTask::new(children(dice).fold(Fallback::reactive(), Fallback::or)),
        11 | 12 => {
            let parallel = dice.pick(&[Parallel::all, Parallel::any, Parallel::race])();
            BoxedTask::new(children(dice).fold(parallel, Parallel::with))
        }
        13 => BoxedTask::new(While::new(condition(dice), child(dice))),
        14 => BoxedTask::new(Timeout::new(dice.time(), child(dice))),
        15 => {
            let utility = match flip {
                true => Utility::new(),
                false => Utility::new().with_inertia(0.25).with_commitment(dice.time()),
            };
            BoxedTask::new(children(dice).fold(utility, |all, task| all.option(scorer(dice), task)))
        }
        _ => BoxedTask::new(Juggler {
            script: Small::new(dice, place),
            children: children(dice).collect(),
        }),
    }
}

fn leaf(dice: &mut Dice, world: &World, place: Place) -> BoxedTask<Play> {
    match dice.below(20) {
        0 | 1 if place.may_sleep() => BoxedTask::new(Wait::new(dice.time())),
        2 if place.may_sleep() => BoxedTask::new(RandomWait::new(dice.time(), dice.time())),
        3 if place.may_sleep() && place.may_wake() => {
            BoxedTask::new(WaitForEvent::named(dice.pick(&["Ping", "Noise", "Alarm"])))
        }
        4 if place.may_sleep() => BoxedTask::new(bark(dice)),
        5 if dice.one_in(2) => BoxedTask::new(SendEvent::new(Event::random(dice))),
        5 => BoxedTask::new(SendEvent::new(Event::random(dice)).to(dice.pick(&world.addresses))),
        6 | 7 => BoxedTask::new(Check::new(condition(dice))),
        8..11 => BoxedTask::new(Large::new(dice, place)),
        _ => BoxedTask::new(Small::new(dice, place)),
    }
}

pub fn bark(dice: &mut Dice) -> Bark {
    let bark = Bark::new(dice.pick(&["", "Ho", "Halt", "Who goes there?"]));
    let bark = bark.with_priority(dice.pick(&[-1, 0, 0, 2]));
    if dice.one_in(2) { bark.with_patience(dice.time()) } else { bark }
}

pub fn condition(dice: &mut Dice) -> BoxedCondition<Play> {
    let parts = |dice: &mut Dice| Vec::from_iter((0..dice.below(3)).map(|_| condition(dice)));
    match dice.below(8) {
        0 => BoxedCondition::new(Not::new(condition(dice))),
        1 => BoxedCondition::new(parts(dice).into_iter().fold(All::new(), All::and)),
        2 => BoxedCondition::new(parts(dice).into_iter().fold(Any::new(), Any::or)),
        _ => BoxedCondition::new(Mostly(dice.below(1000))),
    }
}

fn scorer(dice: &mut Dice) -> BoxedScorer<Play> {
    match dice.below(8) {
        0 => BoxedScorer::new(Constant::new(dice.pick(&[-1.0, 0.0, 0.25, 0.5]))),
        1 | 2 => BoxedScorer::new(Curved::new(scorer(dice), curve(dice))),
        3 => {
            let rules = [Combine::product, Combine::sum, Combine::mean, Combine::max, Combine::min];
            let combine = dice.pick(&rules)();
            BoxedScorer::new((0..dice.below(3)).fold(combine, |all, _| all.with(scorer(dice))))
        }
        _ => BoxedScorer::new(Whim { salt: dice.below(1000) }),
    }
}

fn curve(dice: &mut Dice) -> Curve {
    let (from, to) = dice.pick(&[(0.0, 1.0), (0.25, 0.75), (1.0, 0.0)]);
    match dice.below(5) {
        0 => Curve::Linear { from, to },
        1 => Curve::Smooth { from, to },
        2 => Curve::Power { from, to, exponent: 2 },
        3 => Curve::Step { at: from },
        _ => Curve::Points(vec![(0.0, from), (0.5, 1.0), (1.0, to)]),
    }
}

/// A number below 8 that changes with the memory and the clock.
fn mood(salt: u32, facts: &Facts<Play>) -> u32 {
    let time = facts.now().subsec_millis() / 40;
    Dice::new(u64::from(salt + time + facts.memory.count / 8)).below(8)
}

#[derive(Serialize, Deserialize)]
struct Mostly(u32);
register_condition!(Play, Mostly);

impl Condition<Play> for Mostly {
    fn holds(&self, facts: &Facts<Play>) -> bool {
        let holds = mood(self.0, facts) > 1;
        note!("condition {} {holds} now {:?}", self.0, facts.now());
        holds
    }
}

#[derive(Serialize, Deserialize)]
struct Whim {
    salt: u32,
}
register_scorer!(Play, Whim);

impl Scorer<Play> for Whim {
    fn score(&self, facts: &Facts<Play>) -> f32 {
        let score = mood(self.salt, facts) as f32 / 8.0;
        note!("scorer {} {score} now {:?}", self.salt, facts.now());
        score
    }
}
