//! Saves made by hand, from `docs/save-format.md`, with a valid checksum.
#![allow(dead_code, reason = "each program that includes it uses its own part")]

const HEADER: usize = 20;

pub fn seal(contents: &[u8]) -> Vec<u8> {
    let size = (HEADER + contents.len() + 8) as u64;
    let mut bytes =
        [b"NPCMIND\0", &1_u32.to_le_bytes()[..], &size.to_le_bytes(), contents].concat();
    bytes.extend(xxhash_rust::xxh64::xxh64(&bytes, 0).to_le_bytes());
    bytes
}

pub fn contents(save: &[u8]) -> &[u8] {
    &save[HEADER..save.len() - 8]
}

pub fn varint(value: u64) -> Vec<u8> {
    match value {
        0..=250 => vec![value as u8],
        251..=0xFFFF => [&[251], &value.to_le_bytes()[..2]].concat(),
        0x1_0000..=0xFFFF_FFFF => [&[252], &value.to_le_bytes()[..4]].concat(),
        _ => [&[253], &value.to_le_bytes()[..]].concat(),
    }
}

/// The save with `old` turned into `new`, which is as long: as if an earlier build had that name.
pub fn with_name(save: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut edited = contents(save).to_vec();
    let starts =
        Vec::from_iter((0..edited.len()).filter(|&at| edited[at..].starts_with(old.as_bytes())));
    assert!(!starts.is_empty(), "the save has no `{old}`");
    starts.into_iter().for_each(|at| edited[at..][..old.len()].copy_from_slice(new.as_bytes()));
    seal(&edited)
}
