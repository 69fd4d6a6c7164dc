//! What a binding means where it is written.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::Expander;
use super::signature::{Declaration, Role};
use super::sort::{Sort, descend};
use crate::data::node::{Node, Spot, Value};
use crate::data::types::Type;
use crate::data::values::syntax;
use crate::names::nearest;

/// Each copy of a tree declares its names anew.
pub(super) type Id = usize;

/// What can be named at some place in a file.
#[derive(Clone, Default)]
pub(super) struct Place<'a> {
    /// Outermost first.
    pub(super) names: Vec<Rc<Declared<'a>>>,
    /// The trees whose own text has led here. A task that is an argument may call the tree that it is given to.
    pub(super) trees: Vec<&'a str>,
    pub(super) event: Option<Shape<'a>>,
    pub(super) result: Option<Shape<'a>>,
    /// Why only what is known on loading can be named, besides memory and the owner.
    pub(super) seal: Option<&'static str>,
    /// It is within the fields of a state in Rust, which are all filled in as that is entered.
    pub(super) is_in_state: bool,
    /// It is outside any task, state, condition or scorer, so a `$` means nothing.
    pub(super) is_plain: bool,
}

pub(super) struct Declared<'a> {
    pub(super) id: Id,
    pub(super) declaration: Declaration<'a>,
    pub(super) origin: Origin<'a>,
    /// Its value is known on loading.
    pub(super) is_fixed: bool,
    /// An agent must hold its value.
    pub(super) is_held: Cell<bool>,
    /// What its origin comes to. Each of a chain of names may mention the one before it many times.
    pub(super) whole: OnceCell<Option<Found<'a>>>,
}

/// Where a name gets its value, as far as the files tell.
pub(super) enum Origin<'a> {
    Unknown,
    /// What a call of a tree gives, or else the default.
    Argument(&'a Node, Place<'a>),
    /// It is only of this sort: a `Set`, or a caller in Rust, may give another.
    Example(&'a Node, Place<'a>),
    /// Each item of a list.
    Items(&'a Node, Place<'a>),
    /// The candidate or the target of a task round this place.
    Target(Shape<'a>),
    /// Whatever enters this state.
    Callers(&'a str),
}

/// What is known of a value that only an agent will have.
#[derive(Clone)]
pub(super) enum Shape<'a> {
    Of(Type),
    Just(Sort),
    /// What is at a path within a name.
    Within(Rc<Declared<'a>>, Vec<String>),
}

#[derive(Clone)]
pub(super) enum Found<'a> {
    /// What is written at some place. It is known on loading, or is a task or the like, which starts later.
    Written(&'a Node, Place<'a>),
    /// With its spelling for `values/`.
    Live(String, Shape<'a>),
}

/// Which arguments are put in the place of their parameters.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inline {
    Never,
    Fixed,
    Always,
}

impl<'a> Place<'a> {
    pub(super) fn declared(&self, name: &str) -> Option<&Rc<Declared<'a>>> {
        self.names.iter().rfind(|it| it.declaration.name == name)
    }
}

/// What is at `path`, if its first `length` names stand for `whole`.
fn part_of<'a>(whole: Shape<'a>, path: &[String], length: usize) -> Result<Shape<'a>, String> {
    let Shape::Of(of) = whole else { return Ok(whole) };
    Ok(descend(of, &path[..length].join("."), &path[length..])?
        .map_or(Shape::Just(Sort::Any), Shape::Of))
}

/// The text of an expression that stands for a value.
pub(super) fn formula(node: &Node) -> Option<&str> {
    node.text()?
        .strip_prefix('=')
        .filter(|rest| rest.starts_with(' ') || syntax::parse(rest).is_ok())
}

impl<'a> Expander<'a> {
    /// The path of `node`, if it is a binding here.
    pub(super) fn binding(&self, node: &Node, place: &Place<'a>) -> Option<Vec<String>> {
        syntax::binding(node.text()?).filter(|path| match &*path[0] {
            "memory" | "event" => true,
            "owner" => path.get(1).is_some_and(|name| self.game.of_owner.contains_key(&**name)),
            "result" => place.result.is_some(),
            name => place.declared(name).is_some(),
        })
    }

    /// Whether all of `node` is known on loading.
    pub(super) fn is_fixed(&mut self, node: &Node, place: &Place<'a>) -> bool {
        let is_fixed = self.deeper(node.spot, |this| match &node.value {
            Value::List(items) => items.iter().all(|it| this.is_fixed(it, place)),
            Value::Table(entries) => entries.iter().all(|(_, it)| this.is_fixed(it, place)),
            _ if let Some(path) = this.binding(node, place) => {
                place.declared(&path[0]).is_some_and(|it| it.is_fixed)
            }
            _ => formula(node).is_none(),
        });
        is_fixed.unwrap_or(false)
    }

