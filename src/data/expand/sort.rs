//! The sorts of value that a designer tells apart, and the paths into a game's types.

use std::fmt;

use crate::data::duration;
use crate::data::node::{Node, Value};
use crate::data::types::{Head, Step, Type};
use crate::names::nearest;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sort {
    /// It is not known before an agent has it.
    Any,
    Bool,
    Number,
    Time,
    Text,
    /// An enum with its variants, or a task or the like with none listed.
    Choice(&'static [&'static str]),
    List,
    Table,
}

impl Sort {
    pub(super) fn of_head(head: Head) -> Self {
        match head {
            Head::Any | Head::Unit | Head::Option | Head::Newtype(_) => Self::Any,
            Head::Bool => Self::Bool,
            Head::Integer { .. } | Head::Float => Self::Number,
            Head::Text => Self::Text,
            Head::Duration => Self::Time,
            Head::List | Head::Tuple(_) => Self::List,
            Head::Map | Head::Struct(..) => Self::Table,
            Head::Enum(_, variants) => Self::Choice(variants),
            Head::Record(_) => Self::Choice(&[]),
        }
    }

    pub(super) fn of_literal(node: &Node) -> Self {
        match &node.value {
            Value::Bool(_) => Self::Bool,
            Value::Integer(_)
            | Value::Address(_)
            | Value::Huge(_)
            | Value::Float(_)
            | Value::Single(_) => Self::Number,
            Value::Text(text) if duration::parse(text).is_ok() => Self::Time,
            Value::Text(_) => Self::Text,
            Value::List(_) => Self::List,
            Value::Table(_) => Self::Table,
            Value::Null | Value::Bytes(_) | Value::Some(_) => Self::Any,
        }
    }

    pub(super) fn fits(self, wanted: Self) -> bool {
        match (self, wanted) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Choice(ours), Self::Choice(theirs)) => {
                ours.is_empty() || theirs.is_empty() || ours.iter().any(|it| theirs.contains(it))
            }
            (Self::Text | Self::Table, Self::Choice(_)) | (Self::Choice(_), Self::Text) => true,
            _ => self == wanted,
        }
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Any => "a value",
            Self::Bool => "true or false",
            Self::Number => "a number",
            Self::Time => "a duration",
            Self::Text => "text",
            Self::Choice([]) => "a name",
            Self::Choice(variants) => return write!(f, "one of `{}`", variants.join("`, `")),
            Self::List => "a list",
            Self::Table => "a table",
        })
    }
}

/// What is within any `Option`s and newtypes, which files and paths do not spell.
pub(super) fn unwrapped(of: &Type) -> (Type, Head) {
    /// One that holds itself would be followed for ever.
    const MOST_WRAPPERS: usize = 16;
    let mut of = of.clone();
    for _ in 0..MOST_WRAPPERS {
        match of.head() {
            Head::Option | Head::Newtype(_) => of = of.at(Step::Inside),
            head => return (of, head),
        }
    }
    (of, Head::Any)
}

/// The step from a value with this head to its part `key`.
pub(super) fn step_to(head: Head, key: &str) -> Option<Step> {
    match head {
        Head::Struct(_, names) | Head::Enum(_, names) => {
            names.iter().copied().find(|&it| it == key).map(Step::Named)
        }
        Head::List => key.parse::<usize>().ok().map(|_| Step::Inside),
        Head::Tuple(len) => key.parse().ok().filter(|&at| at < len).map(Step::Item),
        Head::Map => Some(Step::Inside),
        _ => None,
    }
}

/// The type at `path` within `of`, which is called `whole`. It is `None` where a type does not say what it holds.
pub(super) fn descend(mut of: Type, whole: &str, path: &[String]) -> Result<Option<Type>, String> {
    for (at, key) in path.iter().enumerate() {
        let (inner, head) = unwrapped(&of);
        let Some(step) = step_to(head, key) else {
            let hint = match head {
                Head::Any | Head::Record(_) => return Ok(None),
                Head::Struct(_, names) | Head::Enum(_, names) => {
                    nearest(key, names.iter().copied())
                }
                Head::Unit => "; it has no fields".to_owned(),
                Head::List | Head::Tuple(_) => {
                    "; it is a list, whose items are `.0`, `.1` and so on".to_owned()
                }
                _ => format!("; it is {}", Sort::of_head(head)),
            };
            let outer = path[..at].iter().fold(whole.to_owned(), |outer, key| outer + "." + key);
            return Err(format!("`{outer}` has no `{key}`{hint}"));
        };
        of = inner.at(step);
    }
    Ok(Some(of))
}
