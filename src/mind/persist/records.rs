//! The five things in a mind that are saved under a version: itself, its memory, and its events,
//! tasks and states.

use std::any::{TypeId, type_name};

use super::saved::SavedMind;
use super::stand_ins::{MissingState, MissingTask};
use crate::mind::{BoxedState, Game, Mind, StoredTask};
use crate::registry::Registry;
use crate::save::{CatalogOf, Payload, Record, UnknownName, serde_as_record};

fn catalog<G: Game, R: Record>() -> CatalogOf<R> {
    Registry::<G>::get().map(Registry::catalog)
}

#[inline]
fn identify<T: 'static>() -> (TypeId, &'static str) {
    (TypeId::of::<T>(), type_name::<T>())
}

macro_rules! game_type_record {
    ($record:ident, $type:ident, $kind:literal) => {
        pub(crate) struct $record<G: Game>(pub(crate) G::$type);

        impl<G: Game> Clone for $record<G> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<G: Game> Record for $record<G> {
            const KIND: &'static str = $kind;

            fn catalog() -> CatalogOf<Self> {
                catalog::<G, Self>()
            }

            fn held_type(&self) -> (TypeId, &'static str) {
                identify::<G::$type>()
            }

            fn with_payload<T>(&self, visit: impl FnOnce(&dyn Payload) -> T) -> T {
                visit(&self.0)
            }
        }

        serde_as_record!($record<G: Game>);
    };
}

game_type_record!(StoredMemory, Memory, "memory");
game_type_record!(StoredEvent, Event, "event");

impl<G: Game> Record for Mind<G> {
    const KIND: &'static str = "mind";

    fn catalog() -> CatalogOf<Self> {
        catalog::<G, Self>()
    }

    fn held_type(&self) -> (TypeId, &'static str) {
        identify::<Self>()
    }

    fn with_payload<T>(&self, visit: impl FnOnce(&dyn Payload) -> T) -> T {
        visit(&SavedMind::of(self))
    }
}

serde_as_record!(Mind<G: Game>);

impl<G: Game> Record for StoredTask<G> {
    const KIND: &'static str = "task";

    fn catalog() -> CatalogOf<Self> {
        catalog::<G, Self>()
    }

    fn held_type(&self) -> (TypeId, &'static str) {
        (**self).held_type()
    }

    fn with_payload<T>(&self, visit: impl FnOnce(&dyn Payload) -> T) -> T {
        visit(self.payload())
    }

    fn stand_in(replacement: Option<&Self>) -> Option<Self> {
        Some(replacement.cloned().unwrap_or_else(|| Self::new(MissingTask)))
    }

    fn unknown_name(&self) -> Option<UnknownName> {
        (**self).unknown_name()
    }
}

serde_as_record!(StoredTask<G: Game>);

impl<G: Game> Record for BoxedState<G> {
    const KIND: &'static str = "state";

    fn catalog() -> CatalogOf<Self> {
        catalog::<G, Self>()
    }

    fn held_type(&self) -> (TypeId, &'static str) {
        self.0.held_type()
    }

    fn with_payload<T>(&self, visit: impl FnOnce(&dyn Payload) -> T) -> T {
        visit(self.0.payload())
    }

    fn stand_in(replacement: Option<&Self>) -> Option<Self> {
        Some(Self::new(MissingState { successor: replacement.cloned() }))
    }
}

serde_as_record!(BoxedState<G: Game>);
