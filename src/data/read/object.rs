//! Laying an object that a level file names over its type's `Default`.
//!
//! serde fills in an `Option`, and a field with `#[serde(default)]`, without looking at the type's
//! `Default`. Files rely on that. So an object gets its `Default` only if it cannot be read without
//! it, or if it extends one that cannot.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::access::named;
use super::{Layers, Reader, Reading};
use crate::data::capture::capture;
use crate::data::node::{Node, Spot};
use crate::save::record::{Catalog, TypeInfo};
use crate::save::{Kind, Record};
use crate::scene::{BoxedObject, SceneGame};

/// A game's object types, for one load of a level.
pub(in crate::data) struct Objects {
    catalog: &'static Catalog,
    /// Each type's `Default`, captured on first use: the game's code runs only if it is needed.
    defaults: BTreeMap<&'static str, OnceCell<Result<Node, String>>>,
    can_read: fn(&Reader) -> bool,
    /// Whether each object can be read without its `Default`, by the spot of its top layer.
    whole: RefCell<BTreeMap<Option<Spot>, bool>>,
}

impl Objects {
    /// It is `None` if the registry is at fault, which reading an object reports.
    pub(in crate::data) fn of<G: SceneGame>() -> Option<Self> {
        let catalog = BoxedObject::<G>::CATALOG().ok()?;
        let defaults = catalog.names(Kind::Object).map(|name| (name, OnceCell::new())).collect();
        let can_read = |reader: &Reader| reader.read(PhantomData::<BoxedObject<G>>).is_ok();
        Some(Self { catalog, defaults, can_read, whole: RefCell::default() })
    }

    /// The type called `name`, which has a version if it is from the code.
    fn find(&self, name: &Node) -> Option<&'static TypeInfo> {
        self.catalog.as_written(Kind::Object, name.text()?.split('@').next()?).ok()
    }
}

impl<'a> Reader<'a> {
    /// The parameters of the object `name` in each layer, over its `Default` if it needs that. It
    /// is `None` if this is no level of a game that has such an object.
    pub(super) fn object_parameters(&self, name: &Node) -> Option<Layers<'a>> {
        let objects = self.reading.objects?;
        let info = objects.find(name)?;
        let is_same = |name| objects.find(name).is_some_and(|it| it.key.name == info.key.name);
        let layers = self.merging(|layer| is_same(named(layer)?.0).then_some(layer));
        let parameters = layers.iter().filter_map(|layer| Some(named(layer)?.1));

        // A layer from the code, as when one object's `Default` holds another, is whole already.
        let lacks_values = || {
            layers.iter().all(|layer| layer.spot.is_some())
                && (1..=layers.len()).any(|count| !self.is_whole(&layers[..count], objects))
        };
        let Some(default) = info.default.filter(|_| lacks_values()) else {
            return Some(parameters.collect());
        };
        match objects.defaults[info.key.name].get_or_init(|| capture(&*default())) {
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
        let top = layers[layers.len() - 1].spot;
        if let Some(&known) = objects.whole.borrow().get(&top) {
            return known;
        }
        // The attempt comes back here, and must be told to go without the `Default`.
        objects.whole.borrow_mut().insert(top, true);
        let (skipped, names) = (self.reading.skipped.clone(), self.reading.names);
        let aside = Reading { objects: Some(objects), skipped, ..Reading::new(names) };
        let reader = Reader { reading: &aside, layers: layers.into(), ..*self };
        let is_whole = (objects.can_read)(&reader);
        objects.whole.borrow_mut().insert(top, is_whole);
        is_whole
    }
}
