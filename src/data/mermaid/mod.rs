//! The states and trees of data files, as a Mermaid flowchart.

mod task;

use std::collections::BTreeMap;
use std::fmt::Write;

use super::node::Node;
use super::read::named;
use super::source::Files;
use super::{Definitions, Names};
use crate::Game;
use crate::mermaid::escape;
use crate::save::record::Catalog;
use task::{Parts, spell};

/// The most characters of a label.
const LONGEST_LABEL: usize = 100;
const TESTS: [&str; 8] =
    ["event", "finished", "outcome", "child_ended", "idle", "after", "after_total", "when"];

type Written<'a> = BTreeMap<&'a str, &'a (Node, Node)>;

impl<G: Game> Definitions<G> {
    /// The files as a [Mermaid](https://mermaid.js.org) flowchart: each state within its parent,
    /// an arrow for each rule, and each list of tasks and each tree with all its nodes.
    pub fn to_mermaid(&self) -> String {
        let mut text = "flowchart LR\n".to_owned();
        // Neither fails for files that have loaded, and with no files there is nothing to draw.
        let (Ok(files), Ok(catalog)) = (Files::parse(&self.sources), crate::mind::catalog::<G>())
        else {
            return text;
        };
        let [archetypes, states, trees] =
            ["archetypes", "states", "trees"].map(|it| files.gather(it, &mut Vec::new()));
        let mut chart = Chart {
            names: &self.names,
            catalog,
            states: states
                .keys()
                .enumerate()
                .map(|(number, &name)| (name.to_owned(), number))
                .collect(),
            trees: trees.keys().copied().zip(0..).collect(),
            count: 0,
            nodes: String::new(),
            arrows: String::new(),
        };
        archetypes.iter().for_each(|(name, (_, it))| chart.archetype(name, it));
        states.iter().for_each(|(name, (_, it))| chart.state(name, it));
        trees.iter().for_each(|(name, (_, it))| chart.tree(name, it));
        chart.write_states(&states, &mut text);
        text + &chart.nodes + &chart.arrows
    }
}

/// Nodes have numbers for ids, so that a game's names are only ever in labels.
struct Chart<'a> {
    names: &'a Names,
    catalog: &'static Catalog,
    /// The data states, and any other that has been named so far.
    states: BTreeMap<String, usize>,
    trees: BTreeMap<&'a str, usize>,
    count: usize,
    nodes: String,
    /// They come last, because a node belongs to the subgraph in which it is first mentioned.
    arrows: String,
}

