//! The only file that names bincode. `docs/save-format.md` specifies the bytes that it makes.
//!
//! bincode encodes each number, character and length. Its serde walk is not used for saves,
//! because that trusts lengths and has no depth limit.

use bincode::config::{legacy, standard};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::Serialize;

use crate::save::error::SaveError;

/// The largest number that is written as one byte.
const LARGEST_SMALL: u8 = 250;

/// A number, `bool` or `char`. Most values in a save are one byte long, and skip bincode's call.
pub(in crate::save) trait Primitive:
    bincode::Encode + bincode::Decode<()> + Copy
{
    fn to_small(self) -> Option<u8> {
        None
    }

    fn from_small(_byte: u8) -> Option<Self> {
        None
    }
}

macro_rules! small {
    ($($type:ty),* : |$value:ident| $to:expr, |$byte:ident| $from:expr) => {$(
        impl Primitive for $type {
            #[inline]
            fn to_small(self) -> Option<u8> {
                let $value = self;
                $to
            }

            #[inline]
            fn from_small($byte: u8) -> Option<Self> {
                $from
            }
        }
    )*};
}

small!(bool: |value| Some(value.into()), |byte| (byte <= 1).then_some(byte == 1));
small!(u8: |value| Some(value), |byte| Some(byte));
small!(u16, u32, u64, u128:
    |value| (value <= LARGEST_SMALL.into()).then_some(value as u8),
    |byte| (byte <= LARGEST_SMALL).then_some(byte.into())
);
impl Primitive for i8 {}
impl Primitive for i16 {}
impl Primitive for i32 {}
impl Primitive for i64 {}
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

#[inline]
pub(in crate::save) fn put(out: &mut Vec<u8>, value: impl Primitive) {
    match value.to_small() {
        Some(byte) => out.push(byte),
        None => put_any(out, value),
    }
}

#[inline(never)]
fn put_any(out: &mut Vec<u8>, value: impl Primitive) {
    bincode::encode_into_writer(value, Append(out), standard()).expect("a Vec takes any primitive");
}

#[inline]
pub(in crate::save) fn put_len(out: &mut Vec<u8>, len: usize) {
    put(out, len as u64);
}

pub(in crate::save) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_len(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// Leaves room for a length that is not known yet, and says where.
#[inline]
pub(in crate::save) fn reserve_len(out: &mut Vec<u8>) -> usize {
    out.push(0);
    out.len() - 1
}

/// Fills in a reserved length, moving what follows if it needs more than one byte.
#[inline]
pub(in crate::save) fn fill_len(out: &mut Vec<u8>, reserved: usize, len: usize) {
    match (len as u64).to_small() {
        Some(byte) => out[reserved] = byte,
        None => fill_long_len(out, reserved, len),
    }
}

fn fill_long_len(out: &mut Vec<u8>, reserved: usize, len: usize) {
    let mut bytes = [0; 9];
    let size = bincode::encode_into_slice(len as u64, &mut bytes, standard());
    let size = size.expect("a `u64` takes at most nine bytes");
    out.splice(reserved..=reserved, bytes[..size].iter().copied());
}

/// The primitive at the start of `bytes` and its size, or why there is none.
#[inline]
pub(in crate::save) fn take<T: Primitive>(bytes: &[u8]) -> Result<(T, usize), &'static str> {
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
