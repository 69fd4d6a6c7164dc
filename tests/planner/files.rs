//! A planner in a data file: its mistakes, its saves, and edits to it.

use std::path::Path;

use npc_mind::data::Definitions;

use crate::kitchen::*;

const FILE: &str = include_str!("../../fixtures/data/kitchen.toml");
const SAVE: &str = "fixtures/saves/kitchen-2.save";

fn load(text: &str) -> Definitions<Kitchen> {
    Definitions::from_text("kitchen.toml", text).unwrap_or_else(|error| panic!("{error}"))
}

/// Leaves the cook at its second log.
fn start(cook: &mut Cook) {
    cook.world.definitions = load(FILE);
    cook.mind = cook.world.definitions.mind("cook", 0).unwrap();
    assert_eq!(cook.run(2200), "chop chop");
}

#[test]
fn a_plan_goes_on_through_an_edit_as_far_as_its_actions_do() {
    let new_action = "actions = [\n{ name = \"sing\", effects.logs = 0, task.Wait = \"1s\" },";
    for (old, new, soon, later) in [
        ("actions = [", new_action, "", "light cook"),
        ("name = \"cook\", time", "name = \"stew\", time", "", "light stew"),
        ("name = \"chop\", time", "name = \"saw\", time", "! saw", "light cook"),
        ("name = \"light\", needs", "name = \"kindle\", needs", "! chop", "light cook"),
        ("-= 2", "-= 3", "", "chop light cook"),
        ("name = \"eat\", needs.meal = true", "name = \"rest\", needs.meal = false", "!", ""),
    ] {
        each_way(|cook| {
            start(cook);
            assert!(FILE.contains(old), "{old}");
            cook.world.definitions = load(&FILE.replace(old, new));
            assert_eq!([cook.run(1100), cook.run(9000)], [soon, later], "{new}");
        });
    }
}

#[test]
fn a_save_holds_the_plan_by_name_and_not_the_definition() {
    let mut cook = Cook::new();
    start(&mut cook);
    let text = serde_json::to_string(&cook.mind).unwrap();
    assert!(
        text.contains(r#""steps":["cook","light","chop"]"#) && !text.contains("logs"),
        "{text}"
    );
    for mind in [
        serde_json::from_str(&text).unwrap(),
        Mind::restore(&std::fs::read(SAVE).unwrap()).unwrap(),
    ] {
        (cook.mind, cook.world.numbers) = (mind, vec![1, 0, 0]);
        assert_eq!(
            (cook.run(7000), &cook.world.numbers),
            ("light cook".to_owned(), &vec![0, 1, 1])
        );
    }
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let mut cook = Cook::new();
    start(&mut cook);
    if !std::fs::exists(SAVE).unwrap() {
        std::fs::write(SAVE, cook.mind.save().unwrap()).unwrap();
    }
}

#[test]
fn each_mistake_is_named() {
    for (old, new, expected) in [
        (
            "needs.fire = true",
            "needs.fier = true",
            "the action `cook` names `fier`, which is no fact or count (nearest: `fire`",
        ),
        ("needs.meal = true", "needs.meal = 2", "the goal `eat` takes `meal` for a count"),
        ("\"+= 1\"", "\"+1\"", "such as \"+= 1\""),
        ("\"+= 1\"", "-1", "from 0 to 255"),
        ("\"< 9\"", "\"< 2\"", "needs `logs` to be <= 1 and takes 2, which no value allows"),
        ("\"< 9\"", "\"about 9\"", "such as \">= 2\""),
        ("name = \"light\", needs", "name = \"chop\", needs", "two actions are called `chop`"),
        ("counts = { logs", "counts = { fire = \"1\", logs", "both a fact and a count"),
        ("task = \"Light\"", "task = \"Lihgt\"", "nearest: `Light`"),
        ("cost = 2", "cost = -2", "-2"),
    ] {
        assert!(FILE.contains(old), "{old}");
        let error =
            Definitions::<Kitchen>::from_text("kitchen.toml", &FILE.replace(old, new)).unwrap_err();
        assert_mentions(error, &[expected, "kitchen.toml:"]);
    }
}

#[test]
fn the_schemas_of_the_fixtures_offer_the_planner() {
    let report = Definitions::<Kitchen>::check(["fixtures/data/kitchen.toml"], &[]);
    assert!(report.passes() && report.warnings().is_empty(), "{report}");
    let schema = load(FILE).schema().unwrap();
    assert_mentions(&schema, &["\"Planner\"", "\"keep_checking\""]);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schemas");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("kitchen.schema.json"), schema).unwrap();
}

#[test]
fn a_count_is_not_true_or_false() {
    for edit in [
        ("effects.logs = \"+= 1\"", "effects.logs = true"),
        ("needs.meal = true", "needs.logs = true"),
    ] {
        let error =
            Definitions::<Kitchen>::from_text("kitchen.toml", &FILE.replace(edit.0, edit.1))
                .unwrap_err();
        assert_mentions(error, &["takes `logs` to be true or false, but it is a count"]);
    }
}

#[test]
fn planners_in_one_tree_are_known_by_their_goals() {
    let file = |goals: &[(&str, usize)]| {
        let planners = goals.iter().map(|(goal, fact)| {
            let task = format!("task.Work = {{ name = '{goal}', time = '3s', adds = [[{fact}, 1]] }}");
            let action = format!("actions = [{{ name = 'do', effects.f = true, {task} }}]");
            format!("{{ Planner = {{ facts.f.Read = {fact}, goals = [{{ name = '{goal}', needs.f = true }}], {action} }} }}")
        });
        let start = "[archetypes.cook]\nstate = 'C'\n[states.C]\ntasks.action = ['D']\n[trees.D]";
        load(&format!("{start}\ntask.Sequence = [{}]", Vec::from_iter(planners).join(", ")))
    };
    let (a, b, c) = (("a", 1), ("b", 2), ("c", 3));
    for (old, new, time, expected) in
        [(&[a, b][..], &[c, a, b][..], 500, "b"), (&[a, b, c], &[b, c], 3500, "c")]
    {
        each_way(|cook| {
            cook.world.definitions = file(old);
            cook.mind = cook.world.definitions.mind("cook", 0).unwrap();
            cook.run(time);
            cook.world.definitions = file(new);
            assert_eq!(cook.run(7000), expected);
        });
    }
}
