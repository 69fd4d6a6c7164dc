//! What a task tells a recording, and what the recording says of why a task has stopped.

use npc_mind::behaviour::{Parallel, Sequence, Timeout};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd, Recorder, Shape, save};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::common::ms;
use crate::game::{Idle, News, Round, Tower, recorded, step, think};
use crate::{lines, lines_with};

/// It draws its way, and finds in its second turn that the way is shut.
#[derive(Clone, Serialize, Deserialize)]
struct Climb {
    #[serde(with = "serde_bytes")]
    ladder: [u8; 16],
    has_started: bool,
}
register_task!(Tower, Climb);

const CLIMB: Climb = Climb { ladder: *b"0123456789abcdef", has_started: false };

impl Task<Tower> for Climb {
    fn perform(&mut self, cx: &mut TaskContext<Tower>) -> Status {
        if std::mem::replace(&mut self.has_started, true) {
            return cx.fail(format_args!("hatch {} is shut", 2));
        }
        cx.note("takes the ladder");
        cx.draw("way", |_| Shape::path([[0.0, 0.0], [0.0, 3.0]]).coloured([1, 2, 3]));
        Status::Running
    }
}

/// The recording in the inspector's file.
fn feed(recorder: &Recorder) -> Value {
    let html = recorder.to_html();
    let mut values = serde_json::Deserializer::from_str(&html[html.find("{\"times\"").unwrap()..])
        .into_iter::<Value>();
    values.next().unwrap().unwrap()
}

/// The frame and the last value of each entry of one kind.
fn entries(recorder: &Recorder, kind: &str) -> Vec<Value> {
    let feed = feed(recorder);
    let all = feed["tracks"][0]["entries"].as_array().unwrap().iter();
    all.filter(|entry| entry[1] == kind)
        .map(|entry| json!([entry[0], entry.as_array().unwrap().last()]))
        .collect()
}

#[test]
fn a_reason_is_passed_up_and_a_shape_lasts_as_long_as_its_task() {
    let (recorder, mut mind) = recorded(Idle);
    mind.queue_task(
        Subsystem::ACTION,
        Sequence::new().then(Parallel::all().with(CLIMB).with(step(9))),
    );
    let mut twin = mind.clone();
    think(&mut mind, &recorder, 1);
    mind.record_position([1.0, 2.0]);
    think(&mut mind, &recorder, 2);
    assert_eq!(
        lines(&recorder)[7..],
        [
            "1 action:     Climb { ladder: 30313233-3435-3637-3839-616263646566, has_started: false }",
            "1 Climb takes the ladder",
            "1 action:     Step { turns: 9, trips: false }",
            "2 action:     Climb failed: hatch 2 is shut",
            "2 action:     Step interrupted by `Parallel`, which is settled",
            "2 action:   Parallel failed: `Climb` failed: hatch 2 is shut",
            "2 action: Sequence failed: `Climb` failed: hatch 2 is shut",
        ]
    );
    let way = json!({ "kind": "path", "points": [[0.0, 0.0], [0.0, 3.0]], "colour": [1, 2, 3] });
    assert_eq!(entries(&recorder, "g"), [json!([1, 0]), json!([2, null])]);
    assert_eq!(feed(&recorder)["shapes"], json!([way]));
    assert_eq!(entries(&recorder, "p"), [json!([1, [1.0, 2.0]])]);

    think(&mut twin, &Recorder::new(), 3);
    assert_eq!(save::digest(&twin).unwrap(), save::digest(&mind).unwrap());
}

#[test]
fn a_shape_that_is_drawn_again_is_written_once() {
    let (recorder, mut mind) = recorded(Idle);
    for _ in 0..2 {
        mind.queue_task(Subsystem::ACTION, CLIMB);
        think(&mut mind, &recorder, 2);
    }
    let drawn: Vec<_> = entries(&recorder, "g").iter().map(|entry| entry[1].clone()).collect();
    assert_eq!(drawn, [json!(0), json!(null), json!(0), json!(null)]);
    assert_eq!(feed(&recorder)["shapes"].as_array().unwrap().len(), 1);
}

#[test]
fn a_timeout_names_itself() {
    let (recorder, mut mind) = recorded(Idle);
    mind.queue_task(Subsystem::ACTION, Timeout::new(ms(20), step(9)));
    think(&mut mind, &recorder, 4);
    assert_eq!(
        lines_with(&recorder, "Step interrupted"),
        ["3 action:   Step interrupted by `Timeout`, after 20ms"]
    );
    assert_eq!(lines_with(&recorder, "Timeout failed: ").len(), 1);
}

#[test]
fn mail_names_its_sender_and_the_hosts_event_has_none() {
    let (recorder, mut crowd) = (Recorder::new(), Crowd::<Tower, ()>::new());
    (1..=7).for_each(|seed| {
        _ = if seed == 3 {
            crowd.spawn(Mind::new(Round, seed), ())
        } else {
            crowd.spawn(Mind::new(Idle, seed), ())
        }
    });
    crowd.record(Address::new(7), &recorder, "Seven").unwrap();
    crowd.send(Address::new(3), News::Noise(4));
    crowd.send(Address::new(7), News::Noise(1));
    for _ in 0..3 {
        recorder.next_frame(ms(10));
        crowd.update(ms(10), |thinker, body, _| thinker.think(body));
    }
    assert_eq!(lines_with(&recorder, "event"), ["1 event: Noise(1)", "2 event: Noise(4), from #3"]);
}

#[test]
fn a_recording_can_count_on_from_a_loaded_games_frame() {
    let (recorder, mut mind) = (Recorder::new(), Mind::new(Idle, 1));
    recorder.skip_to(370, ms(18_500));
    recorder.skip_to(5, ms(50));
    mind.record(&recorder, "Wat");
    think(&mut mind, &recorder, 1);
    assert!(recorder.to_log().contains("  371 18.51s states: Idle"), "{}", recorder.to_log());
}
