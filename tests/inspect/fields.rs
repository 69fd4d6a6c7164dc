//! What a recording says of memory.

use npc_mind::BoxedTask;
use npc_mind::behaviour::{Alertness, Band, Sequence};
use npc_mind::prelude::*;

use crate::common::ms;
use crate::game::{Idle, recorded, step, think};
use crate::{events, lines_with};

#[test]
fn a_change_beyond_the_cut_of_a_long_field_is_recorded() {
    let (recorder, mut mind) = recorded(Idle);
    mind.memory_mut().noises = vec![7; 500];
    mind.memory_mut().seen = (1000..1040).map(|key| (key, 0)).collect();
    think(&mut mind, &recorder, 1);
    mind.memory_mut().noises[499] = 8;
    mind.memory_mut().seen.insert(1039, 5);
    mind.memory_mut().seen.remove(&1038);
    think(&mut mind, &recorder, 1);
    let changes = lines_with(&recorder, "2 memory");
    assert!(changes[0].starts_with("2 memory.noises = [7, 7"));
    assert_eq!(changes[1..], ["2 memory.seen[1039] = 5", "2 memory.seen[1038] = (gone)"]);
    assert_eq!(lines_with(&recorder, "gone").len(), 1, "a field that is split has not gone");
}

#[test]
fn a_value_that_moves_between_fields_that_may_be_left_out_is_recorded() {
    let (recorder, mut mind) = recorded(Idle);
    mind.memory_mut().seen.insert(1, 2);
    think(&mut mind, &recorder, 1);
    mind.memory_mut().heard = std::mem::take(&mut mind.memory_mut().seen);
    think(&mut mind, &recorder, 1);
    let expected = ["2 memory.heard = [1: 2]", "2 memory.seen = (gone)"];
    assert_eq!(lines_with(&recorder, "2 memory"), expected);
}

#[test]
fn a_change_within_a_task_in_memory_is_recorded_and_the_task_is_shown_whole() {
    let (recorder, mut mind) = recorded(Idle);
    for turns in [3, 3, 4] {
        mind.memory_mut().plan = Some(BoxedTask::new(Sequence::new().then(step(turns))));
        think(&mut mind, &recorder, 1);
    }
    let changes = lines_with(&recorder, "Step { turns: ");
    assert_eq!(changes.len(), 2, "{changes:?}");
    assert!(changes[1].starts_with("3 memory.plan") && changes[1].contains("turns: 4"));
}

#[test]
fn an_alertness_shows_new_bands_and_a_new_level_but_not_equal_bands() {
    let (recorder, mut mind) = recorded(Idle);
    for decay in [500, 500, 700] {
        mind.memory_mut().alert = Alertness::new(9.0, [("calm", Band::new(0.0, ms(decay)))]).ok();
        think(&mut mind, &recorder, 1);
    }
    mind.memory_mut().alert.as_mut().unwrap().raise_to(4.0, ms(0));
    think(&mut mind, &recorder, 1);
    let mut changes = lines_with(&recorder, "memory.alert");
    changes.retain(|line| !line.starts_with('1'));
    assert_eq!(changes.len(), 2, "{changes:?}");
    assert!(changes[0].starts_with("3 memory.alert.decays") && changes[0].contains("700ms"));
    assert_eq!(changes[1], "4 memory.alert.level = Drifts([(0ns, 4.0), (311ms, 0.0)])");
}

#[test]
fn a_restore_empties_no_field() {
    let (recorder, mut mind) = recorded(Idle);
    mind = Mind::restore(&mind.save().unwrap()).unwrap();
    mind.record(&recorder, "Wat");
    think(&mut mind, &recorder, 1);
    let values = Vec::from_iter(
        events(&recorder, "memory noises").iter().map(|it| it["args"]["detail"].clone()),
    );
    assert_eq!(values, ["[]", "[]"]);
}

#[test]
fn a_name_cannot_break_a_line_of_the_log() {
    let (recorder, mut mind) = recorded(Idle);
    mind.record(&recorder, "two\nlines");
    assert_eq!(lines_with(&recorder, "lines"), ["mind two\\nlines"]);
}
