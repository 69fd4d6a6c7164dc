//! Reading the text log as it grows.

use npc_mind::Recorder;
use npc_mind::prelude::*;

use crate::game::{Idle, News, Round, Tower, recorded, step, think};

#[test]
fn the_pieces_of_a_tail_add_up_to_the_log() {
    let (recorder, mut mind) = recorded(Round);
    let (mut tail, mut pieces) = (recorder.tail_log(), "mind Wat\n".to_owned());
    for frame in 0..20 {
        if frame % 7 == 2 {
            mind.send(News::Noise(frame));
        }
        think(&mut mind, &recorder, 1);
        pieces += tail.read().trim_start_matches("mind Wat\n");
        assert_eq!(tail.read(), "");
    }
    assert!(pieces.contains("Step done"));
    assert_eq!(pieces, recorder.to_log());
}

#[test]
fn only_tracks_with_news_have_headings_and_each_tail_has_its_own_place() {
    let (recorder, mut wat) = recorded(Idle);
    let mut tom = Mind::<Tower>::new(Idle, 1);
    tom.record(&recorder, "Tom");
    think(&mut wat, &recorder, 1);
    think(&mut tom, &recorder, 1);
    let (mut early, mut late) = (recorder.tail_log(), recorder.tail_log());
    early.read();
    tom.mail(7, News::Stunned);
    assert_eq!(early.read(), "mind Tom\n  2 20ms mail to #7: Stunned\n");
    assert_eq!(late.read(), recorder.to_log());
}

#[test]
fn a_slow_reader_is_told_what_it_missed_and_what_still_holds() {
    let (recorder, mut mind) = (Recorder::with_capacity(3), Mind::<Tower>::new(Idle, 1));
    mind.record(&recorder, "Wat");
    mind.queue_task(Subsystem::ACTION, step(9));
    think(&mut mind, &recorder, 1);
    let mut tail = recorder.tail_log();
    tail.read();

    (0..3).for_each(|volume| mind.mail(7, News::Noise(volume)));
    assert!(!tail.read().contains("dropped"), "it had read all that was dropped");
    (0..5).for_each(|volume| mind.mail(7, News::Noise(volume)));
    let expected = "\
mind Wat
  (2 earlier entries were dropped)
  1 10ms states: Idle (began earlier)
  1 10ms action: Step { turns: 9, trips: false } (began earlier)
  1 10ms memory.motto = None
  1 10ms memory.noises = []
  1 10ms mail to #7: Noise(2)
  1 10ms mail to #7: Noise(3)
  1 10ms mail to #7: Noise(4)
";
    assert_eq!(tail.read(), expected);
}

#[test]
fn a_reader_is_told_of_unread_entries_in_tracks_that_are_gone() {
    let (recorder, mut mind) = recorded(Idle);
    let mut tail = recorder.tail_log();
    tail.read();
    mind.mail(7, News::Stunned);
    mind.stop_recording();
    (0..257).for_each(|number| mind.clone().record(&recorder, number.to_string()));
    // The last two of Wat's, and all of track 0's: two fields, five sections and its end.
    assert_eq!(tail.read().lines().last(), Some("(10 entries were dropped with their tracks)"));
    assert_eq!(tail.read(), "");
    assert!(!recorder.to_log().contains("dropped"));
}
