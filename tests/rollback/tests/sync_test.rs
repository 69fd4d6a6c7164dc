//! Minds under ggrs, which rewinds and replays every frame and compares checksums.

#[path = "../../common/frozen.rs"]
mod frozen;

use frozen::{Signal, World};
use ggrs::{Config, GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};
use npc_mind::save;

struct Netplay;

/// A rollback may keep a clone of the game or a save of it. Frames alternate between the two.
#[derive(Clone)]
enum Snapshot {
    Cloned(Box<World>),
    Saved(Vec<u8>),
}

impl Config for Netplay {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

fn input_at(frame: u32) -> u8 {
    (frame.wrapping_mul(2_654_435_761) >> 24) as u8
}

fn advance(world: &mut World, input: u8) {
    if let Some((_, mind)) = world.agents.get_mut(usize::from(input)) {
        mind.send(Signal::Bang);
    }
    world.run(1);
}

/// Plays `frames` frames, and returns the world and how often it was rolled back.
fn sync_test(
    frames: u32,
    mut advance: impl FnMut(&mut World, u8),
) -> Result<(World, u32), GgrsError> {
    let builder = SessionBuilder::<Netplay>::new().with_num_players(1)?.with_check_distance(4);
    let mut session = builder.start_synctest_session()?;
    let (mut world, mut rollbacks) = (World::busy(), 0);
    for frame in 0..frames {
        session.add_local_input(0, input_at(frame))?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = match frame % 2 {
                        0 => Snapshot::Cloned(Box::new(world.clone())),
                        _ => Snapshot::Saved(save::to_bytes(&world).unwrap()),
                    };
                    cell.save(frame, Some(snapshot), Some(save::digest(&world).unwrap().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    rollbacks += 1;
                    world = match cell.load().unwrap() {
                        Snapshot::Cloned(world) => *world,
                        Snapshot::Saved(bytes) => save::from_bytes(&bytes).unwrap(),
                    };
                }
                GgrsRequest::AdvanceFrame { inputs } => advance(&mut world, inputs[0].0),
            }
        }
    }
    Ok((world, rollbacks))
}

#[test]
fn thousands_of_rollbacks_end_where_the_straight_run_does() {
    let (world, rollbacks) = sync_test(2100, advance).unwrap();
    assert!(rollbacks > 2000);

    let mut straight = World::busy();
    (0..2100).for_each(|frame| advance(&mut straight, input_at(frame)));
    assert_eq!(save::digest(&world).unwrap(), save::digest(&straight).unwrap());
}

#[test]
fn the_session_notices_a_mind_that_does_not_replay_alike() {
    let mut calls = 0;
    let leaky = sync_test(50, |world, input| {
        calls += 1;
        world.agents[0].1.memory_mut().friends.insert(calls);
        advance(world, input);
    });
    assert!(matches!(leaky, Err(GgrsError::MismatchedChecksum { .. })));
}
