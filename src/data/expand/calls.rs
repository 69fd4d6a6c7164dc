//! Calls of the trees and states of files, with their arguments.

use std::collections::BTreeMap;

use super::lookup::{Origin, Place};
use super::signature::{Role, Signature};
use super::{At, Expander};
use crate::behaviour::tree;
use crate::data::node::{Node, Spot, Value};
use crate::data::state;
use crate::data::values::{BOUND, DECLARE, SCOPE};
use crate::names::nearest;
use crate::save::Kind;

type Arguments<'a> = BTreeMap<&'a str, &'a Node>;

impl<'a> Expander<'a> {
    /// It is `None` unless `name` is that of a tree or a state of the files.
    pub(super) fn call(
        &mut self,
        registered: &str,
        node: &'a Node,
        name: &'a Node,
        given: &'a Node,
        place: &Place<'a>,
    ) -> Option<Node> {
        let current = self.names.defined_in_files(registered)?.get(&*name.key())?.text()?;
        let signature = (if registered == tree::NAME { &self.trees } else { &self.states })
            .get(current)?
            .clone();
        if signature.declarations.is_empty() {
            if let Some(caller) = self.tree.filter(|_| registered == tree::NAME) {
                self.tree_calls.entry(caller).or_default().insert(current, name.spot);
            }
            return Some(node.clone());
        }
        let (arguments, place) = (self.arguments(&signature, name, given), place.for_later());
        Some(if registered == state::NAME {
            self.enter(&signature, node, &arguments, &place)
        } else {
            self.copy(&signature, Some((&arguments, &place)), name.spot)
        })
    }

