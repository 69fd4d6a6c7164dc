//! The name of a data state or of a tree.
//!
//! Views hand out such a name as a `&'static str`, so it must be kept until the process ends.
//! That suits the names that a game or its files define. A save can hold any name at all, so the rest are freed
//! with their holder, but for a small allowance of those that have been shown.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// In bytes, for all the names that nothing has defined.
const ALLOWANCE: usize = 16 << 10;
/// About what a name costs in the set, beside its text.
const OVERHEAD: usize = 40;

struct Kept {
    names: BTreeSet<&'static str>,
    allowance: usize,
}

static KEPT: RwLock<Kept> = RwLock::new(Kept { names: BTreeSet::new(), allowance: ALLOWANCE });

fn find(name: &str) -> Option<&'static str> {
    KEPT.read().unwrap_or_else(PoisonError::into_inner).names.get(name).copied()
}

/// Keeps `name` for good, if the allowance covers `cost`.
fn keep(name: &str, cost: usize) -> Option<&'static str> {
    let mut kept = KEPT.write().unwrap_or_else(PoisonError::into_inner);
    kept.names.get(name).copied().or_else(|| {
        kept.allowance = kept.allowance.checked_sub(cost)?;
        let name: &str = Box::leak(name.into());
        kept.names.insert(name);
        Some(name)
    })
}

#[derive(Clone)]
pub(crate) enum KeptName {
    Kept(&'static str),
    /// A thin pointer, so that this is no larger than a `&str`.
    Owned(Arc<String>),
}

impl KeptName {
    pub(crate) fn new(name: &str) -> Self {
        find(name).map_or_else(|| Self::Owned(Arc::new(name.to_owned())), Self::Kept)
    }

    /// Keeps a name that the game or a file defines, outside the allowance.
    pub(crate) fn define(name: &str) {
        keep(name, 0);
    }

    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Kept(name) => name,
            Self::Owned(name) => name,
        }
    }

    /// It is `None` if nothing has defined the name, and the allowance is spent.
    #[inline]
    pub(crate) fn shown(&self) -> Option<&'static str> {
        match self {
            Self::Kept(name) => Some(name),
            Self::Owned(name) => find(name).or_else(|| keep(name, name.len() + OVERHEAD)),
        }
    }

    /// Becomes the name that a file gives the state, which is quicker to show and may be newer.
    #[cfg(feature = "data")]
    pub(crate) fn adopt(&mut self, defined: &str) {
        if !matches!(self, Self::Kept(name) if *name == defined) {
            *self = Self::new(defined);
        }
    }
}

impl PartialEq for KeptName {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for KeptName {}

impl fmt::Debug for KeptName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Name").field(&self.as_str()).finish()
    }
}

impl Serialize for KeptName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for KeptName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| Self::new(&name))
    }
}
