//! Why a save or a restore was refused.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use super::bridge::FAILURE;
use super::path::{FieldPath, Place, Step, steps_out};
use crate::names::nearest;

/// A save or a restore was refused. Nothing that existed before it has changed.
///
/// The message names the file, the type, the field and the cause, as far as each applies.
pub struct SaveError(Box<Details>);

struct Details {
    kind: SaveErrorKind,
    cause: String,
    /// Advice that follows the cause. It depends on whether the load was a trial.
    cure: Option<&'static str>,
    place: Place,
    action: Option<&'static str>,
    /// For one of several saves that make up a whole, which it is.
    part: Option<String>,
    file: Option<PathBuf>,
    io: Option<io::Error>,
}

/// The broad cause of a [`SaveError`], for choosing what to tell a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The bytes are some other kind of file.
    NotASave,
    /// The save is cut short or corrupt.
    Damaged,
    /// A later build wrote it, in a newer format or with a newer version of a type.
    Newer,
    /// It names a task, state or event that this game does not have.
    UnknownName,
    /// A saved value does not fit today's type.
    Incompatible,
    /// The value could not be loaded back, so it was not saved.
    Unsaveable,
    /// It is beyond one of the [`Limits`](super::Limits).
    Limit,
    /// The game's registrations are at fault: see [`RegistryError`](crate::RegistryError).
    Registry,
    /// The file could not be read or written: see [`SaveError::io_error`].
    Io,
}

impl SaveError {
    /// The broad cause.
    pub fn kind(&self) -> SaveErrorKind {
        self.0.kind
    }

    /// The innermost task or state at fault by its registered name, or any other type by its
    /// Rust name.
    pub fn type_name(&self) -> Option<&str> {
        self.0.place.type_name()
    }

    /// The path within that type to the value at fault, such as `route[2].x`.
    pub fn field(&self) -> Option<String> {
        Some(self.0.place.field()).filter(|field| !field.is_empty())
    }

    /// What the operating system said, for [`SaveErrorKind::Io`].
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_ref()
    }

    #[cold]
    pub(crate) fn new(kind: SaveErrorKind, cause: impl Display) -> Self {
        let (cause, place) = (cause.to_string(), Place::default());
        Self(Box::new(Details {
            kind,
            cause,
            cure: None,
            place,
            action: None,
            part: None,
            file: None,
            io: None,
        }))
    }

    #[cold]
    pub(super) fn damaged(offset: usize, cause: impl Display) -> Self {
        Self::new(SaveErrorKind::Damaged, format_args!("damaged at byte {offset}: {cause}"))
    }

    #[cold]
    pub(crate) fn incompatible(cause: impl Display) -> Self {
        Self::new(SaveErrorKind::Incompatible, cause)
    }

    /// The saved value and today's type differ in a way that names cannot bridge.
    #[cold]
    pub(super) fn needs_migration(cause: impl Display) -> Self {
        let mut error = Self::incompatible(cause);
        error.0.cure =
            Some("Such a change needs a new version with a migration, or a field of a new name");
        error
    }

    #[cold]
    pub(crate) fn unsaveable(cause: impl Display) -> Self {
        Self::new(SaveErrorKind::Unsaveable, cause)
    }

    pub(super) fn io(doing: &str, error: io::Error) -> Self {
        let mut this = Self::new(SaveErrorKind::Io, format_args!("{doing}: {error}"));
        this.0.io = Some(error);
        this
    }

    /// Adds the step that led to the fault, on the way out.
    #[cold]
    pub(super) fn within(mut self, step: Step, rust_type: Option<&'static str>) -> Self {
        self.0.place.enclose(step, rust_type);
        self
    }

    #[cold]
    pub(crate) fn along(self, path: FieldPath<'_>) -> Self {
        steps_out(path).fold(self, |error, step| error.within(step, None))
    }

    #[cold]
    pub(super) fn in_variant(self, name: &str, rust_type: Option<&'static str>) -> Self {
        self.within(Step::Variant(name.to_owned()), rust_type)
    }

    pub(super) fn at(mut self, place: Place) -> Self {
        self.0.place = place;
        self
    }

    pub(crate) fn during(mut self, action: &'static str) -> Self {
        self.0.action = Some(action);
        self
    }

    pub(crate) fn in_part(mut self, kind: &str, name: &str) -> Self {
        self.0.part = Some(format!("the {kind} `{name}`"));
        self
    }

    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    /// Turns the failure of a trial load into the reason for refusing the save.
    pub(super) fn into_unsaveable(mut self) -> Self {
        self.0.kind = SaveErrorKind::Unsaveable;
        let cure = "Its `Serialize` and `Deserialize` must agree, with no `skip_serializing_if` in \
                    a tuple struct";
        self.0.cure = self.0.cure.and(Some(cure));
        self.0.cause = format!("it would not load back: {}", self.0.cause);
        self
    }
}

impl Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, cure, place, action, part, file, .. } = &*self.0;
        if let Some(file) = file {
            write!(f, "{}: ", file.display())?;
        }
        part.iter().try_for_each(|part| write!(f, "{part}: "))?;
        match (action, *place != Place::default()) {
            (Some(action), true) => write!(f, "cannot {action} {place}: ")?,
            (Some(action), false) => write!(f, "cannot {action}: ")?,
            (None, true) => write!(f, "{place}: ")?,
            (None, false) => {}
        }
        f.write_str(cause)?;
        cure.iter().try_for_each(|cure| write!(f, ". {cure}"))
    }
}

// `unwrap` and `main` print this form, so it carries the whole message.
impl fmt::Debug for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SaveError({:?}: {self})", self.0.kind)
    }
}

impl std::error::Error for SaveError {}

impl serde::ser::Error for SaveError {
    fn custom<T: Display>(cause: T) -> Self {
        FAILURE.take().unwrap_or_else(|| Self::unsaveable(cause))
    }
}

impl serde::de::Error for SaveError {
    fn custom<T: Display>(cause: T) -> Self {
        FAILURE.take().unwrap_or_else(|| Self::incompatible(cause))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::incompatible(
            "the save has no such field. Give it `#[serde(default)]` if it is new or has \
             `skip_serializing_if`, or `#[serde(alias = \"old\")]` if it was renamed",
        )
        .within(Step::Field(field.to_owned()), None)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::incompatible(format_args!(
            "the saved variant `{variant}` no longer exists{}. If it was renamed, give it \
             `#[serde(alias = \"{variant}\")]`",
            nearest(variant, known.iter().copied()),
        ))
    }
}
