//! After a panic in any hook, inside any composite, each `init` still gets its one `on_finish`.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use npc_mind::BoxedTask;
use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::life_cycle::{KINDS, wrap};
use crate::stage::*;

thread_local! {
    /// How many hooks run before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn burn(hook: &'static str) {
    if FUSE.replace(FUSE.get().and_then(|left| left.checked_sub(1))) == Some(0) {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(hook));
    }
}

/// An [`Act`] of which any hook may panic, once it is written down.
#[derive(Clone, Serialize, Deserialize)]
struct Brittle(Act);
register_task!(Stage, Brittle);

impl Task<Stage> for Brittle {
    fn init(&mut self, cx: &mut TaskContext<Stage>) {
        self.0.init(cx);
        burn("init");
    }

    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        burn("perform");
        self.0.perform(cx)
    }

    fn on_suspend(&mut self, _: &mut TaskContext<Stage>) {
        burn("on_suspend");
    }

    fn on_resume(&mut self, _: &mut TaskContext<Stage>) {
        burn("on_resume");
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Stage>, outcome: Outcome) {
        self.0.on_finish(cx, outcome);
        burn("on_finish");
    }

    fn hear(&mut self, _: &Cue) -> bool {
        burn("hear");
        false
    }
}

fn brittle(name: &str, turns: u32) -> BoxedTask<Stage> {
    BoxedTask::new(Brittle(act(name, turns)))
}

/// Each ready-made composite, and those with several children in each way that they change child.
/// The first dial goes up in the sixth think.
fn trees() -> Vec<BoxedTask<Stage>> {
    let pair = |a, b| BoxedTask::new(Parallel::all().with(brittle(a, 9)).with(brittle(b, 2)));
    let guard = |before: Act| If::new(Dial(0), pair("a", "b")).otherwise(Brittle(before));
    let several = [
        BoxedTask::new(Sequence::new().then(brittle("a", 2)).then(pair("b", "c"))),
        BoxedTask::new(Sequence::reactive().then(guard(act("c", 1))).then(pair("d", "e"))),
        BoxedTask::new(Fallback::reactive().or(guard(botch("c", 1))).or(pair("d", "e"))),
        BoxedTask::new(
            Parallel::race().with(pair("a", "b")).with(brittle("c", 5)).with(pair("d", "e")),
        ),
        BoxedTask::new(
            Utility::new()
                .option(Dial(0), pair("a", "b"))
                .option(Constant::new(0.5), pair("c", "d")),
        ),
        BoxedTask::new(While::new(Not::new(Dial(0)), pair("a", "b"))),
        BoxedTask::new(Timeout::new(TURN * 4, pair("a", "b"))),
        BoxedTask::new(Repeat::forever(brittle("a", 2))),
    ];
    let single =
        (0..KINDS).flat_map(|kind| [wrap(kind, brittle("a", 5)), wrap(kind, pair("a", "b"))]);
    single.chain(several).chain([brittle("a", 5)]).collect()
}

/// Returns the log, and the hook that panicked. With `goes_on` the mind thinks again after that.
fn play(tree: &BoxedTask<Stage>, fuse: u32, goes_on: bool) -> (Vec<String>, Option<&'static str>) {
    const LAST: u32 = 7;
    let Actor { mut mind, mut body } = Actor::doing(tree.clone());
    mind.queue_task(Subsystem::SENSES, brittle("f", 1));
    FUSE.set(Some(fuse));
    let mut panicked = None;
    for number in 0..=LAST {
        match number {
            2 => mind.push_task(Subsystem::ACTION, Wait::new(std::time::Duration::ZERO)),
            3 | 4 => mind.send(Cue::Knock),
            5 => body.dials[0] = 1.0,
            6 => {
                mind.push_state(Audience);
                mind.end_state();
            }
            _ => {}
        }
        let result = catch_unwind(AssertUnwindSafe(|| match number {
            LAST => mind.shut_down(&mut body),
            _ if panicked.is_none() || goes_on => mind.think(&mut body, TURN),
            _ => {}
        }));
        panicked = panicked.or(result.err().map(|hook| *hook.downcast().unwrap()));
    }
    (body.log, panicked)
}

#[test]
fn a_panic_in_any_hook_in_any_composite_leaves_no_init_without_its_on_finish() {
    for (number, tree) in trees().iter().enumerate() {
        let mut hooks = std::collections::BTreeSet::new();
        // Each call of a hook has its turn to panic.
        for fuse in 0.. {
            let runs = [false, true].map(|goes_on| play(tree, fuse, goes_on));
            for (log, hook) in &runs {
                for name in ["a", "b", "c", "d", "e", "f"] {
                    let count =
                        |mark| log.iter().filter(|&it| *it == format!("{mark}{name}")).count();
                    let place = format!("{name} in tree {number}, after {hook:?}: {log:?}");
                    assert_eq!(count('+'), count('-') + count('!'), "{place}");
                }
            }
            let Some(hook) = runs[0].1 else { break };
            hooks.insert(hook);
        }
        assert_eq!(hooks.len(), 6, "tree {number} panicked only in {hooks:?}");
    }
}

#[test]
fn a_guard_that_panics_in_a_reactive_sequence_is_interrupted_at_once() {
    let mut actor =
        Actor::doing(Sequence::reactive().then(brittle("guard", 1)).then(act("walk", 9)));
    assert_eq!(actor.think(), "+guard guard -guard +walk walk");
    FUSE.set(Some(1));
    assert!(catch_unwind(AssertUnwindSafe(|| actor.think())).is_err());
    actor.mind.shut_down(&mut actor.body);
    assert_eq!(actor.body.log, ["+guard", "!guard", "!walk"]);
}
