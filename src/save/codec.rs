//! The only file that names bincode. `docs/save-format.md` specifies the bytes that it makes.
//!
//! bincode encodes each number, character and length. Its serde walk is not used for saves,
//! because that trusts lengths and has no depth limit.

use bincode::config::{legacy, standard};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::Serialize;

use super::error::SaveError;

/// A number, `bool` or `char`.
pub(super) trait Primitive: bincode::Encode + bincode::Decode<()> + Copy {}

impl<T: bincode::Encode + bincode::Decode<()> + Copy> Primitive for T {}

struct Append<'a>(&'a mut Vec<u8>);

impl Writer for Append<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }
}

#[inline]
pub(super) fn put(out: &mut Vec<u8>, value: impl Primitive) {
    bincode::encode_into_writer(value, Append(out), standard()).expect("a Vec takes any primitive");
}

#[inline]
pub(super) fn put_len(out: &mut Vec<u8>, len: usize) {
    put(out, len as u64);
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_len(out, bytes.len());
    out.extend_from_slice(bytes);
}

/// Leaves room for a length that is not known yet, and says where.
#[inline]
pub(super) fn reserve_len(out: &mut Vec<u8>) -> usize {
    out.push(0);
    out.len() - 1
}

/// Fills in a reserved length, moving what follows if it needs more than one byte.
#[inline]
pub(super) fn fill_len(out: &mut Vec<u8>, reserved: usize, len: usize) {
    let end = out.len();
    put_len(out, len);
    let extra = out.len() - end - 1;
    if extra == 0 {
        out[reserved] = out[end];
    } else {
        out[reserved + 1..].rotate_right(extra + 1);
        out.remove(reserved);
    }
    out.truncate(end + extra);
}

/// The primitive at the start of `bytes` and its size, or why there is none.
#[inline]
pub(super) fn take<T: Primitive>(bytes: &[u8]) -> Result<(T, usize), &'static str> {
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
