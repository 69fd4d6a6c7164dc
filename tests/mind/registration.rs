//! Names, clashes, and building by name.

use npc_mind::prelude::*;
use npc_mind::save::SaveErrorKind;
use npc_mind::{BoxedState, BoxedTask, RegisteredTask, Registry};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};

macro_rules! games {
    ($($game:ident)*) => {$(
        struct $game;
        impl Game for $game {
            type Owner<'a> = u32;
            type Memory = ();
            type Event = ();
        }
    )*};
}
games!(Castle Village Clashing);

macro_rules! idle {
    () => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        pub struct Idle;
        impl<G: npc_mind::Game> npc_mind::State<G> for Idle {}
    };
}

mod a {
    idle!();
}

mod b {
    idle!();
}

mod path {
    use npc_mind::prelude::*;

    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    pub struct Walk<T> {
        pub to: T,
    }

    impl<G: Game, T> Task<G> for Walk<T>
    where
        T: Clone + serde::Serialize + serde::de::DeserializeOwned + Send + Sync + 'static,
    {
        fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
            Status::Running
        }
    }
}

/// Both a task and a state.
#[derive(Clone, Serialize, Deserialize)]
struct Wait;
impl<G: Game> State<G> for Wait {}
impl<G: Game> Task<G> for Wait {
    fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
        Status::Running
    }
}

register_state!(Castle, a::Idle);
register_state!(Castle, Wait);
register_task!(Castle, Wait);
register_task!(Castle, path::Walk<u8>);
register_task!(Castle, path::Walk<std::string::String>, name = "WalkTo",);

register_state!(Village, b::Idle);
register_task!(Village, path::Walk<u8>, name = "Walks");

#[deny(warnings)]
#[expect(dead_code, reason = "registration needs no call")]
fn registers_inside_a_function() {
    register_state!(Village, Wait);
}

impl RegisteredTask<Village> for Wait {
    const NAME: &str = "Forgotten";
}

const CLASH_LINE: u32 = line!() + 1;
register_state!(Clashing, a::Idle);
register_state!(Clashing, b::Idle);

register_task!(Clashing, Wait, name = "npc_mind::Mine");
register_task!(Clashing, path::Walk<u8>, name = "Walk@2");
register_task!(Clashing, path::Walk<u16>, name = "");

register_task!(Clashing, path::Walk<u32>, name = "Run", version = 2, migrate = [2 => path::Walk<u32>]);
register_task!(Clashing, path::Walk<u64>, name = "Dash", formerly = ["Run"]);

fn own<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.filter(|name| !name.starts_with("npc_mind::")).collect()
}

#[test]
fn each_game_lists_its_own_names_without_paths_or_generics() {
    let (castle, village) =
        (Registry::<Castle>::get().unwrap(), Registry::<Village>::get().unwrap());
    assert_eq!(own(castle.task_names()), ["Wait", "Walk", "WalkTo"]);
    assert_eq!(own(castle.state_names()), ["Idle", "Wait"]);
    assert_eq!(
        (own(village.task_names()), own(village.state_names())),
        (vec!["Walks"], vec!["Idle", "Wait"])
    );
}

#[test]
fn a_games_wait_and_the_librarys_do_not_collide() {
    let mut mind = Mind::<Castle>::new(Wait, 0);
    mind.queue_task(Subsystem::ACTION, Wait);
    mind.queue_task(Subsystem::ACTION, npc_mind::behaviour::Wait::new(ms(1)));
    mind.think(&mut 0, ms(1));
    let mind = Mind::<Castle>::restore(&mind.save().unwrap()).unwrap();
    let names: Vec<_> = mind.tasks(Subsystem::ACTION).map(|task| task.name()).collect();
    assert_eq!((mind.state_name(), names), (Some("Wait"), vec!["Wait", "npc_mind::Wait"]));
}

#[test]
fn a_clash_names_both_types_and_their_lines_at_start_up_on_saving_and_on_restoring() {
    let places = [CLASH_LINE, CLASH_LINE + 1].map(|line| format!("registration.rs:{line})"));
    let expected = ["a::Idle`", "b::Idle`", &places[0], &places[1], "name = "];
    assert_mentions(Registry::<Clashing>::get().unwrap_err(), &expected);

    let saving = Mind::<Clashing>::new(a::Idle, 0).save().unwrap_err();
    let restoring = Mind::<Clashing>::restore(&Mind::<Castle>::new(a::Idle, 0).save().unwrap());
    for error in [saving, restoring.unwrap_err()] {
        assert_eq!(error.kind(), SaveErrorKind::Registry);
        assert_mentions(error, &expected);
    }
}

#[test]
fn every_bad_name_is_reported_at_once() {
    let error = Registry::<Clashing>::get().unwrap_err();
    assert_mentions(error, &["the library keeps", "holds an `@`", "name is empty"]);
}

#[test]
fn versions_that_do_not_rise_and_former_names_that_clash_are_registry_errors() {
    let error = Registry::<Clashing>::get().unwrap_err();
    assert_mentions(error, &["2 follows 2", "two types are registered as the task `Run`"]);
}

#[test]
fn a_save_depends_on_no_rust_name_and_an_unknown_name_gets_the_nearest_and_a_hint() {
    let mut mind = Mind::<Castle>::new(a::Idle, 0);
    assert_eq!(mind.save().unwrap(), Mind::<Village>::new(b::Idle, 0).save().unwrap());

    mind.queue_task(Subsystem::ACTION, path::Walk { to: 1_u8 });
    let error = Mind::<Village>::restore(&mind.save().unwrap()).unwrap_err();
    assert_eq!((error.kind(), error.type_name()), (SaveErrorKind::UnknownName, Some("Walk")));
    assert_mentions(error, &["nearest: `Walks`", "use that_crate as _;", "formerly"]);
}

#[test]
fn a_task_that_never_reached_the_registry_cannot_be_saved() {
    let error = npc_mind::save::to_bytes(&BoxedTask::<Village>::new(Wait)).unwrap_err();
    assert_mentions(error, &["registration::Wait`", "Game::register"]);
}

#[test]
fn tasks_and_states_are_built_from_a_name_and_fields_in_any_format() {
    let mut json = serde_json::Deserializer::from_str(r#"{ "to": "gate" }"#);
    let task = BoxedTask::<Castle>::from_name("WalkTo", &mut json).unwrap();
    assert_eq!(task.get::<path::Walk<String>>().unwrap().to, "gate");

    let fields = serde::de::value::MapDeserializer::<_, serde::de::value::Error>::new(
        [("to", 7_u8)].into_iter(),
    );
    let walk = BoxedTask::<Castle>::from_name("Walk", fields).unwrap();
    let state = BoxedState::<Castle>::from_name("Idle", serde_json::Value::Null).unwrap();
    let mut mind = Mind::new(state, 0);
    mind.queue_task(Subsystem::ACTION, walk);
    mind.think(&mut 0, ms(1));
    assert!(mind.state::<a::Idle>().is_some());
    assert_eq!(mind.task::<path::Walk<u8>>(Subsystem::ACTION).unwrap().to, 7);

    let build = |name, fields| BoxedTask::<Castle>::from_name(name, fields).unwrap_err();
    assert_mentions(build("walk", serde_json::json!({})), &["nearest: `Walk`"]);
    assert_mentions(build("Walk", serde_json::json!({})), &["task `Walk`", "`to`"]);
}