impl Chart<'_> {
    fn archetype(&mut self, name: &str, archetype: &Node) {
        let Some(state) = archetype.get("state") else { return };
        let id = self.node(["([", "])"], name);
        self.lead_to(state, &id, "-->", "");
    }

    fn state(&mut self, name: &str, state: &Node) {
        let id = self.state_id(name);
        if let Some(first) = state.get("first") {
            let has_history = state.get("history").is_some_and(|it| it.key() == "true");
            self.lead_to(
                first,
                &id,
                "==>",
                if has_history { "first, or history" } else { "first" },
            );
        }
        if let Some(base) = state.get("extends") {
            self.lead_to(base, &id, "-.->", "extends");
        }
        for rule in state.get("rules").and_then(Node::items).unwrap_or_default() {
            self.rule(&id, rule);
        }
        let lists = state.get("tasks").and_then(Node::entries).unwrap_or_default();
        let lists = lists.iter().map(|(subsystem, list)| (subsystem.key(), list));
        for (title, list) in lists.chain(state.get("on_leave").map(|it| ("on_leave".into(), it))) {
            let tasks = list.items().unwrap_or_default();
            for (number, task) in (1..).zip(tasks) {
                let label =
                    if tasks.len() > 1 { format!("{title} {number}") } else { title.to_string() };
                self.task(task, &id, "-.-", &label);
            }
        }
    }

    fn rule(&mut self, from: &str, rule: &Node) {
        let tests =
            TESTS.iter().filter_map(|&key| Some(format!("{key} {}", spell(rule.get(key)?))));
        let tests = Vec::from_iter(tests).join(", ");
        for change in ["push", "switch", "reset"] {
            if let Some(target) = rule.get(change) {
                self.lead_to(target, from, "-->", &format!("{change}: {tests}"));
            }
        }
        if rule.get("end").is_some_and(|it| it.key() == "true") {
            let end = self.node(["((", "))"], "end");
            self.arrow(from, "-->", &tests, &end);
        }
        if let Some(bark) = rule.get("say") {
            let line = self.node([">", "]"], &spell(bark.get("line").unwrap_or(bark)));
            self.arrow(from, "-->", &format!("say: {tests}"), &line);
        }
    }

    fn tree(&mut self, name: &str, tree: &Node) {
        let number = self.trees[name];
        _ = writeln!(self.nodes, "    subgraph tree{number}[{}]", quote(name));
        _ = writeln!(self.nodes, "    t{number}[[{}]]", quote(name));
        if let Some(root) = tree.get("task") {
            self.task(root, &format!("t{number}"), "---", "");
        }
        self.nodes += "    end\n";
    }

    fn task(&mut self, task: &Node, parent: &str, line: &str, label: &str) {
        let parts = Parts::of(task, self.names, self.catalog);
        let called = named(task).and_then(|(name, _)| self.names.trees.get(&*name.key()));
        let called = called.and_then(|tree| self.trees.get(&*tree.key()).copied());
        let id = self.node(if called.is_some() { ["[[", "]]"] } else { ["[", "]"] }, &parts.label);
        self.arrow(parent, line, label, &id);
        if let Some(tree) = called {
            self.arrow(&id, "-.->", "", &format!("t{tree}"));
        }
        parts.children.iter().for_each(|(label, child)| self.task(child, &id, "---", label));
    }

    /// The name today of the state that a file calls `name`.
    fn current<'n>(&'n self, name: &'n str) -> &'n str {
        let data_state = self.names.data_states.get(name).and_then(Node::text);
        data_state.or_else(|| self.names.find("state", name)).unwrap_or(name)
    }

    fn state_id(&mut self, name: &str) -> String {
        let next = self.states.len();
        format!("s{}", self.states.entry(self.current(name).to_owned()).or_insert(next))
    }

    fn lead_to(&mut self, state: &Node, from: &str, line: &str, label: &str) {
        let Some((name, _)) = named(state) else { return };
        let to = self.state_id(&name.key());
        self.arrow(from, line, label, &to);
    }

    fn node(&mut self, [open, close]: [&str; 2], label: &str) -> String {
        self.count += 1;
        _ = writeln!(self.nodes, "    n{}{open}{}{close}", self.count, quote(label));
        format!("n{}", self.count)
    }

    fn arrow(&mut self, from: &str, line: &str, label: &str, to: &str) {
        let label = if label.is_empty() { String::new() } else { format!("|{}|", quote(label)) };
        _ = writeln!(self.arrows, "    {from} {line}{label} {to}");
    }

    /// A parent is a box around its children. It has a node in that box too, because Mermaid cannot
    /// draw an arrow from a box to what is within it.
    fn write_states(&mut self, written: &Written<'_>, text: &mut String) {
        let parent_of = |name: &str| written.get(name)?.1.get("parent")?.text();
        written.keys().filter_map(|name| parent_of(name)).for_each(|it| _ = self.state_id(it));
        let mut children = BTreeMap::<_, Vec<&str>>::new();
        for name in self.states.keys() {
            children.entry(parent_of(name).map(|it| self.current(it))).or_default().push(name);
        }

        // `None` closes a box.
        let children_of =
            |parent| children.get(&parent).into_iter().flatten().rev().copied().map(Some);
        let mut unwritten = Vec::from_iter(children_of(None));
        while let Some(next) = unwritten.pop() {
            let Some(name) = next else {
                *text += "    end\n";
                continue;
            };
            let (number, label) = (self.states[name], quote(name));
            if children.contains_key(&Some(name)) {
                _ = writeln!(text, "    subgraph within{number}[{label}]");
                unwritten.push(None);
                unwritten.extend(children_of(Some(name)));
            }
            let [open, close] = if written.contains_key(name) { ["(", ")"] } else { ["{{", "}}"] };
            _ = writeln!(text, "    s{number}{open}{label}{close}");
        }
    }
}

fn quote(label: &str) -> String {
    match label.char_indices().nth(LONGEST_LABEL) {
        Some((cut, _)) => format!("\"{}\"", escape(&format!("{}…", &label[..cut]))),
        None => format!("\"{}\"", escape(label)),
    }
}
