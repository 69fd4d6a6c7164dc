//! The one-line registration macros.

/// Registers a task with a game, so that minds accept it and saves can name it.
///
/// Write it once, beside the type, in any module or crate. There is nothing to call at start-up.
///
/// | Option | Meaning | Default |
/// | --- | --- | --- |
/// | `name = "Walk"` | The name in saves | The type's, without path or generic arguments |
/// | `formerly = ["Stroll"]` | Names that older saves may hold | None |
/// | `version = 3` | Raise it when the type changes in a way that names cannot express | 1 |
/// | `migrate = [1 => WalkV1, 2 => WalkV2]` | The type of each older version. Each converts to the next, and the last to this type, by `From` or `TryFrom` | None |
///
/// Options may come in any order, but `migrate` must directly follow `version`.
///
/// ```
/// # use npc_mind::prelude::*;
/// # use serde::{Deserialize, Serialize};
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Walk { centimetres: u32 }
/// register_task!(Castle, Walk, formerly = ["Stroll"], version = 2, migrate = [1 => WalkV1]);
///
/// #[derive(Deserialize)]
/// struct WalkV1 { metres: u32 }
///
/// impl From<WalkV1> for Walk {
///     fn from(old: WalkV1) -> Self {
///         Self { centimetres: old.metres * 100 }
///     }
/// }
/// # impl Task<Castle> for Walk {
/// #     fn perform(&mut self, _: &mut TaskContext<Castle>) -> Status { Status::Done }
/// # }
/// # assert!(npc_mind::Registry::<Castle>::get().unwrap().task_names().any(|name| name == "Walk"));
/// ```
#[macro_export]
macro_rules! register_task {
    ($game:ty, $task:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredTask, add_task, $game, $task, [] [] $($($options)*)?);
    };
}

/// Registers a state with a game, so that minds accept it and saves can name it.
///
/// It takes the options of [`register_task!`]. States and tasks have separate names, so one type
/// may be registered as both.
#[macro_export]
macro_rules! register_state {
    ($game:ty, $state:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredState, add_state, $game, $state, [] [] $($($options)*)?);
    };
}

/// Registers a [`Condition`](crate::behaviour::Condition) with a game. It takes the options of
/// [`register_task!`].
#[macro_export]
macro_rules! register_condition {
    ($game:ty, $condition:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredCondition, add_condition, $game, $condition, [] [] $($($options)*)?);
    };
}

/// Registers a [`Scorer`](crate::behaviour::Scorer) with a game. It takes the options of
/// [`register_task!`].
#[macro_export]
macro_rules! register_scorer {
    ($game:ty, $scorer:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredScorer, add_scorer, $game, $scorer, [] [] $($($options)*)?);
    };
}

/// Registers an [`Object`](crate::scene::Object) with a game's scenes. It takes the options of
/// [`register_task!`]. If the type has a `Default`, level files take missing values from that.
#[macro_export]
macro_rules! register_object {
    ($game:ty, $object:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredObject, add_object, $game, $object, [] [
            const LEVEL_DEFAULT: ::core::option::Option<fn() -> Self> = {
                use $crate::__private::NoDefault as _;
                // Uses the import whatever the type, since a game may forbid unused ones.
                let _ = $crate::__private::DefaultOf::<fn()>::MAKE;
                $crate::__private::DefaultOf::<$object>::MAKE
            };
        ] $($($options)*)?);
    };
}

/// `DefaultOf::<T>::MAKE` is `T::default` if there is one. Rust prefers an inherent constant to a
/// trait's, and falls back on that of [`NoDefault`] when the bound does not hold.
#[doc(hidden)]
#[derive(Debug)]
pub struct DefaultOf<T>(std::marker::PhantomData<T>);

impl<T: Default> DefaultOf<T> {
    pub const MAKE: Option<fn() -> T> = Some(T::default);
}

