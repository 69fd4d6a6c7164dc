//! Plain functions as jobs. Their parameter types say which systems and arguments they take.

use std::any::{Any, TypeId, type_name};
use std::collections::VecDeque;
use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::names::short_type_name;
use crate::save::{Options, Restored, SaveError};

pub(super) const MAX_PARAMETERS: usize = 12;

/// A function, method or closure that can be a job.
///
/// It has up to 12 parameters, in any order:
///
/// | Parameter | Meaning |
/// | --- | --- |
/// | `&S`, `&self` | It reads the system `S` |
/// | `&mut S`, `&mut self` | It writes the system `S` |
/// | [`Args<A>`] | What it was dispatched or added with |
/// | [`&JobContext`](super::JobContext), `&mut JobContext` | The time, and a way to start other jobs |
///
/// It returns `()`, or a `Result<(), E>` whose error is reported with its name. It is `Fn`, so all
/// that it changes is in systems, where a save can find it. `Marker` is inferred.
#[diagnostic::on_unimplemented(
    message = "this cannot be a job",
    note = "a job is `Fn + Send + Sync + 'static`, and returns `()` or `Result<(), impl Display>`",
    note = "each of its parameters, up to 12, is `&System`, `&mut System`, `&mut JobContext` or \
            `Args<T>`; a closure must spell out their types",
    note = "a system is `Send + Sync + 'static`, and `T` has serde's traits too"
)]
pub trait JobFn<Marker>: Function<Marker> {}

impl<Marker, F: Function<Marker>> JobFn<Marker> for F {}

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
    pub(super) rust_name: &'static str,
    pub(super) save: fn(&Queue, &Options) -> Result<Vec<u8>, SaveError>,
    pub(super) restore: fn(&[u8], &Options) -> Result<Restored<Queue>, SaveError>,
}

impl ArgsType {
    pub(super) fn of<A: JobArgs>() -> Self {
        Self {
            id: TypeId::of::<A>(),
            rust_name: type_name::<A>(),
            save: |queue, options| {
                let runs = queue.iter().map(|it| it.downcast_ref().expect("checked at dispatch"));
                options.save_view::<Vec<A>>(&Vec::<&A>::from_iter(runs))
            },
            restore: |bytes, options| {
                let share = |args: A| Arc::new(args) as Payload;
                Ok(options.restore::<Vec<A>>(bytes)?.map(|it| it.into_iter().map(share).collect()))
            },
        }
    }

    pub(super) fn is_unit(self) -> bool {
        self.id == TypeId::of::<()>()
    }

    /// Checks that the job can be given a value of the type `given`.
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

/// What one parameter asks for.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    Borrow { id: TypeId, rust_name: &'static str, is_write: bool },
    Args(ArgsType),
}

/// What one parameter is given.
#[derive(Debug, Default)]
pub enum Loan<'a> {
    #[default]
    Nothing,
    Shared(&'a dyn Any),
    Unique(&'a mut dyn Any),
}

pub(super) type Loans<'a> = [Loan<'a>; MAX_PARAMETERS];

pub(super) type Call = Box<dyn Fn(&mut Loans<'_>) -> Result<(), String> + Send + Sync>;

pub trait Function<Marker>: Send + Sync + 'static {
    fn needs(&self) -> Vec<Need>;
    fn call(&self, loans: &mut Loans<'_>) -> Result<(), String>;
}

pub trait Parameter {
    type Item<'a>;
    fn need() -> Need;
    fn take<'a>(loan: &'a mut Loan<'_>) -> Option<Self::Item<'a>>;
}

impl<S: Send + Sync + 'static> Parameter for &S {
    type Item<'a> = &'a S;

    fn need() -> Need {
        Need::Borrow { id: TypeId::of::<S>(), rust_name: type_name::<S>(), is_write: false }
    }

    #[inline]
    fn take<'a>(loan: &'a mut Loan<'_>) -> Option<&'a S> {
        loan.shared()
    }
}

impl<S: Send + Sync + 'static> Parameter for &mut S {
    type Item<'a> = &'a mut S;

    fn need() -> Need {
        Need::Borrow { id: TypeId::of::<S>(), rust_name: type_name::<S>(), is_write: true }
    }

    #[inline]
    fn take<'a>(loan: &'a mut Loan<'_>) -> Option<&'a mut S> {
        if let Loan::Unique(system) = loan { system.downcast_mut() } else { None }
    }
}

impl<A: JobArgs> Parameter for Args<'_, A> {
    type Item<'a> = Args<'a, A>;

    fn need() -> Need {
        Need::Args(ArgsType::of::<A>())
    }

    #[inline]
    fn take<'a>(loan: &'a mut Loan<'_>) -> Option<Args<'a, A>> {
        loan.shared().map(Args)
    }
}

impl Loan<'_> {
    /// The same loan, for a shorter time.
    #[inline]
    pub(super) fn reborrow(&mut self) -> Loan<'_> {
        match self {
            Self::Nothing => Loan::Nothing,
            Self::Shared(value) => Loan::Shared(*value),
            Self::Unique(value) => Loan::Unique(*value),
        }
    }

    #[inline]
    fn shared<T: 'static>(&self) -> Option<&T> {
        match self {
            Self::Nothing => None,
            Self::Shared(value) => value.downcast_ref(),
            Self::Unique(value) => value.downcast_ref(),
        }
    }
}

pub trait Returned {
    fn into_result(self) -> Result<(), String>;
}

impl Returned for () {
    #[inline]
    fn into_result(self) -> Result<(), String> {
        Ok(())
    }
}

impl<E: Display> Returned for Result<(), E> {
    fn into_result(self) -> Result<(), String> {
        self.map_err(|error| error.to_string())
    }
}

macro_rules! functions {
    () => { functions!(@one); };
    ($first:ident $first_loan:ident $($rest:ident $loan:ident)*) => {
        functions!(@one $first $first_loan $($rest $loan)*);
        functions!($($rest $loan)*);
    };
    (@one $($parameter:ident $loan:ident)*) => {
        // The first `Fn` bound infers the parameters, and the second frees their lifetimes.
        impl<F, R: Returned, $($parameter: Parameter),*> Function<fn($($parameter),*) -> R> for F
        where
            F: Send + Sync + 'static,
            for<'f> &'f F: Fn($($parameter),*) -> R + Fn($($parameter::Item<'_>),*) -> R,
        {
            fn needs(&self) -> Vec<Need> {
                vec![$($parameter::need()),*]
            }

            #[inline]
            fn call(&self, [$($loan,)* ..]: &mut Loans<'_>) -> Result<(), String> {
                // Picks the second bound.
                fn apply<R, $($parameter),*>(
                    function: impl Fn($($parameter),*) -> R,
                    ($($loan,)*): ($($parameter,)*),
                ) -> R {
                    function($($loan),*)
                }
                $(let $loan = $parameter::take($loan).expect("checked when the job was added");)*
                apply(self, ($($loan,)*)).into_result()
            }
        }
    };
}

functions!(P1 a P2 b P3 c P4 d P5 e P6 f P7 g P8 h P9 i P10 j P11 k P12 l);
