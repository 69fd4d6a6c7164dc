//! How a state says where it stands among the others.

use std::fmt;

use super::{BoxedState, Game, RegisteredState, StateContext};

/// A state's parent and its first child: see [`State::nesting`](crate::State::nesting).
///
/// ```
/// use npc_mind::{Nesting, prelude::*};
/// # use serde::{Deserialize, Serialize};
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Combat;
/// register_state!(Castle, Combat);
/// impl State<Castle> for Combat {
///     fn nesting(&self, _: &StateContext<Castle>) -> Nesting<Castle> {
///         Nesting::new().first(Approach)
///     }
/// }
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Approach;
/// register_state!(Castle, Approach);
/// impl State<Castle> for Approach {
///     fn nesting(&self, _: &StateContext<Castle>) -> Nesting<Castle> {
///         Nesting::new().inside(Combat)
///     }
/// }
///
/// let mut mind = Mind::new(Combat, 0);
/// mind.think(&mut (), std::time::Duration::ZERO);
/// assert!(mind.active_states().eq(["Combat", "Approach"]));
/// ```
#[doc(alias("HFSM", "substate"))]
pub struct Nesting<G: Game> {
    pub(crate) parent_name: Option<&'static str>,
    /// What to enter, if no state of that name is active.
    pub(crate) parent: Option<BoxedState<G>>,
    pub(crate) first: Option<BoxedState<G>>,
    pub(crate) has_history: bool,
    /// A data state's name today, which may not be the one that it was saved under.
    pub(crate) name: Option<&'static str>,
    pub(crate) source: Source,
    /// Fills in the bindings of `first`, once its parent has had `init`.
    pub(crate) bind: Option<Bind<G>>,
}

type Bind<G> = fn(BoxedState<G>, &StateContext<G>) -> Option<BoxedState<G>>;

/// Where a state is defined, which says when to look whether it has moved.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "data"), expect(dead_code, reason = "only data states are in files"))]
pub(crate) enum Source {
    /// After a restore.
    Rust,
    /// When it asks. That is at the same think whether or not the game has been restored since a reload.
    File,
    /// Never. It stays where it is until it ends itself.
    Gone,
}

impl<G: Game> Nesting<G> {
    /// That of a state with no parent and no first child.
    #[inline]
    pub fn new() -> Self {
        Self {
            parent_name: None,
            parent: None,
            first: None,
            has_history: false,
            name: None,
            source: Source::Rust,
            bind: None,
        }
    }

    /// Makes it a child of `parent`. That value is entered first, unless a state of its name is active.
    #[must_use]
    pub fn inside(self, parent: impl RegisteredState<G>) -> Self {
        let parent = BoxedState::new(parent);
        Self { parent_name: Some(parent.name()), parent: Some(parent), ..self }
    }

    /// Makes it a child of an `S`, whose fields it need not know. A change to it while no `S` is active
    /// logs an error, and is dropped.
    #[must_use]
    pub fn inside_active<S: RegisteredState<G>>(self) -> Self {
        Self { parent_name: Some(S::NAME), parent: None, ..self }
    }

    /// Names the child that is entered with it, unless a change leads to another.
    #[must_use]
    pub fn first(self, child: impl RegisteredState<G>) -> Self {
        Self { first: Some(BoxedState::new(child)), ..self }
    }

    /// Has it return to the child that it last had, in place of its first. That child gets `init`, with
    /// its fields as it left them.
    #[must_use]
    pub fn with_history(self) -> Self {
        Self { has_history: true, ..self }
    }
}

impl<G: Game> Default for Nesting<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> fmt::Debug for Nesting<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nesting")
            .field("parent", &self.parent_name)
            .field("first", &self.first)
            .field("has_history", &self.has_history)
            .finish()
    }
}
