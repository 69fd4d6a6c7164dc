//! What a goal or an action needs of a fact, and what an action does to one.
//!
//! A fact is a whole number from 0 to 255. False is 0, and true is 1.

use std::fmt;
use std::ops::{RangeFrom, RangeInclusive, RangeToInclusive};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The values of a fact that will do. It converts from `true`, `3`, `2..`, `..=4` and `2..=4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub(super) least: u8,
    pub(super) most: u8,
    /// It was given as `true` or `false`, which says nothing clear of a count.
    pub(super) is_flag: bool,
}

impl Need {
    #[inline]
    pub(super) fn is_met_by(self, value: u8) -> bool {
        self.least <= value && value <= self.most
    }
}

macro_rules! needs {
    ($($type:ty: |$it:ident| $least:expr, $most:expr;)*) => {$(
        impl From<$type> for Need {
            fn from($it: $type) -> Self {
                Self { least: $least, most: $most, is_flag: false }
            }
        }
    )*};
}

impl From<bool> for Need {
    fn from(flag: bool) -> Self {
        Self { is_flag: true, ..u8::from(flag).into() }
    }
}

needs! {
    u8: |it| it, it;
    RangeFrom<u8>: |it| it.start, u8::MAX;
    RangeToInclusive<u8>: |it| 0, it.end;
    RangeInclusive<u8>: |it| *it.start(), *it.end();
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Set(u8),
    /// It stops at 255.
    Add(u8),
    /// Its action needs at least so much.
    Take(u8),
}

impl Effect {
    #[inline]
    pub(super) fn on(self, value: u8) -> u8 {
        match self {
            Self::Set(new) => new,
            Self::Add(more) => value.saturating_add(more),
            Self::Take(less) => value.saturating_sub(less),
        }
    }

    /// Whether a fact that was `before` and is `now` has gone its way.
    pub(super) fn shows(self, before: u8, now: u8) -> bool {
        match self {
            _ if now == self.on(before) => true,
            Self::Set(_) => false,
            Self::Add(_) => now > before,
            Self::Take(_) => now < before,
        }
    }

    /// Whether it can bring `value`, which does not meet `need`, closer to that or past it.
    #[inline]
    pub(super) fn helps(self, value: u8, need: Need) -> bool {
        match self {
            Self::Set(new) if value < need.least => new > value,
            Self::Set(new) => new < value,
            Self::Add(more) => more > 0 && value < need.least,
            Self::Take(less) => less > 0 && value > need.most,
        }
    }
}

/// As a data file writes it.
impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.least, self.most) {
            (least, most) if least == most => write!(f, "{least}"),
            (least, u8::MAX) => write!(f, ">= {least}"),
            (0, most) => write!(f, "<= {most}"),
            (least, most) => write!(f, "{least} to {most}"),
        }
    }
}

impl fmt::Display for WrittenEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.effect {
            Effect::Set(new) => write!(f, "{new}"),
            Effect::Add(more) => write!(f, "+= {more}"),
            Effect::Take(less) => write!(f, "-= {less}"),
        }
    }
}

/// The first of `signs` that `text` starts with, and the number after it.
fn signed<'s>(text: &str, signs: &[&'s str]) -> Option<(&'s str, u8)> {
    let sign = signs.iter().find(|&&sign| text.trim_start().starts_with(sign))?;
    let number = text.trim_start()[sign.len()..].trim();
    // `parse` would read "+1" as 1, though whoever wrote that meant to add.
    Some((sign, number.parse().ok().filter(|_| !number.starts_with('+'))?))
}

fn parse_need(text: &str) -> Option<Need> {
    if let Ok(flag) = text.parse::<bool>() {
        return Some(flag.into());
    }
    if let Some((least, most)) = text.split_once(" to ") {
        return Some((least.trim().parse().ok()?..=most.trim().parse().ok()?).into());
    }
    Some(match signed(text, &[">=", "<=", "==", ">", "<", ""])? {
        (">=", least) => (least..).into(),
        (">", below) => (below.checked_add(1)?..).into(),
        ("<=", most) => (..=most).into(),
        ("<", above) => (..=above.checked_sub(1)?).into(),
        (_, exactly) => exactly.into(),
    })
}

/// An effect as a file or a save holds it.
#[derive(Clone, Copy)]
pub(super) struct WrittenEffect {
    pub(super) effect: Effect,
    /// As for a [`Need`].
    pub(super) is_flag: bool,
}

fn parse_effect(text: &str) -> Option<WrittenEffect> {
    if let Ok(flag) = text.parse::<bool>() {
        return Some(WrittenEffect { effect: Effect::Set(flag.into()), is_flag: true });
    }
    let effect = match signed(text, &["+=", "-=", ""])? {
        ("+=", more) => Effect::Add(more),
        ("-=", less) => Effect::Take(less),
        (_, new) => Effect::Set(new),
    };
    Some(WrittenEffect { effect, is_flag: false })
}

/// Reads a flag, a number or text, all as text.
struct AsText(&'static str);

impl de::Visitor<'_> for AsText {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<String, E> {
        Ok(flag.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }
}

macro_rules! saved_as_text {
    ($($type:ty, $parse:ident, $expected:literal;)*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(&self.to_string())
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let text = match from.is_human_readable() {
                    true => from.deserialize_any(AsText($expected))?,
                    false => String::deserialize(from)?,
                };
                $parse(&text).ok_or_else(|| de::Error::custom(format_args!("expected {}, found `{text}`", $expected)))
            }
        }
    )*};
}

saved_as_text! {
    Need, parse_need, "true, false, a number from 0 to 255, or text such as \">= 2\" or \"2 to 4\"";
    WrittenEffect, parse_effect, "true, false, a number from 0 to 255, or text such as \"+= 1\" or \"-= 2\"";
}
