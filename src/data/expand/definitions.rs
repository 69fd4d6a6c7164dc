//! The keys of a tree, a state, a rule and an archetype.

use super::calls::declarations;
use super::lookup::{Origin, Place};
use super::signature::{Role, Signature};
use super::{At, Expander, map_parts};
use crate::data::node::{Node, Value};
use crate::data::read::named;
use crate::mind::MAX_DEPTH;
use crate::names::RESERVED_PREFIX;
use crate::save::Kind;

pub(in crate::data) struct ExpandedState {
    pub(in crate::data) name: String,
    pub(in crate::data) definition: Node,
    /// Its `Declarations`, if it has any.
    pub(in crate::data) names: Option<Node>,
}

impl<'a> Expander<'a> {
    pub(super) fn tree(&mut self, name: &str) -> Node {
        let signature = self.trees[name].clone();
        self.tree = Some(signature.name);
        map_parts(signature.definition, |_, key, value| match key.and_then(Node::text) {
            Some("task") if signature.declarations.is_empty() => {
                self.record(Kind::Task, value, &Place::default())
            }
            Some("task") => {
                self.work.in_call = 0;
                self.copy(&signature, None, key.and_then(|it| it.spot))
            }
            _ => value.clone(),
        })
    }

    pub(super) fn archetype(&mut self, archetype: &'a Node) -> Node {
        self.tree = None;
        map_parts(archetype, |_, key, value| match key.and_then(Node::text) {
            Some("state") => self.change(value, &[], &Place::default()),
            Some("memory") => self.value(
                value,
                &self.game.memory,
                &Place { is_plain: true, ..Place::default() },
                false,
            ),
            _ => value.clone(),
        })
    }

