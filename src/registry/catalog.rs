//! The registered types of one kind, such as a game's tasks.

use std::any::{TypeId, type_name};
use std::collections::BTreeMap;
use std::panic::Location;

use crate::names::{RESERVED_PREFIX, nearest};

/// For any error about a type that has its registration line and is still not in the registry.
pub(crate) const LIBRARY_CURES: &str = "If your game is a `staticlib`, link all of it: \
    `-Wl,--whole-archive`, Apple's `-force_load` or MSVC's `/WHOLEARCHIVE`. If the type is in a \
    plugin, that has a registry of its own: link host and plugin to one `dylib` crate that holds \
    npc-mind, and open the plugin before the first save, restore or data file";

/// One registered type, with whatever its kind keeps for it.
pub(crate) struct Entry<V> {
    /// Empty for a kind that has one type, such as memory.
    pub(crate) name: &'static str,
    pub(crate) former_names: &'static [&'static str],
    pub(crate) rust_type: &'static str,
    pub(crate) value: V,
    /// Why `value` is unusable, if it is.
    pub(crate) problem: Option<String>,
    /// Makes the type's default value, for a level file to be laid over.
    #[cfg(feature = "data")]
    pub(crate) default: Option<fn() -> Box<dyn erased_serde::Serialize>>,
    type_id: TypeId,
    place: &'static Location<'static>,
}

impl<V> Entry<V> {
    #[track_caller]
    pub(crate) fn new<T: 'static>(name: &'static str, value: V) -> Self {
        Self {
            name,
            former_names: &[],
            rust_type: type_name::<T>(),
            value,
            problem: None,
            #[cfg(feature = "data")]
            default: None,
            type_id: TypeId::of::<T>(),
            place: Location::caller(),
        }
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<V> {
        std::iter::once(self.name).chain(self.former_names.iter().copied())
    }

    fn with_place(&self) -> String {
        format!("`{}` ({}:{})", self.rust_type, self.place.file(), self.place.line())
    }
}

pub(crate) struct Catalog<V> {
    kind: &'static str,
    entries: Vec<Entry<V>>,
    by_name: BTreeMap<&'static str, usize>,
    by_type: BTreeMap<TypeId, usize>,
}

impl<V> Catalog<V> {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, entries: Vec::new(), by_name: BTreeMap::new(), by_type: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, mut entry: Entry<V>, from_game: bool) {
        // A type may arrive twice: from its macro and from `Game::register`.
        if self.entries.iter().any(|known| known.type_id == entry.type_id) {
            return;
        }
        if from_game && let Some(problem) = entry.names().find_map(name_problem) {
            entry.problem = Some(problem);
        }
        // The order of `inventory` is unspecified, and must not show anywhere.
        let goes_first = |known: &&Entry<V>| (known.name, known.place) <= (entry.name, entry.place);
        let position = self.entries.iter().take_while(goes_first).count();
        self.entries.insert(position, entry);
    }

    pub(super) fn seal(&mut self) -> Vec<String> {
        let kind = self.kind;
        let mut problems = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some(problem) = &entry.problem {
                let place = if entry.name.is_empty() && entry.former_names.is_empty() {
                    format!("`{}`", entry.rust_type)
                } else {
                    entry.with_place()
                };
                problems.push(format!("{kind} {place}: {problem}"));
            }
            self.by_type.insert(entry.type_id, index);
            for name in entry.names() {
                let first = *self.by_name.entry(name).or_insert(index);
                if first != index {
                    problems.push(format!(
                        "two types are registered as the {kind} `{name}`: {} and {}; \
                         give one of them another with `name = \"...\"`",
                        self.entries[first].with_place(),
                        entry.with_place(),
                    ));
                }
            }
        }
        problems
    }

    /// Today's names, sorted.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|entry| entry.name)
    }

    /// Each name that a type had once, with its name today.
    #[cfg(feature = "data")]
    pub(crate) fn renames(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.entries.iter().flat_map(|entry| entry.former_names.iter().map(|&it| (it, entry.name)))
    }

    /// The type that has `name` now or had it once.
    pub(crate) fn by_name(&self, name: &str) -> Option<&Entry<V>> {
        self.by_name.get(name).map(|&index| &self.entries[index])
    }

    pub(crate) fn by_type(&self, type_id: TypeId) -> Option<&Entry<V>> {
        self.by_type.get(&type_id).map(|&index| &self.entries[index])
    }

    /// What to tell someone who asked for a name that is not here.
    pub(crate) fn explain_unknown(&self, name: &str) -> String {
        format!(
            "no {} is registered as `{name}`{}. If it was renamed, add `formerly = [\"{name}\"]` \
             to its registration. If it is in a crate that your code never names, the linker has \
             dropped that crate: add `use that_crate as _;` to keep it. {LIBRARY_CURES}",
            self.kind,
            nearest(name, self.names()),
        )
    }
}

#[cfg(feature = "data")]
impl<G> super::Registry<G> {
    /// Sets [`Entry::default`] for a type that has been added to the catalog of `V`s.
    pub(crate) fn set_default<V: 'static>(
        &mut self,
        type_id: TypeId,
        make: fn() -> Box<dyn erased_serde::Serialize>,
    ) {
        let catalog = self.catalogs.get_mut(&TypeId::of::<V>());
        let catalog = catalog.and_then(|it| (&mut **it as &mut dyn std::any::Any).downcast_mut());
        let entries = catalog.into_iter().flat_map(|it: &mut Catalog<V>| &mut it.entries);
        entries
            .filter(|entry| entry.type_id == type_id)
            .for_each(|entry| entry.default = Some(make));
    }
}

fn name_problem(name: &str) -> Option<String> {
    if name.is_empty() {
        Some("its name is empty".to_owned())
    } else if name.starts_with(RESERVED_PREFIX) {
        Some(format!("the name `{name}` starts with `{RESERVED_PREFIX}`, which the library keeps"))
    } else if name.contains('@') {
        Some(format!("the name `{name}` holds an `@`, which marks a version in text formats"))
    } else {
        None
    }
}
