//! Level files.

use npc_mind::Triggers;
use npc_mind::data::Level;
use npc_mind::scene::SceneError;
use npc_mind::trigger::BoxedAction;

use crate::common::{assert_mentions, ms};
use crate::props::*;

type Script = Level<Props, BoxedAction<Props>>;

const LEVEL: &str = r#"
[archetypes.door]
object.Prop = { tag = "door", needs = [] }
interval = "20ms"
children = [{ name = "lock", object.Prop = "lock", updates = false }]

[[objects]]
name = "wing"
object = "Folder"
time_scale = 2
children = [{ extends = "door", name = "gate", object.Prop.tag = "gate" }]

[[objects]]
extends = "door"
name = "hatch"
paused = true
children = []

[[triggers]]
when.at = "10ms"
action.Raise = "alarm"

[[triggers]]
when.after = "10ms"
loaded_by = [{ named = "alarm" }]
action.Actions = [{ Deed.Despawn = "wing/gate" }, { Deed.Resume = "hatch" }, { Cancel = "doom" }]

[[triggers]]
label = "doom"
when.every = "1s"
action.Deed = "Panic"
"#;

#[test]
fn a_level_fills_a_scene_and_its_triggers() {
    let (level, mut set, mut triggers) =
        (Script::from_text("a.toml", LEVEL).unwrap(), Set::default(), Triggers::new());
    assert_eq!((level.objects().len(), level.triggers().len()), (2, 3));
    level.populate(&mut set.scene, &mut triggers).unwrap();
    assert_eq!(set.order(), ["wing", "wing/gate", "wing/gate/lock", "hatch"]);
    set.settle();
    assert_eq!(set.update(10), "gate.run(20)");

    (0..2).for_each(|_| _ = triggers.run(&mut set.scene, ms(10)));
    set.settle();
    assert_eq!(
        (set.update(20), set.order(), triggers.len()),
        ("door.run(20)".into(), vec!["wing", "hatch"], 0)
    );

    let refused = level.populate(&mut set.scene, &mut triggers);
    assert!(matches!(refused, Err(SceneError::DuplicateName(_))) && triggers.is_empty());
}

#[test]
fn an_archetype_can_be_spawned_again_and_again() {
    let level = Script::from_text("a.toml", LEVEL).unwrap();
    let set = Set::of([(); 2].map(|()| level.blueprint("door").unwrap()));
    assert_eq!(set.order(), ["Prop#3", "Prop#3/lock", "Prop#5", "Prop#5/lock"]);
    assert_mentions(level.blueprint("dor").unwrap_err(), &["nearest: `door`"]);
}

#[test]
fn triggers_alone_can_carry_the_games_own_data() {
    let json = r#"{"triggers": [{"when": {"every": "1s"}, "action": [1, 2.0]}]}"#;
    let level = Level::<(), (u8, u8)>::from_text("a.json", json).unwrap();
    let (mut triggers, mut fired) = (Triggers::new(), Vec::new());
    triggers.add(level.triggers()[0].clone()).unwrap();
    triggers.update(ms(2000), |action, _| fired.push(*action));
    assert_eq!(fired, [(1, 2); 2]);
}

#[test]
fn every_error_has_its_line_key_and_nearest_name() {
    let bad = r#"objects = [
        { object = "Prp", intervall = "1s" },
        { extends = "dor", name = "a/b" },
        { name = "x", object = "Folder", time_scale = -1 },
        { name = "x", object = "Folder", children = [{ object.Prop.tga = "" }, {}] },
    ]
    triggers = [
        { when = { every = "0s" }, action = "Rase" },
        { when = { at = "1s", named = "x" }, action.Raise = "x" },
    ]
    archetypes.door = { object = "Folder", children = [{ extends = "frame" }] }
    archetypes.frame = { object = "Folder", children = [{ extends = "door" }] }"#;
    let expected = [
        (2, "objects[0].object", "no object `Prp` (nearest: `Prop`"),
        (2, "objects[0].intervall", "nearest: `interval`"),
        (3, "objects[1].extends", "nearest: `door`"),
        (3, "objects[1].name", "cannot hold a `#` or a `/`"),
        (4, "objects[2].time_scale", "not -1"),
        (5, "objects[3].name", "already an object called `x`"),
        (5, "objects[3].children[0].object.Prop.tga", "nearest: `tag`"),
        (5, "objects[3].children[1]", "needs the key `object`"),
        (8, "triggers[0].when", "period of zero"),
        (8, "triggers[0].action", "no action `Rase` (nearest: `Raise`"),
        (9, "triggers[1].when", "only one of"),
        (11, "archetypes.door.children[0].extends", "frame holds door holds frame"),
    ];
    let error = Script::from_text("a.toml", bad).unwrap_err();
    assert_eq!(error.problems().len(), expected.len(), "{error}");
    for (problem, (line, key, cause)) in error.problems().iter().zip(expected) {
        assert_eq!((problem.line(), problem.key()), (Some(line), Some(key)));
        assert_mentions(problem.cause(), &[cause]);
    }
    let slip = Script::from_text("a.toml", "objects = [{ extend = 'a' }]").unwrap_err();
    assert!(
        slip.problems().len() == 1 && slip.to_string().contains("nearest: `extends`"),
        "{slip}"
    );
    assert_mentions(
        Script::from_text("a.toml", "[objects]\nname = 'x'").unwrap_err(),
        &["`[[objects]]`"],
    );
}

#[test]
fn archetypes_cannot_nest_without_bound() {
    let link = |n: u32| {
        format!("a{n} = {{ object = 'Folder', children = [{{ extends = 'a{}' }}] }}\n", n + 1)
    };
    let text =
        format!("[archetypes]\na70.object = 'Folder'\n{}", (0..70).map(link).collect::<String>());
    assert_mentions(Script::from_text("a.toml", &text).unwrap_err(), &["more than 64 deep"]);
}
