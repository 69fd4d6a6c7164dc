//! Version 1 of data files, and of saves with ready-made types, scenes, triggers and schedules.
//! Their files never change, and the values here do only by a correction in the changelog.

#[path = "../common/frozen_parts.rs"]
pub mod frozen_parts;

use std::time::Duration;

use frozen_parts::{Keep, Parts, Trail, busy_schedule, run, schedule};
use npc_mind::behaviour::Wait;
use npc_mind::data::{Definitions, Level};
use npc_mind::scene::BoxedObject;
use npc_mind::testing::Harness;
use npc_mind::trigger::BoxedAction;
use npc_mind::{Mind, Outcome, Registry, Subsystem, save};

use crate::golden::{fixture, write_if_missing};

/// The trails after 600 frames.
const PARTS_ENDING: [u32; 6] =
    [532848390, 69424089, 2946008955, 3827272460, 1859385683, 1106277801];
/// The same from the saves. They hold 100 frames as 0.1.0 played them, with its timing of composites.
const SAVED_PARTS_ENDING: [u32; 6] =
    [2702537516, 153815447, 2262952261, 3827272460, 1859385683, 1106277801];
const SCHEDULE_ENDING: u32 = 4232335014;

fn from_files(extension: &str) -> (Definitions<Keep>, Parts) {
    let npcs = Definitions::from_file(format!("fixtures/data/npcs-1.{extension}")).unwrap();
    let level = Level::from_file(format!("fixtures/data/level-1.{extension}")).unwrap();
    let parts = Parts::busy(&npcs, &level);
    (npcs, parts)
}

#[test]
fn the_data_files_load_and_play_to_known_values() {
    for (npcs, mut parts) in ["toml", "json"].map(from_files) {
        assert_eq!(parts.run(500, &npcs), PARTS_ENDING);
    }
}

#[test]
fn their_saves_load_whole_and_go_on_to_known_values() {
    let (npcs, _) = from_files("toml");
    let text = String::from_utf8(fixture("parts-1.json")).unwrap();
    let binary: Parts = save::from_bytes(&fixture("parts-1.save")).unwrap();
    for mut parts in [binary, serde_json::from_str(&text).unwrap()] {
        let gained_by_data_states =
            r#","_lists":null,"_earlier":{"secs":0,"nanos":0},"_arguments":null"#;
        assert_eq!(serde_json::to_string(&parts).unwrap().replace(gained_by_data_states, ""), text);
        assert_eq!(parts.run(500, &npcs), SAVED_PARTS_ENDING);
    }
}

#[test]
fn a_schedule_loads_and_goes_on_to_a_known_value() {
    let mut restored = schedule();
    restored.restore(&save::from_bytes(&fixture("schedule-1.save")).unwrap()).unwrap();
    assert_eq!([restored, busy_schedule()].map(|mut it| run(&mut it, 500)), [SCHEDULE_ENDING; 2]);
}

#[test]
fn a_mind_from_a_harness_loads() {
    let harness = Harness::<Keep>::for_mind(Mind::restore(&fixture("harness-1.save")).unwrap());
    assert_eq!(harness.outcome(), Some(Outcome::Done));
}

/// A type that a later release adds goes in a new fixture, which is then listed here.
#[test]
fn every_type_that_the_library_saves_is_in_a_fixture() {
    let saves = [
        "parts-1.save",
        "stand-ins-1.save",
        "harness-1.save",
        "trees-2.save",
        "states-2.save",
        "values-2.save",
    ]
    .map(|it| save::describe(&fixture(it)).unwrap());
    let minds = Registry::<Keep>::get().unwrap();
    let names = (minds.task_names().chain(minds.state_names()))
        .chain(minds.condition_names().chain(minds.scorer_names()))
        .chain(Registry::<BoxedObject<Keep>>::objects().unwrap().object_names())
        .chain(Registry::<BoxedAction<Keep>>::actions().unwrap().action_names());
    let is_saved = |name: &&str| saves.iter().flat_map(|it| &it.types).any(|it| it.name == *name);
    assert_eq!(Vec::from_iter(names.filter(|name| !is_saved(name))), [""; 0]);
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let (npcs, parts) = from_files("toml");
    let mut harness = Harness::<Keep>::for_task(Subsystem::ACTION, Wait::new(Duration::ZERO));
    harness.run(&mut (&mut Trail(0), &npcs), Duration::ZERO, 2);
    write_if_missing("harness-1.save", &harness.mind().save().unwrap());
    write_if_missing("parts-1.save", &save::to_bytes(&parts).unwrap());
    write_if_missing("parts-1.json", &serde_json::to_vec(&parts).unwrap());
    write_if_missing("schedule-1.save", &save::to_bytes(&busy_schedule().save().unwrap()).unwrap());
}
