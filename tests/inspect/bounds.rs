//! A recorder's memory has a bound, whatever the game does.

use npc_mind::behaviour::Wait;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, Recorder};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::game::{Idle, News, Round, Tower, recorded, step, think};
use crate::{lines, lines_with};

#[test]
fn a_full_track_drops_its_oldest_entries_but_not_what_still_holds() {
    let (recorder, mut mind) = (Recorder::with_capacity(20), Mind::<Tower>::new(Round, 1));
    mind.memory_mut().motto = Some("Watch".to_owned());
    mind.record(&recorder, "Wat");
    for _ in 0..100 {
        mind.memory_mut().noises.clear();
        mind.send(News::Noise(1));
        think(&mut mind, &recorder, 4);
    }
    let lines = lines(&recorder);
    assert!(lines.len() < 30 && lines[1].contains("earlier entries were dropped"), "{lines:#?}");
    for kept in ["states: Round (began earlier)", "memory.motto = \"Watch\""] {
        assert!(lines.iter().any(|line| line.ends_with(kept)), "{lines:#?}");
    }
}

#[test]
fn the_tracks_of_agents_that_are_gone_are_bounded() {
    let (recorder, mut keeper) = (Recorder::new(), Mind::<Tower>::new(Round, 1));
    keeper.record(&recorder, "keeper");
    (0..400).for_each(|number| keeper.clone().record(&recorder, number.to_string()));
    let tracks = Vec::from_iter(lines(&recorder).into_iter().filter(|it| it.starts_with("mind")));
    assert_eq!((tracks.len(), &*tracks[0], &*tracks[1]), (257, "mind keeper", "mind 144"));
}

#[test]
fn the_tracks_that_go_first_are_those_that_closed_first() {
    let (recorder, hero) = recorded(Idle);
    (0..300).for_each(|number| hero.clone().record(&recorder, number.to_string()));
    drop(hero);
    Mind::<Tower>::new(Idle, 1).record(&recorder, "one more");
    assert_eq!(lines(&recorder)[0], "mind Wat");
}

#[test]
fn a_long_queue_costs_memory_in_proportion() {
    let cost = |tasks: u32| {
        let (recorder, mut mind) = recorded(Idle);
        (0..tasks).for_each(|_| mind.queue_task(Subsystem::MOVEMENT, step(1)));
        allocation_counter::measure(|| think(&mut mind, &recorder, tasks)).bytes_current
    };
    let (small, large) = (cost(120), cost(360));
    assert!(large < small * 5, "{small} and {large} bytes");
}

/// Drops its running child for a new one in each turn, with no `interrupt`.
#[derive(Clone, Serialize, Deserialize)]
struct Replan(Option<BoxedTask<Tower>>);
register_task!(Tower, Replan);

impl Task<Tower> for Replan {
    fn perform(&mut self, cx: &mut TaskContext<Tower>) -> Status {
        self.0.insert(BoxedTask::new(Wait::new(ms(1000)))).perform(cx)
    }
}

#[test]
fn children_that_are_dropped_do_not_stay_open() {
    let (recorder, mut mind) = (Recorder::with_capacity(20), Mind::<Tower>::new(Idle, 1));
    mind.record(&recorder, "Wat");
    mind.queue_task(Subsystem::ACTION, Replan(None));
    think(&mut mind, &recorder, 1200);
    assert!((1000..1050).contains(&lines_with(&recorder, "Wait {").len()));
    mind.clear_tasks(Subsystem::ACTION);
    think(&mut mind, &recorder, 1);
    assert!(lines(&recorder).len() < 50);
}
