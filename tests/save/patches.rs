//! Patching a shipped game: changed, versioned, renamed and removed types inside minds.

use npc_mind::BoxedTask;
use npc_mind::prelude::*;
use npc_mind::save::Restored;
use npc_mind::save::{self, Options, SaveErrorKind, Versions};
use npc_mind::testing::Harness;
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::types;

const MOVEMENT: Subsystem = Subsystem::MOVEMENT;

macro_rules! game {
    ($game:ident, $memory:ty, $event:ty) => {
        struct $game;
        impl Game for $game {
            type Owner<'a> = u32;
            type Memory = $memory;
            type Event = $event;
        }
    };
}

macro_rules! endless_tasks_and_idle_states {
    ($($type:ty),*) => {$(
        impl<G: Game> State<G> for $type {}
        impl<G: Game> Task<G> for $type {
            fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
                Status::Running
            }
        }
    )*};
}

types! {
    #[derive(Default)]
    struct Guard { hp: u32, ammo: u32 }
    #[derive(Default)]
    struct Reordered { ammo: u8, hp: i32 }
    #[derive(Default)]
    struct Armoured { hp: u32, armour: u32 }
    #[derive(Default)]
    struct Percent { health: f32 }
    #[derive(Default)]
    struct Fraction { health: f32 }
    struct Idle;
}
endless_tasks_and_idle_states!(Guard, Reordered, Armoured, Fraction, Idle);

impl TryFrom<Guard> for Percent {
    type Error = &'static str;

    fn try_from(guard: Guard) -> Result<Self, Self::Error> {
        if guard.hp > 200 {
            Err("no guard was that strong")
        } else {
            Ok(Self { health: guard.hp as f32 / 2.0 })
        }
    }
}

impl From<Percent> for Fraction {
    fn from(old: Percent) -> Self {
        Self { health: old.health / 100.0 }
    }
}

game!(Shipped, Guard, Guard);
register_task!(Shipped, Guard, name = "Duty");
register_state!(Shipped, Guard, name = "Post");
register_state!(Shipped, Idle);

/// The same guard as memory, state, task and waiting event.
fn shipped_save(hp: u32) -> Vec<u8> {
    let guard = Guard { hp, ammo: 7 };
    let mut mind = Mind::<Shipped>::new(guard.clone(), 0);
    *mind.memory_mut() = guard.clone();
    mind.queue_task(MOVEMENT, guard.clone());
    mind.think(&mut 0, ms(1));
    mind.mail(7, guard);
    mind.save().unwrap()
}

fn all_four<G: Game<Memory = T, Event = T>, T: State<G> + Task<G>>(mut mind: Mind<G>) -> [T; 4] {
    let event = mind.take_mail().next().unwrap().into_event();
    let (state, task) = (mind.state::<T>().unwrap(), mind.task::<T>(MOVEMENT).unwrap());
    [mind.memory().clone(), state.clone(), task.clone(), event]
}

#[test]
fn memory_states_tasks_and_events_all_load_by_name() {
    game!(Patched, Reordered, Reordered);
    register_task!(Patched, Reordered, name = "Duty");
    register_state!(Patched, Reordered, formerly = ["Stand", "Post"]);

    let mind = Mind::<Patched>::restore(&shipped_save(100)).unwrap();
    assert_eq!(mind.state_name(), Some("Reordered"));
    assert_eq!(all_four(mind), [const { Reordered { ammo: 7, hp: 100 } }; 4]);
}

// Three patches in one game, since each game takes long to compile.
game!(Hasty, Guard, Guard);
register_task!(Hasty, Armoured, name = "Duty");
register_state!(Hasty, Guard, name = "Post", version = 2);
register_state!(Hasty, Counts, name = "Idle");

types! { struct Counts; }
impl State<Hasty> for Counts {
    fn think(&mut self, cx: &mut StateContext<Hasty>) {
        *cx.owner += 1;
    }
}