    fn arguments(
        &mut self,
        signature: &Signature<'a>,
        name: &Node,
        given: &'a Node,
    ) -> Arguments<'a> {
        let (callee, known) = (signature.name, || signature.parameters().map(|it| it.name));
        let (mut arguments, mut has_typo) = (Arguments::new(), false);
        match (given.entries(), known().next()) {
            (None, Some(first)) => drop(arguments.insert(first, given)),
            (None, None) => self.fault(given.spot, format!("`{callee}` takes no parameters")),
            (Some(entries), _) => {
                for (key, value) in entries {
                    let written = key.text().unwrap_or_default();
                    if known().any(|it| it == written) {
                        arguments.insert(written, value);
                    } else {
                        has_typo = true;
                        self.fault(
                            key.spot,
                            format!(
                                "`{callee}` has no parameter `{written}`{}",
                                nearest(written, known())
                            ),
                        );
                    }
                }
            }
        }
        let missing = Vec::from_iter(signature.needs().filter(|it| !arguments.contains_key(it)));
        if missing.len() > usize::from(has_typo) {
            self.fault(name.spot, format!("`{callee}` needs `{}`", missing.join("` and `")));
        }
        arguments
    }

    fn enter(
        &mut self,
        signature: &Signature<'a>,
        node: &'a Node,
        arguments: &Arguments<'a>,
        place: &Place<'a>,
    ) -> Node {
        let at = At(node.spot);
        if arguments.is_empty() {
            return at.text(signature.name);
        }
        for (&name, &value) in arguments {
            self.state_arguments
                .given
                .entry((signature.name, name))
                .or_default()
                .push((value, place.clone()));
        }
        let template = self.template_of(node, |this| {
            at.table(
                arguments.iter().map(|(&name, value)| (name, this.untyped(value, place, true))),
            )
        });
        at.record(
            BOUND,
            at.table([
                ("name", at.text(signature.name)),
                ("template", template),
                ("is_data", at.node(Value::Bool(true))),
            ]),
        )
    }

    /// A tree's task within the scope that it needs. With no `caller` it is the copy that Rust code runs, whose
    /// arguments are not known.
    pub(super) fn copy(
        &mut self,
        signature: &Signature<'a>,
        caller: Option<(&Arguments<'a>, &Place<'a>)>,
        spot: Option<Spot>,
    ) -> Node {
        let (at, name) = (At(spot), signature.name);
        let mut trees = caller.map_or_else(Vec::new, |(_, place)| place.trees.clone());
        if let Some(start) = trees.iter().position(|&it| it == name) {
            self.stop(
                spot,
                format!(
                    "trees use each other in a cycle: {} -> {name}",
                    trees[start..].join(" -> ")
                ),
            );
        }
        trees.push(name);
        let Some(task) = signature.definition.get("task").filter(|_| !self.is_stopped()) else {
            return at.nothing();
        };

        let mut place = Place { trees, ..Place::default() };
        let mut starts = Vec::new();
        for &declaration in &signature.declarations {
            let given = caller
                .and_then(|(arguments, place)| Some((*arguments.get(declaration.name)?, place)));
            let origin = match (given, declaration.value) {
                (Some((value, place)), _) => Origin::Argument(value, place.clone()),
                (None, Some(value)) if caller.is_some() && declaration.role == Role::Parameter => {
                    Origin::Argument(value, place.clone())
                }
                (None, Some(value)) => Origin::Example(value, place.clone()),
                (None, None) => Origin::Unknown,
            };
            starts.push((given, place.clone()));
            self.declare(declaration, origin, &mut place);
        }

        let outer = self.in_scope.len();
        self.calls.push(spot);
        self.in_scope.extend(place.names.iter().map(|it| (it.declaration.name, it.id)));
        let task = self
            .deeper(spot, |this| this.record(Kind::Task, task, &place))
            .unwrap_or(at.node(Value::Null));
        // A default may read the names before it, and so make an agent hold those too.
        let (mut names, mut held) = (Vec::new(), Vec::new());
        for (declared, (given, before)) in place.names.iter().zip(starts).rev() {
            let declaration = declared.declaration;
            let is_held = declared.is_held.get() || caller.is_none();
            if is_held {
                let default = declaration.value.filter(|_| given.is_none());
                names.push(self.declaration(
                    declaration.name,
                    declaration.role,
                    default,
                    &before,
                    at,
                ));
            }
            held.extend(given.map(|given| (declaration.name, given, is_held)));
        }
        names.reverse();
        self.in_scope.truncate(outer);
        self.calls.pop();

        let mut arguments = Vec::new();
        let outer = std::mem::take(&mut self.holes);
        for (name, (value, place), is_held) in held {
            if is_held {
                arguments.push((name, self.untyped(value, place, true)));
            } else {
                // Nothing may read it, and it must still be right.
                self.trial(|this| this.untyped(value, place, true));
            }
        }
        self.holes = outer;
        let arguments = caller.map(|_| self.template(&at.table(arguments), spot));
        let declare = (!names.is_empty()).then(|| {
            at.record(DECLARE, at.table([("All", declarations(name, arguments, names, at))]))
        });
        at.record(
            SCOPE,
            at.table(
                [("name", at.text(name)), ("task", task)]
                    .into_iter()
                    .chain(declare.map(|it| ("declare", it))),
            ),
        )
    }

    /// One of the `names` of a `Declarations`.
    pub(super) fn declaration(
        &mut self,
        name: &str,
        role: Role,
        value: Option<&'a Node>,
        place: &Place<'a>,
        at: At,
    ) -> Node {
        let value = value.map_or(at.node(Value::Null), |value| {
            self.template_of(value, |this| this.untyped(value, place, true))
        });
        at.node(Value::List(vec![
            at.text(name),
            at.node(Value::Bool(role == Role::Parameter)),
            value,
        ]))
    }
}

pub(super) fn declarations(owner: &str, arguments: Option<Node>, names: Vec<Node>, at: At) -> Node {
    at.table([
        ("name", at.text(owner)),
        ("arguments", arguments.unwrap_or(at.node(Value::Null))),
        ("names", at.node(Value::List(names))),
    ])
}
