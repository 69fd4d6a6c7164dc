//! Loading a save back before it is accepted, so that what could not be restored is never written.
//!
//! Nearly all that fails does so by its shape, whatever its values. So a release build remembers
//! each shape that has loaded back, and tries a save only if it holds a new one.

use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh64::xxh64;

use super::error::SaveError;
use super::format1::read;
use super::format1::write::{self, Encoded};
use super::limits::Limits;
use super::options::Options;
use super::path::Step;
use super::value::difference::{Order, between_saves};

/// Which saves are loaded back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verify {
    Never,
    NewShapes,
    Always,
}

/// A type that holds itself has a shape for each path into it, so the set needs a bound. This is
/// twice what one save can hold under the default limits.
const MOST_PROVEN: usize = 1 << 21;

static PROVEN: RwLock<BTreeSet<u64>> = RwLock::new(BTreeSet::new());

/// Loads a save and saves the result. It says too whether some value was passed over.
type Reload = fn(&[u8], Limits) -> Result<(Vec<u8>, bool), SaveError>;

impl Verify {
    /// Checks that `saved`, which is of the type named `view`, reloads with the same value.
    pub(super) fn check(
        self,
        saved: &Encoded,
        view: &'static str,
        limits: Limits,
        reload: Reload,
    ) -> Result<(), SaveError> {
        let shapes = match self {
            Self::Never => return Ok(()),
            Self::Always => return round_trip(saved, limits, reload, view).map(drop),
            // The type need not be `'static`, so it has no `TypeId`. Two share this address only
            // if they compile to the same code.
            Self::NewShapes => saved.shape_hashes(xxh64(view.as_bytes(), reload as usize as u64)),
        };
        let proven = PROVEN.read().unwrap_or_else(PoisonError::into_inner);
        if shapes.iter().all(|shape| proven.contains(shape)) {
            return Ok(());
        }
        drop(proven);
        // A field that is written and never read loads back right only while it has its default,
        // so one save proves nothing of the next.
        let has_discarded = round_trip(saved, limits, reload, view)?;
        if !has_discarded {
            let mut proven = PROVEN.write().unwrap_or_else(PoisonError::into_inner);
            if proven.len() + shapes.len() > MOST_PROVEN {
                proven.clear();
            }
            proven.extend(shapes);
        }
        Ok(())
    }
}

pub(super) fn reload<T: Serialize + DeserializeOwned>(
    bytes: &[u8],
    limits: Limits,
) -> Result<(Vec<u8>, bool), SaveError> {
    let loaded = read::decode::<T>(bytes, &Options::new().with_limits(limits));
    let (loaded, has_discarded) = loaded.map_err(SaveError::into_unsaveable)?;
    Ok((write::encode_whole(&loaded.value, limits)?.bytes, has_discarded))
}

/// Says whether some value was passed over.
fn round_trip(
    saved: &Encoded,
    limits: Limits,
    reload: Reload,
    view: &'static str,
) -> Result<bool, SaveError> {
    let (again, has_discarded) = reload(&saved.bytes, limits)?;
    // Only well-known hash containers are saved in a fixed order, so order alone is no fault.
    let rust_types = saved.rust_types();
    let found = between_saves(&saved.bytes, &again, Order::Ignored, limits, &rust_types)?;
    let Some(found) = found else { return Ok(has_discarded) };
    let cause = format_args!("it is {} but would load back as {}", found.left, found.right);
    Err(SaveError::unsaveable(cause).at(found.place).within(Step::Root, Some(view)))
}
