//! The frame around a save: magic number, format version, length and checksum.

use std::ops::Range;

use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::save::error::{SaveError, SaveErrorKind};
use crate::save::limits::Limits;

const MAGIC: &[u8; 8] = b"NPCMIND\0";
pub(crate) const FORMAT_VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();
pub(crate) const CHECKSUM: usize = size_of::<u64>();

/// The header, for the tables to be appended to. Its size is not filled in yet.
pub(crate) fn start() -> Vec<u8> {
    // Room for the whole save of a usual mind.
    let mut head = Vec::with_capacity(768);
    head.extend_from_slice(MAGIC);
    head.extend_from_slice(&FORMAT_VERSION.to_le_bytes());
    head.extend_from_slice(&[0; size_of::<u64>()]);
    head
}

/// Fills in and returns the size of a save whose value takes `value` bytes.
pub(crate) fn set_size(head: &mut [u8], value: usize) -> usize {
    let size = head.len() + value + CHECKSUM;
    head[HEADER - size_of::<u64>()..HEADER].copy_from_slice(&(size as u64).to_le_bytes());
    size
}

pub(crate) fn checksum(mut head: Vec<u8>, value: &[u8]) -> u64 {
    // One call is quicker than a stream, where joining the two costs no allocation.
    if value.len() <= head.capacity() - head.len() {
        head.extend_from_slice(value);
        return xxh64(&head, 0);
    }
    let mut hasher = Xxh64::new(0);
    hasher.update(&head);
    hasher.update(value);
    hasher.digest()
}

/// A whole save, built in the buffer of its value, which may be too large to copy.
pub(crate) fn seal(head: Vec<u8>, mut bytes: Vec<u8>) -> Vec<u8> {
    let value = bytes.len();
    bytes.reserve_exact(head.len() + CHECKSUM);
    bytes.resize(head.len() + value, 0);
    bytes.copy_within(..value, head.len());
    bytes[..head.len()].copy_from_slice(&head);
    bytes.extend_from_slice(&xxh64(&bytes, 0).to_le_bytes());
    bytes.shrink_to_fit();
    bytes
}

/// Checks the frame, and says where the contents lie.
pub(crate) fn open(bytes: &[u8], limits: &Limits) -> Result<Range<usize>, SaveError> {
    let size = bytes.len();
    if let Some(offset) = bytes.iter().zip(MAGIC).position(|(found, wanted)| found != wanted) {
        let cause = format_args!("not an npc-mind save: byte {offset} is not the magic number's");
        return Err(SaveError::new(SaveErrorKind::NotASave, cause));
    }
    limits.check_bytes(size as u64)?;
    if size < HEADER + CHECKSUM {
        return Err(SaveError::damaged(size, "the save is cut short before its contents"));
    }

    let version = u32::from_le_bytes(field(bytes, MAGIC.len()));
    if version > FORMAT_VERSION {
        let cause = format_args!(
            "the save has format version {version}, newer than version {FORMAT_VERSION}, which \
             this build reads"
        );
        return Err(SaveError::new(SaveErrorKind::Newer, cause));
    }
    if version == 0 {
        return Err(SaveError::damaged(MAGIC.len(), "there is no format version 0"));
    }

    let stated = u64::from_le_bytes(field(bytes, HEADER - size_of::<u64>()));
    if stated > size as u64 {
        return Err(SaveError::damaged(
            size,
            format_args!("the save is cut short of {stated} bytes"),
        ));
    }
    if stated < size as u64 {
        let cause = format_args!("the save should end there, but is {size} bytes long");
        return Err(SaveError::damaged(stated as usize, cause));
    }

    let end = size - CHECKSUM;
    if xxh64(&bytes[..end], 0) != stored_checksum(bytes) {
        return Err(SaveError::damaged(end, "the checksum does not match the bytes before it"));
    }
    Ok(HEADER..end)
}

/// The checksum at the end of a sealed save.
pub(crate) fn stored_checksum(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(field(bytes, bytes.len() - CHECKSUM))
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[offset + index])
}