#[test]
fn a_refusal_names_the_type_the_field_and_where_it_is() {
    let mut shipped = Mind::<Shipped>::new(Idle, 0);
    shipped.queue_task(MOVEMENT, Guard::default());
    shipped.think(&mut 0, ms(1));
    let error = Mind::<Hasty>::restore(&shipped.save().unwrap()).unwrap_err();
    assert_eq!((error.type_name(), error.field()), (Some("Duty"), Some("armour".into())));
    assert_mentions(
        error,
        &["cannot restore task `Duty`, field `armour`, at `subsystems[0].tasks[0].task`"],
    );

    game!(Forgetful, Armoured, Guard);
    let error = Mind::<Forgetful>::restore(&shipped_save(100)).unwrap_err();
    assert_mentions(error, &["memory `save::patches::Armoured`, field `armour`"]);
}

fn chain() -> Versions<Fraction> {
    Versions::<Guard>::new(1).try_then(2, Percent::try_from).then(3, Fraction::from)
}

struct Third;

impl Game for Third {
    type Owner<'a> = u32;
    type Memory = Fraction;
    type Event = Fraction;

    fn memory_versions() -> Versions<Fraction> {
        chain()
    }

    fn event_versions() -> Versions<Fraction> {
        chain()
    }
}

register_task!(Third, Fraction, version = 3, migrate = [1 => Guard, 2 => Percent], name = "Duty");
register_state!(Third, Fraction, formerly = ["Post"], version = 3, migrate = [1 => Guard, 2 => Percent]);

#[test]
fn migrations_chain_from_each_older_version_in_saves_and_in_json() {
    let half = [const { Fraction { health: 0.5 } }; 4];
    let mind = Mind::<Third>::restore(&shipped_save(100)).unwrap();
    assert_eq!(all_four(Mind::<Third>::restore(&mind.save().unwrap()).unwrap()), half);

    let json =
        serde_json::to_string(&Mind::<Shipped>::restore(&shipped_save(100)).unwrap()).unwrap();
    assert_eq!(all_four(serde_json::from_str::<Mind<Third>>(&json).unwrap()), half);

    let second = r#"{ "task": { "Duty@2": { "health": 25 } } }"#;
    let task: BoxedTask<Third> = serde_json::from_str(second).unwrap();
    assert_eq!(task.get(), Some(&Fraction { health: 0.25 }));
}

#[test]
fn a_migration_may_refuse_and_an_old_version_without_one_is_refused() {
    let error = Mind::<Third>::restore(&shipped_save(999)).unwrap_err();
    assert_mentions(error, &["migration to version 2 failed: no guard was that strong"]);

    let error = Mind::<Hasty>::restore(&shipped_save(100)).unwrap_err();
    assert_mentions(error, &["state `Post`", "saved at version 1", "no migration"]);
}

#[test]
fn a_newer_type_or_format_is_refused_as_newer() {
    let newer = Mind::<Third>::restore(&shipped_save(100)).unwrap().save().unwrap();
    let error = Mind::<Shipped>::restore(&newer).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Newer);
    assert_mentions(error, &["version 3, newer than this build's version 1"]);

    let mut bytes = shipped_save(100);
    bytes[8] = 2;
    let error = Mind::<Shipped>::restore(&bytes).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Newer);
    assert_mentions(error, &["format version 2, newer"]);
}

#[test]
fn a_think_that_a_patch_adds_is_called() {
    let mut shipped = Mind::<Shipped>::new(Idle, 0);
    shipped.think(&mut 0, ms(1));
    let (mut mind, mut thinks) = (Mind::<Hasty>::restore(&shipped.save().unwrap()).unwrap(), 0);
    (0..2).for_each(|_| mind.think(&mut thinks, ms(1)));
    assert_eq!(thinks, 2);
}

// `Duty` and `Post` are gone.
game!(Pruned, Guard, Guard);
register_task!(Pruned, Idle);
register_state!(Pruned, Idle);
register_task!(Pruned, Armoured);
register_state!(Pruned, Armoured);
register_task!(Shipped, Idle);

