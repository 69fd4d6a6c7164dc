//! Where in a saved value something is.

use std::fmt::{self, Write};

/// One move from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Root,
    Field(String),
    Variant(String),
    Item(usize),
    /// Into a part that a path does not spell, such as the contents of an option.
    Inner,
    /// Into a task, state or other registered type. `name` is empty for a kind with one type.
    Record {
        kind: String,
        name: String,
    },
}

impl Step {
    pub(super) fn record(kind: &str, name: &str) -> Self {
        Self::Record { kind: kind.to_owned(), name: name.to_owned() }
    }
}

/// The lists that lead to a field, each with a position in it, and then that field. It is for code
/// that does not go through serde, and costs nothing until there is an error to place.
pub(crate) type FieldPath<'a> = (&'a [(&'static str, usize)], &'static str);

/// Innermost first.
pub(super) fn steps_out((lists, field): FieldPath<'_>) -> impl Iterator<Item = Step> {
    let lists =
        lists.iter().rev().flat_map(|&(list, at)| [Step::Item(at), Step::Field(list.to_owned())]);
    std::iter::once(Step::Field(field.to_owned())).chain(lists)
}

/// The steps to a value, each with the Rust type that it leads to where that is known.
///
/// It is built as the stack unwinds, so the innermost step comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place(Vec<(Step, Option<&'static str>)>);

impl Place {
    pub(super) fn enclose(&mut self, step: Step, rust_type: Option<&'static str>) {
        if step != Step::Inner {
            self.0.push((step, rust_type));
        }
    }

    /// The position of the innermost registered type or, failing that, of the root.
    fn owner(&self) -> usize {
        let is_owner = |step: &Step| matches!(step, Step::Record { .. } | Step::Root);
        self.0.iter().position(|(step, _)| is_owner(step)).unwrap_or(self.0.len())
    }

    /// The registered name of the innermost type, or its Rust name if it has none.
    pub(crate) fn type_name(&self) -> Option<&str> {
        match self.0.get(self.owner())? {
            (Step::Record { name, .. }, _) if !name.is_empty() => Some(name),
            (Step::Record { kind, .. }, rust_type) => Some(rust_type.unwrap_or(kind)),
            (_, rust_type) => *rust_type,
        }
    }

    /// The path from the innermost type to the value.
    pub(crate) fn field(&self) -> String {
        spell(&self.0[..self.owner()])
    }

    /// The path from the root to the value.
    pub(crate) fn whole(&self) -> String {
        spell(&self.0)
    }
}

fn spell(steps: &[(Step, Option<&'static str>)]) -> String {
    // A path into runaway nesting helps nobody at full length.
    const LONGEST: usize = 48;
    let mut text = String::new();
    for (step, _) in steps.iter().rev().take(LONGEST) {
        let (dot, colons) = if text.is_empty() { ("", "") } else { (".", "::") };
        let _ = match step {
            Step::Field(name) => write!(text, "{dot}{name}"),
            Step::Variant(name) => write!(text, "{colons}{name}"),
            Step::Item(index) => write!(text, "[{index}]"),
            Step::Root | Step::Inner | Step::Record { .. } => Ok(()),
        };
    }
    if steps.len() > LONGEST {
        text.push_str("...");
    }
    text
}

/// Reads like ``task `Walk`, field `to.x` (`i32` in `Point`), at `guards[3].mind` ``.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.owner();
        match self.0.get(owner) {
            Some((Step::Record { kind, name }, _)) if !name.is_empty() => {
                write!(f, "{kind} `{name}`")?;
            }
            Some((Step::Record { kind, .. }, Some(rust))) => write!(f, "{kind} `{rust}`")?,
            Some((Step::Record { kind, .. }, None)) => f.write_str(kind)?,
            Some((_, Some(rust))) => write!(f, "`{rust}`")?,
            _ => f.write_str("the saved value")?,
        }
        if owner > 0 {
            write!(f, ", field `{}`", self.field())?;
            let inner = self.0[0].1;
            let outer = self.0[1..owner].iter().find_map(|(_, rust_type)| *rust_type);
            match (inner, outer) {
                (Some(inner), Some(outer)) => write!(f, " (`{inner}` in `{outer}`)")?,
                (Some(inner), None) => write!(f, " (`{inner}`)")?,
                (None, Some(outer)) => write!(f, " (in `{outer}`)")?,
                (None, None) => {}
            }
        }
        match spell(&self.0[owner..]) {
            outside if outside.is_empty() => Ok(()),
            outside => write!(f, ", at `{outside}`"),
        }
    }
}
