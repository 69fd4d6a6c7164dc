//! The inspector's file, Trace Event JSON and Mermaid.

use npc_mind::{Mind, Recorder};
use serde_json::{Value, json};

use crate::common::ms;
use crate::game::{MARKUP, Round, Tower, eventful};

fn recording() -> Recorder {
    let recorder = Recorder::new();
    eventful(&recorder, MARKUP);
    recorder
}

fn bars(recorder: &Recorder) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&recorder.to_trace_events()).unwrap();
    trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X").cloned().collect()
}

#[test]
fn trace_events_are_in_game_time_and_never_overlap_in_a_thread() {
    let bars = bars(&recording());
    let brief = |bar: &Value| json!([bar["name"], bar["ts"], bar["dur"], bar["args"]["outcome"]]);
    for expected in
        [json!(["Look", 30_000, 10_000, "ended"]), json!([MARKUP, 70_000, 10_000, "running"])]
    {
        assert!(bars.iter().any(|bar| brief(bar) == expected), "no {expected} in {bars:#?}");
    }
    for pair in bars.windows(2).filter(|pair| pair[0]["tid"] == pair[1]["tid"]) {
        let number = |at: usize, key| pair[at][key].as_u64().unwrap();
        assert!(number(0, "ts") + number(0, "dur") <= number(1, "ts"));
    }
}

#[test]
fn with_no_frames_from_the_host_a_part_is_placed_by_its_own_clock() {
    let (recorder, mut mind) = (Recorder::new(), Mind::<Tower>::new(Round, 1));
    mind.record(&recorder, "Wat");
    (0..5).for_each(|_| mind.think(&mut (), ms(300)));
    let wait = bars(&recorder).into_iter().find(|bar| bar["name"] == "Wait").unwrap();
    assert_eq!((&wait["ts"], &wait["dur"]), (&json!(300_000), &json!(900_000)));
}

#[test]
fn the_graph_counts_each_change_by_its_cause() {
    let recorder = recording();
    eventful(&recorder, "another");
    let expected = r##"flowchart LR
    s0(("no state"))
    s1["#60;#47;script#62;#60;img onerror#61;alert#40;1#41; src#61;x#62;#60;#33;#45;#45;#34;"]
    s2["Look"]
    s3["Round"]
    s0 -->|"the host ×2"| s3
    s2 -->|"Step failed ×2"| s3
    s3 -->|"Stunned ×2"| s1
    s3 -->|"Noise ×2"| s2
"##;
    assert_eq!(recorder.to_mermaid(), expected);
}
