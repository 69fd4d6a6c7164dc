//! Random trees from files: they run as unnamed ones do, and go on rightly through random edits.

use std::collections::BTreeSet;

use npc_mind::behaviour::Tree;
use npc_mind::data::Definitions;
use npc_mind::rand::seq::IndexedRandom;
use npc_mind::{Generator, rand::RngExt};
use serde_json::{Value, json};

use crate::common::{ms, warnings_of};
use crate::stage::*;

/// Nodes that run each of their children once, in order, when all of those succeed.
const IN_ORDER: &[&str] = &["Sequence", "Timeout", "Label", "Reactive"];
/// Nodes that a named tree can pass from one task to the next with no walk from its root.
const DIRECT: &[&str] = &["Sequence", "Fallback", "Forever", "Guarded", "Reactive", "Timeout"];
const ANY: &[&str] = &[
    "Sequence",
    "Timeout",
    "Label",
    "While",
    "Fallback",
    "Shuffled",
    "Keeping",
    "Reactive",
    "Repeat",
    "Retry",
    "Invert",
    "All",
    "Any",
    "Utility",
    "Priority",
    "RoundRobin",
    "Once",
    "Finally",
    "Cooldown",
];

#[derive(Clone, Debug)]
struct Node {
    /// With no children it is an `Act` or a `Wait`.
    kind: &'static str,
    number: u32,
    children: Vec<Node>,
}

struct Author {
    rng: Generator,
    kinds: &'static [&'static str],
    /// Numbers come round again after this many, which gives steps that look alike.
    numbers: u32,
    written: u32,
}

impl Author {
    fn new(seed: u64, kinds: &'static [&'static str], numbers: u32) -> Self {
        Self { rng: Generator::new(seed), kinds, numbers, written: 0 }
    }

    fn node(&mut self, depth: u32) -> Node {
        let count = if depth == 0 { 0 } else { self.rng.random_range(1..4) };
        let children = Vec::from_iter((0..count).map(|_| {
            let depth = self.rng.random_range(0..depth);
            self.node(depth)
        }));
        self.around(children)
    }

    fn around(&mut self, children: Vec<Node>) -> Node {
        self.written += 1;
        let kind = match children.is_empty() {
            true if self.kinds != IN_ORDER && self.rng.random_bool(0.2) => "Wait",
            true => "Act",
            false => self.kinds.choose(&mut self.rng).unwrap(),
        };
        Node { kind, number: self.written % self.numbers, children }
    }

    /// The children of some node at or below `node`.
    fn place<'a>(&mut self, node: &'a mut Node) -> &'a mut Vec<Node> {
        let position = self.rng.random_range(0..node.children.len());
        if node.children[position].children.is_empty() || self.rng.random_bool(0.3) {
            return &mut node.children;
        }
        self.place(&mut node.children[position])
    }

    /// Adds, removes, moves, wraps or unwraps a node.
    fn edit(&mut self, root: &mut Node) {
        let (edit, children) = (self.rng.random_range(0..5), self.place(root));
        let position = self.rng.random_range(0..children.len());
        let added = match edit {
            0 => Some(self.node(1).children.remove(0)),
            1 | 2 if children.len() > 1 => Some(children.remove(position)).filter(|_| edit == 2),
            3 if !children[position].children.is_empty() => {
                let inner = children[position].children.clone();
                children.splice(position..=position, inner);
                None
            }
            _ => {
                children[position] = self.around(vec![children[position].clone()]);
                None
            }
        };
        if let Some(node) = added {
            let children = self.place(root);
            children.insert(self.rng.random_range(0..=children.len()), node);
        }
    }
}

impl Node {
    fn acts(&self) -> Vec<String> {
        match self.kind {
            "Act" => vec![self.number.to_string()],
            _ => self.children.iter().flat_map(Self::acts).collect(),
        }
    }

