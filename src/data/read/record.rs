//! Reading a registered type: a task, a state, a condition, a scorer or an event.

use serde::de::Error;

use super::access::{Entries, Key, named};
use super::{Fault, Reader, Role};
use crate::data::node::Node;
use crate::save::show::plain_name;
use crate::save::{CatalogOf, Kind};

impl<'a> Reader<'a> {
    /// The same value under a key that files leave out, and that the code's default has.
    pub(super) fn under(&self, key: &'static str) -> Entries<'a> {
        let written = self.part(self.layers.iter().filter_map(|&layer| match layer.spot {
            Some(_) => Some(layer),
            None => layer.get(key).or_else(|| Some(named(layer)?.1)),
        }));
        Entries::new(written.map(|value| (Key::Known(key), value)))
    }

    /// The one entry from a registered name to its parameters. Layers of the same name merge.
    pub(super) fn record(&self, record: Kind, game: CatalogOf) -> Result<Entries<'a>, Fault> {
        let kind = record.name();
        let names = self.reading.names;
        let (name, parameters) = named(self.top()).ok_or_else(|| {
            let hint = match record {
                Kind::Task if self.top().items().is_some() => ". For several, write `{ Sequence = [...] }`",
                Kind::Scorer => ". For a fixed score, write `{ Constant = 0.5 }`",
                _ => "",
            };
            Fault::custom(format_args!(
                "expected one {kind}: its name in quotes, or a table of one key, which is its name{hint}"
            ))
        })?;
        let name = self.part([name]).ok_or(Fault::Reported)?;
        if !names.has_kind(kind) {
            // The type that is being read knows its own registry: see `Catalog::as_written`.
            let written = name.top().key();
            let of_object = (record == Kind::Object).then(|| self.object_parameters(name.top()));
            let layers = of_object.flatten().unwrap_or_else(|| {
                let is_same = |other: &Node| {
                    let name = other.key();
                    let name = name.split('@').next().unwrap_or_default();
                    // The code's defaults have a version, and the library's prefix.
                    is_same_type(name, &written, record, game)
                        || other.spot.is_none() && plain_name(name) == written
                };
                self.merging(|it| Some(named(it).filter(|it| is_same(it.0))?.1)).into()
            });
            let value =
                Reader { role: Role::Parameters, ..self.part(layers).ok_or(Fault::Reported)? };
            return Ok(Entries::new([(Key::Made(format!("@{written}")), value)]));
        }
        let registered =
            name.locate(names.resolve(kind, &name.top().key()).map_err(Fault::Other))?;

        let value = if let Some(defined) = names.defined_in_files(registered) {
            if parameters.entries().is_none_or(|entries| !entries.is_empty()) {
                return Err(Fault::custom(format_args!(
                    "this {} takes no parameters, since it has no `needs` or `params`",
                    if record == Kind::Task { "tree" } else { kind }
                )));
            }
            let current = defined.get(&*name.top().key());
            self.part(current).ok_or(Fault::Reported)?
        } else {
            let is_same = |name: &Node| {
                let name = name.key();
                names.find(kind, name.split('@').next().unwrap_or_default()) == Some(registered)
            };
            let layers = self.merging(|layer| Some(named(layer).filter(|it| is_same(it.0))?.1));
            self.part(layers).ok_or(Fault::Reported)?
        };
        Ok(Entries::new([(Key::Known(registered), Reader { role: Role::Parameters, ..value })]))
    }
}

/// Whether two names, of which either may be a former one, stand for one type.
fn is_same_type(one: &str, other: &str, kind: Kind, game: CatalogOf) -> bool {
    let current = |name| Some(game().ok()?.by_name(kind, name)?.key.name);
    one == other || current(one).is_some_and(|name| current(other) == Some(name))
}
