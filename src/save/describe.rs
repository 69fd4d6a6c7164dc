//! What a save holds, read without the game's types.

use std::fmt;

use super::error::SaveError;
use super::format1::TEXT_KIND;
use super::format1::envelope::FORMAT_VERSION;
use super::format1::read::{Decoder, SavedType};
use super::options::Options;

/// The names, versions and counts in a save. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// The version of the save format.
    pub format_version: u32,
    /// The size of the save in bytes.
    pub size: usize,
    /// Each registered type that it holds, sorted by kind and name.
    pub types: Vec<TypeDescription>,
}

/// One registered type in a [`Description`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeDescription {
    /// What it is, such as `"mind"`, `"state"`, `"task"` or `"object"`.
    pub kind: String,
    /// The registered name. It is empty for minds, memory and events.
    pub name: String,
    /// The version that it was saved at.
    pub version: u32,
    /// How many values of it the save holds.
    pub count: u64,
}

/// Checks a save's checksum and lists what it holds. It needs none of the game's types.
pub fn describe(bytes: &[u8]) -> Result<Description, SaveError> {
    Options::new().describe(bytes)
}

impl Options {
    /// Lists what a save holds, as [`describe`] does, within these limits.
    pub fn describe(&self, bytes: &[u8]) -> Result<Description, SaveError> {
        let decoder = Decoder::open(bytes, self)?;
        let describe = |saved: &SavedType| TypeDescription {
            kind: saved.kind.to_string(),
            name: saved.name.to_string(),
            version: saved.version,
            count: saved.count,
        };
        let types = decoder.table.types.iter().filter(|saved| *saved.kind != *TEXT_KIND);
        let mut types: Vec<_> = types.map(describe).collect();
        types.sort_by(|a, b| (&a.kind, &a.name).cmp(&(&b.kind, &b.name)));
        Ok(Description { format_version: FORMAT_VERSION, size: bytes.len(), types })
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "format version {}, {} bytes", self.format_version, self.size)?;
        for TypeDescription { kind, name, version, count } in &self.types {
            write!(f, "\n{count:>9}  {kind:<7} {name:<24} version {version}")?;
        }
        Ok(())
    }
}
