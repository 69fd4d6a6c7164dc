//! A value of any type, as a parameter or a variable holds it.

use serde::{Deserialize, Serialize};

use crate::time::Nanos;

/// These names are part of the save format. Floats are kept as their bits, so that no format rounds them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Datum {
    #[default]
    Absent,
    Bool(bool),
    Whole(i128),
    /// A whole number above `i128::MAX`.
    Huge(u128),
    Single(u32),
    Float(u64),
    Text(String),
    /// Text that is also a duration.
    Time(String, Nanos),
    List(Vec<Datum>),
    Table(Vec<(Datum, Datum)>),
    /// A `Some` round `Absent`, or round another of these. Any other `Some` is just its contents.
    Some(Box<Datum>),
    /// What is within it is spelt as serde gives it, and not as a file has it.
    FromCode(Box<Datum>),
    /// Only in a template: a binding or an expression.
    Hole(String),
}
