//! Who is blamed for what, and which task has which outcome.

use npc_mind::behaviour::{Constant, Parallel, Utility, Wait};
use npc_mind::crowd::Group;
use npc_mind::prelude::*;
use npc_mind::{Crowd, Recorder};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::game::{Idle, News, Round, Tower, recorded, step, think};
use crate::{bars, lines, lines_with};

/// Switches this many times, and then goes on its round.
#[derive(Clone, Serialize, Deserialize)]
struct Hop(u8);
register_state!(Tower, Hop);

impl State<Tower> for Hop {
    fn init(&mut self, cx: &mut StateContext<Tower>) {
        if self.0 == 0 { cx.switch_state(Round) } else { cx.switch_state(Hop(self.0 - 1)) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Frail;
register_state!(Tower, Frail);
register_task!(Tower, Frail);

impl State<Tower> for Frail {
    fn on_event(&mut self, cx: &mut StateContext<Tower>, _: &News) {
        cx.despawn();
    }

    fn on_finish(&mut self, cx: &mut StateContext<Tower>) {
        cx.despawn();
    }
}

impl Task<Tower> for Frail {
    fn perform(&mut self, cx: &mut TaskContext<Tower>) -> Status {
        cx.despawn();
        Status::Running
    }
}

#[test]
fn siblings_of_one_type_keep_their_own_lengths_and_outcomes_from_any_start() {
    for frames_unrecorded in [0, 1] {
        let (recorder, mut mind) = recorded(Idle);
        mind.stop_recording();
        let race = Parallel::race().with(Wait::new(ms(900))).with(Wait::new(ms(20)));
        mind.queue_task(Subsystem::ACTION, race);
        think(&mut mind, &recorder, frames_unrecorded);
        mind.record(&recorder, "Wat");
        think(&mut mind, &recorder, 5);
        let bars =
            Vec::from_iter(bars(&recorder, "Wait").iter().map(|it| it.replace(" (goes on)", "")));
        assert_eq!(bars, ["{ time: 900ms } 20 interrupted", "{ time: 20ms } 20 done"]);
    }
}

#[test]
fn a_task_that_ends_while_suspended_does_not_seem_to_start_again() {
    let (recorder, mut mind) = recorded(Idle);
    mind.queue_task(Subsystem::ACTION, Wait::new(ms(900)));
    think(&mut mind, &recorder, 1);
    mind.push_state(Idle);
    mind.reset_state(Idle);
    think(&mut mind, &recorder, 1);
    let expected = ["{ time: 900ms } 10 suspended", "{ time: 900ms } (suspended) 0 interrupted"];
    assert_eq!(bars(&recorder, "Wait"), expected);
}

#[test]
fn a_change_that_is_put_off_keeps_its_cause() {
    let (recorder, mut mind) = recorded(Hop(35));
    think(&mut mind, &recorder, 2);
    mind.end_state();
    think(&mut mind, &recorder, 1);
    assert_eq!(
        lines_with(&recorder, "the host"),
        ["1 push_state(Hop), by the host", "3 end_state(), by the host"]
    );
}

/// A game whose only state ends at once, and is entered again.
struct Lighthouse;

impl Game for Lighthouse {
    type Owner<'a> = ();
    type Memory = ();
    type Event = ();

    fn on_last_state_ended(cx: &mut StateContext<Self>) {
        cx.push_state(Blink);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Blink;
register_state!(Lighthouse, Blink);

impl State<Lighthouse> for Blink {
    fn init(&mut self, cx: &mut StateContext<Lighthouse>) {
        cx.end_state();
    }
}

#[test]
fn a_shut_down_with_no_state_forgets_the_cause_of_the_change_that_it_drops() {
    let (recorder, mut mind) = (Recorder::new(), Mind::new(Blink, 1));
    mind.record(&recorder, "lamp");
    mind.think(&mut (), ms(10));
    assert_eq!(mind.state_name(), None);
    mind.shut_down(&mut ());
    mind.reset_state(Blink);
    mind.think(&mut (), ms(10));
    assert_eq!(lines_with(&recorder, "reset_state"), ["0 reset_state(Blink), by the host"]);
}

#[test]
fn a_despawn_names_the_hook_of_its_state_or_task() {
    let (recorder, mut mind) = recorded(Frail);
    mind.send(News::Noise(3));
    think(&mut mind, &recorder, 1);
    assert_eq!(
        lines_with(&recorder, "shut"),
        ["1 shut_down(), by despawn in Frail.on_event(Noise(3))"]
    );

    let (recorder, mut mind) = recorded(Idle);
    mind.queue_task(Subsystem::ACTION, Parallel::all().with(step(5)).with(Frail));
    think(&mut mind, &recorder, 1);
    assert_eq!(lines_with(&recorder, "despawn"), ["1 shut_down(), by despawn in Frail.perform"]);
}

#[test]
fn a_state_that_was_never_entered_is_not_in_the_graph() {
    let (recorder, mut mind) = recorded(Frail);
    mind.switch_state(Round);
    think(&mut mind, &recorder, 1);
    assert!(!recorder.to_mermaid().contains("Round"));
    assert_eq!(
        lines_with(&recorder, "never"),
        ["1 Round never starts, after despawn in Frail.on_finish"]
    );
}

#[test]
fn a_utility_tells_the_scores_of_each_new_choice() {
    let (recorder, mut mind) = recorded(Idle);
    let utility =
        Utility::new().option(Constant::new(0.25), step(9)).option(Constant::new(0.5), step(9));
    mind.queue_task(Subsystem::ACTION, utility);
    think(&mut mind, &recorder, 3);
    assert_eq!(
        lines_with(&recorder, "chooses"),
        ["1 Utility chooses option 1, by the scores option 0 0.25; option 1 0.50"]
    );
}

#[test]
fn a_waiting_task_that_is_replaced_leaves_the_inspector() {
    let (recorder, mut mind) = recorded(Idle);
    mind.set_enabled(Subsystem::MOVEMENT, false);
    for turns in [111, 222] {
        mind.switch_task(Subsystem::MOVEMENT, step(turns));
        think(&mut mind, &recorder, 1);
    }
    assert!(recorder.to_html().contains("turns: 222"));
}

#[test]
fn the_log_names_a_later_address_and_a_group() {
    let (recorder, mut mind) = recorded(Idle);
    mind.mail(Group::new(3), News::Stunned);
    let mut crowd = Crowd::<Tower>::new();
    crowd.spawn(Mind::new(Idle, 1), ());
    let address = crowd.spawn(mind, ());
    assert_eq!(lines(&recorder)[0], format!("mind Wat ({address})"));
    assert_eq!(lines_with(&recorder, "mail"), ["0 mail to group 3: Stunned"]);
}
