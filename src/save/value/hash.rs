//! Hashes by which to know a value again.

use xxhash_rust::xxh64::xxh64;

use crate::save::bridge::Purpose;
use crate::save::format1::read::{Decoder, Head, Reader};
use crate::save::format1::tag::Tag;
use crate::save::format1::write;
use crate::save::{Limits, Options, Payload, SaveError};

/// For comparing values within one process. It is `None` if `value` cannot be saved.
pub(crate) fn comparison_hash(value: &dyn Payload) -> Option<u128> {
    let bytes = write::encode_payload(value, Limits::default(), Purpose::Comparison).ok()?;
    Some(u128::from(xxh64(&bytes, 0)) << 64 | u128::from(xxh64(&bytes, 1)))
}

/// For comparing values across a patch, so it is part of the save format. It does not change when
/// fields are reordered, when a number changes its type, or with a field that is zero or empty.
///
/// It is 0 for a value with nothing else in it, and for one that cannot be saved.
pub(crate) fn value_hash(value: &dyn Payload) -> u64 {
    let hash = || {
        let bytes = write::encode_payload(value, Limits::default(), Purpose::Save)?;
        hash(Reader::root(&Decoder::open(&bytes, &Options::new())?)?)
    };
    hash().unwrap_or(0)
}

fn hash(reader: Reader<'_>) -> Result<u64, SaveError> {
    let mut value = reader.open_head()?;
    let mut total = match value.head {
        Head::Bool(false)
        | Head::Text("")
        | Head::Bytes([])
        | Head::Unsigned(0)
        | Head::Float(0) => 0,
        Head::Word("Some") => 1,
        Head::Word(_) | Head::Parts(_) | Head::List(0) => 0,
        Head::Float(bits) => xxh64(f64::from_bits(bits).to_string().as_bytes(), 0),
        head => xxh64(head.text(value.tag(), usize::MAX).as_bytes(), 0),
    };
    let (mut fields, mut position) = (value.field_names(), 0_u64);
    while let Some(part) = value.next_part()? {
        let place = if value.tag() == Tag::Struct { 0 } else { position };
        let (name, part) = (fields.next().unwrap_or_default(), hash(part)?);
        if part != 0 {
            total = total.wrapping_add(xxh64(name.as_bytes(), part ^ place.rotate_left(32)));
        }
        position += 1;
    }
    Ok(total)
}
