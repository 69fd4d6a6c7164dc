//! The only file that names bincode. `docs/save-format.md` specifies the bytes that it makes.
//!
//! bincode encodes each number, character and length. Its serde walk is not used for saves,
//! because that trusts lengths and has no depth limit.

use bincode::config::{legacy, standard};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::save::error::SaveError;

/// The largest number that is written as one byte.
const LARGEST_SMALL: u8 = 250;

/// It is followed by two bytes.
const TWO_BYTES: u8 = 251;

/// A number, `bool` or `char`. Most integers in a save are small, and skip bincode's call.
pub(crate) trait Primitive: bincode::Encode + bincode::Decode<()> + Copy {
    /// What is written for it as a varint, if that is how it is written and it fits.
    #[inline(always)]
    fn to_short(self) -> Option<u16> {
        None
    }

    #[inline(always)]
    fn from_short(_short: u16) -> Option<Self> {
        None
    }
}

macro_rules! short {
    ($($type:ty),* : |$value:ident| $to:expr, |$short:ident| $from:expr) => {$(
        impl Primitive for $type {
            #[inline(always)]
            fn to_short(self) -> Option<u16> {
                let $value = self;
                $to
            }

            #[inline(always)]
            fn from_short($short: u16) -> Option<Self> {
                $from
            }
        }
    )*};
}

short!(bool: |value| Some(value.into()), |short| (short <= 1).then_some(short == 1));
// A `u8` is one byte whatever its value, and looks like a varint only while it is small.
short!(u8: |value| (value <= LARGEST_SMALL).then_some(value.into()), |short| Some(short as u8));
short!(u32, u64, u128: |value| value.try_into().ok(), |short| Some(short.into()));
short!(u16: |value| Some(value), |short| Some(short));
// The sign goes in the lowest bit.
short!(i32, i64:
    |value| i16::try_from(value).ok().map(|value| (value << 1 ^ value >> 15) as u16),
    |short| Some(((short >> 1) as i16 ^ -((short & 1) as i16)).into())
);

impl Primitive for i8 {}
impl Primitive for i16 {}
impl Primitive for i128 {}
impl Primitive for f32 {}
impl Primitive for f64 {}
impl Primitive for char {}

struct Append<'a>(&'a mut Vec<u8>);

impl Writer for Append<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

#[inline(always)]
pub(crate) fn put(out: &mut Vec<u8>, value: impl Primitive) {
    match value.to_short().map(u16::to_le_bytes) {
        Some([byte @ ..=LARGEST_SMALL, 0]) => out.push(byte),
        Some([low, high]) => out.extend_from_slice(&[TWO_BYTES, low, high]),
        None => put_any(out, value),
    }
}

#[inline(never)]
fn put_any(out: &mut Vec<u8>, value: impl Primitive) {
    bincode::encode_into_writer(value, Append(out), standard()).expect("a Vec takes any primitive");
}

#[inline]
pub(crate) fn put_len(out: &mut Vec<u8>, len: usize) {
    put(out, len as u64);
}

pub(crate) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_len(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// Leaves room for a length that is not known yet, and says where.
#[inline]
pub(crate) fn reserve_len(out: &mut Vec<u8>) -> usize {
    out.push(0);
    out.len() - 1
}

/// Fills in a reserved length, moving what follows if it needs more than one byte.
#[inline]
pub(crate) fn fill_len(out: &mut Vec<u8>, reserved: usize, len: usize) {
    match u8::try_from(len) {
        Ok(byte @ ..=LARGEST_SMALL) => out[reserved] = byte,
        _ => fill_long_len(out, reserved, len),
    }
}

fn fill_long_len(out: &mut Vec<u8>, reserved: usize, len: usize) {
    let mut bytes = [0; 9];
    let size = bincode::encode_into_slice(len as u64, &mut bytes, standard());
    let size = size.expect("a `u64` takes at most nine bytes");
    out.splice(reserved..=reserved, bytes[..size].iter().copied());
}

/// The primitive at the start of `bytes` and its size, if it is a short one.
#[inline(always)]
pub(crate) fn take_short<T: Primitive>(bytes: &[u8]) -> Option<(T, usize)> {
    match *bytes {
        [byte @ ..=LARGEST_SMALL, ..] => Some((T::from_short(byte.into())?, 1)),
        [TWO_BYTES, low, high, ..] if size_of::<T>() > 1 => {
            Some((T::from_short(u16::from_le_bytes([low, high]))?, 3))
        }
        _ => None,
    }
}

/// The primitive at the start of `bytes` and its size, or why there is none.
#[inline]
pub(crate) fn take<T: Primitive>(bytes: &[u8]) -> Result<(T, usize), &'static str> {
    bincode::decode_from_slice(bytes, standard()).map_err(|error| match error {
        DecodeError::UnexpectedEnd { .. } => "the data ends early",
        _ => "the bytes there are not a value of the recorded kind",
    })
}

/// The little-endian bytes of a value made of fixed-size numbers.
pub(crate) fn fixed_bytes<const N: usize>(value: &impl Serialize) -> Result<[u8; N], SaveError> {
    let mut bytes = [0; N];
    match bincode::serde::encode_into_slice(value, &mut bytes, legacy()) {
        Ok(size) if size == N => Ok(bytes),
        _ => Err(SaveError::unsaveable(format_args!("the value is not {N} bytes long"))),
    }
}

/// A value of the library's own as plain bincode, with no shape.
pub(crate) fn plain_bytes(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, standard()).expect("a Vec takes any plain value")
}

/// The type must hold no string, whose length bincode would trust, and must not hold itself.
pub(crate) fn from_plain_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (value, size) = bincode::serde::decode_from_slice(bytes, standard()).ok()?;
    (size == bytes.len()).then_some(value)
}
