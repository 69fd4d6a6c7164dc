//! Random charts enter and leave their states in the order that XState 5 does. `tests/xstate/charts.mjs` made the answers.

use npc_mind::Mind;
use npc_mind::data::{DataState, Definitions};
use npc_mind::testing::Harness;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::arena::*;

#[derive(Deserialize)]
struct Chart {
    states: Value,
    /// Each event, and the entries and exits that follow from it. The first has none.
    steps: Vec<(Option<Cue>, String)>,
}

#[test]
fn entries_and_exits_come_in_the_order_that_xstate_gives() {
    let path = std::env::var("CHARTS").unwrap_or("fixtures/charts/xstate.jsonl".into());
    let mut changes = 0;
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let Chart { states, steps } = serde_json::from_str(line).unwrap();
        let definitions =
            Definitions::from_text("chart.json", &json!({ "states": states }).to_string());
        let mut body = Body { definitions: definitions.unwrap(), ..Body::default() };
        let mut mind = Mind::<Arena>::new(DataState::named("S0"), 0);
        for (step, (event, expected)) in steps.into_iter().enumerate() {
            event.into_iter().for_each(|event| mind.send(event));
            let mut harness = Harness::for_mind(mind);
            harness.think(&mut body, TURN);
            let story =
                harness.take_hooks().into_iter().filter_map(|hook| match hook.split_once('.')? {
                    (state, "init") => Some(format!("+{state}")),
                    (state, "on_finish") => Some(format!("-{state}")),
                    _ => None,
                });
            assert_eq!(Vec::from_iter(story).join(" "), expected, "step {step} of {line}");
            changes += usize::from(!expected.is_empty());
            mind = Mind::restore(&harness.mind().save().unwrap()).unwrap();
        }
    }
    assert!(changes > 600, "{changes}");
}
