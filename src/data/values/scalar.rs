//! What an expression computes with, and its arithmetic.
//!
//! It uses only whole numbers and the basic operations of IEEE 754, which every platform rounds alike.

use std::cmp::Ordering;

use xxhash_rust::xxh64::xxh64;

use crate::datum::Datum;
use crate::time::Nanos;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    /// An `Option` that is `None`, a field of another variant, a NaN, or a sum that has no answer.
    Absent,
    Bool(bool),
    Whole(i128),
    /// It is compared at its own precision, so that a field which was set to 0.3 equals 0.3.
    Single(f32),
    Float(f64),
    /// In nanoseconds.
    Time(i128),
    /// The hash of a text or of a variant's name, so that nothing is borrowed or allocated.
    Text(u64),
    /// A list, a map or a struct, with how many items it has.
    Many(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Not,
    Negate,
    Abs,
    Count,
    Floor,
    Min,
    Max,
}

impl Scalar {
    pub(super) fn text(text: &str) -> Self {
        Self::Text(xxh64(text.as_bytes(), 0))
    }

    #[inline]
    pub(super) fn float(number: f64) -> Self {
        if number.is_nan() { Self::Absent } else { Self::Float(number) }
    }

    #[inline]
    pub(super) fn single(number: f32) -> Self {
        if number.is_nan() { Self::Absent } else { Self::Single(number) }
    }

    pub(super) fn of(datum: &Datum) -> Self {
        match datum {
            Datum::Absent | Datum::Some(_) | Datum::Hole(_) => Self::Absent,
            &Datum::Bool(flag) => Self::Bool(flag),
            &Datum::Whole(whole) => Self::Whole(whole),
            Datum::Address(address) => Self::Whole(address.id().into()),
            &Datum::Huge(whole) => Self::Float(whole as f64),
            &Datum::Single(bits) => Self::single(f32::from_bits(bits)),
            &Datum::Float(bits) => Self::float(f64::from_bits(bits)),
            Datum::Text(text) => Self::text(text),
            Datum::Time(_, time) => Self::Time(time.count().into()),
            Datum::List(items) => Self::Many(items.len()),
            Datum::FromCode(inner) => Self::of(inner),
            Datum::Table(entries) => match &entries[..] {
                [(Datum::Text(a), Datum::Whole(secs)), (Datum::Text(b), Datum::Whole(nanos))]
                    if a == "secs" && b == "nanos" =>
                {
                    Self::Time(secs.saturating_mul(1_000_000_000).saturating_add(*nanos))
                }
                // A variant that holds something.
                [(Datum::Text(name), _)] if name.starts_with(char::is_uppercase) => {
                    Self::text(name)
                }
                _ => Self::Many(entries.len()),
            },
        }
    }

    /// A duration below zero becomes zero. Loading has ruled out text, lists and tables.
    pub(super) fn to_datum(self) -> Datum {
        match self {
            Self::Absent | Self::Text(_) | Self::Many(_) => Datum::Absent,
            Self::Bool(flag) => Datum::Bool(flag),
            Self::Whole(whole) => Datum::Whole(whole),
            Self::Single(number) => Datum::Single(number.to_bits()),
            Self::Float(number) => Datum::Float(number.to_bits()),
            Self::Time(nanos) => {
                let time = Nanos::saturating(nanos.max(0).unsigned_abs());
                Datum::Time(format!("{}ns", time.count()), time)
            }
        }
    }

    #[inline]
    pub(super) fn number(self) -> Option<f64> {
        match self {
            // The narrow conversion is much the quicker.
            Self::Whole(whole) => {
                Some(i64::try_from(whole).map_or_else(|_| whole as f64, |it| it as f64))
            }
            Self::Single(number) => Some(number.into()),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    #[inline]
    fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Whole(a), Self::Whole(b)) | (Self::Time(a), Self::Time(b)) => Some(a.cmp(&b)),
            (Self::Single(a), Self::Float(b)) => a.partial_cmp(&(b as f32)),
            (Self::Float(a), Self::Single(b)) => (a as f32).partial_cmp(&b),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }

