//! The stack and the queues in a recording, against the mind as it prints.

use npc_mind::Recorder;
use npc_mind::behaviour::{Parallel, Sequence};
use npc_mind::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::game::{Idle, Tower, step, think};

/// The last rows of each section in the inspector's page, as lines.
fn recorded_sections(recorder: &Recorder) -> Vec<Vec<String>> {
    let html = recorder.to_html();
    let json = &html[html.find("{\"times\"").unwrap()..];
    let page: Value = serde_json::Deserializer::from_str(json).into_iter().next().unwrap().unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let text = |position: &Value| page["texts"][number(position)].as_str().unwrap();
    let line = |row: &Value| {
        let line = format!("{}{}{}", "  ".repeat(number(&row[0])), text(&row[1]), text(&row[2]));
        format!("{line} ({})", text(&row[3])).trim_end_matches(" ()").to_owned()
    };
    let entries = page["tracks"][0]["entries"].as_array().unwrap();
    let section = |name| {
        let last =
            entries.iter().rfind(|entry| entry[1] == "o" && text(&entry[2]) == name).unwrap();
        page["outlines"][number(&last[3])].as_array().unwrap().iter().map(line).collect()
    };
    ["states", "senses", "movement", "communication", "action"].map(section).into()
}

/// The printed mind, with the middle of each long section left out.
fn printed_sections(mind: &Mind<Tower>) -> Vec<Vec<String>> {
    let lines = Vec::from_iter(mind.to_string().lines().map(str::to_owned));
    let shorten = |section: &[String]| match section.len() {
        ..=64 => section.to_vec(),
        len => [&section[..32], &[format!("  … {} more", len - 63)], &section[len - 31..]].concat(),
    };
    lines.chunk_by(|_, next| next.starts_with(' ')).map(shorten).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_long_section_shows_both_its_ends_and_counts_the_rest(
        orders in prop::collection::vec((0..10, any::<bool>(), 1..70_u8), 14),
    ) {
        let (recorder, mut mind) = (Recorder::new(), Mind::<Tower>::new(Idle, 1));
        mind.record(&recorder, "Wat");
        for (order, moves, size) in orders {
            let subsystem = if moves { Subsystem::MOVEMENT } else { Subsystem::ACTION };
            let branch = |turns| Sequence::new().then(step(turns));
            let wide = (1..=size).fold(Parallel::all(), |all, turns| all.with(branch(turns)));
            match order {
                0..3 => (1..=size).for_each(|turns| mind.queue_task(subsystem, step(turns))),
                3 => mind.push_task(subsystem, wide),
                4 => mind.switch_task(subsystem, wide),
                5 | 6 => mind.push_state(Idle),
                7 => mind.end_state(),
                8 => mind.set_standing(subsystem, size % 2 == 0),
                _ => mind.record(&recorder, "Wat"),
            }
            think(&mut mind, &recorder, 2);
            // Parameters are read only when something has started, stopped or moved.
            mind.queue_task(Subsystem::SENSES, step(1));
            think(&mut mind, &recorder, 1);
            prop_assert_eq!(recorded_sections(&recorder), printed_sections(&mind));
        }
    }
}