    fn to_json(&self, can_fail: bool) -> Value {
        let tasks = Vec::from_iter(self.children.iter().map(|child| child.to_json(can_fail)));
        let (name, number) = (self.number.to_string(), self.number);
        let task =
            if let [only] = &tasks[..] { only.clone() } else { json!({ "Sequence": tasks }) };
        let options = |key: &str| {
            let option = |(at, task)| json!({ key: { "Dial": at % 3 }, "task": task });
            Vec::from_iter(tasks.iter().enumerate().map(option))
        };
        let limit = if can_fail { "70ms" } else { "1h" };
        match self.kind {
            "Act" => {
                let fails = can_fail && number % 4 == 0;
                let turns = if can_fail { 1 } else { 2 } + number % 3;
                json!({ "Act": { "name": name, "turns": turns, "fails": fails } })
            }
            "Wait" => json!({ "Wait": format!("{}ms", 5 + number % 5 * 10) }),
            "Sequence" | "Fallback" => json!({ self.kind: tasks }),
            "Shuffled" => json!({ "Fallback": { "tasks": tasks, "shuffled": true } }),
            "Keeping" => json!({ "Sequence": { "tasks": tasks, "place": name } }),
            "Reactive" => {
                let tasks = json!([{ "Check": { "Dial": 1 } }, task]);
                json!({ "Sequence": { "tasks": tasks, "reactive": true } })
            }
            "Forever" => json!({ "Repeat": { "task": task } }),
            "Guarded" => {
                let alarm = json!({ "Sequence": [{ "Check": { "Not": { "Dial": 2 } } }, { "Act": "alarm" }] });
                json!({ "Fallback": { "tasks": [alarm, task], "reactive": true } })
            }
            "Timeout" => json!({ "Timeout": { "time": limit, "task": task } }),
            "Cooldown" => json!({ "Cooldown": { "name": name, "time": limit, "task": task } }),
            "Label" | "Once" => json!({ self.kind: { "name": name, "task": task } }),
            "While" => json!({ "While": { "condition": { "Dial": 0 }, "task": task } }),
            "Repeat" | "Retry" => json!({ self.kind: { "times": 2, "up_to": 3, "task": task } }),
            "Invert" => json!({ "Invert": task }),
            "All" => json!({ "Parallel": { "tasks": tasks, "rule": "all" } }),
            "Any" => json!({ "Parallel": { "tasks": tasks, "rule": "any" } }),
            "Utility" => json!({ "Utility": { "options": options("score"), "ban": "30ms" } }),
            "Priority" => json!({ "Priority": { "options": options("when") } }),
            "RoundRobin" => json!({ "RoundRobin": { "name": name, "tasks": tasks } }),
            _ => json!({ "Finally": { "task": task, "clean_up": { "Act": format!("c{name}") } } }),
        }
    }
}

/// The tree `T`, and the same steps with no name, as the `habit` of the archetype `npc`.
fn file(task: &Value) -> Definitions<Stage> {
    let file = json!({
        "trees": { "T": { "task": task } },
        "archetypes": { "npc": { "memory": { "habit": task } } },
    });
    Definitions::from_text("trees.json", &file.to_string()).unwrap()
}

fn for_ever(root: &Node) -> Definitions<Stage> {
    file(
        &json!({ "Repeat": { "task": { "Force": { "outcome": "done", "task": root.to_json(true) } } } }),
    )
}

fn running(definitions: Definitions<Stage>) -> Actor {
    let mut actor = Actor::doing(Tree::named("T")).with_dials([1.0; 3]);
    actor.body.definitions = definitions;
    actor
}

/// Thinks once, for a time and with dials that follow from `roll`. Some rolls suspend it first.
fn frame(actor: &mut Actor, roll: u32, is_restored: bool) -> String {
    actor.body.dials = [0, 1, 2].map(|dial| (roll >> (3 * dial) & 7) as f32);
    let mut story =
        if roll >> 9 & 15 == 0 { actor.suspend_for(ms(50)) + " " } else { String::new() };
    let dt = ms([1, 10, 16, 90][(roll >> 13 & 3) as usize]);
    if is_restored {
        story += &actor.think_for(dt);
    } else {
        actor.mind.think(&mut actor.body, dt);
        story += &std::mem::take(&mut actor.body.log).join(" ");
    }
    story
}

