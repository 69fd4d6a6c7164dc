//! The name of something that agents can reserve.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ids;
use crate::kept_name::KeptName;

/// Something to reserve: a kind, such as `"bed"`, and the game's own id for one of that kind.
///
/// A data file writes `{ bed = 7 }`. A kind alone, in a file or in Rust, has the id 0.
#[derive(Clone, PartialEq, Eq)]
pub struct Resource {
    id: u64,
    kind: KeptName,
}

impl Resource {
    /// In text it is a newtype of this name, by which the loader of a data file knows that it holds an id.
    pub(crate) const MARK: &str = "NpcMindResource";

    /// The resource `id` of a kind.
    pub const fn new(kind: &'static str, id: u64) -> Self {
        Self { id, kind: KeptName::Kept(kind) }
    }

    /// What sort of thing it is.
    pub fn kind(&self) -> &str {
        self.kind.as_str()
    }

    /// The game's own id for it.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Another of the same kind.
    #[must_use]
    pub(crate) fn with_id(&self, id: u64) -> Self {
        Self { id, kind: self.kind.clone() }
    }

    pub(crate) fn of_kind(kind: KeptName, id: u64) -> Self {
        Self { id, kind }
    }
}

impl From<&'static str> for Resource {
    fn from(kind: &'static str) -> Self {
        Self::new(kind, 0)
    }
}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.id);
        state.write(self.kind().as_bytes());
    }
}

/// By kind, and then by id.
impl Ord for Resource {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.kind(), self.id).cmp(&(other.kind(), other.id))
    }
}

impl PartialOrd for Resource {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Such as `bed 7`.
impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ids::generation(self.id) {
            ids::RESERVED_GENERATION => {
                write!(f, "{} of group {}", self.kind(), ids::number(self.id))
            }
            _ => write!(f, "{} {}", self.kind(), self.id),
        }
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Resource {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.serialize_newtype_struct(Self::MARK, &BTreeMap::from([(self.kind(), self.id)]))
        } else {
            (&self.kind, self.id).serialize(to)
        }
    }
}

impl<'de> Deserialize<'de> for Resource {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            from.deserialize_newtype_struct(Self::MARK, Written)
        } else {
            Deserialize::deserialize(from).map(|(kind, id)| Self { id, kind })
        }
    }
}

struct Written;

impl<'de> Visitor<'de> for Written {
    type Value = Resource;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a resource, such as \"gate\" or `{ bed = 7 }`")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Resource, D::Error> {
        from.deserialize_any(self)
    }

    fn visit_str<E: de::Error>(self, kind: &str) -> Result<Resource, E> {
        Ok(Resource { id: 0, kind: KeptName::new(kind) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Resource, A::Error> {
        match (map.next_entry()?, map.next_entry::<IgnoredAny, IgnoredAny>()?) {
            (Some((kind, id)), None) => Ok(Resource { id, kind }),
            _ => Err(de::Error::custom("a resource has one kind with its id, as in `{ bed = 7 }`")),
        }
    }
}
