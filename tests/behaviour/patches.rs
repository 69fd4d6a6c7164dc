//! Trees and held states after a patch that renames an event, or removes an event or a type.

use std::time::Duration;

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::save::{Options, SaveErrorKind};
use npc_mind::{BoxedState, BoxedTask, RegisteredTask, SaveError};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::forge::with_name;
use crate::stage::*;

/// Sleeps for ever, as a task and as a state. The saves here call it `Vanish`, which no type is.
#[derive(Clone, Serialize, Deserialize)]
struct Juggle;
register_task!(Stage, Juggle);
register_state!(Stage, Juggle);

impl Task<Stage> for Juggle {
    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        cx.sleep(Duration::MAX);
        Status::Running
    }
}

impl State<Stage> for Juggle {
    fn think(&mut self, cx: &mut StateContext<Stage>) {
        cx.sleep(Duration::MAX);
    }
}

/// Holds its child in a plain field, and passes its hooks on by hand.
#[derive(Clone, Serialize, Deserialize)]
struct Escort(BoxedTask<Stage>);
register_task!(Stage, Escort);

impl Task<Stage> for Escort {
    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        let status = self.0.perform(cx);
        cx.sleep(self.0.sleep_left(cx));
        status
    }

    fn hear(&mut self, event: &Cue) -> bool {
        self.0.hear(event)
    }
}

fn patched(
    actor: &Actor,
    (old, new): (&str, &str),
    options: &Options,
) -> Result<(Actor, Vec<String>), SaveError> {
    let restored = options.restore(&with_name(&actor.mind.save().unwrap(), old, new))?;
    Ok((Actor::new(restored.value), restored.changes.iter().map(ToString::to_string).collect()))
}

fn without_juggle(actor: &Actor, options: Options) -> Actor {
    patched(actor, ("Juggle", "Vanish"), &options.drop_unknown()).unwrap().0
}

/// `task` bare and within parents that sleep with it: running, and then suspended.
fn sleepers(task: impl RegisteredTask<Stage>) -> Vec<Actor> {
    let task = BoxedTask::new(task);
    let deep = Repeat::times(
        1,
        Timeout::new(ms(9000), Parallel::all().with(Wait::new(ms(0))).with(task.clone())),
    );
    let trees = [
        task.clone(),
        BoxedTask::new(Sequence::new().then(task.clone())),
        BoxedTask::new(Escort(task)),
        BoxedTask::new(deep),
    ];
    let both = |tree| {
        let mut running = Actor::doing(tree);
        running.thinks(2);
        let mut suspended = running.clone();
        suspended.mind.push_state(Audience);
        suspended.think();
        suspended.mind.end_state();
        [running, suspended]
    };
    trees.into_iter().flat_map(both).collect()
}

#[test]
fn a_saved_wait_hears_its_event_under_a_new_name_and_no_other() {
    for actor in sleepers(WaitForEvent::named("Bell")) {
        let (mut actor, report) =
            patched(&actor, ("Bell", "Gong"), &Options::new().strict()).unwrap();
        actor.think();
        actor.mind.send(Cue::Knock);
        assert_eq!((actor.think(), report), (String::new(), vec![]));
        actor.mind.send(Cue::Bell { times: 1 });
        assert_eq!(actor.think(), "Done");
    }
}