#[test]
fn a_named_tree_does_what_the_same_steps_do_with_no_name() {
    for seed in 0..240 {
        let mut author = Author::new(seed, if seed < 100 { ANY } else { DIRECT }, 1000);
        let mut named = running(for_ever(&author.node(4)));
        let mut unnamed = Actor::new(npc_mind::Mind::new(Audience, 1));
        let habit = named.body.definitions.memory("npc").unwrap().habit.unwrap();
        unnamed.mind.queue_task(npc_mind::Subsystem::ACTION, habit);
        for think in 0..40 {
            let roll = author.rng.random();
            let stories = [&mut named, &mut unnamed].map(|it| frame(it, roll, seed % 4 == 0));
            assert_eq!(stories[0], stories[1], "seed {seed}, think {think}");
        }
    }
}

#[test]
fn a_step_that_survives_an_edit_goes_on_and_is_followed_by_what_follows_it_today() {
    let (mut kept, mut lost) = (0, 0);
    for seed in 0..400 {
        let mut author = Author::new(seed, IN_ORDER, 1000);
        let mut root = author.node(4);
        let mut actor = running(file(&root.to_json(false)));
        let thinks = author.rng.random_range(1..=root.acts().len());
        let before = actor.thinks(thinks);
        let step = before.rsplit('+').next().unwrap().split(' ').next().unwrap();
        let old = root.to_json(false);
        (0..author.rng.random_range(1..5)).for_each(|_| author.edit(&mut root));
        actor.body.definitions = file(&root.to_json(false));

        let (mut story, acts) = (String::new(), root.acts());
        let warnings = warnings_of(|| story = actor.thinks(3 * acts.len() + 4));
        let started = Vec::from_iter(story.split([' ', '|']).filter_map(|it| it.strip_prefix('+')));
        let context = format!("{old} did {before}\n{} did {story}", root.to_json(false));
        if let Some(position) = acts.iter().position(|act| act == step) {
            kept += 1;
            assert!(!story.contains('!') && warnings.is_empty(), "{context}");
            assert_eq!(started, acts[position + 1..], "{context}");
        } else {
            lost += 1;
            assert!(story.starts_with(&format!("!{step} +")) && warnings.len() == 1, "{context}");
            assert_eq!(started, acts[acts.len() - started.len()..], "{context}");
        }
    }
    assert!(kept > 200 && lost > 20, "{kept} kept, and {lost} lost");
}

/// Each turn and ending is that of a step which has started, and at the end none is left.
#[track_caller]
fn assert_paired(story: &str, are_names_unique: bool) {
    let mut open = Vec::new();
    for word in story.split([' ', '|']).filter(|word| !word.is_empty()) {
        let name = word.trim_start_matches(['+', '-', '!', '<', '>']);
        if word.starts_with('+') {
            open.push(name);
            assert!(!are_names_unique || BTreeSet::from_iter(&open).len() == open.len(), "{story}");
            continue;
        }
        let position = open.iter().position(|it| *it == name);
        let position = position.unwrap_or_else(|| panic!("{word} has not started: {story}"));
        if word.starts_with(['-', '!']) {
            open.remove(position);
        }
    }
    assert_eq!(open, [""; 0], "{story}");
}

#[test]
fn through_any_edits_each_init_has_its_on_finish_and_a_restore_changes_nothing() {
    for seed in 0..100 {
        let numbers = if seed % 2 == 0 { 1000 } else { 3 };
        let mut author = Author::new(seed, ANY, numbers);
        let mut root = author.node(4);
        let mut actors = [(); 2].map(|()| running(for_ever(&root)));
        let mut story = String::new();
        for think in 0..40 {
            if author.rng.random_bool(0.25) {
                author.edit(&mut root);
                let definitions = for_ever(&root);
                actors.iter_mut().for_each(|actor| actor.body.definitions = definitions.clone());
            }
            let roll = author.rng.random();
            let plain = frame(&mut actors[0], roll, false);
            assert_eq!(plain, frame(&mut actors[1], roll, true), "seed {seed}, think {think}");
            story += &format!("{plain}|");
        }
        let [mut actor, _] = actors;
        actor.mind.shut_down(&mut actor.body);
        assert_paired(&(story + &actor.body.log.join(" ")), numbers == 1000);
    }
}
