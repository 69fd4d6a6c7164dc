//! Giving a tree or a state its parameters and variables: when it starts, and again after an edit.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use super::expression::Sources;
use super::pick;
use super::template::{Template, Unfilled, part_of};
use super::{DECLARE, Scalar};
use crate::datum::Datum;
use crate::mind::ScopeId;
use crate::names::nearest;
use crate::{Game, RegisteredTask, Status, Task, TaskContext};

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Declarations<G: Game> {
    /// The tree or the state.
    name: String,
    /// A table of what the caller gives, which is read in the caller's scope.
    arguments: Option<Template<G>>,
    /// Each name, whether a caller can give it, and the value that it otherwise starts with. A value can read those before it.
    names: Vec<(String, bool, Option<Template<G>>)>,
}

impl<G: Game> Declarations<G> {
    /// Adds to `scope` what it lacks, and removes what is no longer declared. It says whether it could, and logs why not.
    pub(crate) fn declare(
        &self,
        scope: ScopeId,
        given: Option<&Datum>,
        cx: &mut TaskContext<G>,
    ) -> bool {
        let outer = cx.scope;
        let declared = self.try_to_declare(scope, given, cx);
        cx.scope = outer;
        declared
            .map_err(|it| {
                log::error!(
                    "agent {}: `{}` cannot run, because {}",
                    cx.address(),
                    self.name,
                    it.cause()
                )
            })
            .is_ok()
    }

    fn try_to_declare(
        &self,
        scope: ScopeId,
        given: Option<&Datum>,
        cx: &mut TaskContext<G>,
    ) -> Result<(), Unfilled> {
        let fill = |template: &Template<G>, cx: &TaskContext<G>| {
            template.hold(&Sources { facts: &cx.facts(), result: None })
        };
        let Some(opened) = cx.ledger_mut().variables.scope_mut(scope) else { return Ok(()) };
        opened.values.retain(|(name, _)| self.names.iter().any(|(it, ..)| it == name));
        let is_new = opened.values.is_empty();
        cx.scope = opened.parent;
        let arguments = self.arguments.as_ref().map(|it| fill(it, cx)).transpose()?;
        let given = arguments.as_ref().or(given);
        given.filter(|_| is_new).into_iter().try_for_each(|it| self.check_names(it))?;

        cx.scope = scope;
        for (name, is_parameter, default) in &self.names {
            let default = default.as_ref().map(|it| fill(it, cx)).transpose()?;
            let given = given
                .filter(|_| *is_parameter)
                .and_then(|it| part_of(it, &pick::path(std::slice::from_ref(name))));
            let given = given.map(|(it, is_from_code)| {
                if is_from_code { Datum::FromCode(Box::new(it.clone())) } else { it.clone() }
            });
            let (agent, variables) = (cx.address(), &mut cx.ledger_mut().variables);
            let Some(values) = variables.scope_mut(scope).map(|it| &mut it.values) else { break };
            // Only a tree has today's call. A state's arguments are as old as its values.
            let today = given.clone().filter(|_| self.arguments.is_some()).or(default);
            match (values.iter_mut().find(|(it, _)| it == name), today) {
                (Some((_, value)), Some(default)) if is_retyped(value, &default) => {
                    log::warn!(
                        "agent {agent}: `{name}` of `{}` has a new type, so it starts again",
                        self.name
                    );
                    *value = default;
                }
                (Some(_), _) => {}
                (None, default) => {
                    let value = given
                        .or(default)
                        .ok_or_else(|| Unfilled::Fault(format!("it needs `{name}`")))?;
                    values.push((name.clone(), value));
                }
            }
        }
        Ok(())
    }