    #[inline]
    pub(super) fn equals(self, other: Self) -> bool {
        self.order(other)
            .map_or_else(|| self == other && !matches!(self, Self::Many(_)), Ordering::is_eq)
    }

    #[inline]
    pub(super) fn is_true(self) -> bool {
        matches!(self, Self::Bool(true))
    }
}

impl Operator {
    #[inline]
    pub(super) fn apply(self, a: Scalar, b: Scalar) -> Scalar {
        let is = |test: fn(Ordering) -> bool| Scalar::Bool(a.order(b).is_some_and(test));
        match self {
            Self::Or => Scalar::Bool(a.is_true() || b.is_true()),
            Self::And => Scalar::Bool(a.is_true() && b.is_true()),
            Self::Equal => Scalar::Bool(a.equals(b)),
            Self::Unequal => Scalar::Bool(!a.equals(b)),
            Self::Less => is(Ordering::is_lt),
            Self::AtMost => is(Ordering::is_le),
            Self::Greater => is(Ordering::is_gt),
            Self::AtLeast => is(Ordering::is_ge),
            _ => self.calculate(a, b).unwrap_or(Scalar::Absent),
        }
    }

    fn calculate(self, a: Scalar, b: Scalar) -> Option<Scalar> {
        use Scalar::{Time, Whole};
        let exactly = |a: i128, b: i128| match self {
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            _ => a.checked_rem_euclid(b),
        };
        let roughly = |a: f64, b: f64| match self {
            Self::Add => Some(a + b),
            Self::Subtract => Some(a - b),
            Self::Multiply => Some(a * b),
            _ if b == 0.0 => None,
            Self::Divide => Some(a / b),
            _ => Some(a.rem_euclid(b)),
        };
        match (a, self, b) {
            (Time(a), Self::Divide, Time(b)) => roughly(a as f64, b as f64).map(Scalar::float),
            (Time(a), Self::Add | Self::Subtract | Self::Remainder, Time(b))
            | (Time(a), Self::Multiply | Self::Divide, Whole(b))
            | (Whole(a), Self::Multiply, Time(b)) => exactly(a, b).map(Time),
            (Time(time), Self::Multiply | Self::Divide, factor)
            | (factor, Self::Multiply, Time(time)) => roughly(time as f64, factor.number()?)
                .filter(fits_whole)
                .map(|it| Time(it.round() as i128)),
            (Whole(a), _, Whole(b)) if self != Self::Divide => exactly(a, b).map(Whole),
            _ => roughly(a.number()?, b.number()?).map(Scalar::float),
        }
    }
}

fn fits_whole(number: &f64) -> bool {
    number.abs() < i128::MAX as f64
}

impl Function {
    /// Only `min` and `max` read `b`.
    pub(super) fn apply(self, a: Scalar, b: Scalar) -> Scalar {
        let negated = || Operator::Multiply.apply(a, Scalar::Whole(-1));
        match (self, a) {
            (Self::Not, _) => Scalar::Bool(!a.is_true()),
            (Self::Negate, Scalar::Single(number)) => Scalar::Single(-number),
            (Self::Negate, _) => negated(),
            (Self::Abs, _) => Self::Max.apply(a, Self::Negate.apply(a, b)),
            (Self::Count, Scalar::Many(count)) => Scalar::Whole(count as i128),
            (Self::Count, _) => Scalar::Absent,
            (Self::Floor, Scalar::Whole(_)) => a,
            (Self::Floor, _) => a
                .number()
                .filter(fits_whole)
                .map_or(Scalar::Absent, |it| Scalar::Whole(it.floor() as i128)),
            (Self::Min | Self::Max, _) => match a.order(b) {
                Some(order) if order.is_le() == (self == Self::Min) => a,
                Some(_) => b,
                None => Scalar::Absent,
            },
        }
    }
}
