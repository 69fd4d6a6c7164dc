//! One fault in a table hides no other, and invents none.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;
use std::time::Duration;

use npc_mind::behaviour::{BoxedCondition, BoxedScorer};
use npc_mind::data::{DataError, Definitions, Level};
use npc_mind::trigger::BoxedAction;
use npc_mind::{BoxedState, BoxedTask};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::props::Props;
use crate::stage::{Mood, Stage};

#[track_caller]
fn assert_causes(error: DataError, expected: &[&str]) {
    let count = |part| error.problems().iter().filter(|it| it.cause().contains(part)).count();
    assert!(
        error.problems().len() == expected.len() && expected.iter().all(|&it| count(it) == 1),
        "{error}"
    );
}

#[track_caller]
fn in_state(text: &str) -> DataError {
    Definitions::<Stage>::from_text("a.toml", &format!("[states.A]\n{text}")).unwrap_err()
}

#[track_caller]
fn in_task(text: &str) -> DataError {
    in_state(&format!("tasks.action = [{text}]"))
}

#[track_caller]
fn in_action<A: DeserializeOwned>(text: &str) -> DataError {
    Level::<(), A>::from_text("a.toml", &format!("[[triggers]]\nwhen.at = '1s'\naction = {text}"))
        .unwrap_err()
}

#[test]
fn every_missing_key_of_a_ready_made_type_is_named() {
    assert_causes(in_task("'RandomWait'"), &["`from`", "`to`"]);
    assert_causes(in_task("'Cooldown'"), &["`name`", "`time`", "`task`"]);
    assert_causes(in_task("{ If = {} }"), &["`condition`", "`then`"]);
    assert_causes(in_task("'Finally'"), &["`task`", "`clean_up`"]);
    assert_causes(in_task("{ Utility = [{}] }"), &["`task`", "`score`"]);
    assert_causes(in_task("{ Switch = {} }"), &["`on`", "`cases`"]);
    let level = Level::<Props, BoxedAction<Props>>::from_text("a.toml", "[[triggers]]");
    assert_causes(level.unwrap_err(), &["`when`", "`action`"]);
}

#[test]
fn a_wrong_value_or_a_misspelt_key_hides_no_missing_key() {
    assert_causes(in_task("{ RandomWait = { from = 3 } }"), &["a duration", "needs the key `to`"]);
    assert_causes(
        in_task("{ Timeout = { tiem = '1s' } }"),
        &["no key `tiem`", "needs the key `task`"],
    );
    assert_causes(
        in_task("{ Timeout = { tsak = 'Wait' } }"),
        &["no key `tsak`", "needs the key `time`"],
    );
    assert_causes(
        in_task("{ Cooldown = { task = 'Wiat' } }"),
        &["`Wiat`", "key `name`", "key `time`"],
    );
}

#[test]
fn a_wrong_key_of_a_map_hides_no_fault_of_its_value() {
    assert_causes(in_state("tasks.movment = ['Wiat']"), &["subsystem `movment`", "task `Wiat`"]);
    assert_causes(
        in_action::<BTreeMap<u8, bool>>("{ x = 1, y = true }"),
        &["\"x\"", "\"y\"", "boolean"],
    );
    assert_causes(
        in_action::<BTreeMap<Ipv4Addr, bool>>("{ x = true, '1.1.1.1' = 3 }"),
        &["IPv4", "boolean"],
    );
}

#[test]
fn a_wrong_value_in_a_rule_hides_no_fault_of_the_whole_rule() {
    let rule = |text| in_state(&format!("rules = [{{ {text} }}]"));
    assert_causes(rule("event = 'Nock'"), &["`Nock`", "needs one of `push`"]);
    assert_causes(rule("push = 'B'"), &["no state `B`", "needs one of `event`"]);
    assert_causes(
        rule("idle = 'x', push = 'B', end = true"),
        &["`x`", "no state `B`", "only one of"],
    );
    assert_causes(rule("when = 'Dail', switch = 'B'"), &["`Dail`", "no state `B`"]);
    assert_causes(rule("event = 'Knock', psuh = 'A'"), &["`psuh`"]);
}

#[test]
fn keys_of_any_type_are_all_found_missing() {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "it never loads")]
    struct Many {
        a: NonZeroU8,
        b: (char, [f32; 2], Duration),
        c: Mood,
        d: BoxedTask<Stage>,
        e: BoxedState<Stage>,
        f: BoxedCondition<Stage>,
        g: BoxedScorer<Stage>,
        h: BoxedAction<Props>,
        optional: Option<u8>,
        #[serde(default)]
        with_default: u8,
        i: BTreeMap<String, Vec<u8>>,
        #[serde(alias = "old")]
        j: bool,
    }
    let keys = Vec::from_iter(('a'..='j').map(|key| format!("needs the key `{key}`")));
    assert_causes(in_action::<Many>("{}"), &Vec::from_iter(keys.iter().map(String::as_str)));
}

#[test]
fn a_made_up_value_is_never_blamed() {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "it never loads")]
    enum Endless {
        Again(Box<Endless>),
        Stop,
    }
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "it never loads")]
    struct Pair<T> {
        first: T,
        second: Option<u8>,
    }
    assert_causes(in_action::<Pair<Endless>>("{}"), &["`first`"]);
    assert_causes(in_action::<Pair<Ipv4Addr>>("{}"), &["`first`"]);

    #[derive(Deserialize)]
    #[serde(try_from = "Pair<u8>")]
    struct Fussy;
    impl TryFrom<Pair<u8>> for Fussy {
        type Error = &'static str;
        fn try_from(_: Pair<u8>) -> Result<Self, Self::Error> {
            Err("no value will do")
        }
    }
    assert_causes(in_action::<Fussy>("{}"), &["`first`"]);
}
