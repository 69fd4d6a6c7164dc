//! Loading a number as another numeric type, only when no digit is lost.

use std::fmt;

use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;

#[derive(Clone, Copy)]
pub(super) enum Number {
    Unsigned(u128),
    Negative(i128),
    Float(f64),
}

impl Number {
    /// Reads the value, or nothing if it is not a number.
    pub(super) fn take(reader: Reader<'_>) -> Result<Option<Self>, SaveError> {
        let cursor = &reader.decoder.cursor;
        Ok(Some(match reader.shape.tag {
            Tag::U8 => Self::Unsigned(cursor.take::<u8>()?.into()),
            Tag::U16 => Self::Unsigned(cursor.take::<u16>()?.into()),
            Tag::U32 => Self::Unsigned(cursor.take::<u32>()?.into()),
            Tag::U64 => Self::Unsigned(cursor.take::<u64>()?.into()),
            Tag::U128 => Self::Unsigned(cursor.take()?),
            Tag::I8 => Self::signed(cursor.take::<i8>()?.into()),
            Tag::I16 => Self::signed(cursor.take::<i16>()?.into()),
            Tag::I32 => Self::signed(cursor.take::<i32>()?.into()),
            Tag::I64 => Self::signed(cursor.take::<i64>()?.into()),
            Tag::I128 => Self::signed(cursor.take()?),
            Tag::F32 => Self::Float(cursor.take::<f32>()?.into()),
            Tag::F64 => Self::Float(cursor.take()?),
            _ => return Ok(None),
        }))
    }

    /// Reads a number that was saved as some other type than `wanted`.
    #[cold]
    pub(super) fn convert<T>(
        reader: Reader<'_>,
        wanted: Tag,
        fit: fn(Self) -> Option<T>,
    ) -> Result<T, SaveError> {
        let number = Self::take(reader)?.ok_or_else(|| reader.mismatch(wanted))?;
        fit(number).ok_or_else(|| {
            SaveError::needs_migration(format_args!(
                "the saved {} {number} does not fit {} exactly",
                reader.shape.tag.words(),
                wanted.words(),
            ))
        })
    }

    fn signed(value: i128) -> Self {
        u128::try_from(value).map_or(Self::Negative(value), Self::Unsigned)
    }

    pub(super) fn integer<T: TryFrom<u128> + TryFrom<i128>>(self) -> Option<T> {
        match self {
            Self::Unsigned(value) => value.try_into().ok(),
            Self::Negative(value) => value.try_into().ok(),
            // The casts saturate, so the range comes first. It also rules out NaN.
            Self::Float(value) if value.fract() != 0.0 => None,
            Self::Float(value) if (0.0..u128::MAX as f64).contains(&value) => {
                (value as u128).try_into().ok()
            }
            Self::Float(value) if (i128::MIN as f64..0.0).contains(&value) => {
                (value as i128).try_into().ok()
            }
            Self::Float(_) => None,
        }
    }

    pub(super) fn double(self) -> Option<f64> {
        let (magnitude, sign) = match self {
            Self::Float(value) => return Some(value),
            Self::Unsigned(value) => (value, 1.0),
            Self::Negative(value) => (value.unsigned_abs(), -1.0),
        };
        let spare_bits = magnitude.leading_zeros() + magnitude.trailing_zeros();
        (spare_bits + f64::MANTISSA_DIGITS >= u128::BITS).then_some(magnitude as f64 * sign)
    }

    pub(super) fn single(self) -> Option<f32> {
        let value = self.double()?;
        (value.is_nan() || f64::from(value as f32) == value).then_some(value as f32)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(value) => value.fmt(f),
            Self::Negative(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
