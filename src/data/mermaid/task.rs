//! Telling the children of a written task from its other parameters.
//!
//! Its type decides, because a game's own composite may keep them under any key, and a string that
//! looks like a task's name may be a label.

use crate::data::names::Names;
use crate::data::node::{Node, Value};
use crate::data::read::{is_lone_value, named};
use crate::data::types::{Head, Step, Type};
use crate::save::Kind;
use crate::save::record::Catalog;

/// Keys that say no more than that a child is a child.
const PLAIN_KEYS: [&str; 4] = ["task", "tasks", "options", "cases"];
/// An `Option` or a newtype uses up no node, so one that holds itself would be followed for ever.
const MAX_WRAPPERS: usize = 16;

pub(super) struct Parts<'a> {
    /// Its name, and the parameters that are not tasks.
    pub(super) label: String,
    /// Each with its key or number.
    pub(super) children: Vec<(String, &'a Node)>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(task: &'a Node, names: &Names, catalog: &'static Catalog) -> Self {
        let mut parts = Self { label: String::new(), children: Vec::new() };
        let Some((name, parameters)) = named(task) else { return parts };
        let name = name.key();
        let registered = names.find("task", &name).and_then(|it| catalog.by_name(Kind::Task, it));
        let rest = match (registered, parameters.get("task")) {
            _ if names.trees.contains_key(&*name) => spell_keys(parameters),
            (Some(info), _) => parts.split(parameters, Type::registered(info), true),
            // It is one of the tasks that exist only in files.
            (None, Some(child)) => {
                parts.children.push((String::new(), child));
                spell_keys(&parameters.without(&["task"]))
            }
            (None, None) => spell_keys(parameters),
        };
        parts.label = join([name.into_owned(), rest], ": ");
        parts
    }

    /// Takes the tasks out of `node`, and spells what is left.
    fn split(&mut self, node: &'a Node, mut of: Type, is_parameters: bool) -> String {
        for _ in 0..MAX_WRAPPERS {
            let (Head::Option | Head::Newtype(_)) = of.head() else { break };
            of = of.at(Step::Inside);
        }
        let count = self.children.len();
        let rest = match (of.head(), &node.value) {
            (_, Value::Null) => return String::new(),
            (Head::Record(Kind::Task), _) => {
                self.children.push((String::new(), node));
                String::new()
            }
            (Head::Struct(_, fields), _) if is_parameters && is_lone_value(node, fields) => {
                return self.split(node, of.at(Step::Named(fields[0])), false);
            }
            (head @ (Head::List | Head::Tuple(_)), Value::List(items)) => {
                let rests = items.iter().enumerate().map(|(at, item)| {
                    let step = if head == Head::List { Step::Inside } else { Step::Item(at) };
                    let first = self.children.len();
                    let rest = self.split(item, of.at(step), false);
                    // What is written beside a task, such as its weight, belongs on the line to it.
                    let is_taken =
                        self.prefix(first, &join([(at + 1).to_string(), rest.clone()], ": "));
                    if is_taken { String::new() } else { rest }
                });
                join(Vec::from_iter(rests), ", ")
            }
            (head, Value::Table(entries)) => {
                join(Vec::from_iter(entries.iter().map(|it| self.entry(it, &of, head))), ", ")
            }
            _ => String::new(),
        };
        if self.children.len() > count {
            rest
        } else if is_parameters {
            spell_keys(node)
        } else {
            spell(node)
        }
    }

    fn entry(&mut self, (key, value): &'a (Node, Node), of: &Type, head: Head) -> String {
        let (key, first) = (key.key(), self.children.len());
        let step = match head {
            Head::Map => Some(Step::Inside),
            Head::Struct(_, names) | Head::Enum(_, names) => {
                names.iter().copied().find(|&it| it == key).map(Step::Named)
            }
            _ => None,
        };
        let rest = step.map_or_else(|| spell(value), |step| self.split(value, of.at(step), false));
        if !PLAIN_KEYS.contains(&&*key) {
            self.prefix(first, &key);
        }
        if rest.is_empty() { rest } else { format!("{key} = {rest}") }
    }

    /// Puts `text` before the label of each child from `first` on, and says whether there is any.
    fn prefix(&mut self, first: usize, text: &str) -> bool {
        for (label, _) in &mut self.children[first..] {
            *label = join([text.to_owned(), std::mem::take(label)], " ");
        }
        self.children.len() > first
    }
}

fn join(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join(between)
}

/// A value much as TOML has it, without quotes.
pub(super) fn spell(node: &Node) -> String {
    match &node.value {
        Value::List(items) => format!("[{}]", join(items.iter().map(spell), ", ")),
        Value::Table(_) => format!("{{{}}}", spell_keys(node)),
        _ => node.key().into_owned(),
    }
}

/// The same, without the braces of a table.
fn spell_keys(node: &Node) -> String {
    let Some(entries) = node.entries() else { return spell(node) };
    join(entries.iter().map(|(key, value)| format!("{} = {}", key.key(), spell(value))), ", ")
}