#[doc(hidden)]
pub trait NoDefault<T> {
    const MAKE: Option<fn() -> T> = None;
}

impl<T> NoDefault<T> for DefaultOf<T> {}

/// Registers an [`Action`](crate::trigger::Action) with a game's triggers. It takes the options of
/// [`register_task!`].
#[macro_export]
macro_rules! register_action {
    ($game:ty, $action:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredAction, add_action, $game, $action, [] [] $($($options)*)?);
    };
}

/// Each part has a registry of its own, so that it works without the others.
#[doc(hidden)]
#[macro_export]
macro_rules! __registry_of {
    (RegisteredObject, $game:ty) => { $crate::__private::BoxedObject<$game> };
    (RegisteredAction, $game:ty) => { $crate::__private::BoxedAction<$game> };
    ($other:ident, $game:ty) => { $game };
}

/// Folds the options, one at a time, into a name and the other items of the impl.
#[doc(hidden)]
#[macro_export]
macro_rules! __register {
    ($trait:ident, $add:ident, $game:ty, $type:ty, [] [$($items:tt)*]) => {
        $crate::__register!($trait, $add, $game, $type,
            [$crate::__private::default_name(::core::stringify!($type))] [$($items)*]);
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, [$name:expr] [$($items:tt)*]) => {
        #[allow(non_local_definitions)]
        impl $crate::__private::$trait<$game> for $type {
            const NAME: &'static str = $name;
            $($items)*
        }
        $crate::__submit!($crate::__registry_of!($trait, $game), |registry| registry.$add::<$type>());
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, [] [$($items:tt)*]
        name = $name:expr $(, $($rest:tt)*)?
    ) => {
        $crate::__register!($trait, $add, $game, $type, [$name] [$($items)*] $($($rest)*)?);
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, $name:tt [$($items:tt)*]
        formerly = [$($former:expr),* $(,)?] $(, $($rest:tt)*)?
    ) => {
        $crate::__register!($trait, $add, $game, $type, $name [
            $($items)*
            const FORMER_NAMES: &'static [&'static str] = &[$($former),*];
        ] $($($rest)*)?);
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, $name:tt [$($items:tt)*]
        version = $version:expr,
        migrate = [$first:expr => $oldest:ty $(, $next:expr => $older:ty)* $(,)?]
        $(, $($rest:tt)*)?
    ) => {
        $crate::__register!($trait, $add, $game, $type, $name [
            $($items)*
            fn versions() -> $crate::save::Versions<Self> {
                $crate::save::Versions::<$oldest>::new($first)
                    $(.try_then($next, <$older as ::core::convert::TryFrom<_>>::try_from))*
                    .try_then($version, <Self as ::core::convert::TryFrom<_>>::try_from)
            }
        ] $($($rest)*)?);
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, $name:tt [$($items:tt)*]
        version = $version:expr $(, $($rest:tt)*)?
    ) => {
        $crate::__register!($trait, $add, $game, $type, $name [
            $($items)*
            fn versions() -> $crate::save::Versions<Self> {
                $crate::save::Versions::new($version)
            }
        ] $($($rest)*)?);
    };
    ($trait:ident, $add:ident, $game:ty, $type:ty, $name:tt $items:tt $($unknown:tt)+) => {
        ::core::compile_error!(::core::concat!(
            "expected `name = \"..\"`, `formerly = [\"..\"]` or ",
            "`version = 2, migrate = [1 => OldType]`, found `",
            ::core::stringify!($($unknown)+),
            "`",
        ));
    };
}

/// Has `inventory` run an expression on one game's registry.
#[doc(hidden)]
#[macro_export]
macro_rules! __submit {
    ($game:ty, |$registry:ident| $add:expr) => {
        $crate::__private::submit! {
            $crate::__private::Submission(|registry| {
                if let ::core::option::Option::Some($registry) =
                    registry.downcast_mut::<$crate::Registry<$game>>()
                {
                    $add;
                }
            })
        }
    };
}