    /// Adds a name to `place`.
    pub(super) fn declare(
        &mut self,
        declaration: Declaration<'a>,
        origin: Origin<'a>,
        place: &mut Place<'a>,
    ) {
        let is_fixed =
            matches!(&origin, Origin::Argument(node, place) if self.is_fixed(node, place));
        self.last_id += 1;
        let is_held = Cell::new(declaration.role != Role::Parameter);
        place.names.push(Rc::new(Declared {
            id: self.last_id,
            declaration,
            origin,
            is_fixed,
            is_held,
            whole: OnceCell::new(),
        }));
    }

    /// What `path` means. It is `None` after a fault, which it reports at `spot`.
    pub(super) fn find(
        &mut self,
        path: &[String],
        place: &Place<'a>,
        inline: Inline,
        spot: Option<Spot>,
    ) -> Option<Found<'a>> {
        let Some(declared) = place.declared(&path[0]) else {
            let shape =
                self.find_source(path, place).map_err(|cause| self.fault(spot, cause)).ok()?;
            return Some(Found::Live(format!("${}", path.join(".")), shape));
        };
        let name = declared.declaration.name;
        self.used.insert(declared.declaration.key.spot);
        if let Origin::Argument(node, place) = &declared.origin
            && (inline == Inline::Always || inline == Inline::Fixed && declared.is_fixed)
        {
            return self.follow(node, &path[1..], place, inline, spot);
        }
        if !self.is_trial {
            declared.is_held.set(true);
            if self
                .in_scope
                .iter()
                .rfind(|(it, _)| *it == name)
                .is_some_and(|&(_, id)| id != declared.id)
            {
                self.fault(spot, format!("this runs within a tree or a loop that has a `{name}` of its own, so rename one of the two"));
            }
        }
        if let Some(reason) = place.seal {
            self.fault(
                spot,
                format!(
                    "`${name}` cannot be read here, because {reason}; keep the value in memory"
                ),
            );
        }
        if let Origin::Target(whole) = &declared.origin {
            let shape =
                part_of(whole.clone(), path, 1).map_err(|cause| self.fault(spot, cause)).ok()?;
            return Some(Found::Live(format!("target.{}", path.join(".")), shape));
        }
        Some(Found::Live(
            format!("${}", path.join(".")),
            Shape::Within(declared.clone(), path[1..].to_vec()),
        ))
    }

    fn find_source(&self, path: &[String], place: &Place<'a>) -> Result<Shape<'a>, String> {
        let (whole, length) = match (&*path[0], path.get(1)) {
            ("memory", _) => (Shape::Of(self.game.memory.clone()), 1),
            ("event", _) => {
                let cause = "only a rule that has an `event` can read it: in its `when`, and in the fields of the state that it enters";
                (place.event.clone().filter(|_| place.seal.is_none()).ok_or(cause)?, 1)
            }
            ("result", _) => (
                place
                    .result
                    .clone()
                    .ok_or("only the `to` of a `Set` that has a `task` can read `result`")?,
                1,
            ),
            ("owner", name) => match (name.map_or("", String::as_str), &self.game.of_owner) {
                (name, values) if let Some(types) = values.get(name) => match &types[..] {
                    [only] => (Shape::Of(only.clone()), 2),
                    _ => return Err(format!("the game has registered two values called `{name}`")),
                },
                (name, values) => {
                    return Err(format!(
                        "the game has registered no value `{name}`{}",
                        nearest(name, values.keys().copied())
                    ));
                }
            },
            (name, _) => {
                let known = place
                    .names
                    .iter()
                    .map(|it| it.declaration.name)
                    .chain(["memory"])
                    .chain(place.event.as_ref().map(|_| "event"));
                return Err(format!(
                    "there is no parameter or variable `{name}` here{}",
                    nearest(name, known)
                ));
            }
        };
        part_of(whole, path, length)
    }

    /// What is at `path` within an argument, which may hold bindings itself.
    pub(super) fn follow(
        &mut self,
        node: &'a Node,
        path: &[String],
        place: &Place<'a>,
        inline: Inline,
        spot: Option<Spot>,
    ) -> Option<Found<'a>> {
        self.deeper(spot, |this| {
            if let Some(start) = this.binding(node, place) {
                let spot = if path.is_empty() { node.spot } else { spot };
                return this.find(&[&start, path].concat(), place, inline, spot);
            }
            let Some((key, rest)) = path.split_first() else {
                return match formula(node) {
                    Some(text) => this.formula(text, place, node.spot),
                    None => Some(Found::Written(node, place.clone())),
                };
            };
            let Some(part) =
                node.get(key).or_else(|| node.items()?.get(key.parse::<usize>().ok()?))
            else {
                let keys =
                    node.entries().unwrap_or_default().iter().filter_map(|(key, _)| key.text());
                this.fault(
                    node.spot,
                    format!("this has no `{key}`, which is read from it{}", nearest(key, keys)),
                );
                return None;
            };
            this.follow(part, rest, place, inline, spot)
        })?
    }
}