    /// Loading has checked a file's arguments, but not those from Rust.
    fn check_names(&self, given: &Datum) -> Result<(), Unfilled> {
        let entries = match given {
            Datum::FromCode(inner) if let Datum::Table(entries) = &**inner => entries,
            Datum::Table(_) | Datum::Absent => return Ok(()),
            _ => return Err(Unfilled::Fault("its arguments are not a struct or a map".to_owned())),
        };
        let known = || {
            self.names
                .iter()
                .filter(|(_, is_parameter, _)| *is_parameter)
                .map(|(name, ..)| name.as_str())
        };
        entries.iter().try_for_each(|(key, _)| match key {
            Datum::Text(name) if !known().any(|it| it == name) => Err(Unfilled::Fault(format!(
                "it has no parameter `{name}`{}",
                nearest(name, known())
            ))),
            _ => Ok(()),
        })
    }
}

fn is_retyped(old: &Datum, new: &Datum) -> bool {
    // Text may happen to spell a duration, and a variant is text or a table of one key.
    let sort = |datum| match Scalar::of(datum) {
        Scalar::Absent | Scalar::Many(1) => None,
        Scalar::Time(_) => Some(discriminant(&Scalar::Text(0))),
        scalar => Some(discriminant(&scalar.number().map_or(scalar, Scalar::Float))),
    };
    sort(old).zip(sort(new)).is_some_and(|(old, new)| old != new)
}

/// The task that a `Scope` or a `ForEach` runs in its own scope. These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) enum Declare<G: Game> {
    All(#[serde(with = "shared")] std::sync::Arc<Declarations<G>>),
    /// Gives `item` the next value in `list`, which it reads the first time. It fails after the last.
    Next {
        item: String,
        list: Template<G>,
    },
}

mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<T: Serialize, S: Serializer>(
        value: &Arc<T>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        T::serialize(value, to)
    }

    pub(super) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Arc<T>, D::Error> {
        T::deserialize(from).map(Arc::new)
    }
}

/// No variable can have this name. It holds the items that are left, the next one last.
const LEFT: &str = "(left)";

fn next_item<G: Game>(item: &str, list: &Template<G>, cx: &mut TaskContext<G>) -> Option<()> {
    let scope = cx.scope;
    if cx.ledger_mut().variables.scope_mut(scope)?.values.is_empty() {
        let list = list.hold(&Sources { facts: &cx.facts(), result: None });
        let mut items = match list.map_err(Unfilled::cause) {
            Ok(Datum::List(items)) => items,
            Ok(Datum::FromCode(ref inner)) if let Datum::List(items) = &**inner => {
                items.iter().map(|it| Datum::FromCode(Box::new(it.clone()))).collect()
            }
            Ok(Datum::Absent) => Vec::new(),
            other => {
                let cause = other.err().unwrap_or("it has no list".to_owned());
                log::warn!("agent {}: `ForEach` does nothing, because {cause}", cx.address());
                Vec::new()
            }
        };
        items.reverse();
        cx.ledger_mut()
            .variables
            .scope_mut(scope)?
            .values
            .push((LEFT.to_owned(), Datum::List(items)));
    }
    let values = &mut cx.ledger_mut().variables.scope_mut(scope)?.values;
    let (_, Datum::List(left)) = &mut values[0] else { return None };
    let next = left.pop()?;
    values.truncate(1);
    values.push((item.to_owned(), next));
    Some(())
}

impl<G: Game> Task<G> for Declare<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let is_done = match self {
            Self::All(all) => {
                let given = cx.ledger_mut().variables.arguments.take();
                all.declare(cx.scope, given.as_ref(), cx)
            }
            Self::Next { item, list } => next_item(item, list, cx).is_some(),
        };
        match self {
            _ if is_done => Status::Done,
            Self::All(_) => cx.fail("its arguments do not fit, as the log says"),
            Self::Next { .. } => cx.fail("the list has no more items"),
        }
    }
}

impl<G: Game> Clone for Declare<G> {
    fn clone(&self) -> Self {
        match self {
            Self::All(all) => Self::All(all.clone()),
            Self::Next { item, list } => Self::Next { item: item.clone(), list: list.clone() },
        }
    }
}

impl<G: Game> RegisteredTask<G> for Declare<G> {
    const NAME: &'static str = DECLARE;
}
