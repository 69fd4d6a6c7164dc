//! The five things in a mind that are saved under a version: itself, its memory, and its events,
//! tasks and states.

use std::any::Any;

use super::direct::MindPayload;
use super::saved;
use super::stand_ins::{MissingState, MissingTask};
use crate::mind::{BoxedState, Game, Mind, StoredEvent, StoredMemory, StoredTask};
use crate::registry::Registry;
use crate::save::record::{Catalog, RegistryError};
use crate::save::{CatalogOf, Contents, Kind, Record, TypeKey, serde_as_record};

/// The catalogue of a game's minds, and of all that they hold.
pub(crate) fn catalog<G: Game>() -> Result<&'static Catalog, RegistryError> {
    Ok(&Registry::<G>::get()?.catalog)
}

/// Stands for the game where a type is the same in every game, but must be named through one.
pub(crate) struct AnyGame;

impl Game for AnyGame {
    type Owner<'a> = ();
    type Memory = ();
    type Event = ();
}

macro_rules! game_type_record {
    ($record:ident, $type:ident) => {
        impl<G: Game> Record for $record<G> {
            const KIND: Kind = Kind::$type;
            const CATALOG: CatalogOf = catalog::<G>;

            fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
                visit(Contents { key: &const { TypeKey::of::<G::$type>("") }, payload: &self.0 });
            }
        }

        serde_as_record!($record<G: Game>, $type);
    };
}

game_type_record!(StoredMemory, Memory);
game_type_record!(StoredEvent, Event);

impl<G: Game> Record for Mind<G> {
    const KIND: Kind = Kind::Mind;
    const CATALOG: CatalogOf = catalog::<G>;

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(Contents {
            key: &const { TypeKey::of::<Self>("") },
            payload: &MindPayload(saved::save(self)),
        });
    }
}

serde_as_record!(Mind<G: Game>, Mind);

impl<G: Game> Record for StoredTask<G> {
    const KIND: Kind = Kind::Task;
    const CATALOG: CatalogOf = catalog::<G>;

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(self.contents());
    }

    fn stand_in(replacement: Option<&Self>) -> Option<Self> {
        Some(replacement.cloned().unwrap_or_else(|| Self::new(MissingTask)))
    }
}

serde_as_record!(StoredTask<G: Game>, Task);

/// The task in a loaded record, if it is a `T`.
pub(crate) fn stored_task<G: Game, T: 'static>(record: &dyn Any) -> Option<&T> {
    record.downcast_ref::<StoredTask<G>>()?.as_any().downcast_ref()
}

impl<G: Game> Record for BoxedState<G> {
    const KIND: Kind = Kind::State;
    const CATALOG: CatalogOf = catalog::<G>;

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(self.0.contents());
    }

    fn stand_in(replacement: Option<&Self>) -> Option<Self> {
        Some(Self::new(MissingState { successor: replacement.cloned(), is_restart: false }))
    }
}

serde_as_record!(BoxedState<G: Game>, State);
