//! Recording and printing minds.

use npc_mind::prelude::*;
use npc_mind::{Crowd, Recorder, save};

use crate::common::ms;
use crate::game::{MARKUP, News, Round, Tower, eventful, think};
use crate::lines;

#[test]
fn a_recording_tells_the_whole_story_with_each_cause() {
    let recorder = Recorder::new();
    eventful(&recorder, "Wat").shut_down(&mut ());
    let story = lines(&recorder).join("\n").replace(MARKUP, "Odd");
    assert_eq!(story, include_str!("story.txt").trim_end());
}

#[test]
fn a_mind_prints_as_a_tree() {
    let mut mind = Mind::<Tower>::new(Round, 1);
    mind.set_standing(Subsystem::COMMUNICATION, true);
    mind.set_enabled(Subsystem::ACTION, false);
    think(&mut mind, &Recorder::new(), 2);
    mind.send(News::Noise(4));
    mind.think(&mut (), ms(10));
    let expected = "\
states
  Round (suspended)
    Sequence { reactive: false } (parked)
      Parallel { rule: all } (suspended)
        Step { turns: 1, trips: false } (suspended)
        Wait { time: 900ms } (suspended)
    Step { turns: 9, trips: false } (parked)
  Look { volume: 4 }
senses
  Step { turns: 1, trips: true }
movement
communication (standing)
action (disabled)
";
    assert_eq!(mind.to_string(), expected);
}

#[test]
fn a_restored_mind_goes_on_with_its_track_and_with_the_tasks_that_were_running() {
    let (recorder, mut mind) = (Recorder::new(), Mind::<Tower>::new(Round, 1));
    mind.record(&recorder, "Wat");
    think(&mut mind, &recorder, 2);
    mind = Mind::restore(&mind.save().unwrap()).unwrap();
    mind.record(&recorder, "Wat");
    think(&mut mind, &recorder, 1);
    mind.clone().shut_down(&mut ());

    let lines = lines(&recorder);
    assert_eq!(lines.iter().filter(|line| line.starts_with("mind")).count(), 1);
    assert!(
        lines.contains(&"2 movement:     Step { turns: 1, trips: false } (goes on)".to_owned()),
        "{lines:#?}"
    );
    assert_eq!(lines.last().unwrap(), "3 movement:     Step done");
}

#[test]
fn recording_chosen_agents_changes_no_digest_and_no_thread_changes_the_recording() {
    let run = |threads: usize, recorded: usize| {
        let (mut crowd, recorder) = (Crowd::<Tower>::new(), Recorder::new());
        let ids = Vec::from_iter((0..130).map(|seed| crowd.spawn(Mind::new(Round, seed), ())));
        crowd.set_intervals(|id, ()| ms(id.id() % 4 * 10));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let digests = Vec::from_iter((0..30).map(|frame| {
            for &id in ids.iter().step_by(9).take(recorded).filter(|_| frame == 5) {
                crowd.record(id, &recorder, id.to_string()).unwrap();
            }
            crowd.send(ids[frame * 9 % 130], News::Noise(1));
            recorder.next_frame(ms(10));
            pool.install(|| crowd.update_parallel(ms(10), |thinker, body, _| thinker.think(body)));
            save::digest(&crowd).unwrap()
        }));
        crowd.stop_recording(ids[0]).unwrap();
        (digests, recorder.to_log())
    };
    let (unrecorded, serial, parallel) = (run(1, 0), run(1, 15), run(3, 15));
    assert!(unrecorded.0 == serial.0 && serial == parallel);
    assert_eq!((unrecorded.1.len(), serial.1.matches("mind #").count()), (0, 15));
    assert_eq!(serial.1.matches("recording stops").count(), 1);
}

#[test]
fn a_long_value_is_cut_between_characters_and_a_long_list_stays_one_field() {
    let (recorder, mut mind) = (Recorder::new(), Mind::<Tower>::new(Round, 1));
    mind.memory_mut().motto = Some("ü".repeat(5000));
    mind.memory_mut().noises = vec![7; 100_000];
    mind.record(&recorder, "Wat");
    let lines = lines(&recorder);
    assert_eq!(lines.len(), 3);
    assert!(lines[1..].iter().all(|line| line.contains("… #") && line.len() < 340), "{lines:?}");
}