    fn data_state(&self, name: &Node) -> Option<&Signature<'a>> {
        self.states.get(self.names.data_states.get(&*name.key())?.text()?)
    }

    /// A state and the data states that it is within, outermost first. A cycle is reported later.
    fn line(&self, name: &Node) -> Vec<Signature<'a>> {
        let mut line: Vec<Signature<'a>> = Vec::new();
        let mut next = self.data_state(name);
        while let Some(state) = next
            .filter(|state| line.len() < MAX_DEPTH && line.iter().all(|it| it.name != state.name))
        {
            line.insert(0, state.clone());
            next = state.definition.get("parent").and_then(|it| self.data_state(it));
        }
        line
    }

    pub(super) fn state(&mut self, key: &Node) -> ExpandedState {
        self.tree = None;
        let (name, at) = (key.key().into_owned(), At(key.spot));
        let (line, definition) = (self.line(key), self.states[&*name].definition);
        let (mut place, mut names) = (Place::default(), Vec::new());
        for state in &line {
            for &declaration in &state.declarations {
                if state.name == name {
                    if place.declared(declaration.name).is_some() {
                        self.fault(declaration.key.spot, format!("a state that this is within has `{}` already, and its children see that", declaration.name));
                    }
                    names.push(self.declaration(
                        declaration.name,
                        declaration.role,
                        declaration.value,
                        &place,
                        at,
                    ));
                    let given = self
                        .state_arguments
                        .given
                        .entry((state.name, declaration.name))
                        .or_default();
                    given.extend(declaration.value.map(|default| (default, place.clone())));
                }
                let origin = match declaration.value {
                    Some(value) if declaration.role == Role::Variable => {
                        Origin::Example(value, place.clone())
                    }
                    _ => Origin::Callers(state.name),
                };
                self.declare(declaration, origin, &mut place);
            }
        }

        let line = Vec::from_iter(line.iter().map(|it| it.name));
        let sealed = Place {
            seal: Some(
                "a state makes this subsystem standing, and a standing task outlasts its state",
            ),
            ..place.clone()
        };
        let definition = map_parts(definition, |_, key, value| match key.and_then(Node::text) {
            Some("tasks") => map_parts(value, |_, subsystem, list| {
                let is_standing =
                    subsystem.and_then(Node::text).is_some_and(|it| self.standing.contains(it));
                self.tasks(list, if is_standing { &sealed } else { &place })
            }),
            Some("on_leave") => self.on_leave(value, &place),
            Some("rules") => map_parts(value, |_, _, rule| self.rule(rule, &line, &place)),
            Some("first") => self.change(value, &line, &place),
            key => self.literal(key, value, &place),
        });
        ExpandedState {
            names: (!names.is_empty()).then(|| declarations(&name, None, names, at)),
            name,
            definition,
        }
    }

    fn tasks(&mut self, list: &'a Node, place: &Place<'a>) -> Node {
        if list.items().is_some() {
            map_parts(list, |_, _, task| self.record(Kind::Task, task, place))
        } else {
            list.clone()
        }
    }

    fn on_leave(&mut self, list: &'a Node, place: &Place<'a>) -> Node {
        const SLOW: [&str; 6] =
            ["Ask", "Bark", "RandomWait", "Wait", "WaitForEvent", "WaitForMatch"];
        for (name, _) in list.items().unwrap_or_default().iter().filter_map(named) {
            let found = self
                .names
                .find("task", &name.key())
                .and_then(|it| it.strip_prefix(RESERVED_PREFIX));
            if let Some(slow) = found.filter(|it| SLOW.contains(it)) {
                self.warn(name.spot, format!("`{slow}` takes time, and a step `on_leave` has one turn; put it in the state that follows"));
            }
        }
        self.tasks(list, place)
    }

    /// The value of a key that takes no binding.
    fn literal(&mut self, key: Option<&str>, value: &'a Node, place: &Place<'a>) -> Node {
        if self.binding(value, place).is_some() {
            match key {
                Some("say") => {
                    let cause = "`say` takes its line as it is written; for a binding, list a `Bark` under `tasks`";
                    self.warn(value.spot, cause.to_owned());
                }
                Some("after" | "after_total") => self.fault(value.spot, "this takes no binding; list a `Wait` that has one, and give the rule `finished = \"Wait\"`"),
                _ => self.fault(value.spot, "this takes no binding: only a task, a state, a condition, a scorer or a field of one does"),
            }
        }
        value.clone()
    }

    /// `line` is its state, after those that it is within.
    fn rule(&mut self, rule: &'a Node, line: &[&str], place: &Place<'a>) -> Node {
        let place = &Place {
            event: rule.get("event").map(|name| self.shape_of_event(name)),
            ..place.clone()
        };
        let mut made = map_parts(rule, |_, key, value| match key.and_then(Node::text) {
            Some("when") => self.record(Kind::Condition, value, place),
            Some("switch") => self.change(value, line, place),
            Some("push" | "reset") => self.change(value, &[], place),
            key => self.literal(key, value, place),
        });
        // A state that stayed would keep its old arguments.
        if let Some((name, given)) = rule.get("switch").and_then(named)
            && given.entries().is_none_or(|it| !it.is_empty())
            && self.data_state(name).is_some_and(|state| line.contains(&state.name))
            && rule.get("reenter").is_none()
            && let Value::Table(entries) = &mut made.value
        {
            entries.push((At(name.spot).text("reenter"), At(name.spot).node(Value::Bool(true))));
        }
        made
    }

    /// A state that is entered while those in `staying` are active.
    fn change(&mut self, state: &'a Node, staying: &[&str], place: &Place<'a>) -> Node {
        if let Some((name, _)) = named(state) {
            let line = self.line(name);
            let entered = line.iter().rev().skip(1).filter(|it| !staying.contains(&it.name));
            for (parent, need) in entered.filter_map(|it| Some((it.name, it.needs().next()?))) {
                self.fault(name.spot, format!("`{}` is within `{parent}`, which needs `{need}`; from here, enter `{parent}` itself", name.key()));
            }
        }
        self.record(Kind::State, state, place)
    }

    pub(super) fn warn_of_names(&mut self) {
        let all = self.trees.values().chain(self.states.values()).flat_map(|it| &it.declarations);
        for hider in all.clone().filter(|it| self.game.of_owner.contains_key(it.name)) {
            let cause = format!(
                "this hides the owner's `{0}`, which an expression here must call `owner.{0}`",
                hider.name
            );
            self.warnings.insert((hider.key.spot, cause));
        }
        for unused in all.filter(|it| !self.used.contains(&it.key.spot)) {
            let what = if unused.role == Role::Parameter { "parameter" } else { "variable" };
            self.warnings
                .insert((unused.key.spot, format!("nothing reads the {what} `{}`", unused.name)));
        }
    }
}
