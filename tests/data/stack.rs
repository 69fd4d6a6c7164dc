//! The deepest files fit the stack that `docs/data-files.md` states.

use npc_mind::data::{Definitions, Level};
use npc_mind::scene::{Blueprint, Folder, Object, ObjectId};
use npc_mind::{Scene, Triggers};
use serde::{Deserialize, Serialize};

use crate::common::assert_mentions;
use crate::npc;
use crate::props::Props;
use crate::stage::Stage;

const STACK: usize = if cfg!(debug_assertions) { 1280 << 10 } else { 512 << 10 };

#[derive(Clone, Serialize, Deserialize)]
struct Casket(Box<Blueprint<Props>>);
npc_mind::register_object!(Props, Casket);
impl Object<Props> for Casket {}

/// With a `Default`, each level is also read once to see whether it needs that.
impl Default for Casket {
    fn default() -> Self {
        Self(Box::new(Blueprint::new(Folder)))
    }
}

fn on_the_stated_stack(work: fn()) {
    std::thread::Builder::new().stack_size(STACK).spawn(work).unwrap().join().unwrap();
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn the_deepest_definitions_load_and_run() {
    on_the_stated_stack(|| {
        // One level for each task is the most that a level can cost.
        let text = |depth| {
            let tree = nested("{ Repeat = ", "{ Act = 'a' }", " }", depth);
            format!("archetypes.npc.state = 'A'\nstates.A.tasks.action = [{tree}]")
        };
        let mut actor = npc(crate::load(&text(58)));
        actor.mind.think(&mut actor.body, crate::stage::TURN);
        assert_eq!(actor.body.log, ["+a", "a", "-a"]);
        let error = Definitions::<Stage>::from_text("a.toml", &text(59)).unwrap_err();
        assert_mentions(error, &["more than 64 deep"]);
    });
}

#[test]
fn the_deepest_level_loads_and_fills_a_scene() {
    on_the_stated_stack(|| {
        let link = |n: u32| {
            format!("a{n} = {{ object = 'Folder', children = [{{ extends = 'a{}' }}] }}\n", n + 1)
        };
        let object = nested("{ Casket.object = ", "'Folder'", " }", 30);
        let chain: String = (0..63).map(link).collect();
        let text =
            format!("objects = [{{ extends = 'a0' }}]\n[archetypes]\n{chain}a63.object = {object}");
        let mut scene = Scene::new();
        let level = Level::<Props>::from_text("a.toml", &text).unwrap();
        level.populate(&mut scene, &mut Triggers::new()).unwrap();
        assert_eq!(scene.descendants(ObjectId::ROOT).count(), 64);
    });
}

#[test]
fn dotted_keys_in_nested_tables_are_refused_within_it_too() {
    on_the_stated_stack(|| {
        let open = format!("{{ {} = ", ["a"; 79].join("."));
        let text = format!("a = {}", nested(&open, "1", " }", 79));
        assert_mentions(
            Definitions::<Stage>::from_text("a.toml", &text).unwrap_err(),
            &["64 deep"],
        );
    });
}

#[test]
fn bad_syntax_does_not_hide_how_deep_a_file_is() {
    on_the_stated_stack(|| {
        for stray in ["=,", "]=", "=]", ",=", "=\n", "= 1 ", "= [] ", "= }"] {
            let text = format!(
                "x = {}",
                nested(&format!("{{{}{stray}", ["a"; 79].join(".")), "1", "}", 64)
            );
            assert!(Definitions::<Stage>::from_text("a.toml", &text).is_err(), "{stray}");
        }
    });
}

#[test]
fn brackets_in_an_expressions_text_count_for_nothing() {
    on_the_stated_stack(|| {
        let load = |when: &str| {
            let text = format!("states.A.rules = [{{ when = \"{when}\", end = true }}]");
            Definitions::<Stage>::from_text("a.toml", &text).map(drop)
        };
        let hidden = format!("{}'{}'+", "(".repeat(16), ")".repeat(16)).repeat(28);
        assert_mentions(load(&hidden).unwrap_err(), &["at most 16 deep"]);
        assert_eq!(load(&format!("'{}' == 'a'", "(".repeat(17))), Ok(()));
    });
}

#[test]
fn a_file_of_stray_commas_takes_little_more_than_its_tokens() {
    let text = format!("x = [{}", ",".repeat(100_000));
    let heap = allocation_counter::measure(|| {
        let error = Definitions::<Stage>::from_text("a.toml", &text).unwrap_err();
        assert_eq!(error.problems()[0].line(), Some(1));
    });
    assert!(heap.bytes_max < 64 * text.len() as u64, "{}", heap.bytes_max);
}
