//! Archetypes: defaults, extension and overrides.

use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::load;
use crate::stage::*;

const FAMILY: &str = r#"
[archetypes.base]
state.Greet = { word = "hail", times = 2 }
memory.senses = { hearing = 9.0, delay = "1m 1.5s" }
memory.skills = { 2 = 3, 3 = 0.25 }
memory.mood.Sour.much = 5
memory.alert.bands.wary = { threshold = 20, decay = "8s", state.Greet = { word = "who", times = 1 } }

[archetypes.child]
extends = "base"
state.Greet.times = 3
memory.senses.sight = 3
memory.skills.3 = 1
memory.habit.Act.name = "fidget"
memory.alert.bands.wary.threshold = 40

[archetypes.grandchild]
extends = "child"
state = "Audience"
memory.mood.Merry = 4
memory.senses.cone = [-5, 5]
"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Greet {
    word: String,
    times: u8,
}
register_state!(Stage, Greet);
impl State<Stage> for Greet {}

#[test]
fn each_field_comes_from_the_nearest_archetype_that_has_it_or_from_the_code() {
    let definitions = load(FAMILY);
    let [base, child, grandchild] =
        ["base", "child", "grandchild"].map(|it| definitions.memory(it).unwrap());
    assert_eq!(
        base.senses,
        Senses { sight: f32::INFINITY, hearing: 9, delay: ms(61_500), cone: (-1, 1) }
    );
    assert_eq!(grandchild.senses, Senses { sight: 3.0, cone: (-5, 5), ..base.senses });
    assert_eq!(
        (&*grandchild.name, grandchild.skills),
        ("nobody", [(1, 0.5), (2, 3.0), (3, 1.0)].into())
    );
    assert_eq!((child.mood, grandchild.mood), (Mood::Sour { at: 1, much: 5 }, Mood::Merry(4)));
    assert_eq!(base.habit.unwrap().get(), Some(&act("habit", 9)));
    assert_eq!(child.habit.unwrap().get(), Some(&act("fidget", 9)));

    let bands = [base.alert, child.alert].map(|mut alert| {
        alert.raise(30.0, ms(0));
        alert.band(ms(0)).to_owned()
    });
    assert_eq!(bands, ["wary", "calm"]);
}

#[test]
fn a_first_state_of_the_same_name_merges_and_another_replaces_it() {
    let definitions = load(FAMILY);
    let [mut child, mut grandchild] =
        ["child", "grandchild"].map(|name| Actor::new(definitions.mind(name, 0).unwrap()));
    child.think();
    grandchild.think();
    assert_eq!(child.mind.state(), Some(&Greet { word: "hail".into(), times: 3 }));
    assert_eq!(grandchild.mind.state_name(), Some("Audience"));
}

#[test]
fn json_says_the_same_as_toml_and_can_clear_an_option() {
    let json = r#"{"archetypes": {"npc": {"state": "Audience",
        "memory": {"senses": {"sight": 3, "hearing": 9.0, "delay": "200ms"}, "skills": {"2": 1e0}}},
        "bare": {"extends": "npc", "memory": {"habit": null}}}}"#;
    let toml = r#"archetypes.npc = { state = "Audience", memory = { skills.2 = 1,
        senses = { sight = 3.0, hearing = 9, delay = "0.2s" } } }"#;
    let json = Definitions::<Stage>::from_text("npcs.JSON", json).unwrap();
    let digest =
        |definitions: &Definitions<Stage>| definitions.mind("npc", 0).unwrap().digest().unwrap();
    assert_eq!(digest(&json), digest(&load(toml)));
    assert!(json.memory("bare").unwrap().habit.is_none());
}

#[test]
fn asking_for_an_unknown_or_stateless_archetype_is_an_error() {
    let definitions = load("archetypes.guard.memory.name = 'x'");
    assert_mentions(definitions.mind("gaurd", 0).unwrap_err(), &["`gaurd`", "nearest: `guard`"]);
    assert_mentions(definitions.mind("guard", 0).unwrap_err(), &["`guard` has no `state`"]);
}

/// A game with no data states, whose memory would be shared by a clone.
struct Hive;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
struct Purse(std::sync::Arc<std::sync::Mutex<u32>>);

impl From<u32> for Purse {
    fn from(coins: u32) -> Self {
        Self(std::sync::Mutex::new(coins).into())
    }
}

impl From<Purse> for u32 {
    fn from(purse: Purse) -> Self {
        *purse.0.lock().unwrap()
    }
}

impl Game for Hive {
    type Owner<'a> = ();
    type Memory = Purse;
    type Event = ();
}

#[test]
fn two_agents_of_one_archetype_share_nothing_mutable() {
    let definitions = Definitions::<Hive>::from_text("", "archetypes.bee.memory = 5").unwrap();
    let [first, second] = [(); 2].map(|()| definitions.memory("bee").unwrap());
    *first.0.lock().unwrap() = 0;
    assert_eq!(u32::from(second), 5);
}

#[test]
fn data_states_in_a_game_that_cannot_run_them_are_refused() {
    let error = Definitions::<Hive>::from_text("hive.toml", "[states.Buzz]").unwrap_err();
    assert_mentions(error, &["hive.toml:1:9", "register_data!"]);
}

#[test]
fn durations_are_exact_in_every_unit_as_people_type_them() {
    for (text, millis) in [
        ("0.333h", 1_198_800),
        (".5 s", 500),
        ("1m30s", 90_000),
        ("1m.5s", 60_500),
        ("2 minutes 1000us", 120_001),
        ("2S", 2000),
        ("+2 Secs.", 2000),
        ("500MS", 500),
        ("250 milliseconds", 250),
        ("1 hr", 3_600_000),
        ("1H 30M", 5_400_000),
        ("2M30S", 150_000),
        ("1 week, 1 min. and 5\u{A0}msec", 604_860_005),
        ("0.01666666666666666666666666666666666666666667 min", 1000),
    ] {
        let definitions = load(&format!("archetypes.a.memory.senses.delay = '{text}'"));
        assert_eq!(definitions.memory("a").unwrap().senses.delay, ms(millis));
    }
    let definitions = load("archetypes.a.memory.senses.delay = ' Forever'");
    assert_eq!(definitions.memory("a").unwrap().senses.delay, std::time::Duration::MAX);
}
