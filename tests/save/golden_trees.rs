//! Named trees, and the nodes that came with them, in a data file and in a save. The files and the
//! values here never change.

use std::time::Duration;

use npc_mind::behaviour::{
    ClearCooldown, Constant, CoolingDown, Finally, Label, Once, Priority, Repeat, RoundRobin,
    Switch, Tree, Wait,
};
use npc_mind::data::Definitions;
use npc_mind::{Crowd, Subsystem, save};

use crate::golden::{fixture, write_if_missing};
use crate::golden_parts::frozen_parts::{Keep, Trail};

const FRAME: Duration = Duration::from_millis(50);
const FILE: &str = "fixtures/data/trees-2.toml";
/// The trails, 500 frames after the save.
const ENDING: [u32; 4] = [2329900667, 3540997168, 39212509, 1982188072];

fn run(crowd: &mut Crowd<Keep, Trail>, frames: u32, npcs: &Definitions<Keep>) -> Vec<u32> {
    for _ in 0..frames {
        crowd.update(FRAME, |thinker, trail, _| thinker.think(&mut (trail, npcs)));
    }
    crowd.iter().map(|(.., trail)| trail.0).collect()
}

/// The new nodes by themselves, as a save then holds them whole.
fn unnamed() -> Repeat<Keep> {
    let wait = |frames| Wait::new(FRAME * frames);
    let turns = RoundRobin::new("turns")
        .with(Once::new("first", Label::new("pause", wait(7))))
        .with(Finally::new(Tree::named("Chores"), ClearCooldown::new("toil")))
        .with(Switch::on(Constant::new(1.0)).case(1, wait(9)));
    Repeat::forever(Priority::new().when(CoolingDown::new("toil", FRAME), wait(1)).otherwise(turns))
}

/// It has run for 130 frames.
fn busy(npcs: &Definitions<Keep>) -> Crowd<Keep, Trail> {
    let mut crowd = Crowd::new();
    for seed in 1..=4 {
        let mut mind = npcs.mind("steward", seed).unwrap();
        if seed == 4 {
            mind.queue_task(Subsystem::COMMUNICATION, unnamed());
        }
        crowd.spawn(mind, Trail(seed as u32));
    }
    run(&mut crowd, 130, npcs);
    crowd
}

#[test]
fn the_file_and_its_saves_play_to_known_values() {
    let npcs = Definitions::from_file(FILE).unwrap();
    let binary = save::from_bytes(&fixture("trees-2.save")).unwrap();
    let text = serde_json::from_slice(&fixture("trees-2.json")).unwrap();
    for mut crowd in [busy(&npcs), binary, text] {
        assert_eq!(run(&mut crowd, 500, &npcs), ENDING);
    }
}

/// The edit is in a branch that never runs, so it changes nothing but the numbers of the steps.
#[test]
fn the_marks_in_the_save_find_their_steps_in_an_edited_file() {
    let idle = "{ when.Not.condition.All = [], task.Sequence = [{ Mark = 90 }, { Mark = 91 }] },";
    let text = std::fs::read_to_string(FILE).unwrap();
    let edited = text.replace("task.Priority = [", &format!("task.Priority = [{idle}"));
    assert_ne!(text, edited);
    let npcs = Definitions::from_text("edited.toml", &edited).unwrap();
    let mut crowd = save::from_bytes(&fixture("trees-2.save")).unwrap();
    assert_eq!(run(&mut crowd, 500, &npcs), ENDING);
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let crowd = busy(&Definitions::from_file(FILE).unwrap());
    write_if_missing("trees-2.save", &save::to_bytes(&crowd).unwrap());
    write_if_missing("trees-2.json", &serde_json::to_vec(&crowd).unwrap());
}
