//! Saves of format version 1. Their files and the values here never change.

use std::fs::File;
use std::io::Write;

use npc_mind::prelude::*;
use npc_mind::save::Restored;
use npc_mind::save::{self, Options};

use crate::frozen::{Body, Frozen, Roam, World, shapes};
use crate::frozen_crowd::Throng;

/// Each agent's position, trail and count of friends, 500 frames after the save.
const ENDING: [(i32, u32, usize); 7] = [
    (8, 1180002757, 7),
    (-6, 82201746, 0),
    (-1, 2058732889, 0),
    (-6, 1130747373, 0),
    (0, 228694350, 0),
    (-4, 646731716, 0),
    (1, 999535136, 0),
];

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("fixtures/saves/{name}")).unwrap()
}

#[track_caller]
fn assert_goes_on(mut world: World) {
    assert_eq!((world.frame, &world.shapes), (200, &shapes()));
    world.run(500);
    let ending =
        world.agents.iter().map(|(body, mind)| (body.x, body.trail, mind.memory().friends.len()));
    assert_eq!(ending.collect::<Vec<_>>(), ENDING);
}

#[test]
fn the_run_that_never_stopped_reaches_the_known_values() {
    assert_goes_on(World::busy());
}

#[test]
fn a_whole_game_loads_and_goes_on_to_known_values() {
    assert_goes_on(save::from_file("fixtures/saves/world-1.save").unwrap());
}

#[test]
fn the_same_game_in_json_does() {
    assert_goes_on(serde_json::from_slice(&fixture("world-1.json")).unwrap());
}

#[test]
fn the_same_agents_inside_the_games_own_bincode_do() {
    let bytes = &fixture("agents-1.bincode");
    let (agents, _) =
        bincode::serde::decode_from_slice(bytes, bincode::config::standard()).unwrap();
    assert_goes_on(World { frame: 200, shapes: shapes(), agents });
}

#[test]
fn a_mind_with_stand_ins_for_dropped_types_loads_and_sheds_them() {
    let mut mind = Mind::<Frozen>::restore(&fixture("stand-ins-1.save")).unwrap();
    assert_eq!(mind.state_name(), Some("npc_mind::Missing"));
    assert_eq!(mind.task_name(Subsystem::ACTION), Some("npc_mind::Missing"));
    mind.think(&mut Body::default(), Default::default());
    assert_eq!((mind.state_name(), mind.task_name(Subsystem::ACTION)), (Some("Roam"), None));
}

#[test]
fn a_crowd_and_an_agent_outside_it_load_and_go_on_to_known_values() {
    for mut throng in [Throng::busy(), save::from_file("fixtures/saves/crowd-1.save").unwrap()] {
        throng.run(500);
        let ending = throng.crowd.iter().map(|(id, _, body)| (id.id(), body.trail));
        let expected = [
            (1, 3861376792),
            (2, 137624517),
            (1 << 32 | 3, 332379646),
            (4, 919540531),
            (5, 3416963036),
            (7, 2492230369),
            (8, 3439985100),
        ];
        assert_eq!(
            (ending.collect::<Vec<_>>(), throng.crowd.dropped_mail()),
            (expected.into(), 90)
        );
    }
}

/// How the files were made. It cannot overwrite one.
#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    struct Older;
    impl Game for Older {
        type Owner<'a> = Body;
        type Memory = crate::frozen::Lore;
        type Event = crate::frozen::Signal;

        fn memory_versions() -> save::Versions<Self::Memory> {
            save::Versions::new(2)
        }
    }
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Gone;
    register_task!(Older, Gone);
    register_state!(Older, Gone);
    impl State<Older> for Gone {}
    impl Task<Older> for Gone {
        fn perform(&mut self, _: &mut TaskContext<Older>) -> Status {
            Status::Running
        }
    }
    let mut older = Mind::new(Gone, 0);
    older.queue_task(Subsystem::ACTION, Gone);
    older.think(&mut Body::default(), Default::default());
    let options = Options::new().drop_unknown().replace_state("Gone", Roam);
    let Restored { value: stand_ins, .. } =
        options.restore::<Mind<Frozen>>(&older.save().unwrap()).unwrap();

    let (world, config) = (World::busy(), bincode::config::standard());
    for (name, bytes) in [
        ("world-1.save", save::to_bytes(&world).unwrap()),
        ("world-1.json", serde_json::to_vec(&world).unwrap()),
        ("agents-1.bincode", bincode::serde::encode_to_vec(&world.agents, config).unwrap()),
        ("crowd-1.save", save::to_bytes(&Throng::busy()).unwrap()),
        ("stand-ins-1.save", stand_ins.save().unwrap()),
    ] {
        write_if_missing(name, &bytes);
    }
}

pub fn write_if_missing(name: &str, bytes: &[u8]) {
    if let Ok(mut file) = File::create_new(format!("fixtures/saves/{name}")) {
        file.write_all(bytes).unwrap();
    }
}
