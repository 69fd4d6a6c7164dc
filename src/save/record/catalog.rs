//! What one game has registered: one descriptor for each type, whatever its kind.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::panic::Location;

use super::{DynRecord, Kind, Record, TypeKey, UnknownName, Versions};
use crate::any_box::AnyBox;
use crate::names::{RESERVED_PREFIX, nearest};
use crate::save::format1::write::TypeRow;
use crate::save::{SaveError, SaveErrorKind};

/// For any error about a type that has its registration line and is still not in the registry.
const LIBRARY_CURES: &str = "If your game is a `staticlib`, link all of it: \
    `-Wl,--whole-archive`, Apple's `-force_load` or MSVC's `/WHOLEARCHIVE`. If the type is in a \
    plugin, that has a registry of its own: link host and plugin to one `dylib` crate that holds \
    npc-mind, and open the plugin before the first save, restore or data file";

/// One registered type.
pub(crate) struct TypeInfo {
    pub(super) kind: Kind,
    pub(crate) key: TypeKey,
    pub(super) rust_type: &'static str,
    former_names: &'static [&'static str],
    /// It loads the type in the box of its kind.
    pub(super) versions: Versions<AnyBox>,
    pub(super) boxed: &'static BoxInfo,
    /// Makes the type's default value, for a level file to be laid over.
    pub(crate) default: Option<fn() -> Box<dyn erased_serde::Serialize>>,
    /// For a type whose values name other things, finds a name that the game lacks.
    pub(crate) find_unknown_name: Option<fn(&dyn Any) -> Option<UnknownName>>,
    place: &'static Location<'static>,
    is_from_game: bool,
}

/// What can be done with the box of one kind, by code that does not know the game.
pub(crate) struct BoxInfo {
    kind: Kind,
    pub(super) id: TypeId,
    pub(super) view: fn(&dyn Any) -> &dyn DynRecord,
    pub(super) stand_in: fn(Option<&dyn Any>) -> Option<AnyBox>,
}

impl BoxInfo {
    pub(crate) const fn of<R: Record>() -> Self {
        fn cast<R: Record>(value: &dyn Any) -> &R {
            let Some(value) = value.downcast_ref() else {
                unreachable!("it is the box of its kind and game")
            };
            value
        }
        Self {
            kind: R::KIND,
            id: TypeId::of::<R>(),
            view: |value| cast::<R>(value),
            stand_in: |replacement| Some(AnyBox::new(R::stand_in(replacement.map(cast))?)),
        }
    }
}

impl TypeInfo {
    #[track_caller]
    pub(crate) fn new(
        key: TypeKey,
        former_names: &'static [&'static str],
        versions: Versions<AnyBox>,
        boxed: &'static BoxInfo,
    ) -> Self {
        let (kind, rust_type, place) = (boxed.kind, (key.rust_type)(), Location::caller());
        Self {
            kind,
            key,
            rust_type,
            former_names,
            versions,
            boxed,
            default: None,
            find_unknown_name: None,
            place,
            is_from_game: false,
        }
    }

    pub(super) fn row(&self) -> TypeRow {
        let (name, version, identity) =
            (self.key.name, self.versions.current(), std::ptr::from_ref(self).addr() as u64);
        TypeRow { kind: self.kind.name(), name, version, rust_type: self.rust_type, identity }
    }

    #[inline]
    pub(super) fn unknown_name(&self, value: &AnyBox) -> Option<UnknownName> {
        self.find_unknown_name?(value.as_any())
    }

    /// Runs its `Deserialize`, for a deserializer that wants only to see what that asks for.
    #[cfg(feature = "data")]
    pub(crate) fn try_to_load(&self, from: &mut dyn erased_serde::Deserializer<'_>) {
        _ = self.versions.load(self.versions.current(), super::Source::Foreign(from));
    }

    /// Its key in a text format.
    pub(super) fn text_key(&self) -> String {
        match (self.key.name, self.versions.current()) {
            ("", version) => format!("v{version}"),
            (name, version) => format!("{name}@{version}"),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.key.name).chain(self.former_names.iter().copied())
    }

    fn with_place(&self) -> String {
        format!("`{}` ({}:{})", self.rust_type, self.place.file(), self.place.line())
    }

    fn problem(&self) -> Option<String> {
        let of_name = self.names().filter(|_| self.is_from_game).find_map(name_problem);
        let problem = of_name.or_else(|| self.versions.problem())?;
        let place = if self.kind.is_nameless() {
            format!("`{}`", self.rust_type)
        } else {
            self.with_place()
        };
        Some(format!("{} {place}: {problem}", self.kind.name()))
    }
}

#[derive(Default)]
pub(crate) struct Catalog {
    /// Once it is sealed, by kind and then by name.
    types: Vec<TypeInfo>,
    /// For each kind, today's names and former ones, with their places in `types`.
    by_name: [BTreeMap<&'static str, usize>; Kind::ALL.len()],
    /// What else the game has registered, such as the functions that build its trees.
    pub(crate) extras: BTreeMap<&'static str, Box<dyn Any + Send + Sync>>,
    /// Only the library may use the reserved prefix, and it goes first.
    pub(crate) is_open_to_game: bool,
}

impl Catalog {
    pub(crate) fn add(&mut self, info: TypeInfo) {
        self.types.push(TypeInfo { is_from_game: self.is_open_to_game, ..info });
    }

