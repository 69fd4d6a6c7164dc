//! What conditions and scorers have in common: both are registered questions about an agent.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::time::Duration;

use crate::mind::{Ledger, NO_SCOPE, ScopeId, Target};
use crate::time::Moment;
use crate::trace::lock;
use crate::{Address, Game, StateContext, TaskContext};

/// What a [`Condition`](super::Condition) or a [`Scorer`](super::Scorer) can read.
pub struct Facts<'a, 'o, G: Game> {
    /// What the host lent for this think.
    pub owner: &'a G::Owner<'o>,
    /// What this agent's states and tasks share.
    pub memory: &'a G::Memory,
    now: Moment,
    address: Address,
    pub(crate) ledger: &'a Ledger,
    is_running: bool,
    #[cfg_attr(not(feature = "data"), expect(dead_code, reason = "only data files have scopes"))]
    pub(crate) scope: ScopeId,
    /// The one that a rule is being tried on. The wrapper keeps the auto traits that this type was released with.
    pub(crate) event: AssertUnwindSafe<Option<&'a G::Event>>,
    /// See `TaskContext::targets`.
    targets: u8,
    /// The one that is being rated.
    candidate: AssertUnwindSafe<Option<&'a Candidate<'a>>>,
    /// Only a recorded agent has one.
    pub(crate) aside: Option<&'a Aside>,
}

/// Where a ready-made question tells a recording what its answer rests on. It displays as ` (a = 1, b = 2)`, or as nothing.
#[derive(Default)]
pub(crate) struct Aside(Mutex<Vec<String>>);

impl Aside {
    pub(crate) fn add(&self, text: String) {
        let mut all = lock(&self.0);
        if !all.contains(&text) {
            all.push(text);
        }
    }
}

impl fmt::Display for Aside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = lock(&self.0);
        if all.is_empty() { Ok(()) } else { write!(f, " ({})", all.join(", ")) }
    }
}

impl<'a, G: Game> Facts<'a, '_, G> {
    #[inline(always)]
    pub(crate) fn with_aside(self, aside: Option<&'a Aside>) -> Self {
        Self { aside, ..self }
    }
}

/// A value that a source has listed, with what data files call it.
pub(super) type Candidate<'a> = (&'a str, &'a dyn Target);

impl<'o, G: Game> Facts<'_, 'o, G> {
    pub(super) fn about<'a>(
        &'a self,
        candidate: &'a Candidate<'a>,
        is_running: bool,
    ) -> Facts<'a, 'o, G> {
        let (event, candidate) = (AssertUnwindSafe(*self.event), AssertUnwindSafe(Some(candidate)));
        Facts { is_running, event, candidate, aside: None, ..*self }
    }

    /// Innermost first.
    pub(crate) fn targets(&self) -> impl Iterator<Item = Candidate<'_>> {
        let chosen = self.ledger.targets(self.targets).map(|it| (it.name.as_str(), &**it.value));
        self.candidate.copied().into_iter().chain(chosen)
    }

    pub(super) fn moment(&self) -> Moment {
        self.now
    }
}

#[cfg(feature = "data")]
impl<'a, G: Game> Facts<'a, '_, G> {
    /// For a rule that is tried on an event.
    pub(crate) fn on(self, event: Option<&'a G::Event>) -> Self {
        Self { event: AssertUnwindSafe(event), ..self }
    }
}

impl<G: Game> Facts<'_, '_, G> {
    /// The agent's own address, as for leaving itself out of a list of targets.
    pub fn address(&self) -> Address {
        self.address
    }

    /// The mind's clock.
    pub fn now(&self) -> Duration {
        self.now.0.into()
    }

    /// Whether the question is about the option of a [`Utility`](super::Utility) or a
    /// [`Priority`](super::Priority) that is running, or about the target of a [`Choose`](super::Choose).
    /// Going on can then be easier than starting.
    pub fn is_running(&self) -> bool {
        self.is_running
    }

    /// The candidate that a [`Choose`](super::Choose) is rating, if it is a `T`. Otherwise it is as
    /// [`TaskContext::target`].
    pub fn target<T: 'static>(&self) -> Option<&T> {
        self.targets().find_map(|(_, target)| target.as_any().downcast_ref())
    }

    /// See [`TaskContext::holding`].
    pub fn holding(&self, kind: &str) -> Option<u64> {
        self.ledger.claims()?.holding(kind)
    }

    /// How long ago the agent's [`Cooldown`](super::Cooldown) called `name` last started, if it has.
    pub fn since_cooldown(&self, name: &str) -> Option<Duration> {
        self.ledger.since_cooldown(name, self.now)
    }
}

