//! Former names, names that look alike, and names that no file defines.

use npc_mind::behaviour::{Condition, Facts, Scorer};
use npc_mind::data::{DataState, Definitions, Level};
use npc_mind::prelude::*;
use npc_mind::trigger::BoxedAction;
use npc_mind::{register_condition, register_scorer};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::props::Props;
use crate::stage::*;
use crate::{in_state, load, stack};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Hum {
    pitch: u8,
    volume: u8,
}
register_state!(Stage, Hum, formerly = ["Drone", "Buzz"]);
register_condition!(Stage, Hum, formerly = ["Drone", "Any"]);
register_scorer!(Stage, Hum, formerly = ["Drone"]);

impl State<Stage> for Hum {}

impl Condition<Stage> for Hum {
    fn holds(&self, _: &Facts<Stage>) -> bool {
        self.volume > 0
    }
}

impl Scorer<Stage> for Hum {
    fn score(&self, _: &Facts<Stage>) -> f32 {
        self.volume.into()
    }
}

#[test]
fn a_file_can_use_the_former_name_of_a_state_a_condition_or_a_scorer() {
    let mut actor = in_state(
        r#"[states.A]
        tasks.action = [{ Utility = [{ task.Act = "sing", score.Drone = { pitch = 0, volume = 1 } }] }]
        [[states.A.rules]]
        idle = "action"
        when.Drone = { pitch = 0, volume = 1 }
        switch.Drone = { pitch = 2, volume = 3 }"#,
    );
    assert_eq!(actor.thinks(2), "+sing sing -sing|");
    assert_eq!(actor.mind.state(), Some(&Hum { pitch: 2, volume: 3 }));
}

#[test]
fn layers_merge_under_old_and_new_names() {
    let definitions = load(
        "[archetypes]
        a.state.Drone = { pitch = 1, volume = 1 }
        b = { extends = 'a', state.Hum.pitch = 2 }
        c = { extends = 'b', state.Buzz.volume = 3 }",
    );
    assert_eq!(definitions.first_state("c").unwrap().get(), Some(&Hum { pitch: 2, volume: 3 }));
}

#[test]
fn a_data_state_or_a_ready_made_type_keeps_a_name_that_another_type_once_had() {
    let mut actor = in_state(
        "states.A.rules = [{ when.Not.Any = [], switch = 'Drone' }]
        [states.Drone]",
    );
    actor.think();
    assert_eq!(stack(&actor), ["Drone"]);
}

#[test]
fn a_renamed_data_state_is_reached_from_saves_from_rust_and_from_files() {
    const TASKS: &str = "tasks.action = [{ Act = { name = 'a', turns = 999 } }]";
    let mut actor = in_state(&format!("[states.A]\n{TASKS}"));
    actor.think();
    actor.body.definitions =
        load(&format!("archetypes.npc.state = 'A'\n[states.New]\nformerly = ['A']\n{TASKS}"));
    assert_eq!((actor.think_for(ms(1000)), stack(&actor)), ("a".into(), vec!["New"]));

    actor.mind.push_state(DataState::named("A"));
    assert_eq!((actor.think(), stack(&actor)), ("<a +a a".into(), vec!["New", "New"]));
    assert_eq!(actor.body.definitions.first_state("npc").unwrap().name(), "New");
    assert!(actor.body.definitions.state_names().eq(["New"]));
}

#[test]
fn a_data_states_former_name_cannot_have_another_meaning() {
    for (formerly, cause) in [
        ("['A']", "a state is still called `A`"),
        ("['Old']", "already a former name of `A`"),
        ("['Audience']", "taken by a state written in Rust"),
        ("['Drone']", "taken by a state written in Rust"),
        ("'Older'", "expected a list"),
    ] {
        let text = format!("states.A.formerly = ['Old']\nstates.B.formerly = {formerly}");
        let error = Definitions::<Stage>::from_text("a.toml", &text).unwrap_err();
        assert_mentions(error, &["a.toml:2:", "states.B.formerly", cause]);
    }
}