#[test]
fn a_started_wait_for_an_event_that_is_gone_is_refused_or_reported_and_fails() {
    for actor in sleepers(WaitForEvent::named("Knock")) {
        let error = patched(&actor, ("Knock", "Thump"), &Options::new()).err().unwrap();
        assert_eq!(error.kind(), SaveErrorKind::UnknownName);
        assert_mentions(
            error,
            &["no event is called `Thump`", "alias = \"Thump\"", "drop_unknown"],
        );
        // JSON has no infinity, which is the default sight.
        let json =
            serde_json::to_string(&actor.mind).unwrap().replace(r#""sight":null"#, r#""sight":1"#);
        let json = json.replace("Knock", "Thump");
        assert_mentions(serde_json::from_str::<Mind<Stage>>(&json).unwrap_err(), &["`Thump`"]);

        let (mut actor, report) =
            patched(&actor, ("Knock", "Thump"), &Options::new().drop_unknown()).unwrap();
        assert_mentions(&report[0], &["dropped event `Thump` at `"]);
        assert_eq!(actor.think(), "Failed");
    }
}

#[test]
fn a_wait_that_has_not_started_is_refused_by_strict_and_reported_when_dropping() {
    let actor = Actor::doing(Sequence::new().then(act("a", 1)).then(WaitForEvent::named("Knock")));
    let patched = |options| patched(&actor, ("Knock", "Thump"), &options);
    assert_mentions(patched(Options::new().strict()).err().unwrap(), &["`Thump`"]);
    assert_eq!(patched(Options::new().drop_unknown()).unwrap().1.len(), 1);
}

#[test]
fn a_dropped_or_replaced_child_wakes_its_parents() {
    for actor in sleepers(Juggle) {
        let mut dropped = without_juggle(&actor, Options::new());
        assert_eq!(dropped.mind.next_think(), Some(Duration::ZERO));
        assert_eq!(dropped.think(), "Failed");
        let mut replaced =
            without_juggle(&actor, Options::new().replace_task("Vanish", act("a", 1)));
        assert_eq!(replaced.think(), "+a a -a Done");
    }
}

#[test]
fn a_dropped_task_that_has_not_started_wakes_nobody() {
    let mut actor = Actor::doing(Sequence::new().then(Wait::new(ms(500))).then(Juggle));
    actor.think();
    assert_eq!(without_juggle(&actor, Options::new()).mind.next_think(), Some(ms(500)));
}

#[test]
fn an_option_that_needs_a_dropped_task_is_ruled_out_and_one_that_does_not_stays() {
    let step = || act("step", 9);
    let timed = || Timeout::new(ms(900), Juggle);
    let hopeless = [
        BoxedTask::new(Juggle),
        BoxedTask::new(Sequence::new().then(step()).then(Cooldown::new("c", ms(1), timed()))),
        BoxedTask::new(Force::done(Juggle)),
        BoxedTask::new(While::new(All::new(), Retry::forever(Juggle))),
        BoxedTask::new(Parallel::all().with(step()).with(Juggle)),
        BoxedTask::new(Parallel::race().with(Juggle).with(step())),
        BoxedTask::new(Sequence::new().then(While::new(All::new(), Juggle)).then(step())),
        BoxedTask::new(If::new(All::new(), Juggle)),
        BoxedTask::new(Utility::new().option(Constant::new(1.0), Fallback::new().or(Juggle))),
    ];
    let sound = [
        BoxedTask::new(Fallback::new().or(timed()).or(step())),
        BoxedTask::new(Sequence::new().then(Force::done(Juggle)).then(step())),
        BoxedTask::new(RandomChoice::new().option(1000.0, Juggle).option(1.0, step())),
    ];
    let options = hopeless
        .map(|it| (it, "+nap nap|nap"))
        .into_iter()
        .chain(sound.map(|it| (it, "+step step|step")));
    for (option, expected) in options {
        let choice = Utility::new()
            .option(Constant::new(0.9), option)
            .option(Constant::new(0.5), act("nap", 9));
        assert_eq!(without_juggle(&Actor::doing(choice), Options::new()).thinks(2), expected);
    }
}

#[test]
fn a_running_option_that_is_dropped_gives_way_to_the_next_best() {
    let mut actor = Actor::doing(
        Utility::new().option(Constant::new(0.9), Juggle).option(Constant::new(0.5), act("nap", 9)),
    );
    actor.think();
    assert_eq!(without_juggle(&actor, Options::new()).think(), "+nap nap");
}

#[test]
fn a_retry_gives_up_on_a_dropped_task() {
    let actor = Actor::doing(Retry::forever(Timeout::new(ms(900), Juggle)));
    assert_eq!(without_juggle(&actor, Options::new()).think(), "Failed");
}

#[test]
fn a_state_that_only_holds_a_dropped_task_sleeps_on() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Planner(BoxedTask<Stage>);
    register_state!(Stage, Planner);
    impl State<Stage> for Planner {
        fn think(&mut self, cx: &mut StateContext<Stage>) {
            cx.sleep(ms(500));
        }
    }
    let mut actor = Actor::new(Mind::new(Planner(BoxedTask::new(Juggle)), 1));
    actor.think();
    assert_eq!(without_juggle(&actor, Options::new()).mind.next_think(), Some(ms(500)));
}

/// Passes its hooks on to the state that it holds.
#[derive(Clone, Serialize, Deserialize)]
struct Troupe(BoxedState<Stage>);
register_state!(Stage, Troupe);

impl State<Stage> for Troupe {
    fn init(&mut self, cx: &mut StateContext<Stage>) {
        self.0.init(cx);
    }

    fn think(&mut self, cx: &mut StateContext<Stage>) {
        self.0.think(cx);
    }

    fn on_finish(&mut self, cx: &mut StateContext<Stage>) {
        self.0.on_finish(cx);
    }
}

/// Writes down its hooks.
#[derive(Clone, Serialize, Deserialize)]
struct Understudy;
register_state!(Stage, Understudy);

impl State<Stage> for Understudy {
    fn init(&mut self, cx: &mut StateContext<Stage>) {
        cx.owner.log.push("init".into());
    }

    fn think(&mut self, cx: &mut StateContext<Stage>) {
        cx.owner.log.push("think".into());
    }

    fn on_finish(&mut self, cx: &mut StateContext<Stage>) {
        cx.owner.log.push("finish".into());
    }
}

#[test]
fn a_state_inside_another_is_replaced_with_one_init_or_if_dropped_ends_its_holder() {
    for thinks_before in [0, 1] {
        let mut actor = Actor::new(Mind::new(Audience, 1));
        actor.mind.push_state(Troupe(BoxedState::new(Juggle)));
        actor.thinks(thinks_before);

        let mut replaced =
            without_juggle(&actor, Options::new().replace_state("Vanish", Understudy));
        assert_eq!(replaced.thinks(2), "init think|think");
        assert_eq!(replaced.mind.state::<Troupe>().unwrap().0.name(), "Understudy");
        replaced.mind.end_state();
        assert_eq!(replaced.think(), "finish");

        let mut dropped = without_juggle(&actor, Options::new());
        dropped.think();
        assert_eq!(dropped.mind.state_name(), Some("Audience"));
    }
}