impl<'o, G: Game> TaskContext<'_, 'o, G> {
    /// What to ask a condition or a scorer with.
    pub fn facts(&self) -> Facts<'_, 'o, G> {
        self.facts_at(self.clock().now, false)
    }

    #[inline(always)]
    pub(super) fn facts_at(&self, now: Moment, is_running: bool) -> Facts<'_, 'o, G> {
        Facts {
            address: self.address(),
            owner: self.owner,
            memory: self.memory,
            now,
            ledger: self.ledger(),
            is_running,
            scope: self.scope,
            event: AssertUnwindSafe(None),
            targets: self.targets,
            candidate: AssertUnwindSafe(None),
            aside: None,
        }
    }
}

impl<'o, G: Game> StateContext<'_, 'o, G> {
    /// What to ask a condition or a scorer with.
    pub fn facts(&self) -> Facts<'_, 'o, G> {
        let now = Moment(self.now().into());
        Facts {
            address: self.address(),
            owner: self.owner,
            memory: self.memory,
            now,
            ledger: self.ledger(),
            is_running: false,
            scope: NO_SCOPE,
            event: AssertUnwindSafe(None),
            targets: 0,
            candidate: AssertUnwindSafe(None),
            aside: None,
        }
    }
}

impl<G: Game> fmt::Debug for Facts<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Facts").field("now", &self.now()).finish_non_exhaustive()
    }
}

/// Declares the registration trait and the box of one kind of question.
macro_rules! question_kind {
    (
        $kind:literal, $trait:ident::$ask:ident -> $answer:ty, $registered:ident, $boxed:ident,
        $add:ident, $names:ident, unregistered = $hint:literal, stand_in = $stand_in:expr
    ) => {
        $crate::registry::registered_trait! {
            #[doc = concat!("A ", $kind, " that game `G` can save by name. `register_", $kind, "!` implements it.")]
            $registered<G: Game>: $trait, $hint
        }

        trait Erased<G: Game>: Send + Sync {
            fn answer(&self, facts: &Facts<G>) -> $answer;
            fn contents(&self) -> $crate::save::Contents<'_>;
        }

        impl<G: Game, T: $registered<G>> Erased<G> for T {
            fn answer(&self, facts: &Facts<G>) -> $answer {
                self.$ask(facts)
            }

            fn contents(&self) -> $crate::save::Contents<'_> {
                let key = &const { $crate::save::TypeKey::of::<T>(T::NAME) };
                $crate::save::Contents { key, payload: self }
            }
        }

        #[doc = concat!("A ", $kind, " of any registered type, as a value that can be cloned and saved.")]
        pub struct $boxed<G: Game>(std::sync::Arc<dyn Erased<G>>);

        impl<G: Game> $boxed<G> {
            /// Boxes `value`, unless it is such a box already.
            pub fn new(value: impl $registered<G>) -> Self {
                let boxed = (&value as &dyn std::any::Any).downcast_ref::<Self>().cloned();
                boxed.unwrap_or_else(|| Self(std::sync::Arc::new(value)))
            }

            /// Its registered name.
            pub fn name(&self) -> &'static str {
                Erased::contents(&*self.0).key.name
            }
        }

        impl<G: Game> $trait<G> for $boxed<G> {
            fn $ask(&self, facts: &Facts<G>) -> $answer {
                Erased::answer(&*self.0, facts)
            }
        }

        /// A box is never put in another, so this name is never saved.
        impl<G: Game> $registered<G> for $boxed<G> {
            const NAME: &'static str = concat!("npc_mind::", stringify!($boxed));
        }

        impl<G: Game> Clone for $boxed<G> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<G: Game> std::fmt::Debug for $boxed<G> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($boxed)).field(&self.name()).finish()
            }
        }

        impl<G: Game> Record for $boxed<G> {
            const KIND: $crate::save::Kind = $crate::save::Kind::$trait;
            const CATALOG: $crate::save::CatalogOf = $crate::mind::catalog::<G>;

            fn with_contents(&self, visit: impl FnOnce($crate::save::Contents<'_>)) {
                visit(Erased::contents(&*self.0));
            }

            fn stand_in(_: Option<&Self>) -> Option<Self> {
                Some(Self::new($stand_in))
            }
        }

        $crate::save::serde_as_record!($boxed<G: Game>, $trait);

        impl<G: Game> Registry<G> {
            #[doc = concat!("Adds a ", $kind, ", from [`Game::register`].")]
            #[track_caller]
            pub fn $add<T: $registered<G>>(&mut self) -> &mut Self {
                let wrap = $boxed::<G>::new;
                self.catalog.add($crate::registry::describe(T::NAME, T::FORMER_NAMES, T::versions(), wrap));
                self
            }

            #[doc = concat!("The names of the registered ", $kind, "s, sorted.")]
            pub fn $names(&self) -> impl Iterator<Item = &'static str> {
                self.catalog.names($crate::save::Kind::$trait)
            }
        }
    };
}
pub(super) use question_kind;
