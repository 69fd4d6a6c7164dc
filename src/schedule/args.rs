//! The values that a job is given, beside its systems.

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::names::short_type_name;
use crate::save::{Options, Restored, SaveError};

/// A job's parameter for what it was dispatched with, the payload of its event, or for a
/// recurring job what [`Job::with_args`](super::Job::with_args) gave it.
///
/// Write it as `Args(damage): Args<u32>`.
#[derive(Debug)]
pub struct Args<'a, A>(pub &'a A);

impl<A> Deref for Args<'_, A> {
    type Target = A;

    fn deref(&self) -> &A {
        self.0
    }
}

/// What [`Args`] can hold: any value that can be saved while it waits in a queue.
pub trait JobArgs: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<A: Serialize + DeserializeOwned + Send + Sync + 'static> JobArgs for A {}

/// Shared, because an event gives one payload to all its jobs.
pub(super) type Payload = Arc<dyn Any + Send + Sync>;

/// The runs of a one-time job that wait, oldest first.
pub(super) type Queue = VecDeque<Payload>;

/// The type in a job's [`Args`]. A job with none takes `()`.
#[derive(Clone, Copy, Debug)]
pub struct ArgsType {
    pub(super) id: TypeId,
    rust_name: &'static str,
    pub(super) save: fn(&Queue, &Options) -> Result<Vec<u8>, SaveError>,
    pub(super) restore: fn(&[u8], &Options) -> Result<Restored<Queue>, SaveError>,
}

impl ArgsType {
    pub(super) fn of<A: JobArgs>() -> Self {
        let (id, rust_name) = (TypeId::of::<A>(), type_name::<A>());
        Self { id, rust_name, save: save::<A>, restore: restore::<A> }
    }

    pub(super) fn is_unit(self) -> bool {
        self.id == TypeId::of::<()>()
    }

    /// Says why an `A` will not do, if it will not.
    pub(super) fn check(self, given: TypeId, rust_name: &str) -> Result<(), String> {
        if self.id == given {
            return Ok(());
        }
        let (wanted, given) = (self.name(), short_type_name(rust_name));
        Err(if self.is_unit() {
            format!("it has no `Args`, but is given `{given}`")
        } else {
            format!("it takes `Args<{wanted}>`, but is given `{given}`")
        })
    }

    pub(super) fn name(self) -> String {
        short_type_name(self.rust_name)
    }
}

fn save<A: JobArgs>(queue: &Queue, options: &Options) -> Result<Vec<u8>, SaveError> {
    let runs = queue.iter().map(|args| args.downcast_ref().expect("checked at dispatch"));
    options.save_view::<Vec<A>>(&Vec::<&A>::from_iter(runs))
}

fn restore<A: JobArgs>(bytes: &[u8], options: &Options) -> Result<Restored<Queue>, SaveError> {
    let runs = options.restore::<Vec<A>>(bytes)?;
    Ok(runs.map(|runs| runs.into_iter().map(|args| Arc::new(args) as Payload).collect()))
}