    /// Indexes the types, or says all that is wrong with them.
    pub(crate) fn seal(&mut self) -> Result<(), RegistryError> {
        // The order of `inventory` is unspecified, and must not show anywhere.
        self.types
            .sort_by_key(|info| (info.kind as usize, info.key.name, info.is_from_game, info.place));
        let mut problems = Vec::new();
        for info in std::mem::take(&mut self.types) {
            let (index, by_name) = (self.types.len(), &mut self.by_name[info.kind as usize]);
            // A type may arrive twice: from its macro and from `Game::register`.
            let mut namesakes = self
                .types
                .iter()
                .rev()
                .take_while(|it| (it.kind, it.key.name) == (info.kind, info.key.name));
            // The library registers all its composites under one Rust type, and a game may add one by its own.
            let is_ready_made =
                [info.rust_type, info.key.name].iter().all(|it| it.starts_with(RESERVED_PREFIX));
            if namesakes.any(|known| known.key.id == info.key.id || is_ready_made) {
                continue;
            }
            problems.extend(info.problem());
            for name in info.names() {
                if let Some(first) = self.types.get(*by_name.entry(name).or_insert(index)) {
                    problems.push(format!(
                        "two types are registered as the {} `{name}`: {} and {}; \
                         give one of them another with `name = \"...\"`",
                        info.kind.name(),
                        first.with_place(),
                        info.with_place(),
                    ));
                }
            }
            self.types.push(info);
        }
        RegistryError::check(problems)
    }

    /// Sorted by name.
    pub(crate) fn types(&self, kind: Kind) -> impl Iterator<Item = &TypeInfo> {
        self.types.iter().filter(move |info| info.kind == kind)
    }

    /// Today's names, sorted.
    pub(crate) fn names(&self, kind: Kind) -> impl Iterator<Item = &'static str> {
        self.types(kind).map(|info| info.key.name)
    }

    /// Each name that a type had once, with its name today.
    #[cfg(feature = "data")]
    pub(crate) fn renames(&self, kind: Kind) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.types(kind).flat_map(|info| info.former_names.iter().map(|&old| (old, info.key.name)))
    }

    pub(super) fn boxed(&self, kind: Kind) -> &'static BoxInfo {
        self.types(kind)
            .next()
            .expect("the library registers a type of each kind that it reads")
            .boxed
    }

    /// The type that has `name` now or had it once.
    pub(crate) fn by_name(&self, kind: Kind, name: &str) -> Option<&TypeInfo> {
        self.by_name[kind as usize].get(name).map(|&index| &self.types[index])
    }

    /// The type that a data file calls `name`, where the library's types need no prefix.
    pub(crate) fn as_written(&self, kind: Kind, name: &str) -> Result<&TypeInfo, String> {
        let found = self
            .by_name(kind, name)
            .or_else(|| self.by_name(kind, &format!("{RESERVED_PREFIX}{name}")));
        found.ok_or_else(|| {
            let known = self.names(kind).map(|known| known.trim_start_matches(RESERVED_PREFIX));
            format!("there is no {} `{name}`{}", kind.name(), nearest(name, known))
        })
    }

    /// A value's registration, which also proves that its name will load as its type.
    pub(super) fn by_key(&self, kind: Kind, key: &TypeKey) -> Result<&TypeInfo, SaveError> {
        self.by_name(kind, key.name).filter(|info| info.key.id == key.id).ok_or_else(|| {
            let cause = format_args!(
                "the {} `{}` is not in its game's registry. Where `inventory` cannot run, or no macro \
                 registers it, add it in `Game::register`. {LIBRARY_CURES}",
                kind.name(),
                (key.rust_type)(),
            );
            SaveError::new(SaveErrorKind::Registry, cause)
        })
    }

    /// What to tell someone who asked for a name that is not here.
    pub(super) fn explain_unknown(&self, kind: Kind, name: &str) -> String {
        format!(
            "no {} is registered as `{name}`{}. If it was renamed, add `formerly = [\"{name}\"]` \
             to its registration. If it is gone for good, restore with `save::Options::drop_unknown`, \
             `replace_task` or `replace_state`. If it is in a crate that your code never names, the \
             linker has dropped that crate: add `use that_crate as _;` to keep it. {LIBRARY_CURES}",
            kind.name(),
            nearest(name, self.names(kind)),
        )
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

/// A game's registrations are at fault: two types share a name, say.
///
/// The message lists every fault, each with its types and the lines that register them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", problems.join("\n"))]
pub struct RegistryError {
    problems: Vec<String>,
}

impl RegistryError {
    /// It is an error if there is any problem.
    pub(crate) fn check(mut problems: Vec<String>) -> Result<(), Self> {
        problems.sort();
        if problems.is_empty() { Ok(()) } else { Err(Self { problems }) }
    }
}

impl From<RegistryError> for SaveError {
    fn from(error: RegistryError) -> Self {
        Self::new(SaveErrorKind::Registry, error)
    }
}