/// `Idle` with a started `Duty`, and over it `Post` with a started `Idle` and an event waiting.
fn layered_save() -> Vec<u8> {
    let mut mind = Mind::<Shipped>::new(Idle, 0);
    mind.queue_task(MOVEMENT, Guard::default());
    mind.think(&mut 0, ms(1));
    mind.push_state(Guard::default());
    mind.queue_task(MOVEMENT, Idle);
    mind.think(&mut 0, ms(1));
    mind.send(Guard::default());
    save::to_bytes(&vec![Mind::new(Idle, 0), mind]).unwrap()
}

/// The report, and the hooks of the next think.
fn restore_layered(options: Options) -> (Vec<String>, String) {
    let Restored { value: minds, changes, .. } =
        options.restore::<Vec<Mind<Pruned>>>(&layered_save()).unwrap();
    // The stand-ins must survive a save of their own.
    let mut harness =
        Harness::for_mind(Mind::<Pruned>::restore(&minds[1].save().unwrap()).unwrap());
    harness.think(&mut 0, ms(1));
    let mut hooks = harness.take_hooks();
    hooks.retain(|hook| !hook.starts_with("npc_mind::") || hook.contains("Failed"));
    (changes.iter().map(ToString::to_string).collect(), hooks.join(" "))
}

#[test]
fn a_type_that_is_gone_is_an_error_unless_the_game_opts_in_for_it() {
    let only_tasks = Options::new().replace_task::<Pruned>("Duty", Idle);
    for (options, name) in [(Options::new(), "Duty"), (only_tasks, "Post")] {
        let error = options.restore::<Vec<Mind<Pruned>>>(&layered_save()).unwrap_err();
        assert_eq!((error.kind(), error.type_name()), (SaveErrorKind::UnknownName, Some(name)));
        assert_mentions(error, &["drop_unknown"]);
    }
}

#[test]
fn a_dropped_state_ends_and_a_dropped_task_fails_and_both_are_reported() {
    let (report, hooks) = restore_layered(Options::new().drop_unknown());
    assert_eq!(
        report,
        [
            "dropped task `Duty` at `[1].states[0].parked[0].task`",
            "dropped state `Post` at `[1].states[1].state`"
        ]
    );
    assert_eq!(
        hooks,
        "Idle.on_finish(Interrupted) Idle.on_resume Idle.on_event \
         npc_mind::Missing.on_finish(Failed) Idle.on_task_finished"
    );
}

#[test]
fn replacements_start_afresh_and_are_reported() {
    let options = Options::new().replace_task::<Pruned>("Duty", Armoured::default());
    let (report, hooks) = restore_layered(options.clone().drop_unknown());
    assert_eq!(report[0], "replaced task `Duty` with `Armoured` at `[1].states[0].parked[0].task`");
    assert!(hooks.ends_with("Idle.on_event Armoured.init Armoured.perform"), "{hooks}");

    let (report, hooks) =
        restore_layered(options.replace_state::<Pruned>("Post", Armoured::default()));
    assert_eq!(report[1], "replaced state `Post` with `Armoured` at `[1].states[1].state`");
    assert_eq!(hooks, "Idle.on_finish(Interrupted) Armoured.init Armoured.on_event");
}

#[test]
fn a_boxed_task_that_is_gone_is_dropped_too_and_one_in_a_removed_field_needs_nothing() {
    #[derive(Serialize, Deserialize)]
    struct Old {
        plan: Option<BoxedTask<Shipped>>,
        gold: u8,
    }
    types! { struct Planless { gold: u8 } }
    #[derive(Deserialize)]
    struct New {
        plan: Option<BoxedTask<Pruned>>,
    }
    let bytes =
        save::to_bytes(&Old { plan: Some(BoxedTask::new(Guard::default())), gold: 3 }).unwrap();
    assert_eq!(save::from_bytes::<Planless>(&bytes).unwrap(), Planless { gold: 3 });

    let Restored { value: new, changes, .. } =
        Options::new().drop_unknown().restore::<New>(&bytes).unwrap();
    assert_eq!(new.plan.unwrap().name(), "npc_mind::Missing");
    let [change] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!((change.kind(), change.name(), change.replaced_with()), ("task", "Duty", None));
    assert_eq!(change.path(), "plan.task");
}
