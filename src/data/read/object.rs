//! Laying an object that a level file names over its type's `Default`.
//!
//! serde fills in an `Option`, and a field with `#[serde(default)]`, without looking at the type's
//! `Default`. Files rely on that. So an object gets its `Default` only if it cannot be read without
//! it, or if it extends one that cannot.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::access::named;
use super::{Layers, Reader};
use crate::data::capture::capture;
use crate::data::node::{Node, Spot};
use crate::names::RESERVED_PREFIX;
use crate::save::{Kind, Record};
use crate::scene::{BoxedObject, SceneGame};

/// A game's object types, for one load of a level.
pub(in crate::data) struct Objects {
    /// From each way to write a name to the registered one.
    spellings: BTreeMap<&'static str, &'static str>,
    defaults: BTreeMap<&'static str, Defaults>,
    can_read: fn(&Reader) -> bool,
    /// Whether each object can be read without its `Default`, by the spot of its top layer.
    whole: RefCell<BTreeMap<Option<Spot>, bool>>,
}

/// The game's code runs only for a type that needs it.
struct Defaults {
    make: fn() -> Box<dyn erased_serde::Serialize>,
    made: OnceCell<Result<Node, String>>,
}

impl Objects {
    /// It has no types if the registry is at fault, which reading an object reports.
    pub(in crate::data) fn of<G: SceneGame>() -> Self {
        let (mut spellings, mut defaults) = (BTreeMap::new(), BTreeMap::new());
        if let Ok(catalog) = BoxedObject::<G>::CATALOG() {
            // A later spelling replaces an earlier, in the order of `Catalog::as_written`.
            let short = |name: &'static str| Some((name.strip_prefix(RESERVED_PREFIX)?, name));
            spellings.extend(catalog.names(Kind::Object).filter_map(short));
            spellings.extend(
                catalog
                    .renames(Kind::Object)
                    .chain(catalog.names(Kind::Object).map(|name| (name, name))),
            );
            defaults.extend(catalog.types(Kind::Object).filter_map(|info| {
                Some((info.key.name, Defaults { make: info.default?, made: OnceCell::new() }))
            }));
        }
        let can_read = |reader: &Reader| reader.read(PhantomData::<BoxedObject<G>>).is_ok();
        Self { spellings, defaults, can_read, whole: RefCell::default() }
    }

    /// The registered name for `name`, which has a version if it is from the code.
    fn registered(&self, name: &Node) -> Option<&'static str> {
        self.spellings.get(name.text()?.split('@').next()?).copied()
    }
}

impl<'a> Reader<'a> {
    /// The parameters of the object `name` in each layer, over its `Default` if it needs that. It
    /// is `None` if this is no level of a game that has such an object.
    pub(super) fn object_parameters(&self, name: &Node) -> Option<Layers<'a>> {
        let objects = self.reading.objects?;
        let registered = objects.registered(name)?;
        let is_same =
            |layer| named(layer).is_some_and(|it| objects.registered(it.0) == Some(registered));
        let layers = self.merging(|layer| is_same(layer).then_some(layer));
        let parameters = layers.iter().filter_map(|layer| Some(named(layer)?.1));

        // A layer from the code, as when one object's `Default` holds another, is whole already.
        let lacks_values = || {
            layers.iter().all(|layer| layer.spot.is_some())
                && (1..=layers.len()).any(|count| !self.is_whole(&layers[..count], objects))
        };
        let Some(defaults) = objects.defaults.get(registered).filter(|_| lacks_values()) else {
            return Some(parameters.collect());
        };
        match defaults.made.get_or_init(|| capture(&*(defaults.make)())) {
            Ok(defaults) => {
                // A bare name stands for an empty table, which would hide a default that is no table.
                let given = parameters.filter(|it| it.entries().is_none_or(|it| !it.is_empty()));
                Some(std::iter::once(defaults).chain(given).collect())
            }
            Err(cause) => {
                self.reading
                    .report(name.spot, format_args!("its `Default` cannot be saved: {cause}"));
                Some(parameters.collect())
            }
        }
    }

    /// Tries to read `layers` alone, and leaves no trace of the attempt.
    fn is_whole(&self, layers: &[&'a Node], objects: &Objects) -> bool {
        let (reading, reader) = (self.reading, Reader { layers: layers.into(), ..self.clone() });
        let top = reader.top().spot;
        if let Some(&known) = objects.whole.borrow().get(&top) {
            return known;
        }
        // The attempt comes back here, and must be told to go without the `Default`.
        objects.whole.borrow_mut().insert(top, true);
        let (faults, skipped) = (reading.faults.borrow().clone(), reading.skipped.borrow().clone());
        let (values, failure) = (reading.values.get(), reading.failure.take());
        let is_whole = (objects.can_read)(&reader);
        reading.faults.replace(faults);
        reading.skipped.replace(skipped);
        reading.values.set(values);
        reading.failure.replace(failure);
        objects.whole.borrow_mut().insert(top, is_whole);
        is_whole
    }
}