const ONE: &str = "Caf\u{e9}";
const TWO: &str = "Cafe\u{301}";
const DIFFERENCE: [&str; 3] = ["how an accent is encoded", r"Caf\u{e9}", r"Cafe\u{301}"];

#[test]
fn a_name_that_fails_by_the_encoding_of_an_accent_says_so() {
    for text in [
        format!("archetypes.a.state = '{ONE}'\nstates.'{TWO}' = {{}}"),
        format!("archetypes.a.extends = '{TWO}'\narchetypes.'{ONE}' = {{}}"),
    ] {
        assert_mentions(Definitions::<Stage>::from_text("a.toml", &text).unwrap_err(), &DIFFERENCE);
    }
    assert_mentions(load(&format!("[archetypes.'{ONE}']")).memory(TWO).unwrap_err(), &DIFFERENCE);

    let mut actor = in_state(&format!("[states.A]\n[states.'{ONE}']"));
    actor.mind.push_state(DataState::named(TWO));
    assert_mentions(&warnings_of(|| _ = actor.think())[0], &DIFFERENCE);
}

#[test]
fn names_that_are_only_compared_get_a_warning_for_it() {
    let bands = load(&format!(
        "[archetypes.a.memory.alert.bands]
        '{ONE}' = {{ threshold = 1, decay = '1s' }}
        '{TWO}' = {{ threshold = 2, decay = '1s' }}"
    ));
    let text = format!("[[triggers]]\nwhen.named = '{ONE}'\naction.Raise = '{TWO}'");
    let level = Level::<Props, BoxedAction<Props>>::from_text("a.toml", &text).unwrap();
    for warnings in [bands.warnings(), level.warnings()] {
        assert_eq!((warnings.len(), warnings[0].line()), (1, Some(3)));
        assert_mentions(&warnings[0], &DIFFERENCE);
    }
}

#[test]
fn a_file_with_accents_apart_from_their_letters_gets_one_warning_and_keeps_its_text() {
    let named = |name| load(&format!("[archetypes.'{name}']\nmemory.name = '{name}'"));
    assert_eq!((named(ONE).warnings().len(), named(TWO).warnings().len()), (0, 1));
    assert_mentions(&named(TWO).warnings()[0], &["npcs.toml:1:13", "NFC"]);
    assert_eq!(named(TWO).memory(TWO).unwrap().name, TWO);
}

/// In a process of its own, because it spends the allowance for names that no file defines.
#[test]
fn saves_with_made_up_names_do_not_grow_memory_for_good() {
    if crate::common::file_from_parent().is_none() {
        let name = "names::saves_with_made_up_names_do_not_grow_memory_for_good";
        let output = crate::common::child_process(name, "none".as_ref()).output().unwrap();
        return assert_mentions(String::from_utf8_lossy(&output.stdout), &["1 passed"]);
    }
    let restored = |name: &str| {
        let mind = Mind::<Stage>::new(DataState::named(name), 1);
        Mind::<Stage>::restore(&mind.save().unwrap()).unwrap()
    };
    let kept_by = |numbers: std::ops::Range<u32>, is_shown: bool| {
        let counts = allocation_counter::measure(|| {
            for name in numbers.map(|number| format!("{number:0200}")) {
                let mut mind = restored(&name);
                if is_shown {
                    npc_mind::BoxedState::<Stage>::new(DataState::named(&name)).name();
                    mind.think(&mut Body::default(), TURN);
                }
            }
        });
        counts.bytes_current
    };
    kept_by(0..1, true);
    assert_eq!(kept_by(1..200, false), 0);
    assert!(kept_by(200..400, true) <= 16 << 10);
    assert_eq!(kept_by(400..600, true), 0);

    let name = "Late".repeat(100);
    let (mut mind, state) =
        (restored(&name), npc_mind::BoxedState::<Stage>::new(DataState::named(&name)));
    assert_eq!(state.name(), "npc_mind::DataState");
    let mut body = Body { definitions: load(&format!("[states.{name}]")), ..Body::default() };
    mind.think(&mut body, TURN);
    assert_eq!((state.name(), mind.state_name()), (&*name, Some(&*name)));
}
