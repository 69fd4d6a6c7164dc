//! A task has one life cycle, whether it runs in a queue or inside composites.

use std::time::Duration;

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, Generator};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::stage::*;

const ACTION: Subsystem = Subsystem::ACTION;

/// Writes down each hook with its times, sleeps at random in any of them, and in the end fails.
#[derive(Clone, Serialize, Deserialize)]
struct Scripted {
    script: Generator,
    /// Whether `on_suspend` and `on_resume` may make its sleep longer, and not only end it.
    oversleeps: bool,
    heard: u32,
}
register_task!(Stage, Scripted);

impl Scripted {
    fn act(&mut self, cx: &mut TaskContext<Stage>, hook: &str, may_sleep_longer: bool) {
        let (now, dt, elapsed, heard) = (cx.now(), cx.dt(), cx.elapsed(), self.heard);
        cx.owner.log.push(format!("{hook} at {now:?}: {dt:?} {elapsed:?}, heard {heard}"));
        if self.script.random_bool(0.4) {
            let time = [0, 0, 3, 10, 25, 70, 60_000][self.script.random_range(0..7)];
            cx.sleep(if may_sleep_longer { ms(time) } else { Duration::ZERO });
        }
    }
}

impl Task<Stage> for Scripted {
    fn init(&mut self, cx: &mut TaskContext<Stage>) {
        self.act(cx, "init", true);
    }

    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        self.act(cx, "perform", true);
        if self.script.random_bool(0.03) { Status::Failed } else { Status::Running }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Stage>) {
        self.act(cx, "on_suspend", self.oversleeps);
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Stage>) {
        self.act(cx, "on_resume", self.oversleeps);
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Stage>, outcome: Outcome) {
        self.act(cx, &format!("on_finish({outcome:?})"), true);
    }

    fn hear(&mut self, _: &Cue) -> bool {
        self.heard += 1;
        self.script.random_bool(0.5)
    }
}

/// Takes every turn that it can get, in silence.
#[derive(Clone, Serialize, Deserialize)]
struct Fidget;
register_task!(Stage, Fidget);

impl Task<Stage> for Fidget {
    fn perform(&mut self, _: &mut TaskContext<Stage>) -> Status {
        Status::Running
    }
}

/// Disables `ACTION` from inside a think, when the time of that think is already owed to it.
#[derive(Clone, Serialize, Deserialize)]
struct Director;
register_state!(Stage, Director);

impl State<Stage> for Director {
    fn on_event(&mut self, cx: &mut StateContext<Stage>, cue: &Cue) {
        if matches!(cue, Cue::Bell { .. }) {
            cx.set_enabled(ACTION, false);
        }
    }
}

/// The first `SLEEPERS` kinds sleep while their child does. The rest take turns meanwhile.
const SLEEPERS: usize = 13;
pub const KINDS: usize = 17;

/// A composite that runs `task` once and fails when that does.
pub fn wrap(kind: usize, task: BoxedTask<Stage>) -> BoxedTask<Stage> {
    let always = All::new;
    match kind {
        0 => BoxedTask::new(Sequence::new().then(Check::new(always())).then(task)),
        1 => BoxedTask::new(Sequence::reactive().then(task)),
        2 => BoxedTask::new(Fallback::new().or(task)),
        3 => BoxedTask::new(Parallel::all().with(task)),
        4 => BoxedTask::new(Parallel::any().with(task)),
        5 => BoxedTask::new(RandomChoice::new().option(1.0, task)),
        6 => BoxedTask::new(If::new(always(), task)),
        7 => BoxedTask::new(Repeat::times(1, task)),
        8 => BoxedTask::new(Retry::times(1, task)),
        9 => BoxedTask::new(Timeout::new(Duration::MAX, task)),
        10 => BoxedTask::new(Cooldown::new("never", Duration::ZERO, task)),
        11 => BoxedTask::new(Invert::new(Invert::new(task))),
        12 => BoxedTask::new(Force::failed(task)),
        13 => BoxedTask::new(While::new(always(), task)),
        14 => BoxedTask::new(Utility::new().option(Constant::new(1.0), task)),
        15 => BoxedTask::new(Parallel::race().with(Fidget).with(task)),
        _ => BoxedTask::new(Fallback::reactive().or(Check::new(Any::new())).or(task)),
    }
}

