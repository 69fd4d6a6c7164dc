//! What a recording says of memory.

use npc_mind::prelude::*;

use crate::game::{Idle, recorded, think};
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
