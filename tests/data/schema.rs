//! JSON Schemas of data files and levels. `tests/schema/run.sh` tries them on real validators.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use npc_mind::data::{Definitions, Level};
use npc_mind::trigger::BoxedAction;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::frozen_parts::Keep;
use crate::load;
use crate::props::Props;
use crate::stage::Stage;

const FILE: &str = "states.Doze.formerly = ['Nap']\ntrees.'Odd (one)'.task.Wait = '1s'";

/// The schema at a path of keys, with `*` for any name and `[]` for any item. It is null if there is none.
fn at(schema: &str, path: &str) -> Value {
    let root: Value = serde_json::from_str(schema).unwrap();
    let found = path.split('/').fold(&root, |schema, step| {
        let next = match step {
            "*" => &schema["additionalProperties"],
            "[]" => &schema["items"],
            key => &schema["properties"][key],
        };
        next["$ref"].as_str().map_or(next, |name| root.pointer(&name[1..]).unwrap())
    });
    found.clone()
}

fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn of_action<A: DeserializeOwned>(path: &str) -> Value {
    at(&Level::<(), A>::schema().unwrap(), &format!("triggers/[]/action/{path}"))
}

#[test]
fn it_has_the_games_own_memory_events_and_tasks() {
    let schema = load(FILE).schema().unwrap();
    let hearing = at(&schema, "archetypes/*/memory/senses/hearing");
    assert_eq!(hearing, json!({ "type": ["integer"], "minimum": 0, "maximum": 255 }));
    assert_eq!(keys(&at(&schema, "archetypes/*/memory/mood/Sour")), ["at", "much"]);
    assert!(
        at(&schema, "states/*/rules/[]/event")["enum"]
            .as_array()
            .unwrap()
            .contains(&json!("Knock"))
    );
    assert_eq!(keys(&at(&schema, "states/*/tasks/action/[]/Act")), ["fails", "name", "turns"]);
    assert_eq!(keys(&at(&schema, "trees/*/task/SendEvent/event/Bell")), ["times"]);
}

#[test]
fn it_offers_what_a_file_can_name_and_nothing_internal() {
    let schema = load(FILE).schema().unwrap();
    let (task, state) = (at(&schema, "trees/*/task"), at(&schema, "archetypes/*/state"));
    for name in ["Wait", "Act", "Odd (one)", "Set", "ForEach", "WaitForMatch"] {
        assert!(keys(&task).contains(&name), "{name}");
    }
    let suggests = |name| state["examples"].as_array().unwrap().contains(&json!(name));
    assert!(suggests("Audience") && suggests("Doze") && !suggests("Nap"));
    assert_eq!(state["properties"]["Nap"]["doNotSuggest"], true);
    for hidden in ["Missing", "WindingDown", "DataState", "npc_mind::Tree", "\"_", "oneOf", "anyOf"]
    {
        assert!(!schema.contains(hidden), "{hidden}");
    }
}

#[test]
fn with_no_files_any_name_may_be_a_tree_or_a_state() {
    let is_open = |definitions: Definitions<Stage>| {
        let task = at(&definitions.schema().unwrap(), "trees/*/task");
        assert!(keys(&task).contains(&"Act"));
        (task["additionalProperties"] == true, task["pattern"].is_null())
    };
    assert_eq!(
        [is_open(Definitions::default()), is_open(load(FILE))],
        [(true, true), (false, false)]
    );
}

#[test]
fn the_text_depends_on_names_alone() {
    let reordered =
        "trees.'Odd (one)'.task.Act = 'a'\n[states.Doze]\nsay = 'Zzz'\nformerly = ['Nap']";
    assert_eq!(load(FILE).schema().unwrap(), load(reordered).schema().unwrap());
}

#[test]
fn a_level_has_the_games_own_objects_and_actions() {
    let schema = Level::<Props, BoxedAction<Props>>::schema().unwrap();
    assert_eq!(keys(&at(&schema, "objects/[]/children/[]/object/Prop")), ["deeds", "needs", "tag"]);
    assert_eq!(at(&schema, "archetypes/*/children/[]/extends")["type"], json!(["string"]));
    assert_eq!(at(&schema, "triggers/[]/action/Actions/[]/Deed/Pause")["type"], json!(["string"]));
}

#[test]
#[expect(dead_code, reason = "only their shapes are read")]
fn types_that_hold_themselves_or_share_a_name_come_out_right() {
    #[derive(Deserialize)]
    enum Sum {
        Add(Box<Sum>, Box<Sum>),
        Named(BTreeMap<String, Sum>),
        Of { count: u8 },
    }
    assert_eq!(of_action::<Sum>("Named/*/Named/*/Named/*/Of/count")["maximum"], 255);

    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Nameless(Vec<(Nameless, Nameless, Nameless, Nameless)>);
    assert_eq!(of_action::<Nameless>("[]")["maxItems"], 4);

    #[derive(Deserialize)]
    struct Ranges {
        near: Range<f32>,
        soon: Range<Duration>,
        nested: Range<Range<bool>>,
    }
    let types =
        ["near/end", "soon/end", "nested/end/end"].map(|it| of_action::<Ranges>(it)["type"].take());
    assert_eq!(types, [json!(["number"]), json!(["string"]), json!(["boolean"])]);
}

#[test]
fn the_schemas_of_the_fixtures_are_draft_7_and_are_written_out() {
    let keep =
        |file| Definitions::<Keep>::from_file(format!("fixtures/data/{file}")).unwrap().schema();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schemas");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, schema) in [
        ("npcs-1", keep("npcs-1.toml")),
        ("trees-2", keep("trees-2.toml")),
        ("level-1", Level::<Keep, BoxedAction<Keep>>::schema()),
        ("stage", load(FILE).schema()),
        ("no-files", Definitions::<Keep>::default().schema()),
    ] {
        let schema = schema.unwrap();
        assert!(schema.contains(r#""$schema": "http://json-schema.org/draft-07/schema#""#));
        std::fs::write(folder.join(format!("{name}.schema.json")), schema).unwrap();
    }
}
