//! A value of any type, as a parameter or a variable holds it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::address::Address;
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
    /// Apart from other numbers, so that it can be translated when its agent moves.
    Address(Address),
}

/// Much as a file would have it.
impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("none"),
            Self::Bool(flag) => flag.fmt(f),
            Self::Whole(whole) => whole.fmt(f),
            Self::Huge(whole) => whole.fmt(f),
            Self::Address(address) => address.fmt(f),
            Self::Single(bits) => f32::from_bits(*bits).fmt(f),
            Self::Float(bits) => f64::from_bits(*bits).fmt(f),
            Self::Text(text) | Self::Time(text, _) | Self::Hole(text) => f.write_str(text),
            Self::Some(inner) | Self::FromCode(inner) => inner.fmt(f),
            Self::List(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Table(entries) => write!(
                f,
                "{{ {} }}",
                Vec::from_iter(entries.iter().map(|(key, it)| format!("{key} = {it}"))).join(", ")
            ),
        }
    }
}