/// What a game has besides the scripted task.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// Its parents sleep with it, though it may oversleep them.
    Alone,
    /// Its parents wake when it does, and another subsystem is busy, so a turn too many would show.
    WithRival,
    /// Its parents may be awake while it sleeps.
    WakefulParents,
}

fn play(task: BoxedTask<Stage>, seed: u64, setting: Setting, restores: bool) -> Vec<String> {
    let (mut host, mut mind, mut body) =
        (Generator::new(seed), Mind::new(Director, 1), Body::default());
    mind.queue_task(ACTION, task);
    if setting == Setting::WithRival {
        mind.queue_task(Subsystem::SENSES, Fidget);
    }
    for _ in 0..60 {
        match host.random_range(0..20) {
            0 if mind.states().len() == 1 => mind.push_state(Director),
            1..5 if mind.states().len() > 1 => mind.end_state(),
            // What the subsystem is owed outlasts so short a suspension, and goes to the task. That
            // is the same as the task's own time only if its parents woke when it did.
            5 if setting == Setting::WithRival => {
                mind.push_state(Director);
                mind.end_state();
            }
            6 => mind.push_task(ACTION, Wait::new(ms(host.random_range(0..20)))),
            7 => mind.set_enabled(ACTION, false),
            8 => mind.send(Cue::Bell { times: 1 }),
            9..13 => mind.set_enabled(ACTION, true),
            13..16 => mind.send(Cue::Knock),
            _ => {}
        }
        if restores && host.clone().random_bool(0.1) {
            mind = Mind::restore(&mind.save().unwrap()).unwrap();
        }
        mind.think(&mut body, ms([0, 4, 10, 10, 33][host.random_range(0..5)]));
    }
    mind.shut_down(&mut body);
    body.log
}

#[test]
fn a_scripted_task_gets_the_same_hooks_at_the_same_times_bare_and_wrapped() {
    let mut hooks = Vec::new();
    for seed in 0..600 {
        let setting =
            [Setting::Alone, Setting::WithRival, Setting::WakefulParents][seed as usize % 3];
        // A parent still wakes when its child first meant to, and that takes a turn from a rival.
        let oversleeps = setting != Setting::WithRival;
        let bare = BoxedTask::new(Scripted { script: Generator::new(!seed), oversleeps, heard: 0 });

        let mut rng = Generator::new(seed << 20);
        let count = if setting == Setting::WakefulParents { KINDS } else { SLEEPERS };
        let kinds = Vec::from_iter((0..=seed % 4).map(|_| rng.random_range(0..count)));
        let wrapped = kinds.iter().fold(bare.clone(), |inner, &kind| wrap(kind, inner));

        let expected = play(bare, seed, setting, seed % 7 == 0);
        assert_eq!(play(wrapped, seed, setting, seed % 2 == 0), expected, "seed {seed}, {kinds:?}");
        hooks.extend(expected);
    }
    for hook in ["perform", "on_suspend", "on_resume", "on_finish(Failed)", "on_finish(Inter"] {
        let count = hooks.iter().filter(|line| line.starts_with(hook)).count();
        assert!(count > 100, "only {count} of {hook}");
    }
}

/// Sleeps for a minute, but not past a suspension.
#[derive(Clone, Serialize, Deserialize)]
struct Doze;
register_task!(Stage, Doze);

impl Task<Stage> for Doze {
    fn init(&mut self, cx: &mut TaskContext<Stage>) {
        cx.sleep(ms(60_000));
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Stage>) {
        cx.sleep(Duration::ZERO);
    }

    fn perform(&mut self, _: &mut TaskContext<Stage>) -> Status {
        Status::Done
    }
}

#[test]
fn a_child_that_ends_its_sleep_as_it_is_suspended_wakes_its_parent() {
    for mut actor in [Actor::doing(Doze), Actor::doing(Sequence::new().then(Doze))] {
        assert_eq!(actor.thinks(2), "|");
        actor.mind.push_state(Audience);
        actor.mind.end_state();
        assert_eq!(actor.think(), "Done");
    }
}
